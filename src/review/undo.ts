/** Rewind, discard and undo-stray, and the restore that undoes each of them. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { setTick } from '../formats/plan-file';
import { passesFor, passKey, type Pass } from '../model/approval';
import { canMove } from '../model/lifecycle';
import { liveItems } from '../model/plan';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import { dateAndTimeOf } from '../model/time';
import { findRestorePoint, hasOutOfScopeChanges, NO_CHANGES, RESTORE_DAYS, type Checkpoint } from '../model/work';
import { readablePlan } from '../operations/holds';
import { line, taskReference } from '../operations/inputs';
import { halt, reopen, restoreStatus } from '../operations/moves';
import { defineOperation, type Context } from '../operations/operation';
import { stepNumber, stepOf } from '../operations/steps';
import { logEvent } from '../operations/task-edits';
import { setWork } from '../operations/work-edits';
import { writeApproval } from '../store/approvals';
import { CLOSED_REVIEW } from './close-review';
import { assertHasPendingChanges, digestInput, findIdleTask, prepareReview } from './pending-changes';
import { proposeUndoing, type Undoing } from './undo-proposal';

/** Sets the task's passes to `passes`, and its boxes to match. */
function setPasses(context: Context, task: Task, passes: Record<string, Pass>): void {
  const { plan, approval, file } = readablePlan(context.catalog, task);
  for (const item of liveItems(plan))
    context.changes.edit(file, (text) => setTick(text, item, passKey(plan, item) in passes));
  if (approval) writeApproval(context.changes, task, { ...approval, iterations: 0, passes });
}

/** Forgets the passes from step `number` on. A task that had ended is opened again. */
function reopenAtStep(context: Context, found: Task, number: number): Task {
  const task = canMove(found.status, 'reopen') ? reopen(context, found) : found;
  const { plan, approval } = readablePlan(context.catalog, found);
  setPasses(
    context,
    task,
    passesFor(
      plan,
      plan.steps.filter((step) => step.number < number),
      approval,
    ),
  );
  setWork(context, task, { results: {}, unfinished: null, request: null, answer: null, merge: null });
  return task;
}

export const rewindTask = defineOperation({
  describe: () => t('Undo a step and all that came after it, so that the task goes on from there'),
  input: () => v.object({ id: taskReference(), step: stepNumber(), ...digestInput() }),
  prepare: prepareReview,
  propose(context, { id, step, digest }) {
    const task = findIdleTask(context.catalog, id);
    const { plan } = readablePlan(context.catalog, task);
    const { number } = stepOf(plan, step);
    const numbers = new Map(plan.steps.map((item) => [passKey(plan, item), item.number]));
    const { changes, accepted } = context.catalog.workOf(task);
    if (accepted.some((key) => (numbers.get(key) ?? 0) >= number))
      throw new Refusal(t('Those changes were accepted. Revert their commit, or request changes.'));
    // A step that was reworded since is known by the number that it had.
    const isUndone = ({ item }: Checkpoint): boolean =>
      item.kind === 'criterion' || (numbers.get(item.key) ?? item.number) >= number;
    // Repairs for a criterion that came before an earlier step's work are part of what that step was built on.
    const lastKept = changes.checkpoints.findLastIndex((checkpoint) => !isUndone(checkpoint));
    const index = changes.checkpoints.findIndex(
      (checkpoint, position) => isUndone(checkpoint) && (checkpoint.item.kind === 'step' || position > lastKept),
    );
    const { worktree, direct } = changes.checkpoints[index] ?? changes;
    const undone = index < 0 ? [] : changes.checkpoints.slice(index);
    const firstStep = Math.min(
      number,
      ...undone.map(({ item }) => (item.kind === 'step' && numbers.get(item.key)) || Infinity),
    );
    const undoing: Undoing = {
      task,
      action: 'rewind',
      summary: t('Rewind {0} to before step {1}', task.id, firstStep),
      changes: {
        ...changes,
        worktree,
        direct,
        checkpoints: changes.checkpoints.slice(0, changes.checkpoints.length - undone.length),
      },
      direct: 'direct',
      record(later) {
        logEvent(later, task, `REWOUND to step ${firstStep}`);
        reopenAtStep(later, task, firstStep);
      },
    };
    return proposeUndoing(context, undoing, digest);
  },
});

