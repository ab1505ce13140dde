/** The symlinks through which relative paths from a worktree reach what is not in it. */
import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { segmentsBelow } from '../model/paths';
import type { Overlay } from '../model/sensitivity';
import { isFolder, listFolder, namesIn, statOf } from '../store/disk';
import { orProblem } from '../store/scan';
import type { Slot } from './slots';

/** A parent with more entries is a home or temporary directory, not a workspace. */
const MAX_SIBLINGS = 200;

/** Makes each segment of `directory` below `root` a real directory, so that no write follows an agent's symlink out. */
export function ensureRealDirectory(root: string, directory: string): void {
  let path = root;
  for (const name of segmentsBelow(root, directory)) {
    path = join(path, name);
    if (statOf(path)?.isDirectory()) continue;
    rmSync(path, { force: true });
    mkdirSync(path);
  }
}

/** Replaces whatever is at `path` with a link to `target`. */
export function replaceWithLink(root: string, path: string, target: string): void {
  ensureRealDirectory(root, dirname(path));
  if (statOf(path)?.isSymbolicLink() && readlinkSync(path) === target) return;
  // On Windows a junction needs no privilege, and a link to a file does.
  if (process.platform === 'win32' && !isFolder(target)) return;
  rmSync(path, { recursive: true, force: true });
  symlinkSync(target, path, 'junction');
}

/** Gives the worktree the neighbours of the source root, so that `../shared` resolves. `overlays` replace some. */
export function linkSiblings(slot: Slot, sourceRoot: string, overlays: Overlay[]): void {
  const parent = dirname(sourceRoot);
  const names = (orProblem([], () => namesIn(parent)) ?? []).filter((name) => !name.startsWith('.'));
  const targets = new Map((names.length > MAX_SIBLINGS ? [] : names).map((name) => [name, join(parent, name)]));
  for (const { source, target } of overlays) if (dirname(target) === parent) targets.set(basename(target), source);
  targets.delete(slot.record.name);
  for (const entry of listFolder(slot.directory))
    if (entry.isSymbolicLink() && !targets.has(entry.name)) rmSync(join(slot.directory, entry.name));
  for (const [name, target] of targets) replaceWithLink(slot.directory, join(slot.directory, name), target);
}
