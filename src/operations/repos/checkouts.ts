/** The checkouts that a task works in: who else writes there, and what is uncommitted there. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { isWithin, OWN_DIR, shownFrom, STATE_FILE, TASKS_DIR } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { WORKTREES_DIR, type TaskRepo } from '../../model/repos';
import { aFew } from '../../model/text';
import { Repository } from '../../platform/repository';
import { planningPathsOf } from '../../store/layouts/discovery';
import type { RepoTask } from './holders';

export const MAX_STAT_LINES = 40;

/** With no scope, that is every registered repository. */
export function reposOf({ holder, slug, scope }: RepoTask): TaskRepo[] {
  return holder.registry.reposFor(slug, scope).filter(({ isInScope }) => isInScope);
}

function claimsOf(task: RepoTask): string[] {
  if (task.scope.repo_scope.length > 0) return reposOf(task).map(({ checkout }) => checkout);
  return task.unscopedCheckout === undefined ? [] : [task.unscopedCheckout];
}

/** Why the task can have no writer, if so. `key` is a conversation that is leaving whatever else it writes for. */
export function whyShared(task: RepoTask, key?: string, checkouts = claimsOf(task)): string | undefined {
  if (checkouts.length === 0) return undefined;
  for (const other of task.holder.tasks().filter(({ slug, isOpen }) => isOpen && slug !== task.slug)) {
    const shared = claimsOf(other).find((checkout) => checkouts.includes(checkout));
    const writer = shared === undefined ? undefined : other.writer();
    if (shared !== undefined && writer !== undefined && writer !== key)
      return t(
        '{0} would share the checkout {1} with {2}, whose writer is {3}. Give one of them a worktree: repo worktree add.',
        task.name,
        shownFrom(task.holder.registry.dir, shared),
        other.name,
        writer,
      );
  }
  return undefined;
}

export function assertUnshared(task: RepoTask, key?: string, checkouts?: string[]): void {
  const reason = whyShared(task, key, checkouts);
  if (reason !== undefined) throw new Refusal(reason);
}

/** The task's checkouts, and its project's folder unless that is a repository which it has no part in. */
async function foldersOf(task: RepoTask): Promise<{ dir: string; repository: Repository }[]> {
  const { registry } = task.holder;
  const isRegistered = registry.repos.some((repo) => registry.homeOf(repo) === registry.dir);
  const directories = [...(isRegistered ? [] : [registry.dir]), ...reposOf(task).map(({ checkout }) => checkout)];
  const found = await Promise.all(
    directories.map(async (dir) => ({ dir, repository: await Repository.findContaining(dir) })),
  );
  return found.flatMap(({ dir, repository }) => (repository ? [{ dir, repository }] : []));
}

/** Planning files apart, and the repositories themselves as their parent sees them. */
export async function uncommittedOf(task: RepoTask): Promise<string[]> {
  const { registry } = task.holder;
  const ours = [
    ...[TASKS_DIR, OWN_DIR, STATE_FILE].map((entry) => join(registry.dir, entry)),
    ...planningPathsOf(registry.dir),
  ];
  const checkouts = [
    join(registry.dir, WORKTREES_DIR),
    ...registry.repos.map((repo) => registry.homeOf(repo)),
    ...registry.worktrees.map(({ dir }) => dir),
  ];
  const lists = (await foldersOf(task)).map(async ({ dir, repository }) => {
    const skipped = [...ours, ...checkouts.filter((checkout) => !isWithin(checkout, dir))];
    return (await repository.listDirtyPaths(dir)).filter((path) => !skipped.some((folder) => isWithin(folder, path)));
  });
  return (await Promise.all(lists)).flat();
}

/** Uncommitted work would be carried into the next task, and pass for part of it. */
export async function assertClean(task: RepoTask): Promise<void> {
  const dirty = (await uncommittedOf(task)).map((path) => shownFrom(task.holder.registry.dir, path));
  if (dirty.length > 0)
    throw new Refusal(
      t('{0} has uncommitted work: {1}. Commit or stash it, or add --allow-dirty.', task.name, aFew(dirty)),
    );
}

export async function diffStatOf(task: RepoTask): Promise<string> {
  const top = task.holder.registry.dir;
  const stats = (await foldersOf(task)).map(async ({ dir, repository }) => {
    const stat = await repository.git.query(
      'diff',
      `--stat=100,80,${MAX_STAT_LINES}`,
      '--no-ext-diff',
      '--no-color',
      'HEAD',
      '--',
      dir,
    );
    return stat === '' || dir === top ? stat : `${shownFrom(top, dir)}:\n ${stat}`;
  });
  return (await Promise.all(stats)).filter(Boolean).join('\n');
}
