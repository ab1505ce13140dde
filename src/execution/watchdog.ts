// A longer timer would overflow and fire at once.
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function minutesToMs(minutes: number): number {
  return Math.min(minutes * 60_000, LONGEST_TIMER_MS);
}

export interface TimeLimits {
  minutes: number;
  /** How long it may go without output. */
  idleMinutes?: number;
}

/** Aborts its signal when the run stops, when time is up, or when nothing has been heard for too long. */
export class Watchdog {
  readonly signal: AbortSignal;
  expired: 'time' | 'idle' | undefined;
  private readonly controller = new AbortController();
  private readonly timer: NodeJS.Timeout;
  private readonly idleTimer: NodeJS.Timeout | undefined;
  private readonly abort = (): void => {
    this.controller.abort();
  };

  constructor(
    { minutes, idleMinutes }: TimeLimits,
    private readonly stop: AbortSignal,
  ) {
    stop.throwIfAborted();
    const expireIn = (delay: number, cause: 'time' | 'idle'): NodeJS.Timeout =>
      setTimeout(() => {
        this.expired ??= cause;
        this.abort();
      }, minutesToMs(delay));
    this.signal = this.controller.signal;
    this.timer = expireIn(minutes, 'time');
    this.idleTimer = idleMinutes === undefined ? undefined : expireIn(idleMinutes, 'idle');
    stop.addEventListener('abort', this.abort);
  }

  heard(): void {
    this.idleTimer?.refresh();
  }

  dispose(): void {
    clearTimeout(this.timer);
    clearTimeout(this.idleTimer);
    this.stop.removeEventListener('abort', this.abort);
  }
}
