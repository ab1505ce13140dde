import { delimiter, join } from 'node:path';
import { isWithin, segmentsBelow } from '../model/paths';
import type { Overlay } from '../model/sensitivity';
import { exists } from '../store/disk';
import type { Mounts } from './mounts';

const TMP = '/tmp';
export const BUBBLEWRAP_ISOLATION = [
  ...['--ro-bind', '/', '/', '--dev', '/dev', '--unshare-pid', '--proc', '/proc'],
  ...['--unshare-user', '--cap-drop', 'ALL', '--die-with-parent', '--new-session'],
];

export interface Jail extends Mounts {
  /** Stands in for `/tmp`, which tools write whatever `TMPDIR` says. */
  temp: string;
  cwd: string;
  /** The root, then other paths or lists of them, that must stay readable even if they are under `/tmp`. */
  needed: string[];
  overlays?: Overlay[];
}

export function bubblewrapArguments({ open, closed, temp, cwd, needed, overlays = [] }: Jail): string[] {
  const keptInTemp = [cwd, ...open, ...needed, ...overlays.map(({ target }) => target)]
    .flatMap((paths) => paths.split(delimiter))
    .filter((path) => isWithin(TMP, path))
    .map((path) => join(TMP, segmentsBelow(TMP, path)[0] ?? ''))
    .filter((path) => path !== TMP && exists(path));
  // A later mount hides an earlier one, so outer folders go first.
  const mounts = [
    ...[...new Set(keptInTemp)].map((path) => ({ path, flag: '--ro-bind-try' })),
    ...open.map((path) => ({ path, flag: '--bind-try' })),
    ...closed.map((path) => ({ path, flag: '--ro-bind-try' })),
  ].sort((a, b) => a.path.length - b.path.length);
  return [
    ...BUBBLEWRAP_ISOLATION,
    ...['--bind', temp, TMP, '--setenv', 'TMPDIR', TMP],
    ...mounts.flatMap(({ path, flag }) => [flag, path, path]),
    ...overlays.flatMap(({ source, target }) => ['--ro-bind', source, target]),
    ...['--chdir', cwd, '--'],
  ];
}
