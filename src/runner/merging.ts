/** Takes a finished task through the merge queue, with agent turns to repair a conflict or a failing check. */
import { t } from '@vscode/l10n';
import { readFileSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { findLockFileCommand, isSetupInput } from '../core/toolchains/manifests';
import { hasOnlyCommandSteps } from '../model/plan';
import type { Task } from '../model/task';
import { aFew } from '../model/text';
import { isNonEmpty, type WorktreeRange } from '../model/work';
import { MERGE_KEY } from '../operations/check-evidence';
import type { CheckResult } from '../operations/checkpoints';
import { approvedPlan } from '../operations/holds';
import { complete } from '../operations/moves';
import type { Context } from '../operations/operation';
import { logEvent } from '../operations/task-edits';
import { setWork } from '../operations/work-edits';
import { getObjectId, type ObjectStore } from '../platform/object-store';
import type { PendingTask } from '../review/integration';
import type { MergeOutcome } from '../review/merge-queue';
import { getDisplayPath } from '../review/pending-paths';
import { writeApproval } from '../store/approvals';
import { statOf } from '../store/disk';
import { describeCheck, getCheckKey, listTaskChecks } from '../verification/task-checks';
import { resolveTreePath } from '../worktrees/tree-paths';
import type { Worktree } from '../worktrees/worktree';
import { Ending } from './endings';
import { createMergeJob, projectCheckKey, type Job } from './job';
import { formatMergePrompt } from './prompts';
import { announce, MAX_KEPT_EVIDENCE } from './results';
import { workShift } from './shift';
import { assertMayIterate, shortenEvidence, TaskLoop } from './task-loop';
import { dropToolOutput, provisionWorktree } from './task-provisioning';
import { setUpWorktree } from './task-setup';
import { runCommand, runTurn } from './turns';
import type { Workbench } from './workbench';

/** git labels each side of a conflict with the id of its commit. */
const CONFLICT_MARKER = /^(<{7}|>{7}) [0-9a-f]{40}/m;
const MAX_QUOTED_PLANS = 5;

type Rejection = Exclude<MergeOutcome, { kind: 'merged' }>;

/** Completes the task, or throws. Until it is merged, its record keeps its own result. */
export async function mergeTask(bench: Workbench, hasPassedProjectChecks = false): Promise<void> {
  const own = bench.read().work.changes.worktree;
  const { mergeQueue, held, stop } = bench;
  bench.detachWorktree();
  if (!isNonEmpty(own)) return bench.write((context, task) => void complete(context, task, false));

  const repair = new MergeRepair(bench);
  const submit = (range: WorktreeRange): Promise<MergeOutcome> => {
    bench.report({ phase: 'merging', item: undefined, doing: t('in the merge queue') });
    return mergeQueue.submit({
      task: held.task,
      range,
      ownTree: own.head,
      lease: held.lease,
      signal: stop,
      overlays: bench.surroundings.overlays ?? [],
      onNote: (text) => bench.transcript.note(text),
      complete(context, results) {
        const task = context.catalog.findTask(held.task.dir);
        complete(context, task, false);
        recordProjectChecks(context, task, results);
        repair.record(context, task);
      },
    });
  };
  bench.permit.release();
  const first = await submit(own);
  if (first.kind === 'merged') return;
  if (first.kind === 'failure' && !hasPassedProjectChecks && ['build', 'project'].includes(first.failure.check.kind)) {
    // The task may have broken it by itself, which is for its own attempts to repair, and not for a merge turn.
    await bench.permit.acquire(stop);
    await setUpWorktree(bench);
    await new TaskLoop(bench).run();
    return mergeTask(bench, true);
  }
  await mergeQueue.repairLock.run(async () => {
    // Other tasks may have been merged while this one waited for the lock.
    for (let outcome = await submit(own); outcome.kind !== 'merged';) {
      await bench.permit.acquire(stop);
      const range = await repair.run(outcome);
      bench.permit.release();
      outcome = await submit(range);
    }
  }, stop);
}

/** Keeps the evidence of the project's checks for the review. */
function recordProjectChecks(context: Context, task: Task, results: Map<string, CheckResult>): void {
  for (const check of listTaskChecks(context.catalog, task).filter(({ kind }) => kind !== 'plan')) {
    const result = results.get(getCheckKey(check));
    if (!result) continue;
    const kept = {
      name: check.command,
      passed: result.passed,
      by: result.by,
      evidence: result.evidence.slice(-MAX_KEPT_EVIDENCE),
    };
    setWork(context, task, (work) => ({ results: { ...work.results, [projectCheckKey(check.command)]: kept } }));
  }
}

class MergeRepair {
  private attemptCount = 0;
  private readonly failures: string[] = [];
  private readonly summaries = new Set<string>();
  private readonly regenerated = new Set<string>();

  constructor(private readonly bench: Workbench) {}

  /** Tells the review that the task's result is no longer only what its steps made. */
  record(context: Context, task: Task): void {
    const result = { name: t('Merge'), passed: true, by: 'command', evidence: [...this.summaries].join('\n') };
    setWork(context, task, ({ results }) => ({
      results: Object.fromEntries([
        ...Object.entries(results).filter(([key]) => key !== MERGE_KEY),
        ...(this.summaries.size > 0 ? [[MERGE_KEY, result] as const] : []),
      ]),
    }));
  }

  /** Returns the repaired merge, which is not verified yet. */
  async run(rejection: Rejection): Promise<WorktreeRange> {
    const { bench } = this;
    const { source } = bench.mergeQueue.integration;
    const store = await source.openStore();
    const conflicts = rejection.kind === 'conflict' ? rejection.conflicts : [];
    const lockFiles = await findLockFileCommands(store, rejection.range.base, conflicts);
    const files = conflicts.filter((path) => !lockFiles.has(path));
    // A lock file starts from the integration commit's version, and gets the task's dependencies from the manifests.
    const range = {
      ...rejection.range,
      head: await store.takePaths(rejection.range.head, rejection.range.base, [...lockFiles.keys()]),
    };
    const worktree = await bench.attachWorktree(range, true);
    try {
      const { catalog, task } = bench.read();
      const toName = (path: string): string => getDisplayPath(source, catalog.projectOf(task), path);
      const others = await findOtherTasks(store, rejection);
      const problem =
        rejection.kind === 'conflict'
          ? t(
              'Its changes conflict with {0} in {1}.',
              aFew(others.map(({ id }) => id)) || t('your checkout'),
              aFew(conflicts.map(toName)),
            )
          : t('{0} fails on the merged tree.', describeCheck(rejection.failure.check));
      bench.transcript.note(problem);
      if (rejection.kind === 'failure') this.failures.push(rejection.failure.result.evidence);
      const job = createMergeJob(
        bench,
        conflicts.map((path) => resolveTreePath(source.root, path)),
      );
      // Regenerating against one integration commit twice would give the same result.
      let needsTurn = rejection.kind === 'failure' || files.length > 0 || this.regenerated.has(range.base);
      this.regenerated.add(range.base);
      if (needsTurn) this.assertAttemptLeft(job, problem);
      // With conflict markers in a manifest, no install can work.
      if (needsTurn && !conflicts.some((path) => isSetupInput(basename(path))))
        await dropToolOutput(bench, worktree, range, Object.keys(await provisionWorktree(bench, worktree)).length > 0);

      for (; ; needsTurn = true) {
        if (needsTurn) await this.takeTurn(job, problem, files.map(toName), others);
        const failure =
          findConflictMarkers(worktree, files, toName) ?? (await this.regenerateLockFiles(job, worktree, lockFiles));
        if (failure === undefined) break;
        this.failures.push(failure);
      }
      this.summaries.add(
        `${problem} ${needsTurn ? t('An agent turn repaired that.') : t('The lock file was regenerated.')}`,
      );
      return { ...range, head: worktree.tree ?? range.head };
    } finally {
      bench.detachWorktree();
    }
  }

  private assertAttemptLeft({ plan }: Job, problem: string): void {
    // A plan of commands alone asked for no agent, so none is sent to repair it.
    if (!hasOnlyCommandSteps(plan) && this.attemptCount < this.bench.equipment.settings.attempts_per_step) return;
    const last = this.failures.at(-1);
    const evidence = last === undefined ? '' : ` ${t('Last result: {0}', shortenEvidence(last))}`;
    throw new Ending(
      'blocked',
      t(
        'It could not be merged, and its own result is intact. {0} Retry, or accept it to a new branch.',
        problem + evidence,
      ),
    );
  }

  private async takeTurn(job: Job, problem: string, conflictedFiles: string[], others: Task[]): Promise<void> {
    const { bench } = this;
    this.assertAttemptLeft(job, problem);
    const attempt = ++this.attemptCount;
    await bench.write((context, task) => {
      assertMayIterate(bench, context.catalog, task);
      const { approval } = approvedPlan(context.catalog, task);
      writeApproval(context.changes, task, { ...approval, iterations: approval.iterations + 1 });
      logEvent(context, task, `MERGE attempt ${attempt}`);
    });
    announce(bench, job, attempt, t('attempt {0} of {1}', attempt, bench.equipment.settings.attempts_per_step));
    const { catalog, work } = bench.read();
    const otherPlans = others
      .slice(0, MAX_QUOTED_PLANS)
      .map((task) => ({ task, text: catalog.planOf(task).approval?.text ?? '' }));
    const prompt = formatMergePrompt(job, job.scope, {
      conflictedFiles,
      otherPlans,
      failures: this.failures,
      guidance: work.guidance,
    });
    await runTurn(bench, job, 'merge', prompt, (turn) => turn);
  }

  /** Returns the output of the first command that fails. */
  private async regenerateLockFiles(
    job: Job,
    worktree: Worktree,
    commands: Map<string, string>,
  ): Promise<string | undefined> {
    for (const [path, command] of commands) {
      const directory = relative(job.scope.place.workDir, dirname(resolveTreePath(worktree.paths.directory, path)));
      const script = directory === '' ? command : `cd "${directory.replace(/["$`\\]/g, '\\$&')}" && ${command}`;
      const { result } = await workShift(this.bench, job, {}, (confinement) =>
        runCommand(this.bench, confinement, script, 'turn_minutes'),
      );
      if (!result.passed) return result.evidence;
    }
    return undefined;
  }
}

