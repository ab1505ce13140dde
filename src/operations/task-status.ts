import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { statusLabel, type Task } from '../model/task';
import { flag, line, taskReference, text } from './inputs';
import { complete, halt, reopen, start } from './moves';
import { defineOperation, type Context, type Proposal } from './operation';
import { listRecoveryEffects } from './recovery';
import { assertNotRunning } from './task-edits';
import { describeWorktree } from './whereabouts';
import { addGuidance } from './work-edits';

function moved(task: Task): Proposal<Task> {
  return { summary: t('Mark {0} as {1}', task.id, statusLabel(task.status)), result: task };
}

function proposeHalt(context: Context, id: string, status: 'blocked' | 'cancelled', reason: string): Proposal<Task> {
  const task = context.catalog.findTask(id);
  return { ...moved(halt(context, task, status, reason)), effects: listRecoveryEffects(context, task) };
}

export const startTask = defineOperation({
  describe: () => t('Start a ready task, to work through its steps yourself'),
  chat: true,
  input: () => v.object({ id: taskReference() }),
  propose(context, { id }) {
    const task = context.catalog.findTask(id);
    return { ...moved(start(context, task)), details: describeWorktree(context.catalog, task) };
  },
});

export const completeTask = defineOperation({
  describe: () => t('Complete a task whose steps and criteria have all passed'),
  chat: { except: ['force'] },
  input: () => v.object({ id: taskReference(), force: flag(t('Complete it anyway; it is then shown as unchecked')) }),
  propose(context, { id, force }) {
    const task = context.catalog.findTask(id);
    assertNotRunning(context.catalog, task);
    return moved(complete(context, task, force));
  },
});

export const blockTask = defineOperation({
  describe: () => t('Block a task; a run of it stops'),
  chat: true,
  input: () => v.object({ id: taskReference(), reason: line(t('Why it is blocked')) }),
  propose: (context, { id, reason }) => proposeHalt(context, id, 'blocked', reason),
});

export const cancelTask = defineOperation({
  describe: () => t('Cancel a task; a run of it stops'),
  chat: true,
  input: () => v.object({ id: taskReference(), reason: line(t('Why it is cancelled')) }),
  propose: (context, { id, reason }) => proposeHalt(context, id, 'cancelled', reason),
});

export const reopenTask = defineOperation({
  describe: () => t('Reopen a blocked, cancelled or completed task; it is ready again if its approval holds'),
  chat: true,
  input: () => v.object({ id: taskReference(), hint: v.optional(text(t("A hint for the agent's remaining turns"))) }),
  propose(context, { id, hint }) {
    const task = reopen(context, context.catalog.findTask(id));
    if (hint) addGuidance(context, task, hint);
    return moved(task);
  },
});
