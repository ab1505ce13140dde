/** Finds the changes of a task that its record lacks: those of a turn that a crash cut short, and those made by hand. */
import { isWithin } from '../model/paths';
import type { Task } from '../model/task';
import { addCheckpoint, type ItemRef, type TaskChanges, type Work } from '../model/work';
import type { ObjectStore, TreeChange } from '../platform/object-store';
import type { Catalog } from '../store/catalog';
import { isFolder } from '../store/disk';
import { scopeOf } from '../store/place';
import { addAuditResult, Audit } from './audit';
import { getBaselineFile, loadBaseline, readLastHeartbeat } from './audit-baseline';
import { DirectStore } from './direct-store';
import { snapshotWithinScope } from './scope-enforcement';
import { Slot } from './slots';
import { Source } from './source';
import { Worktree } from './worktree';

/** A run was alive no longer than this after its last heartbeat. */
const HEARTBEAT_SLACK_MS = 3_000;

/** The item to which edits by hand are attributed. Any rewind undoes them. */
export const MANUAL_EDIT: ItemRef = { kind: 'criterion', number: 0, key: 'manual' };

export interface UnsavedChanges {
  changes: TaskChanges;
  /** The real paths outside the scope that an interrupted turn wrote. */
  outOfScopePaths: string[];
  /** Call once `changes` is on record. */
  markSaved(): void;
}

export function mayHaveUnsavedChanges({ inFlight, worktree }: Work): boolean {
  return inFlight !== null || worktree !== null;
}

/** The caller must hold the task's lease. */
export async function collectUnsavedChanges(catalog: Catalog, task: Task): Promise<UnsavedChanges> {
  const { inFlight, isolation, worktree: reservation, ...work } = catalog.workOf(task);
  const result: UnsavedChanges = { changes: work.changes, outOfScopePaths: [], markSaved: () => undefined };
  const slot = reservation && Slot.read(reservation.slotDirectory);
  const source = Source.forTask(catalog, task);
  const paths = reservation && { sourceRoot: source.root, directory: reservation.directory };
  const scope = scopeOf(catalog, task, inFlight?.exceptions ?? [], paths ?? undefined);

  const baselineFile = getBaselineFile(scope.place.project, task.id, isolation);
  const baseline = inFlight ? loadBaseline(baselineFile) : undefined;
  if (inFlight && baseline?.since === inFlight.since) {
    const { root, project } = scope.place;
    const hookFiles = [...baseline.files.keys()].filter((path) => !isWithin(root, path) && !isWithin(project, path));
    const store = DirectStore.forTask(catalog, task);
    const found = await new Audit(scope, store, hookFiles, work.began).findChanges(
      baseline,
      readLastHeartbeat(baselineFile) + HEARTBEAT_SLACK_MS,
    );
    result.changes = await addAuditResult(store, result.changes, inFlight.item, found);
    result.outOfScopePaths = [...found.outOfScope.keys()];
  }

  const range = result.changes.worktree;
  const saved =
    slot?.record.isReserved &&
    slot.record.taskId === task.id &&
    isFolder(slot.worktreeDirectory) &&
    slot.record.snapshot;
  if (!range || !slot || !saved || !(inFlight ?? reservation.isOpened)) return result;
  const worktree = await Worktree.acquire(source, {
    purpose: 'task',
    taskId: task.id,
    reservedDirectory: slot.directory,
  });
  try {
    const { tree, reverted } = inFlight
      ? await snapshotWithinScope(worktree, saved, scope, range.ignoredPaths)
      : { tree: await worktree.snapshot(range.ignoredPaths), reverted: [] };
    const head = await worktree.store.mergePreferring('theirs', saved, range.head, tree);
    result.changes = await addWorktreeChange(
      worktree.store,
      result.changes,
      inFlight?.item ?? MANUAL_EDIT,
      head,
      reverted,
    );
    result.markSaved = () => worktree.slot.update({ snapshot: tree });
    return result;
  } finally {
    worktree.release(true);
  }
}

/** Returns `changes` with the worktree's range ending at `head`, and with the `reverted` files saved. */
export async function addWorktreeChange(
  store: ObjectStore,
  changes: TaskChanges,
  item: ItemRef,
  head: string,
  reverted: TreeChange[],
): Promise<TaskChanges> {
  const { worktree } = changes;
  const previous = changes.reverted ?? { base: store.emptyTree, head: store.emptyTree };
  const saveSide = (tree: string, side: 'before' | 'after'): Promise<string> =>
    store.editTree(
      tree,
      reverted.map((change) => [change.path, change[side]]),
    );
  return {
    ...(worktree && head !== worktree.head
      ? { ...addCheckpoint(changes, item), worktree: { ...worktree, head } }
      : changes),
    reverted:
      reverted.length === 0
        ? changes.reverted
        : { base: await saveSide(previous.base, 'before'), head: await saveSide(previous.head, 'after') },
  };
}
