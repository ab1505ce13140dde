import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { dependenciesOf } from '../../model/dependencies';
import { isOverdue, statusLabel, type Task } from '../../model/task';
import { dateOf } from '../../model/time';
import { pauseTask, resumeByHand } from '../../operations/by-hand';
import { editDependencies } from '../../operations/task-dependencies';
import { moveTask, renumberTasks, reorderTask } from '../../operations/task-placement';
import { blockTask, cancelTask, completeTask, reopenTask, startTask } from '../../operations/task-status';
import { readTask, type TaskView } from '../../operations/task-view';
import { createTask, deleteTask, listTasks, updateTask } from '../../operations/tasks';
import { bindOperation, bindQuery } from '../bind';
import { record, table } from '../table';

export function register(program: Command): void {
  const task = program.command('task').description(t('List, create and change tasks'));
  const byId = { positionals: ['id'] };
  bindQuery(task.command('list'), listTasks, { show: showList });
  bindQuery(task.command('read'), readTask, { ...byId, show: showOne });
  bindOperation(task.command('create'), createTask, { positionals: ['title'] });
  bindOperation(task.command('update'), updateTask, byId);
  bindOperation(task.command('start'), startTask, byId);
  bindOperation(task.command('complete'), completeTask, byId);
  bindOperation(task.command('block'), blockTask, byId);
  bindOperation(task.command('cancel').alias('abandon'), cancelTask, byId);
  bindOperation(task.command('reopen').alias('retry'), reopenTask, byId);
  bindOperation(task.command('delete'), deleteTask, byId);
  bindOperation(task.command('deps'), editDependencies, byId);
  bindOperation(task.command('pause'), pauseTask, byId);
  bindOperation(task.command('resume'), resumeByHand, byId);
  bindOperation(task.command('reorder'), reorderTask, byId);
  bindOperation(task.command('move'), moveTask, byId);
  bindOperation(task.command('renumber'), renumberTasks, byId);
}

function showList(tasks: Task[]): string {
  if (tasks.length === 0) return t('There are no tasks.');
  const today = dateOf(new Date());
  const statusOf = (task: Task): string =>
    isOverdue(task, today) ? t('{0}, overdue', statusLabel(task.status)) : statusLabel(task.status);
  return table([
    [t('Id'), t('Project'), t('Status'), t('Priority'), t('Title')],
    ...tasks.map((task) => [task.id, task.project, statusOf(task), task.priority, task.title]),
  ]);
}

function showOne(task: TaskView): string {
  return record([
    [task.id, task.title],
    [t('Project'), task.project],
    [t('Status'), task.headline],
    [t('Held because'), task.holds.join('\n')],
    [t('Steps'), task.progress.total > 0 ? `${task.progress.done}/${task.progress.total}` : ''],
    [t('Priority'), task.priority],
    [t('Order'), task.order],
    [t('Created'), task.created],
    [t('Deadline'), task.overdue ? t('{0}, overdue', task.deadline) : task.deadline],
    [t('Completed'), task.completed],
    [t('Depends on'), dependenciesOf(task).join(', ')],
    [t('Description'), task.description],
    [t('Notes'), task.notes],
    [t('Folder'), task.dir],
  ]);
}
