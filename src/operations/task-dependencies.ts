import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { dependenciesOf } from '../model/dependencies';
import { Refusal } from '../model/problem';
import { qualifiedId, type Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import { list, taskReference } from './inputs';
import { defineOperation, type Context } from './operation';
import { assertNotRunning, editDependencyLists, setFields } from './task-edits';

export const editDependencies = defineOperation({
  describe: () => t('Add or remove what a task depends on, in any project'),
  chat: true,
  input: () =>
    v.object({
      id: taskReference(),
      add: list(t('A task to depend on')),
      remove: list(t('A task to stop depending on')),
    }),
  propose(context, { id, add, remove }) {
    let task = context.catalog.findTask(id);
    if (add.length + remove.length > 0) assertNotRunning(context.catalog, task);
    for (const reference of remove) task = withoutDependency(context, task, reference);
    for (const reference of add) task = withDependency(context, task, context.catalog.findTask(reference));
    const needs = dependenciesOf(task).join(', ');
    return {
      summary: needs ? t('{0} depends on {1}', task.id, needs) : t('{0} depends on nothing', task.id),
      result: task,
    };
  },
});

function names(catalog: Catalog, reference: string, task: Task): boolean {
  return catalog.index.resolve(reference).some((candidate) => candidate.dir === task.dir);
}

export function referenceTo(catalog: Catalog, task: Task): string {
  return catalog.index.resolve(task.id).length > 1 ? qualifiedId(task) : task.id;
}

function withDependency(context: Context, task: Task, needed: Task): Task {
  const { catalog } = context;
  const cycle = catalog.index.chain(needed, task);
  if (cycle) throw new Refusal(t('That would make a cycle: {0}.', [task, ...cycle].map((link) => link.id).join(' → ')));
  if (dependenciesOf(task).some((reference) => names(catalog, reference, needed))) return task;
  // Across projects too: it is the only list that the original skill's delete looks at.
  return setFields(context, task, { depends_on: [...task.depends_on, referenceTo(catalog, needed)] });
}

function withoutDependency(context: Context, task: Task, unwanted: string): Task {
  const isSpelled = (reference: string): boolean => reference.toUpperCase() === unwanted.toUpperCase();
  // A dependency that dangles can only be named as it is written.
  const target = dependenciesOf(task).some(isSpelled) ? undefined : context.catalog.findTask(unwanted);
  const isKept = (reference: string): boolean =>
    !(target ? names(context.catalog, reference, target) : isSpelled(reference));
  if (dependenciesOf(task).every(isKept)) throw new Refusal(t('{0} does not depend on {1}.', task.id, unwanted));
  return editDependencyLists(context, task, (references) => references.filter(isKept));
}
