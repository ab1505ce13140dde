/** Gives a worktree what git does not track: included files, dependencies and build output. */
import { cp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isSetupInput, SETUP_INPUT_NAMES } from '../core/toolchains/manifests';
import { getOrCreate } from '../model/maps';
import { shownFrom } from '../model/paths';
import type { Profile } from '../model/profile';
import type { Project } from '../model/project';
import { toAnchoredPattern } from '../platform/working-tree';
import { exists, sha256 } from '../store/disk';
import { Files } from '../store/files';
import { detectedProfile } from '../store/profiles';
import { copyDependencies } from './dependency-copy';
import { ensureRealDirectory } from './links';
import type { Source } from './source';
import { resolveTreePath, splitTreePath } from './tree-paths';
import type { Worktree } from './worktree';

const INCLUDE_FILE = '.worktreeinclude';

/** Lists that cost a scan of the user's checkout, kept for as long as the source is. */
const scans = new WeakMap<Source, Map<string, Promise<string[]>>>();

function memoizeScan(source: Source, key: unknown[], scan: () => Promise<string[]>): Promise<string[]> {
  return getOrCreate(
    getOrCreate(scans, source, () => new Map<string, Promise<string[]>>()),
    JSON.stringify(key),
    scan,
  );
}

/** Copies the ignored files that `.worktreeinclude` or the profile lists. Call it after each reset that cleans. */
export async function copyIncludedFiles(
  worktree: Worktree,
  project: Project,
  profile: Profile | undefined,
): Promise<void> {
  const { source, paths } = worktree;
  const [projectSubtree, projectPath] = splitTreePath(worktree.toTreePath(project.dir));
  for (const name of worktree.subtreeNames) {
    const repository = await source.findRepository(name);
    if (!repository) continue;
    const includeFile = join(repository.rootDirectory, INCLUDE_FILE);
    const options = [
      ...(exists(includeFile) ? [`--exclude-from=${includeFile}`] : []),
      ...(name === projectSubtree ? (profile?.copy ?? []) : []).map(
        (pattern) => `--exclude=${anchorPattern(projectPath, pattern)}`,
      ),
    ];
    if (options.length === 0) continue;
    const files = await memoizeScan(source, [name, options], async () => {
      const matches = await repository.git.list(['ls-files', '-z', '--others', '--ignored', ...options]);
      return repository.filterIgnored(matches.filter((path) => !path.endsWith('/')));
    });
    for (const file of files) {
      const [from, to] = [join(repository.rootDirectory, file), resolveTreePath(paths.directory, `${name}/${file}`)];
      if (exists(to) || !exists(from)) continue;
      ensureRealDirectory(paths.directory, dirname(to));
      await cp(from, to, { verbatimSymlinks: true, preserveTimestamps: true });
    }
  }
}

/** Rewrites a gitignore pattern of the directory `directory` for the root of its repository. */
function anchorPattern(directory: string, pattern: string): string {
  if (directory === '') return pattern;
  const [, negation = '', body = ''] = /^(!?)(.*)$/s.exec(pattern) ?? [];
  return `${negation}${toAnchoredPattern(directory)}/${/\/./.test(body) ? body.replace(/^\//, '') : `**/${body}`}`;
}

/** Installs a project's dependencies, unless the slot has them. Returns the result of `setup` if that had to run. */
export async function installDependencies<Result extends { passed: boolean }>(
  worktree: Worktree,
  project: Project,
  profile: Profile | undefined,
  runCommand: (command: string) => Promise<Result>,
): Promise<Result | undefined> {
  const { slot, source } = worktree;
  const setupCommand = profile?.commands.setup ?? '';
  const key = shownFrom(source.root, project.dir);
  const isFirstUse = !slot.record.hasCopiedDependencies;
  const isCopied = isFirstUse && (await copyDependencyDirectories(worktree));
  // A command of the user's own may do more than install what the lock file lists.
  const isCopyCurrent =
    isCopied && (!profile?.custom || setupCommand === detectedProfile(new Files(), project.dir).commands.setup);
  if (setupCommand === '') return undefined;
  const digest = await digestSetupInputs(worktree, setupCommand);
  if (slot.record.setupDigests[key] === digest) return undefined;

  // Whatever a failed or killed setup leaves must not pass for any earlier state.
  slot.update({
    setupDigests: Object.fromEntries(Object.entries(slot.record.setupDigests).filter(([other]) => other !== key)),
    size: null,
  });
  const result = isCopyCurrent ? undefined : await runCommand(setupCommand);
  const created = result ? (await worktree.listUntrackedPaths()).filter((path) => !isSetupInput(basename(path))) : [];
  slot.update({
    setupPaths: [...slot.record.setupPaths, ...created],
    setupDigests: { ...slot.record.setupDigests, ...(result?.passed === false ? {} : { [key]: digest }) },
  });
  return result;
}

async function copyDependencyDirectories(worktree: Worktree): Promise<boolean> {
  const { source, paths } = worktree;
  const results: boolean[] = [];
  for (const name of worktree.subtreeNames) {
    const repository = await source.findRepository(name);
    if (!repository) continue;
    const directories = await memoizeScan(source, [name], async () =>
      (await repository.listIgnoredPaths()).flatMap((path) => (path.endsWith('/') ? [path.slice(0, -1)] : [])),
    );
    results.push(await copyDependencies(repository.rootDirectory, resolveTreePath(paths.directory, name), directories));
  }
  worktree.slot.update({ hasCopiedDependencies: true });
  return results.length > 0 && results.every(Boolean);
}

async function digestSetupInputs(worktree: Worktree, setupCommand: string): Promise<string> {
  const pathspecs = SETUP_INPUT_NAMES.map((name) => `:(glob)**/${name}`);
  const listings = [setupCommand];
  for (const name of worktree.subtreeNames)
    listings.push(await (await worktree.openWorkingTree(name)).git.run(['ls-files', '--stage', '--', ...pathspecs]));
  return sha256(listings.join('\0'));
}