export const discardChanges = defineOperation({
  describe: () => t("Undo all of a task's changes, and cancel it"),
  input: () => v.object({ id: taskReference(), reason: v.optional(line(t('Why it is cancelled'))), ...digestInput() }),
  prepare: prepareReview,
  propose(context, { id, reason, digest }) {
    const task = findIdleTask(context.catalog, id);
    assertHasPendingChanges(context.catalog, task);
    readablePlan(context.catalog, task);
    const undoing: Undoing = {
      task,
      action: 'discard',
      summary: t('Discard the changes of {0}', task.id),
      changes: NO_CHANGES,
      direct: 'direct',
      notes: hasOutOfScopeChanges(context.catalog.workOf(task))
        ? [t('Changes outside the scope stay, since they may be yours.')]
        : [],
      record(later) {
        halt(later, reopenAtStep(later, task, 1), 'cancelled', reason ?? t('Its changes were discarded.'));
        setWork(later, task, CLOSED_REVIEW);
      },
    };
    return proposeUndoing(context, undoing, digest);
  },
});

export const undoStrayWrites = defineOperation({
  describe: () => t("Undo the changes that were outside a task's write scope"),
  input: () => v.object({ id: taskReference(), ...digestInput() }),
  prepare: prepareReview,
  propose(context, { id, digest }) {
    const task = findIdleTask(context.catalog, id);
    const work = context.catalog.workOf(task);
    if (!hasOutOfScopeChanges(work)) throw new Refusal(t('{0} changed nothing outside its scope.', task.id));
    const undoing: Undoing = {
      task,
      action: 'undo-stray',
      summary: t('Undo the changes outside the scope of {0}', task.id),
      changes: { ...work.changes, outOfScope: null },
      direct: 'outOfScope',
      record: () => undefined,
    };
    return proposeUndoing(context, undoing, digest);
  },
});

export const restoreChanges = defineOperation({
  describe: () => t('Undo the latest discard, rewind or undo-stray of a task'),
  input: () => v.object({ id: taskReference(), ...digestInput() }),
  prepare: prepareReview,
  propose(context, { id, digest }) {
    const task = findIdleTask(context.catalog, id);
    const work = context.catalog.workOf(task);
    const point = findRestorePoint(work);
    if (!point)
      throw new Refusal(
        t('{0} has no discard, rewind or undo-stray of the last {1} days to restore.', task.id, RESTORE_DAYS),
      );
    const time = dateAndTimeOf(new Date(point.createdAt));
    const summary = {
      discard: t('Restore {0} to how it was before the discard of {1}', task.id, time),
      rewind: t('Restore {0} to how it was before the rewind of {1}', task.id, time),
      restore: t('Restore {0} to how it was before the restore of {1}', task.id, time),
      'undo-stray': t('Restore the out-of-scope changes of {0} that were undone on {1}', task.id, time),
    }[point.action];
    const common = { task, action: 'restore', summary } as const;
    if (point.action === 'undo-stray') {
      const { outOfScope } = point.changes;
      if (hasOutOfScopeChanges(work))
        throw new Refusal(t('{0} has changed other files outside its scope since. Undo those first.', task.id));
      return proposeUndoing(
        context,
        { ...common, changes: { ...work.changes, outOfScope }, direct: 'outOfScope', record: () => undefined },
        digest,
      );
    }
    const { plan } = readablePlan(context.catalog, task);
    const { isolation, baseline, results, passes } = point;
    // The plan may have been revised since.
    const isReopened = point.status === 'completed' && liveItems(plan).some((item) => !(passKey(plan, item) in passes));
    const merge = isReopened ? null : point.merge;
    const notes = isReopened ? [t('It is not completed again, because its plan has items that have not passed.')] : [];
    const changes = { ...point.changes, outOfScope: work.changes.outOfScope ?? point.changes.outOfScope };
    const record = (later: Context): void => {
      restoreStatus(later, task, isReopened ? 'ready' : point.status);
      setPasses(later, task, passes);
      setWork(later, task, { merge, isolation, baseline, results, request: null, answer: null });
      logEvent(later, task, `RESTORED after ${point.action}`);
    };
    return proposeUndoing(context, { ...common, changes, direct: 'direct', notes, record }, digest);
  },
});
