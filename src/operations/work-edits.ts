import type { Task } from '../model/task';
import { withBranches, type Branch, type Work } from '../model/work';
import { editWork } from '../store/work-records';
import type { Context } from './operation';

export function setWork(
  { catalog, changes }: Context,
  task: Task,
  edit: Partial<Work> | ((work: Work) => Partial<Work>),
): void {
  editWork(changes, catalog.projectOf(task).dir, task, typeof edit === 'function' ? edit : () => edit);
}

export function addNote(context: Context, task: Task, note: string): void {
  setWork(context, task, ({ notes }) => ({ notes: [...notes, note] }));
}

/** Adds an answer or a hint, which every later turn of the task gets. */
export function addGuidance(context: Context, task: Task, text: string): void {
  setWork(context, task, ({ guidance }) => ({ guidance: [...guidance, text] }));
}

export function noteBranches(context: Context, task: Task, added: Branch[]): void {
  setWork(context, task, ({ branches }) => ({ branches: withBranches(branches, added) }));
}
