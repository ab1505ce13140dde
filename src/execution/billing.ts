/** Who pays for an agent's turns. An API key that is merely inherited must not run up a bill beside a subscription. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import type { AgentPreset, Settings } from '../formats/config-files';
import { readText } from '../store/disk';
import { orProblem } from '../store/scan';
import { mainFolderOf } from './agent-state';

interface Account {
  keys: string[];
  /** With one of these set, the key is for a gateway, where a subscription is no use. */
  gateways: string[];
  /** The file that a subscription login leaves in the agent's folder, and a word that is in it. */
  login?: [file: string, word: string];
}

const ACCOUNTS: Record<AgentPreset, Account> = {
  claude: {
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    gateways: ['ANTHROPIC_BASE_URL'],
    login: ['.credentials.json', 'claudeAiOauth'],
  },
  codex: {
    keys: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
    gateways: ['OPENAI_BASE_URL'],
    login: ['auth.json', 'refresh_token'],
  },
  gemini: {
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    gateways: ['GOOGLE_GEMINI_BASE_URL'],
    login: ['oauth_creds.json', 'refresh_token'],
  },
  opencode: { keys: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'OPENROUTER_API_KEY', 'GEMINI_API_KEY'], gateways: [] },
  copilot: { keys: ['COPILOT_PROVIDER_API_KEY'], gateways: [] },
};

export interface Billing {
  /** Variables that the agent does not get. */
  withheld: string[];
  usesKey: boolean;
  description: string;
}

/** For a custom command, `presets` is all that it might wrap, and nothing is withheld unless the user says so. */
export function billingOf(presets: readonly AgentPreset[], choice: Settings['billing']): Billing {
  const keys = [...new Set(presets.flatMap((preset) => ACCOUNTS[preset].keys))].filter((name) => process.env[name]);
  const [only, other] = presets;
  const hasSubscription = only !== undefined && other === undefined && isSubscribed(only);
  if (keys.length === 0) {
    return {
      withheld: [],
      usesKey: false,
      description: hasSubscription
        ? t('Your subscription.')
        : t("The agent's own login; no API key is in the environment."),
    };
  }
  return choice === 'subscription' || (choice === 'auto' && hasSubscription)
    ? {
        withheld: keys,
        usesKey: false,
        description: t('Your subscription. The agent does not get {0}.', keys.join(', ')),
      }
    : {
        withheld: [],
        usesKey: true,
        description: t('The API key in {0} may be billed for every token.', keys.join(', ')),
      };
}

function isSubscribed(preset: AgentPreset): boolean {
  const { gateways, login } = ACCOUNTS[preset];
  if (!login || gateways.some((name) => process.env[name])) return false;
  return orProblem([], () => readText(join(mainFolderOf(preset), login[0])))?.includes(login[1]) ?? false;
}
