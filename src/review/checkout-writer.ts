/** Carries the difference of two snapshots into the user's checkouts, around the user's own edits. */
import { t } from '@vscode/l10n';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { segmentsBelow, shownFrom } from '../model/paths';
import { Refusal } from '../model/problem';
import { aFew } from '../model/text';
import type { TreeRange } from '../model/work';
import { FILE_MODES, type ObjectStore, type TreeChange } from '../platform/object-store';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import type { WorkingTree } from '../platform/working-tree';
import { exists } from '../store/disk';
import { BACKUPS_DIRECTORY } from '../worktrees/maintenance';
import type { Source } from '../worktrees/source';
import { combineSubtrees, readSubtrees, selectSubtreePaths, splitTreePath } from '../worktrees/tree-paths';
import { describeObstructions, findObstructions } from './obstructions';

export class CheckoutWriter {
  /** Set once a file with content that git lacks has been overwritten or deleted. It holds a copy of each such file. */
  backupDirectory: string | undefined;

  constructor(
    private readonly source: Source,
    private readonly store: ObjectStore,
  ) {}

  /** Throws if `ranges`, applied in order, conflict with the files as they are. */
  assertNoConflicts(ranges: TreeRange[]): Promise<void> {
    return withTemporaryDirectory(async (directory) => {
      const [first] = ranges;
      if (!first) return;
      const changes = await this.listChanges(ranges);
      this.assertNoObstructions(await this.findObstructions(changes));
      const sparsePaths = await this.findSparsePaths(changes);
      const paths = new Set(changes.map(({ path }) => path).filter((path) => !sparsePaths.has(path)));
      let { tree } = await this.snapshotPaths(first.base, [...paths], directory);
      for (const { base, head } of ranges) {
        const merged = await this.store.merge(base, tree, head);
        if (merged.conflicts.length > 0) throw this.createConflictError(merged.conflicts);
        tree = merged.tree;
      }
    });
  }

  /** Copies the untracked, unignored files that `ranges` change or delete, since no commit has their content. */
  async backUpUntracked(ranges: TreeRange[]): Promise<void> {
    const paths = (await this.listChanges(ranges)).flatMap(({ path, before }) => (before ? [path] : []));
    for (const name of new Set(paths.map((path) => splitTreePath(path)[0]))) {
      const repository = await this.source.findRepository(name);
      if (!repository) continue;
      const untracked = new Set(await repository.git.list(['ls-files', '-z', '--others', '--exclude-standard']));
      const selected = selectSubtreePaths(name, paths).filter((path) => untracked.has(path));
      await this.backUp(selected.map((path) => join(repository.rootDirectory, path)));
    }
  }

  /**
   * Applies `range`. `onConflict` says whose version of a conflicting file stays. `beforeWriting` gets the exact states
   * before and after, whose reverse undoes the write.
   */
  apply(
    range: TreeRange,
    onConflict: 'refuse' | 'ours' | 'theirs',
    beforeWriting?: (applied: TreeRange) => void,
  ): Promise<void> {
    return withTemporaryDirectory(async (directory) => {
      const changes = await this.listChanges([range]);
      if (changes.length === 0) return;
      const obstructions = await this.findObstructions(changes);
      if (onConflict === 'refuse') this.assertNoObstructions(obstructions);
      await this.backUp(obstructions);
      const current = await this.snapshotPaths(
        range.base,
        changes.map(({ path }) => path),
        directory,
      );
      // A file that a sparse checkout leaves out was not deleted by the user, so it is written like a new one.
      const base = await this.store.editTree(
        range.base,
        [...(await this.findSparsePaths(changes))].map((path) => [path, null]),
      );
      const merged = await this.store.merge(base, current.tree, range.head);
      if (onConflict === 'refuse' && merged.conflicts.length > 0) throw this.createConflictError(merged.conflicts);
      const target = await this.store.takePaths(
        merged.tree,
        onConflict === 'ours' ? current.tree : range.head,
        merged.conflicts,
      );
      const subtrees = await readSubtrees(this.store, target);
      if (onConflict === 'theirs')
        await this.backUp(merged.conflicts.map((path) => this.source.resolveCheckoutPath(path)));
      beforeWriting?.({ base: current.tree, head: target });
      for (const [name, { workingTree, tree }] of current.repositories)
        await workingTree.switchTree(tree, subtrees.get(name) ?? this.store.emptyTree);
    });
  }

