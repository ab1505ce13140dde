/** The schemas of the files in the config folder. The JSON schemas that the editor gets are built from these. */
import * as v from 'valibot';
import { DEFAULT_CAPS } from '../model/caps';
import { ROLES } from '../model/roles';
import { formatVersion } from './json-file';

export const AGENT_PRESETS = ['claude', 'codex', 'gemini', 'opencode', 'copilot'] as const;
export type AgentPreset = (typeof AGENT_PRESETS)[number];

export const GITHUB_OWNER = /^[A-Za-z0-9][\w-]*$/;

const count = v.pipe(v.number(), v.integer(), v.minValue(1));
const amount = v.pipe(v.number(), v.gtValue(0));

/** `config.json`, shared with the original skill. */
export const configSchema = v.object({
  root: v.optional(v.string()),
  role: v.optional(v.picklist(ROLES), 'strategist'),
  language: v.optional(v.picklist(['en', 'zh'])),
  parallelism: v.optional(count, 2),
  max_iterations_per_task: v.optional(count, 30),
  autonomy: v.optional(v.picklist(['full', 'plan-review', 'supervised']), 'full'),
  overnight: v.optional(v.boolean(), false),
  github: v.optional(
    v.object({
      enabled: v.optional(v.boolean(), false),
      owner: v.optional(v.union([v.literal(''), v.pipe(v.string(), v.regex(GITHUB_OWNER))]), ''),
      repo_match: v.optional(v.picklist(['project-name']), 'project-name'),
      check_remote: v.optional(v.boolean(), true),
    }),
    {},
  ),
});
export type Config = v.InferOutput<typeof configSchema>;

const customAgent = v.strictObject({
  protocol: v.picklist(['acp', 'command']),
  command: v.pipe(v.array(v.string()), v.minLength(1)),
  writable: v.optional(v.array(v.string())),
});

const agentChoice = v.union([v.picklist(AGENT_PRESETS), customAgent]);

/** `settings.json`. A mistyped cap is an error, not a silent default. */
export const settingsSchema = v.object({
  version: formatVersion(),
  agent: v.optional(agentChoice),
  fallback_agent: v.optional(agentChoice),
  billing: v.optional(v.picklist(['auto', 'subscription', 'api-key']), 'auto'),
  attempts_per_step: v.optional(v.pipe(count, v.maxValue(10)), 3),
  backoff_seconds: v.optional(amount, 30),
  stop_gate: v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0), v.maxValue(20)), 0),
  review_turn: v.optional(v.boolean(), false),
  isolation: v.optional(v.picklist(['auto', 'none', 'branch', 'worktree']), 'auto'),
  notify: v.optional(v.pipe(v.array(v.string()), v.minLength(1))),
  caps: v.optional(
    v.strictObject({
      turn_minutes: v.optional(amount, DEFAULT_CAPS.turn_minutes),
      idle_minutes: v.optional(amount, DEFAULT_CAPS.idle_minutes),
      check_minutes: v.optional(amount, DEFAULT_CAPS.check_minutes),
      run_hours: v.optional(amount, DEFAULT_CAPS.run_hours),
      run_usd: v.optional(amount, DEFAULT_CAPS.run_usd),
      parallel_checks: v.optional(count),
      worktree_gigabytes: v.optional(amount, 20),
      run_tokens: v.optional(amount, DEFAULT_CAPS.run_tokens),
    }),
    {},
  ),
  sandbox: v.optional(v.picklist(['auto', 'off']), 'auto'),
  allow_unsandboxed: v.optional(v.boolean(), false),
  roots: v.optional(v.array(v.string()), []),
});
export type Settings = v.InferOutput<typeof settingsSchema>;

/** `roles.json`: the role of each root other than the config's own. */
export const rolesSchema = v.object({
  version: formatVersion(),
  roles: v.optional(v.record(v.string(), v.picklist(ROLES)), {}),
});

const savedPanel = v.object({
  title: v.optional(v.string(), ''),
  script: v.string(),
  args: v.optional(v.array(v.string()), []),
  description: v.optional(v.string(), ''),
});
export type SavedPanel = v.InferOutput<typeof savedPanel>;

/** `panels.json`, shared with the original skill. */
export const panelsSchema = v.object({
  fixed: v.optional(v.record(v.string(), savedPanel), {}),
  saved: v.optional(v.record(v.string(), savedPanel), {}),
});
