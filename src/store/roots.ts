import { t } from '@vscode/l10n';
import { basename, dirname, join, resolve } from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../formats/json-file';
import { isEclipseProject } from '../formats/project-file';
import { isWithin, OWN_DIR, PROJECT_FILE, PROJECTS_DIR, segmentsBelow } from '../model/paths';
import { Refusal, UnusableFile } from '../model/problem';
import { WORKTREES_DIR } from '../model/repos';
import { UserConfig } from './config';
import { exists, isFolder, listFolder, readText, realPath } from './disk';
import { Files } from './files';
import { expandHome, getSlotFile, getWorktreePoolsDirectory } from './home';
import { holdsPlanningFiles } from './layouts/discovery';
import { ancestorsOf, inMainCheckout, workspaceAt } from './layouts/workspaces';

export interface FoundRoot {
  /** A real path. */
  dir: string;
  source: 'chosen' | 'folder' | 'config';
}

/** A file that is there but unreadable counts, so that it gets reported. */
export function holdsProjectFile(dir: string): boolean {
  try {
    const text = readText(join(dir, PROJECT_FILE));
    return text !== undefined && !isEclipseProject(text);
  } catch (error) {
    if (error instanceof UnusableFile) return exists(error.problem.file);
    throw error;
  }
}

function isManagementRoot(dir: string): boolean {
  const projects = join(dir, PROJECTS_DIR);
  if (!isFolder(projects)) return false;
  // Set up, but with no project yet.
  if ((exists(ledgerOf(dir)) || exists(join(dir, OWN_DIR, 'trash'))) && !holdsProjectFile(dir)) return true;
  try {
    return listFolder(projects).some((entry) => holdsProjectFile(join(projects, entry.name)));
  } catch (error) {
    // Some ancestor's `project` folder that we may not even list is not ours.
    if (error instanceof UnusableFile) return false;
    throw error;
  }
}

export function existingFolder(path: string): string {
  const dir = realPath(expandHome(path));
  if (!isFolder(dir)) throw new Refusal(t('The folder {0} does not exist.', path));
  return dir;
}

/** A folder with only planning files is a root, but not one that is set up: it gets no file of ours. */
export function isSetUp(dir: string): boolean {
  return isFolder(join(dir, PROJECTS_DIR)) || holdsProjectFile(dir);
}

/** An explicit choice resolves or fails. */
export function chosenRoot(path: string): FoundRoot {
  const dir = existingFolder(path);
  if (!isSetUp(dir) && !holdsPlanningFiles(dir)) {
    throw new Refusal(t('{0} is not set up: it has neither a project folder nor a .project file.', path));
  }
  return { dir, source: 'chosen' };
}

function nearestRoot(folder: string): string | undefined {
  // A task's worktree may hold a committed copy of its project, which is not the original.
  const worktrees = ancestorsOf(folder).findLast(
    (dir) => basename(dir) === WORKTREES_DIR && holdsProjectFile(dirname(dir)),
  );
  const ancestors = ancestorsOf(worktrees ?? folder);
  const management = ancestors.find(isManagementRoot);
  if (management !== undefined) return management;
  for (const dir of ancestors) {
    const root = holdsProjectFile(dir) ? dir : workspaceAt(dir, resolve(folder));
    if (root !== undefined) return root;
  }
  return undefined;
}

/** Returns the root whose task has the pooled worktree that holds `path`. */
function findRootOfWorktree(path: string): string | undefined {
  const pools = getWorktreePoolsDirectory();
  const [pool, slot] = isWithin(pools, path) ? segmentsBelow(pools, path) : [];
  const text = pool && slot ? readText(getSlotFile(join(pools, pool, slot))) : undefined;
  return text === undefined ? undefined : parseJson(text, v.object({ root: v.string() })).value?.root;
}

/** The root that a folder belongs to: by its ancestors, or for planning files, by those of its main checkout. */
export function rootAbove(folder: string): FoundRoot | undefined {
  let dir = findRootOfWorktree(realPath(folder)) ?? nearestRoot(folder);
  if (dir === undefined) {
    const twin = inMainCheckout(folder);
    dir = twin && ancestorsOf(twin).find((above) => workspaceAt(above, twin));
  }
  return dir === undefined ? undefined : { dir: realPath(dir), source: 'folder' };
}

export function configuredRoot(): FoundRoot | undefined {
  const { root } = new UserConfig(new Files()).config;
  return root ? { ...chosenRoot(root), source: 'config' } : undefined;
}

/** The root that holds a project's real folder. It is the same whichever root links to the project. */
export function owningRoot(projectDir: string): string {
  return basename(dirname(projectDir)) === PROJECTS_DIR ? dirname(dirname(projectDir)) : projectDir;
}

export function runDirOf(root: string): string {
  return join(root, OWN_DIR, 'run');
}

/** Holds the highest number issued for each id prefix. */
export function ledgerOf(root: string): string {
  return join(root, OWN_DIR, 'ids.json');
}

/** Such a root has plans to see and steer, but no place for a project or a task. */
export function isPlanningOnly(root: string): boolean {
  return !isSetUp(root) && holdsPlanningFiles(root);
}

export function assertSetUp(root: string): void {
  if (isPlanningOnly(root))
    throw new Refusal(t('This folder has only planning files. Tasks and runs need it to be set up.'), 'set-up');
}
