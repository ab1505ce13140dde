/** Finds the files that a change between a directory and a file would delete. */
import { t } from '@vscode/l10n';
import { dirname } from 'node:path';
import { aFew } from '../model/text';
import { scanFileStats } from '../platform/file-stats';
import { createFileProbe } from '../platform/working-tree';
import { realPath, statOf } from '../store/disk';
import { ancestorsOf } from '../store/layouts/workspaces';

/**
 * Returns the files, other than `changedPaths`, that writing `writtenPaths` would displace: those in a directory at such
 * a path, and one at the path of an ancestor. All paths are absolute.
 */
export async function findObstructions(writtenPaths: string[], changedPaths: string[]): Promise<string[]> {
  const directories = writtenPaths.filter((path) => statOf(path)?.isDirectory() && realPath(path) === path);
  const ancestors = new Set(
    [...new Set(writtenPaths.map((path) => dirname(path)))].flatMap((path) => ancestorsOf(path)),
  );
  const changed = new Set(changedPaths);
  return [...(await scanFileStats(directories)).keys(), ...[...ancestors].filter(createFileProbe())].filter(
    (path) => !changed.has(path),
  );
}

export function describeObstructions(names: string[]): string {
  return t(
    'These changes turn a directory into a file, or the reverse, which would delete {0}. Move that first.',
    aFew(names),
  );
}
