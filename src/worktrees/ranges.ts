/** Operations on a task's change, as the pair of trees before and after it. */
import type { TreeRange, WorktreeRange } from '../model/work';
import type { ObjectStore, TreeChange } from '../platform/object-store';

/** Returns `onto` with the ignored files that `range` started from, where it lacks them. */
export async function addIgnoredFiles(store: ObjectStore, onto: string, range: WorktreeRange): Promise<string> {
  const [required, present] = await Promise.all([
    store.listEntries(range.base, range.ignoredPaths),
    store.listEntries(onto, range.ignoredPaths),
  ]);
  return store.editTree(
    onto,
    [...required].filter(([path]) => !present.has(path)),
  );
}

/** Moves `range` onto another tree. With `conflicts`, the new head has conflict markers in those files. */
export async function rebaseRange(
  store: ObjectStore,
  range: WorktreeRange,
  onto: string,
): Promise<{ range: WorktreeRange; conflicts: string[] }> {
  const base = await addIgnoredFiles(store, onto, range);
  const { tree: head, conflicts } = await store.merge(range.base, base, range.head);
  return { range: { ...range, base, head }, conflicts };
}

/**
 * Adds `changes` to a range whose trees hold only the changed files. If someone else has changed a file since the
 * range's head, their edit goes into the base too, and so does not count as the task's unless it touches the same lines.
 */
export async function extendRange(
  store: ObjectStore,
  range: TreeRange | null,
  changes: TreeChange[],
): Promise<TreeRange | null> {
  if (changes.length === 0) return range;
  const { base, head } = range ?? { base: store.emptyTree, head: store.emptyTree };
  const before = await store.editTree(
    head,
    changes.map(({ path, before: entry }) => [path, entry]),
  );
  const [newBase, newHead] = await Promise.all([
    store.mergePreferring('theirs', head, before, base),
    store.editTree(
      before,
      changes.map(({ path, after }) => [path, after]),
    ),
  ]);
  return { base: newBase, head: newHead };
}
