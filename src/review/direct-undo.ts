/** Takes back, or puts back, changes that a task made to the user's own files. Edits by others stay. */
import { t } from '@vscode/l10n';
import { Refusal } from '../model/problem';
import { aFew } from '../model/text';
import type { TreeRange } from '../model/work';
import type { TreeChange } from '../platform/object-store';
import { PLACEHOLDER_ENTRY, type DirectStore } from '../worktrees/direct-store';
import { describeObstructions, findObstructions } from './obstructions';

export class DirectConflictError extends Refusal {}

export interface DirectTransition {
  writes: TreeChange[];
  /** What the task's change is once the writes are made. */
  range: TreeRange | null;
  /** Real paths that stay as they are, because their earlier content was not stored. */
  unrestorablePaths: string[];
}

/** Plans to remove `current` from the files and then apply `target`. It refuses if other edits touch the same lines. */
export async function planDirectTransition(
  store: DirectStore,
  current: TreeRange | null,
  target: TreeRange | null,
): Promise<DirectTransition> {
  if (current?.base === target?.base && current?.head === target?.head)
    return { writes: [], range: current, unrestorablePaths: [] };
  const { objects } = store;
  const paths = new Set<string>();
  for (const range of [current, target])
    for (const { path } of range ? await objects.diff(range.base, range.head) : []) paths.add(path);
  const onDisk = await store.snapshotPaths([...paths]);
  async function merge(from: string, onto: string, to: string): Promise<string> {
    const { tree, conflicts } = await objects.merge(from, onto, to);
    if (conflicts.length === 0) return tree;
    const names = aFew(conflicts.map((path) => store.getDisplayPath(path)));
    throw new DirectConflictError(
      t(
        "{0} has other edits in the same lines as the task's, so nothing was changed. Revert those edits first.",
        names,
      ),
    );
  }
  const base = current ? await merge(current.head, onDisk, current.base) : onDisk;
  const head = target ? await merge(target.base, base, target.head) : base;
  const { stored = [], missing = [] } = Object.groupBy(await objects.diff(onDisk, head), ({ after }) =>
    after === PLACEHOLDER_ENTRY ? 'missing' : 'stored',
  );
  const toPath = ({ path }: TreeChange): string => store.resolveTreePath(path);
  const obstructions = await findObstructions(stored.filter(({ after }) => after).map(toPath), stored.map(toPath));
  if (obstructions.length > 0)
    throw new DirectConflictError(
      describeObstructions(obstructions.map((path) => store.getDisplayPath(store.toTreePath(path)))),
    );
  return {
    writes: stored,
    range: base === head ? null : { base, head },
    unrestorablePaths: missing.map(({ path }) => store.resolveTreePath(path)),
  };
}
