import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Pausing } from '../model/pausing';

const SLICE_MS = 5;

/** Does long work a little at a time, so that the thread's other users get their turns. Once `stop` fires, it rejects. */
export async function inSlices<Result>(work: Pausing<Result>, stop?: AbortSignal): Promise<Result> {
  for (let began = performance.now(); ;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() - began < SLICE_MS) continue;
    await nextTurn(undefined, { signal: stop });
    began = performance.now();
  }
}
