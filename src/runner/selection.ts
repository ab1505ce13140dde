/** Which tasks a run takes, and in what order. */
import { t } from '@vscode/l10n';
import { getLeaseKey, readLiveLease } from '../execution/lease';
import { dependenciesOf } from '../model/dependencies';
import { isWithin } from '../model/paths';
import { liveItems } from '../model/plan';
import { Refusal } from '../model/problem';
import { byQueueOrder, planHold } from '../model/readiness';
import { assertRole } from '../model/roles';
import type { Task } from '../model/task';
import { isNonEmpty } from '../model/work';
import { approvedPlan, holdsOf, refusalFor } from '../operations/holds';
import { whyShared } from '../operations/repos/checkouts';
import { ownRepoTask } from '../operations/repos/holders';
import { activityOf, describeRequest } from '../operations/task-view';
import { describeStaleReason, findUnmergedDependency } from '../operations/whereabouts';
import { listDirectPaths } from '../review/pending-paths';
import type { Catalog } from '../store/catalog';
import { exceptionsFor, scopeOf } from '../store/place';
import { getEffectiveRole } from '../store/run-modes';
import { predictIsolation } from '../worktrees/isolation';
import { Source } from '../worktrees/source';
import type { RunRequest } from './request';

export interface Candidate {
  catalog: Catalog;
  task: Task;
}

/** A task that has lost its plan is taken up too, so that the run can block it and say why. */
export function assertResumable(catalog: Catalog, task: Task): void {
  assertRole(getEffectiveRole(catalog), 'executor');
  if (catalog.planOf(task).standing === 'missing') return;
  approvedPlan(catalog, task);
  const holds = holdsOf(catalog, task);
  if (holds.length > 0) throw refusalFor(task, holds);
}

export type Appetite = Pick<RunRequest, 'id' | 'onlyResume' | 'replay' | 'auto' | 'overnight'>;

/** Whether a run goes on taking ready tasks. */
export function takesQueue({ id, auto, overnight }: Appetite): boolean {
  return id === undefined && (auto || overnight);
}

/** Returns why a run that chooses for itself would skip a task that is ready or in progress. */
async function findSkipReason(
  { catalog, task }: Candidate,
  { onlyResume, replay }: Appetite,
): Promise<string | undefined> {
  const { activity } = activityOf(catalog, task);
  const { request } = catalog.workOf(task);
  const lease = readLiveLease(getLeaseKey(catalog, task));
  if (lease) return t('Process {0} is already working on {1}.', lease.runner.pid, task.id);
  if (activity === 'by-hand' && !onlyResume) return t('{0} is in progress; name it to run it.', task.id);
  if (activity !== null && catalog.planOf(task).standing === 'missing') return undefined;
  const holds = holdsOf(catalog, task);
  if (holds.length > 0) return holds.map((hold) => hold.message).join(' ');
  const isInPlace = predictIsolation(catalog, task) === 'in-place';
  const sharing = isInPlace ? whyShared(ownRepoTask(catalog, task)) : undefined;
  if (sharing) return sharing;
  if (activity !== null)
    return request && !(replay && request.kind === 'replay') ? describeRequest(request) : undefined;
  return (
    (await findUnavailableDependency(catalog, task, isInPlace)) ??
    (isInPlace ? await findUnfinishedEdits(catalog, task) : undefined)
  );
}

/** Returns why the task could not build on one of its completed dependencies. */
async function findUnavailableDependency(
  catalog: Catalog,
  task: Task,
  isInPlace: boolean,
): Promise<string | undefined> {
  for (const dependency of dependenciesOf(task).flatMap((reference) => catalog.resolve(reference))) {
    const { merge, changes } = catalog.workOf(dependency);
    if (merge?.staleReason) return `${dependency.id}: ${describeStaleReason(merge.staleReason)}`;
    const [source, other] = [Source.forTask(catalog, task), Source.forTask(catalog, dependency)];
    if (isNonEmpty(changes.worktree) && source.root === other.root && (isInPlace || source.key !== other.key))
      return t('The changes of {0} are in a worktree until you accept them.', dependency.id);
  }
  return findUnmergedDependency(catalog, task);
}

/** In place, a blocked task's edits stay in the checkout. They hold back only a task that may write the same files. */
async function findUnfinishedEdits(catalog: Catalog, task: Task): Promise<string | undefined> {
  for (const other of catalog.tasksOf(catalog.projectOf(task)).filter(({ status }) => status === 'blocked')) {
    const paths = [
      ...(await listDirectPaths(catalog, other, 'direct')),
      ...(await listDirectPaths(catalog, other, 'outOfScope')),
    ];
    if (haveOverlap(paths, listScopeBases(catalog, task)))
      return t('It would build on the half-finished edits of {0}.', other.id);
  }
  return undefined;
}

/** Returns the paths at or below which a task's plan lets it write. */
export function listScopeBases(catalog: Catalog, task: Task): string[] {
  const { plan } = catalog.planOf(task);
  return scopeOf(catalog, task, exceptionsFor(plan, liveItems(plan))).grants.map(({ base }) => base);
}

export function haveOverlap(paths: string[], others: string[]): boolean {
  return paths.some((path) => others.some((other) => isWithin(path, other) || isWithin(other, path)));
}

/** Yields the tasks that are ready or in progress, unfinished work first, with what keeps each from being taken. */
export async function* listCandidates(
  catalogs: Catalog[],
  appetite: Appetite,
  isRelevant: (candidate: Candidate) => boolean = () => true,
): AsyncIterable<Candidate & { obstacle: string | undefined }> {
  const takesReady = !appetite.onlyResume || takesQueue(appetite);
  const all = catalogs
    .flatMap((catalog) =>
      catalog.tasks
        .filter(({ status }) => status === 'in_progress' || (status === 'ready' && takesReady))
        .map((task) => ({ catalog, task })),
    )
    .filter(isRelevant)
    .sort(
      (a, b) => Number(a.task.status === 'ready') - Number(b.task.status === 'ready') || byQueueOrder(a.task, b.task),
    );
  for (const candidate of all) yield { ...candidate, obstacle: await findSkipReason(candidate, appetite) };
}

export async function surveyQueue(
  catalogs: Catalog[],
  appetite: Appetite,
): Promise<(Candidate & { obstacle: string | undefined })[]> {
  const queue = [];
  for await (const candidate of listCandidates(catalogs, appetite)) queue.push(candidate);
  return queue;
}

/** Returns the first task that can be taken. If there is none, it says why, by the first that looked as if it could. */
export async function findFirstCandidate(catalogs: Catalog[], appetite: Appetite): Promise<Candidate> {
  let skipped: { task: Task; obstacle: string | undefined } | undefined;
  for await (const candidate of listCandidates(catalogs, appetite)) {
    if (candidate.obstacle === undefined) return candidate;
    skipped ??= candidate;
  }
  const opening = appetite.onlyResume ? t('There is nothing to resume.') : t('There is nothing to run.');
  const first = skipped ?? (appetite.onlyResume ? undefined : firstUnapproved(catalogs));
  throw new Refusal(first ? `${opening} ${t('{0} cannot go on. {1}', first.task.id, first.obstacle ?? '')}` : opening);
}

function firstUnapproved(catalogs: Catalog[]): { task: Task; obstacle: string | undefined } | undefined {
  for (const catalog of catalogs) {
    const task = catalog.tasks.find(({ status }) => status === 'planned');
    const hold = task && planHold(catalog.planOf(task).standing);
    if (hold) return { task, obstacle: hold.message };
  }
  return undefined;
}
