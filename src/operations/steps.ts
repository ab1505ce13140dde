/** Edits of a plan's steps. Each changes what was approved, so the plan then needs approving again. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { quoteOf } from '../formats/comments-file';
import { splitLines } from '../formats/lines';
import { applyEdit, boxMark, insertStep, removeStep, reorderSteps, rewriteItem } from '../formats/plan-edits';
import { parsePlan, setMark } from '../formats/plan-file';
import { itemName } from '../model/approval';
import type { Plan, PlanItem } from '../model/plan';
import { Refusal } from '../model/problem';
import { assertOpen, type Task } from '../model/task';
import { addComment, editComments } from '../store/task-papers';
import type { TaskPlan } from '../store/task-plan';
import { readablePlan } from './holds';
import { count, line, list, taskReference, text, type Input } from './inputs';
import { defineOperation, type Context, type Proposal } from './operation';
import { assertNotRunning } from './task-edits';

export function stepNumber(): Input<number> {
  return count(t("The step's number"), 1);
}

export function stepOf(plan: Plan, number: number): PlanItem {
  const step = plan.steps[number - 1];
  if (!step) throw new Refusal(t('{0} is not in the plan.', itemName({ kind: 'step', number })));
  return step;
}

type StepsEdit = Proposal<{ task: string; steps: string[] }>;

function editSteps(
  context: Context,
  id: string,
  summary: string,
  edit: (found: TaskPlan, task: Task) => string,
): StepsEdit {
  const task = context.catalog.findTask(id);
  assertOpen(task);
  assertNotRunning(context.catalog, task);
  const found = readablePlan(context.catalog, task);
  const edited = edit(found, task);
  context.changes.write(found.file, edited);
  return {
    summary: `${task.id}: ${summary}`,
    details: found.standing === 'approved' && edited !== found.text ? [t('The plan will need approving again.')] : [],
    result: { task: task.id, steps: parsePlan(edited).plan.steps.map((step) => step.text) },
  };
}

const checkInput = (): Input<string> => text(t('Its check: a `command` in backticks, or a sentence'));
const exceptionsInput = (): ReturnType<typeof list> => list(t('A path that it may write'));

export const addStep = defineOperation({
  describe: () => t('Add a step'),
  chat: true,
  input: () =>
    v.object({
      id: taskReference(),
      text: line(t('What to do')),
      verify: v.optional(checkInput()),
      write_exception: exceptionsInput(),
      at: v.optional(count(t('Its position; by default, last'), 1)),
    }),
  propose: (context, input) =>
    editSteps(context, input.id, t('Add a step'), (found) => {
      const content = { text: input.text, verify: input.verify ?? null, writeExceptions: input.write_exception };
      // The template's empty step gives way to the first real one.
      const [only, other] = found.plan.steps;
      return insertStep(
        only?.text === '' && !other ? removeStep(found.text, only) : found.text,
        content,
        input.at ?? Infinity,
      );
    }),
});

export const editStep = defineOperation({
  describe: () => t("Change a step's text, check or write exceptions"),
  chat: true,
  input: () =>
    v.object({
      id: taskReference(),
      step: stepNumber(),
      text: v.optional(line(t('What to do'))),
      verify: v.optional(checkInput()),
      write_exception: exceptionsInput(),
      drop_exception: list(t('A path that it may no longer write')),
    }),
  propose: (context, input) =>
    editSteps(context, input.id, t('Change step {0}', input.step), (found, task) => {
      const step = stepOf(found.plan, input.step);
      const paths = [...new Set([...step.writeExceptions, ...input.write_exception])];
      const content = {
        text: input.text ?? step.text,
        verify: input.verify === undefined ? step.verify : input.verify || null,
        writeExceptions: paths.filter((path) => !input.drop_exception.includes(path)),
      };
      const isSameWork = content.text === step.text && content.verify === step.verify;
      if (isSameWork && String(content.writeExceptions) === String(step.writeExceptions)) return found.text;
      const edit = rewriteItem(found.text, step, content, boxMark(isSameWork && step.ticked, step.cancelled));
      const [before, after] = [quoteOf(splitLines(found.text)[step.line - 1] ?? ''), quoteOf(edit.lines[0] ?? '')];
      editComments(context.changes, task, (comments) =>
        comments.map((note) => (note.quote === before ? { ...note, quote: after } : note)),
      );
      return applyEdit(found.text, edit);
    }),
});

export const cancelStep = defineOperation({
  describe: () => t('Cancel a step: it stays in the plan, and is not run'),
  chat: true,
  input: () => v.object({ id: taskReference(), step: stepNumber(), notes: v.optional(text(t('Why it is cancelled'))) }),
  propose: (context, { id, step: number, notes }) =>
    editSteps(context, id, t('Cancel step {0}', number), (found, task) => {
      const step = stepOf(found.plan, number);
      if (notes) addComment(context.changes, task, found.text, step.line, notes, context.now);
      return setMark(found.text, step, '-');
    }),
});

export const deleteStep = defineOperation({
  describe: () => t('Delete a step'),
  chat: true,
  input: () => v.object({ id: taskReference(), step: stepNumber() }),
  propose: (context, { id, step }) =>
    editSteps(context, id, t('Delete step {0}', step), (found) => removeStep(found.text, stepOf(found.plan, step))),
});

export const orderSteps = defineOperation({
  describe: () => t('Put the steps in a new order'),
  chat: true,
  input: () => v.object({ id: taskReference(), order: line(t('Every step number, in the new order, as in 3,1,2')) }),
  propose: (context, { id, order }) =>
    editSteps(context, id, t('Reorder the steps'), ({ text: planText, plan }) => {
      const numbers = (order.match(/\d+/g) ?? []).map(Number);
      if (numbers.length !== plan.steps.length || new Set(numbers).size !== numbers.length) {
        throw new Refusal(t('Name each of the {0} steps exactly once.', plan.steps.length));
      }
      return reorderSteps(
        planText,
        plan.steps,
        numbers.map((number) => stepOf(plan, number)),
      );
    }),
});
