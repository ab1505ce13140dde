import { t } from '@vscode/l10n';
import type { ApprovalState } from './approval';
import { dependenciesOf, type TaskIndex } from './dependencies';
import { projectStatusLabel, type Project } from './project';
import { isOpen, PRIORITIES, statusLabel, type Task } from './task';

/** One reason why a task cannot start. */
export interface Hold {
  kind: 'no-plan' | 'broken-plan' | 'unapproved' | 'unconfirmed' | 'changed' | 'dependency' | 'project' | 'busy';
  message: string;
}

/** Where a task's plan stands: its approval, or why it cannot have one. */
export type PlanStanding = ApprovalState | 'missing' | 'broken';

export function planHold(standing: PlanStanding): Hold | undefined {
  switch (standing) {
    case 'missing':
      return { kind: 'no-plan', message: t('It has no plan yet.') };
    case 'broken':
      return { kind: 'broken-plan', message: t('Its plan has a problem.') };
    case 'none':
      return { kind: 'unapproved', message: t('Its plan is not approved.') };
    case 'unconfirmed':
      return { kind: 'unconfirmed', message: t('Its plan says approved, but you have not confirmed it here.') };
    case 'changed':
      return { kind: 'changed', message: t('Its plan changed since approval.') };
    case 'approved':
      return undefined;
  }
}

/** What holds a task back besides its plan. `active` lists the tasks that are in progress in the checkout that it would use. */
export function outsideHolds(
  task: Task,
  project: Project,
  active: readonly Pick<Task, 'id' | 'dir'>[],
  index: Pick<TaskIndex, 'resolve'>,
): Hold[] {
  const holds: Hold[] = [];
  for (const reference of dependenciesOf(task)) {
    const message = unmetDependency(reference, index.resolve(reference));
    if (message) holds.push({ kind: 'dependency', message });
  }
  if (project.status !== 'active') {
    holds.push({ kind: 'project', message: t('Its project is {0}.', projectStatusLabel(project.status)) });
  }
  const other = active.find((candidate) => candidate.dir !== task.dir);
  if (other) holds.push({ kind: 'busy', message: t('{0} is in progress in the same project.', other.id) });
  return holds;
}

function unmetDependency(reference: string, candidates: Task[]): string | undefined {
  if (candidates.length === 0) return t('It depends on {0}, which is missing or unreadable.', reference);
  const unfinished = candidates.find((task) => task.status !== 'completed');
  if (!unfinished) return undefined;
  return candidates.length > 1
    ? t('It depends on {0}, which names several tasks.', reference)
    : t('It depends on {0}, which is {1}.', reference, statusLabel(unfinished.status));
}

/** Queue order: priority, order, created, project. What is blank or unknown goes last. */
export function byQueueOrder(a: Task, b: Task): number {
  return (
    priorityRank(a.priority) - priorityRank(b.priority) ||
    (a.order ?? Number.MAX_SAFE_INTEGER) - (b.order ?? Number.MAX_SAFE_INTEGER) ||
    compareText(a.created || '~', b.created || '~') ||
    compareText(a.project, b.project) ||
    compareText(a.id, b.id)
  );
}

export function byOpenFirst(a: Task, b: Task): number {
  return Number(isOpen(b)) - Number(isOpen(a)) || byQueueOrder(a, b);
}

function priorityRank(priority: string): number {
  const rank = (PRIORITIES as readonly string[]).indexOf(priority);
  return rank < 0 ? PRIORITIES.length : rank;
}

/** By code point, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
