/** Makes commits in one of the user's repositories, with the user's hooks, identity and signing. No ref moves. */
import { t } from '@vscode/l10n';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../model/problem';
import type { Git } from '../platform/git';
import { formatIndexInfo, type ObjectStore, type TreeEntry } from '../platform/object-store';
import type { Repository } from '../platform/repository';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import { copyIndex, WorkingTree } from '../platform/working-tree';
import { makeFolder } from '../store/disk';
import type { CommitTarget } from './acceptance-plan';

export class CommitBuilder {
  private constructor(
    private readonly git: Git,
    private readonly messageFile: string,
    private readonly isSigned: boolean,
    /** The last commit made, or the one that they start from. Empty if there is none. */
    public tip: string,
    public tree: string,
  ) {}

  /** `temporaryDirectory` must be this builder's alone, and last for as long as it is used. */
  static async create(
    { repository, parent, parentTree }: CommitTarget,
    temporaryDirectory: string,
  ): Promise<CommitBuilder> {
    makeFolder(temporaryDirectory);
    const indexFile = join(temporaryDirectory, 'index');
    const git = repository.git.withOptions({ env: { GIT_INDEX_FILE: indexFile, GIT_EDITOR: ':' } });
    // The copy keeps its stat data, so that a hook's `git diff` need not read every file.
    await copyIndex(join(repository.gitDirectory, 'index'), indexFile);
    const [signing] = await Promise.all([
      git.query('config', '--bool', 'commit.gpgSign'),
      git.run(['read-tree', '--reset', parentTree]),
    ]);
    return new CommitBuilder(git, join(temporaryDirectory, 'COMMIT_EDITMSG'), signing === 'true', parent, parentTree);
  }

  /** The repository must have the objects of `edits`. Nothing is committed if they change nothing. */
  async commit(edits: (readonly [string, TreeEntry | null])[], message: string): Promise<void> {
    const { git, messageFile } = this;
    await git.run(['update-index', '-z', '--index-info'], formatIndexInfo(edits, this.tree.length));
    writeFileSync(messageFile, message);
    for (const [hook = '', ...args] of [
      ['pre-commit'],
      ['prepare-commit-msg', messageFile, 'message'],
      ['commit-msg', messageFile],
    ]) {
      const { ok, complaint } = await git.tryRun(['hook', 'run', '--ignore-missing', hook, '--', ...args]);
      if (!ok) throw new Refusal(t('The {0} hook failed, so nothing was committed: {1}', hook, complaint));
    }
    const tree = await git.run(['write-tree']);
    if (tree === this.tree) return;
    const options = [...(this.tip ? ['-p', this.tip] : []), ...(this.isSigned ? ['-S'] : [])];
    this.tip = await git.run(['commit-tree', ...options, tree], readFileSync(messageFile, 'utf8'));
    this.tree = tree;
  }
}

/** Returns the tree of the user's index. Its objects are written to `store`. */
export function readIndexTree(repository: Repository, store: ObjectStore): Promise<string> {
  return withTemporaryDirectory(async (directory) => {
    const indexFile = join(directory, 'index');
    await copyIndex(join(repository.gitDirectory, 'index'), indexFile);
    return new WorkingTree(repository.rootDirectory, repository.gitDirectory, indexFile, store).writeTree();
  });
}

/** Carries the change from `oldTree` to `newTree` into the user's index. What the user had staged stays staged. */
export async function updateIndex(
  repository: Repository,
  store: ObjectStore,
  oldTree: string,
  newTree: string,
): Promise<void> {
  const indexTree = await readIndexTree(repository, store);
  const merged = await store.mergePreferring('theirs', oldTree, indexTree, newTree);
  if (merged !== newTree) await store.copyObjects([merged], [newTree, indexTree], repository.objectDirectory);
  const edits = (await store.diff(indexTree, merged)).map(({ path, after }) => [path, after] as const);
  await repository.git.run(['update-index', '-z', '--index-info'], formatIndexInfo(edits, newTree.length));
  // It exits with 1 if the user has uncommitted edits.
  await repository.git.tryRun(['update-index', '-q', '--refresh']);
}
