/** Enforces a write scope on a worktree's snapshot. */
import { basename, join } from 'node:path';
import { segmentsBelow } from '../model/paths';
import type { Scope } from '../model/scope';
import { isAlwaysScratch } from '../model/scratch';
import type { WorktreeRange } from '../model/work';
import type { TreeChange } from '../platform/object-store';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import { exists } from '../store/disk';
import { snapshotAgentWork } from './git-side-effects';
import { addIgnoredFiles } from './ranges';
import type { Source } from './source';
import { readSubtrees, resolveTreePath, selectSubtreePaths, toTreePath } from './tree-paths';
import type { Worktree } from './worktree';

export interface EnforcedSnapshot {
  tree: string;
  /** The tree paths in scope whose content changed. */
  changedPaths: string[];
  /** The changes outside the scope. The worktree no longer has them. */
  reverted: TreeChange[];
}

/** Snapshots the worktree, and reverts to `previous` every file that `scope` does not allow. */
export async function snapshotWithinScope(
  worktree: Worktree,
  previous: string,
  scope: Scope,
  ignoredPaths: string[],
): Promise<EnforcedSnapshot> {
  const { store, source } = worktree;
  const reverted: TreeChange[] = [];
  const isAllowed = ({ path }: TreeChange): boolean => {
    const sourcePath = resolveTreePath(source.root, path);
    return !source.isManagementPath(sourcePath) && scope.allowsInSnapshot(sourcePath);
  };
  for (;;) {
    let tree = await snapshotAgentWork(worktree, previous, ignoredPaths);
    const { allowed = [], denied = [] } = Object.groupBy(await store.diff(previous, tree), (change) =>
      isAllowed(change) ? 'allowed' : 'denied',
    );
    if (denied.length > 0) {
      tree = await store.editTree(
        previous,
        allowed.map(({ path, after }) => [path, after]),
      );
      await worktree.revert(tree);
      for (const change of denied) reverted.push(change);
    }
    // Reverting an ignore rule can reveal more files.
    if (!denied.some(({ path }) => basename(path) === '.gitignore'))
      return { tree, changedPaths: allowed.map(({ path }) => path), reverted };
  }
}

/** Returns `tree` with the user's files at those write exceptions whose own paths git ignores, and those paths. */
export async function addIgnoredExceptions(source: Source, range: WorktreeRange, scope: Scope): Promise<WorktreeRange> {
  const store = await source.openStore();
  const bases = scope.grants
    .map(({ base }) => base)
    .filter((base) => scope.isInSnapshots(base) && !segmentsBelow(source.root, base).some(isAlwaysScratch));
  if (bases.length === 0) return range;
  const subtrees = await readSubtrees(store, range.head);
  const candidates = bases
    .map((base) => toTreePath(source.root, subtrees.keys(), base))
    .filter((path) => !range.ignoredPaths.includes(path));
  let result = range;
  for (const name of subtrees.keys()) {
    const repository = await source.findRepository(name);
    // A pattern such as "dist/" matches a missing directory only if the path says that it is one.
    const forms = selectSubtreePaths(name, candidates).flatMap((path) =>
      exists(source.resolveCheckoutPath(`${name}/${path}`)) ? [path] : [path, `${path}/`],
    );
    const ignored = [...new Set((await repository?.filterIgnored(forms))?.map((path) => path.replace(/\/$/, '')))];
    if (ignored.length === 0) continue;
    const tree = await withTemporaryDirectory(async (directory) => {
      const workingTree = await source.openWorkingTree(
        name,
        source.resolveCheckoutPath(name),
        join(directory, 'index'),
        store,
      );
      const files = await workingTree.listFiles(ignored, '--others');
      return workingTree.snapshotPaths(store.emptyTree, files);
    });
    const ignoredPaths = ignored.map((path) => `${name}/${path}`);
    const withFiles = { base: await store.combineTrees([[name, tree]]), head: range.head, ignoredPaths };
    result = {
      base: await addIgnoredFiles(store, result.base, withFiles),
      head: await addIgnoredFiles(store, result.head, withFiles),
      ignoredPaths: [...result.ignoredPaths, ...ignoredPaths],
    };
  }
  return result;
}
