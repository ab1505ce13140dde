/** A private bare repository, and the operations on trees that snapshots need. No ref of the user's points into it. */
import { t } from '@vscode/l10n';
import { mkdtempSync, renameSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { getOrCreate } from '../model/maps';
import { Refusal } from '../model/problem';
import { exists, makeFolder, readText, replaceFile } from '../store/disk';
import { assertGitCanMerge, Git, joinWithNul } from './git';
import { withTemporaryDirectory } from './temporary-directory';

/** A file in a tree, as `<mode> <object id>`. */
export type TreeEntry = string;

export interface TreeChange {
  path: string;
  before: TreeEntry | null;
  after: TreeEntry | null;
}

export interface MergeResult {
  /** Has conflict markers in the files that `conflicts` names. */
  tree: string;
  conflicts: string[];
}

export const FILE_MODES = { regular: '100644', executable: '100755', symlink: '120000', gitlink: '160000' } as const;

export const getEntryMode = (entry: TreeEntry): string => entry.slice(0, 6);
export const getObjectId = (entry: TreeEntry): string => entry.slice(7);

const EMPTY_TREES = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};
const STORE_CONFIG = [
  'core.looseCompression=1',
  'core.protectNTFS=false',
  'core.protectHFS=false',
  'core.bigFileThreshold=16m',
  'merge.directoryRenames=false',
  'gc.auto=0',
  'user.name=Plan Manager',
  'user.email=plan-manager@localhost',
];

export class ObjectStore {
  readonly git: Git;
  readonly emptyTree: string;
  /** Makes git, in any repository, write new objects here. */
  readonly objectEnvironment: Record<string, string>;
  private readonly rootEntries = new Map<string, Promise<Map<string, TreeEntry>>>();

  private constructor(
    readonly directory: string,
    readonly objectFormat: keyof typeof EMPTY_TREES,
    readonly objectDirectory: string,
    private readonly alternates: string[],
  ) {
    this.emptyTree = EMPTY_TREES[objectFormat];
    this.objectEnvironment = {
      GIT_OBJECT_DIRECTORY: objectDirectory,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.map(quotePath).join(delimiter),
      GIT_NO_REPLACE_OBJECTS: '1',
    };
    const env = {
      ...this.objectEnvironment,
      GIT_DIR: directory,
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
    };
    this.git = new Git(directory, { env, config: STORE_CONFIG });
  }

  /** Creates the store if it is missing. `objectFormat` applies only then. */
  static open(directory: string, objectFormat = 'sha1'): ObjectStore {
    const configFile = join(directory, 'config');
    if (!exists(join(directory, 'HEAD'))) {
      makeFolder(dirname(directory));
      // Like any temporary directory it is private, as it must be, since it may hold copies of credentials.
      const staging = mkdtempSync(`${directory}-`);
      try {
        initializeGitDirectory(staging, objectFormat, '\tbare = true\n');
        renameSync(staging, directory);
      } catch (error) {
        rmSync(staging, { recursive: true, force: true });
        // Another process may have created it meanwhile.
        if (!exists(join(directory, 'HEAD'))) throw error;
      }
    }
    const storedFormat = readText(configFile)?.includes('sha256') ? 'sha256' : 'sha1';
    return new ObjectStore(directory, storedFormat, join(directory, 'objects'), []);
  }

  /** Returns a view that also reads `objectDirectories`. Use `copyObjects` on what must outlive those. */
  withAlternates(objectDirectories: string[]): ObjectStore {
    const alternates = [...this.alternates, ...objectDirectories];
    return new ObjectStore(this.directory, this.objectFormat, this.objectDirectory, alternates);
  }

  /** Calls `use` with a view whose new objects are discarded afterwards, as a preview needs. */
  withTemporaryObjects<Result>(use: (store: ObjectStore) => Promise<Result>): Promise<Result> {
    return withTemporaryDirectory((directory) =>
      use(new ObjectStore(this.directory, this.objectFormat, directory, [this.objectDirectory, ...this.alternates])),
    );
  }

  /** Packs what `trees` hold, less what `knownTrees` hold, into `objectDirectory`. */
  async copyObjects(trees: string[], knownTrees: string[], objectDirectory = this.objectDirectory): Promise<void> {
    const revisions = [...trees, ...knownTrees.map((tree) => `^${tree}`), ''].join('\n');
    const options = ['--revs', '--quiet', '--non-empty', '--window=0'];
    // git writes the pack in its own object directory first, and a rename cannot cross file systems.
    const target = new ObjectStore(this.directory, this.objectFormat, objectDirectory, [
      this.objectDirectory,
      ...this.alternates,
    ]);
    await target.git.run(['pack-objects', ...options, join(objectDirectory, 'pack', 'pack')], revisions);
  }

