/** How a connection to an ACP agent begins, for a turn and for asking about its login. */
import * as acp from '@agentclientprotocol/sdk';
import { t } from '@vscode/l10n';
import { Readable, Writable } from 'node:stream';
import { version } from '../../package.json';
import { Refusal } from '../model/problem';
import type { Child } from './child';

export const AUTH_REQUIRED = -32000;

export function streamOf({ process: { stdin, stdout } }: Child): acp.Stream {
  return acp.ndJsonStream(
    Writable.toWeb(stdin) as WritableStream<Uint8Array>,
    Readable.toWeb(stdout) as ReadableStream<Uint8Array>,
  );
}

export async function initialize(agent: acp.ClientContext): Promise<void> {
  const { protocolVersion } = await agent.request('initialize', {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'plan-manager', title: 'Plan Manager', version },
  });
  if (protocolVersion !== acp.PROTOCOL_VERSION) {
    throw new Refusal(
      t('It speaks version {0} of the Agent Client Protocol, not version {1}.', protocolVersion, acp.PROTOCOL_VERSION),
    );
  }
}

/** Takes the first of the wanted modes that the agent has. It may offer them as a config option, or the older way. */
export async function enterMode(
  agent: acp.ClientContext,
  { sessionId, modes, configOptions }: acp.NewSessionResponse,
  wanted: string[],
): Promise<void> {
  const option = configOptions?.find(({ category }) => category === 'mode');
  const offered =
    option?.type === 'select' ? option.options.flatMap((entry) => ('group' in entry ? entry.options : [entry])) : [];
  const value = wanted.find((id) => offered.some((mode) => mode.value === id));
  const modeId = wanted.find((id) => modes?.availableModes.some((mode) => mode.id === id));
  if (option && value !== undefined)
    await agent.request('session/set_config_option', { sessionId, configId: option.id, value });
  else if (modeId !== undefined) await agent.request('session/set_mode', { sessionId, modeId });
}
