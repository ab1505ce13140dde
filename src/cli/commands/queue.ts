import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { heldTasks, refusalFor, type QueuedTask } from '../../operations/holds';
import { listQueue } from '../../operations/queue';
import type { Catalog } from '../../store/catalog';
import { bindQuery } from '../bind';
import { table } from '../table';

export function register(program: Command): void {
  bindQuery(program.command('queue'), listQueue, { show: showQueue });
}

function showQueue(tasks: QueuedTask[], catalog: Catalog): string {
  if (tasks.length === 0)
    return [
      t('The queue is empty.'),
      ...heldTasks(catalog).map(({ task, holds }) => refusalFor(task, holds).message),
    ].join('\n');
  return table([
    ['#', t('Id'), t('Project'), t('Priority'), t('Approval'), t('Title')],
    ...tasks.map((task, at) => [
      String(at + 1),
      task.id,
      task.project,
      task.priority,
      task.approved ? t('approved') : t('unconfirmed'),
      task.title,
    ]),
  ]);
}
