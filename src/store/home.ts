import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { realPath, sha256 } from './disk';

export function defaultConfigHome(): string {
  return join(homedir(), '.claude', 'plan-manager');
}

let resolved: { from: string; real: string } | undefined;

/** The user's config folder, as a real path. It may not exist yet. */
export function configHome(): string {
  const from = process.env.PLAN_MANAGER_HOME || defaultConfigHome();
  if (resolved?.from !== from) resolved = { from, real: realPath(resolve(from)) };
  return resolved.real;
}

export function homeFile(...names: string[]): string {
  return join(configHome(), ...names);
}

const recordNames = new Map<string, string>();

/** What the records of a folder go by in the config folder. */
export function recordNameOf(dir: string): string {
  let name = recordNames.get(dir);
  if (name === undefined) recordNames.set(dir, (name = sha256(dir)));
  return name;
}

export function expandHome(path: string): string {
  return resolve(path.replace(/^~(?=$|[\\/])/, () => homedir()));
}

/** The directory of all pooled worktrees, as a real path. It may not exist yet. */
export function getWorktreePoolsDirectory(): string {
  return realPath(join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'plan-manager', 'worktrees'));
}

export const SLOT_STATE_SUFFIX = '.state';

/** Returns the record of one slot of a pool. */
export function getSlotFile(slotDirectory: string): string {
  return join(slotDirectory + SLOT_STATE_SUFFIX, 'slot.json');
}