  async diff(from: string, to: string): Promise<TreeChange[]> {
    if (from === to) return [];
    const fields = await this.git.list(['diff-tree', '-r', '-z', '--no-renames', from, to]);
    const changes: TreeChange[] = [];
    const toEntry = (mode = '', id = ''): TreeEntry | null => (mode === '000000' ? null : `${mode} ${id}`);
    for (let index = 0; index < fields.length; index += 2) {
      const [oldMode, newMode, oldId, newId] = fields[index]?.slice(1).split(' ') ?? [];
      changes.push({ path: fields[index + 1] ?? '', before: toEntry(oldMode, oldId), after: toEntry(newMode, newId) });
    }
    return changes;
  }

  /** Returns the unified hunks of each change, in the order of `diff`. A binary or very large file has null. */
  async readHunks(from: string, to: string): Promise<(string[] | null)[]> {
    if (from === to) return [];
    const patches: { header: string; lines: string[] | null }[] = [];
    let isInHunk = false;
    for (const line of (await this.git.run(['diff-tree', '-r', '-p', '--no-renames', from, to])).split('\n')) {
      const patch = patches.at(-1);
      if (line.startsWith('diff --git ')) {
        // A change of type is two patches with one header.
        if (line !== patch?.header) patches.push({ header: line, lines: [] });
        isInHunk = false;
      } else if ((isInHunk ||= line.startsWith('@@'))) {
        if (!line.startsWith('\\')) patch?.lines?.push(line.replace(/\r$/, ''));
      } else if (patch && line.startsWith('Binary files ')) {
        patch.lines = null;
      }
    }
    return patches.map(({ lines }) => lines);
  }

  /** Returns the files at or below `prefixes`. */
  async listEntries(tree: string, prefixes: string[]): Promise<Map<string, TreeEntry>> {
    return prefixes.length === 0 ? new Map() : this.listTree(['-r', tree, '--', ...prefixes]);
  }

  /** Returns the immediate entries of `tree`. The result is cached, since a tree never changes. */
  listRootEntries(tree: string): Promise<ReadonlyMap<string, TreeEntry>> {
    return getOrCreate(this.rootEntries, tree, () =>
      this.listTree([tree]).catch((error: unknown) => {
        this.rootEntries.delete(tree);
        throw error;
      }),
    );
  }

