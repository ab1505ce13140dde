import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { splitLines } from '../formats/lines';
import { Refusal } from '../model/problem';
import { isOpen, statusLabel } from '../model/task';
import { addComment, addRetrospective, editComments, readComments } from '../store/task-papers';
import { readablePlan } from './holds';
import { count, list, someText, taskReference, text } from './inputs';
import { defineOperation } from './operation';
import { stepNumber, stepOf } from './steps';

export const commentOnPlan = defineOperation({
  describe: () => t('Comment on a line of a plan, or add a note to a step. The agent reads it'),
  chat: true,
  input: () =>
    v.object({
      id: taskReference(),
      text: someText(t('The comment')),
      step: v.optional(stepNumber()),
      line: v.optional(count(t("The plan's line; by default, the first"), 1)),
    }),
  propose({ catalog, changes, now }, input) {
    const task = catalog.findTask(input.id);
    const found = readablePlan(catalog, task);
    const line = input.step === undefined ? (input.line ?? 1) : stepOf(found.plan, input.step).line;
    if (line > splitLines(found.text).length) throw new Refusal(t('The plan has no line {0}.', line));
    addComment(changes, task, found.text, line, input.text, now);
    return { summary: t('Comment on line {0} of the plan of {1}', line, task.id), result: { task: task.id, line } };
  },
});

export const removeComment = defineOperation({
  describe: () => t('Remove a comment'),
  input: () => v.object({ id: taskReference(), comment: count(t("The comment's number"), 1) }),
  propose({ catalog, changes }, { id, comment }) {
    const task = catalog.findTask(id);
    const isThere = readComments(catalog.files, task, '').some((other) => other.id === comment);
    if (!isThere) throw new Refusal(t('There is no comment {0}.', comment));
    editComments(changes, task, (comments) => comments.filter((other) => other.id !== comment));
    return { summary: t('Remove a comment'), result: { task: task.id } };
  },
});

export const lookBack = defineOperation({
  describe: () => t('Write a retrospective of a completed or cancelled task'),
  chat: true,
  input: () =>
    v.object({
      id: taskReference(),
      summary: v.optional(text(t('What came of it')), ''),
      lesson: list(t('Something learned')),
      issue: list(t('Something that went wrong')),
    }),
  propose({ catalog, changes, now }, { id, summary, lesson: lessons, issue: issues }) {
    const task = catalog.findTask(id);
    if (isOpen(task))
      throw new Refusal(
        t('{0} is {1}. A retrospective comes after it is completed or cancelled.', task.id, statusLabel(task.status)),
      );
    if (summary === '' && lessons.length + issues.length === 0)
      throw new Refusal(t('Give a summary, a lesson or an issue.'));
    addRetrospective(changes, task, { summary, lessons, issues }, now);
    return { summary: t('Add a retrospective to {0}', task.id), result: { task: task.id, summary, lessons, issues } };
  },
});
