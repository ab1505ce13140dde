/** Moves the changes in a version 1 record, which were copies of files named by their SHA-256, into git. */
import { readFileSync, utimesSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../formats/json-file';
import { isWithin } from '../model/paths';
import type { Task } from '../model/task';
import { NO_CHANGES, type TaskChanges, type Version1Changes, type Work } from '../model/work';
import { FILE_MODES, type ObjectStore, type TreeEntry } from '../platform/object-store';
import { Repository } from '../platform/repository';
import type { Catalog } from '../store/catalog';
import { exists, statOf } from '../store/disk';
import { workDirOf } from '../store/work-records';
import { addAuditResult, type FileHistories } from './audit';
import { getBaselineFile, readLastHeartbeat, saveBaseline } from './audit-baseline';
import { DirectStore, PLACEHOLDER_ENTRY } from './direct-store';
import { findSourceRoot } from './isolation';
import { listLinkedCheckouts, Source } from './source';
import { combineSubtrees, ROOT_SUBTREE, selectSubtreePaths, toTreePath } from './tree-paths';
import { addWorktreeChange } from './unsaved-changes';

const NOT_STORED = 'unkept';

const version1BaselineSchema = v.object({
  since: v.number(),
  mounts: v.optional(v.object({ open: v.array(v.string()), closed: v.array(v.string()) })),
  files: v.array(v.tuple([v.string(), v.tuple([v.string(), v.nullable(v.string())])])),
});

type Delta = Version1Changes['deltas'][number];

/** Returns the fields that replace `version1` in the task's record. */
export async function convertVersion1Changes(
  catalog: Catalog,
  task: Task,
  { deltas, worktree }: Version1Changes,
): Promise<Partial<Work>> {
  const { dir } = catalog.projectOf(task);
  const store = DirectStore.forTask(catalog, task);
  const isolation = worktree || listLinkedCheckouts(catalog, task).size > 0 ? 'worktree' : 'in-place';
  const converter = worktree && (await WorktreeConverter.open(catalog, task, worktree.top));
  let changes: TaskChanges = {
    ...NO_CHANGES,
    worktree: converter && { base: converter.base, head: converter.base, ignoredPaths: [] },
  };
  for (const delta of deltas) {
    const { inWorktree = [], direct = [] } = Object.groupBy(Object.entries(delta.files), ([path]) =>
      worktree && isWithin(worktree.top, path) ? 'inWorktree' : 'direct',
    );
    const entries = await storeStates(
      store,
      dir,
      direct.flatMap(([path, states]) => states.map((state) => [path, state] as const)),
    );
    const histories: FileHistories = new Map(
      direct.map(([path], index) => [
        path,
        [{ before: entries[2 * index] ?? null, after: entries[2 * index + 1] ?? null }],
      ]),
    );
    const none: FileHistories = new Map();
    changes = await addAuditResult(store, changes, delta.item, {
      inScope: delta.stray ? none : histories,
      outOfScope: delta.stray ? histories : none,
      late: none,
    });
    if (converter) changes = await converter.addDelta(changes, { ...delta, files: Object.fromEntries(inWorktree) });
  }
  if (converter) changes = await converter.addCurrentFiles(changes, deltas);
  if (catalog.workOf(task).inFlight)
    await convertBaseline(store, dir, getBaselineFile(dir, task.id, isolation), worktree?.top);
  return { changes, isolation, version1: null };
}

const getBlobFile = (projectDirectory: string, state: string): string =>
  join(workDirOf(projectDirectory), 'blobs', state.slice(0, -2));

/** The last letter is `f` for a file, `x` executable, `p` private, `q` both, or `l` for a symlink. */
function getStateMode(state: string): string {
  return state.endsWith('.l') ? FILE_MODES.symlink : /\.[xq]$/.test(state) ? FILE_MODES.executable : FILE_MODES.regular;
}

async function storeStates(
  store: DirectStore,
  projectDirectory: string,
  states: (readonly [path: string, state: string | null])[],
): Promise<(TreeEntry | null)[]> {
  const entries = await store.storeContents(
    states.map(([path, state]) =>
      state === null
        ? null
        : {
            path,
            mode: getStateMode(state),
            isPrivate: /\.[pq]$/.test(state),
            data: getBlobFile(projectDirectory, state),
          },
    ),
  );
  return states.map(([, state], index) => (state === null ? null : (entries[index] ?? PLACEHOLDER_ENTRY)));
}

/** Keeps the baseline of a turn that a crash cut short, so that its writes can still be audited. */
async function convertBaseline(
  store: DirectStore,
  projectDirectory: string,
  file: string,
  skippedRoot: string | undefined,
): Promise<void> {
  const oldFile = join(workDirOf(projectDirectory), 'baseline');
  const old = exists(oldFile) ? parseJson(readFileSync(oldFile, 'utf8'), version1BaselineSchema).value : undefined;
  if (!old) return;
  const isKept = (path: string): boolean => skippedRoot === undefined || !isWithin(skippedRoot, path);
  const files = old.files.filter(([path]) => isKept(path));
  const entries = await storeStates(
    store,
    projectDirectory,
    files.map(([path, [, state]]) => [path, state]),
  );
  const mounts = old.mounts && { open: old.mounts.open.filter(isKept), closed: old.mounts.closed.filter(isKept) };
  saveBaseline(file, {
    since: old.since,
    mounts,
    // Version 1 did not audit these.
    closedInodes: Object.fromEntries((mounts?.closed ?? []).map((path) => [path, statOf(path)?.ino ?? 0])),
    files: new Map(files.map(([path, [signature]], index) => [path, [signature, entries[index] ?? PLACEHOLDER_ENTRY]])),
  });
  const heartbeat = new Date(readLastHeartbeat(oldFile));
  utimesSync(file, heartbeat, heartbeat);
}

/** Version 1's `isolation: worktree` used a linked worktree of the user's repository, at `top`. */
class WorktreeConverter {
  private constructor(
    private readonly source: Source,
    private readonly store: ObjectStore,
    private readonly projectDirectory: string,
    private readonly top: string,
    readonly base: string,
  ) {}

  static async open(catalog: Catalog, task: Task, top: string): Promise<WorktreeConverter> {
    const project = catalog.projectOf(task);
    const source = Source.forProject(
      catalog,
      project,
      new Map(exists(top) ? [[findSourceRoot(project.dir), top]] : []),
    );
    const store = await source.openStore();
    const view = await source.addAlternates(store, [ROOT_SUBTREE]);
    const tree = (await (await source.findRepository(ROOT_SUBTREE))?.resolveRevision('HEAD^{tree}')) || store.emptyTree;
    const base = await source.removeManagementFiles(view, await combineSubtrees(view, new Map([[ROOT_SUBTREE, tree]])));
    return new WorktreeConverter(source, store, project.dir, top, await source.retain(view, base));
  }

  async addDelta(changes: TaskChanges, { item, stray, files }: Delta): Promise<TaskChanges> {
    const stored = Object.entries(files).filter(([, states]) => !states.includes(NOT_STORED));
    const states = stored.flatMap(([, pair]) => pair).filter((state) => state !== null);
    const ids = await this.store.writeBlobs(states.map((state) => getBlobFile(this.projectDirectory, state)));
    const entries = new Map(
      states.map((state, index) => [state, ids[index] ? `${getStateMode(state)} ${ids[index]}` : null]),
    );
    const treeChanges = stored.map(([path, [before, after]]) => ({
      path: this.toTreePath(path),
      before: entries.get(before ?? '') ?? null,
      after: entries.get(after ?? '') ?? null,
    }));
    const previous = changes.worktree?.head ?? this.base;
    const head = stray
      ? previous
      : await this.store.editTree(
          previous,
          treeChanges.map(({ path, after }) => [path, after]),
        );
    return addWorktreeChange(this.store, changes, item, head, stray ? treeChanges : []);
  }

  /** Adds what was done there by hand, or by a turn that was cut short. */
  async addCurrentFiles(changes: TaskChanges, deltas: Delta[]): Promise<TaskChanges> {
    if (!changes.worktree || !exists(this.top)) return changes;
    const listPaths = (isStray: boolean): string[] =>
      deltas
        .flatMap(({ stray, files }) => (stray === isStray ? Object.keys(files) : []))
        .filter((path) => isWithin(this.top, path))
        .map((path) => this.toTreePath(path));
    const repository = await Repository.open(this.top);
    const ignoredPaths = (await repository.filterIgnored(selectSubtreePaths(ROOT_SUBTREE, listPaths(false)))).map(
      (path) => `${ROOT_SUBTREE}/${path}`,
    );
    const head = await this.store.takePaths(await this.source.snapshot(), changes.worktree.head, [
      ...listPaths(true),
      ...ignoredPaths,
    ]);
    return { ...changes, worktree: { base: this.base, head, ignoredPaths } };
  }

  private toTreePath(path: string): string {
    return toTreePath(this.top, [ROOT_SUBTREE], path);
  }
}

/** Removes the copies once no record of the project needs them. */
export async function removeVersion1Files(projectDirectory: string): Promise<void> {
  for (const name of ['baseline', 'blobs'])
    await rm(join(workDirOf(projectDirectory), name), { recursive: true, force: true });
}
