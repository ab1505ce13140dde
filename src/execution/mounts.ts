/** Turns a scope into the folders that the sandbox opens, and the entries inside them that it closes again. */
import { basename, dirname, join, sep } from 'node:path';
import { isWithin } from '../model/paths';
import { BUILD_OUTPUTS } from '../model/profile';
import { isOffLimits } from '../model/repos';
import type { Scope } from '../model/scope';
import { isScratch, MANIFESTS, mayBeScratch } from '../model/scratch';
import { isSensitiveName, sensitivitiesOf, type Place } from '../model/sensitivity';
import { exists, listFolder, statOf } from '../store/disk';
import { orProblem } from '../store/scan';

// Each mount costs over a millisecond at every start, and a few thousand fail. The audit covers the rest.
const MAX_CLOSED = 400;
/** Deep enough for `packages/name/node_modules`. */
const SCRATCH_DEPTH = 3;

export interface Mounts {
  open: string[];
  closed: string[];
}

export function mountsFor(scope: Scope): Mounts {
  const { place } = scope;
  if (scope.readOnly) return { open: [], closed: [] };
  // Tools remove and remake their output beside the manifest, which no mount of the output itself would let them do.
  const withTooling = [place.project, ...place.repos.map(({ checkout }) => checkout)].filter(
    (dir) =>
      !place.worktree &&
      ((dir === place.project && place.scratch.length > 0) || MANIFESTS.some((name) => exists(join(dir, name)))),
  );
  const granted = scope.grants
    .flatMap((grant) => scope.basesOf(grant))
    .filter((base) => !scope.isInSnapshots(base))
    .map(folderToOpen);
  const wanted = new Set([place.task, ...[...granted, ...withTooling].filter((dir) => !isOffLimits(place, dir))]);
  const open: string[] = [];
  const closed = new Set<string>();

  /** `isWhole`: all in the folder is allowed but what is sensitive or guarded, so most names need no closer look. */
  function closeWhatIsNotAllowed(dir: string, isWhole: boolean): void {
    // A folder inside an open one needs no mount of its own, and without one it can be renamed.
    wanted.delete(dir);
    const holdsGuarded = place.guarded.some((path) => dirname(path) === dir);
    for (const entry of orProblem([], () => listFolder(dir)) ?? []) {
      const isFolder = entry.isDirectory();
      // A link cannot be mounted over, and what it points to has its own protection.
      if (entry.isSymbolicLink() || (isWhole && !isFolder && !holdsGuarded && !isSensitiveName(entry.name))) continue;
      const path = dir + sep + entry.name;
      const isAllowed = scope.allows(path);
      if (!isAllowed && !(isFolder && (scope.reachesInto(path) || wanted.has(path)))) closed.add(path);
      else if (isFolder && !(mayBeScratch(place, entry.name) && isScratch(place, path)))
        closeWhatIsNotAllowed(path, isAllowed && scope.coversFolder(path));
    }
  }
  for (const dir of [...wanted].sort((a, b) => a.length - b.length)) {
    if (!wanted.has(dir) || scope.isGuarded(dir)) continue;
    open.push(dir);
    closeWhatIsNotAllowed(dir, scope.allows(dir) && scope.coversFolder(dir));
  }

  const isReachable = (path: string): boolean => open.includes(dirname(path)) && !closed.has(path);
  const scratch = place.worktree
    ? [place.worktree.directory]
    : scratchFoldersIn(place, place.project, SCRATCH_DEPTH).filter((dir) => scope.allows(dir) && !isReachable(dir));
  const guarded = place.guarded.filter((path) => exists(path) && open.some((dir) => isWithin(dir, path)));
  const kept = [...new Set([...mostUrgent(place, [...closed]), ...guarded])];
  // A mount cannot be renamed. A plain folder could, and would carry off the repository or the secret in it.
  const pinned = kept.filter((path) => isPrecious(place, path)).flatMap((path) => foldersBetween(open, path));
  const unclosed = [...new Set(pinned)].filter((dir) => !kept.some((path) => isWithin(path, dir)));
  return { open: [...open, ...unclosed.slice(0, MAX_CLOSED), ...scratch], closed: kept };
}

function isPrecious(place: Place, path: string): boolean {
  return sensitivitiesOf(place, path).length > 0 || isOffLimits(place, path);
}

function foldersBetween(open: string[], path: string): string[] {
  const dir = dirname(path);
  return open.includes(dir) || !open.some((top) => isWithin(top, dir)) ? [] : [dir, ...foldersBetween(open, dir)];
}

/** Never a single file, since agents save by writing a sibling and renaming it; nor a folder that builds remake. */
function folderToOpen(base: string): string {
  return nearestFolder(BUILD_OUTPUTS.includes(basename(base)) ? dirname(base) : base);
}

function nearestFolder(path: string): string {
  return statOf(path)?.isDirectory() || dirname(path) === path ? path : nearestFolder(dirname(path));
}

function scratchFoldersIn(place: Place, dir: string, depth: number): string[] {
  const isWorkspace = depth === SCRATCH_DEPTH || /^(packages|apps|libs|crates|services)$/.test(basename(dir));
  return (orProblem([], () => listFolder(dir)) ?? [])
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => {
      const path = join(dir, name);
      if (mayBeScratch(place, name) && isScratch(place, path)) return [path];
      return depth > 1 && isWorkspace && !name.startsWith('.') ? scratchFoldersIn(place, path, depth - 1) : [];
    });
}

function mostUrgent(place: Place, closed: string[]): string[] {
  if (closed.length <= MAX_CLOSED) return closed;
  const rankOf = (path: string): number => (isPrecious(place, path) ? 0 : statOf(path)?.isDirectory() ? 1 : 2);
  return closed
    .map((path) => ({ path, rank: rankOf(path) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MAX_CLOSED)
    .map(({ path }) => path);
}
