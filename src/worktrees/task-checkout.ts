import { join } from 'node:path';
import { dependenciesOf } from '../model/dependencies';
import type { Overlay } from '../model/sensitivity';
import type { Task } from '../model/task';
import type { WorktreeRange } from '../model/work';
import type { Catalog } from '../store/catalog';
import { readProfile } from '../store/profiles';
import { linkSiblings } from './links';
import { copyIncludedFiles } from './provisioning';
import type { Source } from './source';
import { Worktree } from './worktree';

/** Acquires a worktree with the head of `range`. The task's unsaved changes must be on record already. */
export async function checkOutTask(
  source: Source,
  catalog: Catalog,
  task: Task,
  range: WorktreeRange,
  { overlays = [], ignoresReservation = false }: { overlays?: Overlay[]; ignoresReservation?: boolean } = {},
): Promise<Worktree> {
  const project = catalog.projectOf(task);
  const reservedDirectory = ignoresReservation ? undefined : catalog.workOf(task).worktree?.slotDirectory;
  const worktree = await Worktree.acquire(source, { purpose: 'task', taskId: task.id, reservedDirectory });
  const { slot } = worktree;
  const { isReserved, taskId, snapshot } = slot.record;
  try {
    // The same task finds the ignored files that its earlier steps left.
    await worktree.reset(
      range.head,
      isReserved || (taskId === task.id && snapshot === range.head && range.base !== range.head),
    );
    slot.update({ taskId: task.id });
    worktree.linkTasks([task, ...dependenciesOf(task).flatMap((reference) => catalog.resolve(reference))]);
    worktree.exclude(catalog.workOf(task).tooling.map((path) => worktree.toTreePath(join(project.dir, path))));
    linkSiblings(slot, source.root, overlays);
    await Promise.all([
      worktree.createGitDirectories(range.base),
      copyIncludedFiles(worktree, project, readProfile(catalog.files, project.dir)),
    ]);
    return worktree;
  } catch (error) {
    worktree.release(isReserved);
    throw error;
  }
}
