/** The operation that accepts one task, or all that are completed. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { listAllDependencies } from '../model/dependencies';
import { getOrCreate } from '../model/maps';
import { isWithin, shownFrom } from '../model/paths';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import { hasPendingChanges, type Branch } from '../model/work';
import { flag, line, taskReference, type Optional } from '../operations/inputs';
import { defineOperation, stalePreview, type Context, type Proposal } from '../operations/operation';
import { listRecordedTasks } from '../operations/recovery';
import { findUnmergedDependency, worktreeBranchesOf } from '../operations/whereabouts';
import type { Repository } from '../platform/repository';
import type { Catalog } from '../store/catalog';
import { Source } from '../worktrees/source';
import { toSubtreeName } from '../worktrees/tree-paths';
import { executeAcceptance, findNewBranchName, listRequiredChecks, planDirectRemoval } from './acceptance';
import { listChangedTargets, planAcceptance, type AcceptanceOptions, type AcceptancePlan } from './acceptance-plan';
import { compareMergeOrder } from './integration';
import {
  assertHasPendingChanges,
  assertNoInPlaceRun,
  createReviewEffect,
  digestInput,
  findIdleTask,
  prepareReview,
} from './pending-changes';
import { MergeConflictError } from './task-commit';

/** One acceptance: the tasks to commit, and those of them whose review it closes. */
interface AcceptanceGroup {
  source: Source;
  tasks: Task[];
  closedTasks: Task[];
}

export interface AcceptanceProposal extends Omit<Proposal<unknown>, 'result'> {
  acceptedIds: string[];
  /** The branch that each repository's commits go on, in `branch` mode. */
  branches: Branch[];
}

export async function proposeAcceptance(
  context: Context,
  tasks: Task[],
  options: AcceptanceOptions,
  digest: string | undefined,
): Promise<AcceptanceProposal> {
  const { catalog } = context;
  for (const task of tasks) {
    assertNoInPlaceRun(catalog, task);
    const reason =
      options.mode === 'keep' || options.skipsConflicts ? undefined : await findUnmergedDependency(catalog, task, true);
    if (reason) throw new Refusal(reason);
  }
  const groups = groupTasks(catalog, tasks, options);
  const described = [];
  for (const { source, tasks: grouped, closedTasks } of groups) {
    const store = await source.openStore();
    described.push(
      await store.withTemporaryObjects(async (view) =>
        describePlan(catalog, await planWithFallback(catalog, source, view, grouped, options), closedTasks),
      ),
    );
  }
  const acceptedIds = described.flatMap(({ ids }) => ids);
  const details = described.flatMap((description) => description.details);
  if (acceptedIds.length === 0) throw new Refusal(details.join('\n'));
  const effect = createReviewEffect(context, tasks, digest, async (session, current, lease) => {
    for (const { source, tasks: grouped, closedTasks } of groups) {
      const plan = await planWithFallback(current, source, await source.openStore(), grouped, options);
      const closed = selectPlanned(plan, closedTasks);
      if (closed.length !== closedTasks.filter(({ id }) => acceptedIds.includes(id)).length) throw stalePreview();
      if (closed.length > 0) details.push(...(await executeAcceptance(session, current, plan, closed, lease)));
    }
  });
  return {
    summary: described.flatMap(({ summary }) => summary ?? []).join('; '),
    details,
    ...effect,
    acceptedIds,
    branches: described.flatMap(({ branches }) => branches),
  };
}

/** A task that conflicts with HEAD can still go on a branch from the commit at which it started. */
async function planWithFallback(...args: Parameters<typeof planAcceptance>): Promise<AcceptancePlan> {
  const [catalog, source, store, tasks, options] = args;
  try {
    return await planAcceptance(...args);
  } catch (error) {
    const [task] = tasks;
    if (!(error instanceof MergeConflictError) || options.mode !== 'branch' || options.getBranchBase || !task)
      throw error;
    const { startCommits } = catalog.workOf(task);
    const getBranchBase = async (repository: Repository): Promise<string> =>
      (await repository.resolveRevision(
        `${startCommits[toSubtreeName(source.root, repository.rootDirectory)] ?? 'HEAD'}^{commit}`,
      )) || repository.resolveRevision('HEAD');
    return planAcceptance(catalog, source, store, tasks, { ...options, getBranchBase });
  }
}

function selectPlanned(plan: AcceptancePlan, tasks: Task[]): Task[] {
  return plan.tasks.map(({ task }) => task).filter((task) => tasks.includes(task));
}

/** The sources of dependencies come first. In `branch` mode, each task's branch also carries its dependencies. */
function groupTasks(catalog: Catalog, tasks: Task[], { mode }: AcceptanceOptions): AcceptanceGroup[] {
  const groups = new Map<string, AcceptanceGroup>();
  for (const task of tasks) {
    const source = Source.forTask(catalog, task);
    const dependencies = mode === 'branch' ? listAllDependencies(catalog, task).map(({ dir }) => dir) : [];
    const carried = tasks.filter(
      (other) => dependencies.includes(other.dir) && Source.forTask(catalog, other).key === source.key,
    );
    const group = getOrCreate(groups, mode === 'branch' ? task.dir : source.key, () => ({
      source,
      tasks: carried,
      closedTasks: [],
    }));
    group.tasks.push(task);
    group.closedTasks.push(task);
  }
  return [...groups.values()];
}

