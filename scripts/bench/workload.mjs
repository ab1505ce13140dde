/** The work that every tool does in the part `night`. */
import { createRange } from './repository.mjs';

export const TASK_COUNT = 8;
export const STEP_COUNT = 3;
export const WORKER_COUNT = 8;
export const TURN_SECONDS = 2;

export const getResultPath = (task, step) => `results/${task}/${step}.txt`;
export const getResultLine = (task, step) => `task ${task} step ${step}`;

export const ITEMS = createRange(TASK_COUNT).flatMap((task) => createRange(STEP_COUNT).map((step) => ({ task, step })));

/** One agent turn, as a shell script that reads `$task` and `$step`. */
export const TURN_SCRIPT = [
  `sleep ${TURN_SECONDS}`,
  'mkdir -p results/$task',
  `echo "${getResultLine('$task', '$step')}" > ${getResultPath('$task', '$step')}`,
].join(' && ');

/** Throws unless `HEAD` has the result file of every item, with the expected content. */
export function assertResults(repository, toolName) {
  const files = new Set(repository.runGit('ls-tree', '-r', '--name-only', 'HEAD', 'results').split('\n'));
  const invalidPaths = ITEMS.flatMap(({ task, step }) => {
    const path = getResultPath(task, step);
    const isValid = files.has(path) && repository.runGit('show', `HEAD:${path}`) === `${getResultLine(task, step)}\n`;
    return isValid ? [] : [path];
  });
  if (invalidPaths.length > 0)
    throw new Error(`${toolName}: missing or incorrect in HEAD: ${invalidPaths.join(', ')}.`);
}
