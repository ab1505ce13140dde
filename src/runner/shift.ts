/** One stretch of confined work, from the baseline before it to the snapshot and the audit after it. */
import { t } from '@vscode/l10n';
import { dirname, join } from 'node:path';
import type { Confinement } from '../execution/confinement';
import { isWithin, shownFrom, TASKS_DIR } from '../model/paths';
import { sensitivitiesOf, type Place } from '../model/sensitivity';
import { aFew } from '../model/text';
import { saveUnsavedChanges } from '../operations/recovery';
import type { TreeChange } from '../platform/object-store';
import { Repository } from '../platform/repository';
import { getDisplayPath } from '../review/pending-paths';
import { Catalog } from '../store/catalog';
import { ancestorsOf } from '../store/layouts/workspaces';
import { orProblem } from '../store/scan';
import { getItemEnvironment } from '../verification/commands';
import { addAuditResult, Audit, type AuditResult } from '../worktrees/audit';
import { loadBaseline, saveBaseline, type AuditBaseline } from '../worktrees/audit-baseline';
import { createConfinement } from '../worktrees/confinement';
import { DirectStore } from '../worktrees/direct-store';
import { findSourceRoot } from '../worktrees/isolation';
import { snapshotWithinScope } from '../worktrees/scope-enforcement';
import { resolveTreePath } from '../worktrees/tree-paths';
import { addWorktreeChange } from '../worktrees/unsaved-changes';
import { Ending } from './endings';
import type { Job } from './job';
import type { Workbench } from './workbench';

const MAX_TOOLING_PATHS = 200;

export interface Shift<Result> {
  result: Result;
  /** The files in scope whose content changed, by their paths in the user's checkout. */
  written: string[];
}

interface Terms {
  /** The agent's own settings files, which are audited too. */
  hookFiles?: string[];
  /** No agent has run yet, so a new entry at the top of the project is what the project's own tools write. */
  isBaseline?: boolean;
}

/** `enforceScope` reverts what is outside the scope in a worktree. Call it between a step's work and its check. */
export type ConfinedWork<Result> = (confinement: Confinement, enforceScope: () => Promise<void>) => Promise<Result>;

export async function workShift<Result>(
  bench: Workbench,
  job: Job,
  terms: Terms,
  work: ConfinedWork<Result>,
): Promise<Shift<Result>> {
  const { scope } = job;
  const { worktree } = bench;
  const earlier = await bench.findDisplacement();
  if (earlier.displaced) throw earlier.displaced;
  if (!worktree) await bench.watchHeads(scope.place);
  worktree?.linkTasks([job.task]);
  const confinement = createConfinement(scope, worktree, bench.surroundings, getItemEnvironment(job.task, job.item));
  const { began, changes, worktree: reservation } = bench.read().work;
  const store = new DirectStore(job.project.dir, job.task.dir);
  const audit = new Audit(scope, store, terms.hookFiles ?? [], began);
  const previous = (bench.baseline ??= loadBaseline(bench.baselineFile));
  const baseline = await audit.takeBaseline(confinement.mounts, previous, bench.lastScan);
  // A judge in a sandbox can change nothing, and its empty baseline would only make the next one store all again.
  const canWrite = !(scope.readOnly && confinement.mounts);
  if (canWrite) {
    saveBaseline(bench.baselineFile, (bench.baseline = baseline));
    await bench.beginShift({ item: job.ref, since: baseline.since, exceptions: job.exceptions });
  }

  const written = new Set<string>();
  const reverted: TreeChange[] = [];
  let enforcedAt = undefined as number | undefined;
  /** What a check writes outside the scope, as a formatter does, is not saved, unless it may be the user's edit. */
  async function enforceScope(isSaved: boolean): Promise<void> {
    if (!worktree?.tree || !canWrite) return;
    const snapshot = await snapshotWithinScope(worktree, worktree.tree, scope, changes.worktree?.ignoredPaths ?? []);
    const toSourcePath = (treePath: string): string => resolveTreePath(worktree.source.root, treePath);
    enforcedAt = bench.processCount;
    for (const path of snapshot.changedPaths) written.add(toSourcePath(path));
    if (snapshot.reverted.length === 0) return;
    const names = snapshot.reverted.map(({ path }) => getDisplayPath(worktree.source, job.project, path));
    bench.transcript.note(t('Reverted, as outside the write scope: {0}', aFew(names)));
    if (!isSaved && !reservation?.isOpened) return;
    for (const change of snapshot.reverted) reverted.push(change);
    bench.revertedPaths = names;
  }

  const [outcome] = await Promise.allSettled([work(confinement, () => enforceScope(true))]);
  bench.sweep();
  const { displaced, replacedPaths } = await bench.findDisplacement();
  // The shift then stays open, and is audited when the task is resumed.
  if (displaced && !isStillInProgress(bench)) throw displaced;

  // Writes count even when the work failed or was being stopped.
  const [found] = await Promise.all([
    audit.findChanges(baseline, Infinity, new Set(replacedPaths)),
    // Nothing can have changed if no process has started since the scope was last enforced.
    bench.processCount === enforcedAt
      ? undefined
      : enforceScope(enforcedAt === undefined && outcome.status === 'rejected'),
  ]);
  bench.lastScan = audit.lastScan;
  const tooling = worktree ? [] : await takeToolingPaths(scope.place, baseline, found, terms.isBaseline ?? false);
  let updated = await addAuditResult(store, changes, job.ref, found);
  // A repaired merge becomes the task's result only once it is verified.
  const head = bench.isRepairing ? changes.worktree?.head : worktree?.tree;
  if (worktree && head) updated = await addWorktreeChange(worktree.store, updated, job.ref, head, reverted);
  if (canWrite) await bench.endShift(job, updated, tooling);
  assertInScope(job.project.dir, [...found.outOfScope.keys()]);

  if (displaced) throw displaced;
  if (outcome.status === 'rejected') throw outcome.reason;
  bench.stop.throwIfAborted();
  return { result: outcome.value, written: [...written, ...found.inScope.keys()] };
}

