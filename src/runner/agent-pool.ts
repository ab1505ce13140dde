import { t } from '@vscode/l10n';
import type { Agent } from '../execution/agents';
import { agentUnder } from '../execution/means';
import type { TurnResult } from '../execution/turn';
import type { Settings } from '../formats/config-files';

const LONGEST_BACKOFF_MS = 15 * 60_000;
/** After this many turns in a row that hung, it is no longer taken for a limit. */
const MAX_SILENCES = 6;

interface Seat {
  agent: Agent;
  limitedUntil: number;
  cause: string;
  strikes: number;
  silences: number;
}

/** The agent and its fallback, with what the whole run has learned of their limits. */
export class AgentPool {
  private seats: Seat[] | undefined;

  constructor(private readonly settings: Settings) {}

  /** The first that is free, or else the one that will be soonest. It throws where no agent is set up. */
  next(): Pick<Seat, 'agent' | 'limitedUntil' | 'cause'> {
    const seats = this.seated();
    return (
      seats.find((seat) => seat.limitedUntil <= Date.now()) ??
      seats.reduce((best, seat) => (seat.limitedUntil < best.limitedUntil ? seat : best))
    );
  }

  /** A wait that an earlier run had begun. */
  remember(limitedUntil: number): void {
    for (const seat of this.seated().slice(0, 1))
      Object.assign(seat, { limitedUntil, cause: t('a limit that an earlier run met') });
  }

  /** Takes in how a turn ended. Gives the reason if the agent should be given up on. */
  learn(agent: Agent, result: TurnResult): string | undefined {
    const seat = this.seated().find((candidate) => candidate.agent === agent);
    if (!seat || result.kind === 'unusable') return result.kind === 'unusable' ? result.message : undefined;
    if (result.kind === 'ended') {
      Object.assign(seat, { strikes: 0, silences: 0 });
      return undefined;
    }
    const resetsAt = result.resetsAt !== undefined && result.resetsAt > Date.now() ? result.resetsAt : undefined;
    // Turns that run side by side meet the same limit, which counts once.
    if (seat.limitedUntil > Date.now()) {
      seat.limitedUntil = Math.max(seat.limitedUntil, resetsAt ?? 0);
      return undefined;
    }
    const backoff = Math.min(this.settings.backoff_seconds * 1000 * 2 ** seat.strikes++, LONGEST_BACKOFF_MS);
    seat.limitedUntil = resetsAt ?? Date.now() + backoff;
    seat.cause = result.message;
    seat.silences = result.isSilent ? seat.silences + 1 : 0;
    return seat.silences >= MAX_SILENCES
      ? t('The agent hung {0} times in a row: {1}', seat.silences, result.message)
      : undefined;
  }

  private seated(): Seat[] {
    const { agent, fallback_agent: fallback } = this.settings;
    return (this.seats ??= [agent, ...(fallback === undefined ? [] : [fallback])].map((choice) => ({
      agent: agentUnder(this.settings, choice),
      limitedUntil: 0,
      cause: '',
      strikes: 0,
      silences: 0,
    })));
  }
}
