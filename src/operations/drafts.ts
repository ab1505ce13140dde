/** Writing down a plan that the strategist drafted or revised. Neither approves anything. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { withSectionsOf } from '../formats/plan-draft';
import { planHeader } from '../formats/plan-template';
import { CHECKPOINTS_DIR } from '../model/paths';
import { Refusal } from '../model/problem';
import { assertOpen, type Task } from '../model/task';
import { dateOf, stampOf } from '../model/time';
import { digestOf } from '../store/approvals';
import type { Catalog } from '../store/catalog';
import { planFileOf } from '../store/task-plan';
import { readablePlan } from './holds';
import { line, projectReference, someText, taskReference, text } from './inputs';
import { lintPlan } from './lint';
import { defineOperation, type Context, type Proposal } from './operation';
import { beginPlan } from './plans';
import { registeredProject } from './projects';
import { assertNotRunning } from './task-edits';
import { addTask } from './tasks';

export function taskToRevise(catalog: Catalog, id: string): Task {
  const task = catalog.findTask(id);
  assertOpen(task);
  assertNotRunning(catalog, task);
  readablePlan(catalog, task);
  return task;
}

function remainingFindings(planText: string): string[] {
  return lintPlan(planText).map((finding) => t('Line {0}: {1}', finding.line, finding.message));
}

function writeDraft({ changes, now }: Context, task: Task, draft: string): Proposal<Task & { file: string }> {
  const file = planFileOf(task);
  const planText = withSectionsOf([...planHeader(task, dateOf(now), 'review'), '', '## Goal', ''].join('\n'), draft);
  changes.write(file, planText);
  return {
    summary: t('Draft a plan for {0}: {1}', task.id, task.title),
    details: remainingFindings(planText),
    result: { ...task, file },
  };
}

export const saveDraft = defineOperation({
  describe: () => t('Have the agent draft a plan'),
  role: 'strategist',
  input: () => v.object({ id: taskReference(), draft: someText(t('Plan')) }),
  propose(context, { id, draft }) {
    return writeDraft(context, beginPlan(context, id), draft);
  },
});

export const createDraftedTask = defineOperation({
  describe: () => t('Create a task together with its plan'),
  role: 'strategist',
  input: () =>
    v.object({
      project: projectReference(),
      title: line(t('Title')),
      description: text(t('What the task is about')),
      draft: someText(t('Plan')),
    }),
  propose(context, { project, draft, ...fields }) {
    const task = addTask(context, registeredProject(context.catalog, project), { ...fields, status: 'planned' });
    return writeDraft(context, task, draft);
  },
});

/** The text before it is kept in `checkpoints/`, since a model may drop what the user wrote. */
export const saveRevision = defineOperation({
  describe: () => t('Have the agent revise a plan, from its comments and your request'),
  role: 'strategist',
  input: () => v.object({ id: taskReference(), draft: someText(t('Plan')), digest: v.string() }),
  propose({ catalog, changes, now }, { id, draft, digest }) {
    const task = taskToRevise(catalog, id);
    const { file, text: before } = catalog.planOf(task);
    if (digestOf(before) !== digest) throw new Refusal(t('The plan changed while the agent revised it. Ask again.'));
    const revised = withSectionsOf(before, draft);
    const earlier =
      revised === before ? null : join(task.dir, CHECKPOINTS_DIR, `plan-${stampOf(now)}-${digest.slice(0, 6)}.md`);
    if (earlier !== null) changes.write(earlier, before);
    changes.write(file, revised);
    return {
      summary: t('Revise the plan of {0}', task.id),
      details: remainingFindings(revised),
      result: { ...task, file, earlier },
    };
  },
});
