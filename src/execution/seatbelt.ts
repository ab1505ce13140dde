/** The sandbox on macOS, by `sandbox-exec`. It has not been run on a Mac. */
import { tmpdir } from 'node:os';
import { realPath } from '../store/disk';
import type { Jail } from './bubblewrap';

export const SEATBELT = '/usr/bin/sandbox-exec';

/** A later rule overrides an earlier one, so outer folders go first. Paths are parameters, never part of the profile. */
export function seatbeltArguments({ open, closed, needed }: Jail): string[] {
  const temporary = ['/dev', '/private/tmp', realPath(tmpdir())];
  const [root] = needed;
  const rules = [
    ...temporary.map((path) => ({ path, action: 'allow' })),
    // In case the root lies in a temporary folder.
    ...(root === undefined || open.includes(root) ? [] : [{ path: root, action: 'deny' }]),
    ...open.map((path) => ({ path, action: 'allow' })),
    ...closed.map((path) => ({ path, action: 'deny' })),
  ].sort((a, b) => a.path.length - b.path.length);
  const profile = [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    ...rules.map(({ action }, at) => `(${action} file-write* (subpath (param "P${at}")))`),
  ];
  return [...rules.flatMap(({ path }, at) => ['-D', `P${at}=${path}`]), '-p', profile.join('\n')];
}
