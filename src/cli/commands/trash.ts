import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import type { Session } from '../../operations/operation';
import {
  emptyTrash,
  listTrashed,
  purgeTrashed,
  restoreTrashed,
  showTrashed,
  type TrashedItem,
} from '../../operations/trash';
import { bindOperation, bindQuery } from '../bind';
import { sessionOf } from '../session';
import { record, table } from '../table';

export function register(program: Command): void {
  const trash = program.command('trash').description(t('List, restore and purge what was deleted'));
  // A repository whose project is in the trash is no longer a root.
  const session = (command: Command): Session => sessionOf(command, true);
  const byName = { positionals: ['name'], session };
  bindQuery(trash.command('list'), listTrashed, { session, show: showList });
  bindQuery(trash.command('show'), showTrashed, { ...byName, show: showOne });
  bindOperation(trash.command('restore'), restoreTrashed, byName);
  bindOperation(trash.command('purge'), purgeTrashed, byName);
  bindOperation(trash.command('empty'), emptyTrash, { session });
}

function showList(items: TrashedItem[]): string {
  if (items.length === 0) return t('The trash is empty.');
  return table([
    [t('Name'), t('Id'), t('Project'), t('Deleted'), t('Title')],
    ...items.map((item) => [item.name, item.id, item.project, item.deleted, item.title]),
  ]);
}

function showOne(item: ReturnType<typeof showTrashed.read>): string {
  return record([
    [t('Name'), item.name],
    [t('Project'), item.project],
    [t('Deleted'), item.deleted],
    [t('Folder'), item.path],
    [t('Files'), item.files.join(', ')],
    [t('Tasks'), item.tasks.map((task) => `${task.id} ${task.title}`).join('\n')],
  ]);
}
