/** Registering the git repositories below a project's folder. */
import { t } from '@vscode/l10n';
import { basename, join, resolve } from 'node:path';
import * as v from 'valibot';
import type { RegisteredRepo } from '../../formats/repo-files';
import { isWithin, shownFrom } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { repoIdOf, WORKTREES_DIR } from '../../model/repos';
import { aFew } from '../../model/text';
import { utcSecondsOf } from '../../model/time';
import { Repository } from '../../platform/repository';
import { exists, isFolder, listFolder, realPath } from '../../store/disk';
import { worktreeInTheWay } from '../../store/repos';
import { orProblem } from '../../store/scan';
import { flag, line, projectReference, type Flags, type Input, type Optional } from '../inputs';
import { defineOperation, defineQuery } from '../operation';
import type { RepoHolder } from './holders';
import { findHolder } from './lookup';
import { lapseApproval } from './widening';

/** Deep enough for `services/api`. */
const DISCOVERY_DEPTH = 2;
const NOT_SEARCHED = /^(\..*|node_modules|vendor)$/;

const holderInput = (): Optional<{ project: string }> & Flags<'planning'> => ({
  project: v.optional(projectReference()),
  planning: flag(t("Those of the folder's context-task-planning tasks, in .planning/")),
});

export const repoReference = (): Input<string> => line(t("The repository's id"));

export function findRepo({ name, registry }: RepoHolder, id: string): RegisteredRepo {
  const repo = registry.repos.find((candidate) => candidate.id === repoIdOf(id));
  if (!repo) throw new Refusal(t('"{0}" is not a registered repository of {1}.', id, name));
  return repo;
}

function tasksWith(holder: RepoHolder, id: string): string[] {
  return holder.tasks().flatMap(({ name, scope, isOpen }) => (isOpen && scope.repo_scope.includes(id) ? [name] : []));
}

export const listRepos = defineQuery({
  describe: () => t('List the registered repositories, with their tasks and worktrees'),
  input: () => v.object(holderInput()),
  read(catalog, where) {
    const holder = findHolder(catalog, where);
    const { registry } = holder;
    return registry.repos.map((repo) => ({
      id: repo.id,
      path: repo.path,
      exists: exists(join(registry.homeOf(repo), '.git')),
      tasks: tasksWith(holder, repo.id),
      worktrees: registry.worktrees
        .filter(({ repo_id }) => repo_id === repo.id)
        .map(({ slug, checkout_path, branch, dir }) => ({ slug, path: checkout_path, branch, exists: exists(dir) })),
    }));
  },
});

function reposBelow(dir: string, depth: number): string[] {
  return (orProblem([], () => listFolder(dir)) ?? [])
    .filter((entry) => entry.isDirectory() && !NOT_SEARCHED.test(entry.name))
    .map(({ name }) => join(dir, name))
    .flatMap((path) => (exists(join(path, '.git')) ? [path] : depth > 1 ? reposBelow(path, depth - 1) : []));
}

export const discoverRepos = defineQuery({
  describe: () => t('Find the git repositories that could be registered'),
  input: () => v.object(holderInput()),
  read(catalog, where) {
    const { registry } = findHolder(catalog, where);
    const { dir } = registry;
    const known = [...registry.repos.map((repo) => registry.homeOf(repo)), ...registry.worktrees.map((w) => w.dir)];
    return [...(exists(join(dir, '.git')) ? [dir] : []), ...reposBelow(dir, DISCOVERY_DEPTH)]
      .filter((home) => !known.includes(home))
      .map((home) => ({ id: repoIdOf(basename(home)), path: shownFrom(dir, home) }));
  },
});

export const registerRepo = defineOperation({
  describe: () => t('Register a git repository, so that tasks can be limited to it'),
  input: () =>
    v.object({
      path: line(t("The repository's folder, from the project's")),
      id: v.optional(line(t("The repository's id; by default, its folder's name"))),
      ...holderInput(),
    }),
  async propose({ catalog, changes, now }, { path: given, id: wanted, ...where }) {
    const { registry, name } = findHolder(catalog, where);
    const home = realPath(resolve(registry.dir, given));
    if (!isWithin(registry.dir, home)) throw new Refusal(t('{0} is not inside {1}.', given, registry.dir));
    if (!isFolder(home)) throw new Refusal(t('The folder {0} does not exist.', home));
    await Repository.open(home);
    if (
      [join(registry.dir, WORKTREES_DIR), ...registry.worktrees.map(({ dir }) => dir)].some((dir) =>
        isWithin(dir, home),
      )
    )
      throw new Refusal(t("{0} is a task's worktree.", given));
    const repo = { id: repoIdOf(wanted ?? basename(home)), path: shownFrom(registry.dir, home) };
    if (repo.id === '') throw new Refusal(t('An id needs a letter from a to z, or a digit. Give one with --id.'));
    const earlier = registry.repos.find((other) => other.id === repo.id || registry.homeOf(other) === home);
    if (earlier && (earlier.id !== repo.id || registry.homeOf(earlier) !== home))
      throw new Refusal(t('{0} is already registered as "{1}".', earlier.path, earlier.id));
    const entry = {
      ...repo,
      registration_mode: 'manual',
      registered_at: utcSecondsOf(now),
      updated_at: utcSecondsOf(now),
    };
    if (!earlier) registry.writeRepos(changes, [...registry.repos, entry], now);
    return { summary: t('Register {0} as "{1}" in {2}', repo.path, repo.id, name), result: repo };
  },
});

export const unregisterRepo = defineOperation({
  describe: () => t('Unregister a repository. Its files stay'),
  input: () => v.object({ repo: repoReference(), ...holderInput() }),
  propose(context, { repo: wanted, ...where }) {
    const { catalog, changes, now } = context;
    const holder = findHolder(catalog, where);
    const { registry } = holder;
    const repo = findRepo(holder, wanted);
    const { id, path } = repo;
    const users = tasksWith(holder, id);
    if (users.length > 0) throw new Refusal(t('"{0}" is in the scope of {1}.', id, aFew(users)));
    for (const worktree of registry.worktrees.filter(({ repo_id }) => repo_id === id)) {
      const owner = holder.tasks().find(({ slug }) => slug === worktree.slug);
      if (exists(worktree.dir))
        throw owner
          ? worktreeInTheWay(owner.name, worktree)
          : new Refusal(
              t('Remove the worktree {0} first: {1}', worktree.checkout_path, `git worktree remove ${worktree.dir}`),
            );
      registry.dropBinding(changes, worktree.slug, id, now);
    }
    const others = registry.repos.filter((other) => other.id !== id);
    registry.writeRepos(changes, others, now);
    const freed = holder.tasks().filter(({ isOpen, scope }) => isOpen && scope.repo_scope.length > 0);
    return {
      summary: t('Unregister "{0}"', id),
      details: [
        ...(freed.length > 0
          ? [t('A scope will no longer keep {0} out of {1}.', aFew(freed.map(({ name }) => name)), path)]
          : []),
        ...holder.tasks().flatMap((task) => lapseApproval(context, task, [repo])),
      ],
      result: { id, path },
    };
  },
});
