/** The edits that operations and the runner share, each keeping a task's several files in step. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { getLeaseKey, readLiveLease } from '../execution/lease';
import { formatLogEvent } from '../formats/checkpoint-files';
import { setPlanStatus } from '../formats/plan-file';
import { setTaskState, stampState, stateSchema, type StateEntry } from '../formats/state-file';
import { editTask, parseTask } from '../formats/task-file';
import { itemState } from '../model/approval';
import { CHECKPOINTS_DIR, TASK_FILE } from '../model/paths';
import type { PlanStatus } from '../model/plan';
import { Refusal } from '../model/problem';
import type { Task, TaskFields } from '../model/task';
import { timestampOf } from '../model/time';
import type { Catalog } from '../store/catalog';
import type { Context } from './operation';

export const SNAPSHOT_PATH = `${CHECKPOINTS_DIR}/snapshot.md`;

export function setFields({ changes }: Context, task: Task, fields: Partial<TaskFields>): Task {
  changes.edit(join(task.dir, TASK_FILE), (text) => editTask(text, fields));
  return withGiven<Task>(task, fields);
}

/** Like spreading, but an undefined value overrides nothing. */
export function withGiven<Fields extends object>(base: Fields, given: Partial<Fields>): Fields {
  return { ...base, ...Object.fromEntries(Object.entries<unknown>(given).filter(([, value]) => value !== undefined)) };
}

/** Edits both lists of dependencies, on top of any edit that is already in the change set. */
export function editDependencyLists(context: Context, task: Task, edit: (references: string[]) => string[]): Task {
  const { depends_on, depends_on_cross } = parseTask(context.changes.textOf(join(task.dir, TASK_FILE)) ?? '').fields;
  return setFields(context, task, { depends_on: edit(depends_on), depends_on_cross: edit(depends_on_cross) });
}

export function withNote(task: Task, note: string): string {
  return task.notes === '' ? note : `${task.notes}\n${note}`;
}

/** A plan that is missing or broken is left alone. */
export function markPlan({ catalog, changes }: Context, task: Task, status: PlanStatus): void {
  const { file, standing, plan } = catalog.planOf(task);
  if (standing === 'missing' || standing === 'broken' || plan.status === status) return;
  changes.edit(file, (text) => setPlanStatus(text, status));
}

export function logFileOf(task: Task): string {
  return join(task.dir, CHECKPOINTS_DIR, 'iterations.log');
}

export function logEvent({ changes, now }: Context, task: Task, event: string): void {
  changes.append(logFileOf(task), formatLogEvent(timestampOf(now), event));
}

type Progress = Pick<StateEntry, 'velocity' | 'last_action'> & Partial<Pick<StateEntry, 'current_step' | 'iterations'>>;

/** Mirrors a task's progress in `STATE.json`, or drops it from there. A broken file is left alone. */
export function mirrorState({ catalog, changes, now }: Context, task: Task, progress: Progress | undefined): void {
  const state = catalog.state && changes.jsonOf(catalog.stateFile, stateSchema);
  if (!state) return;
  if (!progress && !state.active_tasks.includes(task.id) && !(task.id in state.task_states)) return;
  const { plan, approval } = catalog.planOf(task);
  const nextStep = plan.steps.find((step) => !step.cancelled && itemState(plan, step, approval) !== 'passed');
  const entry = progress && {
    project: task.project,
    task_dir: task.dir,
    current_step: progress.current_step ?? nextStep?.number ?? plan.steps.length,
    iterations: progress.iterations ?? approval?.iterations ?? 0,
    velocity: progress.velocity,
    last_action: progress.last_action,
    checkpoint: SNAPSHOT_PATH,
  };
  changes.edit(catalog.stateFile, (text) =>
    setTaskState(stampState(text, catalog.role, timestampOf(now)), state, task.id, entry),
  );
}

export function isRunning(catalog: Catalog, task: Task): boolean {
  return readLiveLease(getLeaseKey(catalog, task)) !== undefined;
}

export function assertNotRunning(catalog: Catalog, task: Task): void {
  if (isRunning(catalog, task)) throw new Refusal(t('{0} is running. Stop it first.', task.id));
}
