import { t } from '@vscode/l10n';
import type { Caps } from '../model/caps';
import { clockOf } from '../model/time';
import { Ending } from './endings';

/** Long waits go by the clock, because a timer does not count the time that the machine sleeps. */
export const CLOCK_POLL_MS = 250;

export function deadlineOf(caps: Caps, until: Date | undefined): number {
  return Math.min(Date.now() + caps.run_hours * 3_600_000, until?.getTime() ?? Infinity);
}

/** The time and spend of a whole run, and the one signal that stops all of it. */
export class Budget {
  readonly deadline: number;
  usd = 0;
  tokens = 0;
  private readonly controller = new AbortController();
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly caps: Caps,
    until: Date | undefined,
  ) {
    this.deadline = deadlineOf(caps, until);
    const reason =
      this.deadline === until?.getTime()
        ? t('It is {0}, when the run was to end.', clockOf(until).slice(0, 5))
        : t('The run reached its cap of {0} hours.', caps.run_hours);
    this.timer = setInterval(() => Date.now() >= this.deadline && this.stop(reason), CLOCK_POLL_MS);
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  spend({ usd, tokens }: { usd: number; tokens: number }): void {
    this.usd += usd;
    this.tokens += tokens;
    if (this.usd >= this.caps.run_usd) this.stop(t('The run reached its cap of {0} USD.', this.caps.run_usd));
    if (this.tokens >= this.caps.run_tokens)
      this.stop(t('The run reached its cap of {0} tokens.', this.caps.run_tokens));
  }

  stop(reason: string): void {
    this.controller.abort(new Ending('paused', reason));
  }

  dispose(): void {
    clearInterval(this.timer);
  }
}
