/** Wall time of an unattended run of parallel tasks, compared with other runners. */
import { networkInterfaces } from 'node:os';
import { BenchRepository, createRange, getMedian, getTaskId } from './repository.mjs';
import { RIVALS } from './rivals.mjs';
import { printTable } from './scratch.mjs';
import {
  assertResults,
  getResultLine,
  getResultPath,
  STEP_COUNT,
  TASK_COUNT,
  TURN_SCRIPT,
  TURN_SECONDS,
  WORKER_COUNT,
} from './workload.mjs';

const ROUND_COUNT = 3;
const FLOOR_SECONDS = STEP_COUNT * TURN_SECONDS;

/** Returns the wall time of the run. The tasks are accepted afterwards, outside that time. */
async function runPlanManager(repository) {
  const steps = createRange(STEP_COUNT);
  await repository.createProject({
    tasks: createRange(TASK_COUNT).map((task) => ({
      scope: `results/${task}/**`,
      stepChecks: steps.map((step) => `grep -qx '${getResultLine(task, step)}' ${getResultPath(task, step)}`),
      criterionCheck: `cat ${steps.map((step) => getResultPath(task, step)).join(' ')}`,
    })),
    agentScript: `step=$PLAN_MANAGER_STEP; ${TURN_SCRIPT}`,
    config: { parallelism: WORKER_COUNT },
  });
  const { durationMs } = repository.runCli('run', '--overnight');
  repository.assertCompleted(TASK_COUNT);
  for (const task of createRange(TASK_COUNT)) repository.runCli('review', 'accept', getTaskId(task), '--apply');
  return durationMs;
}

export async function benchNight() {
  const isOffline = Object.values(networkInterfaces()).every((addresses) =>
    addresses.every(({ internal }) => internal),
  );
  if (!isOffline) console.error('The rivals are skipped: they run only in a network namespace (`unshare --net`).');
  const tools = Object.entries({ 'Plan Manager': runPlanManager, ...(isOffline ? RIVALS : {}) }).map(
    ([name, runWorkload]) => ({ name, runWorkload, seconds: [] }),
  );
  for (let round = 0; round < ROUND_COUNT; round++) {
    for (const { name, runWorkload, seconds } of tools) {
      using repository = new BenchRepository(1_000);
      seconds.push((await runWorkload(repository)) / 1_000);
      assertResults(repository, name);
    }
  }
  const ownSeconds = getMedian(tools[0].seconds);
  printTable(
    [
      'Tool',
      'Median wall time, s',
      'Range',
      `Above the ${FLOOR_SECONDS} s floor`,
      'Wall time / ours',
      'Above the floor / ours',
    ],
    tools.map(({ name, seconds }) => {
      const medianSeconds = getMedian(seconds);
      return [
        name,
        medianSeconds.toFixed(1),
        `${Math.min(...seconds).toFixed(1)}–${Math.max(...seconds).toFixed(1)}`,
        (medianSeconds - FLOOR_SECONDS).toFixed(1),
        `${(medianSeconds / ownSeconds).toFixed(2)}×`,
        `${((medianSeconds - FLOOR_SECONDS) / (ownSeconds - FLOOR_SECONDS)).toFixed(2)}×`,
      ];
    }),
  );
}
