import { basename, dirname, join, relative } from 'node:path';
import { parseTask } from '../formats/task-file';
import { COMMENTS_FILE, isWithin, PROGRESS_FILE, TASK_FILE } from '../model/paths';
import { logFileOf, SNAPSHOT_PATH } from '../operations/task-edits';
import { getObjectId } from '../platform/object-store';
import { exists } from '../store/disk';
import { splitTreePath } from '../worktrees/tree-paths';
import type { PlannedTask, Planning } from './acceptance-plan';
import { findTreePath, readFileChanges } from './commit-ranges';
import { getDisplayPath, listDirectPaths } from './pending-paths';

/** Adds each task's plan, status and logs to its commit, with what it wrote in its own directory. */
export async function addRecords(planning: Planning, planned: PlannedTask[]): Promise<void> {
  const { catalog, source, store, baseTree, subtreeNames, targets } = planning;
  if (targets.size === 0) return;
  const owners = await findRenamedFiles(planning, planned);
  for (const owner of planned) {
    const { task } = owner;
    const records = [TASK_FILE, task.plan_file, COMMENTS_FILE, PROGRESS_FILE, SNAPSHOT_PATH].map((name) =>
      join(task.dir, name),
    );
    const written = (await listDirectPaths(catalog, task, 'direct')).filter((path) => isWithin(task.dir, path));
    for (const path of [...[...records, logFileOf(task)].filter(exists), ...written]) owners.set(path, owner);
  }
  for (const change of await readFileChanges(source, store, baseTree, subtreeNames, [...owners.keys()])) {
    const owner = owners.get(source.resolveCheckoutPath(change.path));
    if (!owner || !targets.has(splitTreePath(change.path)[0])) continue;
    owner.commitChanges.push(change);
    owner.details.push(getDisplayPath(source, catalog.projectOf(owner.task), change.path));
  }
}

/** Returns the old and new paths of the committed files of each renamed task, or a clone would have that task twice. */
async function findRenamedFiles(
  { source, store, baseTree, subtreeNames }: Planning,
  planned: PlannedTask[],
): Promise<Map<string, PlannedTask>> {
  const parents = [...new Set(planned.map(({ task }) => dirname(task.dir)))];
  const entries = await store.listEntries(
    baseTree,
    parents.flatMap((parent) => findTreePath(source, subtreeNames, parent) ?? []),
  );
  const files = [...entries].map(([treePath, entry]) => ({
    path: source.resolveCheckoutPath(treePath),
    id: getObjectId(entry),
  }));
  const missing = files.filter(
    ({ path }) => basename(path) === TASK_FILE && parents.includes(dirname(dirname(path))) && !exists(dirname(path)),
  );
  const blobs = await store.readBlobs(missing.map(({ id }) => id));
  const owners = new Map<string, PlannedTask>();
  for (const { path: taskFile, id } of missing) {
    const oldDirectory = dirname(taskFile);
    const { fields } = parseTask(blobs.get(id)?.toString() ?? '');
    const owner = planned.find(({ task }) => task.id === fields.id && dirname(task.dir) === dirname(oldDirectory));
    if (!owner) continue;
    for (const { path } of files.filter((file) => isWithin(oldDirectory, file.path)))
      owners.set(path, owner).set(join(owner.task.dir, relative(oldDirectory, path)), owner);
  }
  return owners;
}
