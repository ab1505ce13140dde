/** A directory that git reads and writes through a private index and object store. */
import { copyFile, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { getOrCreate } from '../model/maps';
import { realPath, statOf } from '../store/disk';
import { Git, joinWithNul } from './git';
import type { ObjectStore } from './object-store';

/** Whatever the user has configured, no hook or daemon runs, and every change of a file is seen. */
const PRIVATE_INDEX_CONFIG = [
  'core.bare=false',
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'core.safecrlf=false',
  'core.looseCompression=1',
  'index.sparse=false',
  'submodule.recurse=false',
];

export interface WorkingTreeStatus {
  /** Tracked files whose stat data changed, and untracked files that are not ignored. */
  present: string[];
  deleted: string[];
  /** Untracked directories that have a `.git`. */
  repositories: string[];
}

export class WorkingTree {
  readonly git: Git;

  /**
   * `gitDirectory` supplies filters and ignore rules. It must be one that no agent can write, because its configuration
   * names programs. A `.git` inside `directory` is never used.
   */
  constructor(
    readonly directory: string,
    gitDirectory: string,
    readonly indexFile: string,
    store: ObjectStore,
    filterOverrides: string[] = [],
  ) {
    const env = {
      ...store.objectEnvironment,
      GIT_DIR: gitDirectory,
      GIT_WORK_TREE: directory,
      GIT_INDEX_FILE: indexFile,
    };
    this.git = new Git(directory, { env, config: [...PRIVATE_INDEX_CONFIG, ...filterOverrides] });
  }

  /** `excludes` are gitignore patterns that apply besides the repository's own. */
  async getStatus(excludes: string[]): Promise<WorkingTreeStatus> {
    const [fields, untracked] = await Promise.all([
      this.git.list(['diff-files', '-z', '--name-status', '--ignore-submodules=all']),
      this.listUntracked(excludes),
    ]);
    const status: WorkingTreeStatus = { present: [], deleted: [], repositories: [] };
    for (let index = 0; index < fields.length; index += 2)
      status[fields[index] === 'D' ? 'deleted' : 'present'].push(fields[index + 1] ?? '');
    for (const path of untracked) status[path.endsWith('/') ? 'repositories' : 'present'].push(path.replace(/\/$/, ''));
    return status;
  }

  listUntracked(excludes: string[], ...options: string[]): Promise<string[]> {
    const patterns = excludes.map((pattern) => `--exclude=${pattern}`);
    return this.git.list(['ls-files', '-z', '--others', '--exclude-standard', ...patterns, ...options]);
  }

  /** Returns the files at or below `prefixes`. `options` go to `ls-files`, which by default lists the index. */
  async listFiles(prefixes: string[], ...options: string[]): Promise<string[]> {
    if (prefixes.length === 0) return [];
    return this.git.list(['--literal-pathspecs', 'ls-files', '-z', ...options, '--', ...prefixes]);
  }

  /** Updates the index from the files, through the repository's filters. Ignore rules do not apply. */
  async stage({ present, deleted }: Pick<WorkingTreeStatus, 'present' | 'deleted'>): Promise<void> {
    if (deleted.length > 0)
      await this.git.run(['update-index', '--force-remove', '-z', '--stdin'], joinWithNul(deleted));
    if (present.length > 0)
      await this.git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], joinWithNul(present));
  }

  /** Returns `tree` with `paths` as they are in the directory, and leaves that in the index. */
  async snapshotPaths(tree: string, paths: string[]): Promise<string> {
    await this.git.run(['read-tree', tree]);
    const isPresent = createFileProbe();
    const groups = Object.groupBy(paths, (path) => (isPresent(join(this.directory, path)) ? 'present' : 'deleted'));
    await this.stage({ present: groups.present ?? [], deleted: groups.deleted ?? [] });
    return this.writeTree();
  }

  writeTree(): Promise<string> {
    return this.git.run(['write-tree', '--missing-ok']);
  }

  /** Makes the tracked files equal `tree`, whatever they hold. */
  async reset(tree: string): Promise<void> {
    await this.git.run(['read-tree', '--reset', '-u', tree]);
  }

  /** Goes from the tree in the index to `to`. git refuses to overwrite a file that is untracked or has changed since. */
  async switchTree(from: string, to: string, options: string[] = []): Promise<void> {
    if (from !== to) await this.git.run(['read-tree', '-m', '-u', ...options, from, to]);
  }

  /** Removes all untracked and ignored files, except those that match `keptPatterns`. */
  async clean(keptPatterns: string[]): Promise<void> {
    await this.git.run(['clean', '-ffdxq', ...keptPatterns.map((pattern) => `--exclude=${pattern}`)]);
  }
}

/** Returns a test for a file or symlink that is reached through no symlinked directory. */
export function createFileProbe(): (path: string) => boolean {
  const realDirectories = new Map<string, boolean>();
  return (path) =>
    statOf(path)?.isDirectory() === false &&
    getOrCreate(realDirectories, dirname(path), () => realPath(dirname(path)) === dirname(path));
}

/** Returns the gitignore pattern that matches exactly `relativePath`. */
export function toAnchoredPattern(relativePath: string): string {
  return `/${relativePath.replace(/[\\*?[ ]/g, '\\$&')}`;
}

/** Keeps the modification time, by which git tells which entries it must compare by content. */
export async function copyIndex(from: string, to: string): Promise<void> {
  const stats = statOf(from);
  if (!stats) return;
  await copyFile(from, to);
  await utimes(to, stats.atime, stats.mtime);
}
