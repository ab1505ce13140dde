import { sep } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { listFolder, statOf } from '../store/disk';
import { orProblem } from '../store/scan';

/** The signature of each file by path, as `size:ctime:inode`. Unlike the modification time, ctime cannot be set back. */
export type StatSnapshot = Map<string, string>;

const ENTRIES_PER_SLICE = 2_000;

export const getSignatureSize = (signature: string): number => parseInt(signature, 10);

/** Stats every file and symlink at or below `roots`, without following links. `isSkipped` prunes a file or directory. */
export async function scanFileStats(
  roots: string[],
  isSkipped: (path: string, name: string) => boolean = () => false,
): Promise<StatSnapshot> {
  const signatures: StatSnapshot = new Map();
  const visited = new Set<string>();
  const pending = roots.map((path) => ({ path, isDirectory: statOf(path)?.isDirectory() ?? false }));
  for (let count = 1, entry = pending.pop(); entry; count++, entry = pending.pop()) {
    const { path, isDirectory } = entry;
    if (count % ENTRIES_PER_SLICE === 0) await yieldToEventLoop();
    if (!isDirectory) {
      const stats = statOf(path);
      if (stats?.isFile() || stats?.isSymbolicLink())
        signatures.set(path, `${stats.size}:${stats.ctimeMs}:${stats.ino}`);
    } else if (!visited.has(path)) {
      visited.add(path);
      for (const child of orProblem([], () => listFolder(path)) ?? []) {
        const childPath = path + sep + child.name;
        if (!isSkipped(childPath, child.name)) pending.push({ path: childPath, isDirectory: child.isDirectory() });
      }
    }
  }
  return signatures;
}

/** Returns the paths that were added, changed or removed, sorted. */
export function listChangedFiles(before: StatSnapshot, after: StatSnapshot): string[] {
  const changed: string[] = [];
  for (const [path, signature] of after) if (before.get(path) !== signature) changed.push(path);
  for (const path of before.keys()) if (!after.has(path)) changed.push(path);
  return changed.sort();
}
