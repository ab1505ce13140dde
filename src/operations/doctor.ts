import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { agentUnder, sandboxUnder } from '../execution/means';
import { lineOfKey } from '../formats/key-values';
import { dependenciesOf } from '../model/dependencies';
import { cyclesAmong } from '../model/graph';
import { TASK_FILE } from '../model/paths';
import { atOnce, mapInSteps, type Pausing } from '../model/pausing';
import { Refusal } from '../model/problem';
import { planHold } from '../model/readiness';
import { isOpen, statusLabel, type Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import { plansOf, stalePointers } from '../store/layouts/plans';
import { orProblem } from '../store/scan';
import { readComments } from '../store/task-papers';
import { getPoolUsage, type PoolUsage } from '../worktrees/pool';
import { tryHooks, type HookTrial } from './connections/probe';
import { holdsOf } from './holds';
import { defineQuery } from './operation';
import { staleStateIds, whyOrphaned } from './orphans';
import { problemsOf } from './overview';
import { readSavedPanels } from './panels/saved';
import { updateRecords } from './recovery';

export interface Ailment {
  kind: 'file' | 'duplicate-id' | 'dependency' | 'cycle' | 'status' | 'orphan' | 'agent' | 'hook';
  message: string;
  file?: string;
  line?: number;
}

export interface Diagnosis {
  problems: Ailment[];
  /** How the agent and the sandbox stand. Having none yet is no problem. */
  agent: string;
  sandbox: string;
  /** One for each connected agent. */
  hooks: HookTrial[];
  worktrees: PoolUsage;
}

export const doctor = defineQuery({
  describe: () => t('Look for problems in the files, and show the state of the agent and the sandbox'),
  input: () => v.object({}),
  prepare: (session) =>
    updateRecords(session).catch((error: unknown) => {
      // The diagnosis itself reports an unreadable file.
      if (!(error instanceof Refusal)) throw error;
    }),
  read: (catalog) => atOnce(diagnosisOf(catalog)),
});

export function* diagnosisOf(catalog: Catalog): Pausing<Diagnosis> {
  const problems = yield* ailmentsOf(catalog);
  const hooks = tryHooks(catalog);
  for (const { answered, message } of hooks) if (!answered) problems.push({ kind: 'hook', message });
  const worktrees = getPoolUsage();
  const settings = orProblem([], () => catalog.user.settings);
  if (!settings) return { problems, hooks, worktrees, agent: t('unknown'), sandbox: t('unknown') };
  const { sandbox, reason } = sandboxUnder(settings);
  let agent: string;
  try {
    const { command, protocol } = agentUnder(settings);
    agent = `${command.join(' ')} (${protocol})`;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    agent = error.message;
    if (settings.agent !== undefined) problems.push({ kind: 'agent', message: agent });
  }
  return { problems, hooks, worktrees, agent, sandbox: sandbox ? sandbox.program : t('No sandbox: {0}.', reason) };
}

/** What can be found without running anything. */
export function* ailmentsOf(catalog: Catalog): Pausing<Ailment[]> {
  const unreadable = problemsOf(catalog);
  orProblem(unreadable, () => readSavedPanels(catalog.files));
  yield* mapInSteps(catalog.tasks, (task) => orProblem(unreadable, () => readComments(catalog.files, task, '')));
  unreadable.push(...plansOf(catalog).flatMap(({ problems }) => problems), ...stalePointers(catalog));
  const clashes = new Set(catalog.clashProblems().map(({ file, line }) => `${file}:${line}`));
  const open = catalog.tasks.filter(isOpen);
  return [
    ...unreadable.map(({ file, line, message }): Ailment => ({
      kind: clashes.has(`${file}:${line}`) ? 'duplicate-id' : 'file',
      message,
      file,
      line,
    })),
    ...(yield* mapInSteps(open, (task) => deadEndsOf(catalog, task))).flat(),
    ...cyclesAmong(catalog.index, open).flatMap((cycle) => {
      const message = t('These tasks wait for each other: {0}.', cycle.map(({ id }) => id).join(' → '));
      return cycle.slice(0, 1).map((task) => ailmentAt(catalog, task, 'depends_on', 'cycle', message));
    }),
    ...(yield* mapInSteps(catalog.tasks, (task) => statusAilmentsOf(catalog, task))).flat(),
    ...staleStateIds(catalog).map((id): Ailment => ({
      kind: 'orphan',
      file: catalog.stateFile,
      line: 1,
      message: t('{0} is listed as active, but no such task is in progress.', id),
    })),
  ];
}

function ailmentAt(catalog: Catalog, task: Task, key: string, kind: Ailment['kind'], message: string): Ailment {
  const file = join(task.dir, TASK_FILE);
  return { kind, message, file, line: lineOfKey(catalog.files.read(file) ?? '', key) };
}

function deadEndsOf(catalog: Catalog, task: Task): Ailment[] {
  return dependenciesOf(task).flatMap((reference) => {
    const message = deadEnd(catalog, reference);
    const key = task.depends_on.includes(reference) ? 'depends_on' : 'depends_on_cross';
    return message ? [ailmentAt(catalog, task, key, 'dependency', `${task.id}: ${message}`)] : [];
  });
}

function statusAilmentsOf(catalog: Catalog, task: Task): Ailment[] {
  const [mismatch, orphan] = [disagreement(catalog, task), whyOrphaned(catalog, task)];
  const atStatus = (kind: Ailment['kind'], message: string): Ailment =>
    ailmentAt(catalog, task, 'status', kind, message);
  return [
    ...(mismatch ? [atStatus('status', t('{0} is {1}. {2}', task.id, statusLabel(task.status), mismatch))] : []),
    ...(orphan ? [atStatus('orphan', `${task.id}: ${orphan}`)] : []),
  ];
}

function deadEnd(catalog: Catalog, reference: string): string | undefined {
  const [needed] = catalog.index.resolve(reference);
  if (!needed) return t('It depends on {0}, which is missing or unreadable.', reference);
  return needed.status === 'cancelled'
    ? t('It depends on {0}, which is {1}.', reference, statusLabel(needed.status))
    : undefined;
}

function disagreement(catalog: Catalog, task: Task): string | undefined {
  const { standing, plan } = catalog.planOf(task);
  if (standing === 'broken' || task.status === 'cancelled' || task.status === 'blocked') return undefined;
  if (task.status === 'pending') return standing === 'missing' ? undefined : t('But it has a plan.');
  if (task.status === 'completed')
    return standing === 'missing' || plan.status === 'done' ? undefined : t('But its plan says "{0}".', plan.status);
  if (plan.status === 'done') return t('But its plan says "{0}".', plan.status);
  if (task.status === 'planned') return standing === 'missing' ? planHold(standing)?.message : undefined;
  const busy = task.status === 'in_progress' && holdsOf(catalog, task).find((hold) => hold.kind === 'busy');
  if (busy) return busy.message;
  // A plan that awaits its one confirmation is how every clone starts, so that is no fault.
  return standing === 'unconfirmed' ? undefined : planHold(standing)?.message;
}

export function describePoolUsage({ worktree_count: count, bytes, directory, reserved }: PoolUsage): string[] {
  return [
    count === 0 ? t('None.') : t('{0} in {1}, using {2} MB', count, directory, Math.ceil(bytes / 1024 ** 2)),
    ...reserved.map(({ task, path }) => t('Kept for {0}, since it may hold unsaved work: {1}', task, path)),
  ];
}
