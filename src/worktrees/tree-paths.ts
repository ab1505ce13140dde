/**
 * A snapshot is one tree with a subtree for each repository, so that one merge or diff covers them all. A subtree's name
 * encodes the repository's path from the source root: `@/src/a.ts`, `@services%2Fapi/src/b.ts`.
 */
import { join } from 'node:path';
import { isWithin, segmentsBelow } from '../model/paths';
import { getObjectId, type ObjectStore } from '../platform/object-store';

export const ROOT_SUBTREE = '@';

export function toSubtreeName(sourceRoot: string, repositoryRoot: string): string {
  return ROOT_SUBTREE + encodeURIComponent(segmentsBelow(sourceRoot, repositoryRoot).join('/'));
}

export function splitTreePath(treePath: string): [subtreeName: string, relativePath: string] {
  const [name = '', ...segments] = treePath.split('/');
  return [name, segments.join('/')];
}

/** Returns the absolute path of a file or subtree, in the source root or in a worktree at `root`. */
export function resolveTreePath(root: string, treePath: string): string {
  const [name, relativePath] = splitTreePath(treePath);
  return join(root, decodeURIComponent(name.slice(ROOT_SUBTREE.length)), relativePath);
}

/** Returns the tree path of `path`, in the innermost of `subtreeNames` that holds it. */
export function toTreePath(root: string, subtreeNames: Iterable<string>, path: string): string {
  const [name = ROOT_SUBTREE] = [...subtreeNames]
    .filter((candidate) => isWithin(resolveTreePath(root, candidate), path))
    .sort((a, b) => b.length - a.length);
  return [name, ...segmentsBelow(resolveTreePath(root, name), path)].join('/');
}

/** Returns those of `treePaths` that are in the subtree `name`, relative to it. */
export function selectSubtreePaths(name: string, treePaths: string[]): string[] {
  return treePaths.flatMap((path) => (path.startsWith(`${name}/`) ? [path.slice(name.length + 1)] : []));
}

/** Returns the tree of each repository in a snapshot, outer repositories first. */
export async function readSubtrees(store: ObjectStore, snapshot: string): Promise<Map<string, string>> {
  const entries = await store.listRootEntries(snapshot);
  // An edit that removes a repository's last file removes its subtree too.
  return new Map([
    [ROOT_SUBTREE, store.emptyTree],
    ...[...entries].map(([name, entry]) => [name, getObjectId(entry)] as const),
  ]);
}

export function combineSubtrees(store: ObjectStore, subtrees: Map<string, string>): Promise<string> {
  return store.combineTrees([...subtrees].filter(([, tree]) => tree !== store.emptyTree));
}
