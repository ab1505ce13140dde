import { homedir } from 'node:os';
import { join } from 'node:path';
import { CHECKPOINTS_DIR, COMMENTS_FILE, OWN_DIR, TASK_FILE } from '../model/paths';
import type { Plan, PlanItem } from '../model/plan';
import { Scope } from '../model/scope';
import { toWorktreePath, type Place, type WorktreePaths } from '../model/sensitivity';
import type { Task } from '../model/task';
import type { Catalog } from './catalog';
import { exists, realPath } from './disk';
import { configHome, defaultConfigHome } from './home';
import { readProfile } from './profiles';
import { checkoutsOf } from './repos';
import { owningRoot } from './roots';
import { planFileOf } from './task-plan';

/** With `worktree`, the work is done there, whatever checkouts the task's repositories have. */
export function placeOf(catalog: Catalog, task: Task, worktree?: WorktreePaths): Place {
  const project = catalog.projectOf(task).dir;
  const work = catalog.workOf(task);
  const guarded = [
    planFileOf(task),
    join(task.dir, TASK_FILE),
    join(task.dir, CHECKPOINTS_DIR),
    join(task.dir, COMMENTS_FILE),
    catalog.stateFile,
    join(catalog.root, OWN_DIR),
    join(owningRoot(project), OWN_DIR),
    configHome(),
    defaultConfigHome(),
  ];
  const checkouts = checkoutsOf(catalog, task);
  return {
    root: catalog.root,
    project,
    workDir: worktree ? toWorktreePath(worktree, project) : project,
    worktree,
    worktrees: checkouts.worktrees,
    repos: worktree ? checkouts.repos.map((repo) => ({ ...repo, checkout: repo.home })) : checkouts.repos,
    scratch: [...(readProfile(catalog.files, project)?.scratch ?? []), ...work.tooling],
    tracked: work.tracked,
    task: task.dir,
    planFile: planFileOf(task),
    userHome: homedir(),
    guarded: [...new Set(guarded.map((path) => realPath(path)))],
    exists,
    realPath,
  };
}

/** For a turn that belongs to no task, and may write nothing. */
export function readOnlyScope(catalog: Catalog, projectDir: string): Scope {
  return Scope.nothing({
    root: catalog.root,
    project: projectDir,
    workDir: projectDir,
    repos: [],
    worktrees: [],
    scratch: readProfile(catalog.files, projectDir)?.scratch ?? [],
    tracked: [],
    task: projectDir,
    planFile: projectDir,
    userHome: homedir(),
    guarded: [configHome(), defaultConfigHome()].map((path) => realPath(path)),
    exists,
    realPath,
  });
}

export function exceptionsFor(plan: Plan, items: PlanItem[]): string[] {
  return [...plan.writeExceptions, ...items.flatMap((item) => item.writeExceptions)];
}

/** What work under these exceptions of the approved plan may write. */
export function scopeOf(catalog: Catalog, task: Task, exceptions: string[], worktree?: WorktreePaths): Scope {
  return Scope.of(placeOf(catalog, task, worktree), exceptions, catalog.planOf(task).approval?.allowed ?? []);
}
