/** Finds what a turn or check wrote outside its worktree, by comparing with a baseline taken before it. */
import { fstatSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { listLiveLeases } from '../execution/lease';
import type { Mounts } from '../execution/mounts';
import { isWithin, OWN_DIR, PROGRESS_FILE, PROJECTS_DIR, segmentsBelow, TASK_FILE } from '../model/paths';
import { workFolderOf } from '../model/repos';
import type { Scope } from '../model/scope';
import { isScratch, mayBeScratch } from '../model/scratch';
import { addCheckpoint, type ItemRef, type TaskChanges, type TreeRange } from '../model/work';
import { getSignatureSize, listChangedFiles, scanFileStats, type StatSnapshot } from '../platform/file-stats';
import type { TreeChange, TreeEntry } from '../platform/object-store';
import { APPROVALS_DIR } from '../store/approvals';
import { isFolder, namesIn, statOf } from '../store/disk';
import { configHome, getWorktreePoolsDirectory, homeFile } from '../store/home';
import { OwnWrites, waitForEditorSaves } from '../store/own-writes';
import type { AuditBaseline } from './audit-baseline';
import { PLACEHOLDER_ENTRY, type DirectStore } from './direct-store';
import { extendRange } from './ranges';
import { Slot } from './slots';
import { resolveTreePath } from './tree-paths';

// File times come from a coarser clock than `Date.now()`.
export const CLOCK_SLACK_MS = 50;
export const MAX_STORED_BYTES = 64 * 1024 ** 2;
/** Of the files that one baseline stores anew. The rest are still audited, but cannot be restored. */
const MAX_BASELINE_BYTES = 2 * 1024 ** 3;
/** The scan that ends one turn can begin the next, if that follows within this time. */
const MAX_SCAN_AGE_MS = 750;
/** Git rewrites its other files even when it only reads. */
const GIT_SETTINGS = ['config', 'hooks'];
/** Build output directories in which people also keep files of their own. */
const SHARED_OUTPUT_NAMES = ['dist', 'build', 'out'];

/** The changes of one file, by real path. There are several where the user saved it in between. */
export type FileHistories = Map<string, Omit<TreeChange, 'path'>[]>;

export interface AuditResult {
  inScope: FileHistories;
  outOfScope: FileHistories;
  /** Made after a run without a sandbox died: by the agent that it left behind, or by the user. */
  late: FileHistories;
}

export interface Scan {
  /** Identifies the set of paths that was scanned. */
  key: string;
  startedAt: number;
  endedAt: number;
  signatures: StatSnapshot;
}

export class Audit {
  lastScan: Scan | undefined;

  constructor(
    private readonly scope: Scope,
    private readonly store: DirectStore,
    /** The agent's own settings files, which are audited too. */
    private readonly hookFiles: string[],
    /** When the task began. In a build's output, only the files from before then are worth restoring. */
    private readonly began: number | null,
  ) {}

  async takeBaseline(
    mounts: Mounts | undefined,
    previous: AuditBaseline | undefined,
    recent: Scan | undefined,
  ): Promise<AuditBaseline> {
    const isFresh = recent?.key === this.getScanKey(mounts) && Date.now() - recent.endedAt < MAX_SCAN_AGE_MS;
    const { startedAt, signatures } = isFresh ? recent : await this.scan(mounts);
    const files: AuditBaseline['files'] = new Map();
    const unknown: string[] = [];
    for (const [path, signature] of signatures) {
      const known = previous?.files.get(path);
      const isCurrent = known?.[0] === signature && known[1] !== PLACEHOLDER_ENTRY;
      files.set(path, isCurrent ? known : [signature, PLACEHOLDER_ENTRY]);
      if (!isCurrent) unknown.push(path);
    }
    const closed = new Set(mounts?.closed);
    const isRestorable = (path: string): boolean =>
      isWithin(this.scope.place.project, path) || (mounts ? !closed.has(path) : this.scope.allows(path));
    const toStore = selectWithinLimits(unknown.filter(isRestorable), signatures);
    const entries = await this.store.storeFiles(toStore);
    for (const [index, path] of toStore.entries()) {
      const entry = entries[index];
      if (entry) files.set(path, [signatures.get(path) ?? '', entry]);
      else files.delete(path);
    }
    const closedInodes = Object.fromEntries((mounts?.closed ?? []).map((path) => [path, statOf(path)?.ino ?? 0]));
    return { since: startedAt, mounts, closedInodes, files };
  }

  /** `until` sets apart what changed later, for work that ended at a known time. `ignoredPaths` are not the task's. */
  async findChanges(baseline: AuditBaseline, until = Infinity, ignoredPaths = new Set<string>()): Promise<AuditResult> {
    const { since, mounts, files } = baseline;
    const { signatures } = (this.lastScan = await this.scan(mounts));
    const changed = listChangedFiles(new Map([...files].map(([path, [signature]]) => [path, signature])), signatures);
    const result: AuditResult = { inScope: new Map(), outOfScope: new Map(), late: new Map() };
    if (changed.length === 0) return result;

    const isLate = (path: string): boolean => getChangeTime(path) > until;
    const auditedPaths = changed.filter(
      (path) =>
        !ignoredPaths.has(path) &&
        !(mounts && (isLate(path) || isStillReadOnly(baseline, path))) &&
        (Number(files.get(path)?.[0].split(':')[1]) < (this.began ?? Infinity) || !isScratch(this.scope.place, path)),
    );
    const { ownWrites, candidates, entries } = await this.storeCandidates(auditedPaths, since);
    for (const [index, path] of candidates.entries()) {
      // The stretches between the user's saves. A file that was only touched, or put back as it was, has none.
      const initial = files.get(path)?.[1] ?? null;
      const saves = ownWrites.savesOf(path);
      // A save made while the baseline was being taken may already be part of it.
      const laterSaves = saves.slice(saves.findLastIndex(([, after]) => after === initial) + 1);
      const states = [initial, ...laterSaves.flat(), entries[index] ?? null];
      const history = states.flatMap((before, position) => {
        const after = states[position + 1] ?? null;
        return position % 2 === 0 && before !== after ? [{ before, after }] : [];
      });
      if (history.length > 0)
        result[isLate(path) ? 'late' : this.scope.allows(path) ? 'inScope' : 'outOfScope'].set(path, history);
    }
    return result;
  }

  /** Stores those of `paths` that the task may have written, consistently with the returned log of the user's saves. */
  private async storeCandidates(
    paths: string[],
    since: number,
  ): Promise<{ ownWrites: OwnWrites; candidates: string[]; entries: (TreeEntry | null)[] }> {
    const pathSet = new Set(paths);
    for (;;) {
      const ownWrites = new OwnWrites(since);
      await waitForEditorSaves(pathSet);
      const candidates = paths.filter((path) => !this.isWrittenByOthers(path, ownWrites));
      const entries = await this.store.storeFiles(candidates);
      if (new OwnWrites(since).countEditorEntries(pathSet) === ownWrites.countEditorEntries(pathSet))
        return { ownWrites, candidates, entries };
    }
  }

  private getScanKey(mounts: Mounts | undefined): string {
    return JSON.stringify([mounts, this.hookFiles, this.scope.place.scratch, this.scope.grants]);
  }

  private async scan(mounts: Mounts | undefined): Promise<Scan> {
    const startedAt = Date.now() - CLOCK_SLACK_MS;
    const { place } = this.scope;
    // The runner judges the first two by their content, since the user may be editing them. The third is a log.
    const unaudited = new Set([
      join(place.task, TASK_FILE),
      place.planFile,
      join(place.task, PROGRESS_FILE),
      configHome(),
      getWorktreePoolsDirectory(),
    ]);
    for (const path of mounts?.closed ?? [])
      if (
        statOf(path)?.isDirectory() &&
        (!isWithin(place.project, path) || this.scope.isGuarded(path) || place.worktree)
      )
        unaudited.add(path);
    const isSkipped = (path: string, name: string): boolean =>
      unaudited.has(path) ||
      path === place.worktree?.directory ||
      name === OWN_DIR ||
      (name === '.git' && !isWithin(place.project, path) && dirname(path) !== place.root) ||
      (path.endsWith(`${sep}.git${sep}${name}`) && !GIT_SETTINGS.includes(name)) ||
      (name === 'node_modules' && !isWithin(place.project, path)) ||
      (mayBeScratch(place, name) && !SHARED_OUTPUT_NAMES.includes(name) && isScratch(place, path));
    const roots = [...(mounts?.open ?? this.listUnsandboxedRoots()), ...this.hookFiles];
    const signatures = await scanFileStats(
      roots.filter((path) => !isSkipped(path, basename(path))),
      isSkipped,
    );
    return { key: this.getScanKey(mounts), startedAt, endedAt: Date.now(), signatures };
  }

  /** While a task is in a worktree the user goes on working in the checkout, so only git's settings are audited there. */
  private listUnsandboxedRoots(): string[] {
    const { place, grants } = this.scope;
    const common = [
      place.task,
      homeFile(APPROVALS_DIR),
      ...grants.map(({ base }) => base).filter((base) => !this.scope.isInSnapshots(base)),
    ];
    if (!place.worktree) return [place.project, place.root, ...common];
    const { sourceRoot, directory } = place.worktree;
    // An acceptance also runs the hooks of nested repositories, and follows the .git file of a linked worktree.
    const subtreeNames = Object.keys(Slot.read(dirname(directory))?.record.repositories ?? {});
    const repositoryRoots = new Set([
      sourceRoot,
      ...place.repos.map(({ home }) => home),
      ...subtreeNames.map((name) => resolveTreePath(sourceRoot, name)),
    ]);
    const linkedParent = workFolderOf(place.project, basename(place.task));
    return [
      ...common,
      ...[...repositoryRoots].flatMap((root) => {
        const gitPath = join(root, '.git');
        return statOf(gitPath)?.isFile() ? [gitPath] : GIT_SETTINGS.map((name) => join(gitPath, name));
      }),
      ...namesIn(linkedParent)
        .filter((name) => isFolder(join(linkedParent, name)))
        .map((name) => join(linkedParent, name, '.git')),
    ];
  }

  private isWrittenByOthers(path: string, ownWrites: OwnWrites): boolean {
    if (ownWrites.explain(path) || isOwnOutputFile(path)) return true;
    if (ownWrites.savesOf(path).length === 0 && ownWrites.wasSavedByUser(path)) return true;
    if (this.scope.allows(path)) return false;
    const { root, task, project } = this.scope.place;
    if (listLiveLeases(project).some((lease) => lease.task !== task && isWithin(lease.task, path))) return true;
    const projects = join(root, PROJECTS_DIR);
    const [name] = isWithin(projects, path) ? segmentsBelow(projects, path) : [];
    const other = name === undefined ? undefined : join(projects, name);
    return (
      other !== undefined && !isWithin(other, task) && (listLiveLeases(other).length > 0 || ownWrites.touched(other))
    );
  }
}

/** Smaller files come first, so that a few large ones cannot use up the limit. */
function selectWithinLimits(paths: string[], signatures: StatSnapshot): string[] {
  let totalBytes = 0;
  return paths
    .map((path) => ({ path, size: getSignatureSize(signatures.get(path) ?? '0') }))
    .sort((a, b) => a.size - b.size)
    .filter(({ size }) => size <= MAX_STORED_BYTES && (totalBytes += size) <= MAX_BASELINE_BYTES)
    .map(({ path }) => path);
}

/** Returns the files in scope that an in-place run could change, and a discard could not restore. */
export async function listUnrestorableFiles(scope: Scope): Promise<string[]> {
  const { place, grants } = scope;
  const isSkipped = (path: string, name: string): boolean =>
    name === '.git' || (mayBeScratch(place, name) && isScratch(place, path));
  const signatures = await scanFileStats([place.task, ...grants.map(({ base }) => base)], isSkipped);
  const stored = new Set(selectWithinLimits([...signatures.keys()], signatures));
  return [...signatures.keys()].filter((path) => !stored.has(path) && scope.allows(path)).sort();
}

/** Whether the innermost mount above `path` is a read-only one that nobody has replaced. */
function isStillReadOnly({ mounts, closedInodes }: AuditBaseline, path: string): boolean {
  for (let current = path; dirname(current) !== current; current = dirname(current)) {
    if (Object.hasOwn(closedInodes, current)) return statOf(current)?.ino === closedInodes[current];
    if (mounts?.open.includes(current)) return false;
  }
  return false;
}

/** A removal is dated by the directory that it changed. */
function getChangeTime(path: string): number {
  return statOf(path)?.ctimeMs ?? (dirname(path) === path ? 0 : getChangeTime(dirname(path)));
}

/** As with `plan-manager run > run.log`. */
function isOwnOutputFile(path: string): boolean {
  const stats = statOf(path);
  return [1, 2]
    .map((descriptor) => fstatSync(descriptor))
    .some(({ ino, dev }) => ino === stats?.ino && dev === stats.dev);
}

/** Returns `changes` with the result of an audit added to its ranges. */
export async function addAuditResult(
  store: DirectStore,
  changes: TaskChanges,
  item: ItemRef,
  { inScope, outOfScope, late }: AuditResult,
): Promise<TaskChanges> {
  async function extend(range: TreeRange | null, histories: FileHistories): Promise<TreeRange | null> {
    for (let round = 0; ; round++) {
      const roundChanges = [...histories].flatMap(([path, history]) =>
        history.slice(round, round + 1).map((change) => ({ ...change, path: store.toTreePath(path) })),
      );
      if (roundChanges.length === 0) return range;
      range = await extendRange(store.objects, range, roundChanges);
    }
  }
  return {
    ...(inScope.size > 0 ? addCheckpoint(changes, item) : changes),
    direct: await extend(changes.direct, inScope),
    outOfScope: await extend(changes.outOfScope, new Map([...outOfScope, ...late])),
  };
}
