/** The lifecycle's moves with their conditions and effects. Every change of a task's status is made here. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { clearDeadLease, getLeaseKey } from '../execution/lease';
import { oneLine } from '../formats/lines';
import { itemName, unpassedItems } from '../model/approval';
import { assertMove, canMove, moveBetween, statusAfterReopening } from '../model/lifecycle';
import { CHECKPOINTS_DIR } from '../model/paths';
import { Refusal } from '../model/problem';
import { assertNotChat, assertRole } from '../model/roles';
import { REASON_PREFIX, statusLabel, type Task, type TaskStatus } from '../model/task';
import { dateOf } from '../model/time';
import { hasOutOfScopeChanges, isNonEmpty, type Work } from '../model/work';
import { writeApproval } from '../store/approvals';
import type { Catalog } from '../store/catalog';
import { getEffectiveRole } from '../store/run-modes';
import { approvedPlan, holdsOf, readablePlan, refusalFor } from './holds';
import type { Context } from './operation';
import { logEvent, markPlan, mirrorState, setFields, withNote } from './task-edits';
import { setWork } from './work-edits';

/** A task that is past `pending`, or stopped, keeps its status. */
export function markPlanned(context: Context, task: Task): Task {
  return canMove(task.status, 'plan') ? setFields(context, task, { status: 'planned' }) : task;
}

/** Without `runIsolation`, a person starts it: in their checkout, unless the task has changes in a worktree. */
export function start(context: Context, task: Task, runIsolation?: Work['isolation']): Task {
  const { catalog } = context;
  assertRole(getEffectiveRole(catalog), 'executor');
  // For a task that is not ready yet, what its plan lacks says more than its status does.
  if (task.status === 'pending' || task.status === 'planned' || task.status === 'ready') approvedPlan(catalog, task);
  assertMove(task, 'start', 'in_progress');
  return enterProgress(context, task, runIsolation);
}

/** A run also takes a completed task whose changes await review, to merge and verify them again. Its passes stay. */
export function startOrRequeue(context: Context, task: Task, isolation: Work['isolation']): Task {
  const { catalog } = context;
  if (task.status !== 'completed' || !isNonEmpty(catalog.workOf(task).changes.worktree))
    return start(context, task, isolation);
  assertRole(getEffectiveRole(catalog), 'executor');
  logEvent(context, task, 'REQUEUED for a merge');
  return enterProgress(context, setFields(context, task, { completed: '' }), isolation);
}

function enterProgress(context: Context, task: Task, runIsolation: Work['isolation'] | undefined): Task {
  const { catalog, changes } = context;
  const work = catalog.workOf(task);
  const hasWorktree = isNonEmpty(work.changes.worktree);
  const holds = holdsOf(catalog, task, runIsolation ?? (hasWorktree ? 'worktree' : 'in-place'));
  if (holds.length > 0) throw refusalFor(task, holds);
  // A review that was killed leaves a lease, which would pass for an interrupted run's.
  clearDeadLease(changes, getLeaseKey(catalog, task));
  if (!runIsolation && !hasWorktree && work.isolation === 'worktree')
    setWork(context, task, { isolation: null, worktree: null });
  changes.makeFolder(join(task.dir, CHECKPOINTS_DIR));
  markPlan(context, task, 'executing');
  mirrorState(context, task, { velocity: 'progressing', last_action: 'started' });
  return setFields(context, task, { status: 'in_progress' });
}

export function complete(context: Context, task: Task, force: boolean): Task {
  assertMove(task, 'complete', 'completed');
  const { plan, approval, standing } = context.catalog.planOf(task);
  const unpassed = unpassedItems(plan, approval);
  const isChecked = standing === 'approved' && unpassed.length === 0;
  if (!force && !isChecked) {
    const reason =
      unpassed.length > 0
        ? t('Not passed yet: {0}.', unpassed.map(itemName).join(', '))
        : t('Its plan is not approved.');
    throw new Refusal(t('{0} cannot be completed. {1}', task.id, reason), 'force');
  }
  markPlan(context, task, 'done');
  mirrorState(context, task, undefined);
  logEvent(context, task, isChecked ? 'COMPLETED' : 'COMPLETED unchecked, by force');
  return setFields(context, task, { status: 'completed', completed: dateOf(context.now) });
}

export function halt(context: Context, task: Task, status: 'blocked' | 'cancelled', reason: string): Task {
  assertMove(task, status === 'blocked' ? 'block' : 'cancel', status);
  clearDeadLease(context.changes, getLeaseKey(context.catalog, task));
  mirrorState(context, task, undefined);
  if (task.status === 'in_progress') logEvent(context, task, `${status.toUpperCase()} ${reason}`);
  return setFields(context, task, { status, notes: withNote(task, REASON_PREFIX[status] + oneLine(reason)) });
}

export function statusOnReopening(catalog: Catalog, task: Task): TaskStatus {
  const { standing } = catalog.planOf(task);
  return statusAfterReopening(standing === 'missing' ? undefined : standing === 'broken' ? 'none' : standing);
}

export function reopen(context: Context, task: Task): Task {
  const { approval, plan } = context.catalog.planOf(task);
  const status = statusOnReopening(context.catalog, task);
  assertMove(task, 'reopen', status);
  // To go on is to put up with what it wrote outside its scope.
  if (hasOutOfScopeChanges(context.catalog.workOf(task))) assertNotChat(context.actor);
  // Whoever reopens finished work doubts it, so its ticks become claims to check again.
  if (approval)
    writeApproval(context.changes, task, {
      ...approval,
      // Or a chat could retry its way past the cap.
      iterations: context.actor === 'chat' ? approval.iterations : 0,
      passes: task.status === 'completed' ? {} : approval.passes,
    });
  setWork(context, task, { request: null, answer: null, waitingUntil: null });
  if (status === 'ready') markPlan(context, task, 'approved');
  else if (plan.status !== 'draft') markPlan(context, task, 'review');
  return setFields(context, task, { status, completed: '' });
}

/** Gives a task the status that it had before a discard or rewind. One that was open stays open. */
export function restoreStatus(context: Context, task: Task, status: TaskStatus): void {
  if (status !== 'completed' && status !== 'blocked') {
    if (canMove(task.status, 'reopen')) reopen(context, task);
    return;
  }
  mirrorState(context, task, undefined);
  markPlan(context, task, status === 'completed' ? 'done' : 'executing');
  setFields(context, task, { status, completed: status === 'completed' ? dateOf(context.now) : '' });
}

/** Makes whichever move leads to a status. */
export function moveTo(
  context: Context,
  task: Task,
  status: TaskStatus,
  reason: string | undefined,
  force: boolean,
): Task {
  const move = moveBetween(task.status, status);
  if (move !== 'start') assertMove(task, move, status);
  switch (move) {
    case 'start':
      return start(context, task);
    case 'complete':
      return complete(context, task, force);
    case 'block':
    case 'cancel':
      if (!reason) throw new Refusal(t('Give a reason: a task is never {0} without one.', statusLabel(status)));
      return halt(context, task, move === 'block' ? 'blocked' : 'cancelled', reason);
    case 'plan':
      readablePlan(context.catalog, task);
      return setFields(context, task, { status });
    case 'approve':
      approvedPlan(context.catalog, task);
      return setFields(context, task, { status });
    case 'reopen': {
      const reopened = reopen(context, task);
      if (reopened.status === status) return reopened;
      throw new Refusal(t('As its plan stands, {0} reopens as {1}.', task.id, statusLabel(reopened.status)));
    }
  }
}
