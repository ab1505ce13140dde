/** Carries out an acceptance plan: verify, write the files, run the hooks, commit, and move each ref once. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import type { Lease } from '../execution/lease';
import { identify } from '../execution/process-identity';
import { slugOf } from '../model/names';
import { isWithin, shownFrom } from '../model/paths';
import { messageOf, Refusal } from '../model/problem';
import type { Task } from '../model/task';
import type { TreeRange } from '../model/work';
import type { Session } from '../operations/operation';
import { FILE_MODES, getObjectId, type TreeChange } from '../platform/object-store';
import type { Repository } from '../platform/repository';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import type { Catalog } from '../store/catalog';
import { describeCheck, listCombinedChecks, type TreeCheck } from '../verification/task-checks';
import { TreeVerifier } from '../verification/tree-verifier';
import { DirectStore } from '../worktrees/direct-store';
import { combineSubtrees, readSubtrees, resolveTreePath, ROOT_SUBTREE, splitTreePath } from '../worktrees/tree-paths';
import {
  abandonJournal,
  beginJournal,
  hasCommitted,
  rollBack,
  rollForward,
  saveJournal,
  type AcceptanceJournal,
} from './acceptance-journal';
import { assertApplicable, listChangedTargets, type AcceptancePlan, type CommitTarget } from './acceptance-plan';
import { CheckoutWriter } from './checkout-writer';
import { CommitBuilder } from './commit-builder';
import { addStoredFiles } from './commit-ranges';
import { planDirectTransition } from './direct-undo';
import { assertSaved } from './pending-changes';

function formatCommitMessage(task: Task, subject: string | undefined): string {
  return `${subject ?? task.title}\n\nTask: ${task.id}\n`;
}

export async function findNewBranchName(repository: Repository, task: Task): Promise<string> {
  return repository.findFreeBranchName(`plan-manager/${slugOf(`${task.id} ${task.title}`)}`);
}

/** Returns the checks that must run on `tree` before it is committed. There are none if it is verified already. */
export async function listRequiredChecks(
  catalog: Catalog,
  plan: AcceptancePlan,
  tree = plan.finalTree,
): Promise<TreeCheck[]> {
  const { source, store, baseTree, tasks } = plan;
  if (plan.options.mode === 'keep' || tree === baseTree || listChangedTargets(plan).length === 0) return [];
  const completed = tasks.map(({ task }) => task).filter(({ status }) => status === 'completed');
  const ignoredPaths = completed.flatMap((task) => catalog.workOf(task).changes.worktree?.ignoredPaths ?? []);
  const isIrrelevant = ({ path, before, after }: TreeChange): boolean =>
    source.isManagementPath(resolveTreePath(source.root, path)) ||
    [before, after].some((entry) => entry?.startsWith(FILE_MODES.gitlink)) ||
    ignoredPaths.some((ignored) => `${path}/`.startsWith(`${ignored}/`));
  // A project check that failed before a task may have failed only for the user's uncommitted edits.
  const checks = listCombinedChecks(catalog, completed, { includesFailedBaseline: true });
  const isFromWorktree = (task: Task): boolean => catalog.workOf(task).isolation === 'worktree';
  for (const task of completed.toReversed()) {
    const verifiedTree = catalog.workOf(task).merge?.verifiedTree;
    // Only the merge queue runs the checks of other tasks, and only of those that went through it.
    if (verifiedTree && (await store.diff(verifiedTree, tree)).every(isIrrelevant))
      return checks.filter(
        (check) =>
          check.kind === 'plan' && check.task.dir !== task.dir && !(isFromWorktree(task) && isFromWorktree(check.task)),
      );
  }
  return checks;
}

