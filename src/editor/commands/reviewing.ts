/** The morning review. Its operations are loaded when one is first used. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { itemName } from '../../model/approval';
import type { Task } from '../../model/task';
import { findRestorePoint, hasPendingChanges } from '../../model/work';
import type { InputSchema } from '../../operations/operation';
import { requestChanges } from '../../operations/steering';
import { notify } from '../notify';
import type { Panels } from '../panels/panels';
import type { RunFollower } from '../run-follower';
import { showTaskDiff } from '../snapshot-files';
import { canOpenResult, canRunAgain } from '../task-actions';
import type { Workspace } from '../workspace';
import { act, actAfterPreview, assertTrusted, sessionFor } from './act';
import { askFor } from './questions';
import type { Commands } from './register';
import { runTask } from './runs';
import { pick, rootOf, taskOf, type FoundTask, type Target } from './targets';

const accepting = (): Promise<typeof import('../../review/accept')> => import('../../review/accept');
const undoing = (): Promise<typeof import('../../review/undo')> => import('../../review/undo');

export function reviewCommands(workspace: Workspace, panels: Panels, follower: RunFollower): Commands {
  const changed = (target: Target): Promise<FoundTask> =>
    taskOf(workspace, target, (task, root) => hasPendingChanges(root.catalog.workOf(task)));

  async function accept(target: Target, how: { branch?: true; keep?: true }): Promise<void> {
    const { root, task } = await changed(target);
    const { acceptChanges } = await accepting();
    const { RepairableConflictError } = await import('../../review/task-commit');
    try {
      const { summary } = await withProgress(() =>
        actAfterPreview(acceptChanges, root.dir, { id: task.dir, ...how }, t('Accept')),
      );
      notify('info', t('Done: {0}', summary));
    } catch (error) {
      if (!(error instanceof RepairableConflictError) || !canRunAgain(root.catalog, task)) throw error;
      notify('error', error.message, {
        [t('Run Again')]: () => vscode.commands.executeCommand('planManager.run', root.refTo(task)),
      });
    }
  }

  /** Like `changed`, after adding to the task's changes what the user has edited in its worktree. */
  async function findTaskToReview(target: Target): Promise<FoundTask> {
    const { root, task } = await changed(target);
    if (!vscode.workspace.isTrusted || !root.catalog.workOf(task).worktree?.isOpened) return { root, task };
    const { prepareReview } = await import('../../review/pending-changes');
    await withProgress(() => prepareReview(sessionFor(root.dir)));
    await workspace.refresh();
    return changed(root.refTo(task));
  }

  return {
    accept: (target) => accept(target, {}),
    keepChanges: (target) => accept(target, { keep: true }),
    acceptToBranch: (target) => accept(target, { branch: true }),

    async acceptAll(target) {
      const root = await rootOf(workspace, target);
      const { acceptChanges } = await accepting();
      const { summary, result } = await withProgress(() =>
        actAfterPreview(acceptChanges, root.dir, { all: true }, t('Accept')),
      );
      notify('info', t('Done: {0}', summary));
      if (result.left.length > 0) notify('warning', t('Left for review: {0}', result.left.join(', ')));
    },

    async openResult(target) {
      const { root, task } = await taskOf(workspace, target, (candidate, view) =>
        canOpenResult(view.catalog, candidate),
      );
      const { openResult } = await import('../../review/opening');
      const { result } = await withProgress(() => act(openResult, root.dir, { id: task.dir }));
      await openWorktree(task, result.path);
    },

    async restoreChanges(target) {
      const { root, task } = await taskOf(
        workspace,
        target,
        (candidate, view) => findRestorePoint(view.catalog.workOf(candidate)) !== undefined,
      );
      await undo((await undoing()).restoreChanges, root.dir, { id: task.dir }, t('Restore'));
    },

    async reviewChanges(target) {
      const { root, task } = await findTaskToReview(target);
      panels.showChanges(root, task);
    },

    async showDiff(target) {
      const { root, task } = await findTaskToReview(target);
      assertTrusted();
      await showTaskDiff(root, task);
    },

    async openPullRequest(target) {
      const { root, task } = await changed(target);
      const { openPullRequest } = await import('../../review/pull-requests');
      const { summary } = await withProgress(() =>
        actAfterPreview(openPullRequest, root.dir, { id: task.dir }, t('Run')),
      );
      notify('info', t('Done: {0}', summary));
    },

    async requestChanges(target) {
      const { root, task } = await changed(target);
      const text = await askFor(requestChanges, 'text', requestChanges.describe());
      const { result } = await act(requestChanges, root.dir, {
        id: task.dir,
        text,
        verify: await askFor(requestChanges, 'verify', text),
      });
      await runTask({ root, task: result }, follower);
    },

    async rewind(target) {
      const { root, task } = await changed(target);
      const choices = root.catalog
        .planOf(task)
        .plan.steps.map((step) => ({ value: step.number, label: itemName(step), description: step.text }));
      const step = target.item?.number ?? (await pick(t('Which step?'), choices));
      await undo((await undoing()).rewindTask, root.dir, { id: task.dir, step }, t('Rewind'));
    },

    async discard(target) {
      const { root, task } = await changed(target);
      await undo((await undoing()).discardChanges, root.dir, { id: task.dir }, t('Discard'));
    },

    async undoStray(target) {
      const { root, task } = await changed(target);
      await undo((await undoing()).undoStrayWrites, root.dir, { id: task.dir }, t('Undo'));
    },
  };
}

/** Undoing verifies the tasks that were built on this one, which takes a while and can find one broken. */
async function undo(
  ...args: Parameters<typeof actAfterPreview<InputSchema, Task & { broken: string[] }>>
): Promise<void> {
  const [operation, root] = args;
  const { summary, result } = await withProgress(() => actAfterPreview(...args));
  const restore = (): unknown =>
    vscode.commands.executeCommand('planManager.restoreChanges', { root, task: result.dir });
  const isRestore = operation === (await undoing()).restoreChanges;
  notify('info', t('Done: {0}', summary), isRestore ? {} : { [t('Undo')]: restore });
  for (const message of result.broken) notify('warning', message);
}

/** Offers the ways to work in a task's worktree. */
export async function openWorktree(task: Task, directory: string): Promise<void> {
  const way = await pick(t('Open the files of {0}', task.id), [
    { value: 'window', label: t('In a New Window'), description: directory },
    { value: 'terminal', label: t('In a Terminal'), description: directory },
  ]);
  if (way === 'terminal') vscode.window.createTerminal({ name: task.id, cwd: directory }).show();
  else await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(directory), { forceNewWindow: true });
}

/** Checks, hooks and pushes can take a while. */
export function withProgress<Result>(work: () => Promise<Result>): Thenable<Result> {
  return vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: 'Plan Manager' }, work);
}
