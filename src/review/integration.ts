/** The integration commit: the user's checkout, plus every completed task that awaits review. */
import { listAllDependencies } from '../model/dependencies';
import { getOrCreate } from '../model/maps';
import type { Task } from '../model/task';
import { isNonEmpty, type Work, type WorktreeRange } from '../model/work';
import { listRecordedTasks } from '../operations/recovery';
import type { Catalog } from '../store/catalog';
import { rebaseRange } from '../worktrees/ranges';
import { getSourceKey, type Source } from '../worktrees/source';

export interface PendingTask {
  task: Task;
  work: Work;
  range: WorktreeRange;
  /** The directories of its direct and indirect dependencies whose worktree changes await review in the same source. */
  dependencies: string[];
}

/** Returns the tasks with run records that work on copies of the same checkouts. */
export function listSourceTasks(catalog: Catalog, source: Source): { task: Task; work: Work }[] {
  return listRecordedTasks(catalog, source.projects).filter(
    ({ task }) => getSourceKey(catalog, task, source.root) === source.key,
  );
}

/** Orders tasks as they went through the merge queue. Those completed by hand come last. */
export function compareMergeOrder(a: { work: Work }, b: { work: Work }): number {
  const getTime = ({ work }: { work: Work }): number => work.merge?.mergedAt ?? Number.MAX_SAFE_INTEGER;
  return getTime(a) - getTime(b);
}

export function listPendingTasks(catalog: Catalog, source: Source): PendingTask[] {
  const changed = listSourceTasks(catalog, source).flatMap(({ task, work }) =>
    isNonEmpty(work.changes.worktree) ? [{ task, work, range: work.changes.worktree }] : [],
  );
  const directories = new Set(changed.map(({ task }) => task.dir));
  return changed
    .filter(({ task }) => task.status === 'completed')
    .sort(compareMergeOrder)
    .map((pending) => ({
      ...pending,
      dependencies: listAllDependencies(catalog, pending.task).flatMap(({ dir }) =>
        directories.has(dir) ? [dir] : [],
      ),
    }));
}

/**
 * Calls `tryApply` on each item once its dependencies are applied, and again on those that failed for as long as others
 * succeed, since one may have been built on a later one. Returns the items that are left.
 */
export async function applyInOrder<Item extends { task: Task; dependencies: string[] }>(
  items: Item[],
  tryApply: (item: Item) => Promise<boolean>,
): Promise<Item[]> {
  const applied = new Set<string>();
  for (let remaining = items; ;) {
    const left: Item[] = [];
    for (const item of remaining) {
      if (item.dependencies.every((directory) => applied.has(directory)) && (await tryApply(item)))
        applied.add(item.task.dir);
      else left.push(item);
    }
    if (left.length === 0 || left.length === remaining.length) return left;
    remaining = left;
  }
}

export interface IntegrationState {
  tree: string;
  included: PendingTask[];
  /** Changes whenever a task enters, leaves or changes in the integration commit. */
  version: string;
}

export function getIntegrationVersion(pending: PendingTask[]): string {
  return JSON.stringify(pending.map(({ task, range, work }) => [task.dir, range.head, work.merge?.staleReason]));
}

/** It is derived from the tasks' records, so no crash can leave the two in disagreement. */
export class Integration {
  private base: { key: string; tree: Promise<string> } | undefined;
  private rebased = new Map<string, ReturnType<typeof rebaseRange>>();

  constructor(readonly source: Source) {}

  async getState(catalog: Catalog): Promise<IntegrationState> {
    const pending = listPendingTasks(catalog, this.source);
    const store = await this.source.openStore();
    let tree = await this.getBase(catalog);
    const included: PendingTask[] = [];
    const used = new Map<string, ReturnType<typeof rebaseRange>>();
    await applyInOrder(
      pending.filter(({ work }) => !work.merge?.staleReason),
      async (item) => {
        const key = [tree, item.range.base, item.range.head].join();
        const rebasing = getOrCreate(this.rebased, key, () => rebaseRange(store, item.range, tree));
        used.set(key, rebasing);
        const { range, conflicts } = await rebasing;
        if (conflicts.length > 0) return false;
        tree = range.head;
        included.push(item);
        return true;
      },
    );
    this.rebased = used;
    return { tree, included, version: getIntegrationVersion(pending) };
  }

  /** The checkout is snapshotted once, and again only after a task's changes have arrived in it. */
  private getBase(catalog: Catalog): Promise<string> {
    const arrivals = listSourceTasks(catalog, this.source).flatMap(({ task, work }) =>
      work.acceptedAt !== null || (task.status === 'completed' && work.isolation !== 'worktree')
        ? [task.dir, work.acceptedAt]
        : [],
    );
    const key = JSON.stringify(arrivals);
    if (this.base?.key !== key) {
      const tree = this.source.snapshot();
      tree.catch(() => (this.base = undefined));
      this.base = { key, tree };
    }
    return this.base.tree;
  }
}
