import { t } from '@vscode/l10n';
import { AGENT_PRESETS, type AgentPreset, type Settings } from '../formats/config-files';
import { Refusal } from '../model/problem';
import { findProgram } from '../platform/find-program';
import { realPath } from '../store/disk';
import { expandHome } from '../store/home';
import { stateOfAgents, type HomeAccess } from './agent-state';
import { billingOf, type Billing } from './billing';

interface Launcher {
  protocol: 'acp' | 'command';
  command: string[];
  env?: Record<string, string | undefined>;
  /** It prints nothing until it is done, so silence means nothing. */
  isQuiet?: boolean;
  /** The session mode in which the agent asks before it edits, best first. */
  modes?: string[];
  /** It edits without asking first, so there is no request to refuse. */
  neverAsks?: boolean;
  /** It gives its provider's error as a piece of its reply, which begins with this. */
  errorPrefix?: string;
}

export interface Agent extends Launcher {
  name: string;
  home: HomeAccess;
  billing: Billing;
}

const PACKAGES: Record<AgentPreset, string> = {
  claude: '@agentclientprotocol/claude-agent-acp',
  codex: '@agentclientprotocol/codex-acp',
  gemini: '@google/gemini-cli',
  opencode: 'opencode-ai',
  copilot: '@github/copilot',
};

const ASKING_MODES = ['default', 'read-only'];

/** For each preset, the ways to start it, best first. Codex's own sandbox does not work inside ours. */
function launchersOf(preset: AgentPreset, sandboxed: boolean): Launcher[] {
  switch (preset) {
    case 'claude':
      return [
        { protocol: 'acp', command: ['claude-agent-acp'] },
        {
          protocol: 'command',
          command: ['claude', '-p', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
          isQuiet: true,
        },
      ];
    case 'codex': {
      const mode = sandboxed ? 'agent-full-access' : 'read-only';
      const policy = sandboxed ? 'danger-full-access' : 'workspace-write';
      return [
        {
          protocol: 'acp',
          command: ['codex-acp'],
          env: { INITIAL_AGENT_MODE: mode },
          modes: [mode],
          neverAsks: sandboxed,
        },
        { protocol: 'command', command: ['codex', 'exec', '--skip-git-repo-check', '--sandbox', policy, '-'] },
      ];
    }
    case 'gemini':
      return [{ protocol: 'acp', command: ['gemini', '--acp'] }];
    case 'opencode':
      return [
        {
          protocol: 'acp',
          // Its log is the only sign that it is waiting out a limit.
          command: ['opencode', 'acp', '--print-logs', '--log-level', 'ERROR'],
          env: { OPENCODE_PERMISSION: '{"edit":"ask","bash":"ask"}' },
        },
      ];
    case 'copilot':
      return [{ protocol: 'acp', command: ['copilot', '--acp'], errorPrefix: 'Error: ' }];
  }
}

function programOf(launcher: Launcher): string {
  return launcher.command[0] ?? '';
}

function isInstalled(launcher: Launcher): boolean {
  // A relative path is looked for in the project folder, when the agent starts.
  return /^\.{1,2}[\\/]/.test(programOf(launcher)) || findProgram(programOf(launcher)) !== undefined;
}

/** How a preset would start, if its program is on the PATH. */
export function installedLauncher(preset: AgentPreset, sandboxed = false): Launcher | undefined {
  return launchersOf(preset, sandboxed).find(isInstalled);
}

export function asksBeforeEditing(choice: Settings['agent'], sandboxed: boolean): boolean {
  const launcher: Launcher | undefined = typeof choice === 'string' ? installedLauncher(choice, sandboxed) : choice;
  return launcher?.protocol === 'acp' && !launcher.neverAsks;
}

export function resolveAgent(choice: Settings['agent'], sandboxed: boolean, payer: Settings['billing']): Agent {
  if (choice === undefined) {
    throw new Refusal(t('No agent is chosen yet. The presets are: {0}.', AGENT_PRESETS.join(', ')), 'choose-agent');
  }
  const launchers = typeof choice === 'string' ? launchersOf(choice, sandboxed) : [choice];
  const launcher = launchers.find(isInstalled);
  if (!launcher) {
    const missing = t('The agent program was not found on the PATH: {0}.', launchers.map(programOf).join(', '));
    throw new Refusal(
      typeof choice === 'string' ? `${missing} ${t('Try: {0}', `npm install --global ${PACKAGES[choice]}`)}` : missing,
      'choose-agent',
    );
  }
  // A custom command most often wraps one of the known agents.
  const presets = typeof choice === 'string' ? [choice] : AGENT_PRESETS;
  const home = stateOfAgents(presets);
  if (typeof choice !== 'string')
    home.writable.push(...(choice.writable ?? []).map((path) => realPath(expandHome(path))));
  const billing = billingOf(presets, payer);
  const agent: Launcher = { modes: ASKING_MODES, ...launcher };
  const env = { ...agent.env, ...Object.fromEntries(billing.withheld.map((name) => [name, undefined])) };
  return { ...agent, env, name: typeof choice === 'string' ? choice : programOf(launcher), home, billing };
}
