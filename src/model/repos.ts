/** The git repositories below one folder, and which of them a task works in. */
import { join } from 'node:path';
import { slugOf } from './names';
import { isWithin } from './paths';

export const WORKTREES_DIR = '.worktrees';

/** An empty scope restricts nothing. */
export interface RepoScope {
  repo_scope: string[];
  primary_repo: string;
}

/** A registered repository as one task sees it. Its paths are real. */
export interface TaskRepo {
  id: string;
  /** The repository's own checkout, by which a plan names its files. */
  home: string;
  /** Where the task works on it: its home, or a worktree. */
  checkout: string;
  isInScope: boolean;
}

export interface Checkouts {
  repos: TaskRepo[];
  /** Folders that hold worktrees. Only the task's own are open to it. */
  worktrees: string[];
}

export function repoIdOf(name: string): string {
  return (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-');
}

/** A task's folder may have any name, and a branch may not. */
export function worktreeSlugOf(taskFolderName: string): string {
  return /^[a-z0-9-]+$/.test(taskFolderName) ? taskFolderName : slugOf(taskFolderName) || 'task';
}

export function workFolderOf(dir: string, taskFolderName: string): string {
  return join(dir, WORKTREES_DIR, worktreeSlugOf(taskFolderName));
}

export function hasWorktree({ home, checkout }: TaskRepo): boolean {
  return checkout !== home;
}

/** A path in one of the task's worktrees, as a plan names it. */
export function atHome({ repos }: Pick<Checkouts, 'repos'>, path: string): string {
  const repo = repos.find((candidate) => hasWorktree(candidate) && isWithin(candidate.checkout, path));
  return repo ? repo.home + path.slice(repo.checkout.length) : path;
}

/** Where the task works on a path that its plan names. */
export function atWork({ repos }: Pick<Checkouts, 'repos'>, path: string): string {
  const repo = repoHolding(repos, path);
  return repo ? join(repo.checkout, path.slice(repo.home.length)) : path;
}

/** Whether a path is in a repository outside the scope, or in a checkout that is not the task's. */
export function isOffLimits({ repos, worktrees }: Checkouts, path: string): boolean {
  if (atHome({ repos }, path) !== path) return false;
  const repo = repoHolding(repos, path);
  return (repo !== undefined && (!repo.isInScope || hasWorktree(repo))) || worktrees.some((dir) => isWithin(dir, path));
}

/** The innermost, since one repository may lie in another. */
function repoHolding(repos: TaskRepo[], path: string): TaskRepo | undefined {
  return repos.filter(({ home }) => isWithin(home, path)).sort((a, b) => b.home.length - a.home.length)[0];
}
