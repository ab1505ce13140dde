/** A linked git worktree of one repository, on a branch of its own. Runs copy it, and accepting commits in it. */
import { t } from '@vscode/l10n';
import { rmdirSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import * as v from 'valibot';
import { isWithin, shownFrom, TASKS_DIR } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { workFolderOf, WORKTREES_DIR, worktreeSlugOf } from '../../model/repos';
import { isAlwaysScratch } from '../../model/scratch';
import { aFew } from '../../model/text';
import { utcSecondsOf } from '../../model/time';
import { Repository } from '../../platform/repository';
import { exists, listFolder, realPath, statOf } from '../../store/disk';
import { worktreeInTheWay } from '../../store/repos';
import { findSourceRoot } from '../../worktrees/isolation';
import { flag, line, taskReference } from '../inputs';
import { change, defineOperation, toolEffect, type Context, type Effect } from '../operation';
import { noteBranches } from '../work-edits';
import { assertUnshared, reposOf } from './checkouts';
import type { RepoTask } from './holders';
import { findRepoTask, repoTaskToEdit } from './lookup';
import { findRepo, repoReference } from './registry';
import { lapseApproval } from './widening';

interface WorktreeWish {
  repo: string;
  branch?: string | undefined;
  base?: string | undefined;
  path?: string | undefined;
}

interface PlannedWorktree {
  result: { task: string; repo: string; path: string; branch: string };
  dir: string;
  details: string[];
  /** What git has to do first. A worktree that is already there is taken up as it is. */
  making: Effect[];
  /** Puts it on record, given the task as it is by then. */
  record(context: Context, task: RepoTask): void;
}

async function planWorktree(task: RepoTask, wish: WorktreeWish): Promise<PlannedWorktree> {
  const { registry } = task.holder;
  const repo = findRepo(task.holder, wish.repo);
  const home = registry.homeOf(repo);
  const repository = await Repository.open(home);
  const inner = registry.repos.find((other) => other.id !== repo.id && isWithin(home, registry.homeOf(other)));
  if (inner) throw new Refusal(t('A worktree of "{0}" would lack "{1}", which lies inside it.', repo.id, inner.id));
  const earlier = registry.worktreesOf(task.slug).find(({ repo_id }) => repo_id === repo.id);
  const dir = wish.path === undefined && earlier ? earlier.dir : folderFor(task, repo.id, home, wish.path);
  if (earlier && earlier.dir !== dir) throw worktreeInTheWay(task.name, earlier);

  const isThere = exists(join(dir, '.git')) && (await repository.listWorktrees()).includes(dir);
  if (!isThere && listFolder(dir).length > 0) throw new Refusal(t('{0} already exists, and is left alone.', dir));
  const branch = isThere
    ? await (await Repository.open(dir)).getBranch()
    : (wish.branch ?? (earlier?.branch || `task/${worktreeSlugOf(task.slug)}`));
  if (isThere && wish.branch !== undefined && wish.branch !== branch)
    throw new Refusal(t('{0} is on the branch {1}. Switch it there, with git.', dir, branch || 'HEAD'));
  const isOld = await repository.hasBranch(branch);
  if (isOld && wish.base !== undefined && wish.base !== earlier?.base_branch)
    throw new Refusal(t('The branch {0} already exists, so --base cannot apply. Give another --branch.', branch));
  const base = wish.base ?? (earlier?.base_branch || (await repository.getBranch()) || 'HEAD');
  const path = shownFrom(registry.dir, dir);
  return {
    result: { task: task.name, repo: repo.id, path, branch },
    dir,
    details: isOld && !earlier ? [t('The branch {0} already exists, and is taken as it is.', branch)] : [],
    making: isThere ? [] : await making(repository, dir, branch, base),
    record(context, current) {
      const { changes, now } = context;
      const { repo_scope, primary_repo } = current.scope;
      if (!repo_scope.includes(repo.id))
        current.setScope(context, { repo_scope: [...repo_scope, repo.id], primary_repo: primary_repo || repo.id });
      const records = current.holder.registry;
      const others = records.bindingsOf(task.slug).filter(({ repo_id }) => repo_id !== repo.id);
      const binding = { repo_id: repo.id, mode: 'worktree', checkout_path: path, branch, base_branch: base };
      records.writeBindings(changes, task.slug, [...others, { ...binding, updated_at: utcSecondsOf(now) }], now);
      const ignoring = join(registry.dir, WORKTREES_DIR, '.gitignore');
      if (!exists(ignoring) && exists(join(findSourceRoot(registry.dir), '.git'))) changes.write(ignoring, '*\n');
    },
  };
}

function folderFor(
  { holder: { registry }, slug }: RepoTask,
  id: string,
  home: string,
  given: string | undefined,
): string {
  const workFolder = workFolderOf(registry.dir, slug);
  const dir = realPath(given === undefined ? join(workFolder, id) : resolve(registry.dir, given));
  if (dir === registry.dir || !isWithin(registry.dir, dir))
    throw new Refusal(t('{0} is not inside {1}.', given ?? dir, registry.dir));
  const taken = [
    ...[TASKS_DIR, '.git', '.planning'].map((name) => join(registry.dir, name)),
    ...registry.repos.map((repo) => registry.homeOf(repo)).filter((other) => other !== registry.dir),
    ...registry.worktrees.filter((other) => other.slug !== slug || other.repo_id !== id).map((other) => other.dir),
  ];
  // In the work folder, its name would hide the project's own entry of that name.
  const twin = join(registry.dir, basename(dir));
  const hides = isWithin(workFolder, dir) && home !== registry.dir && twin !== home && exists(twin);
  const obstacle = hides ? twin : taken.find((other) => isWithin(other, dir) || isWithin(dir, other));
  if (obstacle !== undefined)
    throw new Refusal(t('A worktree at {0} would clash with {1}. Give another --path.', dir, obstacle));
  return dir;
}

async function making(repository: Repository, dir: string, branch: string, base: string): Promise<Effect[]> {
  if (branch.startsWith('-') || (await repository.git.query('check-ref-format', '--branch', branch)) !== branch)
    throw new Refusal(t('"{0}" cannot name a branch.', branch));
  const isNew = !(await repository.hasBranch(branch));
  if (isNew && (base.startsWith('-') || (await repository.resolveRevision(`${base}^{commit}`)) === ''))
    throw new Refusal(t('{0} has no commit "{1}" to start from.', repository.rootDirectory, base));
  const git = (...args: string[]): Effect =>
    toolEffect({ command: ['git', 'worktree', ...args], cwd: repository.rootDirectory });
  return [
    // Git still lists one whose folder was deleted by hand.
    ...((await repository.listWorktrees()).includes(dir) ? [git('remove', dir)] : []),
    isNew ? git('add', '--no-track', '-b', branch, dir, base) : git('add', dir, branch),
  ];
}

/** The record follows git's part, so that a failure there leaves none. */
function thenRecord({ catalog }: Context, id: string, edit: (context: Context, task: RepoTask) => void): Effect {
  return {
    run: () => change({ root: catalog.root, actor: 'person' }, (later) => edit(later, findRepoTask(later.catalog, id))),
  };
}

export const addWorktree = defineOperation({
  describe: () => t('Give a task a worktree of one repository'),
  input: () =>
    v.object({
      id: taskReference(),
      repo: repoReference(),
      branch: v.optional(line(t('Its branch; by default, task/<slug>'))),
      base: v.optional(line(t('What a new branch starts from; by default, the current one'))),
      path: v.optional(line(t('Its folder; by default, .worktrees/<slug>/<repo>'))),
    }),
  async propose(context, { id, ...wish }) {
    const task = repoTaskToEdit(context.catalog, id);
    // Adding one again that was deleted changes nothing about where the task's changes go.
    const repoId = findRepo(task.holder, wish.repo).id;
    if (!task.holder.registry.worktreesOf(task.slug).some(({ repo_id }) => repo_id === repoId)) task.assertMayLeave();
    const planned = await planWorktree(task, wish);
    const { result } = planned;
    const { repo_scope } = task.scope;
    const scope = [...new Set([...repo_scope, result.repo])];
    return {
      summary: t(
        'Have {0} work on "{1}" in {2}, on the branch {3}',
        task.name,
        result.repo,
        result.path,
        result.branch,
      ),
      details: [
        ...planned.details,
        ...(repo_scope.includes(result.repo) ? [] : [t('Limit {0} to {1}', task.name, scope.join(', '))]),
        ...lapseApproval(context, task, [findRepo(task.holder, wish.repo)]),
      ],
      effects: [...planned.making, thenRecord(context, id, (later, current) => planned.record(later, current))],
      result,
    };
  },
});

/** Git itself would delete ignored files unasked, and leave the commits of a detached HEAD with no name. */
async function assertNothingIsLost(dir: string, force: boolean): Promise<void> {
  const checkout = await Repository.open(dir);
  const shown = (paths: string[]): string => aFew(paths.map((path) => shownFrom(dir, path)));
  const dirty = await checkout.listDirtyPaths();
  if (dirty.length > 0)
    throw new Refusal(t('{0} has uncommitted work: {1}. Commit or stash it first.', dir, shown(dirty)));
  if ((await checkout.git.query('rev-list', '-1', 'HEAD', '--not', '--branches', '--tags', '--remotes')) !== '')
    throw new Refusal(t('{0} has commits that are on no branch. Put them on one first.', dir));
  const ignored = force
    ? []
    : (await checkout.listIgnoredPaths())
        .map((path) => resolve(dir, path))
        .filter((path) => !isAlwaysScratch(basename(path)));
  if (ignored.length > 0)
    throw new Refusal(t('Removing {0} would delete these ignored files: {1}.', dir, shown(ignored)), 'force');
}

/** Removes what is left around a task's worktrees: empty directories, and the links that version 1 laid out there. */
function removeEmptyParent(directory: string): void {
  if (realPath(directory) !== directory || !statOf(directory)?.isDirectory() || exists(join(directory, '.git'))) return;
  for (const entry of listFolder(directory)) {
    if (entry.isSymbolicLink()) rmSync(join(directory, entry.name));
    else removeEmptyParent(join(directory, entry.name));
  }
  if (listFolder(directory).length === 0) rmdirSync(directory);
}

export const removeTaskWorktree = defineOperation({
  describe: () => t("Remove a task's worktree. Its branch stays"),
  input: () =>
    v.object({ id: taskReference(), repo: repoReference(), force: flag(t('Delete the ignored files in it too')) }),
  async propose(context, { id, repo: wanted, force }) {
    const task = repoTaskToEdit(context.catalog, id);
    const { registry } = task.holder;
    const repo = findRepo(task.holder, wanted);
    const worktree = registry.worktreesOf(task.slug).find(({ repo_id }) => repo_id === repo.id);
    if (!worktree) throw new Refusal(t('{0} has no worktree of "{1}".', task.name, repo.id));
    const { dir, checkout_path: path } = worktree;
    const home = registry.homeOf(repo);
    task.assertMayLeave();
    if (task.isOpen && task.writer() !== undefined && reposOf(task).some((scoped) => scoped.id === repo.id))
      assertUnshared(task, undefined, [home]);
    if (exists(dir)) await assertNothingIsLost(dir, force);
    const repository = exists(home) ? await Repository.open(home) : undefined;
    const branch = (await (await Repository.findAt(dir))?.getBranch()) || worktree.branch;
    const isKnown = exists(dir) || (await repository?.listWorktrees())?.includes(dir);
    const isUnmerged = await repository?.isUnmerged(branch);
    return {
      summary: t('Remove the worktree {0}', path),
      details: isUnmerged ? [t('Its commits stay on the branch {0}, which is not merged yet.', branch)] : [],
      effects: [
        ...(isKnown ? [toolEffect({ command: ['git', 'worktree', 'remove', dir], cwd: home })] : []),
        thenRecord(context, id, (later, current) => {
          current.holder.registry.dropBinding(later.changes, task.slug, repo.id, later.now);
          if (isUnmerged && current.own)
            noteBranches(later, current.own, [{ top: home, name: branch, base: worktree.base_branch }]);
        }),
        { run: () => Promise.resolve(workFolderOf(registry.dir, task.slug)).then(removeEmptyParent) },
      ],
      result: { task: task.name, repo: repo.id, path, branch },
    };
  },
});
