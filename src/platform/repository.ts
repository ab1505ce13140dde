/** Read-only questions about one of the user's checkouts. */
import { t } from '@vscode/l10n';
import { join, resolve } from 'node:path';
import { Refusal } from '../model/problem';
import { exists, realPath } from '../store/disk';
import { Git, joinWithNul } from './git';

export class Repository {
  readonly git: Git;
  private filterOverrides: Promise<string[]> | undefined;

  private constructor(
    readonly rootDirectory: string,
    readonly gitDirectory: string,
    /** Differs from `gitDirectory` in a linked worktree. */
    readonly commonDirectory: string,
    readonly objectFormat: string,
  ) {
    this.git = new Git(rootDirectory);
  }

  static async findContaining(directory: string): Promise<Repository | undefined> {
    const output = await new Git(directory).query(
      ...['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--show-object-format'],
    );
    const [root, gitDirectory = '', commonDirectory = '', objectFormat = ''] = output.split(/\r?\n/);
    if (!root) return undefined;
    return new Repository(
      realPath(resolve(root)),
      resolve(gitDirectory),
      resolve(realPath(directory), commonDirectory),
      objectFormat,
    );
  }

  /** Returns the repository whose root is exactly `directory`. */
  static async findAt(directory: string): Promise<Repository | undefined> {
    const repository = exists(join(directory, '.git')) ? await Repository.findContaining(directory) : undefined;
    return repository?.rootDirectory === directory ? repository : undefined;
  }

  static async open(directory: string): Promise<Repository> {
    const repository = await Repository.findAt(directory);
    if (!repository) throw new Refusal(t('{0} is not a git repository.', directory));
    return repository;
  }

  get objectDirectory(): string {
    return join(this.commonDirectory, 'objects');
  }

  /** Returns an empty string if `revision` names no object. */
  resolveRevision(revision: string): Promise<string> {
    return this.git.query('rev-parse', '--verify', '--quiet', revision);
  }

  /** Returns an empty string if HEAD is detached. */
  getBranch(): Promise<string> {
    return this.git.query('branch', '--show-current');
  }

  async hasBranch(name: string): Promise<boolean> {
    return (await this.resolveRevision(`refs/heads/${name}`)) !== '';
  }

  /** Returns `name`, or its first numbered form that no branch has. */
  async findFreeBranchName(name: string): Promise<string> {
    for (let number = 1; ; number++) {
      const candidate = number === 1 ? name : `${name}-${number}`;
      if (!(await this.hasBranch(candidate))) return candidate;
    }
  }

  /** Whether `branch` exists and has commits that HEAD lacks. */
  async isUnmerged(branch: string): Promise<boolean> {
    return (await this.git.query('rev-list', '-1', `HEAD..refs/heads/${branch}`)) !== '';
  }

  /** Returns the paths from which git takes programs to run: the hooks directory and the configuration files. */
  async listProgramPaths(): Promise<string[]> {
    const names = ['hooks', 'config', 'config.worktree'];
    const output = await this.git.run(['rev-parse', ...names.flatMap((name) => ['--git-path', name])]);
    return output.split(/\r?\n/).map((path) => realPath(resolve(this.rootDirectory, path)));
  }

  /**
   * Returns the configuration that makes the repository's filters start in its own checkout. In a worktree, a filter such
   * as `./clean.sh` or `python -m name` would run a file that an agent can write. LFS needs the worktree, and runs none.
   */
  getFilterOverrides(): Promise<string[]> {
    const quotedRoot = `'${this.rootDirectory.replaceAll("'", "'\\''")}'`;
    const prefix = `cd ${quotedRoot} || exit; unset GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES; `;
    return (this.filterOverrides ??= this.git
      .list(['config', '-z', '--get-regexp', '^filter\\..*\\.(clean|smudge|process)$'], '', [1])
      .then((entries) =>
        entries.flatMap((entry) => {
          const [, key, command] = /^([^\n]+)\n(.+)$/s.exec(entry) ?? [];
          return key && command && !/^git[ -]lfs /.test(command) ? [`${key}=${prefix}${command}`] : [];
        }),
      ));
  }

  async hasHook(name: string): Promise<boolean> {
    return exists(resolve(this.rootDirectory, await this.git.run(['rev-parse', '--git-path', `hooks/${name}`])));
  }

  /** Returns the directories of all linked worktrees and of the main one, including deleted ones. */
  async listWorktrees(): Promise<string[]> {
    const fields = await this.git.list(['worktree', 'list', '--porcelain', '-z']);
    return fields.flatMap((field) =>
      field.startsWith('worktree ') ? [realPath(resolve(field.slice('worktree '.length)))] : [],
    );
  }

  /** Returns relative paths. A directory that is ignored as a whole is one entry, with a trailing slash. */
  listIgnoredPaths(): Promise<string[]> {
    return this.git.list(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  }

  /** Returns those of `relativePaths` that are ignored and not tracked. */
  async filterIgnored(relativePaths: string[]): Promise<string[]> {
    if (relativePaths.length === 0) return [];
    // "./" keeps a leading colon from being read as pathspec magic. Exit code 1 means that none is ignored.
    const input = joinWithNul(relativePaths.map((path) => `./${path}`));
    return (await this.git.list(['check-ignore', '-z', '--stdin'], input, [1])).map((path) => path.slice(2));
  }

  /** Returns the absolute paths of the changed and untracked files below `directory`. */
  async listDirtyPaths(directory = this.rootDirectory): Promise<string[]> {
    const options = ['--porcelain', '-z', '--no-renames', '--untracked-files=all'];
    const entries = await this.git.list(['--literal-pathspecs', 'status', ...options, '--', directory]);
    return entries.map((entry) => join(this.rootDirectory, entry.slice(3)));
  }

  /** Throws while a commit would conclude, or be dropped by, an operation that the user has begun. */
  async assertNoOperationInProgress(): Promise<void> {
    const hasFile = (name: string): boolean => exists(join(this.gitDirectory, name));
    const hasRef = async (name: string): Promise<boolean> => (await this.resolveRevision(name)) !== '';
    const states = await Promise.all(
      [
        (hasFile('rebase-merge') || hasFile('rebase-apply')) && 'rebase',
        hasFile('BISECT_LOG') && 'bisect',
        hasRef('REVERT_HEAD').then((isSet) => isSet && 'revert'),
        hasRef('CHERRY_PICK_HEAD').then((isSet) => (isSet || hasFile('sequencer')) && 'cherry-pick'),
        this.git
          .query('ls-files', '--unmerged')
          .then((entries) => (entries !== '' || hasFile('MERGE_HEAD')) && 'merge'),
      ].map((state) => Promise.resolve(state)),
    );
    const operation = states.find(Boolean);
    if (operation)
      throw new Refusal(t('{0} is in the middle of a {1}. Finish or abort it first.', this.rootDirectory, operation));
    if (hasFile('index.lock')) throw new Refusal(t('Git is busy: {0} exists.', join(this.gitDirectory, 'index.lock')));
  }
}
