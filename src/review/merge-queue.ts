/** Merges finished tasks into the integration commit, in batches, and verifies each merged tree. */
import { t } from '@vscode/l10n';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Lease } from '../execution/lease';
import { listAllDependencies } from '../model/dependencies';
import { Semaphore } from '../model/semaphore';
import type { Overlay } from '../model/sensitivity';
import type { Task } from '../model/task';
import { aFew } from '../model/text';
import type { SkippedCheck, WorktreeRange } from '../model/work';
import type { CheckResult } from '../operations/checkpoints';
import { change, type Context, type Session } from '../operations/operation';
import { setWork } from '../operations/work-edits';
import { Catalog } from '../store/catalog';
import type { CheckPool } from '../verification/commands';
import {
  combineChecks,
  describeCheck,
  getCheckKey,
  listTaskChecks,
  mayHoldOnlyLocally,
  type TreeCheck,
} from '../verification/task-checks';
import { TreeVerifier, type CheckFailure } from '../verification/tree-verifier';
import { rebaseRange } from '../worktrees/ranges';
import {
  getIntegrationVersion,
  listPendingTasks,
  type Integration,
  type IntegrationState,
  type PendingTask,
} from './integration';

/** A task's result, as it enters the queue. */
export interface MergeRequest {
  task: Task;
  /** What to merge: the task's own result, or a repaired merge of it. */
  range: WorktreeRange;
  /** The tree on which the task's own checks passed. */
  ownTree: string;
  lease: Lease;
  signal: AbortSignal;
  overlays: Overlay[];
  onNote(text: string): void;
  /** Completes the task, in the transaction that adds its batch to the integration commit. */
  complete(context: Context, results: Map<string, CheckResult>): void;
}

/** `range` is the task's change on top of the integration commit, with conflict markers or a failing check. */
export type MergeOutcome =
  | { kind: 'merged' }
  | { kind: 'conflict'; range: WorktreeRange; included: PendingTask[]; conflicts: string[] }
  | { kind: 'failure'; range: WorktreeRange; included: PendingTask[]; failure: CheckFailure };

interface Entry extends MergeRequest {
  skipped: SkippedCheck[];
  isSettled: boolean;
  /** Its completion is being written. A task stops once its status changes, which must not count as a stop here. */
  isLanding: boolean;
  resolve(outcome: MergeOutcome): void;
  reject(error: unknown): void;
}

interface Verification {
  failure?: CheckFailure | undefined;
  /** By `getCheckKey`. */
  results: Map<string, CheckResult>;
  /** False if a check was left out because it fails without the batch too. */
  isComplete: boolean;
}

interface Stacked {
  entry: Entry;
  range: WorktreeRange;
}

/** While other tasks are at work, a batch starts once none has arrived for this long. */
const BATCH_QUIET_MS = 250;
const MAX_BATCH_DELAY_MS = 2_000;
const BATCH_POLL_MS = 5;

export class MergeQueue {
  /** One task at a time repairs its merge, so that a repair is not made stale by another. */
  readonly repairLock = new Semaphore();
  private readonly waiting: Entry[] = [];
  /** The keys of the checks that fail on the integration commit itself, as after the user's own edits. */
  private readonly brokenChecks = new Set<string>();
  private draining: Promise<void> | undefined;
  private lastMergedAt = 0;
  private lastSubmittedAt = 0;
  private workingTaskCount = 0;

  constructor(
    readonly integration: Integration,
    private readonly session: Session,
    private readonly checkPool: CheckPool,
  ) {}

  /** Runs the work that precedes a task's submission. A batch waits briefly for such work. */
  async trackWork(work: () => Promise<void>): Promise<void> {
    this.workingTaskCount++;
    try {
      await work();
    } finally {
      this.workingTaskCount--;
    }
  }

