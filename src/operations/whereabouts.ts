/** Where a task's changes are, when they are on a branch or in a linked worktree that later work would not see. */
import { t } from '@vscode/l10n';
import { dependenciesOf } from '../model/dependencies';
import { toWorktreePath } from '../model/sensitivity';
import type { Task } from '../model/task';
import { hasPendingChanges, isNonEmpty, type Branch } from '../model/work';
import { Repository } from '../platform/repository';
import type { Catalog } from '../store/catalog';
import { worktreesOfTask } from '../store/repos';
import { findSourceRoot } from '../worktrees/isolation';

/** Returns the branch of each of the task's linked worktrees, by directory. It outlives one that was deleted by hand. */
export async function worktreeBranchesOf(catalog: Catalog, task: Task): Promise<Map<string, Branch>> {
  const branches = new Map<string, Branch>();
  for (const { dir, home, branch, base_branch: base } of worktreesOfTask(catalog, task))
    branches.set(dir, { top: home, name: (await (await Repository.findAt(dir))?.getBranch()) || branch, base });
  return branches;
}

export async function filterUnmerged(branches: Iterable<Branch>): Promise<Branch[]> {
  const unmerged: Branch[] = [];
  for (const branch of branches)
    if (await (await Repository.findAt(branch.top))?.isUnmerged(branch.name)) unmerged.push(branch);
  return unmerged;
}

async function describeUnmerged(task: Task, branches: Iterable<Branch>): Promise<string | undefined> {
  const [branch] = await filterUnmerged(branches);
  return (
    branch &&
    t('The changes of {0} are on the branch {1}. Merge it, check it out or delete it first.', task.id, branch.name)
  );
}

/** Returns why more work on the task would not see the changes that were accepted from it, if it would not. */
export function findUnmergedReason(catalog: Catalog, task: Task): Promise<string | undefined> {
  const { branches } = catalog.workOf(task);
  // Where the task has a linked worktree, its own work goes on there.
  const linked = branches.length > 0 ? worktreesOfTask(catalog, task).map(({ home }) => home) : [];
  return describeUnmerged(
    task,
    branches.filter(({ top }) => !linked.includes(top)),
  );
}

/** Returns why the task would not see the result of one of its dependencies, if it would not. */
export async function findUnmergedDependency(
  catalog: Catalog,
  task: Task,
  isSameSourceOnly = false,
): Promise<string | undefined> {
  const getSourceRoot = (other: Task): string => findSourceRoot(catalog.projectOf(other).dir);
  for (const dependency of dependenciesOf(task).flatMap((reference) => catalog.resolve(reference))) {
    if (isSameSourceOnly && getSourceRoot(dependency) !== getSourceRoot(task)) continue;
    const linked = await worktreeBranchesOf(catalog, dependency);
    let isUnaccepted = linked.size > 0 && hasPendingChanges(catalog.workOf(dependency));
    for (const directory of linked.keys())
      isUnaccepted ||= Boolean((await (await Repository.findAt(directory))?.listDirtyPaths())?.length);
    if (isUnaccepted) return t('The changes of {0} are in a worktree until you accept them.', dependency.id);
    const reason =
      (await findUnmergedReason(catalog, dependency)) ?? (await describeUnmerged(dependency, linked.values()));
    if (reason) return reason;
  }
  return undefined;
}

export function describeStaleReason(reason: string): string {
  return `${reason} ${t('Run it again to have that repaired, or discard it.')}`;
}

/** Returns a line that tells someone who works by hand where the task's files are, if not in their checkout. */
export function describeWorktree(catalog: Catalog, task: Task): string[] {
  const { changes, worktree } = catalog.workOf(task);
  const { dir } = catalog.projectOf(task);
  if (worktree?.isOpened)
    return [
      t('Its files are in the worktree {0}.', toWorktreePath({ sourceRoot: findSourceRoot(dir), ...worktree }, dir)),
    ];
  return isNonEmpty(changes.worktree)
    ? [
        t(
          'Its changes are not in your checkout. To get a worktree with them, run: {0}',
          `plan-manager review open ${task.id}`,
        ),
      ]
    : [];
}
