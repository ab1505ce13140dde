/** Brings changes of the user's own files into the form in which git would commit them. */
import { dirname, join } from 'node:path';
import { isWithin, segmentsBelow } from '../model/paths';
import { formatIndexInfo, type ObjectStore, type TreeChange, type TreeEntry } from '../platform/object-store';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import { exists, makeFolder, realPath } from '../store/disk';
import type { Source } from '../worktrees/source';
import { combineSubtrees, readSubtrees, selectSubtreePaths, splitTreePath, toTreePath } from '../worktrees/tree-paths';

/** Returns the tree path of a real path, or undefined if no repository of the source holds it. */
export function findTreePath(source: Source, subtreeNames: string[], path: string): string | undefined {
  const sourcePath = source.toSourcePath(path);
  if (!isWithin(source.root, sourcePath)) return undefined;
  const treePath = toTreePath(source.root, subtreeNames, sourcePath);
  const root = source.resolveCheckoutPath(splitTreePath(treePath)[0]);
  if (!isWithin(root, path) || segmentsBelow(root, path).some((name) => name.toLowerCase() === '.git'))
    return undefined;
  for (let directory = dirname(path); isWithin(root, directory) && directory !== root; directory = dirname(directory))
    if (exists(join(directory, '.git'))) return undefined;
  return treePath;
}

/**
 * Returns `tree` with each of `files` set to its stored bytes, after the filters, line-end conversion and mode rules
 * that `git add` would apply. `files` maps tree paths to entries of `directStore`.
 */
export function addStoredFiles(
  source: Source,
  store: ObjectStore,
  directStore: ObjectStore,
  tree: string,
  files: Map<string, TreeEntry | null>,
): Promise<string> {
  return withTemporaryDirectory(async (temporary) => {
    const subtrees = await readSubtrees(store, tree);
    for (const [index, name] of [...new Set([...files.keys()].map((path) => splitTreePath(path)[0]))].entries()) {
      const paths = selectSubtreePaths(name, [...files.keys()]);
      const directory = realPath(join(temporary, `files-${index}`));
      makeFolder(directory);
      const git = directStore.git.withOptions({
        env: { GIT_INDEX_FILE: `${directory}.raw`, GIT_WORK_TREE: directory },
        config: ['core.bare=false'],
      });
      await git.run(
        ['update-index', '-z', '--index-info'],
        formatIndexInfo(
          paths.map((path) => [path, files.get(`${name}/${path}`) ?? null]),
          directStore.emptyTree.length,
        ),
      );
      await git.run(['checkout-index', '--all']);
      const workingTree = await source.openWorkingTree(name, directory, `${directory}.index`, store);
      subtrees.set(name, await workingTree.snapshotPaths(subtrees.get(name) ?? store.emptyTree, paths));
    }
    return combineSubtrees(store, subtrees);
  });
}

/** Returns the changes that bring the files at the real `paths` into `tree` as they are on disk. Ignored ones stay out. */
export function readFileChanges(
  source: Source,
  store: ObjectStore,
  tree: string,
  subtreeNames: string[],
  paths: string[],
): Promise<TreeChange[]> {
  return withTemporaryDirectory(async (temporary) => {
    const subtrees = await readSubtrees(store, tree);
    const treePaths = paths.flatMap((path) => findTreePath(source, subtreeNames, path) ?? []);
    const changes: TreeChange[] = [];
    for (const name of new Set(treePaths.map((path) => splitTreePath(path)[0]))) {
      const repository = await source.findRepository(name);
      if (!repository) continue;
      const candidates = selectSubtreePaths(name, treePaths);
      const ignored = new Set(await repository.filterIgnored(candidates));
      const before = subtrees.get(name) ?? store.emptyTree;
      const workingTree = await source.openWorkingTree(name, repository.rootDirectory, join(temporary, 'index'), store);
      const after = await workingTree.snapshotPaths(
        before,
        candidates.filter((path) => !ignored.has(path)),
      );
      for (const change of await store.diff(before, after)) changes.push({ ...change, path: `${name}/${change.path}` });
    }
    return changes;
  });
}
