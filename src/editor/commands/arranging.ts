/** Moving tasks and steps: by menu, by keyboard, by dragging in the tree, and on the board. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { moveBetween } from '../../model/lifecycle';
import { Refusal } from '../../model/problem';
import { byQueueOrder } from '../../model/readiness';
import { isOpen, type TaskStatus } from '../../model/task';
import { orderSteps } from '../../operations/steps';
import { moveTask, reorderTask } from '../../operations/task-placement';
import { updateTask } from '../../operations/tasks';
import type { Drop } from '../tree/drag-and-drop';
import type { Workspace } from '../workspace';
import { act, actAfterPreview, assertConfirmed, previewOf } from './act';
import type { Commands } from './register';
import { projectOf, taskOf, type FoundTask, type Target } from './targets';

export function arrangingCommands(workspace: Workspace): Commands {
  async function shift(target: Target, by: 1 | -1): Promise<void> {
    const found = await taskOf(workspace, target, isOpen);
    const { root, task } = found;
    if (target.item) return moveStep(found, target.item.number, target.item.number + by);
    const peers = root.catalog
      .tasksOf(root.catalog.projectOf(task))
      .filter((peer) => isOpen(peer) && peer.status !== 'in_progress')
      .sort(byQueueOrder);
    const neighbour = peers[peers.findIndex(({ dir }) => dir === task.dir) + by];
    if (neighbour) await reorder(found, { [by < 0 ? 'before' : 'after']: neighbour.dir });
  }

  async function dropOne(dragged: Target, onto: Target): Promise<void> {
    if (dragged.root !== onto.root) throw new Refusal(t('A task cannot move to another root.'));
    const found = await taskOf(workspace, dragged);
    if (dragged.item) {
      const areSteps = dragged.item.kind === 'step' && onto.item?.kind === 'step' && onto.task === dragged.task;
      if (areSteps && onto.item) await moveStep(found, dragged.item.number, onto.item.number);
      return;
    }
    if (onto.status) return setStatus(found, onto.status);
    const anchor = onto.task === undefined ? undefined : found.root.catalog.findTask(onto.task);
    const project = anchor?.project ?? onto.project ?? found.task.project;
    if (project !== found.task.project)
      await actAfterPreview(moveTask, found.root.dir, { id: found.task.dir, project }, t('Move'));
    // The dragged task takes the place of the one that it lands on.
    else if (anchor && anchor.dir !== found.task.dir)
      await reorder(found, { [byQueueOrder(found.task, anchor) < 0 ? 'after' : 'before']: anchor.dir });
  }

  return {
    moveUp: (target) => shift(target, -1),
    moveDown: (target) => shift(target, 1),

    async moveTask(target) {
      const { root, task } = await taskOf(workspace, target);
      const { project } = await projectOf(workspace, { root: root.dir });
      await actAfterPreview(moveTask, root.dir, { id: task.dir, project: project.name }, t('Move'));
    },

    async setStatus(target) {
      if (target.status) await setStatus(await taskOf(workspace, target), target.status);
    },

    async drop(target) {
      for (const dragged of (target as Drop).dragged) await dropOne(dragged, target);
    },
  };
}

/** A change of priority is never silent. */
async function reorder({ root, task }: FoundTask, place: { before?: string; after?: string }): Promise<void> {
  const input = { id: task.dir, ...place };
  const [change] = (await previewOf(reorderTask, root.dir, input)).details ?? [];
  if (change) await assertConfirmed(change, '', t('Move'));
  await act(reorderTask, root.dir, input);
}

async function moveStep({ root, task }: FoundTask, from: number, to: number): Promise<void> {
  const numbers = root.catalog.planOf(task).plan.steps.map((step) => step.number);
  if (!numbers.includes(to) || from === to) return;
  const order = numbers.filter((number) => number !== from).toSpliced(to - 1, 0, from);
  await act(orderSteps, root.dir, { id: task.dir, order: order.join() });
}

/** Each move is made by its own command, with that command's questions. */
async function setStatus({ root, task }: FoundTask, status: TaskStatus): Promise<void> {
  if (status === task.status) return;
  const { standing } = root.catalog.planOf(task);
  const command = {
    plan: standing === 'missing' && task.status === 'pending' ? 'draftPlan' : undefined,
    approve: standing === 'approved' || standing === 'missing' ? undefined : 'reviewPlan',
    start: 'startTask',
    complete: 'completeTask',
    block: 'blockTask',
    cancel: 'cancelTask',
    reopen: undefined,
  }[moveBetween(task.status, status)];
  if (command) await vscode.commands.executeCommand(`planManager.${command}`, root.refTo(task));
  else await act(updateTask, root.dir, { id: task.dir, status });
}
