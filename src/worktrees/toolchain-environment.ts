/** Environment variables and package caches for the toolchains of a worktree. */
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { parseNodeManifest } from '../core/toolchains/node-manifest';
import { PACKAGE_CACHE_GROUPS, PNPM_STORES } from '../model/scratch';
import { exists, isFolder, listFolder, namesIn, readText, realPath } from '../store/disk';
import { listDirectoriesToRepositoryTop } from '../store/profiles';
import { orProblem } from '../store/scan';

/** Registered repositories and packages are usually at most two levels below the project directory. */
const MAX_SEARCH_DEPTH = 2;
const MAX_DIRECTORIES_PER_LEVEL = 64;
const PYTHON_MANIFESTS = ['pyproject.toml', 'setup.py', 'requirements.txt'];

/** The lock file that the `packageManager` field implies, even if the project has none. */
const IMPLIED_LOCK_FILES = new Map([
  ['pnpm', 'pnpm-lock.yaml'],
  ['yarn', 'yarn.lock'],
  ['bun', 'bun.lock'],
]);

/** Variables that relocate a directory of the home directory. */
const LOCATION_VARIABLES = new Map([
  ['.cache', 'XDG_CACHE_HOME'],
  ['.cargo', 'CARGO_HOME'],
  ['.bun', 'BUN_INSTALL'],
  ['.gradle', 'GRADLE_USER_HOME'],
  ['go', 'GOPATH'],
]);

/** Returns the entry names of `workingDirectory`, its ancestors in the repository, and its nearest subdirectories. */
export function collectEntryNames(workingDirectory: string): Set<string> {
  const ancestors = listDirectoriesToRepositoryTop(workingDirectory).slice(1);
  const names = new Set(ancestors.flatMap((directory) => orProblem([], () => namesIn(directory)) ?? []));
  for (const directory of [workingDirectory, ...ancestors]) {
    const { packageManager } = parseNodeManifest(orProblem([], () => readText(join(directory, 'package.json'))) ?? '');
    const lockFile = IMPLIED_LOCK_FILES.get(packageManager.replace(/@.*/, ''));
    if (lockFile !== undefined) names.add(lockFile);
  }
  let directories = [workingDirectory];
  for (let depth = 0; depth <= MAX_SEARCH_DEPTH; depth++) {
    directories = directories.slice(0, MAX_DIRECTORIES_PER_LEVEL).flatMap((directory) => {
      const entries = orProblem([], () => listFolder(directory)) ?? [];
      for (const { name } of entries) names.add(name);
      return entries
        .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
        .map(({ name }) => join(directory, name));
    });
  }
  return names;
}

/** Returns the pnpm store that is writable in the sandbox, without the version directory that pnpm appends. */
export function getPnpmStoreDirectory(): string {
  return realPath(join(homedir(), process.platform === 'darwin' ? PNPM_STORES.darwin : PNPM_STORES.linux));
}

/**
 * Returns the absolute paths of the caches that the toolchains with the entry `names` write. A tool cannot create them
 * in a read-only home directory. Variables such as `CARGO_HOME` can move them away from `PACKAGE_CACHES`.
 */
export function listPackageCacheDirectories(names: Set<string>): string[] {
  const otherPnpmStore = process.platform === 'darwin' ? PNPM_STORES.linux : PNPM_STORES.darwin;
  return PACKAGE_CACHE_GROUPS.filter(({ markers }) => !markers || markers.some((marker) => names.has(marker)))
    .flatMap(({ directories }) => directories)
    .filter((path) => path !== otherPnpmStore && (process.platform === 'darwin' || !path.startsWith('Library/')))
    .map((path) => {
      const [firstSegment = '', ...segments] = path.split('/');
      const variable = LOCATION_VARIABLES.get(firstSegment);
      const location = (variable && process.env[variable]?.split(delimiter)[0]) ?? '';
      return realPath(isAbsolute(location) ? join(location, ...segments) : join(homedir(), path));
    });
}

/** Returns the variables to set for a process in `workingDirectory`. The result changes once setup creates `.venv`. */
export function getToolchainEnvironment(
  workingDirectory: string,
  names = collectEntryNames(workingDirectory),
): Record<string, string> {
  const directories = listDirectoriesToRepositoryTop(workingDirectory);
  const environment: Record<string, string> = {};
  if (names.has('package.json')) environment.COREPACK_ENABLE_DOWNLOAD_PROMPT = '0';
  if (process.platform !== 'win32' && (names.has('pnpm-lock.yaml') || names.has('pnpm-workspace.yaml'))) {
    // pnpm cannot hard-link across bind mounts, and would then create another store inside the worktree.
    // pnpm 10 reads only the first variable, and later versions only the second.
    environment.npm_config_store_dir = environment.pnpm_config_store_dir = getPnpmStoreDirectory();
    // Since pnpm 11, `pnpm run` installs first by default, so a check could write the lock file.
    environment.pnpm_config_verify_deps_before_run = 'false';
  }
  // An inherited value points outside the worktree, where it is read-only or shared with the user's builds.
  if (process.env.CARGO_TARGET_DIR) {
    const root = directories.findLast((directory) => exists(join(directory, 'Cargo.toml'))) ?? workingDirectory;
    environment.CARGO_TARGET_DIR = join(root, 'target');
  }
  if (PYTHON_MANIFESTS.some((name) => names.has(name)))
    Object.assign(environment, {
      UV_PROJECT_ENVIRONMENT: '.venv',
      UV_LINK_MODE: 'copy',
      POETRY_VIRTUALENVS_IN_PROJECT: 'true',
    });
  return { ...environment, ...getPythonEnvironment(workingDirectory, directories) };
}

function getPythonEnvironment(workingDirectory: string, directories: string[]): Record<string, string> {
  const binName = process.platform === 'win32' ? 'Scripts' : 'bin';
  const { PATH: inheritedPath, PYTHONPATH: inheritedPythonPath, VIRTUAL_ENV: activatedEnvironment } = process.env;
  const virtualEnvironment = directories
    .map((directory) => join(directory, '.venv'))
    .find((directory) => exists(join(directory, 'pyvenv.cfg')));
  if (virtualEnvironment !== undefined) {
    // The activated environment's programs import the user's checkout, so they must not be a fallback either.
    const activatedBin = activatedEnvironment && resolve(activatedEnvironment, binName);
    const searchPath = (inheritedPath?.split(delimiter) ?? []).filter((entry) => resolve(entry) !== activatedBin);
    return {
      VIRTUAL_ENV: virtualEnvironment,
      PATH: [join(virtualEnvironment, binName), ...searchPath].join(delimiter),
    };
  }
  if (!PYTHON_MANIFESTS.some((name) => exists(join(workingDirectory, name)))) return {};
  // Without a virtual environment, the worktree's sources must precede an editable install of the user's checkout.
  const sourceDirectory = join(workingDirectory, 'src');
  const importRoot =
    isFolder(sourceDirectory) && !exists(join(sourceDirectory, '__init__.py')) ? sourceDirectory : workingDirectory;
  return {
    PATH: [join(workingDirectory, '.venv', binName), inheritedPath].filter(Boolean).join(delimiter),
    ...(activatedEnvironment && { PYTHONPATH: [importRoot, inheritedPythonPath].filter(Boolean).join(delimiter) }),
  };
}
