import { t } from '@vscode/l10n';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { PROJECT_FILE, TASK_TRASH_DIR, TASKS_DIR } from '../model/paths';
import { atOnce } from '../model/pausing';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import { onlyOne, type Catalog } from '../store/catalog';
import { assertAbsent, exists, listFolder, statOf } from '../store/disk';
import { retireIds } from '../store/ids';
import { holdsProjectFile } from '../store/roots';
import { idsOf, scanFolders, scanTasks, type TaskScan } from '../store/scan';
import { listTrash, type TrashEntry } from '../store/trash';
import { flag, line, type Input } from './inputs';
import { defineOperation, defineQuery, type Context, type Proposal } from './operation';

export interface TrashedItem extends TrashEntry {
  /** The task's id, or empty for a project. */
  id: string;
  title: string;
}

function contentsOf(catalog: Catalog, entry: TrashEntry): TaskScan {
  return entry.kind === 'project'
    ? atOnce(scanTasks(catalog.files, join(entry.path, TASKS_DIR), entry.project))
    : scanFolders(catalog.files, [entry.path], entry.project);
}

export function trashedItems(catalog: Catalog): TrashedItem[] {
  return listTrash(catalog)
    .map((entry) => {
      const [task] = entry.kind === 'task' ? contentsOf(catalog, entry).tasks : [];
      return { ...entry, id: task?.id ?? '', title: task?.title ?? basename(entry.origin) };
    })
    .sort((a, b) => b.deleted.localeCompare(a.deleted));
}

function findTrashed(catalog: Catalog, reference: string): TrashedItem {
  const wanted = reference.toLowerCase();
  const matches = trashedItems(catalog).filter((item) =>
    [item.path, item.name, `${item.project}/${item.name}`, item.id, item.title, basename(item.origin)].some(
      (name) => name.toLowerCase() === wanted,
    ),
  );
  return onlyOne(
    matches,
    reference,
    (item) => `${item.project}/${item.name}`,
    t('There is no "{0}" in the trash.', reference),
  );
}

const trashReference = (): Input<string> => line(t('What is in the trash: its name there, id or title'));

export const listTrashed = defineQuery({
  describe: () => t('List what is in the trash, newest first'),
  input: () => v.object({}),
  read: trashedItems,
});

export const showTrashed = defineQuery({
  describe: () => t('Show something in the trash'),
  input: () => v.object({ name: trashReference() }),
  read(catalog, { name }): TrashedItem & { tasks: Task[]; files: string[] } {
    const item = findTrashed(catalog, name);
    return { ...item, tasks: contentsOf(catalog, item).tasks, files: listFolder(item.path).map((entry) => entry.name) };
  },
});

export const restoreTrashed = defineOperation({
  describe: () => t('Put something back from the trash'),
  chat: true,
  input: () => v.object({ name: trashReference() }),
  propose({ catalog, changes }, { name }) {
    const item = findTrashed(catalog, name);
    // Of a repository that was its own project, only the project file went to the trash.
    const wasRoot =
      item.kind === 'project' &&
      item.project === basename(catalog.root) &&
      !holdsProjectFile(catalog.root) &&
      !exists(join(item.path, TASKS_DIR)) &&
      listFolder(item.path).length === 1;
    const [from, to] = wasRoot
      ? [join(item.path, PROJECT_FILE), join(catalog.root, PROJECT_FILE)]
      : [item.path, item.origin];
    assertAbsent(to);
    const { tasks } = contentsOf(catalog, item);
    const active =
      item.kind === 'task' &&
      tasks[0]?.status === 'in_progress' &&
      catalog.tasksOf(catalog.findProject(item.project)).find((task) => task.status === 'in_progress');
    if (active) throw new Refusal(t('{0} is in progress in the same project.', active.id));
    changes.move(from, to);
    if (wasRoot) changes.erase(item.path);
    const clashes = tasks.filter((task) => catalog.index.resolve(task.id).length > 0);
    return {
      summary: t('Restore {0}', item.title),
      details: clashes.map((task) => t('Another task has the id {0}. The doctor can renumber one.', task.id)),
      result: item,
    };
  },
});

function purge({ catalog, changes }: Context, items: TrashedItem[], force: boolean): Proposal<{ purged: string[] }> {
  const names = items.map((item) => item.name);
  if (!force && items.length > 0)
    throw new Refusal(t('This cannot be undone. It deletes for good: {0}.', names.join(', ')), 'force');
  const ids = items.flatMap((item) => [
    ...idsOf(contentsOf(catalog, item)),
    ...(item.kind === 'project' && statOf(item.path)?.isDirectory()
      ? idsOf(atOnce(scanTasks(catalog.files, join(item.path, TASKS_DIR, TASK_TRASH_DIR), '')))
      : []),
  ]);
  retireIds(catalog, changes, ids);
  for (const item of items) changes.erase(item.path);
  return { summary: t('Delete for good: {0}', names.join(', ') || t('nothing')), result: { purged: names } };
}

const forceInput = (): ReturnType<typeof flag> => flag(t('Confirm that it cannot be undone'));

export const purgeTrashed = defineOperation({
  describe: () => t('Delete something in the trash for good'),
  input: () => v.object({ name: trashReference(), force: forceInput() }),
  propose: (context, { name, force }) => purge(context, [findTrashed(context.catalog, name)], force),
});

export const emptyTrash = defineOperation({
  describe: () => t('Delete everything in the trash for good'),
  input: () => v.object({ force: forceInput() }),
  propose: (context, { force }) => purge(context, trashedItems(context.catalog), force),
});
