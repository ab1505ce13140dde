/** The runner's overhead per iteration, and its memory. The agent and the checks take almost no time. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { BenchRepository, createRange, getMedian, getTaskId } from './repository.mjs';
import { CLI, printTable } from './scratch.mjs';

const MEMORY_PROBE = join(import.meta.dirname, 'memory-probe.cjs');
const CASES = {
  'Default settings': {},
  '`isolation: none`': { isolation: 'none' },
  '`isolation: none`, no sandbox': { isolation: 'none', sandbox: 'off' },
};

/** Creates one task for each element of `stepCounts`. */
function createTasks(repository, { stepCounts, scope, settings, checkPrefix = '' }) {
  const tasks = stepCounts.map((stepCount, index) => ({
    scope,
    stepChecks: createRange(stepCount).map((step) => `${checkPrefix}grep -qx ${step} src/0/task-${index + 1}.txt`),
  }));
  return repository.createProject({ tasks, settings, agentScript: 'echo $PLAN_MANAGER_STEP >> src/0/task-$task.txt' });
}

/**
 * Runs one task. Returns the milliseconds from process start to the first attempt and to each step's pass, and a memory
 * sample for each of `sampledSteps`.
 */
async function measureRun(repository, taskNumber, sampledSteps = []) {
  const startTime = performance.now();
  const args = ['--expose-gc', '--require', MEMORY_PROBE, CLI, 'run', getTaskId(taskNumber)];
  const runner = spawn(process.execPath, args, {
    cwd: repository.root,
    env: repository.env,
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const result = { firstAttemptMs: undefined, passTimesMs: [], memorySamples: [] };
  const lines = [];
  runner.on('message', (sample) => result.memorySamples.push(sample));
  createInterface({ input: runner.stdout }).on('line', (line) => {
    const elapsedMs = performance.now() - startTime;
    const nextStep = result.passTimesMs.length + 1;
    lines.push(line);
    if (/\battempt\b/i.test(line)) result.firstAttemptMs ??= elapsedMs;
    if (!line.includes(`Step ${nextStep} passed`)) return;
    result.passTimesMs.push(elapsedMs);
    if (sampledSteps.includes(nextStep)) runner.send('probe');
  });
  const [exitCode] = await once(runner, 'close');
  const output = lines.slice(-20).join('\n');
  if (exitCode !== 0) throw new Error(`run exited with code ${exitCode}:\n${output}`);
  if (result.firstAttemptMs === undefined || result.passTimesMs.length === 0)
    throw new Error(`The output of run has no "attempt" line or no "Step 1 passed" line:\n${output}`);
  if (result.memorySamples.length !== sampledSteps.length)
    throw new Error(`Expected ${sampledSteps.length} memory samples, got ${result.memorySamples.length}.`);
  return result;
}

async function measureIterations(fileCount, settings) {
  using repository = new BenchRepository(fileCount);
  await createTasks(repository, { stepCounts: [10, 1], scope: 'src/**', settings });
  const { passTimesMs } = await measureRun(repository, 1);
  repository.runCli('review', 'accept', getTaskId(1), '--apply');
  const secondRun = await measureRun(repository, 2);
  repository.assertCompleted(2);
  return [
    getMedian(passTimesMs.slice(1).map((time, index) => time - passTimesMs[index])),
    passTimesMs[0],
    secondRun.passTimesMs[0],
    secondRun.passTimesMs[0] - secondRun.firstAttemptMs,
  ];
}

async function measureMemory(sampledSteps, checkPrefix) {
  using repository = new BenchRepository(1_000);
  // Two more steps keep the runner alive until it has sent the last sample.
  await createTasks(repository, { stepCounts: [sampledSteps.at(-1) + 2], scope: 'src/0/**', checkPrefix });
  return (await measureRun(repository, 1, sampledSteps)).memorySamples;
}

export async function benchRunner() {
  const rows = [];
  for (const fileCount of [1_000, 100_000])
    for (const [name, settings] of Object.entries(CASES))
      rows.push([fileCount, name, ...(await measureIterations(fileCount, settings))]);
  printTable(
    [
      'Files',
      'Case',
      'Median iteration, ms',
      'First run: process start to step 1 passed',
      'Second run: process start to step 1 passed',
      'Second run: first attempt to step 1 passed',
    ],
    rows,
  );

  const sampledSteps = [100, 500, 1_000];
  const samples = await measureMemory(sampledSteps);
  const [largeOutputSample] = await measureMemory([1], 'yes | head -c 1000000000 && ');
  printTable(
    ['Memory, MB', 'Live heap', 'Peak resident'],
    [
      ...sampledSteps.map((step, index) => [`After ${step.toLocaleString('en')} iterations`, ...samples[index]]),
      ['After a check that prints 1 GB', ...largeOutputSample],
    ],
  );
}
