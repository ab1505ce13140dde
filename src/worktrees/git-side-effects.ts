/** Takes out of a snapshot what an agent's git commands did to the files, and which is not its work on the task. */
import { join } from 'node:path';
import { Git } from '../platform/git';
import type { Repository } from '../platform/repository';
import { getHistory, hasStash, isAtStartCommit } from './agent-git-directory';
import { combineSubtrees, readSubtrees, resolveTreePath } from './tree-paths';
import type { Worktree } from './worktree';

/**
 * Snapshots the worktree. If the agent left it on another of the user's commits, the difference between that commit and
 * the task's base is taken out. If it left a stash, what `previous` had is put back.
 */
export async function snapshotAgentWork(worktree: Worktree, previous: string, ignoredPaths: string[]): Promise<string> {
  const { store, slot } = worktree;
  const snapshot = await worktree.snapshot(ignoredPaths);
  const corrected = new Map<string, string>();
  for (const [name, start] of Object.entries(slot.record.startPoints)) {
    const directory = resolveTreePath(worktree.paths.directory, name);
    const repository = await worktree.source.findRepository(name);
    const foreignTree = repository && (await findForeignBaseTree(directory, start.commit, repository));
    const isStashed = hasStash(directory) && !slot.record.isOpened;
    if (!foreignTree && !isStashed) continue;
    const [before = store.emptyTree, after = store.emptyTree] = await Promise.all(
      [previous, snapshot].map(async (tree) => (await readSubtrees(store, tree)).get(name)),
    );
    let tree = after;
    if (foreignTree) {
      const view = store.withAlternates([repository.objectDirectory]);
      const merged = await view.merge(foreignTree, start.tree, tree);
      tree = await view.takePaths(merged.tree, before, merged.conflicts);
      await view.copyObjects([tree], [start.tree]);
    }
    corrected.set(name, isStashed ? await store.mergePreferring('ours', start.tree, tree, before) : tree);
  }
  if (corrected.size === 0) return snapshot;

  const tree = await combineSubtrees(store, new Map([...(await readSubtrees(store, snapshot)), ...corrected]));
  await worktree.revert(tree);
  const base = Object.entries(slot.record.startPoints).map(([name, start]) => [name, start.tree] as const);
  await worktree.createGitDirectories(await combineSubtrees(store, new Map(base)));
  return tree;
}

/** Returns the tree of the user's commit that HEAD is built on, unless HEAD descends from `startCommit`. */
async function findForeignBaseTree(
  directory: string,
  startCommit: string,
  repository: Repository,
): Promise<string | undefined> {
  if (isAtStartCommit(directory, startCommit)) return undefined;
  const git = new Git(directory, { env: { GIT_DIR: join(directory, '.git') } });
  // Any other exit code means that HEAD is unborn or the git directory is damaged.
  if ((await git.tryRun(['merge-base', '--is-ancestor', startCommit, 'HEAD'])).code !== 1) return undefined;
  const { packedRefs } = await getHistory(repository);
  const known = [startCommit, ...packedRefs.split('\n').map((line) => line.split(' ')[0])].filter(Boolean);
  const input = ['HEAD', ...known.map((id) => `^${id}`), ''].join('\n');
  const { stdout } = await git.tryRun(['rev-list', '--boundary', '--ignore-missing', '--stdin'], input);
  const commit = stdout === '' ? await git.query('rev-parse', 'HEAD') : /^-(\w+)$/m.exec(stdout)?.[1];
  return commit && (await repository.resolveRevision(`${commit}^{tree}`));
}
