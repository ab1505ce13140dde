/** Plans the part of an acceptance that is one task's changes. */
import { t } from '@vscode/l10n';
import { dirname } from 'node:path';
import { isWithin } from '../model/paths';
import { hasOnlyCommandSteps } from '../model/plan';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import { aFew } from '../model/text';
import { isNonEmpty, type TreeRange } from '../model/work';
import { describeStaleReason } from '../operations/whereabouts';
import type { TreeChange, TreeEntry } from '../platform/object-store';
import { realPath } from '../store/disk';
import { DirectStore, PLACEHOLDER_ENTRY } from '../worktrees/direct-store';
import type { Source } from '../worktrees/source';
import { selectSubtreePaths, splitTreePath } from '../worktrees/tree-paths';
import type { PlannedTask, Planning } from './acceptance-plan';
import { addStoredFiles, findTreePath } from './commit-ranges';
import { getDisplayPath } from './pending-paths';

export class MergeConflictError extends Refusal {}

/** A conflict that running the task again can resolve. */
export class RepairableConflictError extends MergeConflictError {}

/** Returns the task's part of the plan, and `onto` with its changes. */
export async function planTask(planning: Planning, task: Task, onto: string): Promise<PlannedTask & { tree: string }> {
  const { catalog, source, store, options, targets } = planning;
  const { changes, merge } = catalog.workOf(task);
  const result: PlannedTask = {
    task,
    commitChanges: [],
    checkoutRanges: [],
    committedDirectPaths: [],
    ignoredDirectFiles: new Map(),
    details: [],
  };
  if (options.mode === 'keep') {
    const range = changes.worktree;
    const paths = range ? await store.diff(range.base, range.head) : [];
    const details = paths.map(({ path }) => getDisplayPath(source, catalog.projectOf(task), path));
    return { ...result, checkoutRanges: range ? [range] : [], details, tree: onto };
  }
  if (merge?.staleReason && options.skipsConflicts)
    throw new Refusal(`${task.id}: ${describeStaleReason(merge.staleReason)}`);

  let tree = onto;
  const direct = await convertDirectChanges(planning, task, result);
  if (direct) ({ tree } = await mergeRange(planning, task, direct, tree, true, result));
  if (isNonEmpty(changes.worktree)) {
    const merged = await mergeRange(planning, task, changes.worktree, tree, false, result);
    // Only a repository whose HEAD moves gets the committed changes in its files.
    const withheld = (await store.diff(tree, merged.tree))
      .map(({ path }) => path)
      .filter((path) => targets.get(splitTreePath(path)[0])?.movesHead === false);
    const committed = { base: tree, head: await store.takePaths(merged.tree, tree, withheld) };
    result.checkoutRanges = [committed, merged.uncommitted].filter(isNonEmpty);
    tree = merged.tree;
  }
  result.commitChanges = (await store.diff(onto, tree)).filter(({ path }) => targets.has(splitTreePath(path)[0]));
  return { ...result, tree };
}

/** Returns the task's changes of the user's own files as a range over the base tree, without those in its directory. */
async function convertDirectChanges(
  planning: Planning,
  task: Task,
  result: PlannedTask,
): Promise<TreeRange | undefined> {
  const { catalog, source, store, subtreeNames, baseTree, targets } = planning;
  const { direct } = catalog.workOf(task).changes;
  if (!direct || targets.size === 0) return undefined;
  const directStore = DirectStore.forTask(catalog, task);
  const [before, after] = [new Map<string, TreeEntry | null>(), new Map<string, TreeEntry | null>()];
  const paths = (await directStore.objects.diff(direct.base, direct.head))
    .map((change) => ({ change, realPath: directStore.resolveTreePath(change.path) }))
    .filter(({ realPath: path }) => !isWithin(task.dir, path))
    .map((entry) => ({ ...entry, treePath: findTreePath(source, subtreeNames, entry.realPath) }));
  const ignored = await findIgnoredPaths(
    source,
    paths.flatMap(({ treePath, realPath: path }) =>
      treePath && realPath(dirname(path)) === dirname(path) ? [treePath] : [],
    ),
  );
  for (const { change, treePath } of paths) {
    if (treePath !== undefined && ignored.has(treePath) && change.after && change.after !== PLACEHOLDER_ENTRY)
      result.ignoredDirectFiles.set(treePath, change.after);
    if (
      treePath === undefined ||
      ignored.has(treePath) ||
      !targets.has(splitTreePath(treePath)[0]) ||
      change.after === PLACEHOLDER_ENTRY
    ) {
      result.details.push(
        describeUncommitted(directStore.getDisplayPath(change.path), t('ignored, or not in this repository')),
      );
      continue;
    }
    if (change.before !== PLACEHOLDER_ENTRY) before.set(treePath, change.before);
    after.set(treePath, change.after);
  }
  if (after.size === 0) return undefined;
  const [base, head] = await Promise.all(
    [before, after].map((files) => addStoredFiles(source, store, directStore.objects, baseTree, files)),
  );
  return { base: base ?? baseTree, head: head ?? baseTree };
}

