/** Decides whether a task runs in a worktree or in place. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { getOrCreate } from '../model/maps';
import { isWithin, shownFrom } from '../model/paths';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import type { Task } from '../model/task';
import { hasPendingChanges, type Work } from '../model/work';
import { assertGitCanMerge } from '../platform/git';
import { Repository } from '../platform/repository';
import type { Catalog } from '../store/catalog';
import { exists, isFolder, namesIn } from '../store/disk';
import { ancestorsOf } from '../store/layouts/workspaces';
import { RepoRegistry, worktreesOfTask } from '../store/repos';
import { orProblem } from '../store/scan';

/** Returns the root of the repository that holds the project, or else the project's own directory. */
export function findSourceRoot(projectDirectory: string): string {
  return ancestorsOf(projectDirectory).find((directory) => exists(join(directory, '.git'))) ?? projectDirectory;
}

/** Returns the directories that each need a commit for the project to be isolated. */
function listRequiredRepositories(catalog: Catalog, projectDirectory: string): string[] {
  const sourceRoot = findSourceRoot(projectDirectory);
  if (exists(join(sourceRoot, '.git'))) return [sourceRoot];
  const registry = RepoRegistry.ofProject(catalog.files, projectDirectory);
  return registry.repos.map((repo) => registry.homeOf(repo));
}

/** Returns the isolation that the task's record or the settings fix, or undefined if the repository decides. */
function findFixedIsolation(catalog: Catalog, task: Task): Work['isolation'] | undefined {
  const work = catalog.workOf(task);
  if (work.isolation && (hasPendingChanges(work) || work.inFlight || task.status === 'in_progress'))
    return work.isolation;
  if (work.version1) return work.version1.worktree ? 'worktree' : 'in-place';
  if (work.repos.repo_scope.length > 0 && worktreesOfTask(catalog, task).length > 0) return 'worktree';
  const setting = orProblem([], () => catalog.user.settings.isolation);
  return setting === 'none' ? 'in-place' : setting === 'worktree' ? 'worktree' : undefined;
}

const predictions = new WeakMap<Project, boolean>();

/** Like `decideIsolation`, for lists and views: it starts no process, and so can be wrong about an unusual repository. */
export function predictIsolation(catalog: Catalog, task: Task): NonNullable<Work['isolation']> {
  const fixed = findFixedIsolation(catalog, task);
  if (fixed) return fixed;
  const project = catalog.projectOf(task);
  let isIsolated = catalog.files.keeper ? undefined : predictions.get(project);
  if (isIsolated === undefined) {
    const repositories = listRequiredRepositories(catalog, project.dir).map((root) => join(root, '.git'));
    const hasRefs = (gitPath: string): boolean =>
      !isFolder(gitPath) ||
      namesIn(join(gitPath, 'refs', 'heads')).length > 0 ||
      ['packed-refs', 'reftable'].some((name) => exists(join(gitPath, name)));
    predictions.set(project, (isIsolated = repositories.length > 0 && repositories.every(hasRefs)));
  }
  return isIsolated ? 'worktree' : 'in-place';
}

/** `cache` holds git's answer for each project, for a caller that asks about many tasks. */
export async function decideIsolation(
  catalog: Catalog,
  task: Task,
  cache = new Map<string, Promise<boolean>>(),
): Promise<NonNullable<Work['isolation']>> {
  const fixed = findFixedIsolation(catalog, task);
  if (fixed === 'in-place') return fixed;
  const { dir } = catalog.projectOf(task);
  if (!(await getOrCreate(cache, dir, () => canIsolate(catalog, dir)))) {
    if (fixed) throw new Refusal(t('A worktree needs a git repository with a commit, and {0} is not in one.', dir));
    return 'in-place';
  }
  await assertGitCanMerge();
  return 'worktree';
}

export async function canIsolate(catalog: Catalog, projectDirectory: string): Promise<boolean> {
  const roots = listRequiredRepositories(catalog, projectDirectory);
  for (const root of roots) {
    const repository = await Repository.findAt(root);
    if (!(await repository?.resolveRevision('HEAD'))) return false;
    // A snapshot would lack a project that its repository ignores.
    const isBelowRoot = root !== projectDirectory && isWithin(root, projectDirectory);
    if (isBelowRoot && (await repository?.filterIgnored([`${shownFrom(root, projectDirectory)}/`]))?.length)
      return false;
  }
  return roots.length > 0;
}
