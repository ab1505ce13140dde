/** Which files the tasks that await review have changed, and the guard against hooks among them. */
import { t } from '@vscode/l10n';
import { relative, sep } from 'node:path';
import { isWithin, shownFrom } from '../model/paths';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { sensitivitiesOf } from '../model/sensitivity';
import type { Task } from '../model/task';
import { hasPendingChanges } from '../model/work';
import type { ObjectStore } from '../platform/object-store';
import type { Catalog } from '../store/catalog';
import { placeOf } from '../store/place';
import { DirectStore } from '../worktrees/direct-store';
import type { Source } from '../worktrees/source';
import { resolveTreePath } from '../worktrees/tree-paths';
import { listSourceTasks } from './integration';

/** By their real paths in the user's checkouts. */
export interface PendingPaths {
  task: Task;
  inScope: Set<string>;
  /** The part of `inScope` that is in the user's files already. */
  direct: string[];
  outOfScope: string[];
}

export async function listDirectPaths(catalog: Catalog, task: Task, kind: 'direct' | 'outOfScope'): Promise<string[]> {
  const range = catalog.workOf(task).changes[kind];
  if (!range) return [];
  const store = DirectStore.forTask(catalog, task);
  return (await store.objects.diff(range.base, range.head)).map(({ path }) => store.resolveTreePath(path));
}

export async function listPendingPaths(catalog: Catalog, source: Source, store: ObjectStore): Promise<PendingPaths[]> {
  const result: PendingPaths[] = [];
  for (const { task, work } of listSourceTasks(catalog, source).filter((entry) => hasPendingChanges(entry.work))) {
    const range = work.changes.worktree;
    const [direct, outOfScope, changes] = await Promise.all([
      listDirectPaths(catalog, task, 'direct'),
      listDirectPaths(catalog, task, 'outOfScope'),
      range ? store.diff(range.base, range.head) : [],
    ]);
    result.push({
      task,
      direct,
      outOfScope,
      inScope: new Set([...direct, ...changes.map(({ path }) => source.resolveCheckoutPath(path))]),
    });
  }
  return result;
}

/** A hook runs with the user's rights. One that a task wrote, and nobody has reviewed, needs that path's own approval. */
export async function assertNoHookWritten(
  catalog: Catalog,
  source: Source,
  pending: PendingPaths[],
  accepted: Task[],
  subtreeNames: string[],
): Promise<void> {
  const programs: string[] = [];
  for (const name of new Set(subtreeNames))
    programs.push(...((await (await source.findRepository(name))?.listProgramPaths()) ?? []));
  const isProgram = (path: string): boolean => programs.some((program) => isWithin(program, path));
  for (const { task, inScope, direct, outOfScope } of pending) {
    const inCheckout = accepted.some(({ dir }) => dir === task.dir) ? [...inScope] : direct;
    const written =
      outOfScope.find(isProgram) ??
      inCheckout.filter(isProgram).find((path) => sensitivitiesOf(placeOf(catalog, task), path).length === 0);
    if (written === undefined) continue;
    throw new Refusal(
      t(
        '{0} changed {1}, which git would run as it commits. Keep its changes uncommitted, read that file, and commit them yourself.',
        task.id,
        shownFrom(catalog.projectOf(task).dir, written),
      ),
    );
  }
}

/** Returns the path of a file in a snapshot as a person sees it, from the project's directory. */
export function getDisplayPath(source: Source, project: Project, treePath: string): string {
  return relative(project.dir, resolveTreePath(source.root, treePath)).replaceAll(sep, '/');
}
