import type { Task } from '../model/task';
import { NO_CHANGES, type Work } from '../model/work';
import type { Context } from '../operations/operation';
import { setWork } from '../operations/work-edits';

/** The fields of a run record once its review is closed. */
export const CLOSED_REVIEW = {
  began: null,
  changes: NO_CHANGES,
  lastCommit: null,
  merge: null,
  isolation: null,
  worktree: null,
  baseline: null,
  inFlight: null,
} satisfies Partial<Work>;

export function closeAcceptedReview(context: Context, task: Task): void {
  setWork(context, task, ({ accepted, changes }) => ({
    ...CLOSED_REVIEW,
    accepted: [...new Set([...accepted, ...changes.checkpoints.map(({ item }) => item.key)])],
    acceptedAt: context.now.getTime(),
    restorePoints: [],
  }));
}
