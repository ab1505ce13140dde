/** A task with everything that front ends show about it. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { getLeaseKey, readLease, type Lease } from '../execution/lease';
import { isAlive } from '../execution/process-identity';
import { ROLE_SWITCH } from '../formats/state-file';
import {
  checkerLabel,
  itemName,
  itemState,
  passOf,
  unpassedItems,
  type Checker,
  type ItemState,
} from '../model/approval';
import { itemsOfKind, type PlanItem } from '../model/plan';
import { planHold, type PlanStanding } from '../model/readiness';
import { isOpen, isOverdue, statusLabel, stopReason, type Task } from '../model/task';
import { clockOf, dateOf } from '../model/time';
import { findRestorePoint, hasPendingChanges, type Request } from '../model/work';
import type { Catalog } from '../store/catalog';
import type { TaskPlan } from '../store/task-plan';
import { holdsOf } from './holds';
import { taskReference } from './inputs';
import { taskLook, type Look } from './looks';
import { defineQuery } from './operation';
import { describeStaleReason } from './whereabouts';

export interface ItemView {
  kind: PlanItem['kind'];
  number: number;
  line: number;
  text: string;
  /** What its box says. `state` tells whether a recorded pass backs that. */
  done: boolean;
  state: ItemState;
  checked_by: Checker | null;
  evidence: string | null;
  verify: string | null;
  command: string | null;
  run: string | null;
  write_exceptions: string[];
}

export function itemViews({ plan, approval }: TaskPlan, items: PlanItem[]): ItemView[] {
  return items.map((item) => {
    const state = itemState(plan, item, approval);
    const pass = state === 'passed' ? passOf(plan, item, approval) : undefined;
    const { kind, number, line, text, verify, command, run } = item;
    return {
      kind,
      number,
      line,
      text,
      done: item.ticked,
      state,
      checked_by: pass?.by ?? null,
      evidence: pass?.evidence ?? null,
      verify,
      command,
      run,
      write_exceptions: item.writeExceptions,
    };
  });
}

/** Who checked an item, or that nobody has although its box says so. */
export function remarkOn(item: ItemView): string {
  if (item.checked_by) return checkerLabel(item.checked_by);
  return item.state === 'claimed' ? t('not checked yet') : '';
}

export function isCurrent({ run }: TaskView, item: ItemView): boolean {
  return run?.item?.kind === item.kind && run.item.number === item.number;
}

/** How a task in progress stands. `interrupted`: its run died. `by-hand`: it was started, and no run has it. */
export type Activity = 'running' | 'paused' | 'interrupted' | 'by-hand';

export interface TaskView extends Task {
  approval: PlanStanding;
  /** Steps that have passed. For a completed task, those that are ticked. */
  progress: { done: number; total: number };
  activity: Activity | null;
  /** What the live run is doing. */
  run: Pick<Lease, 'phase' | 'item' | 'since' | 'waitingUntil' | 'sandboxed' | 'usd'> | null;
  /** Completed, but not every step and criterion has a pass recorded for this user. */
  unchecked: boolean;
  overdue: boolean;
  /** It has changes that nobody has accepted or discarded yet. */
  to_review: boolean;
  /** `review restore` can undo its latest discard, rewind or undo-stray. */
  restorable: boolean;
  /** What its run asks of a person. */
  request: (Request & { shown: string }) | null;
  /** The status in a few words, such as "Step 2/5". */
  headline: string;
  /** Why it cannot start or go on. */
  holds: string[];
  /** What it needs from the user, if anything. */
  need: string | null;
  look: Look;
}

export function progressOf(catalog: Catalog, task: Task): TaskView['progress'] {
  const { plan, approval } = catalog.planOf(task);
  const steps = plan.steps.filter((step) => !step.cancelled);
  const isDone = (step: PlanItem): boolean =>
    task.status === 'completed' ? step.ticked : itemState(plan, step, approval) === 'passed';
  return { done: steps.filter(isDone).length, total: steps.length };
}

