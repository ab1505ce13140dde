import { t } from '@vscode/l10n';
import type { Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import { activityOf } from './task-view';

/** In progress, with no run and no record of a person or a pause. */
export function whyOrphaned(catalog: Catalog, task: Task): string | undefined {
  const { activity } = activityOf(catalog, task);
  if (activity === 'interrupted') return t('Its run was interrupted, and can be resumed.');
  const isUnrecorded = activity === 'by-hand' && catalog.state && !(task.id in catalog.state.task_states);
  return isUnrecorded ? t('It is in progress, but nothing is working on it.') : undefined;
}

export function staleStateIds(catalog: Catalog): string[] {
  const listed = new Set([...(catalog.state?.active_tasks ?? []), ...Object.keys(catalog.state?.task_states ?? {})]);
  return [...listed].filter((id) => !catalog.index.resolve(id).some((task) => task.status === 'in_progress'));
}
