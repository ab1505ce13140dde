import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { taskStateSchema, type TaskState } from '../../formats/layouts/ctp-state';
import type { PlanEntry } from '../../model/layouts';
import { unusable } from '../disk';
import type { Files } from '../files';
import { delegateIdsIn, delegatesIn, isPlainPath } from '../memory';
import { RepoRegistry } from '../repos';
import { runtimeDirOf, TASK_STATE_FILE } from './discovery';

export const CTP = 'context-task-planning';

export const stateFileOf = ({ dir }: Pick<PlanEntry, 'dir'>): string => join(dir, TASK_STATE_FILE);

export function readTaskState(files: Files, plan: Pick<PlanEntry, 'dir'>): TaskState {
  const file = stateFileOf(plan);
  if (!isPlainPath(file)) throw unusable(file, t('{0} is a link or a folder, so it is left alone.', file));
  return files.readJson(file, taskStateSchema);
}

/** A lane whose status cannot be read is not known to have ended. */
export function openDelegatesOf(files: Files, { dir }: Pick<PlanEntry, 'dir'>): string[] {
  const ended = delegatesIn(files, dir).filter(({ status }) => status === 'complete' || status === 'cancelled');
  return delegateIdsIn(dir).filter((id) => !ended.some((lane) => lane.id === id));
}

export function planningRegistry(files: Files, workspace: string): RepoRegistry {
  return new RepoRegistry(files, workspace, runtimeDirOf(workspace));
}
