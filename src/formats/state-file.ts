/** `STATE.json`, in the original skill's schema. It tells what is in progress or paused, and grants nothing. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import type { Role } from '../model/roles';
import type { Velocity } from '../model/velocity';
import { editJson } from './json-file';

export const stateSchema = v.pipe(
  v.looseObject({}),
  v.check(
    (state) => Object.keys(state).length === 0 || 'active_tasks' in state || 'task_states' in state,
    () => t("This is not Plan Manager's state, so it is left alone."),
  ),
  v.object({
    active_tasks: v.optional(v.array(v.string()), []),
    task_states: v.optional(
      v.record(v.string(), v.object({ velocity: v.nullish(v.string()), last_action: v.nullish(v.string()) })),
      {},
    ),
  }),
);
export type State = v.InferOutput<typeof stateSchema>;

export interface StateEntry {
  project: string;
  task_dir: string;
  current_step: number;
  iterations: number;
  velocity: Velocity;
  last_action: string;
  checkpoint: string;
}

/** The `last_action` of a task that was paused by a switch to strategist. */
export const ROLE_SWITCH = 'role-switch-checkpoint';

const EMPTY_STATE = { version: '0.1.0', updated: '', mode: '', active_tasks: [], task_states: {} };

export function stampState(text: string | undefined, mode: Role, updated: string): string {
  const existing = text && /[^\s{}]/.test(text) ? text : `${JSON.stringify(EMPTY_STATE, null, 2)}\n`;
  return editJson(editJson(existing, ['updated'], updated), ['mode'], mode);
}

/** Records a task as active, keeping any keys of its entry that are not ours, or drops it. */
export function setTaskState(text: string, state: State, id: string, entry: StateEntry | undefined): string {
  const others = state.active_tasks.filter((active) => active !== id);
  const isListed = others.length < state.active_tasks.length;
  let edited = isListed === Boolean(entry) ? text : editJson(text, ['active_tasks'], entry ? [...others, id] : others);
  if (!(id in state.task_states)) return entry ? editJson(edited, ['task_states', id], entry) : edited;
  if (!entry) return editJson(edited, ['task_states', id], undefined);
  for (const [key, value] of Object.entries(entry)) edited = editJson(edited, ['task_states', id, key], value);
  return edited;
}
