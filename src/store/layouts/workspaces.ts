/** Which folder's planning files a path belongs to. */
import { dirname, join, resolve } from 'node:path';
import { registrySchema } from '../../formats/repo-files';
import { isWithin, PLANNING_DIR, segmentsBelow, TASK_FILE } from '../../model/paths';
import { WORKTREES_DIR } from '../../model/repos';
import { exists, readText, realPath } from '../disk';
import { Files } from '../files';
import { orProblem } from '../scan';
import { holdsPlanningFiles, runtimeDirOf } from './discovery';

export function ancestorsOf(folder: string): string[] {
  const ancestors = [resolve(folder)];
  for (let dir = resolve(folder); dirname(dir) !== dir; dir = dirname(dir)) ancestors.push(dirname(dir));
  return ancestors;
}

/** A named plan's folder holds a `task_plan.md` too, and so may a task's, but neither is a workspace. */
function isWorkspace(dir: string): boolean {
  return !segmentsBelow('', dir).includes(PLANNING_DIR) && holdsPlanningFiles(dir) && !exists(join(dir, TASK_FILE));
}

const holdsRepository = (dir: string): boolean => exists(join(dir, '.git'));

/** Outside git, plans above a repository are about it only if it is registered, or is a direct child while none is. */
function owns(workspace: string, folder: string): boolean {
  const repository = ancestorsOf(folder).findLast((dir) => !isWithin(dir, workspace) && holdsRepository(dir));
  if (repository === undefined || holdsRepository(workspace) || isWithin(join(workspace, WORKTREES_DIR), repository))
    return true;
  const file = join(runtimeDirOf(workspace), 'repos.json');
  const repos = orProblem([], () => new Files().readJson(file, registrySchema).repos) ?? [];
  return repos.length === 0
    ? dirname(repository) === workspace && exists(join(workspace, PLANNING_DIR))
    : repos.some(({ path }) => isWithin(resolve(workspace, path), folder));
}

/** `dir` is `folder` or above it. A task's worktree may hold a committed copy of the plans, which is not the original. */
export function workspaceAt(dir: string, folder: string): string | undefined {
  if (!isWorkspace(dir) || !owns(dir, folder)) return undefined;
  const outer = dirname(dirname(dirname(dir)));
  return dirname(dirname(dir)) === join(outer, WORKTREES_DIR) && isWorkspace(outer) ? outer : dir;
}

/** The same place in the main checkout, for a folder in a linked worktree, where ignored plans are missing. */
export function inMainCheckout(folder: string): string | undefined {
  const top = ancestorsOf(folder).find(holdsRepository);
  const link = top === undefined ? undefined : orProblem([], () => readText(join(top, '.git')));
  const main = /^gitdir: (.+)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/.exec(link?.trim() ?? '')?.[1];
  return top && main && join(realPath(resolve(top, main)), ...segmentsBelow(top, resolve(folder)));
}
