/** Gives a person the worktree of a task. What they change there becomes part of the task's changes. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { getLeaseId, getLeaseKey, requestStop, type Lease } from '../execution/lease';
import { markOf } from '../execution/leftovers';
import { sandboxUnder } from '../execution/means';
import { Refusal } from '../model/problem';
import { toWorktreePath } from '../model/sensitivity';
import type { Task } from '../model/task';
import { resumeByHand } from '../operations/by-hand';
import { taskReference } from '../operations/inputs';
import { withTaskLeases } from '../operations/leases';
import { change, defineOperation, perform, type Session } from '../operations/operation';
import { saveUnsavedChanges } from '../operations/recovery';
import { isRunning } from '../operations/task-edits';
import { setWork } from '../operations/work-edits';
import { withTemporaryDirectory } from '../platform/temporary-directory';
import { Catalog } from '../store/catalog';
import { isFolder } from '../store/disk';
import { scopeOf } from '../store/place';
import { readProfile } from '../store/profiles';
import { getItemEnvironment, runShellCommand } from '../verification/commands';
import { createConfinement } from '../worktrees/confinement';
import { installDependencies } from '../worktrees/provisioning';
import { Source } from '../worktrees/source';
import { checkOutTask } from '../worktrees/task-checkout';
import { assertHasPendingChanges, findIdleTask, prepareReview } from './pending-changes';

/** Returns the project's directory in a provisioned worktree that has the task's result. The caller holds the lease. */
async function openWorktree(session: Session, task: Task, lease: Lease): Promise<string> {
  await saveUnsavedChanges(session, task);
  const catalog = new Catalog(session.root);
  const project = catalog.projectOf(task);
  const work = catalog.workOf(task);
  const range = work.changes.worktree;
  if (!range) return project.dir;
  const worktree = await checkOutTask(Source.forTask(catalog, task), catalog, task, range);
  try {
    await withTemporaryDirectory(async (temp) => {
      const { settings } = catalog.user;
      const surroundings = {
        sandbox: sandboxUnder(settings).sandbox,
        temp,
        env: markOf(lease.runner, getLeaseId(lease)),
        onStart: () => undefined,
      };
      await installDependencies(worktree, project, readProfile(catalog.files, project.dir), (command) => {
        const confinement = createConfinement(
          scopeOf(catalog, task, [], worktree.paths),
          worktree,
          surroundings,
          getItemEnvironment(task),
        );
        return runShellCommand(confinement, command, settings.caps.turn_minutes, new AbortController().signal);
      });
    });
    // What `setup` rewrote is not an edit by hand. Once someone has the path, the two cannot be told apart.
    if (!worktree.slot.record.isReserved) {
      await worktree.snapshot(range.ignoredPaths);
      await worktree.revert(range.head);
    }
    await worktree.createGitDirectories(range.base);
    worktree.slot.update({ isOpened: true });
    const reservation = { slotDirectory: worktree.slot.directory, directory: worktree.paths.directory, isOpened: true };
    await change(session, (context) => setWork(context, task, { worktree: reservation }));
    return toWorktreePath(worktree.paths, project.dir);
  } finally {
    worktree.release(true);
  }
}

/** Makes a worktree that a person has opened show the task's changes as they are now. */
export async function refreshOpenedWorktree(catalog: Catalog, task: Task): Promise<void> {
  const { changes, worktree: reservation } = catalog.workOf(task);
  if (!reservation?.isOpened || !changes.worktree || !isFolder(reservation.directory)) return;
  (await checkOutTask(Source.forTask(catalog, task), catalog, task, changes.worktree)).release(true);
}

export const openResult = defineOperation({
  describe: () => t("Print the path of a checkout of a task's result"),
  input: () => v.object({ id: taskReference() }),
  prepare: prepareReview,
  propose({ catalog, actor }, { id }) {
    const task = findIdleTask(catalog, id);
    if (!catalog.workOf(task).changes.worktree) assertHasPendingChanges(catalog, task);
    const session = { root: catalog.root, actor };
    const result = { task: task.id, path: '' };
    const run = (): Promise<unknown> =>
      withTaskLeases(
        session,
        [task],
        async (_catalog, [lease]) => lease && (result.path = await openWorktree(session, task, lease)),
      );
    return { summary: t('Open the result of {0}', task.id), effects: [{ run }], result };
  },
});

export const takeOver = defineOperation({
  describe: () => t('Stop the run of a task and go on by hand. Running it again hands it back'),
  input: () => v.object({ id: taskReference() }),
  propose({ catalog, changes, actor }, { id }) {
    const task = catalog.findTask(id);
    if (!isRunning(catalog, task)) throw new Refusal(t('Nothing is running.'));
    const key = getLeaseKey(catalog, task);
    requestStop(changes, key, { reason: t('You took it over.'), wholeRun: false });
    const session = { root: catalog.root, actor };
    const details: string[] = [];
    const result: Task & { worktree: string | null } = { ...task, worktree: null };
    async function run(): Promise<void> {
      await perform(resumeByHand, session, { id: task.dir });
      if (!new Catalog(session.root).workOf(task).changes.worktree) return;
      result.worktree = (await perform(openResult, session, { id: task.dir })).result.path;
      details.push(t('Its files are in the worktree {0}.', result.worktree));
    }
    return { summary: t('Take up {0} by hand', task.id), details, stopping: [key], effects: [{ run }], result };
  },
});
