/** The `state.json` of context-task-planning. Its schema allows no key of ours. */
import * as v from 'valibot';
import { utcSecondsOf } from '../../model/time';
import { replaceValue, valueAt, withoutShadowed } from '../json-entries';
import { editJson } from '../json-file';
import { SCHEMA_VERSION, schemaVersion } from '../repo-files';

export const TASK_MODES = ['clarify', 'plan', 'execute', 'verify', 'archive'] as const;
export const SPEC_PROVIDERS = ['openspec', 'spec-kit', 'generic'] as const;
export const KEBAB_CASE = /^[a-z0-9]+(?:-[a-z0-9]+)*$/;

const words = v.nullish(v.string(), '');
const entries = v.nullish(v.array(v.string()), []);

const specSchema = v.object({
  mode: v.optional(v.picklist(['none', 'embedded', 'linked']), 'embedded'),
  provider: v.optional(v.picklist(['none', ...SPEC_PROVIDERS]), 'none'),
  status: v.optional(v.picklist(['none', 'detected', 'linked', 'ambiguous']), 'none'),
  primary_ref: words,
  artifact_refs: entries,
  summary: entries,
});

const phaseSchema = v.looseObject({
  id: v.string(),
  title: words,
  status: v.picklist(['pending', 'in_progress', 'complete', 'blocked']),
  definition_of_done: entries,
  verification: entries,
});

/** Agents write it by hand, so whatever can be done without is optional here. Validation names what is missing. */
export const taskStateSchema = v.object({
  schema_version: schemaVersion,
  slug: v.string(),
  title: words,
  status: v.optional(v.picklist(['active', 'paused', 'blocked', 'verifying', 'done', 'archived']), 'active'),
  mode: v.optional(v.picklist(TASK_MODES), 'clarify'),
  goal: words,
  non_goals: entries,
  acceptance_criteria: entries,
  constraints: entries,
  open_questions: entries,
  edge_cases: entries,
  spec_context: v.optional(specSchema, {}),
  repo_scope: entries,
  primary_repo: words,
  source_path: words,
  planning_path: words,
  current_phase: words,
  next_action: words,
  blockers: entries,
  verify_commands: entries,
  latest_checkpoint: words,
  phases: v.array(phaseSchema),
  delegation: v.optional(
    v.looseObject({
      enabled: v.optional(v.boolean(), true),
      single_writer: v.optional(v.boolean(), true),
      active: entries,
    }),
    {},
  ),
  created_at: words,
  updated_at: words,
});

export type TaskState = v.InferOutput<typeof taskStateSchema>;
export type StatePhase = TaskState['phases'][number];
export type SpecContext = TaskState['spec_context'];

export const REQUIRED_KEYS = [
  ...['schema_version', 'slug', 'title', 'status', 'mode', 'goal', 'source_path', 'planning_path', 'current_phase'],
  ...['next_action', 'blockers', 'verify_commands', 'phases', 'delegation', 'created_at', 'updated_at'],
] as (keyof TaskState)[];

export const noSpec = (): SpecContext => v.parse(specSchema, {});

export function newPhase(id: string, title: string): StatePhase {
  return { id, title, status: 'pending', definition_of_done: [], verification: [] };
}

/** Its first phase is under way. */
export function newTaskState(
  given: Pick<TaskState, 'slug' | 'title' | 'goal' | 'source_path' | 'planning_path' | 'phases'>,
  now: Date,
): TaskState {
  return v.parse(taskStateSchema, {
    ...given,
    schema_version: SCHEMA_VERSION,
    phases: given.phases.map((phase, at) => (at === 0 ? { ...phase, status: 'in_progress' } : phase)),
    current_phase: given.phases[0]?.id,
    next_action: 'Settle the goal, what is out of scope, and how the result will be checked.',
    latest_checkpoint: 'Created.',
    created_at: utcSecondsOf(now),
    updated_at: utcSecondsOf(now),
  });
}

/** Sets one key, and rewrites no more of its value than differs. */
export function withValue(text: string, key: string, value: unknown): string {
  const single = withoutShadowed(text, [key]);
  const before = valueAt(single, [key]);
  return before === undefined ? editJson(text, [key], value) : withChanges(single, before, value, [key]);
}

function withChanges(text: string, before: unknown, after: unknown, path: (string | number)[]): string {
  if (JSON.stringify(before) === JSON.stringify(after)) return text;
  const isAlike =
    isContainer(before) &&
    isContainer(after) &&
    Object.keys(before).join() === Object.keys(after).join() &&
    before.id === after.id;
  if (!isAlike) return replaceValue(text, path, after);
  return Object.keys(after).reduce(
    (json, key) => withChanges(json, before[key], after[key], [...path, Array.isArray(after) ? Number(key) : key]),
    text,
  );
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