export function viewTask(catalog: Catalog, task: Task): TaskView {
  const { plan, approval, standing } = catalog.planOf(task);
  const { activity, lease } = activityOf(catalog, task);
  const unchecked =
    task.status === 'completed' && (standing !== 'approved' || unpassedItems(plan, approval).length > 0);
  const reason = stopReason(task);
  const work = catalog.workOf(task);
  const request = activity && work.request && { ...work.request, shown: describeRequest(work.request) };
  const view = {
    ...task,
    approval: standing,
    progress: progressOf(catalog, task),
    activity,
    run: lease
      ? {
          phase: lease.phase,
          item: lease.item,
          since: lease.since,
          waitingUntil: lease.waitingUntil,
          sandboxed: lease.sandboxed,
          usd: lease.usd,
        }
      : null,
    unchecked,
    to_review: hasPendingChanges(work),
    restorable: findRestorePoint(work) !== undefined,
    request,
    overdue: isOverdue(task, dateOf(new Date())),
    headline: lease ? describeRun(lease, catalog.planOf(task)) : describeStatus(task, activity, unchecked),
    holds: [
      ...(reason ? [reason] : []),
      ...(isOpen(task) && !lease ? holdsOf(catalog, task).map((hold) => hold.message) : []),
    ],
    need: needOf(catalog, task, activity) ?? null,
  };
  return Object.assign(view, { look: taskLook(view) });
}

export function activityOf(catalog: Catalog, task: Task): { activity: Activity | null; lease?: Lease } {
  if (task.status !== 'in_progress') return { activity: null };
  const lease = readLease(getLeaseKey(catalog, task));
  if (lease) return isAlive(lease.runner) ? { activity: 'running', lease } : { activity: 'interrupted' };
  return { activity: catalog.state?.task_states[task.id]?.velocity === 'paused' ? 'paused' : 'by-hand' };
}

function describeRun({ item, doing, phase, waitingUntil }: Lease, { plan }: TaskPlan): string {
  if (phase === 'waiting') return t('waiting until {0}', clockOf(new Date(waitingUntil ?? 0)).slice(0, 5));
  if (phase === 'asking') return t('waiting for you');
  if (!item) return doing ?? t('starting');
  const position = `${itemName(item)}/${itemsOfKind(plan, item.kind).length}`;
  return item.attempt > 1 ? t('{0}, attempt {1}', position, item.attempt) : position;
}

function describeStatus(task: Task, activity: Activity | null, unchecked: boolean): string {
  if (activity === 'paused') return t('paused');
  if (activity === 'interrupted') return t('interrupted');
  return unchecked ? t('completed, unchecked') : statusLabel(task.status);
}

export function needOf(
  catalog: Catalog,
  task: Task,
  activity = activityOf(catalog, task).activity,
): string | undefined {
  if (!isOpen(task)) {
    const work = catalog.workOf(task);
    if (!hasPendingChanges(work)) return undefined;
    return work.merge?.staleReason ? describeStaleReason(work.merge.staleReason) : t('Its changes await your review.');
  }
  const request = activity && catalog.workOf(task).request;
  if (request) return describeRequest(request);
  const { standing } = catalog.planOf(task);
  if (activity === 'running') return undefined;
  if (task.status === 'blocked') return stopReason(task) ?? t('It is blocked.');
  if (standing === 'missing' && task.status === 'pending') return undefined;
  if (standing !== 'approved') return planHold(standing)?.message;
  if (activity === 'interrupted') return t('Its run was interrupted, and can be resumed.');
  if (activity !== 'paused') return undefined;
  return t('Paused. {0}', describePause(catalog.state?.task_states[task.id]?.last_action ?? ''));
}

export function describeRequest({ kind, text, path = '' }: Request): string {
  switch (kind) {
    case 'question':
      return t('The agent asks: {0}', text);
    case 'path':
      return t('The agent asks to write {0}: {1}', path, text);
    case 'replay':
      return t('This command was interrupted, and may be half done. Run it again? {0}', text);
    case 'start':
      return t('Start "{0}" now?', text);
    case 'verdict':
      return t('Does this hold? {0}', text);
  }
}

export function describePause(cause: string): string {
  return cause === ROLE_SWITCH ? t('The role was switched to strategist.') : cause;
}

export const readTask = defineQuery({
  describe: () => t('Show a task'),
  input: () => v.object({ id: taskReference() }),
  read: (catalog, { id }) => viewTask(catalog, catalog.findTask(id)),
});
