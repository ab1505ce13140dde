/** Conditions that the commands, the tree and the changes page share. */
import type { Task } from '../model/task';
import { isNonEmpty } from '../model/work';
import type { Catalog } from '../store/catalog';

/** Running such a task merges its result with the current branch, and has an agent repair what that breaks. */
export function canRunAgain(catalog: Catalog, task: Task): boolean {
  return task.status === 'completed' && isNonEmpty(catalog.workOf(task).changes.worktree);
}

/** The result of a task that ran in place is already in the user's checkout. */
export function canOpenResult(catalog: Catalog, task: Task): boolean {
  return catalog.workOf(task).changes.worktree !== null;
}
