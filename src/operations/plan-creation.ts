import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { formatPlan } from '../formats/plan-template';
import type { Task } from '../model/task';
import { dateOf } from '../model/time';
import { planFileOf } from '../store/task-plan';
import { line, list, priority, projectReference, taskReference, type Optional } from './inputs';
import { defineOperation, type Context } from './operation';
import { beginPlan } from './plans';
import { registeredProject } from './projects';
import { addTask } from './tasks';

const contentInput = (): Optional<{ goal: string }> & Record<'step' | 'criterion', ReturnType<typeof list>> => ({
  goal: v.optional(line(t('The goal; by default, the title'))),
  step: list(t('A step, as "text -> verify: check"')),
  criterion: list(t('A success criterion')),
});

function writeGivenPlan(
  { changes, now }: Context,
  task: Task,
  { goal = task.title, step, criterion }: { goal?: string; step: string[]; criterion: string[] },
): Task & { file: string } {
  const file = planFileOf(task);
  const steps = step.map((text) => ({ text, mark: ' ' }));
  changes.write(file, formatPlan(task, dateOf(now), { status: 'draft', goal, criteria: criterion, steps }));
  return { ...task, file };
}

export const planTask = defineOperation({
  describe: () => t('Write the plan of a task that has none'),
  role: 'strategist',
  chat: true,
  input: () => v.object({ id: taskReference(), ...contentInput() }),
  propose(context, { id, ...content }) {
    const task = beginPlan(context, id);
    return { summary: t('Start a plan for {0}', task.id), result: writeGivenPlan(context, task, content) };
  },
});

export const createPlan = defineOperation({
  describe: () => t('Create a task together with its plan'),
  role: 'strategist',
  chat: true,
  input: () =>
    v.object({
      project: v.optional(projectReference()),
      title: line(t('Title')),
      ...contentInput(),
      priority: v.optional(priority()),
    }),
  propose(context, { project, title, priority: given, ...content }) {
    const task = addTask(context, registeredProject(context.catalog, project), {
      title,
      priority: given,
      status: 'planned',
    });
    return { summary: t('Create task {0}: {1}', task.id, title), result: writeGivenPlan(context, task, content) };
  },
});
