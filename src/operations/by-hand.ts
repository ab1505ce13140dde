/** Working through a plan without the runner. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { clearDeadLease, getLeaseKey, requestStop } from '../execution/lease';
import { itemName, unpassedItems } from '../model/approval';
import { Refusal } from '../model/problem';
import { statusLabel, type Task } from '../model/task';
import { addComment } from '../store/task-papers';
import { pause } from './checkpoints';
import { approvedPlan } from './holds';
import { line, taskReference, text, type Input, type Optional } from './inputs';
import { complete, start } from './moves';
import { defineOperation, type Context } from './operation';
import { listRecoveryEffects } from './recovery';
import { stepNumber, stepOf } from './steps';
import { assertNotRunning, isRunning, logEvent, mirrorState } from './task-edits';
import { activityOf, itemViews } from './task-view';
import { describeWorktree } from './whereabouts';

function inProgress({ catalog }: Context, id: string): Task {
  const task = catalog.findTask(id);
  if (task.status !== 'in_progress')
    throw new Refusal(t('{0} is {1}, not in progress.', task.id, statusLabel(task.status)));
  return task;
}

export const pauseTask = defineOperation({
  describe: () => t('Pause a task in progress, at a checkpoint'),
  chat: true,
  input: () => v.object({ id: taskReference(), reason: line(t('Why it is paused')) }),
  propose(context, { id, reason }) {
    const task = inProgress(context, id);
    const stopping = isRunning(context.catalog, task) ? [getLeaseKey(context.catalog, task)] : [];
    for (const key of stopping) requestStop(context.changes, key, { reason, wholeRun: false });
    if (stopping.length === 0) pause(context, task, reason);
    return { summary: t('Pause {0}', task.id), stopping, result: task };
  },
});

export const resumeByHand = defineOperation({
  describe: () => t('Take up a paused task by hand, without starting a run'),
  role: 'executor',
  chat: true,
  input: () => v.object({ id: taskReference() }),
  propose(context, { id }) {
    const task = inProgress(context, id);
    assertNotRunning(context.catalog, task);
    clearDeadLease(context.changes, getLeaseKey(context.catalog, task));
    mirrorState(context, task, { velocity: 'progressing', last_action: 'resumed by hand' });
    logEvent(context, task, 'RESUMED by hand');
    return {
      summary: t('Take up {0} by hand', task.id),
      details: describeWorktree(context.catalog, task),
      effects: listRecoveryEffects(context, task),
      result: task,
    };
  },
});

export const nextStep = defineOperation({
  describe: () => t('Start on the next step by hand, and show it'),
  role: 'executor',
  chat: true,
  input: () => v.object({ id: taskReference() }),
  propose(context, { id }) {
    const { catalog } = context;
    const found = catalog.findTask(id);
    assertNotRunning(catalog, found);
    if (activityOf(catalog, found).activity === 'paused')
      throw new Refusal(t('{0} is paused. Resume it first.', found.id));
    const task = found.status === 'in_progress' ? found : start(context, found);
    const approved = approvedPlan(catalog, task);
    const [next] = itemViews(approved, unpassedItems(approved.plan, approved.approval));
    if (!next) throw new Refusal(t('Everything in {0} has passed. Complete it.', task.id));
    mirrorState(context, task, { velocity: 'progressing', last_action: `started ${next.kind} ${next.number} by hand` });
    return {
      summary: `${itemName(next)}: ${next.text}`,
      details: [...(next.verify === null ? [] : [`verify: ${next.verify}`]), ...describeWorktree(catalog, task)],
      result: { task: task.id, file: approved.file, ...next },
    };
  },
});

export const doneInput = (): v.ObjectSchema<
  { id: Input<string> } & Optional<{ step: number; notes: string }>,
  undefined
> =>
  v.object({ id: taskReference(), step: v.optional(stepNumber()), notes: v.optional(text(t('What you did or saw'))) });

/** After a step done by hand has passed: keeps its note, and completes the task if nothing is left. */
export function wrapUpStep(context: Context, id: string, number: number, notes: string | undefined): string[] {
  const task = context.catalog.findTask(id);
  const { plan, approval, text: planText } = approvedPlan(context.catalog, task);
  if (notes) addComment(context.changes, task, planText, stepOf(plan, number).line, notes, context.now);
  const left = unpassedItems(plan, approval);
  if (left.length > 0) return [t('Not passed yet: {0}.', left.map(itemName).join(', '))];
  complete(context, task, false);
  return [t('{0} is completed: every check passed.', task.id)];
}
