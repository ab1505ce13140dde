/**
 * Loads state that a release with format version 1 wrote. scripts/write-version-1-fixtures.mjs generates the fixtures.
 *
 * Paths in a fixture are relative to `world.dir`. Names and contents may contain these placeholders:
 *
 * - `{{directory}}`: `world.dir`.
 * - `{{hash64:PATH}}`, `{{hash32:PATH}}`: the SHA-256 of the absolute path, or its first 32 digits. Version 1 names
 *   approvals and work records by these.
 * - `{{signature:PATH}}`, `{{ctime:PATH}}`: the `size:ctime:inode` signature or the ctime of the loaded file.
 *
 * A copy cannot preserve ctimes or inodes. Where a value in a baseline or in recent-writes.log matched its file at
 * capture, the fixture has a placeholder, so it matches again after loading. A signature that did not match is
 * `size:0:0`, which matches no file. Version 1 reads the baseline's mtime as the runner's last heartbeat; the baseline is
 * written after the files that it describes, so every change counts as made before the crash, as it was. A test that
 * needs a change after the crash must set that mtime back, or wait for more than 3 seconds.
 *
 * Other timestamps are those of the capture. Leases have a process id that no process can have.
 */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { World } from './world';

export const FIXTURE_NAMES = [
  'pending-in-place',
  'blocked-stray',
  'paused',
  'interrupted',
  'pending-worktree',
  'registered-worktree',
] as const;

export type FixtureName = (typeof FIXTURE_NAMES)[number];

/** A string is the content of a file with mode 644. Modes are octal. */
type Entry = string | { content: string; mode: string } | { isDirectory: true; mode: string } | { target: string };

interface Fixture {
  /** The `git fast-export --all` stream of each repository. */
  repositories: Record<string, string>;
  /** The difference between `HEAD` and the index of each checkout, including linked worktrees. */
  stagedPatches: Record<string, string>;
  /** Everything except git's objects, refs, reflogs and indexes. */
  files: Record<string, Entry>;
}

const STAT_PLACEHOLDER = /\{\{(signature|ctime):([^}]+)\}\}/g;

/** Loads a fixture into an empty `world`. The fixture's agent completes every remaining step. */
export function loadFixture(world: World, name: FixtureName): void {
  const json = fs.readFileSync(join(__dirname, '../fixtures/version-1', `${name}.json`), 'utf8');
  const { repositories, stagedPatches, files }: Fixture = JSON.parse(expandPathPlaceholders(json, world.dir));

  for (const [path, stream] of Object.entries(repositories)) {
    fs.mkdirSync(join(world.dir, path), { recursive: true });
    runGit(world, path, ['init', '--quiet', '--template=']);
    runGit(world, path, ['fast-import', '--quiet'], stream);
  }

  const dependsOnStats = (entry: Entry) => Number(JSON.stringify(entry).search(STAT_PLACEHOLDER) >= 0);
  const entries = Object.entries(files).toSorted(([, a], [, b]) => dependsOnStats(a) - dependsOnStats(b));
  for (const [path, entry] of entries) writeEntry(world.dir, path, entry);

  for (const [path, patch] of Object.entries(stagedPatches)) {
    runGit(world, path, ['read-tree', 'HEAD']);
    if (patch) runGit(world, path, ['apply', '--cached'], patch);
    runGit(world, path, ['update-index', '-q', '--refresh']);
  }
}

function expandPathPlaceholders(text: string, directory: string): string {
  return text
    .replaceAll('{{directory}}', () => directory)
    .replaceAll(/\{\{hash(\d+):([^}]+)\}\}/g, (_, length: string, path: string) =>
      createHash('sha256').update(join(directory, path)).digest('hex').slice(0, Number(length)),
    );
}

function expandStatPlaceholders(text: string, directory: string): string {
  return text.replaceAll(STAT_PLACEHOLDER, (_, kind: string, path: string) => {
    const { size, ctimeMs, ino } = fs.lstatSync(join(directory, path));
    return kind === 'signature' ? `${size}:${ctimeMs}:${ino}` : String(ctimeMs);
  });
}

function writeEntry(directory: string, relativePath: string, entry: Entry): void {
  if (typeof entry === 'string') return writeEntry(directory, relativePath, { content: entry, mode: '644' });
  const path = join(directory, relativePath);
  fs.mkdirSync(dirname(path), { recursive: true });
  if ('target' in entry) return fs.symlinkSync(entry.target, path);
  if ('content' in entry) fs.writeFileSync(path, expandStatPlaceholders(entry.content, directory));
  else fs.mkdirSync(path, { recursive: true });
  fs.chmodSync(path, entry.mode);
}

function runGit(world: World, path: string, args: string[], input?: string): void {
  const { status, stderr } = spawnSync('git', args, { cwd: join(world.dir, path), env: world.env, input });
  assert.equal(status, 0, `git ${args.join(' ')} exited with code ${status} in ${path}: ${stderr}`);
}
