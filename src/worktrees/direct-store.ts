/** Snapshots of files that a task changes where they are. They hold the bytes on disk, whatever git ignores or filters. */

import { t } from '@vscode/l10n';
import { readFileSync, readlinkSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { isWithin, segmentsBelow, shownFrom } from '../model/paths';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import { joinWithNul } from '../platform/git';
import {
  FILE_MODES,
  getEntryMode,
  getObjectId,
  ObjectStore,
  type TreeChange,
  type TreeEntry,
} from '../platform/object-store';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import { createFileProbe } from '../platform/working-tree';
import type { Catalog } from '../store/catalog';
import { appendText, exists, listFolder, namesIn, realPath, replaceEntry, statOf } from '../store/disk';
import { recordOwnWrites } from '../store/own-writes';
import { workDirOf } from '../store/work-records';

const PLACEHOLDER_TEXT =
  'Plan Manager did not store this file: it was too large, unreadable, or outside the project.\n';
/** Stands for a file whose content is not stored, and so cannot be restored. */
export const PLACEHOLDER_ENTRY = '100644 3266285d88dcbb022a9f24ee565f2b9212d6d1c4';
/** Lists the tree paths of the files that only their owner could read. A tree's modes cannot say so. */
const PRIVATE_PATHS_FILE = 'private-paths';

export function getDirectStoreDirectory(projectDirectory: string): string {
  return join(workDirOf(projectDirectory), 'snapshots');
}

function openDirectStore(projectDirectory: string): ObjectStore {
  const store = ObjectStore.open(getDirectStoreDirectory(projectDirectory));
  // No .gitattributes among the files may convert them when they are checked out.
  const attributes = join(store.directory, 'info', 'attributes');
  if (!exists(attributes)) writeFileSync(attributes, '* -text -filter -ident -working-tree-encoding\n');
  return store;
}

export class DirectStore {
  private openedStore: ObjectStore | undefined;
  /** Tree paths start with one of these names, so that they hold when the project or the task is moved. */
  private readonly anchors: Record<string, string>;

  constructor(
    private readonly projectDirectory: string,
    private readonly taskDirectory: string,
    /** Set for a preview, which must write nothing. */
    private readonly temporaryObjects?: ObjectStore,
  ) {
    this.anchors = { task: taskDirectory, project: projectDirectory, absolute: '' };
  }

  static forTask(catalog: Catalog, task: Task): DirectStore {
    return new DirectStore(catalog.projectOf(task).dir, task.dir);
  }

  get objects(): ObjectStore {
    return this.temporaryObjects ?? (this.openedStore ??= openDirectStore(this.projectDirectory));
  }

  withTemporaryObjects<Result>(use: (store: DirectStore) => Promise<Result>): Promise<Result> {
    return this.objects.withTemporaryObjects((objects) =>
      use(new DirectStore(this.projectDirectory, this.taskDirectory, objects)),
    );
  }

  getDisplayPath(treePath: string): string {
    return shownFrom(this.projectDirectory, this.resolveTreePath(treePath));
  }

  toTreePath(path: string): string {
    const [anchor, directory] = Object.entries(this.anchors).find(([, root]) => root && isWithin(root, path)) ?? [
      'absolute',
      '',
    ];
    // git refuses a tree entry named .git, and a symlink named .gitmodules.
    const escape = (name: string): string => name.replaceAll('%', '%25').replace(/^\.(?=git)/i, '%2E');
    return [anchor, ...segmentsBelow(directory, path).map(escape)].join('/');
  }

  resolveTreePath(treePath: string): string {
    const [anchor = '', ...names] = treePath.split('/').map(decodeURIComponent);
    const directory = this.anchors[anchor] || (process.platform === 'win32' ? '' : sep);
    return join(directory, ...names);
  }

  /** Stores each file, and returns its entry: null if it is missing, and the placeholder if it is unreadable. */
  async storeFiles(paths: string[]): Promise<(TreeEntry | null)[]> {
    const isPresent = createFileProbe();
    const contents: (Content | null)[] = [];
    for (const [index, path] of paths.entries()) {
      if (index % 2_000 === 1_999) await yieldToEventLoop();
      contents.push(isPresent(path) ? describeFile(path) : null);
    }
    return this.storeContents(contents);
  }

  async storeContents(contents: (Content | null)[]): Promise<(TreeEntry | null)[]> {
    const present = contents.filter((content) => content !== null);
    if (present.length === 0) return contents.map(() => null);
    const ids = await withTemporaryDirectory((directory) => {
      const toFile = (data: string | Buffer, index: number): string => {
        if (typeof data === 'string') return data;
        writeFileSync(join(directory, String(index)), data);
        return join(directory, String(index));
      };
      return this.objects.writeBlobs([...present.map(({ data }) => data), Buffer.from(PLACEHOLDER_TEXT)].map(toFile));
    });
    const known = this.readPrivatePaths();
    const added = present
      .filter(({ isPrivate }) => isPrivate)
      .map(({ path }) => this.toTreePath(path))
      .filter((path) => !known.has(path));
    if (added.length > 0 && !this.temporaryObjects)
      appendText(join(this.objects.directory, PRIVATE_PATHS_FILE), joinWithNul(added));
    let index = 0;
    return contents.map((content) => {
      if (!content) return null;
      const id = ids[index++];
      if (id) return `${content.mode} ${id}`;
      return exists(content.path) ? PLACEHOLDER_ENTRY : null;
    });
  }

  /** Returns the tree of the files at `treePaths` as they are now. */
  async snapshotPaths(treePaths: string[]): Promise<string> {
    const entries = await this.storeFiles(treePaths.map((path) => this.resolveTreePath(path)));
    return this.objects.editTree(
      this.objects.emptyTree,
      treePaths.map((path, index) => [path, entries[index] ?? null]),
    );
  }

  /** Makes each file equal the `after` of its change. Directories created since `createdSince` go with their last file. */
  async writeFiles(changes: TreeChange[], createdSince: number): Promise<void> {
    const blobs = await this.objects.readBlobs(changes.flatMap(({ after }) => (after ? [getObjectId(after)] : [])));
    const privatePaths = this.readPrivatePaths();
    // Removals come first, since a file may replace a directory, or a directory a symlink.
    const sorted = changes.toSorted((a, b) => Number(a.after !== null) - Number(b.after !== null));
    for (const [index, { path: treePath, after }] of sorted.entries()) {
      if (index % 200 === 199) await yieldToEventLoop();
      const path = this.resolveTreePath(treePath);
      if (realPath(dirname(path)) !== dirname(path))
        throw new Refusal(
          t('{0} is a link to {1}, where Plan Manager does not write.', dirname(path), realPath(dirname(path))),
        );
      if (after === null) removeFile(path, createdSince);
      else
        writeEntry(
          path,
          getEntryMode(after),
          blobs.get(getObjectId(after)) ?? Buffer.alloc(0),
          privatePaths.has(treePath),
        );
    }
    if (changes.length > 0)
      recordOwnWrites(changes.map(({ path }) => ({ path: this.resolveTreePath(path), kind: 'file' })));
  }

  private readPrivatePaths(): Set<string> {
    const file = join(this.objects.directory, PRIVATE_PATHS_FILE);
    return new Set(exists(file) ? readFileSync(file, 'utf8').split('\0') : []);
  }
}

/** What to store for the file at `path`. */
export interface Content {
  path: string;
  mode: string;
  isPrivate: boolean;
  /** The bytes, or the path of a file that has them. */
  data: string | Buffer;
}

export function describeFile(path: string): Content | null {
  const stats = statOf(path);
  if (stats?.isSymbolicLink())
    return { path, mode: FILE_MODES.symlink, isPrivate: false, data: readlinkSync(path, 'buffer') };
  if (!stats?.isFile()) return null;
  const mode = stats.mode & 0o100 ? FILE_MODES.executable : FILE_MODES.regular;
  return { path, mode, isPrivate: (stats.mode & 0o077) === 0, data: path };
}

function removeFile(path: string, createdSince: number): void {
  rmSync(path, { force: true });
  const isNewAndEmpty = (directory: string): boolean =>
    (statOf(directory)?.birthtimeMs ?? 0) >= createdSince && namesIn(directory).length === 0;
  for (let directory = dirname(path); isNewAndEmpty(directory); directory = dirname(directory)) rmdirSync(directory);
}

/** Fails on a directory that still holds a file. */
function removeEmptyDirectories(directory: string): void {
  for (const entry of listFolder(directory))
    if (entry.isDirectory()) removeEmptyDirectories(join(directory, entry.name));
  rmdirSync(directory);
}

export function writeEntry(path: string, mode: string, bytes: Buffer, isPrivate: boolean): void {
  if (statOf(path)?.isDirectory()) removeEmptyDirectories(path);
  const current = statOf(path);
  const permissions = isPrivate ? 0o600 : current?.isFile() ? current.mode & 0o666 : 0o666;
  replaceEntry(path, (temporary) => {
    if (mode === FILE_MODES.symlink) symlinkSync(bytes, temporary);
    else
      writeFileSync(temporary, bytes, {
        mode: permissions | (mode === FILE_MODES.executable ? (permissions & 0o444) >> 2 : 0),
      });
  });
}
