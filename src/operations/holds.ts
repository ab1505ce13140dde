import { t } from '@vscode/l10n';
import { getLeaseKey, readLiveLease } from '../execution/lease';
import { listAllDependencies } from '../model/dependencies';
import { firstError, Refusal, UnusableFile } from '../model/problem';
import { byQueueOrder, outsideHolds, planHold, type Hold } from '../model/readiness';
import type { Task } from '../model/task';
import type { Work } from '../model/work';
import type { Catalog } from '../store/catalog';
import { orProblem } from '../store/scan';
import type { TaskPlan } from '../store/task-plan';
import { readWork } from '../store/work-records';
import { predictIsolation } from '../worktrees/isolation';

/** `isolation` is where the task would be worked on. By default that is where a run would. */
function holdsAround(catalog: Catalog, task: Task, isolation?: Work['isolation']): Hold[] {
  const project = catalog.projectOf(task);
  const active = catalog.activeIn(project);
  const sharesCheckout = active.length > 0 && (isolation ?? predictIsolation(catalog, task)) === 'in-place';
  const isInCheckout = (other: Pick<Task, 'id' | 'dir'>): boolean =>
    orProblem([], () => readWork(catalog.files, project.dir, other))?.isolation !== 'worktree';
  // A paused dependent waits for this task, as after a rewind, so it must not hold this task back in turn.
  const isPausedDependent = ({ dir }: Pick<Task, 'dir'>): boolean =>
    catalog
      .tasksOf(project)
      .some(
        (other) =>
          other.dir === dir &&
          listAllDependencies(catalog, other).some((dependency) => dependency.dir === task.dir) &&
          !readLiveLease(getLeaseKey(catalog, other)),
      );
  const holders = sharesCheckout ? active.filter((other) => isInCheckout(other) && !isPausedDependent(other)) : [];
  return outsideHolds(task, project, holders, catalog);
}

/** Every reason why a task cannot start now, its own status aside. */
export function holdsOf(catalog: Catalog, task: Task, isolation?: Work['isolation']): Hold[] {
  const ownHold = planHold(catalog.standingOf(task));
  return [...(ownHold ? [ownHold] : []), ...holdsAround(catalog, task, isolation)];
}

export interface QueuedTask extends Task {
  /** False for a plan that only says it is approved: it keeps its place, but needs one confirmation to run. */
  approved: boolean;
}

export function readyQueue(catalog: Catalog): QueuedTask[] {
  const queue: QueuedTask[] = [];
  for (const task of catalog.tasks) {
    if (task.status !== 'ready' || holdsAround(catalog, task).length > 0) continue;
    const standing = catalog.standingOf(task);
    if (standing === 'approved' || standing === 'unconfirmed')
      queue.push({ ...task, approved: standing === 'approved' });
  }
  return queue.sort(byQueueOrder);
}

/** The tasks that are marked ready, yet cannot start. */
export function heldTasks(catalog: Catalog): { task: Task; holds: Hold[] }[] {
  return catalog.tasks
    .filter((task) => task.status === 'ready')
    .sort(byQueueOrder)
    .map((task) => ({ task, holds: holdsOf(catalog, task) }))
    .filter(({ holds }) => holds.length > 0);
}

export function refusalFor(task: Task, holds: Hold[]): Refusal {
  const needsApproval = holds.some(({ kind }) => kind === 'unapproved' || kind === 'unconfirmed' || kind === 'changed');
  const reasons = holds.map((hold) => hold.message).join(' ');
  return new Refusal(t('{0} cannot go on. {1}', task.id, reasons), needsApproval ? 'approve' : undefined);
}

/** The task's plan, provided that it exists and can be read. */
export function readablePlan(catalog: Catalog, task: Task): TaskPlan {
  const found = catalog.planOf(task);
  const problem = firstError(found.problems);
  if (problem) throw new UnusableFile(problem);
  if (found.standing === 'missing') throw new Refusal(t('{0} has no plan yet.', task.id));
  return found;
}

export type ApprovedPlan = TaskPlan & { approval: NonNullable<TaskPlan['approval']> };

/** The task's plan, provided that it is what a person approved. */
export function approvedPlan(catalog: Catalog, task: Task): ApprovedPlan {
  const found = readablePlan(catalog, task);
  const hold = planHold(found.standing);
  if (hold || !found.approval) throw refusalFor(task, hold ? [hold] : []);
  return { ...found, approval: found.approval };
}
