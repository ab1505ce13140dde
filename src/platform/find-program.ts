import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';

/**
 * Looks only in the PATH's own folders. Windows would try the current folder first, and so let a cloned repository
 * supply its own `git.exe` or `claude.cmd`.
 */
export function findProgram(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const places = /[\\/]/.test(name) ? [name] : folders.filter(isAbsolute).map((folder) => join(folder, name));
  return places.map((place) => which.sync(place, { nothrow: true })).find(Boolean) ?? undefined;
}

/** What to start for a program's name. */
export function startable(name: string): string {
  if (process.platform !== 'win32' || /[\\/]/.test(name)) return name;
  // One that is not found gets a path at which there is nothing, so that it fails as a missing program does.
  return findProgram(name) ?? join(process.execPath, name);
}