/** Throws unless `tree` passes. Returns a line for each project check that fails without the tasks too, or undefined if no check had to run. */
async function verifyTree(
  catalog: Catalog,
  plan: AcceptancePlan,
  tree: string,
  lease: Lease,
): Promise<string[] | undefined> {
  const { source, store } = plan;
  const checks = await listRequiredChecks(catalog, plan, tree);
  if (checks.length === 0) return undefined;
  async function toSnapshot(committed: string): Promise<string> {
    let snapshot = await source.removeManagementFiles(store, committed);
    for (const { task, ignoredDirectFiles } of plan.tasks) {
      if (ignoredDirectFiles.size > 0)
        snapshot = await addStoredFiles(
          source,
          store,
          DirectStore.forTask(catalog, task).objects,
          snapshot,
          ignoredDirectFiles,
        );
      const range = catalog.workOf(task).changes.worktree;
      if (range) snapshot = await store.editTree(snapshot, await store.listEntries(range.head, range.ignoredPaths));
    }
    return source.retain(store, snapshot);
  }
  return TreeVerifier.use({ catalog, source, lease }, async (verifier) => {
    const snapshot = await toSnapshot(tree);
    const notes = new Set<string>();
    for (const check of checks) {
      const { passed, evidence } = await verifier.run(snapshot, check);
      if (passed) continue;
      if (check.kind === 'plan' || (await verifier.run(await toSnapshot(plan.baseTree), check)).passed) {
        const advice = t(
          'Commit what it needs and accept again, keep its changes uncommitted, or run: {0}',
          `plan-manager run ${check.task.id}`,
        );
        throw new Refusal(
          `${t('Nothing was committed, because {0} fails on the tree to commit.', describeCheck(check))} ${advice}\n${evidence.slice(-1_500)}`,
        );
      }
      notes.add(t('{0} fails on your branch without these changes too.', check.command));
    }
    return [...notes];
  });
}

/** Closes the reviews of `closedTasks`, which are all of the plan's unless a branch also carries dependencies. */
export async function executeAcceptance(
  session: Session,
  catalog: Catalog,
  plan: AcceptancePlan,
  closedTasks: Task[],
  lease: Lease,
): Promise<string[]> {
  const { source, store, targets } = plan;
  const changedTargets = listChangedTargets(plan);
  const notes = await verifyTree(catalog, plan, plan.finalTree, lease);
  // Verification takes a while, and the user goes on working.
  for (const [, { repository, parent, movesHead }] of changedTargets) {
    if (!movesHead) continue;
    if ((await repository.resolveRevision('HEAD')) !== parent)
      throw new Refusal(t('HEAD of {0} moved during the verification. Accept again.', repository.rootDirectory));
  }
  if (notes) await assertApplicable(catalog, plan);
  const journal: AcceptanceJournal = {
    owner: identify(process.pid),
    root: session.root,
    tasks: closedTasks.map(({ dir }) => dir),
    subtreeNames: [...new Set([...targets.keys(), ROOT_SUBTREE])],
    writes: [],
    refs: null,
    remainingDirect: await planDirectRemoval(catalog, plan),
  };
  const writer = new CheckoutWriter(source, store);
  await beginJournal(session, source, journal);
  try {
    const builders = await withTemporaryDirectory((directory) => writeAndCommit(plan, journal, writer, directory));
    const committed = await readSubtrees(store, plan.finalTree);
    for (const [name, { tree }] of builders) committed.set(name, tree);
    const committedTree = await combineSubtrees(store, committed);
    // A hook may have reformatted the files.
    const isRewritten = (await store.diff(plan.finalTree, committedTree)).some(
      ({ path, after }) =>
        !source.isManagementPath(resolveTreePath(source.root, path)) && !after?.startsWith(FILE_MODES.gitlink),
    );
    if (isRewritten) await verifyTree(catalog, plan, committedTree, lease);

    const refs: NonNullable<AcceptanceJournal['refs']> = [];
    for (const [subtreeName, { tip, tree }] of builders) {
      const { repository, parent, parentTree, movesHead } = targets.get(subtreeName) as CommitTarget;
      const ref = movesHead ? 'HEAD' : `refs/heads/${await findNewBranchName(repository, closedTasks.at(-1) as Task)}`;
      if (tip !== parent)
        refs.push({
          subtreeName,
          ref,
          from: movesHead ? parent : '',
          to: tip,
          trees: { base: parentTree, head: tree },
        });
    }
    journal.refs = refs;
    saveJournal(source, journal);
    await rollForward(session, source, journal);
  } catch (error) {
    const backups = (await hasCommitted(source, journal)) ? [] : await rollBack(source, journal, 'theirs');
    throw backups.length > 0
      ? new Refusal([messageOf(error), ...backups, ...writer.describeBackups()].join('\n'))
      : error;
  } finally {
    abandonJournal(source, journal);
  }
  for (const [, { repository, movesHead }] of changedTargets)
    if (movesHead) await repository.git.tryRun(['hook', 'run', '--ignore-missing', 'post-commit']);
  return [...(notes ?? []), ...writer.describeBackups()];
}

