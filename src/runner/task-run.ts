/** One task's part in a run: getting hold of it, and leaving it completed, blocked or paused, with the reason. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { releaseLease } from '../execution/lease';
import { describeConfinement } from '../execution/means';
import { CHECKPOINTS_DIR, TASK_FILE } from '../model/paths';
import { messageOf } from '../model/problem';
import { statusLabel, stopReason, type Task } from '../model/task';
import { hasOutOfScopeChanges, isNonEmpty } from '../model/work';
import { pause } from '../operations/checkpoints';
import { claimTask } from '../operations/leases';
import { complete, halt, startOrRequeue } from '../operations/moves';
import { change, type Context, type Session } from '../operations/operation';
import { assertUnshared } from '../operations/repos/checkouts';
import { ownRepoTask } from '../operations/repos/holders';
import { logEvent, mirrorState } from '../operations/task-edits';
import { describePause } from '../operations/task-view';
import { setWork } from '../operations/work-edits';
import { Catalog } from '../store/catalog';
import { statOf } from '../store/disk';
import { OwnWrites } from '../store/own-writes';
import { orProblem } from '../store/scan';
import { CLOCK_SLACK_MS } from '../worktrees/audit';
import { canIsolate } from '../worktrees/isolation';
import { Source } from '../worktrees/source';
import { Displaced, Ending } from './endings';
import type { Equipment } from './equipment';
import { mergeTask } from './merging';
import { assertResumable } from './selection';
import { TaskLoop } from './task-loop';
import type { TaskPermit } from './task-permit';
import { setUpTask } from './task-setup';
import { Workbench, type HeldTask } from './workbench';

interface Outcome {
  outcome: 'completed' | 'blocked' | 'paused' | 'cancelled';
  reason: string;
}

export interface TaskReport extends Outcome, Pick<Task, 'id' | 'title' | 'project' | 'dir'> {
  root: string;
  /** What this run spent on it. */
  usd: number;
}

/** Starts or resumes a task and takes its lease, as one change. */
export function holdTask(
  session: Session,
  taskDir: string,
  isolation: HeldTask['isolation'],
  sandboxed: boolean,
): Promise<HeldTask> {
  return change(session, (context) => {
    const found = context.catalog.findTask(taskDir);
    const task = found.status === 'in_progress' ? resume(context, found) : startOrRequeue(context, found, isolation);
    return claimForWork(session, context, task, isolation, sandboxed);
  });
}

export function claimForWork(
  session: Session,
  context: Context,
  task: Task,
  isolation: HeldTask['isolation'],
  sandboxed: boolean,
): HeldTask {
  const lease = claimTask(context, task, 'starting', sandboxed);
  if (isolation === 'in-place') assertUnshared(ownRepoTask(context.catalog, task));
  setWork(context, task, ({ began }) => ({ isolation, began: began ?? Date.now() - CLOCK_SLACK_MS, merge: null }));
  return { session, task, projectDir: context.catalog.projectOf(task).dir, lease, isolation };
}

function resume(context: Context, task: Task): Task {
  assertResumable(context.catalog, task);
  context.changes.makeFolder(join(task.dir, CHECKPOINTS_DIR));
  mirrorState(context, task, { velocity: 'progressing', last_action: 'resumed' });
  logEvent(context, task, 'RESUMED');
  return task;
}

