import { Confinement, type Surroundings } from '../execution/confinement';
import type { Scope } from '../model/scope';
import { ifDiskAllows, makeFolder, realPath } from '../store/disk';
import { ensureRealDirectory } from './links';
import { collectEntryNames, getToolchainEnvironment, listPackageCacheDirectories } from './toolchain-environment';
import type { Worktree } from './worktree';

/** Manifests and lock files are in the snapshot, so one search serves every command on a tree. */
const lastSearches = new WeakMap<Worktree, { key: string; names: Set<string> }>();

/** Returns the launcher of one turn or command. In a worktree it also adapts the project's toolchains. */
export function createConfinement(
  scope: Scope,
  worktree: Worktree | undefined,
  surroundings: Surroundings,
  env: Record<string, string>,
): Confinement {
  if (!worktree) return new Confinement(scope, surroundings, env);
  const { workDir } = scope.place;
  // A project that has only management files has no directory in its snapshot.
  ensureRealDirectory(worktree.paths.directory, workDir);
  const key = `${worktree.tree ?? ''} ${workDir}`;
  const lastSearch = lastSearches.get(worktree);
  const names = lastSearch?.key === key ? lastSearch.names : collectEntryNames(workDir);
  lastSearches.set(worktree, { key, names });
  const cacheDirectories = listPackageCacheDirectories(names);
  for (const directory of cacheDirectories) ifDiskAllows(() => makeFolder(directory));
  return new Confinement(
    scope,
    { ...surroundings, cacheDirectories: cacheDirectories.map((path) => realPath(path)) },
    { ...getToolchainEnvironment(workDir, names), ...env },
  );
}
