import { t } from '@vscode/l10n';
import { join, relative } from 'node:path';
import { isWithin, PROJECT_FILE, PROJECTS_DIR, segmentsBelow, TASK_FILE, TASK_TRASH_DIR, TASKS_DIR } from './paths';
import type { Checkouts } from './repos';

/** A copy of the user's `sourceRoot` at `directory`. */
export interface WorktreePaths {
  sourceRoot: string;
  directory: string;
}

/** A checkout at `source` of a dependency's result, which the sandbox shows at `target`, in place of the user's. */
export interface Overlay {
  source: string;
  target: string;
}

export function toWorktreePath({ sourceRoot, directory }: WorktreePaths, sourcePath: string): string {
  return join(directory, relative(sourceRoot, sourcePath));
}

export function toSourcePath({ sourceRoot, directory }: WorktreePaths, path: string): string {
  return isWithin(directory, path) ? join(sourceRoot, relative(directory, path)) : path;
}

/** Where a task lives, as real paths, and the little that the rules need to ask of the disk. */
export interface Place extends Checkouts {
  root: string;
  project: string;
  /** Where programs start: the project's directory, or its counterpart in `worktree`. */
  workDir: string;
  worktree?: WorktreePaths;
  task: string;
  planFile: string;
  userHome: string;
  /** Paths, relative to the project, that its profile and its tooling add to what is scratch. */
  scratch: string[];
  /** Paths that are not scratch, whatever they are called. */
  tracked: string[];
  /** Never writable, whatever a plan says. */
  guarded: string[];
  exists(path: string): boolean;
  /** Resolves symlinks in as much of the path as exists. */
  realPath(path: string): string;
}

export type Sensitivity = 'outside' | 'project' | 'task' | 'git' | 'settings' | 'credentials';

const SETTINGS =
  /^(\.(claude|codex|gemini|copilot|opencode|cursor|vscode|idea|devcontainer|husky|envrc|mcp\.json)|opencode\.jsonc?|.*\.code-workspace)$/;
const CREDENTIALS =
  /^(\.env([.*](?!example$|sample$|template$).*)?|\.(ssh|aws|gnupg|kube|npmrc|netrc|pypirc|git-credentials)|id_(rsa|ed25519|ecdsa)|.*\.(pem|key|p12|pfx))$/;

/** By a name alone, which is all that can make a file sensitive in a folder that is not. */
export function isSensitiveName(entryName: string): boolean {
  const name = entryName.toLowerCase();
  return (
    name === '.git' || name === PROJECT_FILE || name === TASK_FILE || SETTINGS.test(name) || CREDENTIALS.test(name)
  );
}

/** Every way in which a path, or a pattern read as a path, needs its own yes. */
export function sensitivitiesOf(place: Place, path: string): Sensitivity[] {
  const inProject = isWithin(place.project, path);
  const outside = !inProject && !isWithin(place.root, path);
  // Lower case, because `.GIT` is `.git` on macOS and Windows.
  const names = segmentsBelow(inProject ? place.project : outside ? '' : place.root, path).map((name) =>
    name.toLowerCase(),
  );
  const found: Sensitivity[] = outside ? ['outside'] : [];
  if (names.at(-1) === PROJECT_FILE || isInOtherProject(place, path)) found.push('project');
  if (names.at(-1) === TASK_FILE || isInOtherTask(place, path)) found.push('task');
  if (names.includes('.git')) found.push('git');
  if (names.some((name, at) => SETTINGS.test(name) || (name === 'hooks' && names[at - 1] === '.github'))) {
    found.push('settings');
  }
  if (names.some((name) => CREDENTIALS.test(name))) found.push('credentials');
  return found;
}

function isInOtherProject(place: Place, path: string): boolean {
  const folder = folderBelow(join(place.root, PROJECTS_DIR), path);
  if (folder === undefined || folder === place.project) return false;
  // A repository that is its own root may keep ordinary code in `project/`.
  return place.project !== place.root || place.exists(join(folder, PROJECT_FILE));
}

function isInOtherTask(place: Place, path: string): boolean {
  const tasks = join(place.project, TASKS_DIR);
  const folder = folderBelow(tasks, path);
  if (folder === undefined || folder === place.task) return false;
  return (
    folder === join(tasks, TASK_TRASH_DIR) ||
    (folder !== path && /[*?{]/.test(folder.slice(tasks.length))) ||
    place.exists(join(folder, TASK_FILE))
  );
}

function folderBelow(dir: string, path: string): string | undefined {
  const [name] = isWithin(dir, path) ? segmentsBelow(dir, path) : [];
  return name === undefined ? undefined : join(dir, name);
}

export function sensitivityLabel(sensitivity: Sensitivity): string {
  switch (sensitivity) {
    case 'outside':
      return t('outside the root');
    case 'project':
      return t('a project file or another project');
    case 'task':
      return t('another task');
    case 'git':
      return t("git's own files");
    case 'settings':
      return t('agent or editor settings');
    case 'credentials':
      return t('credentials');
  }
}
