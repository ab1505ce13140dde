/** Runs checks and other commands of a plan or a profile. */
import { t } from '@vscode/l10n';
import { availableParallelism } from 'node:os';
import { shellCommand } from '../execution/child';
import type { Confinement } from '../execution/confinement';
import { runProgram } from '../execution/program';
import type { Settings } from '../formats/config-files';
import { getOrCreate } from '../model/maps';
import type { PlanItem } from '../model/plan';
import { Semaphore } from '../model/semaphore';
import type { Task } from '../model/task';
import type { CheckResult } from '../operations/checkpoints';

export async function runShellCommand(
  confinement: Confinement,
  command: string,
  minutes: number,
  signal: AbortSignal,
): Promise<CheckResult & { output: string }> {
  const { failure, output } = await runProgram({
    start: () => confinement.start({ command: shellCommand(command), env: { PLAN_MANAGER_TURN: 'command' } }),
    input: '',
    limits: { minutes },
    stop: signal,
  });
  // A command that was killed because the work was stopped has no result.
  signal.throwIfAborted();
  const evidence = [`$ ${command}`, output, `(${failure ?? t('exit code {0}', 0)})`].filter(Boolean).join('\n');
  return { passed: failure === undefined, by: 'command', evidence, output };
}

export function getItemEnvironment(task: Task, item?: Pick<PlanItem, 'kind' | 'number'>): Record<string, string> {
  const getNumber = (kind: PlanItem['kind']): string =>
    item?.kind === kind && item.number > 0 ? String(item.number) : '';
  return {
    PLAN_MANAGER_TASK_DIR: task.dir,
    PLAN_MANAGER_STEP: getNumber('step'),
    PLAN_MANAGER_CRITERION: getNumber('criterion'),
  };
}

const MAX_CACHED_TREES = 16;

/** What the checks of one process share: the cap on how many run at once, and their results by tree. */
export class CheckPool {
  readonly semaphore: Semaphore;
  private readonly results = new Map<string, Map<string, Promise<CheckResult>>>();

  constructor(readonly settings: Settings) {
    this.semaphore = new Semaphore(settings.caps.parallel_checks ?? Math.max(2, availableParallelism() >> 1));
  }

  /** Calls `run` unless the check `key` has run on `tree`, or is running there. */
  async getResult(tree: string, key: string, run: () => Promise<CheckResult>): Promise<CheckResult> {
    const results = getOrCreate(this.results, tree, () => new Map<string, Promise<CheckResult>>());
    for (const oldest of this.results.keys()) if (this.results.size > MAX_CACHED_TREES) this.results.delete(oldest);
    for (let shared = results.get(key); shared; shared = results.get(key)) {
      // It rejects if the task that started it is stopped.
      const result = await shared.catch(() => undefined);
      if (result) return result;
    }
    const started = run().catch((error: unknown) => {
      results.delete(key);
      throw error;
    });
    results.set(key, started);
    return started;
  }
}
