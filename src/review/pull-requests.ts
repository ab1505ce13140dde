/** Pushing a task's branches, and opening a pull request for each. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { githubHost } from '../execution/remotes';
import { nameOnHost, withoutCredentials } from '../model/github';
import { isWithin, shownFrom } from '../model/paths';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import { hasPendingChanges, withBranches, type Branch } from '../model/work';
import { pushCommand } from '../operations/github';
import { taskReference } from '../operations/inputs';
import { change, defineOperation, toolEffect, type Effect } from '../operations/operation';
import { panelAsMarkdown } from '../operations/panels/markdown';
import { list, prose, table } from '../operations/panels/panel';
import { filterUnmerged, worktreeBranchesOf } from '../operations/whereabouts';
import { noteBranches } from '../operations/work-edits';
import { Repository } from '../platform/repository';
import type { Catalog } from '../store/catalog';
import { messageInput, proposeAcceptance } from './accept';
import { changeReviewOf } from './change-review';
import { assertHasPendingChanges, digestInput, findIdleTask, prepareReview } from './pending-changes';

/** Off what is already published, so that the user's unpushed commits are not pushed along. */
async function publishedBaseOf(repository: Repository): Promise<string> {
  const base = await repository.git.query('merge-base', 'HEAD', `refs/remotes/origin/${await repository.getBranch()}`);
  return base || repository.resolveRevision('HEAD');
}

/** Pushes one branch, which may not have been made yet, and opens its pull request. */
async function publishing(
  catalog: Catalog,
  task: Task,
  branch: Branch,
  title: string,
): Promise<{ summary: string; effects: Effect[] }> {
  const { top, name } = branch;
  const repository = await Repository.open(top);
  const { dir } = catalog.projectOf(task);
  const origin = await repository.git.query('config', '--get', 'remote.origin.url');
  if (!origin)
    throw new Refusal(t('{0} has no origin. Add one first.', isWithin(top, dir) ? task.project : shownFrom(dir, top)));
  const base = branch.base?.replace(/^(origin\/|HEAD$)/, '') ?? (await repository.getBranch());
  // Where the task's own commits begin.
  const start = branch.base
    ? await repository.git.query('merge-base', `refs/heads/${name}`, branch.base)
    : !(await repository.hasBranch(name)) && (await publishedBaseOf(repository));
  const unpublished = await repository.git.query(
    'log',
    '--format=%h %s',
    start || `refs/heads/${name}~`,
    '--not',
    '--remotes=origin',
  );
  if (unpublished !== '') {
    throw new Refusal(
      t(
        'That would also push commits of yours that origin does not have. Push them first: {0}',
        unpublished.split('\n').slice(0, 3).join('; '),
      ),
    );
  }
  const push = toolEffect({ command: pushCommand(name), cwd: top });
  if (branch.hasPullRequest)
    return { summary: t('Push {0} to {1}', name, withoutCredentials(origin)), effects: [push] };
  // Left to itself, gh prefers a remote named `upstream`, which has no such branch.
  const target = nameOnHost(origin, githubHost());
  const create = [
    'gh',
    'pr',
    'create',
    ...(target ? [`--repo=${target}`] : []),
    `--head=${name}`,
    ...(base ? [`--base=${base}`] : []),
    `--title=${title}`,
  ];
  return {
    summary: t('Push {0} to {1}, and open a pull request', name, withoutCredentials(origin)),
    effects: [
      push,
      toolEffect({ command: [...create, '--body-file=-'], cwd: top, input: await bodyOf(catalog, task) }),
      {
        run: () =>
          change({ root: catalog.root, actor: 'person' }, (later) =>
            noteBranches(later, task, [{ ...branch, hasPullRequest: true }]),
          ),
      },
    ],
  };
}

export const openPullRequest = defineOperation({
  describe: () => t("Move a task's changes to a branch, push it, and open a pull request"),
  input: () => v.object({ id: taskReference(), ...messageInput(), ...digestInput() }),
  prepare: prepareReview,
  async propose(context, { id, message, digest }) {
    const { catalog } = context;
    const task = findIdleTask(catalog, id);
    const work = catalog.workOf(task);
    // The branches may be there already: from accepting, in linked worktrees, or from a push that failed.
    const earlier = withBranches(
      work.branches,
      await filterUnmerged((await worktreeBranchesOf(catalog, task)).values()),
    );
    const isOnBranches = !hasPendingChanges(work) && earlier.length > 0;
    if (!isOnBranches) assertHasPendingChanges(catalog, task);
    const moved = isOnBranches
      ? undefined
      : await proposeAcceptance(context, [task], { mode: 'branch', message, getBranchBase: publishedBaseOf }, digest);
    const all = moved ? withBranches(await filterUnmerged(earlier), moved.branches) : earlier;
    // With none left to open, the wish is for a new one, as after the last was closed.
    const isAnew = !moved && all.every(({ hasPullRequest }) => hasPullRequest);
    const branches = isAnew ? all.map((branch) => ({ ...branch, hasPullRequest: false })) : all;
    const requests = await Promise.all(
      branches.map((branch) => publishing(catalog, task, branch, message ?? task.title)),
    );
    return {
      summary: requests.map(({ summary }) => summary).join('; '),
      details: moved && [moved.summary, ...(moved.details ?? [])],
      effects: [moved, ...requests].flatMap((part) => part?.effects ?? []),
      pinned: moved?.pinned,
      result: { ...task, branch: branches[0]?.name, branches },
    };
  },
});

/** What was checked and by whom. The checks' output stays here, since it may hold anything. */
async function bodyOf(catalog: Catalog, task: Task): Promise<string> {
  const { checks, flags } = await changeReviewOf(catalog, task);
  return panelAsMarkdown({
    title: task.id,
    blocks: [
      ...prose('', catalog.planOf(task).plan.goal),
      table(
        t('Checks'),
        ['#', t('What to do'), t('Result')],
        checks.map(({ name, text, passed, checker }) => [name, text, `${passed ? '✓' : '✗'} ${checker}`]),
      ),
      ...(flags.length > 0 ? [list(t('Look twice at'), flags)] : []),
    ],
  });
}
