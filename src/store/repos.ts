import { t } from '@vscode/l10n';
import { basename, join, resolve } from 'node:path';
import {
  formatStamped,
  registrySchema,
  repoBindingsSchema,
  type RegisteredRepo,
  type RepoBinding,
} from '../formats/repo-files';
import { isWithin } from '../model/paths';
import { Refusal } from '../model/problem';
import { compareText } from '../model/readiness';
import { WORKTREES_DIR, type Checkouts, type RepoScope, type TaskRepo } from '../model/repos';
import type { Task } from '../model/task';
import type { Catalog } from './catalog';
import type { ChangeSet } from './change-set';
import { exists, listFolder, realPath, unusable } from './disk';
import type { Files } from './files';
import { workDirOf } from './work-records';

const REGISTRY_FILE = 'repos.json';
const BINDINGS_DIR = 'task_repo_bindings';

export interface LinkedWorktree extends RepoBinding {
  /** The name of its task's folder. */
  slug: string;
  dir: string;
}

/** The repositories that are registered in the folder `dir`, by the files in the folder `records`. */
export class RepoRegistry {
  constructor(
    private readonly files: Files,
    readonly dir: string,
    private readonly records: string,
  ) {}

  /** A project's records decide what a run may write, so they are in the config folder. */
  static ofProject(files: Files, projectDir: string): RepoRegistry {
    return new RepoRegistry(files, projectDir, workDirOf(projectDir));
  }

  get repos(): RegisteredRepo[] {
    return exists(this.registryFile) ? this.files.readJson(this.registryFile, registrySchema).repos : [];
  }

  homeOf({ path }: RegisteredRepo): string {
    return realPath(resolve(this.dir, path));
  }

  bindingsOf(slug: string): RepoBinding[] {
    return this.files.readJson(this.bindingsFileOf(slug), repoBindingsSchema).bindings;
  }

  worktreesOf(slug: string): LinkedWorktree[] {
    return this.bindingsOf(slug)
      .filter(({ mode }) => mode === 'worktree')
      .map((binding) => {
        const dir = realPath(resolve(this.dir, binding.checkout_path));
        if (!isWithin(this.dir, dir))
          throw unusable(this.bindingsFileOf(slug), t('{0} is not inside {1}.', binding.checkout_path, this.dir));
        return { ...binding, slug, dir };
      });
  }

  /** Of every task. */
  get worktrees(): LinkedWorktree[] {
    return listFolder(join(this.records, BINDINGS_DIR))
      .filter(({ name }) => name.endsWith('.json') && !name.startsWith('.'))
      .flatMap(({ name }) => this.worktreesOf(basename(name, '.json')));
  }

  /** Every registered repository, as one task sees it. */
  reposFor(slug: string, { repo_scope }: RepoScope): TaskRepo[] {
    const worktrees = repo_scope.length > 0 ? this.worktreesOf(slug) : [];
    return this.repos.map((repo) => {
      const home = this.homeOf(repo);
      const isInScope = repo_scope.length === 0 || repo_scope.includes(repo.id);
      const worktree = isInScope ? worktrees.find(({ repo_id }) => repo_id === repo.id) : undefined;
      return { id: repo.id, home, checkout: worktree?.dir ?? home, isInScope };
    });
  }

  writeRepos(changes: ChangeSet, repos: RegisteredRepo[], now: Date): void {
    const sorted = repos.toSorted((a, b) => compareText(a.id, b.id));
    changes.write(this.registryFile, formatStamped({ repos: sorted }, now));
  }

  writeBindings(changes: ChangeSet, slug: string, bindings: RepoBinding[], now: Date): void {
    const sorted = bindings.toSorted((a, b) => compareText(a.repo_id, b.repo_id));
    changes.write(
      this.bindingsFileOf(slug),
      sorted.length === 0 ? null : formatStamped({ task_slug: slug, bindings: sorted }, now),
    );
  }

  dropBinding(changes: ChangeSet, slug: string, repoId: string, now: Date): void {
    const others = this.bindingsOf(slug).filter(({ repo_id }) => repo_id !== repoId);
    this.writeBindings(changes, slug, others, now);
  }

  private get registryFile(): string {
    return join(this.records, REGISTRY_FILE);
  }

  private bindingsFileOf(slug: string): string {
    return join(this.records, BINDINGS_DIR, `${slug}.json`);
  }
}

export function worktreeInTheWay(task: string, { checkout_path, repo_id }: LinkedWorktree): Refusal {
  const command = `plan-manager repo worktree remove ${task} ${repo_id}`;
  return new Refusal(t('Remove the worktree {0} first: {1}', checkout_path, command));
}

/** For a task that is to leave its folder: its worktrees could no longer be found, or removed. */
export function assertNoWorktree(catalog: Catalog, task: Task): void {
  const [worktree] = worktreesOfTask(catalog, task);
  if (worktree) throw worktreeInTheWay(task.id, worktree);
}

/** `home` is the repository's own checkout. */
export function worktreesOfTask(catalog: Catalog, task: Task): (LinkedWorktree & { home: string })[] {
  const registry = RepoRegistry.ofProject(catalog.files, catalog.projectOf(task).dir);
  const worktrees = registry.worktreesOf(basename(task.dir));
  return registry.repos.flatMap((repo) =>
    worktrees.filter(({ repo_id }) => repo_id === repo.id).map((one) => ({ ...one, home: registry.homeOf(repo) })),
  );
}

export function checkoutsOf(catalog: Catalog, task: Task): Checkouts {
  const registry = RepoRegistry.ofProject(catalog.files, catalog.projectOf(task).dir);
  const repos = registry.reposFor(basename(task.dir), catalog.workOf(task).repos);
  return {
    repos,
    worktrees:
      repos.length === 0 ? [] : [join(registry.dir, WORKTREES_DIR), ...registry.worktrees.map(({ dir }) => dir)],
  };
}