export async function runHeldTask(
  held: HeldTask,
  equipment: Equipment,
  permit: TaskPermit,
  asksFirst: boolean,
): Promise<TaskReport> {
  const { session, task, projectDir } = held;
  const began = Date.now();
  let bench: Workbench | undefined;
  let outcome: Outcome = { outcome: 'completed', reason: '' };
  try {
    bench = new Workbench(equipment, held, permit, statusWatcher(held));
    bench.transcript.note(`${task.id} ${task.title}. ${describeConfinement(equipment.settings)}`);
    await (held.isolation === 'worktree' ? runInWorktree(bench, asksFirst) : runInPlace(bench, asksFirst));
  } catch (error) {
    const ending = error instanceof Ending ? error : new Ending('paused', messageOf(error));
    outcome = await change(session, (context) => leave(context, task, ending, began)).catch((failure: unknown) => ({
      outcome: 'paused',
      reason:
        ending instanceof Displaced ? ending.message : [...new Set([ending.message, messageOf(failure)])].join(' '),
    }));
  }
  const { id, title, project, dir } = task;
  const report = { id, title, project, dir, root: session.root, usd: bench?.usd ?? 0, ...outcome };
  try {
    bench?.transcript.note(describeReport(report));
  } finally {
    if (bench) bench.dispose();
    else releaseLease({ projectDirectory: projectDir, taskDirectory: task.dir });
  }
  return report;
}

async function runInWorktree(bench: Workbench, asksFirst: boolean): Promise<void> {
  await bench.mergeQueue.trackWork(async () => {
    await setUpTask(bench, asksFirst);
    // The merge queue runs the project's checks, once for a whole batch.
    await new TaskLoop(bench, false).run();
  });
  await mergeTask(bench);
}

/** Ends by recording the checkout as the tree that was verified, so that accepting the same tree need not verify it again. */
async function runInPlace(bench: Workbench, asksFirst: boolean): Promise<void> {
  await setUpTask(bench, asksFirst);
  await new TaskLoop(bench).run();
  const { catalog, task, work } = bench.read();
  const isCommittable =
    isNonEmpty(work.changes.direct) &&
    !hasOutOfScopeChanges(work) &&
    (await canIsolate(catalog, bench.held.projectDir));
  const verifiedTree = isCommittable ? await Source.forTask(catalog, task).snapshot() : null;
  await bench.write((context, current) => {
    complete(context, current, false);
    setWork(context, current, { merge: { mergedAt: Date.now(), verifiedTree, staleReason: null } });
  });
}

/** Notices a block or cancel while a turn is under way, at the cost of one stat. */
function statusWatcher({ session, task }: HeldTask): () => Ending | undefined {
  let seen: number | undefined;
  return () => {
    const changed = statOf(join(task.dir, TASK_FILE))?.ctimeMs;
    if (changed === seen || changed === undefined) return undefined;
    seen = changed;
    const status = orProblem([], () => new Catalog(session.root).findTask(task.dir))?.status ?? 'in_progress';
    return status === 'in_progress' ? undefined : new Ending('paused', t('It is no longer in progress.'));
  };
}

function leave(context: Context, held: Task, ending: Ending, began: number): Outcome {
  const task = context.catalog.findTask(held.dir);
  const { dir, status } = task;
  if (ending instanceof Displaced && status !== 'in_progress') return { outcome: 'paused', reason: ending.message };
  if (status === 'blocked' || status === 'cancelled') {
    mirrorState(context, task, undefined);
    return { outcome: status, reason: stopReason(task) ?? '' };
  }
  if (status !== 'in_progress' && !new OwnWrites(began).explain(join(dir, TASK_FILE))) {
    const reason = t(
      'Its .task file was set to "{0}" while it ran, and only checks can move it on. Retry to go on.',
      statusLabel(status),
    );
    halt(context, { ...task, status: 'in_progress' }, 'blocked', reason);
    return { outcome: 'blocked', reason };
  }
  if (status === 'in_progress' && ending.outcome === 'blocked') halt(context, task, 'blocked', ending.message);
  else if (status === 'in_progress') pause(context, task, ending.message);
  return { outcome: ending.outcome, reason: ending.message };
}

export function describeReport({ id, outcome, reason }: TaskReport): string {
  switch (outcome) {
    case 'completed':
      return t('{0} is completed: every check passed.', id);
    case 'blocked':
      return t('{0} is blocked. {1}', id, reason);
    case 'cancelled':
      return t('{0} is cancelled. {1}', id, reason);
    case 'paused':
      return t('{0} is paused. {1}', id, describePause(reason));
  }
}