  private async listTree(selection: string[]): Promise<Map<string, TreeEntry>> {
    const rows = await this.git.list(['--literal-pathspecs', 'ls-tree', '-z', ...selection]);
    return new Map(
      rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(0, row.indexOf('\t')).replace(/ \w+ /, ' ')]),
    );
  }

  /** Returns `tree` with each path set to its entry, or removed where that is null. */
  async editTree(tree: string, edits: Iterable<readonly [string, TreeEntry | null]>): Promise<string> {
    const input = formatIndexInfo(edits, this.emptyTree.length);
    if (input === '') return tree;
    return withTemporaryDirectory(async (directory) => {
      const git = this.git.withOptions({ env: { GIT_INDEX_FILE: join(directory, 'index') } });
      if (tree !== this.emptyTree) await git.run(['read-tree', tree]);
      await git.run(['update-index', '-z', '--index-info'], input);
      return git.run(['write-tree', '--missing-ok']);
    });
  }

  /** Returns the tree that has `subtrees` by name. */
  combineTrees(subtrees: Iterable<readonly [name: string, tree: string]>): Promise<string> {
    return this.git.run(['mktree', '-z'], joinWithNul([...subtrees].map(([name, id]) => `040000 tree ${id}\t${name}`)));
  }

  commit(tree: string, parent: string | null, message: string): Promise<string> {
    return this.git.run(['commit-tree', ...(parent ? ['-p', parent] : []), tree], message);
  }

  /** Applies the change from `ancestor` to `theirs` onto `ours`. */
  async merge(ancestor: string, ours: string, theirs: string): Promise<MergeResult> {
    if (ancestor === ours || ours === theirs) return { tree: theirs, conflicts: [] };
    if (ancestor === theirs) return { tree: ours, conflicts: [] };
    // Before 2.40, merge-tree takes the ancestor only from the history of two commits.
    const [parent] = await Promise.all([this.commit(ancestor, null, 'ancestor'), assertGitCanMerge()]);
    const sides = await Promise.all([this.commit(ours, parent, 'ours'), this.commit(theirs, parent, 'theirs')]);
    const options = ['--write-tree', '-z', '--name-only', '--no-messages'];
    const [tree, ...conflicts] = await this.git.list(['merge-tree', ...options, ...sides], '', [1]);
    if (tree === undefined)
      throw new Refusal(t('git merge-tree gave no result for the trees {0} and {1}.', ours, theirs));
    return { tree, conflicts };
  }

  /** Like `merge`, but a file that conflicts is taken whole from the `preferred` side. */
  async mergePreferring(preferred: 'ours' | 'theirs', ancestor: string, ours: string, theirs: string): Promise<string> {
    const { tree, conflicts } = await this.merge(ancestor, ours, theirs);
    return this.takePaths(tree, preferred === 'ours' ? ours : theirs, conflicts);
  }

  /** Returns `tree` with `paths` as `source` has them. */
  async takePaths(tree: string, source: string, paths: string[]): Promise<string> {
    if (paths.length === 0) return tree;
    const selected = new Set(paths);
    const changes = (await this.diff(tree, source)).filter(({ path }) => selected.has(path));
    return this.editTree(
      tree,
      changes.map(({ path, after }) => [path, after]),
    );
  }

  /** Returns the content of each blob by id. */
  async readBlobs(ids: string[]): Promise<Map<string, Buffer>> {
    const blobs = new Map<string, Buffer>();
    if (ids.length === 0) return blobs;
    const output = await this.git.runForBytes(['cat-file', '--batch', '--buffer'], [...new Set(ids), ''].join('\n'));
    for (let offset = 0; offset < output.length;) {
      const start = output.indexOf('\n', offset) + 1;
      const [id = '', type, size] = output.toString('latin1', offset, start - 1).split(' ');
      if (type !== 'blob') throw new Refusal(t('The snapshot store {0} lacks the object {1}.', this.directory, id));
      blobs.set(id, output.subarray(start, start + Number(size)));
      offset = start + Number(size) + 1;
    }
    return blobs;
  }

  /** Stores the bytes of each file, without filters. The id is undefined for a file that cannot be read. */
  async writeBlobs(files: string[]): Promise<(string | undefined)[]> {
    let ids: (string | undefined)[] = [];
    while (ids.length < files.length) {
      const input = files.slice(ids.length).map((file) => `${quotePath(file)}\n`);
      const result = await this.git.tryRun(['hash-object', '-w', '--no-filters', '--stdin-paths'], input.join(''));
      if (!result.ok && !result.complaint.includes('could not open')) throw new Refusal(result.complaint);
      // git stops at the first file that it cannot open.
      ids = ids.concat(result.stdout.split('\n').filter(Boolean), result.ok ? [] : [undefined]);
    }
    return ids;
  }

  /** Deletes the objects that `retainedIds` do not reach, unless they are under a day old and so may be in use. */
  async collectGarbage(retainedIds: string[]): Promise<void> {
    const existing = (await this.git.run(['for-each-ref', '--format=%(objectname)', 'refs/retained'])).split('\n');
    const retained = new Set(retainedIds);
    const commands = [
      ...existing.filter((id) => id && !retained.has(id)).map((id) => `delete refs/retained/${id}\n`),
      ...[...retained].map((id) => `update refs/retained/${id} ${id}\n`),
    ];
    await this.git.run(['update-ref', '--stdin'], commands.join(''));
    await this.git.run(['gc', '--quiet', '--prune=1.day.ago']);
  }
}

/** Formats the input of `update-index -z --index-info`. Removals come first, since a file may replace a directory. */
export function formatIndexInfo(edits: Iterable<readonly [string, TreeEntry | null]>, idLength: number): string {
  const sorted = [...edits].sort(([, a], [, b]) => Number(a !== null) - Number(b !== null));
  return joinWithNul(sorted.map(([path, entry]) => `${entry ?? `0 ${'0'.repeat(idLength)}`}\t${path}`));
}

export function formatGitConfig(objectFormat: string, extraLines: string): string {
  const isSha1 = objectFormat === 'sha1';
  const extensions = isSha1 ? '' : `[extensions]\n\tobjectformat = ${objectFormat}\n`;
  return `${extensions}[core]\n\trepositoryformatversion = ${isSha1 ? 0 : 1}\n${extraLines}`;
}

/** Writes what `git init` would, less its templates. `extraConfig` continues the `[core]` section. */
export function initializeGitDirectory(directory: string, objectFormat: string, extraConfig: string): void {
  for (const name of ['objects/info', 'objects/pack', 'refs', 'info']) makeFolder(join(directory, name));
  replaceFile(join(directory, 'config'), formatGitConfig(objectFormat, extraConfig));
  replaceFile(join(directory, 'HEAD'), 'ref: refs/heads/task\n');
}

function quotePath(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('\r', '\\r')}"`;
}
