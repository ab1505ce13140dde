/** What rewind, discard, undo-stray and restore share: the preview, the writes and the restore point. */
import { t } from '@vscode/l10n';
import { listAllDependencies } from '../model/dependencies';
import { isWithin } from '../model/paths';
import type { Project } from '../model/project';
import { isOpen, type Task } from '../model/task';
import { isRestorable, RESTORE_DAYS, type RestorePoint, type TaskChanges, type TreeRange } from '../model/work';
import { change, type Context, type Proposal } from '../operations/operation';
import { setWork } from '../operations/work-edits';
import type { TreeChange } from '../platform/object-store';
import { Catalog } from '../store/catalog';
import { sha256 } from '../store/disk';
import { DirectStore } from '../worktrees/direct-store';
import { canIsolate } from '../worktrees/isolation';
import { Source } from '../worktrees/source';
import { planDirectTransition, type DirectTransition } from './direct-undo';
import { refreshOpenedWorktree } from './opening';
import { assertNoInPlaceRun, assertSaved, createReviewEffect } from './pending-changes';
import { getDisplayPath } from './pending-paths';
import { listAffectedTasks, reverifyTasks } from './reverification';

const MAX_RESTORE_POINTS = 10;

/** One of these operations. `changes` is what the task's changes become. */
export interface Undoing {
  task: Task;
  action: RestorePoint['action'];
  summary: string;
  changes: TaskChanges;
  /** Which of the two ranges of the user's own files it writes. */
  direct: 'direct' | 'outOfScope';
  notes?: string[];
  /** Makes the changes of status and passes. */
  record(context: Context): void;
}

export async function proposeUndoing(
  context: Context,
  undoing: Undoing,
  digest: string | undefined,
): Promise<Proposal<Task & { broken: string[] }>> {
  const { catalog } = context;
  const { task, action, summary, changes, direct, notes = [] } = undoing;
  const work = catalog.workOf(task);
  const store = DirectStore.forTask(catalog, task);
  const planWrites = (view: DirectStore): Promise<DirectTransition> =>
    planDirectTransition(view, work.changes[direct], changes[direct]);
  const { writes, unrestorablePaths } = await store.withTemporaryObjects(planWrites);
  assertSaved(
    catalog,
    writes.map(({ path }) => store.resolveTreePath(path)),
  );
  if (writes.some(({ path }) => !isWithin(task.dir, store.resolveTreePath(path)))) assertNoInPlaceRun(catalog, task);

  const source = Source.forTask(catalog, task);
  const affected = direct === 'direct' ? listAffectedTasks(catalog, source, task) : [];
  const waiting =
    direct === 'direct' && action !== 'restore'
      ? catalog.tasks.filter(
          (other) => isOpen(other) && listAllDependencies(catalog, other).some(({ dir }) => dir === task.dir),
        )
      : [];
  const details = [
    ...(await describeWorktreeChange(source, catalog.projectOf(task), work.changes.worktree, changes.worktree)),
    ...writes.map((write) => describeWrite(store.getDisplayPath(write.path), write)),
    ...unrestorablePaths.map((path) =>
      t('{0} stays as it is, because its earlier content was too large to store.', path),
    ),
    ...(affected.length > 0 ? [await describeAffectedTasks(catalog, task, affected)] : []),
    ...(waiting.length > 0
      ? [
          t(
            'These tasks depend on it, and cannot go on until it is completed: {0}',
            waiting.map(({ id }) => id).join(', '),
          ),
        ]
      : []),
    ...notes,
    ...(action === 'restore'
      ? []
      : [t('To undo this within {0} days: {1}', RESTORE_DAYS, `plan-manager review restore ${task.id}`)]),
  ];
  const result = { ...task, details, broken: [] as string[] };
  const effect = createReviewEffect(context, [task], digest, async (session, current, lease) => {
    // The files come first: if a kill follows, the same command finds nothing left to write, and finishes.
    const transition = await planWrites(store);
    await store.writeFiles(transition.writes, work.began ?? Infinity);
    await change(session, (later) => {
      const updated = { ...changes, [direct]: transition.range };
      const point = createRestorePoint(current, task, action, updated);
      const points = work.restorePoints.filter(isRestorable);
      // Restoring replaces whatever the task has done since, which can then be restored in turn.
      const replacesWork =
        action === 'restore' && direct === 'direct' && points.at(-1)?.resultDigest !== digestResult(work.changes);
      // The restored trees also hold the user's edits since, which are not work of the task's for the next restore.
      const updateDigest = (earlier: RestorePoint): RestorePoint =>
        earlier.resultDigest === digestResult(changes) ? { ...earlier, resultDigest: digestResult(updated) } : earlier;
      const kept = action === 'restore' ? points.slice(0, -1).map(updateDigest) : points;
      undoing.record(later);
      setWork(later, task, {
        changes: updated,
        restorePoints: [...kept, ...(action !== 'restore' || replacesWork ? [point] : [])].slice(-MAX_RESTORE_POINTS),
      });
    });
    Object.assign(result, new Catalog(session.root).findTask(task.dir));
    await refreshOpenedWorktree(new Catalog(session.root), task);
    result.broken = await reverifyTasks(session, source, affected, task, lease);
    details.push(...result.broken);
  });
  return { summary, details, ...effect, result };
}

async function describeAffectedTasks(catalog: Catalog, task: Task, affected: Task[]): Promise<string> {
  const ids = affected.map(({ id }) => id).join(', ');
  return (await canIsolate(catalog, catalog.projectOf(task).dir))
    ? t('These tasks were built on it, and will be verified again: {0}', ids)
    : t('These tasks were built on it, and cannot be verified again without a git commit: {0}', ids);
}

const digestResult = ({ worktree, direct }: TaskChanges): string =>
  sha256(JSON.stringify([worktree?.head, direct?.head])).slice(0, 16);

function createRestorePoint(
  catalog: Catalog,
  task: Task,
  action: RestorePoint['action'],
  result: TaskChanges,
): RestorePoint {
  const { changes, merge, isolation, baseline, results } = catalog.workOf(task);
  const passes = catalog.planOf(task).approval?.passes ?? {};
  return {
    action,
    createdAt: Date.now(),
    status: task.status,
    passes,
    changes,
    merge,
    isolation,
    baseline,
    results,
    resultDigest: digestResult(result),
  };
}

function describeWrite(name: string, { before, after }: TreeChange): string {
  return after === null ? t('remove {0}', name) : before === null ? t('create {0}', name) : t('change {0}', name);
}

/** Names the files whose change by the task differs between two ranges. */
async function describeWorktreeChange(
  source: Source,
  project: Project,
  from: TreeRange | null,
  to: TreeRange | null,
): Promise<string[]> {
  if (!from && !to) return [];
  const store = await source.openStore();
  const readChanges = async (range: TreeRange | null): Promise<Map<string, TreeChange>> =>
    new Map((range ? await store.diff(range.base, range.head) : []).map((change) => [change.path, change]));
  const [before, after] = await Promise.all([readChanges(from), readChanges(to)]);
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => before.get(path)?.after !== after.get(path)?.after)
    .map((path) => t('{0} (in the worktree)', getDisplayPath(source, project, path)));
}