async function findIgnoredPaths(source: Source, treePaths: string[]): Promise<Set<string>> {
  const ignored = new Set<string>();
  for (const name of new Set(treePaths.map((path) => splitTreePath(path)[0])))
    for (const path of (await (
      await source.findRepository(name)
    )?.filterIgnored(selectSubtreePaths(name, treePaths))) ?? [])
      ignored.add(`${name}/${path}`);
  return ignored;
}

const describeUncommitted = (name: string, reason: string): string => t('{0} (not committed: {1})', name, reason);

/** Merges the committable part of `range` onto `onto`. `uncommitted` is the rest of it. */
async function mergeRange(
  planning: Planning,
  task: Task,
  range: TreeRange & { ignoredPaths?: string[] },
  onto: string,
  isDirect: boolean,
  result: PlannedTask,
): Promise<{ tree: string; uncommitted: TreeRange }> {
  const { catalog, source, store, targets, checkoutTree } = planning;
  const project = catalog.projectOf(task);
  const readChangesSinceBase = async (tree: string): Promise<Map<string, TreeEntry | null>> =>
    new Map((await store.diff(range.base, tree)).map(({ path, after }) => [path, after]));
  const [changes, inTarget, inCheckout] = await Promise.all([
    store.diff(range.base, range.head),
    readChangesSinceBase(onto),
    readChangesSinceBase(checkoutTree),
  ]);
  const findAuthors = (path: string): Task[] => planning.findOtherAuthors(task, source.resolveCheckoutPath(path));

  async function findReasonNotToCommit({ path, before, after }: TreeChange): Promise<string | undefined> {
    const [name] = splitTreePath(path);
    const isIgnored = range.ignoredPaths?.some((ignored) => `${path}/`.startsWith(`${ignored}/`));
    if (isIgnored || (!targets.has(name) && (await source.findRepository(name))))
      return t('ignored, or not in this repository');
    if (findAuthors(path).length > 0) return undefined;
    if (before !== null && inTarget.get(path) === null && inCheckout.get(path) !== null)
      return after
        ? t('a file of yours that git does not track')
        : t('it deletes a file of yours that git does not track');
    return isDirect && !inCheckout.has(path) ? t('its change is no longer there') : undefined;
  }
  const withheld: TreeChange[] = [];
  for (const change of changes) {
    const name = getDisplayPath(source, project, change.path);
    const reason = await findReasonNotToCommit(change);
    if (reason !== undefined) withheld.push(change);
    else if (isDirect) result.committedDirectPaths.push(change.path);
    const label =
      reason ?? (targets.has(splitTreePath(change.path)[0]) ? undefined : t('ignored, or not in this repository'));
    result.details.push(label === undefined ? name : describeUncommitted(name, label));
  }

  const head = await store.editTree(
    range.head,
    withheld.map(({ path, before }) => [path, before]),
  );
  const { tree, conflicts } = await store.merge(range.base, onto, head);
  const authors = [
    ...new Set(
      [...conflicts, ...changes.map(({ path }) => path).filter((path) => inTarget.get(path) === null)].flatMap(
        findAuthors,
      ),
    ),
  ];
  if (authors.length > 0)
    throw new Refusal(
      t('{0} builds on the changes of {1}. Accept those first.', task.id, authors.map(({ id }) => id).join(', ')),
    );
  if (conflicts.length === 0) return { tree, uncommitted: { base: head, head: range.head } };
  const names = aFew(conflicts.map((path) => getDisplayPath(source, project, path)));
  if (isDirect || conflicts.every((path) => !inCheckout.has(path)))
    throw new MergeConflictError(
      t(
        '{0} changed the same lines of {1} as edits of yours. Commit your earlier edits first, or keep its changes uncommitted.',
        task.id,
        names,
      ),
    );
  if (hasOnlyCommandSteps(catalog.planOf(task).plan))
    throw new MergeConflictError(
      t('{0} conflicts with your branch in {1}. Rewind it to step 1, and run its commands again.', task.id, names),
    );
  throw new RepairableConflictError(
    t(
      '{0} conflicts with your branch in {1}. To have the agent resolve that, run: {2}',
      task.id,
      names,
      `plan-manager run ${task.id}`,
    ),
  );
}
