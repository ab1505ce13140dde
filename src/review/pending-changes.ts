/** What the review's operations share. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { getLeaseKey, listLiveLeases, readLease, type Lease } from '../execution/lease';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import { hasPendingChanges } from '../model/work';
import { line, type Optional } from '../operations/inputs';
import { withTaskLeases } from '../operations/leases';
import { stalePreview, type Context, type Effect, type Session } from '../operations/operation';
import { listRecordedTasks, saveUnsavedChanges, updateRecords } from '../operations/recovery';
import { assertNotRunning, isRunning } from '../operations/task-edits';
import { Catalog } from '../store/catalog';
import { sha256 } from '../store/disk';
import { recoverAcceptances } from './acceptance-journal';

/** Brings the records up to date, so that a review shows and acts on what is really there. */
export async function prepareReview(session: Session): Promise<void> {
  if (session.actor === 'agent') return;
  await updateRecords(session);
  await recoverAcceptances(session);
  const catalog = new Catalog(session.root);
  for (const { task, work } of listRecordedTasks(catalog)) {
    // An interrupted task keeps its dead lease, by which a run knows to resume it.
    const hasOwner = task.status === 'in_progress' ? readLease(getLeaseKey(catalog, task)) : isRunning(catalog, task);
    if (!hasOwner && (work.inFlight ?? work.worktree?.isOpened))
      await withTaskLeases(session, [task], () => saveUnsavedChanges(session, task));
  }
}

/** Returns a task that no process holds, and whose writes are all on record. */
export function findIdleTask(catalog: Catalog, id: string): Task {
  const task = catalog.findTask(id);
  assertNotRunning(catalog, task);
  if (catalog.workOf(task).inFlight)
    throw new Refusal(
      t(
        'The run of {0} was interrupted, and its last writes are not on record yet. Resume or block it first.',
        task.id,
      ),
    );
  return task;
}

export function assertHasPendingChanges(catalog: Catalog, task: Task): void {
  if (!hasPendingChanges(catalog.workOf(task))) throw new Refusal(t('{0} has no changes to review.', task.id));
}

/** An in-place run audits the checkout, and would take these writes for its own. */
export function assertNoInPlaceRun(catalog: Catalog, task: Task): void {
  for (const lease of listLiveLeases(catalog.projectOf(task).dir)) {
    const [other] = lease.phase === 'reviewing' ? [] : catalog.matchingTasks(lease.task);
    if (other && catalog.workOf(other).isolation !== 'worktree')
      throw new Refusal(t('{0} is running. Stop it first.', other.id));
  }
}

export function assertSaved(catalog: Catalog, paths: string[]): void {
  const unsaved = paths.find((path) => catalog.files.hasUnsavedChanges(path));
  if (unsaved !== undefined) throw new Refusal(t('{0} has unsaved changes. Save or revert it first.', unsaved));
}

/** Identifies the changes that a preview showed. */
function digestChanges(catalog: Catalog, tasks: Task[]): string {
  return sha256(JSON.stringify(tasks.map((task) => [task.dir, task.status, catalog.workOf(task).changes]))).slice(
    0,
    16,
  );
}

export const digestInput = (): Optional<{ digest: string }> => ({
  digest: v.optional(line(t('Apply only if the changes still have this digest'))),
});

/** Returns an effect that runs `use` under the tasks' leases, unless their changes differ from what `context` has. */
export function createReviewEffect(
  context: Context,
  tasks: Task[],
  expectedDigest: string | undefined,
  use: (session: Session, catalog: Catalog, lease: Lease) => Promise<void>,
): { effects: Effect[]; pinned: { digest: string } } {
  const digest = digestChanges(context.catalog, tasks);
  if (expectedDigest !== undefined && expectedDigest !== digest) throw stalePreview();
  const session = { root: context.catalog.root, actor: context.actor, buffers: context.buffers };
  const assertUnchanged = ({ catalog }: Context): void => {
    if (
      digestChanges(
        catalog,
        tasks.map(({ dir }) => catalog.findTask(dir)),
      ) !== digest
    )
      throw stalePreview();
  };
  const run = (): Promise<void> =>
    withTaskLeases(session, tasks, async (catalog, [lease]) => lease && use(session, catalog, lease), assertUnchanged);
  return { effects: [{ run }], pinned: { digest } };
}
