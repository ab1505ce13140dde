/** Throughput and memory of one run over a long queue. The agent takes almost no time. */
import { readFileSync } from 'node:fs';
import { BenchRepository, createRange } from './repository.mjs';
import { CLI, printTable } from './scratch.mjs';

const TASK_COUNT = 200;

export async function benchQueue() {
  using repository = new BenchRepository(1_000);
  await repository.createProject({
    tasks: createRange(TASK_COUNT).map((task) => ({
      scope: `results/${task}/**`,
      stepChecks: [`grep -qx ${task} results/${task}/result.txt`],
    })),
    agentScript: 'mkdir -p results/$task && echo $task > results/$task/result.txt',
    config: { parallelism: 8 },
  });
  const reportPath = repository.writeFile('../max-rss.txt', '');
  const probePath = repository.writeFile(
    '../max-rss.cjs',
    `process.on('exit', () => require('node:fs').writeFileSync(${JSON.stringify(reportPath)}, String(process.resourceUsage().maxRSS)));`,
  );
  const { durationMs } = repository.runProgram(process.execPath, ['--require', probePath, CLI, 'run', '--overnight']);
  repository.assertCompleted(TASK_COUNT);
  printTable(
    ['One-step tasks', 'Wall time, s', 'Per task, ms', "Runner's peak resident memory, MB"],
    [
      [
        TASK_COUNT,
        (durationMs / 1_000).toFixed(1),
        durationMs / TASK_COUNT,
        Number(readFileSync(reportPath, 'utf8')) / 1_024,
      ],
    ],
  );
}
