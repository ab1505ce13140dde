/** The doctor's trial of a connection. */
import { t } from '@vscode/l10n';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { mainFolderOf } from '../../execution/agent-state';
import type { AgentPreset } from '../../formats/config-files';
import { HOOK_NAMES, PROBE_SESSION } from '../../formats/hook-names';
import { valueAt } from '../../formats/json-entries';
import { Refusal } from '../../model/problem';
import { startable } from '../../platform/find-program';
import type { Catalog } from '../../store/catalog';
import { ChangeSet } from '../../store/change-set';
import { hookCommand } from './layouts';
import { PartEditor } from './parts';
import { connectedAgents, RECORD, recordFile } from './record';

export interface HookTrial {
  agent: AgentPreset;
  answered: boolean;
  /** Missing where the hook was not run. */
  milliseconds?: number;
  message: string;
}

/** The setting with which an agent runs no hook, however well ours answers. */
const SWITCHES: Partial<Record<AgentPreset, { path: string[]; off: boolean }>> = {
  claude: { path: ['disableAllHooks'], off: true },
  gemini: { path: ['hooksConfig', 'enabled'], off: false },
};

export function tryHooks(catalog: Catalog): HookTrial[] {
  return connectedAgents().map((agent) => {
    try {
      assertInstalled(catalog, agent);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { agent, answered: false, message: error.message };
    }
    const began = performance.now();
    const input = JSON.stringify(sampleEvent(agent, catalog.root));
    const options = { cwd: catalog.root, input, timeout: 10_000, encoding: 'utf8', windowsHide: true } as const;
    const stdout = spawnSync(startable('sh'), ['-c', hookCommand(agent)], options).stdout as string | null;
    const milliseconds = Math.round(performance.now() - began);
    const answered = stdout?.includes(PROBE_SESSION) ?? false;
    const message = answered
      ? t('The hook of {0} answered in {1} ms.', agent, milliseconds)
      : `${t('The hook of {0} did not answer.', agent)} ${reconnect(agent)}`;
    return { agent, answered, milliseconds, message };
  });
}

function reconnect(agent: AgentPreset): string {
  return t('Try: {0}', `plan-manager connect ${agent}`);
}

function assertInstalled({ files }: Catalog, agent: AgentPreset): void {
  const editor = new PartEditor(new ChangeSet(files), new Set());
  const { parts } = files.readJson(recordFile(agent), RECORD);
  // People are free to replace the status line.
  const lost = parts.find((part) => !(part.kind === 'json' && part.key === 'statusLine') && !editor.has(part));
  if (lost) throw new Refusal(`${t('{0} has lost a part of the connection.', lost.file)} ${reconnect(agent)}`);
  const { path, off } = SWITCHES[agent] ?? {};
  const settings = join(mainFolderOf(agent), 'settings.json');
  if (path && valueAt(files.read(settings) ?? '', path) === off)
    throw new Refusal(t('These hooks are turned off in {0}: {1}', settings, path.join('.')));
}

function sampleEvent(agent: AgentPreset, cwd: string): object {
  const { events, shell } = HOOK_NAMES[agent];
  const input = { command: 'true' };
  return agent === 'copilot'
    ? { cwd, sessionId: PROBE_SESSION, toolName: shell[0], toolArgs: input }
    : { cwd, session_id: PROBE_SESSION, hook_event_name: events.before, tool_name: shell[0], tool_input: input };
}
