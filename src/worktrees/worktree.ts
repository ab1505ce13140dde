/** A pooled copy of a source, held by this process. */
import { t } from '@vscode/l10n';
import { rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { DEPENDENCY_DIRECTORY_NAMES, isSetupInput } from '../core/toolchains/manifests';
import { isWithin, PROJECT_FILE } from '../model/paths';
import { Refusal } from '../model/problem';
import { toWorktreePath, type WorktreePaths } from '../model/sensitivity';
import type { Task } from '../model/task';
import type { ObjectStore } from '../platform/object-store';
import { toAnchoredPattern, type WorkingTree, type WorkingTreeStatus } from '../platform/working-tree';
import { exists, ifDiskAllows, isFolder, namesIn } from '../store/disk';
import { createAgentGitDirectory, getHistory, sanitizeAgentGitDirectory } from './agent-git-directory';
import { ensureRealDirectory, replaceWithLink } from './links';
import { acquireSlot, type SlotRequest } from './pool';
import type { Slot, SlotRecord } from './slots';
import type { Source } from './source';
import { combineSubtrees, readSubtrees, resolveTreePath, selectSubtreePaths, toTreePath } from './tree-paths';

export class Worktree {
  readonly paths: WorktreePaths;
  /** The snapshot that the indexes hold. Undefined until this process has reset or snapshotted the worktree. */
  private current: { tree: string; subtrees: Map<string, string> } | undefined;

  private constructor(
    readonly source: Source,
    readonly store: ObjectStore,
    readonly slot: Slot,
  ) {
    this.paths = { sourceRoot: source.root, directory: slot.worktreeDirectory };
  }

  static async acquire(source: Source, request: SlotRequest): Promise<Worktree> {
    const worktree = new Worktree(source, await source.openStore(), await acquireSlot(source, request));
    // A git process that was killed leaves its lock behind.
    for (const name of worktree.subtreeNames) rmSync(`${worktree.slot.getIndexFile(name)}.lock`, { force: true });
    return worktree;
  }

  get subtreeNames(): string[] {
    return Object.keys(this.slot.record.repositories);
  }

  get tree(): string | undefined {
    return this.current?.tree;
  }

  /** Returns the tree path of a path in the user's checkout. */
  toTreePath(sourcePath: string): string {
    return toTreePath(this.source.root, this.subtreeNames, sourcePath);
  }

  /** Checks out `tree`. Unless `keepsScratch`, only installed dependencies remain of the untracked and ignored files. */
  async reset(tree: string, keepsScratch: boolean): Promise<void> {
    const { slot, source } = this;
    const isEmpty = namesIn(slot.worktreeDirectory).length === 0;
    const subtrees = await readSubtrees(this.store, tree);
    const repositories: SlotRecord['repositories'] = {};
    for (const name of subtrees.keys()) {
      const repository = await source.findRepository(name);
      repositories[name] = {
        gitDirectory: repository?.gitDirectory ?? this.store.directory,
        filterOverrides: (await repository?.getFilterOverrides()) ?? [],
      };
    }
    slot.update({ repositories, snapshot: null, ...(keepsScratch ? {} : { excludedPaths: [] }) });
    for (const [name, subtree] of subtrees) {
      const workingTree = await this.openWorkingTree(name);
      await workingTree.reset(subtree);
      const setupPatterns = selectSubtreePaths(name, slot.record.setupPaths).map(toAnchoredPattern);
      if (!isEmpty && !keepsScratch)
        await workingTree.clean([...DEPENDENCY_DIRECTORY_NAMES, ...setupPatterns, ...slot.listNestedPatterns(name)]);
    }
    this.current = { tree, subtrees };
    slot.update({ snapshot: tree });
  }

  /** Makes the tracked files equal `tree` again, which must have the same repositories. */
  async revert(tree: string): Promise<void> {
    const subtrees = await readSubtrees(this.store, tree);
    for (const name of this.subtreeNames) {
      const subtree = subtrees.get(name) ?? this.store.emptyTree;
      subtrees.set(name, subtree);
      if (subtree !== this.current?.subtrees.get(name)) await (await this.openWorkingTree(name)).reset(subtree);
    }
    this.current = { tree, subtrees };
  }

  /** Gives each repository a new `.git`, whose HEAD has the tree that `base` has for it. */
  async createGitDirectories(base: string): Promise<void> {
    const subtrees = base === this.current?.tree ? this.current.subtrees : await readSubtrees(this.store, base);
    const startPoints: SlotRecord['startPoints'] = {};
    for (const name of this.subtreeNames) {
      const repository = await this.source.findRepository(name);
      if (!repository) continue;
      const tree = subtrees.get(name) ?? this.store.emptyTree;
      const commit = await createAgentGitDirectory({
        directory: this.openDirectory(name),
        repository,
        history: await getHistory(repository),
        store: this.store,
        baseTree: tree,
        indexFile: this.slot.getIndexFile(name),
        excludes: this.slot.listExcludes(name),
        keepsRefs: this.slot.record.isOpened,
      });
      startPoints[name] = { commit, tree };
    }
    this.slot.update({ startPoints });
  }

  sanitizeGitDirectories(): void {
    for (const name of this.subtreeNames) sanitizeAgentGitDirectory(this.openDirectory(name), this.store.objectFormat);
  }

  /** Returns the user's HEAD in each repository, as the worktree's git directories have it. */
  async readHeadCommits(): Promise<Record<string, string>> {
    const commits: Record<string, string> = {};
    for (const name of this.subtreeNames) {
      const repository = await this.source.findRepository(name);
      const history = repository && (await getHistory(repository));
      if (history?.head) commits[name] = history.head;
    }
    return commits;
  }

  /** Links each task's directory, and its project file, at its usual path. */
  linkTasks(tasks: Pick<Task, 'dir'>[]): void {
    const targets = tasks
      .flatMap(({ dir }) => [dir, join(dirname(dirname(dir)), PROJECT_FILE)])
      .filter((target) => isWithin(this.source.root, target) && exists(target));
    for (const target of targets) replaceWithLink(this.paths.directory, toWorktreePath(this.paths, target), target);
    this.exclude(targets.map((target) => this.toTreePath(target)));
  }

  exclude(treePaths: string[]): void {
    const { excludedPaths } = this.slot.record;
    if (treePaths.some((path) => !excludedPaths.includes(path)))
      this.slot.update({ excludedPaths: [...new Set([...excludedPaths, ...treePaths])] });
  }

  /** Snapshots the files that git does not ignore, and the ignored ones at or below `ignoredPaths`. */
  async snapshot(ignoredPaths: string[] = []): Promise<string> {
    this.sanitizeGitDirectories();
    const subtrees = new Map(this.current?.subtrees);
    const touchedPaths: string[] = [];
    for (const name of this.subtreeNames) {
      const workingTree = await this.openWorkingTree(name);
      const { present, deleted } = await this.getStatus(name, workingTree);
      const added = [...present, ...(await workingTree.listFiles(selectSubtreePaths(name, ignoredPaths), '--others'))];
      if (added.length + deleted.length === 0 && subtrees.has(name)) continue;
      await workingTree.stage({ present: added, deleted });
      subtrees.set(name, await workingTree.writeTree());
      for (const path of [...added, ...deleted]) touchedPaths.push(`${name}/${path}`);
    }
    // The agent may have installed what the manifests will not list again.
    if (touchedPaths.some((path) => isSetupInput(basename(path)))) this.slot.update({ setupDigests: {} });
    const isUnchanged = [...subtrees].every(([name, tree]) => this.current?.subtrees.get(name) === tree);
    const tree = this.current && isUnchanged ? this.current.tree : await combineSubtrees(this.store, subtrees);
    this.current = { tree, subtrees };
    return tree;
  }

  /** Returns the outermost untracked tree paths that git does not ignore. */
  async listUntrackedPaths(): Promise<string[]> {
    const paths: string[] = [];
    for (const name of this.subtreeNames) {
      const workingTree = await this.openWorkingTree(name);
      const untracked = await workingTree.listUntracked(
        this.slot.listExcludes(name),
        '--directory',
        '--no-empty-directory',
      );
      for (const path of untracked) paths.push(`${name}/${path.replace(/\/$/, '')}`);
    }
    return paths;
  }

  /** Returns the slot to the pool. If `isReserved`, only the same task gets it again. */
  release(isReserved = false): void {
    ifDiskAllows(() => this.slot.update({ owner: null, isReserved, usedAt: Date.now() }));
  }

  openWorkingTree(subtreeName: string): Promise<WorkingTree> {
    return this.source.openWorkingTree(
      subtreeName,
      this.openDirectory(subtreeName),
      this.slot.getIndexFile(subtreeName),
      this.store,
    );
  }

  private openDirectory(subtreeName: string): string {
    const directory = resolveTreePath(this.paths.directory, subtreeName);
    if (!isFolder(this.paths.directory))
      throw new Refusal(t('The worktree {0} was deleted. Resume the task to recreate it.', this.paths.directory));
    ensureRealDirectory(this.paths.directory, directory);
    return directory;
  }

  /** A repository that the task created, as by `git clone`, becomes plain files. */
  private async getStatus(name: string, workingTree: WorkingTree): Promise<WorkingTreeStatus> {
    for (;;) {
      const status = await workingTree.getStatus(this.slot.listExcludes(name));
      if (status.repositories.length === 0) return status;
      for (const path of status.repositories) await rm(join(workingTree.directory, path, '.git'), { recursive: true });
    }
  }
}
