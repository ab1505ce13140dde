/** Wall time of the review commands, by the number of files that the task changed. */
import { chmodSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BenchRepository, getMedian, getSourcePath, getTaskId } from './repository.mjs';
import { printTable } from './scratch.mjs';

const FILE_COUNT = 5_000;
const ROUND_COUNT = 3;
/** A measurement that takes longer is not repeated. */
const MAX_REPEATED_MS = 60_000;
const TASK_ID = getTaskId(1);

/** Runs a task that appends a line to `changedCount` files, then returns the result of `measure(repository)`. */
async function withCompletedTask(changedCount, measure) {
  using repository = new BenchRepository(FILE_COUNT);
  const paths = Array.from({ length: changedCount }, (_, index) => getSourcePath(index));
  repository.writeFile('paths.txt', `${paths.join('\n')}\n`);
  await repository.createProject({
    tasks: [{ scope: 'src/**', stepChecks: [`grep -qx changed ${paths.at(-1)}`] }],
    agentScript: 'while read path; do echo changed >> $path; done < paths.txt',
  });
  repository.runCli('run', TASK_ID);
  repository.assertCompleted(1);
  return measure(repository);
}

/** Asserts that the last commits changed `expectedCount` source files, and that none has uncommitted changes. */
function assertCommitted(repository, baseCommit, expectedCount) {
  const changedCount = repository.runGit('diff', '--name-only', baseCommit, 'HEAD', '--', 'src').split('\n').length - 1;
  if (changedCount !== expectedCount)
    throw new Error(`Expected ${expectedCount} committed files, got ${changedCount}.`);
  const status = repository.runGit('status', '--porcelain', '--', 'src');
  if (status) throw new Error(`src has uncommitted changes:\n${status.slice(0, 1_000)}`);
}

function timeAction(repository, action, expectedCount) {
  const baseCommit = repository.runGit('rev-parse', 'HEAD').trim();
  const { durationMs } = repository.runCli('review', action, TASK_ID, '--apply');
  assertCommitted(repository, baseCommit, expectedCount);
  return durationMs;
}

/** Counts the git processes that are started through the PATH. The wrapper adds overhead, so this run is not timed. */
function countGitProcesses(repository) {
  const wrapperPath = join(repository.binDirectory, 'git');
  const gitPath = realpathSync(wrapperPath);
  const logPath = repository.writeFile('../git-processes.log', '');
  rmSync(wrapperPath);
  repository.writeFile(wrapperPath, `#!/bin/sh\necho >> '${logPath}'\nexec '${gitPath}' "$@"\n`);
  chmodSync(wrapperPath, 0o755);
  repository.runCli('review', 'accept', TASK_ID, '--apply');
  return readFileSync(logPath).length;
}

export async function benchReview() {
  const rows = [];
  for (const changedCount of [50, 5_000]) {
    const durations = { show: [], accept: [], discard: [] };
    for (let round = 0; round < ROUND_COUNT; round++) {
      await withCompletedTask(changedCount, (repository) => {
        durations.show.push(repository.runCli('review', TASK_ID).durationMs);
        durations.accept.push(timeAction(repository, 'accept', changedCount));
      });
      durations.discard.push(
        await withCompletedTask(changedCount, (repository) => timeAction(repository, 'discard', 0)),
      );
      if (durations.accept[0] > MAX_REPEATED_MS) break;
    }
    const processCount = await withCompletedTask(changedCount, countGitProcesses);
    rows.push([changedCount, ...Object.values(durations).map(getMedian), processCount]);
  }
  printTable(
    ['Changed files', '`review ID`, ms', '`review accept`', '`review discard`', 'Git processes in accept'],
    rows,
  );
}