  submit(request: MergeRequest): Promise<MergeOutcome> {
    request.signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const abort = (): void => {
        if (!entry.isLanding) entry.reject(request.signal.reason);
      };
      const settle =
        <Value>(finish: (value: Value) => void) =>
        (value: Value): void => {
          entry.isSettled = true;
          request.signal.removeEventListener('abort', abort);
          finish(value);
        };
      const entry: Entry = {
        ...request,
        skipped: [],
        isSettled: false,
        isLanding: false,
        resolve: settle(resolve),
        reject: settle(reject),
      };
      request.signal.addEventListener('abort', abort);
      this.waiting.push(entry);
      this.lastSubmittedAt = performance.now();
      this.draining ??= this.drain();
    });
  }

  /** Resolves once no check of this queue is running. */
  async waitUntilIdle(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    while (this.waiting.length > 0) {
      await this.waitForBatch();
      const batch = this.waiting.splice(0);
      await this.processBatch(batch).catch((error: unknown) => {
        for (const entry of batch) entry.reject(error);
      });
    }
    this.draining = undefined;
  }

  /** Each batch runs the checks of all pending tasks, so tasks that finish together are verified together. */
  private async waitForBatch(): Promise<void> {
    const deadline = performance.now() + MAX_BATCH_DELAY_MS;
    do await sleep(BATCH_POLL_MS);
    while (this.workingTaskCount > 0 && performance.now() < Math.min(deadline, this.lastSubmittedAt + BATCH_QUIET_MS));
  }

  /** Settles each entry, or puts it back in the queue. */
  private async processBatch(entries: Entry[]): Promise<void> {
    const catalog = new Catalog(this.session.root);
    const state = await this.integration.getState(catalog);
    const stack = await this.stackEntries(
      entries.filter(({ isSettled }) => !isSettled),
      state,
    );
    const [first] = stack;
    if (!first) return;

    const allStopped = new AbortController();
    const onAbort = (): void => {
      if (stack.every(({ entry }) => entry.signal.aborted)) allStopped.abort(first.entry.signal.reason);
    };
    for (const { entry } of stack) entry.signal.addEventListener('abort', onAbort);
    const note = (text: string): void => {
      for (const { entry } of stack) if (!entry.isSettled) entry.onNote(text);
    };
    const options = {
      catalog,
      source: this.integration.source,
      checkPool: this.checkPool,
      lease: first.entry.lease,
      signal: allStopped.signal,
      overlays: stack.flatMap(({ entry }) => entry.overlays),
    };
    note(
      t(
        'Merge queue: verifying {0} together with the tasks that await review ({1}).',
        aFew(stack.map(({ entry }) => entry.task.id)),
        state.included.length,
      ),
    );
    const { failure, ...verification } = await TreeVerifier.use(options, (verifier) =>
      this.verify(verifier, catalog, state, stack),
    ).finally(() => {
      for (const { entry } of stack) entry.signal.removeEventListener('abort', onAbort);
    });

    if (!failure) return this.land(stack, state, verification);
    note(t('Merge queue: {0} fails on the merged tree.', describeCheck(failure.check)));
    if (stack.length === 1) {
      first.entry.resolve({ kind: 'failure', range: first.range, included: state.included, failure });
      return;
    }
    const stacked = stack.map(({ entry }) => entry);
    await this.processBatch(stacked.slice(0, stacked.length >> 1));
    await this.processBatch(stacked.slice(stacked.length >> 1));
  }

  /** Merges each entry onto those before it. */
  private async stackEntries(entries: Entry[], { tree, included }: IntegrationState): Promise<Stacked[]> {
    const store = await this.integration.source.openStore();
    const stack: Stacked[] = [];
    for (const entry of entries) {
      const { range, conflicts } = await rebaseRange(store, entry.range, stack.at(-1)?.range.head ?? tree);
      if (conflicts.length === 0) stack.push({ entry, range });
      // It may conflict only with a task of this batch, which may yet fail.
      else if (stack.length > 0) this.waiting.push(entry);
      else entry.resolve({ kind: 'conflict', range, included, conflicts });
    }
    return stack;
  }

  private async verify(
    verifier: TreeVerifier,
    catalog: Catalog,
    { included }: IntegrationState,
    stack: Stacked[],
  ): Promise<Verification> {
    const tasks = [...stack.map(({ entry }) => entry.task), ...included.map(({ task }) => task)];
    const all = tasks.flatMap((task) => listTaskChecks(catalog, task));
    const tree = stack.at(-1)?.range.head ?? '';
    for (;;) {
      const required = combineChecks(all, [
        ...included.flatMap(({ work }) => work.skippedChecks),
        ...stack.flatMap(({ entry }) => entry.skipped),
      ]);
      const checks = required.filter(
        (check) =>
          !this.brokenChecks.has(getCheckKey(check)) ||
          (check.kind === 'plan' && stack.some(({ entry }) => entry.task === check.task)),
      );
      const results = new Map<string, CheckResult>();
      const failure = await verifier.findFailure(tree, checks, results);
      const [only, second] = stack;
      if (!failure || !only || second || !(await this.excuseFailure(verifier, catalog, only, failure.check)))
        return { failure, results, isComplete: checks.length === required.length };
    }
  }

  /** Returns whether the failure of `check` is not caused by merging this task, and if so leaves the check out. */
  private async excuseFailure(
    verifier: TreeVerifier,
    catalog: Catalog,
    { entry, range }: Stacked,
    check: TreeCheck,
  ): Promise<boolean> {
    const failsOn = async (tree: string): Promise<boolean> => !(await verifier.run(tree, check)).passed;
    const skip = (reason: SkippedCheck['reason']): true => {
      entry.skipped.push({ taskId: check.task.id, command: check.command, reason });
      return true;
    };
    if (check.kind === 'plan' && check.task === entry.task)
      return mayHoldOnlyLocally(catalog, check) && (await failsOn(entry.ownTree)) && skip('local');
    if (await failsOn(range.base)) {
      entry.onNote(t('Merge queue: {0} fails without this task too.', describeCheck(check)));
      this.brokenChecks.add(getCheckKey(check));
      return true;
    }
    const isDependency = listAllDependencies(catalog, entry.task).some(({ dir }) => dir === check.task.dir);
    return check.kind === 'plan' && isDependency && (await failsOn(entry.ownTree)) && skip('superseded');
  }

  /** Completes all the tasks of a verified batch, or none. */
  private async land(
    stack: Stacked[],
    { version }: IntegrationState,
    { isComplete, results }: Verification,
  ): Promise<void> {
    let current: Entry | undefined;
    try {
      const hasLanded = await change(this.session, (context) => {
        const pending = listPendingTasks(context.catalog, this.integration.source);
        if (getIntegrationVersion(pending) !== version) return false;
        for (const { entry, range } of stack) {
          current = entry;
          entry.signal.throwIfAborted();
          entry.isLanding = true;
          entry.complete(context, results);
          const verifiedTree = isComplete && entry === stack.at(-1)?.entry ? range.head : null;
          const merge = {
            mergedAt: (this.lastMergedAt = Math.max(Date.now(), this.lastMergedAt + 1)),
            verifiedTree,
            staleReason: null,
          };
          setWork(context, entry.task, ({ changes }) => ({
            changes: { ...changes, worktree: range },
            merge,
            skippedChecks: entry.skipped,
          }));
        }
        current = undefined;
        // A dependent that was marked when its dependency was rewound gets another chance. Accepting verifies it.
        for (const { task, work, dependencies } of pending) {
          if (work.merge?.staleReason && stack.some(({ entry }) => dependencies.includes(entry.task.dir)))
            setWork(context, task, { merge: { ...work.merge, verifiedTree: null, staleReason: null } });
        }
        return true;
      });
      if (hasLanded) for (const { entry } of stack) entry.resolve({ kind: 'merged' });
    } catch (error) {
      if (!current) throw error;
      current.reject(error);
    }
    for (const { entry } of stack) {
      entry.isLanding = false;
      if (entry.signal.aborted) entry.reject(entry.signal.reason);
    }
    this.waiting.unshift(...stack.map(({ entry }) => entry).filter(({ isSettled }) => !isSettled));
  }
}
