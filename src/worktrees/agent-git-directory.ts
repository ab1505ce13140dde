/** The `.git` of a worktree. It is for the agent and the user alone: Plan Manager's own git calls never read it. */
import { rmSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { getOrCreate } from '../model/maps';
import { Git } from '../platform/git';
import { formatGitConfig, initializeGitDirectory, type ObjectStore } from '../platform/object-store';
import type { Repository } from '../platform/repository';
import { copyIndex } from '../platform/working-tree';
import { exists, listFolder, makeFolder, namesIn, readText, statOf } from '../store/disk';
import { orProblem } from '../store/scan';
import { ensureRealDirectory } from './links';

/** The commits made here are discarded, so they need no identity or signature of the user's. */
const EXTRA_CONFIG = [
  '\tlogallrefupdates = true',
  '[user]\n\tname = Plan Manager\n\temail = plan-manager@localhost',
  '[commit]\n\tgpgSign = false',
  '[diff]\n\tignoreSubmodules = all',
  '[gc]\n\tauto = 0\n',
].join('\n');
/** Entries through which git would run a program, or use another git directory. */
const PROGRAM_ENTRIES = ['config', 'config.worktree', 'commondir', 'hooks'];

/** What a worktree's git directory takes from the user's repository. */
export interface History {
  head: string;
  packedRefs: string;
}

const histories = new WeakMap<Repository, Promise<History>>();

/** The result is cached, so that all worktrees of one source get the same refs. */
export function getHistory(repository: Repository): Promise<History> {
  return getOrCreate(histories, repository, () => readHistory(repository));
}

async function readHistory(repository: Repository): Promise<History> {
  const [head, packedRefs] = await Promise.all([
    repository.resolveRevision('HEAD'),
    repository.git.run([
      'for-each-ref',
      '--format=%(objectname) %(refname)',
      'refs/heads',
      'refs/remotes',
      'refs/tags',
    ]),
  ]);
  return { head, packedRefs };
}

export interface GitDirectoryOptions {
  directory: string;
  repository: Repository;
  history: History;
  store: ObjectStore;
  /** The tree of HEAD, so that `git status` shows the task's own changes. */
  baseTree: string;
  indexFile: string;
  excludes: string[];
  /** Keeps the commits, branches and stashes that were made in the earlier `.git`. */
  keepsRefs: boolean;
}

/** Replaces the `.git` of `directory` with one that shares the user's history and none of the user's configuration. Returns its HEAD commit. */
export async function createAgentGitDirectory(options: GitDirectoryOptions): Promise<string> {
  const { directory, repository, history, store } = options;
  const gitDirectory = join(directory, '.git');
  function writeEntry(name: string, lines: string[]): void {
    const text = lines.filter(Boolean).map((line) => `${line}\n`);
    rmSync(join(gitDirectory, name), { recursive: true, force: true });
    writeFileSync(join(gitDirectory, name), text.join(''), { flag: 'wx' });
  }

  if (options.keepsRefs) await clearAllButRefs(directory);
  else await rm(gitDirectory, { recursive: true, force: true });
  initializeGitDirectory(gitDirectory, store.objectFormat, EXTRA_CONFIG);
  writeEntry('objects/info/alternates', [repository.objectDirectory, store.objectDirectory]);
  writeEntry('info/exclude', [
    readText(join(repository.commonDirectory, 'info', 'exclude')) ?? '',
    ...options.excludes,
  ]);
  const shallow = readText(join(repository.commonDirectory, 'shallow'));
  if (shallow) writeEntry('shallow', [shallow.trim()]);
  const [commit] = await Promise.all([
    new Git(directory, { env: { GIT_DIR: gitDirectory } }).run(
      ['commit-tree', ...(history.head ? ['-p', history.head] : []), options.baseTree],
      'Start of the task\n',
    ),
    copyIndex(options.indexFile, join(gitDirectory, 'index')),
  ]);
  writeEntry('packed-refs', [history.packedRefs]);
  const branch = getStartBranch(commit);
  makeFolder(join(gitDirectory, 'refs', 'heads'));
  writeEntry(branch, [commit]);
  writeEntry('HEAD', [`ref: ${branch}`]);
  return commit;
}

/** Not a name that one of the user's branches can be below, as `task/x` is below `task`. */
const getStartBranch = (commit: string): string => `refs/heads/plan-manager-${commit.slice(0, 8)}`;

/** Whether HEAD is as `createAgentGitDirectory` left it. */
export function isAtStartCommit(directory: string, commit: string): boolean {
  const readEntry = (name: string): string | undefined =>
    orProblem([], () => readText(join(directory, '.git', name)))?.trim();
  return readEntry('HEAD') === `ref: ${getStartBranch(commit)}` && readEntry(getStartBranch(commit)) === commit;
}

/** Also removes each symlink through which a later write to the git directory could leave it. */
async function clearAllButRefs(directory: string): Promise<void> {
  const gitDirectory = join(directory, '.git');
  for (const name of ['objects', 'refs/heads']) ensureRealDirectory(directory, join(gitDirectory, name));
  const removed = [
    ...namesIn(gitDirectory).filter((name) => !['objects', 'refs', 'logs'].includes(name)),
    ...listFolder(join(gitDirectory, 'objects')).flatMap((entry) =>
      entry.isDirectory() ? [] : [`objects/${entry.name}`],
    ),
  ];
  for (const name of removed) await rm(join(gitDirectory, name), { recursive: true, force: true });
}

export function hasStash(directory: string): boolean {
  return exists(join(directory, '.git', 'refs', 'stash'));
}

/** Removes what would make git run a program of the agent's, for whoever runs git here outside the sandbox. */
export function sanitizeAgentGitDirectory(directory: string, objectFormat: string): void {
  const gitDirectory = join(directory, '.git');
  if (!statOf(gitDirectory)?.isDirectory()) {
    rmSync(gitDirectory, { force: true });
    return;
  }
  for (const name of PROGRAM_ENTRIES) rmSync(join(gitDirectory, name), { recursive: true, force: true });
  writeFileSync(join(gitDirectory, 'config'), formatGitConfig(objectFormat, EXTRA_CONFIG), { flag: 'wx' });
}
