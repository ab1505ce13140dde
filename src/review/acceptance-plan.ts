/** Works out what accepting some tasks of one source would commit and write. It changes no ref, index or file. */
import { t } from '@vscode/l10n';
import { dirname, join } from 'node:path';
import { listAllDependencies } from '../model/dependencies';
import { isWithin } from '../model/paths';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import type { TreeRange } from '../model/work';
import type { ObjectStore, TreeChange, TreeEntry } from '../platform/object-store';
import type { Repository } from '../platform/repository';
import type { Catalog } from '../store/catalog';
import { exists } from '../store/disk';
import { findSourceRoot } from '../worktrees/isolation';
import type { Source } from '../worktrees/source';
import { combineSubtrees, readSubtrees, ROOT_SUBTREE, splitTreePath } from '../worktrees/tree-paths';
import { CheckoutWriter } from './checkout-writer';
import { readIndexTree } from './commit-builder';
import { applyInOrder } from './integration';
import { assertSaved } from './pending-changes';
import { assertNoHookWritten, listPendingPaths, type PendingPaths } from './pending-paths';
import { planTask } from './task-commit';
import { addRecords } from './task-records';

export interface AcceptanceOptions {
  /** `commit`: on the current branches. `branch`: on new ones. `keep`: only into the files. */
  mode: 'commit' | 'branch' | 'keep';
  /** The commit's subject, in place of the task's title. */
  message?: string | undefined;
  /** Leaves out a task that cannot be accepted, and does not refuse. */
  skipsConflicts?: boolean;
  /** Returns the commit from which a new branch starts. By default it is HEAD. */
  getBranchBase?(repository: Repository): Promise<string>;
}

/** A repository that can get commits. */
export interface CommitTarget {
  repository: Repository;
  /** Empty before the first commit. */
  parent: string;
  parentTree: string;
  /** Empty if HEAD is detached. */
  branch: string;
  /** Whether the commits go on the checked-out branch, and not on a new one. */
  movesHead: boolean;
}

export interface PlannedTask {
  task: Task;
  /** What its commits change, with the task's records. */
  commitChanges: TreeChange[];
  /** What to write to the checkouts. */
  checkoutRanges: TreeRange[];
  /** The tree paths of its direct changes that are committed. A new branch takes these out of the checkout. */
  committedDirectPaths: string[];
  /** The ignored files that it wrote in place, by tree path, as entries of its direct store. */
  ignoredDirectFiles: Map<string, TreeEntry>;
  details: string[];
}

export interface AcceptancePlan {
  source: Source;
  /** Also reads the objects of the user's repositories. */
  store: ObjectStore;
  options: AcceptanceOptions;
  targets: Map<string, CommitTarget>;
  tasks: PlannedTask[];
  /** Why each of the other tasks is left out. */
  skipped: string[];
  baseTree: string;
  /** With the tasks' changes, and without their records. */
  finalTree: string;
}

/** What the planning of each task reads. */
export interface Planning extends Pick<AcceptancePlan, 'source' | 'store' | 'options' | 'targets' | 'baseTree'> {
  catalog: Catalog;
  subtreeNames: string[];
  /** The snapshot of the checkouts. */
  checkoutTree: string;
  /** Returns the other tasks awaiting review that changed a real path. */
  findOtherAuthors(task: Task, path: string): Task[];
}

