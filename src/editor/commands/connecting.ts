import { t } from '@vscode/l10n';
import { AGENT_PRESETS, type AgentPreset } from '../../formats/config-files';
import { Refusal } from '../../model/problem';
import { connectAgent, disconnectAgent } from '../../operations/connections/connect';
import { connectedAgents } from '../../operations/connections/record';
import { configHome } from '../../store/home';
import { notify } from '../notify';
import { actAfterPreview } from './act';
import type { Commands } from './register';
import { pick } from './targets';

function pickFrom(agents: readonly AgentPreset[], question: string): Promise<AgentPreset> {
  return pick(
    question,
    agents.map((value) => ({ value, label: value })),
  );
}

/** A connection is the user's, not a root's, so these work in any folder. */
export function connectingCommands(): Commands {
  return {
    async connectAgent() {
      const agent = await pickFrom(AGENT_PRESETS, connectAgent.describe());
      await actAfterPreview(connectAgent, configHome(), { agent }, t('Connect'));
      notify('info', t('In a new conversation with {0}, type "plan-manager bind ID" to work on a task.', agent));
    },

    async disconnectAgent() {
      if (connectedAgents().length === 0) throw new Refusal(t('No agent is connected.'));
      const agent = await pickFrom(connectedAgents(), disconnectAgent.describe());
      await actAfterPreview(disconnectAgent, configHome(), { agent }, t('Disconnect'));
    },
  };
}
