import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { changedLines } from '../formats/diff';
import { withMarksOf } from '../formats/plan-file';
import { planTemplate } from '../formats/plan-template';
import { gapsIn, passesFor } from '../model/approval';
import { canMove } from '../model/lifecycle';
import { liveItems } from '../model/plan';
import { describeProblem, Refusal, UnusableFile } from '../model/problem';
import { compareText } from '../model/readiness';
import { assertOpen, TASK_STATUSES, type Task } from '../model/task';
import { dateOf, timestampOf } from '../model/time';
import { digestOf, writeApproval } from '../store/approvals';
import type { Catalog } from '../store/catalog';
import { assertAbsent } from '../store/disk';
import { proposedProfile, writeProfile } from '../store/profiles';
import { readComments, readRetrospective } from '../store/task-papers';
import { planFileOf } from '../store/task-plan';
import { readablePlan } from './holds';
import { choice, line, list, projectReference, taskReference } from './inputs';
import { markPlanned } from './moves';
import { ask, defineOperation, defineQuery, type Context } from './operation';
import { describeTerms, needsOwnYes, termsOf } from './plan-terms';
import { markPlan, setFields } from './task-edits';
import { itemViews, viewTask, type TaskView } from './task-view';
import { listTasks } from './tasks';

export const readPlan = defineQuery({
  describe: () => t("Show a task's plan, and what has passed"),
  input: () => v.object({ id: taskReference() }),
  read(catalog, { id }) {
    const task = catalog.findTask(id);
    const found = readablePlan(catalog, task);
    const { plan, standing, file, text } = found;
    return {
      task: task.id,
      file,
      status: plan.status,
      approved: standing === 'approved',
      approval: standing,
      digest: digestOf(text),
      goal: plan.goal,
      steps: itemViews(found, plan.steps),
      criteria: itemViews(found, plan.criteria),
      write_exceptions: plan.writeExceptions,
      max_iterations: plan.maxIterations,
      comments: readComments(catalog.files, task, text),
      retrospective: readRetrospective(catalog.files, task),
    };
  },
});

export const listPlans = defineQuery({
  describe: () => t('List the tasks that have a plan, newest first'),
  input: () =>
    v.object({
      project: v.optional(projectReference()),
      status: v.optional(choice(t('Only this status'), [...TASK_STATUSES, 'paused', 'abandoned'])),
    }),
  read(catalog, { project, status }): TaskView[] {
    const stored = status === 'paused' ? 'in_progress' : status === 'abandoned' ? 'cancelled' : status;
    return ask(listTasks, catalog, { project, status: stored })
      .map((task) => viewTask(catalog, task))
      .filter((view) => view.approval !== 'missing' && (status !== 'paused' || view.activity === 'paused'))
      .sort((a, b) => compareText(b.created, a.created));
  },
});

export function taskWithoutPlan(catalog: Catalog, id: string): Task {
  const task = catalog.findTask(id);
  assertAbsent(planFileOf(task));
  return task;
}

/** The task whose first plan the caller is about to write. */
export function beginPlan(context: Context, id: string): Task {
  return markPlanned(context, taskWithoutPlan(context.catalog, id));
}

export const draftPlan = defineOperation({
  describe: () => t('Start a plan from the template'),
  role: 'strategist',
  input: () => v.object({ id: taskReference() }),
  propose(context, { id }) {
    const task = beginPlan(context, id);
    const file = planFileOf(task);
    context.changes.write(file, planTemplate(task, dateOf(context.now)));
    return { summary: t('Start a plan for {0}', task.id), result: { ...task, file } };
  },
});

export const approvePlan = defineOperation({
  describe: () => t("Approve a task's plan as it stands now"),
  input: () =>
    v.object({
      id: taskReference(),
      allow: list(t('Say yes to one sensitive write exception, as the plan writes it')),
      digest: v.optional(line(t('Approve only if the plan still has this digest'))),
    }),
  propose(context, { id, allow, digest: seen }) {
    const { catalog, changes, now } = context;
    const found = catalog.findTask(id);
    assertOpen(found);
    const { file, text, plan, approval: earlier, problems } = readablePlan(catalog, found);
    const digest = digestOf(text);
    if (seen !== undefined && seen !== digest)
      throw new Refusal(t('The plan changed after you saw it. Review it again.'));
    const [gap] = gapsIn(plan);
    if (gap) throw new UnusableFile({ file, ...gap });

    const changed = earlier && earlier.digest !== digest ? changedLines(withMarksOf(earlier.text, plan), text) : [];
    const terms = termsOf(catalog, found, plan, earlier);
    const sensitive = terms.paths.filter(needsOwnYes);
    const unanswered = sensitive.filter((path) => !path.allowed && !allow.includes(path.written));
    if (unanswered.length > 0) {
      const names = unanswered.map((path) => `${path.written} (${path.sensitive})`).join(', ');
      throw new Refusal(t('Each of these write exceptions needs its own yes, given with --allow PATH: {0}.', names));
    }
    writeApproval(changes, found, {
      taskId: found.id,
      digest,
      text,
      at: timestampOf(now),
      allowed: sensitive.map((path) => path.pattern),
      closedRepos: terms.closedRepos,
      hasLapsed: false,
      taskIterationCap: found.max_iterations,
      iterations: earlier?.iterations ?? 0,
      passes: passesFor(plan, liveItems(plan), earlier),
    });
    const { dir } = catalog.projectOf(found);
    catalog.user.rememberRoot(changes, catalog.root);
    writeProfile(changes, dir, proposedProfile(catalog.files, dir));
    markPlan(context, found, found.status === 'in_progress' ? 'executing' : 'approved');
    const task = canMove(found.status, 'approve') ? setFields(context, found, { status: 'ready' }) : found;
    return {
      summary: t('Approve the plan of {0}', task.id),
      details: [
        ...(changed.length > 0 ? [t('Changed Since Approval'), ...changed] : []),
        ...describeTerms(terms),
        ...problems.map(describeProblem),
      ],
      pinned: { digest },
      result: { ...task, digest },
    };
  },
});