/** Takes out of `found` the new files that are tools' output, and returns their outermost paths from the project. */
async function takeToolingPaths(
  place: Place,
  baseline: AuditBaseline,
  found: AuditResult,
  isBaseline: boolean,
): Promise<string[]> {
  const created = [...found.outOfScope.keys()].filter(
    (path) =>
      !baseline.files.has(path) &&
      isWithin(place.project, path) &&
      !isWithin(join(place.project, TASKS_DIR), path) &&
      sensitivitiesOf(place, path).length === 0,
  );
  if (created.length === 0) return [];
  const existing = new Set([...baseline.files.keys()].flatMap((path) => ancestorsOf(dirname(path))));
  const repository = await Repository.findContaining(place.project);
  const listNewAncestors = (path: string): string[] =>
    ancestorsOf(path)
      .filter((ancestor) => !existing.has(ancestor) && isWithin(place.project, dirname(ancestor)))
      .reverse();
  const toRelative = (path: string): string => shownFrom(repository?.rootDirectory ?? '', path);
  const candidates = [...new Set(created.flatMap(listNewAncestors))].filter(
    (path) => findSourceRoot(dirname(path)) === repository?.rootDirectory,
  );
  const ignored = new Set(await repository?.filterIgnored(candidates.map(toRelative)));
  const tooling = new Set<string>();
  for (const path of created) {
    const outermost = listNewAncestors(path).find(
      (ancestor) => ignored.has(toRelative(ancestor)) || (isBaseline && dirname(ancestor) === place.project),
    );
    if (outermost === undefined) continue;
    tooling.add(shownFrom(place.project, outermost));
    found.outOfScope.delete(path);
  }
  return [...tooling].slice(0, MAX_TOOLING_PATHS);
}

function isStillInProgress({ held: { session, task } }: Workbench): boolean {
  const [found] = orProblem([], () => new Catalog(session.root).matchingTasks(task.dir)) ?? [];
  return found?.status === 'in_progress';
}

/** Records what a crashed run, or a person, wrote since the task's last snapshot. */
export async function recoverUnsavedChanges({ held: { session, task, projectDir } }: Workbench): Promise<void> {
  assertInScope(projectDir, await saveUnsavedChanges(session, task));
}

function assertInScope(projectDirectory: string, outOfScopePaths: string[]): void {
  if (outOfScopePaths.length === 0) return;
  throw new Ending(
    'blocked',
    t(
      'Files outside the write scope changed: {0}. Undo them in the review, or add a write exception if they belong; then retry.',
      aFew(outOfScopePaths.map((path) => shownFrom(projectDirectory, path))),
    ),
  );
}
