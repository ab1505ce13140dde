/** What `connect` put where, so that `disconnect` finds it whatever the environment or the version is by then. */
import * as v from 'valibot';
import { AGENT_PRESETS, type AgentPreset } from '../../formats/config-files';
import { formatVersion } from '../../formats/json-file';
import { exists } from '../../store/disk';
import { homeFile } from '../../store/home';
import { PART } from './parts';

export const RECORD = v.object({
  version: formatVersion(),
  parts: v.optional(v.array(PART), []),
  made: v.optional(v.array(v.string()), []),
});

export function recordFile(agent: AgentPreset): string {
  return homeFile('connections', `${agent}.json`);
}

export function connectedAgents(): AgentPreset[] {
  return AGENT_PRESETS.filter((agent) => exists(recordFile(agent)));
}
