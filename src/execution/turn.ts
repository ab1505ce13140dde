import { t } from '@vscode/l10n';
import { complaintIn, resetTimeIn, speaksOfLogin } from '../formats/provider-messages';
import type { Agent } from './agents';
import type { Confinement } from './confinement';
import { runProgram } from './program';
import type { TimeLimits } from './watchdog';

/** A provider's complaint is the last thing that an agent prints. */
const COMPLAINT_LENGTH = 600;

export interface Turn {
  agent: Agent;
  prompt: string;
  confinement: Confinement;
  limits: TimeLimits;
  stop: AbortSignal;
  /** What the agent says and does, as it happens. */
  onOutput(text: string): void;
  /** Each increase, as it is reported. Tokens are given only for a turn that reports no cost. */
  onSpend(spend: { usd: number; tokens: number }): void;
}

/** How a turn ended. None of it says whether the step is done: only the check does. */
export type TurnResult =
  /** `failure`: it crashed or ran out of time. `refusals`: what it asked for and was denied. */
  | { kind: 'ended'; reply: string; failure: string | undefined; refusals: string[] }
  /** The provider's limit or outage. `isSilent`: inferred from a turn that hung, with no word of a limit. */
  | { kind: 'limited'; message: string; resetsAt: number | undefined; isSilent?: boolean }
  /** The agent cannot work at all until the user does something, such as logging in. */
  | { kind: 'unusable'; message: string };

export async function takeTurn(turn: Turn): Promise<TurnResult> {
  const { agent, limits } = turn;
  if (agent.protocol === 'acp') return (await import('./acp-turn')).takeAcpTurn(turn);
  const { failure, stdout, output } = await runProgram({
    start: () => turn.confinement.start(agent),
    input: turn.prompt,
    limits: agent.isQuiet ? { minutes: limits.minutes } : limits,
    stop: turn.stop,
    onOutput: (text) => turn.onOutput(text),
  });
  // `codex exec` echoes the prompt, and a plan may well speak of limits or logins.
  const ownWords = output.split(turn.prompt.trim().slice(-COMPLAINT_LENGTH)).at(-1) ?? '';
  const trouble = failure === undefined || turn.stop.aborted ? undefined : troubleIn(ownWords);
  return trouble ?? { kind: 'ended', reply: stdout, failure: failure && `${failure}\n${output}`.trim(), refusals: [] };
}

/** For the last words of a turn that is known to have failed. */
export function troubleIn(words: string): TurnResult | undefined {
  const ending = words.slice(-COMPLAINT_LENGTH);
  const message = complaintIn(ending);
  if (message === undefined) return undefined;
  if (speaksOfLogin(message)) return { kind: 'unusable', message: t('The agent needs you to log in: {0}', message) };
  return { kind: 'limited', message, resetsAt: resetTimeIn(ending, new Date()) };
}
