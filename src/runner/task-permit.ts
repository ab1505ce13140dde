import { Semaphore } from '../model/semaphore';

/** A task's share of the run's `parallelism`. The task gives it up while it waits for an answer or for the merge queue. */
export class TaskPermit {
  private releaseHeld: (() => void) | undefined;

  constructor(
    private readonly semaphore = new Semaphore(),
    private readonly onRelease: () => void = () => undefined,
  ) {}

  async acquire(signal?: AbortSignal): Promise<void> {
    this.releaseHeld ??= await this.semaphore.acquire(signal);
  }

  release(): void {
    if (!this.releaseHeld) return;
    this.releaseHeld();
    this.releaseHeld = undefined;
    this.onRelease();
  }
}
