/** Copies `node_modules` directories from the user's checkout into a worktree. */
import { constants, type Dirent } from 'node:fs';
import * as fs from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { INSTALL_RECORD_FORMATS } from '../core/toolchains/installed-packages';
import { parseNodeManifest } from '../core/toolchains/node-manifest';
import { isWithin, segmentsBelow } from '../model/paths';
import { errorCode } from '../model/problem';
import { getPnpmStoreDirectory } from './toolchain-environment';

const MODULES = 'node_modules';
const STAGING_DIRECTORY_NAME = '.plan-manager-dependencies';
const MAX_CONCURRENT_OPERATIONS = 16;

/** Caches inside `node_modules`. They describe the user's sources, and tools recreate them. */
const CACHE_NAMES = new Set(['.cache', '.tmp', '.vite', '.vite-temp', '.vitest', '.pnpm-store']);
/** Hidden directories inside `node_modules` that hold packages. All other hidden entries there are generated. */
const VIRTUAL_STORE_NAMES = new Set(['.pnpm', '.bun', '.store']);
/** Manifests of the toolchains whose setup no copy replaces. */
const OTHER_MANIFEST_PATTERN = /^(pyproject\.toml|setup\.py|.*requirements.*\.txt|Cargo\.lock|go\.sum)$/;
const INSTALL_SCRIPT_NAMES = ['preinstall', 'install', 'postinstall', 'prepare'];
/** These install git hooks, which a worktree does not need. */
const HOOK_INSTALLER_PATTERN = /^(husky|simple-git-hooks|lefthook)( install)?$/;

interface CopyContext {
  sourceRoot: string;
  targetRoot: string;
  stagingRoot: string;
  /** Matches the source root in a generated file. */
  sourceRootPattern: RegExp;
}

interface Entry {
  /** Relative to the root of the traversal. */
  path: string;
  dirent: Dirent;
}

class NotRelocatableError extends Error {}

/**
 * Copies the relocatable directories among `ignoredDirectories` (relative to `sourceRoot`) into `targetRoot`.
 * Returns true only if they match every manifest and lock file in `targetRoot`, so that installing would add nothing.
 * Copies nothing, and returns false, if a package links outside `sourceRoot` or a file cannot be copied.
 */