/** Returns the command that regenerates each of `paths` which is a lock file. */
async function findLockFileCommands(store: ObjectStore, tree: string, paths: string[]): Promise<Map<string, string>> {
  const entries = await store.listEntries(
    tree,
    paths.filter((path) => isSetupInput(basename(path))),
  );
  const blobs = await store.readBlobs([...entries.values()].map(getObjectId));
  return new Map(
    [...entries].flatMap(([path, entry]) => {
      const command = findLockFileCommand(basename(path), blobs.get(getObjectId(entry))?.toString() ?? '');
      return command === undefined ? [] : [[path, command] as const];
    }),
  );
}

/** Returns the tasks on the other side: those that changed a conflicted file, or that the failing check concerns. */
async function findOtherTasks(store: ObjectStore, rejection: Rejection): Promise<Task[]> {
  const latestFirst = rejection.included.toReversed();
  if (rejection.kind === 'failure') {
    const isOwner = ({ task }: PendingTask): number => Number(task.dir === rejection.failure.check.task.dir);
    return latestFirst.sort((a, b) => isOwner(b) - isOwner(a)).map(({ task }) => task);
  }
  const others: Task[] = [];
  for (const { task, range } of latestFirst) {
    if ((await store.diff(range.base, range.head)).some(({ path }) => rejection.conflicts.includes(path)))
      others.push(task);
    if (others.length === MAX_QUOTED_PLANS) break;
  }
  return others;
}

function findConflictMarkers(
  worktree: Worktree,
  paths: string[],
  toName: (path: string) => string,
): string | undefined {
  const marked = paths.filter((path) => {
    const file = resolveTreePath(worktree.paths.directory, path);
    return statOf(file)?.isFile() && CONFLICT_MARKER.test(readFileSync(file, 'latin1'));
  });
  return marked.length > 0 ? t('Conflict markers remain in {0}.', aFew(marked.map(toName))) : undefined;
}