async function describePlan(
  catalog: Catalog,
  plan: AcceptancePlan,
  closedTasks: Task[],
): Promise<{ ids: string[]; summary?: string; details: string[]; branches: Branch[] }> {
  const closed = selectPlanned(plan, closedTasks);
  const ids = closed.map(({ id }) => id);
  const skipped = plan.skipped.map((reason) => t('Left for review: {0}', reason));
  const last = closed.at(-1);
  if (!last) return { ids, details: skipped, branches: [] };
  const project = catalog.projectOf(last);
  const changed = listChangedTargets(plan);
  if (plan.options.mode === 'branch') {
    if (plan.targets.size === 0) throw new Refusal(t('{0} is not a git repository.', project.dir));
    if (changed.length === 0 && !plan.options.skipsConflicts)
      throw new Refusal(t('{0} changed nothing that could go on a branch.', last.id));
    await planDirectRemoval(catalog, plan, true);
  }

  const linked = await worktreeBranchesOf(catalog, last);
  const labels: string[] = [];
  const branches: Branch[] = [];
  for (const [, { repository, branch, movesHead }] of changed) {
    const top = repository.rootDirectory;
    const name = movesHead ? branch || 'HEAD' : await findNewBranchName(repository, last);
    labels.push(isWithin(top, project.dir) ? name : `${name} (${shownFrom(project.dir, top)})`);
    branches.push(linked.get(top) ?? { top, name });
  }
  const names = [ids.join(', '), labels.join(', ')] as const;
  const summary =
    changed.length === 0
      ? t('Keep the changes of {0}, without committing them', names[0])
      : changed.every(([, { movesHead }]) => movesHead)
        ? t('Commit the changes of {0} to {1}', ...names)
        : t('Move the changes of {0} to the new branch {1}', ...names);
  const details = [
    ...closed.filter(({ status }) => status !== 'completed').map(({ id }) => t('{0} did not pass its checks.', id)),
    ...skipped,
    ...((await listRequiredChecks(catalog, plan)).length > 0
      ? [t('This tree has not been verified yet, so the checks run on it first.')]
      : []),
    ...plan.tasks.flatMap(({ task, details: lines }) =>
      plan.tasks.length > 1 ? [`${task.id} ${task.title}`, ...lines.map((text) => `  ${text}`)] : lines,
    ),
  ];
  return { ids, summary, details, branches };
}

export const messageInput = (): Optional<{ message: string }> => ({
  message: v.optional(line(t("The commit's subject; by default, the task's title"))),
});

/** Returns a task whose changes can be accepted, whatever its checks gave. */
function findAcceptableTask(catalog: Catalog, id: string): Task {
  const task = findIdleTask(catalog, id);
  if (task.status === 'in_progress')
    throw new Refusal(t('{0} is in progress. Complete, block or cancel it first.', task.id));
  assertHasPendingChanges(catalog, task);
  return task;
}

function listCompletedTasks(catalog: Catalog): Task[] {
  const tasks = listRecordedTasks(catalog)
    .filter(({ task, work }) => task.status === 'completed' && hasPendingChanges(work))
    .sort((a, b) => compareMergeOrder(a, b) || (a.work.began ?? 0) - (b.work.began ?? 0))
    .map(({ task }) => findIdleTask(catalog, task.dir));
  if (tasks.length === 0) throw new Refusal(t('No completed task awaits review.'));
  return tasks;
}

export const acceptChanges = defineOperation({
  describe: () => t("Commit a task's changes, and none of your own"),
  input: () =>
    v.object({
      id: v.optional(taskReference()),
      all: flag(t('Every completed task that awaits review, one commit each')),
      ...messageInput(),
      branch: flag(t('Move them to a new branch, not onto the current one')),
      keep: flag(t('Write the changes to your checkout, and commit nothing')),
      ...digestInput(),
    }),
  prepare: prepareReview,
  async propose(context, { id, all, message, branch, keep, digest }) {
    const { catalog } = context;
    if (all === (id !== undefined)) throw new Refusal(t('Give either a task or --all.'));
    if (all && message !== undefined)
      throw new Refusal(t('--message applies to one task, and cannot be given with --all.'));
    const tasks = id === undefined ? listCompletedTasks(catalog) : [findAcceptableTask(catalog, id)];
    const mode = keep ? 'keep' : branch || catalog.user.settings.isolation === 'branch' ? 'branch' : 'commit';
    const { acceptedIds, summary, details, effects, pinned } = await proposeAcceptance(
      context,
      tasks,
      { mode, message, skipsConflicts: all },
      digest,
    );
    const left = tasks.map((task) => task.id).filter((other) => !acceptedIds.includes(other));
    return {
      summary,
      details,
      effects,
      pinned,
      result: { ...(all ? {} : tasks[0]), accepted: acceptedIds, left, details },
    };
  },
});
