/** What agents and package managers keep in the user's home. Without it, most agents do not start. */
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { AgentPreset } from '../formats/config-files';
import { realPath } from '../store/disk';
import { expandHome } from '../store/home';

interface AgentState {
  /** The agent's main folder, and the variable that moves it. */
  folder: string;
  variable?: string;
  /** The variable that moves its parent. */
  parentVariable?: string;
  others: string[];
  /** Entries of the main folder that instruct later sessions, or make them run commands. */
  hooks: string[];
  /** The same, but which the agent creates by itself when they are missing. */
  settings: string[];
}

const STATE: Record<AgentPreset, AgentState> = {
  claude: {
    folder: '.claude',
    variable: 'CLAUDE_CONFIG_DIR',
    others: [],
    hooks: ['settings.json', 'settings.local.json', 'hooks', 'CLAUDE.md', 'commands', 'agents', 'skills', 'rules'],
    settings: ['plugins', 'local'],
  },
  codex: {
    folder: '.codex',
    variable: 'CODEX_HOME',
    others: [],
    hooks: ['config.toml', 'hooks.json', 'AGENTS.md', 'rules', 'prompts'],
    settings: [],
  },
  gemini: {
    folder: '.gemini',
    parentVariable: 'GEMINI_CLI_HOME',
    others: [],
    hooks: ['settings.json', 'extensions', 'GEMINI.md', 'commands', 'policies'],
    settings: [],
  },
  opencode: {
    folder: '.config/opencode',
    parentVariable: 'XDG_CONFIG_HOME',
    others: ['.local/share/opencode', '.local/state/opencode'],
    hooks: ['plugin', 'plugins', 'AGENTS.md'],
    settings: ['opencode.json', 'opencode.jsonc'],
  },
  copilot: {
    folder: '.copilot',
    variable: 'COPILOT_HOME',
    others: [],
    hooks: ['hooks', 'mcp-config.json'],
    settings: ['settings.json'],
  },
};

export interface HomeAccess {
  writable: string[];
  /** The part of `writable` to make if it is missing. */
  required: string[];
  /** Inside `writable`, yet read-only. */
  settings: string[];
  /** The part of `settings` that is also audited, since a path that does not exist cannot be made read-only. */
  hooks: string[];
}

export function mainFolderOf(preset: AgentPreset): string {
  const { folder, variable, parentVariable } = STATE[preset];
  const parent = parentVariable && process.env[parentVariable];
  const usual = parent ? join(parent, basename(folder)) : join(homedir(), folder);
  return realPath(expandHome((variable && process.env[variable]) || usual));
}

export function stateOfAgents(presets: readonly AgentPreset[]): HomeAccess {
  const access: HomeAccess = { writable: [], required: [], settings: [], hooks: [] };
  for (const preset of presets) {
    const { others, hooks, settings } = STATE[preset];
    const inMain = (name: string): string => realPath(join(mainFolderOf(preset), name));
    access.writable.push(mainFolderOf(preset), ...inUserHome(others));
    access.settings.push(...[...hooks, ...settings].map(inMain));
    access.hooks.push(...hooks.map(inMain));
  }
  return presets.length === 1 ? { ...access, required: access.writable } : access;
}

export function inUserHome(paths: string[]): string[] {
  return paths.map((path) => realPath(join(homedir(), path)));
}
