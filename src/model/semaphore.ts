/** Limits how many asynchronous jobs run at once. Waiting jobs start in the order of their requests. */
export class Semaphore {
  private readonly waiters: (() => void)[] = [];
  private heldCount = 0;

  constructor(private readonly limit = 1) {}

  get hasPermit(): boolean {
    return this.heldCount < this.limit;
  }

  /** Resolves to the function that releases the permit. Rejects with the reason of `signal` if that aborts first. */
  async acquire(signal?: AbortSignal): Promise<() => void> {
    signal?.throwIfAborted();
    if (this.hasPermit) this.heldCount++;
    else await this.waitForPermit(signal);
    let isReleased = false;
    return () => {
      if (isReleased) return;
      isReleased = true;
      const next = this.waiters.shift();
      if (next) next();
      else this.heldCount--;
    };
  }

  async run<Result>(job: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const release = await this.acquire(signal);
    try {
      return await job();
    } finally {
      release();
    }
  }

  private waitForPermit(signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve, reject) => {
      const grant = (): void => {
        signal?.removeEventListener('abort', abort);
        resolve();
      };
      const abort = (): void => {
        this.waiters.splice(this.waiters.indexOf(grant), 1);
        reject(signal?.reason as Error);
      };
      signal?.addEventListener('abort', abort, { once: true });
      this.waiters.push(grant);
    });
  }
}
