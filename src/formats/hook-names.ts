/** What each agent calls its hook events and its tools. `connect` subscribes to these, and `hook` reads them. */
import type { AgentPreset } from './config-files';

export const MOMENTS = ['start', 'prompt', 'before', 'after', 'stop', 'end'] as const;
export type Moment = (typeof MOMENTS)[number];

interface HookNames {
  events: Record<Moment, string>;
  write: string[];
  shell: string[];
  look: string[];
  /** No start follows its compactions, so it gets the context again with each prompt. */
  forgets?: true;
}

const CLAUDE_EVENTS = {
  start: 'SessionStart',
  prompt: 'UserPromptSubmit',
  before: 'PreToolUse',
  after: 'PostToolUse',
  stop: 'Stop',
  end: 'SessionEnd',
};

export const HOOK_NAMES: Record<AgentPreset, HookNames> = {
  claude: {
    events: CLAUDE_EVENTS,
    write: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'],
    shell: ['Bash', 'PowerShell'],
    look: ['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch'],
  },
  // Codex reads and searches through its shell.
  codex: { events: CLAUDE_EVENTS, write: ['apply_patch'], shell: ['Bash'], look: [] },
  gemini: {
    events: { ...CLAUDE_EVENTS, prompt: 'BeforeAgent', before: 'BeforeTool', after: 'AfterTool', stop: 'AfterAgent' },
    write: ['write_file', 'replace'],
    shell: ['run_shell_command'],
    look: ['read_file', 'read_many_files', 'grep_search', 'glob', 'web_fetch', 'google_web_search'],
    forgets: true,
  },
  // Our plugin sends these events, but for the stop and the end, which it is not told of.
  opencode: {
    events: CLAUDE_EVENTS,
    write: ['write', 'edit', 'apply_patch'],
    shell: ['bash'],
    look: ['read', 'grep', 'glob', 'webfetch', 'websearch'],
    forgets: true,
  },
  copilot: {
    events: {
      start: 'sessionStart',
      prompt: 'userPromptSubmitted',
      before: 'preToolUse',
      after: 'postToolUse',
      stop: 'agentStop',
      end: 'sessionEnd',
    },
    write: ['create', 'edit', 'apply_patch'],
    shell: ['bash', 'powershell'],
    look: ['view', 'grep', 'rg', 'glob', 'web_fetch', 'web_search'],
    forgets: true,
  },
};

/** The tools whose calls we need to hear of. Undefined for a moment that is not about a tool. */
export function toolsAt(agent: AgentPreset, moment: Moment): string[] | undefined {
  const { write, shell, look } = HOOK_NAMES[agent];
  if (moment === 'before') return [...write, ...shell];
  return moment === 'after' ? [...look, ...shell] : undefined;
}

/** A hook is silent when all is well and when it is broken. To this session of the doctor's, it replies with the id. */
export const PROBE_SESSION = 'plan-manager-doctor';