export async function copyDependencies(
  sourceRoot: string,
  targetRoot: string,
  ignoredDirectories: string[],
): Promise<boolean> {
  const [source, target] = await Promise.all([fs.realpath(sourceRoot), fs.realpath(targetRoot)]);
  const rootAlternatives = [source, resolve(sourceRoot)].map((root) => root.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const context: CopyContext = {
    sourceRoot: source,
    targetRoot: target,
    stagingRoot: join(target, STAGING_DIRECTORY_NAME),
    sourceRootPattern: new RegExp(`(?<![\\w.-])(?:${rootAlternatives.join('|')})(?=[/\\\\"':]|$)`, 'gm'),
  };
  await removeRecursively(context.stagingRoot);
  try {
    const directories = await selectDirectories(context, ignoredDirectories);
    if (directories.length === 0) return false;
    await stageDirectories(context, directories);
    // Deepest first: the install record is in the outermost directory, so it appears only once the others exist.
    for (const directory of directories.toSorted((a, b) => b.length - a.length))
      await fs.rename(join(context.stagingRoot, directory), join(target, directory));
    if (await isInstallComplete(target)) return true;
    // pnpm would trust this file and skip the install, with the project's own install scripts.
    for (const directory of directories)
      await fs.rm(join(target, directory, '.pnpm-workspace-state-v1.json'), { force: true });
    return false;
  } catch (error) {
    // The copy is an optimization. If the cause persists, as a full disk does, setup reports it.
    if (error instanceof NotRelocatableError || errorCode(error) !== undefined) return false;
    throw error;
  } finally {
    await removeRecursively(context.stagingRoot);
  }
}

/** Returns the `node_modules` directories whose parent directory exists in the target. */
async function selectDirectories({ sourceRoot, targetRoot }: CopyContext, candidates: string[]): Promise<string[]> {
  const directories: string[] = [];
  for (const directory of new Set(candidates.map((candidate) => join(candidate)))) {
    if (basename(directory) !== MODULES || directory.split(sep).slice(0, -1).includes(MODULES)) continue;
    const targetParent = dirname(join(targetRoot, directory));
    if (!isWithin(targetRoot, targetParent) || (await findRealPath(targetParent)) !== targetParent) continue;
    const source = join(sourceRoot, directory);
    // On Windows, pnpm's shims spell each path in several forms.
    const isUnsupported = process.platform === 'win32' && (await pathExists(join(source, '.modules.yaml')));
    if (isUnsupported || !(await fs.lstat(source)).isDirectory() || (await pathExists(join(targetRoot, directory))))
      throw new NotRelocatableError();
    directories.push(directory);
  }
  return directories;
}

async function stageDirectories(context: CopyContext, directories: string[]): Promise<void> {
  const { sourceRoot, stagingRoot } = context;
  await fs.mkdir(stagingRoot);
  // Keeps a partial copy out of snapshots if this process is killed.
  await fs.writeFile(join(stagingRoot, '.gitignore'), '*\n');
  for (const directory of directories) await fs.mkdir(join(stagingRoot, directory), { recursive: true });
  await traverse(sourceRoot, directories, async ({ path, dirent }) => {
    if (CACHE_NAMES.has(dirent.name) && basename(dirname(path)) === MODULES) return false;
    const [source, destination] = [join(sourceRoot, path), join(stagingRoot, path)];
    if (dirent.isDirectory()) await fs.mkdir(destination);
    else if (dirent.isSymbolicLink()) await copySymlink(context, path);
    else if (dirent.isFile()) {
      await fs.copyFile(source, destination, constants.COPYFILE_FICLONE);
      if (isGeneratedFile(path)) await relocateFile(context, destination);
    }
    return true;
  });
}

/** Whether `path` is a shim, a state file or generated code, such as `.bin/tsc`, `.modules.yaml` or `.prisma/…`. */
function isGeneratedFile(path: string): boolean {
  const segments = path.split(sep);
  const name = segments[segments.lastIndexOf(MODULES) + 1] ?? '';
  return name.startsWith('.') && !VIRTUAL_STORE_NAMES.has(name);
}

/** Replaces the source root with the target root in a text file. */
async function relocateFile({ sourceRootPattern, targetRoot }: CopyContext, file: string): Promise<void> {
  const bytes = await fs.readFile(file);
  if (bytes.includes(0)) return;
  const original = bytes.toString();
  let text = original.replace(sourceRootPattern, () => targetRoot);
  // pnpm refuses to modify a node_modules that records a store other than the configured one.
  if (basename(file) === '.modules.yaml')
    text = text.replace(
      /^( *"?storeDir"?: ).*\/(v\d+)["']?(,?)$/m,
      (_, key: string, version: string, comma: string) =>
        key + JSON.stringify(join(getPnpmStoreDirectory(), version)) + comma,
    );
  if (text !== original) await fs.writeFile(file, text);
}

async function copySymlink({ sourceRoot, targetRoot, stagingRoot }: CopyContext, path: string): Promise<void> {
  const link = join(sourceRoot, path);
  const linkText = await fs.readlink(link);
  let referent = resolve(dirname(link), linkText);
  // An external path can lead back into the checkout through another symlink.
  if (!isWithin(sourceRoot, referent)) referent = (await findRealPath(referent)) ?? referent;
  let relocatedText: string;
  if (isWithin(sourceRoot, referent)) relocatedText = relative(dirname(link), referent) || '.';
  // node-gyp links to the system's Python. An external directory is a package from `npm link` or a global store.
  else if (isAbsolute(linkText) && (await fs.stat(referent)).isFile()) relocatedText = referent;
  else throw new NotRelocatableError();
  // A junction needs no privilege on Windows, but its target must be absolute.
  if (process.platform === 'win32' && (await fs.stat(link)).isDirectory())
    await fs.symlink(resolve(targetRoot, dirname(path), relocatedText), join(stagingRoot, path), 'junction');
  else await fs.symlink(relocatedText, join(stagingRoot, path));
}

/** Whether every lock file and manifest below `root` is satisfied by the installed packages. */
async function isInstallComplete(root: string): Promise<boolean> {
  const files: string[] = [];
  await traverse(root, [''], ({ path, dirent }) => {
    if (!dirent.isDirectory()) files.push(join(root, path));
    return Promise.resolve(dirent.name !== MODULES && !dirent.name.startsWith('.'));
  });
  if (files.some((file) => OTHER_MANIFEST_PATTERN.test(basename(file)))) return false;

  const lockFiles = files.filter((file) => INSTALL_RECORD_FORMATS.has(basename(file)));
  for (const lockFile of lockFiles) {
    const format = INSTALL_RECORD_FORMATS.get(basename(lockFile));
    if (!format) return false;
    const record = await readTextOrEmpty(join(dirname(lockFile), MODULES, format.recordPath));
    if (!format.isCurrent(await readTextOrEmpty(lockFile), record)) return false;
  }
  const installRoots = lockFiles.map((file) => dirname(file)).sort((a, b) => b.length - a.length);
  for (const manifestFile of files.filter((file) => basename(file) === 'package.json')) {
    const installRoot = installRoots.find((directory) => isWithin(directory, manifestFile));
    if (installRoot === undefined || !(await isManifestSatisfied(manifestFile, installRoot))) return false;
  }
  return lockFiles.length > 0;
}

async function isManifestSatisfied(manifestFile: string, installRoot: string): Promise<boolean> {
  const { scripts, dependencies, devDependencies } = parseNodeManifest(await readTextOrEmpty(manifestFile));
  // An install script can generate files outside node_modules.
  if (INSTALL_SCRIPT_NAMES.some((name) => scripts[name] && !HOOK_INSTALLER_PATTERN.test(scripts[name]))) return false;
  const segments = segmentsBelow(installRoot, dirname(manifestFile));
  const searchPath = [installRoot, ...segments.map((_, index) => join(installRoot, ...segments.slice(0, index + 1)))];
  for (const name of Object.keys({ ...dependencies, ...devDependencies })) {
    const locations = await Promise.all(searchPath.map((directory) => findRealPath(join(directory, MODULES, name))));
    if (locations.every((location) => location === undefined)) return false;
  }
  return true;
}

/** Calls `visit` for each entry below `directories`, parents first. It descends where `visit` returns true. */
async function traverse(root: string, directories: string[], visit: (entry: Entry) => Promise<boolean>): Promise<void> {
  for (let level = directories; level.length > 0;) {
    const entries: Entry[] = [];
    await forEachConcurrently(level, async (directory) => {
      for (const dirent of await fs.readdir(join(root, directory), { withFileTypes: true }))
        entries.push({ path: join(directory, dirent.name), dirent });
    });
    const subdirectories: string[] = [];
    await forEachConcurrently(entries, async (entry) => {
      if ((await visit(entry)) && entry.dirent.isDirectory()) subdirectories.push(entry.path);
    });
    level = subdirectories;
  }
}

/** After a failure it starts no more calls, and rejects only when none is in progress, so that cleanup cannot race. */
async function forEachConcurrently<Item>(items: Item[], action: (item: Item) => Promise<void>): Promise<void> {
  const iterator = items.values();
  const errors: unknown[] = [];
  const runWorker = async (): Promise<void> => {
    for (const item of iterator) {
      if (errors.length > 0) return;
      await action(item).catch((error: unknown) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENT_OPERATIONS }, runWorker));
  if (errors.length > 0) throw errors[0];
}

function findRealPath(path: string): Promise<string | undefined> {
  return fs.realpath(path).catch(() => undefined);
}

function pathExists(path: string): Promise<boolean> {
  return fs.lstat(path).then(
    () => true,
    () => false,
  );
}

function readTextOrEmpty(path: string): Promise<string> {
  return fs.readFile(path, 'utf8').catch(() => '');
}

function removeRecursively(path: string): Promise<void> {
  return fs.rm(path, { recursive: true, force: true });
}
