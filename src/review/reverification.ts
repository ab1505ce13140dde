/** After a task's changes are undone or restored, verifies the tasks that were built on them. */
import { t } from '@vscode/l10n';
import type { Lease } from '../execution/lease';
import { listAllDependencies } from '../model/dependencies';
import { getOrCreate } from '../model/maps';
import type { Task } from '../model/task';
import { hasPendingChanges } from '../model/work';
import { change, type Session } from '../operations/operation';
import { describeStaleReason } from '../operations/whereabouts';
import { setWork } from '../operations/work-edits';
import { Catalog } from '../store/catalog';
import { describeCheck, listCombinedChecks } from '../verification/task-checks';
import { TreeVerifier } from '../verification/tree-verifier';
import { canIsolate } from '../worktrees/isolation';
import { rebaseRange } from '../worktrees/ranges';
import type { Source } from '../worktrees/source';
import { applyInOrder, compareMergeOrder, listPendingTasks, listSourceTasks } from './integration';

/** Returns the completed tasks that await review, and that depend on `task` or were merged after it. */
export function listAffectedTasks(catalog: Catalog, source: Source, task: Task): Task[] {
  const { merge, restorePoints } = catalog.workOf(task);
  const mergedAt = (merge ?? restorePoints.at(-1)?.merge)?.mergedAt ?? Infinity;
  return listSourceTasks(catalog, source)
    .filter(
      ({ task: other, work }) => other.dir !== task.dir && other.status === 'completed' && hasPendingChanges(work),
    )
    .filter(
      ({ task: other, work }) =>
        (work.merge?.mergedAt ?? 0) > mergedAt ||
        listAllDependencies(catalog, other).some(({ dir }) => dir === task.dir),
    )
    .sort(compareMergeOrder)
    .map((entry) => entry.task);
}

/** Marks each of `affected` that no longer applies or passes, and unmarks the rest. Returns a line for each marked one. */
export async function reverifyTasks(
  session: Session,
  source: Source,
  affected: Task[],
  cause: Task,
  lease: Lease,
): Promise<string[]> {
  const catalog = new Catalog(session.root);
  // Without a commit there is no clean worktree to verify in.
  if (affected.length === 0 || !(await canIsolate(catalog, catalog.projectOf(cause).dir))) return [];
  const store = await source.openStore();
  const isAffected = (task: Task): boolean => affected.some(({ dir }) => dir === task.dir);
  const pending = listPendingTasks(catalog, source).filter(
    ({ task, work }) => isAffected(task) || !work.merge?.staleReason,
  );
  const reasons = new Map<string, string>();

  await TreeVerifier.use({ catalog, source, lease }, async (verifier) => {
    const base = await source.snapshot();
    /** Applies the pending tasks that are not marked yet. `isAcceptable` can mark one. */
    async function applyPending(isAcceptable: (task: Task, tree: string) => Promise<boolean>): Promise<string> {
      let tree = base;
      const left = await applyInOrder(pending, async ({ task, range }) => {
        const rebased = await rebaseRange(store, range, tree);
        if (rebased.conflicts.length > 0 || !(await isAcceptable(task, rebased.range.head))) return false;
        tree = rebased.range.head;
        return true;
      });
      for (const { task } of left)
        getOrCreate(reasons, task.dir, () => t('Its changes no longer apply without those of {0}.', cause.id));
      return tree;
    }
    async function passes(task: Task, tree: string): Promise<boolean> {
      const failure = isAffected(task)
        ? await verifier.findFailure(tree, listCombinedChecks(catalog, [task]))
        : undefined;
      if (failure)
        reasons.set(
          task.dir,
          t('{0} fails since the changes of {1} were undone.', describeCheck(failure.check), cause.id),
        );
      else reasons.delete(task.dir);
      return !failure;
    }
    // One verification covers the usual case, in which nothing broke.
    const tree = await applyPending(() => Promise.resolve(true));
    if (
      !(await verifier.findFailure(
        tree,
        listCombinedChecks(
          catalog,
          affected.filter(({ dir }) => !reasons.has(dir)),
        ),
      ))
    )
      return;
    reasons.clear();
    await applyPending(passes);
    for (const task of affected) if (!pending.some((item) => item.task.dir === task.dir)) await passes(task, base);
  });

  await change(session, (context) => {
    for (const task of affected) {
      const staleReason = reasons.get(task.dir) ?? null;
      setWork(context, task, ({ merge }) => ({
        merge: { mergedAt: Date.now(), verifiedTree: null, ...merge, staleReason },
      }));
    }
  });
  return affected.flatMap(({ id, dir }) =>
    reasons.has(dir) ? [`${id}: ${describeStaleReason(reasons.get(dir) ?? '')}`] : [],
  );
}
