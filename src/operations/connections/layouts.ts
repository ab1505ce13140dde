/** Where each agent keeps its user's MCP servers, skills and hooks, and in what form. */
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { mainFolderOf } from '../../execution/agent-state';
import type { AgentPreset } from '../../formats/config-files';
import { HOOK_NAMES, MOMENTS, toolsAt } from '../../formats/hook-names';
import { exists, realPath } from '../../store/disk';
import { launcherFile, OWN_MARK, shellWord } from '../../store/launcher';
import type { Part } from './parts';
import { openCodePlugin, SKILL } from './texts';

const NAME = 'plan-manager';
/** Codex gives a server only the variables that are named. */
const PASSED_ON = ['PLAN_MANAGER_TASK_DIR', 'PLAN_SESSION_KEY', 'PLAN_TASK', 'PLAN_ID', 'PWF_PLAN_ROOT'];

/** It succeeds even when the launcher is gone, because Copilot takes a failure for a refusal. */
export function hookCommand(agent: AgentPreset, ...flags: string[]): string {
  return [shellWord(launcherFile()), 'hook', agent, ...flags, '|| true'].join(' ');
}

/** The paths are real, since people link these files from a repository of dotfiles. */
export function partsFor(agent: AgentPreset): Part[] {
  const folder = mainFolderOf(agent);
  const skill: Part = { kind: 'file', file: join('skills', NAME, 'SKILL.md'), text: SKILL };
  return [...ownParts(agent, folder), skill].map((part) => ({ ...part, file: realPath(resolve(folder, part.file)) }));
}

function ownParts(agent: AgentPreset, folder: string): Part[] {
  const server = { command: launcherFile(), args: ['mcp'] };
  const mcp = (file: string, value: object, table = 'mcpServers'): Part => ({
    kind: 'json',
    file,
    path: [table],
    key: NAME,
    value,
  });
  switch (agent) {
    case 'claude': {
      const value = { type: 'command', command: hookCommand(agent, '--status') };
      return [
        mcp(join(process.env.CLAUDE_CONFIG_DIR ? folder : homedir(), '.claude.json'), { type: 'stdio', ...server }),
        ...hookGroups(agent, 'settings.json'),
        { kind: 'json', file: 'settings.json', path: [], key: 'statusLine', value },
      ];
    }
    case 'codex': {
      const lines = Object.entries({ ...server, env_vars: PASSED_ON }).map(
        ([key, value]) => `${key} = ${JSON.stringify(value)}`,
      );
      return [{ kind: 'toml', file: 'config.toml', lines }, ...hookGroups(agent, 'hooks.json')];
    }
    case 'gemini': {
      // By its name, Gemini takes this variable for a secret, and keeps it from a server that does not ask for it.
      const env = { PLAN_SESSION_KEY: '${PLAN_SESSION_KEY:-}' };
      return [mcp('settings.json', { ...server, env }), ...hookGroups(agent, 'settings.json')];
    }
    case 'opencode': {
      const file = exists(join(folder, 'opencode.jsonc')) ? 'opencode.jsonc' : 'opencode.json';
      return [
        mcp(file, { type: 'local', command: [server.command, ...server.args] }, 'mcp'),
        { kind: 'file', file: join('plugins', `${NAME}.js`), text: openCodePlugin() },
      ];
    }
    case 'copilot': {
      const hook = { type: 'command', bash: `${hookCommand(agent)} # ${OWN_MARK}` };
      const hooks = Object.fromEntries(Object.values(HOOK_NAMES.copilot.events).map((event) => [event, [hook]]));
      return [
        mcp('mcp-config.json', { type: 'local', ...server, tools: ['*'] }),
        {
          kind: 'file',
          file: join('hooks', `${NAME}.json`),
          text: `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`,
        },
      ];
    }
  }
}

function hookGroups(agent: AgentPreset, file: string): Part[] {
  return MOMENTS.map((moment) => {
    const tools = toolsAt(agent, moment);
    const hooks = [{ type: 'command', command: hookCommand(agent) }];
    const value = tools ? { matcher: `^(${tools.join('|')})$`, hooks } : { hooks };
    return { kind: 'json', file, path: ['hooks', HOOK_NAMES[agent].events[moment]], value };
  });
}
