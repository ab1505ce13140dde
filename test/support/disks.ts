/** Disks that fill up or cannot be written. Each needs the mounts of its own that `scripts/test.mjs` gives the tests. */
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import assert from 'node:assert/strict';
import { tools, type World } from './world';

/** Gives what unmounts it, or undefined where that is not allowed. */
function mount(world: World, dir: string, ...args: string[]) {
  if (!tools.mayMount || spawnSync('mount', [...args, dir]).status !== 0) return undefined;
  const unmount = () => void spawnSync('umount', ['--lazy', dir]);
  world.cleanups.push(unmount);
  return unmount;
}

/** Puts an empty disk of 2 MB at a folder. */
export function smallDisk(world: World, dir: string) {
  mkdirSync(dir, { recursive: true });
  if (!mount(world, dir, '-t', 'tmpfs', '-o', 'size=2m', 'tmpfs')) return undefined;
  const filler = join(dir, '.plan-manager', 'filler');
  return {
    fill() {
      mkdirSync(join(dir, '.plan-manager'), { recursive: true });
      assert.throws(() => writeFileSync(filler, Buffer.alloc(3 * 2 ** 20)), { code: 'ENOSPC' });
    },
    free: () => rmSync(filler),
  };
}

/** Gives what makes it writable again. Permissions do not hold back the superuser, who gets a mount instead. */
export function readOnly(world: World, dir: string) {
  if (process.getuid?.() === 0) return mount(world, dir, '--bind', '-o', 'ro', dir);
  execFileSync('chmod', ['-R', 'a-w', dir]);
  const restore = () => void execFileSync('chmod', ['-R', 'u+w', dir]);
  world.cleanups.push(restore);
  return restore;
}