  /** Returns a line that says where the overwritten files are, if there are any. */
  describeBackups(): string[] {
    return this.backupDirectory === undefined
      ? []
      : [
          t(
            'Files with content that git does not have were overwritten or deleted. Their copies are in {0}.',
            this.backupDirectory,
          ),
        ];
  }

  private async listChanges(ranges: TreeRange[]): Promise<TreeChange[]> {
    return (await Promise.all(ranges.map(({ base, head }) => this.store.diff(base, head)))).flat();
  }

  /** Returns the tree paths of `changes` whose files are missing because a sparse checkout leaves them out. */
  private async findSparsePaths(changes: TreeChange[]): Promise<Set<string>> {
    const missing = changes.flatMap(({ path, before }) =>
      before && !exists(this.source.resolveCheckoutPath(path)) ? [path] : [],
    );
    const skipped = new Set<string>();
    for (const name of new Set(missing.map((path) => splitTreePath(path)[0]))) {
      const entries = await (await this.source.findRepository(name))?.git.list(['ls-files', '-z', '-t']);
      for (const entry of entries ?? []) if (entry.startsWith('S ')) skipped.add(`${name}/${entry.slice(2)}`);
    }
    return new Set(missing.filter((path) => skipped.has(path)));
  }

  /** git silently deletes these files if they are ignored. */
  private findObstructions(changes: TreeChange[]): Promise<string[]> {
    const added = changes.filter(({ before, after }) => before === null && !after?.startsWith(FILE_MODES.gitlink));
    const toPath = ({ path }: TreeChange): string => this.source.resolveCheckoutPath(path);
    return findObstructions(added.map(toPath), changes.map(toPath));
  }

  private assertNoObstructions(paths: string[]): void {
    if (paths.length > 0)
      throw new Refusal(describeObstructions(paths.map((path) => shownFrom(this.source.root, path))));
  }

  /** `paths` are absolute. */
  private async backUp(paths: string[]): Promise<void> {
    const { source, store } = this;
    for (const path of paths.filter((candidate) => exists(candidate))) {
      this.backupDirectory ??= join(store.directory, BACKUPS_DIRECTORY, String(Date.now()));
      const copy = join(this.backupDirectory, ...segmentsBelow(source.root, source.toSourcePath(path)));
      await cp(path, copy, { recursive: true, verbatimSymlinks: true });
    }
  }

  /** Returns `tree` with `treePaths` as they are on disk. */
  async snapshotFiles(tree: string, treePaths: string[]): Promise<string> {
    if (treePaths.length === 0) return tree;
    return (await withTemporaryDirectory((directory) => this.snapshotPaths(tree, treePaths, directory))).tree;
  }

  createConflictError(treePaths: string[]): Refusal {
    const names = treePaths.map((path) => shownFrom(this.source.root, this.source.resolveCheckoutPath(path)));
    return new Refusal(
      t('Your uncommitted edits of {0} conflict with these changes. Commit or stash them first.', aFew(names)),
    );
  }

  /** Returns `tree` with `treePaths` as they are on disk. Every one is read, whatever the user's index assumes. */
  private async snapshotPaths(
    tree: string,
    treePaths: string[],
    temporaryDirectory: string,
  ): Promise<{ tree: string; repositories: Map<string, { workingTree: WorkingTree; tree: string }> }> {
    const subtrees = await readSubtrees(this.store, tree);
    const repositories = new Map<string, { workingTree: WorkingTree; tree: string }>();
    for (const name of new Set(treePaths.map((path) => splitTreePath(path)[0]))) {
      const indexFile = join(temporaryDirectory, String(repositories.size));
      const workingTree = await this.source.openWorkingTree(
        name,
        this.source.resolveCheckoutPath(name),
        indexFile,
        this.store,
      );
      const subtree = await workingTree.snapshotPaths(
        subtrees.get(name) ?? this.store.emptyTree,
        selectSubtreePaths(name, treePaths),
      );
      repositories.set(name, { workingTree, tree: subtree });
      subtrees.set(name, subtree);
    }
    return { tree: await combineSubtrees(this.store, subtrees), repositories };
  }
}