/** Returns what stays of an in-place task's changes once the committed ones have moved to a new branch. */
export async function planDirectRemoval(
  catalog: Catalog,
  { source, targets, tasks }: AcceptancePlan,
  isPreview = false,
): Promise<TreeRange | null | undefined> {
  const { task, committedDirectPaths = [] } = tasks.at(-1) ?? {};
  const direct = task && catalog.workOf(task).changes.direct;
  const leaving = committedDirectPaths
    .filter((path) => targets.get(splitTreePath(path)[0])?.movesHead === false)
    .map((path) => source.resolveCheckoutPath(path));
  if (!task || !direct || leaving.length === 0) return undefined;
  assertSaved(catalog, leaving);
  async function planRemoval(store: DirectStore, { base, head }: TreeRange): Promise<TreeRange> {
    const remaining = {
      base,
      head: await store.objects.takePaths(
        head,
        base,
        leaving.map((path) => store.toTreePath(path)),
      ),
    };
    // It refuses if the user's own edits are in the way.
    await planDirectTransition(store, { base, head }, remaining);
    return remaining;
  }
  const store = DirectStore.forTask(catalog, task);
  return isPreview ? store.withTemporaryObjects((view) => planRemoval(view, direct)) : planRemoval(store, direct);
}

/** Writes each task's changes before its commit, so that hooks see the files as they do in `git commit`. */
async function writeAndCommit(
  plan: AcceptancePlan,
  journal: AcceptanceJournal,
  writer: CheckoutWriter,
  temporaryDirectory: string,
): Promise<Map<string, CommitBuilder>> {
  const { source, store, tasks, options } = plan;
  const builders = new Map<string, CommitBuilder>();
  // Inner repositories come first, since an outer one may record their commits.
  const changed = listChangedTargets(plan).map(([name]) => name);
  const getDirectory = (name: string): string => resolveTreePath(source.root, name);
  const involved = [...plan.targets]
    .filter(([name]) => changed.some((inner) => isWithin(getDirectory(name), getDirectory(inner))))
    .sort(([a], [b]) => b.length - a.length);
  for (const [name, target] of involved) {
    const ids = tasks
      .flatMap(({ commitChanges }) => commitChanges)
      .flatMap(({ path, after }) =>
        after && splitTreePath(path)[0] === name && !after.startsWith(FILE_MODES.gitlink) ? [getObjectId(after)] : [],
      );
    await store.copyObjects(ids, [], target.repository.objectDirectory);
    builders.set(name, await CommitBuilder.create(target, join(temporaryDirectory, String(builders.size))));
  }

  await writer.backUpUntracked(tasks.flatMap(({ checkoutRanges }) => checkoutRanges));
  const recordWrite = (write: TreeRange): void => {
    journal.writes.push(write);
    saveJournal(source, journal);
  };
  // A new branch changes no file. But a pre-commit hook checks the files, and may stage them, so it must see the task's.
  const hookedNames = new Set<string>();
  for (const [name, { repository, movesHead }] of involved)
    if (!movesHead && (await repository.hasHook('pre-commit'))) hookedNames.add(name);
  const hookedPaths = [...new Set(tasks.flatMap(({ commitChanges }) => commitChanges.map(({ path }) => path)))].filter(
    (path) => hookedNames.has(splitTreePath(path)[0]),
  );
  const beforeHooks = await writer.snapshotFiles(plan.baseTree, hookedPaths);
  const temporaryWrites: TreeRange[] = [];
  let hookTree = plan.baseTree;
  for (const [index, { task, checkoutRanges, commitChanges, committedDirectPaths }] of tasks.entries()) {
    // The plan found no conflict with the user's edits, so a later one is with what a hook has reformatted.
    for (const range of options.mode === 'branch' && index < tasks.length - 1 ? [] : checkoutRanges) {
      await writer.apply(range, index === 0 ? 'refuse' : 'theirs', recordWrite);
    }
    const directPaths = new Set(committedDirectPaths);
    const hookEdits = commitChanges
      .filter(({ path }) => hookedNames.has(splitTreePath(path)[0]) && !directPaths.has(path))
      .map(({ path, after }) => [path, after] as const);
    const hookRange = { base: hookTree, head: await store.editTree(hookTree, hookEdits) };
    hookTree = hookRange.head;
    // These files are put back, so their backups are not reported.
    await new CheckoutWriter(source, store).apply(hookRange, 'theirs', (write) => {
      temporaryWrites.push(write);
      recordWrite(write);
    });
    const newTips = new Map<string, string>();
    for (const [name, builder] of builders) {
      const edits = commitChanges.flatMap(({ path, after }) =>
        splitTreePath(path)[0] === name ? [[splitTreePath(path)[1], after] as const] : [],
      );
      const inner = new Map(
        [...newTips]
          .filter(([directory]) => isWithin(getDirectory(name), directory))
          .map(([directory, tip]) => [shownFrom(getDirectory(name), directory), tip]),
      );
      for (const [path, entry] of await store.listEntries(builder.tree, [...inner.keys()]))
        if (entry.startsWith(FILE_MODES.gitlink) && inner.has(path))
          edits.push([path, `${FILE_MODES.gitlink} ${inner.get(path) ?? ''}`]);
      if (edits.length === 0) continue;
      await builder.commit(edits, formatCommitMessage(task, options.message)).catch((error: unknown) => {
        throw error instanceof Refusal && builders.size > 1
          ? new Refusal(`${shownFrom(source.root, getDirectory(name))}: ${error.message}`)
          : error;
      });
      if (!source.isLinked(name)) newTips.set(getDirectory(name), builder.tip);
    }
  }
  if (hookedPaths.length > 0) {
    const committed = await combineSubtrees(store, new Map([...builders].map(([name, { tree }]) => [name, tree])));
    await revertHookedFiles(plan, writer, { hookedPaths, beforeHooks, committed, temporaryWrites });
    journal.writes = journal.writes.filter((write) => !temporaryWrites.includes(write));
    saveJournal(source, journal);
  }
  return builders;
}

/**
 * Takes `temporaryWrites` out of the checkouts again, with what the hooks rewrote and staged. A file that differs from
 * `committed` may have a new edit of the user's, so it is merged and not replaced with its version in `beforeHooks`.
 */
async function revertHookedFiles(
  { store, baseTree }: AcceptancePlan,
  writer: CheckoutWriter,
  {
    hookedPaths,
    beforeHooks,
    committed,
    temporaryWrites,
  }: { hookedPaths: string[]; beforeHooks: string; committed: string; temporaryWrites: TreeRange[] },
): Promise<void> {
  const afterHooks = await writer.snapshotFiles(baseTree, hookedPaths);
  const editedPaths = new Set((await store.diff(committed, afterHooks)).map(({ path }) => path));
  for (const { base, head } of temporaryWrites.toReversed()) await writer.apply({ base: head, head: base }, 'theirs');
  const base = await writer.snapshotFiles(baseTree, hookedPaths);
  const uneditedPaths = hookedPaths.filter((path) => !editedPaths.has(path));
  await writer.apply({ base, head: await store.takePaths(base, beforeHooks, uneditedPaths) }, 'ours');
}
