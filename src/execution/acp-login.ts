import * as acp from '@agentclientprotocol/sdk';
import { t } from '@vscode/l10n';
import { homedir } from 'node:os';
import { messageOf } from '../model/problem';
import { AUTH_REQUIRED, initialize, streamOf } from './acp-session';
import type { Agent } from './agents';
import { startChild } from './child';

const PATIENCE_MS = 20_000;

export interface Login {
  /** Undefined where the agent has no way to say. */
  isLoggedIn: boolean | undefined;
  description: string;
}

/** Asks an agent whether it could work, without giving it a prompt. It starts in the user's home, not in a project. */
export async function askLogin(agent: Agent): Promise<Login> {
  const child = startChild(agent.command, homedir(), { ...process.env, ...agent.env });
  child.process.stderr.resume();
  const timer = setTimeout(() => child.kill(), PATIENCE_MS);
  try {
    return await acp
      .client({ name: 'plan-manager' })
      .connectWith(streamOf(child), async (connection): Promise<Login> => {
        await initialize(connection);
        const status = await connection.request('auth/status', {}).catch(() => undefined);
        if (status?.state === 'unauthenticated') return { isLoggedIn: false, description: t('Not logged in.') };
        if (status?.state === 'authenticated' || status?.state === 'not_required') {
          const account = status.accounts?.find(({ active }) => active !== false)?.label;
          return {
            isLoggedIn: true,
            description: account === undefined ? t('Logged in.') : t('Logged in: {0}.', account),
          };
        }
        // Some agents say nothing of their login until they are asked for a session.
        await connection.request('session/new', { cwd: homedir(), mcpServers: [] });
        return { isLoggedIn: undefined, description: t('The agent does not say.') };
      });
  } catch (error) {
    const isRefused = error instanceof acp.RequestError && error.code === AUTH_REQUIRED;
    return {
      isLoggedIn: isRefused ? false : undefined,
      description: isRefused ? t('Not logged in.') : messageOf(error),
    };
  } finally {
    clearTimeout(timer);
    child.kill();
    await child.ended.catch(() => undefined);
  }
}
