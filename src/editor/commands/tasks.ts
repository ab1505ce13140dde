import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { dependenciesOf } from '../../model/dependencies';
import { canMove, type Move } from '../../model/lifecycle';
import { TASK_FILE } from '../../model/paths';
import { isOpen, type Task } from '../../model/task';
import { pauseTask, resumeByHand } from '../../operations/by-hand';
import { editDependencies } from '../../operations/task-dependencies';
import { blockTask, cancelTask, completeTask, reopenTask, startTask } from '../../operations/task-status';
import { createTask, deleteTask, updateTask } from '../../operations/tasks';
import type { Catalog } from '../../store/catalog';
import { notify } from '../notify';
import { withoutIcons } from '../plain-text';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { act, actOrForce, offerUndo } from './act';
import { askFor, askForEdit, priorityChoices } from './questions';
import type { Commands } from './register';
import { answered, idListOf, pick, projectOf, taskOf, tasksOf } from './targets';

function able(move: Move): (task: Task) => boolean {
  return (task) => canMove(task.status, move);
}

export function taskCommands(workspace: Workspace): Commands {
  return {
    async openTask(target) {
      const { root, task } = await taskOf(workspace, target);
      const { file, standing } = root.catalog.planOf(task);
      await openFile(standing === 'missing' ? join(task.dir, TASK_FILE) : file);
    },

    async createTask(target) {
      const { root, project } = await projectOf(workspace, target);
      const title = await askFor(createTask, 'title', t('New Task in {0}', project.name));
      const { result } = await act(createTask, root.dir, { project: project.name, title });
      notify('info', t('Created {0}.', result.id), {
        [t('Write Plan')]: () => vscode.commands.executeCommand('planManager.draftPlan', root.refTo(result)),
      });
    },

    async editTask(target) {
      const { root, task } = await taskOf(workspace, target);
      const edit = await askForEdit(updateTask, task.id, join(task.dir, TASK_FILE), [
        { key: 'title', label: t('Title'), value: task.title },
        { key: 'priority', label: t('Priority'), value: task.priority, choices: priorityChoices() },
        { key: 'description', label: t('Description'), value: task.description },
        { key: 'notes', label: t('Notes'), value: task.notes },
        { key: 'deadline', label: t('Deadline'), value: task.deadline },
        { key: 'order', label: t('Order'), value: task.order },
        { key: 'max_iterations', label: t('Iteration cap'), value: task.max_iterations },
        { key: 'created', label: t('Created'), value: task.created },
        { key: 'completed', label: t('Completed'), value: task.completed },
        { key: 'plan_file', label: t('Plan'), value: task.plan_file },
      ]);
      await act(updateTask, root.dir, { id: task.dir, ...edit });
    },

    async setPriority(target, selection) {
      const found = await tasksOf(workspace, target, selection);
      const priority = await pick(idListOf(found), priorityChoices());
      for (const { root, task } of found) await act(updateTask, root.dir, { id: task.dir, priority });
    },

    async editDependencies(target) {
      const { root, task } = await taskOf(workspace, target, isOpen);
      await act(editDependencies, root.dir, { id: task.dir, ...(await askForDependencies(root.catalog, task)) });
    },

    // No question first: the trash keeps the task, and the notification can undo.
    async deleteTask(target, selection) {
      const found = await tasksOf(workspace, target, selection);
      const trashed: { root: string; name: string }[] = [];
      try {
        for (const { root, task } of found) {
          trashed.push({
            root: root.dir,
            name: (await actOrForce(deleteTask, root.dir, { id: task.dir }, t('Delete Anyway'))).result.trashed,
          });
        }
      } finally {
        if (trashed.length > 0) offerUndo(t('Deleted {0}.', idListOf(found.slice(0, trashed.length))), trashed);
      }
    },

    async startTask(target) {
      const { root, task } = await taskOf(workspace, target, able('start'));
      await act(startTask, root.dir, { id: task.dir });
    },

    async completeTask(target) {
      const { root, task } = await taskOf(workspace, target, able('complete'));
      await actOrForce(completeTask, root.dir, { id: task.dir }, t('Complete Unchecked'));
    },

    async pauseTask(target) {
      const { root, task } = await taskOf(workspace, target, able('complete'));
      await act(pauseTask, root.dir, {
        id: task.dir,
        reason: await askFor(pauseTask, 'reason', t('Pause {0}', task.id)),
      });
    },

    async resumeByHand(target) {
      const { root, task } = await taskOf(workspace, target, able('complete'));
      await act(resumeByHand, root.dir, { id: task.dir });
    },

    async blockTask(target, selection) {
      const found = await tasksOf(workspace, target, selection, able('block'));
      const reason = await askFor(blockTask, 'reason', t('Block {0}', idListOf(found)));
      for (const { root, task } of found) await act(blockTask, root.dir, { id: task.dir, reason });
    },

    async cancelTask(target, selection) {
      const found = await tasksOf(workspace, target, selection, able('cancel'));
      const reason = await askFor(cancelTask, 'reason', t('Cancel {0}', idListOf(found)));
      for (const { root, task } of found) await act(cancelTask, root.dir, { id: task.dir, reason });
    },

    async reopenTask(target, selection) {
      for (const { root, task } of await tasksOf(workspace, target, selection, able('reopen')))
        await act(reopenTask, root.dir, { id: task.dir });
    },
  };
}

async function askForDependencies(catalog: Catalog, task: Task): Promise<{ add: string[]; remove: string[] }> {
  const current = dependenciesOf(task).map((value) => ({
    value,
    label: value,
    description: catalog.index.resolve(value)[0]?.title ?? '',
    picked: true,
  }));
  const taken = new Set([task.dir, ...catalog.index.neededBy(task).map(({ dir }) => dir)]);
  const others = catalog.tasks
    .filter((other) => isOpen(other) && !taken.has(other.dir))
    .map(({ dir, id, title }) => ({ value: dir, label: id, description: title, picked: false }));
  const items = [...current, ...others].map((item) => ({
    ...item,
    label: withoutIcons(item.label),
    description: withoutIcons(item.description),
  }));
  const chosen = answered(
    await vscode.window.showQuickPick(items, {
      canPickMany: true,
      matchOnDescription: true,
      placeHolder: t('Depends on'),
    }),
  ).map(({ value }) => value);
  return {
    add: others.map(({ value }) => value).filter((value) => chosen.includes(value)),
    remove: current.map(({ value }) => value).filter((value) => !chosen.includes(value)),
  };
}