export async function planAcceptance(
  catalog: Catalog,
  source: Source,
  baseStore: ObjectStore,
  tasks: Task[],
  options: AcceptanceOptions,
): Promise<AcceptancePlan> {
  const pending = await listPendingPaths(catalog, source, baseStore);
  if (options.mode !== 'keep')
    await assertNoHookWritten(catalog, source, pending, tasks, [ROOT_SUBTREE, ...source.listRegisteredSubtrees()]);
  const isCopyOnly =
    options.mode === 'keep' ||
    (!(await source.findRepository(ROOT_SUBTREE)) &&
      source.listRegisteredSubtrees().length === 0 &&
      !holdsRepository(source, pending));
  const checkouts = isCopyOnly ? new Map<string, string>() : await source.snapshotRepositories(baseStore);
  const rangeNames = await Promise.all(
    tasks.map(async (task) => {
      const range = catalog.workOf(task).changes.worktree;
      return range ? [...(await readSubtrees(baseStore, range.head)).keys()] : [];
    }),
  );
  const subtreeNames = [...new Set([...checkouts.keys(), ...rangeNames.flat()])];
  const store = await source.addAlternates(baseStore, subtreeNames);
  if (options.mode !== 'keep') await assertNoHookWritten(catalog, source, pending, tasks, subtreeNames);

  const targets = new Map<string, CommitTarget>();
  const baseSubtrees = new Map(checkouts);
  for (const name of checkouts.keys()) {
    const target = await findCommitTarget(source, store, name, options);
    if (!target) continue;
    baseSubtrees.set(name, target.parentTree);
    // A commit on a submodule's detached HEAD would be dropped by its next update.
    if (name === ROOT_SUBTREE || source.isRegistered(name) || target.branch !== '') targets.set(name, target);
  }
  const [baseTree, checkoutTree] = await Promise.all([
    combineSubtrees(store, baseSubtrees),
    combineSubtrees(store, checkouts),
  ]);
  const planned: PlannedTask[] = [];
  const findOtherAuthors = (task: Task, path: string): Task[] =>
    pending.flatMap((other) =>
      other.task.dir !== task.dir &&
      other.inScope.has(path) &&
      !planned.some((done) => done.task.dir === other.task.dir)
        ? [other.task]
        : [],
    );
  const planning: Planning = {
    catalog,
    source,
    store,
    options,
    targets,
    baseTree,
    subtreeNames,
    checkoutTree,
    findOtherAuthors,
  };

  let finalTree = baseTree;
  const errors = new Map<string, Refusal>();
  const pendingDirectories = new Set(
    pending
      .filter(({ task, inScope }) => [...inScope].some((path) => !isWithin(task.dir, path)))
      .map(({ task }) => task.dir),
  );
  const items = tasks.map((task) => ({
    task,
    dependencies: listAllDependencies(catalog, task).flatMap(({ dir }) => (pendingDirectories.has(dir) ? [dir] : [])),
  }));
  const left = await applyInOrder(items, async ({ task }) => {
    try {
      const { tree, ...result } = await planTask(planning, task, finalTree);
      planned.push(result);
      finalTree = tree;
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      errors.set(task.dir, error);
      return false;
    }
  });
  const skipped = left.map(({ task, dependencies }) => {
    const ids = dependencies
      .filter((dir) => !planned.some((done) => done.task.dir === dir))
      .map((dir) => catalog.findTask(dir).id);
    return (
      errors.get(task.dir)?.message ??
      t('{0} builds on the changes of {1}. Accept those first.', task.id, ids.join(', '))
    );
  });
  if (skipped.length > 0 && !options.skipsConflicts)
    throw errors.get(left[0]?.task.dir ?? '') ?? new Refusal(skipped.join('\n'));

  if (options.mode === 'commit') await addRecords(planning, planned);
  const plan = { source, store, options, targets, tasks: planned, skipped, baseTree, finalTree };
  await assertApplicable(catalog, plan);
  return plan;
}

/** Whether a changed file of a plain directory is in a repository below it. */
function holdsRepository(source: Source, pending: PendingPaths[]): boolean {
  const directories = new Set(pending.flatMap(({ inScope }) => [...inScope].map((path) => dirname(path))));
  return [...directories].map(findSourceRoot).some((root) => isWithin(source.root, root) && exists(join(root, '.git')));
}

async function findCommitTarget(
  source: Source,
  store: ObjectStore,
  name: string,
  options: AcceptanceOptions,
): Promise<CommitTarget | undefined> {
  const repository = await source.findRepository(name);
  if (!repository) return undefined;
  const branch = await repository.getBranch();
  // A worktree from `repo worktree add` has a branch of its own already.
  const movesHead = options.mode !== 'branch' || (source.isLinked(name) && branch !== '');
  const parent = await (movesHead || !options.getBranchBase
    ? repository.resolveRevision('HEAD')
    : options.getBranchBase(repository));
  const parentTree = parent ? await repository.resolveRevision(`${parent}^{tree}`) : store.emptyTree;
  return { repository, parent, parentTree, branch, movesHead };
}

/** Returns the targets that get a commit. */
export function listChangedTargets({ targets, tasks }: AcceptancePlan): [name: string, target: CommitTarget][] {
  const names = new Set(tasks.flatMap(({ commitChanges }) => commitChanges.map(({ path }) => splitTreePath(path)[0])));
  return [...targets].filter(([name]) => names.has(name));
}

/** Refuses if the user's files, index or unfinished git operations are in the way. */
export async function assertApplicable(catalog: Catalog, plan: AcceptancePlan): Promise<void> {
  const { source, store, tasks, finalTree } = plan;
  const ranges = tasks.flatMap(({ checkoutRanges }) => checkoutRanges);
  const subtrees = await readSubtrees(store, finalTree);
  const writer = new CheckoutWriter(source, store);
  for (const [name, { repository, parentTree, movesHead }] of listChangedTargets(plan)) {
    if (!movesHead) continue;
    await repository.assertNoOperationInProgress();
    const { conflicts } = await store.merge(
      parentTree,
      await readIndexTree(repository, store),
      subtrees.get(name) ?? store.emptyTree,
    );
    if (conflicts.length > 0) throw writer.createConflictError(conflicts.map((path) => `${name}/${path}`));
  }
  await writer.assertNoConflicts(ranges);
  if (!catalog.files.hasBuffers) return;
  for (const { base, head } of ranges)
    assertSaved(
      catalog,
      (await store.diff(base, head)).map(({ path }) => source.resolveCheckoutPath(path)),
    );
}
