import { t } from '@vscode/l10n';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Surroundings } from '../execution/confinement';
import { getLeaseId, readStopRequest, releaseLease, renewLease, type Lease, type LeaseKey } from '../execution/lease';
import { endLeftovers, markOf } from '../execution/leftovers';
import { identify } from '../execution/process-identity';
import { Transcript, transcriptFile } from '../execution/transcript';
import { messageOf } from '../model/problem';
import type { Place } from '../model/sensitivity';
import type { Task } from '../model/task';
import type { TaskChanges, Work, WorktreeRange } from '../model/work';
import { change, type Context, type Session } from '../operations/operation';
import { setWork } from '../operations/work-edits';
import type { MergeQueue } from '../review/merge-queue';
import { Catalog } from '../store/catalog';
import { exists, ifDiskAllows, removeTemporary } from '../store/disk';
import { Files } from '../store/files';
import { orProblem } from '../store/scan';
import { readWork } from '../store/work-records';
import type { Scan } from '../worktrees/audit';
import { getBaselineFile, recordHeartbeat, type AuditBaseline } from '../worktrees/audit-baseline';
import { HeadWatcher, type HeadMove } from '../worktrees/head-watcher';
import { Source } from '../worktrees/source';
import { checkOutTask } from '../worktrees/task-checkout';
import type { Worktree } from '../worktrees/worktree';
import { Displaced, Ending } from './endings';
import type { Equipment } from './equipment';
import type { Job } from './job';
import { TaskPermit } from './task-permit';

const POLL_MS = 150;
const POLLS_PER_HEARTBEAT = 10;

export interface HeldTask {
  session: Session;
  task: Task;
  projectDir: string;
  lease: Lease;
  isolation: NonNullable<Work['isolation']>;
}

/** A run's hold on one task: its lease, worktree, transcript, temporary directory and stop signal. */
export class Workbench {
  readonly transcript: Transcript;
  readonly stop: AbortSignal;
  readonly surroundings: Surroundings;
  readonly baselineFile: string;
  /** The latest one, so that the next need not be read back from disk. */
  baseline: AuditBaseline | undefined;
  lastScan: Scan | undefined;
  worktree: Worktree | undefined;
  /** The worktree holds a merge under repair, and not the task's own result. */
  isRepairing = false;
  /** The files that were reverted as outside the scope, until the next turn has been told. */
  revertedPaths: string[] = [];
  /** How many turns and commands have been started. */
  processCount = 0;
  private readonly leaseKey: LeaseKey;
  private readonly overlayWorktrees: Worktree[] = [];
  private readonly headWatchers = new Map<string, HeadWatcher | undefined>();
  private lease: Lease;
  private isInFlight = true;
  private unsaved = { usd: 0, tokens: 0 };
  private readonly controller = new AbortController();
  private readonly poll: NodeJS.Timeout;

  /** `shouldEnd` is asked several times a second, and gives a reason to end the work on this task alone. */
  constructor(
    readonly equipment: Equipment,
    readonly held: HeldTask,
    readonly permit = new TaskPermit(),
    shouldEnd: () => Ending | undefined = () => undefined,
  ) {
    const { projectDir, lease } = held;
    this.lease = lease;
    this.leaseKey = { projectDirectory: projectDir, taskDirectory: lease.task };
    this.baselineFile = getBaselineFile(projectDir, held.task.id, held.isolation);
    this.transcript = new Transcript(transcriptFile(projectDir, lease.task), (text) => equipment.echo(text));
    this.stop = AbortSignal.any([equipment.budget.signal, this.controller.signal]);
    this.surroundings = {
      sandbox: equipment.sandbox,
      temp: mkdtempSync(join(tmpdir(), 'plan-manager-')),
      env: markOf(lease.runner, getLeaseId(lease)),
      onStart: (pid) => {
        this.processCount++;
        this.report({ child: identify(pid) });
      },
    };
    let polls = 0;
    this.poll = setInterval(() => {
      if (++polls % POLLS_PER_HEARTBEAT === 0) recordHeartbeat(this.baselineFile);
      const ending = this.reasonToEnd(shouldEnd);
      if (ending) this.controller.abort(ending);
    }, POLL_MS);
  }

  private reasonToEnd(shouldEnd: () => Ending | undefined): Ending | undefined {
    try {
      const request = readStopRequest(this.leaseKey);
      if (request?.wholeRun) this.equipment.budget.stop(request.reason);
      if (request) return new Ending('paused', request.reason);
      for (const watcher of this.headWatchers.values()) {
        if (!watcher?.mayHaveSwitched()) continue;
        watcher.findMove(false, true).then(
          ({ switched }) => switched && this.controller.abort(createSwitchError(switched)),
          () => undefined,
        );
      }
      return this.findMissingDirectory() ?? shouldEnd();
    } catch (error) {
      return new Ending('paused', messageOf(error));
    }
  }

  /** From now on, a switch of branches where an in-place task works ends it. */
  async watchHeads({ project, repos }: Place): Promise<void> {
    for (const directory of [project, ...repos.filter(({ isInScope }) => isInScope).map(({ home }) => home)])
      if (!this.headWatchers.has(directory)) this.headWatchers.set(directory, await HeadWatcher.watch(directory));
  }

  /** Says why the files are no longer those that the run began with, if so, and which of them git has replaced. */
  async findDisplacement(): Promise<{ displaced: Displaced | undefined; replacedPaths: string[] }> {
    const watchers = [...this.headWatchers.values()].filter((watcher) => watcher !== undefined);
    const moves = await Promise.all(watchers.map((watcher) => watcher.findMove(this.equipment.sandbox !== undefined)));
    const switched = moves.find((move) => move.switched)?.switched;
    return {
      displaced: switched ? createSwitchError(switched) : this.findMissingDirectory(),
      replacedPaths: moves.flatMap(({ replacedPaths }) => replacedPaths),
    };
  }

  private findMissingDirectory(): Displaced | undefined {
    const { session, task, projectDir } = this.held;
    const missing = exists(task.dir)
      ? undefined
      : [session.root, projectDir, task.dir].find((directory) => !exists(directory));
    return missing === undefined ? undefined : new Displaced(t('{0} is gone. Put it back, then resume.', missing));
  }

  get mergeQueue(): MergeQueue {
    const { catalog, task } = this.read();
    return this.equipment.getMergeQueue(this.held.session, Source.forTask(catalog, task));
  }

  /** With `isRepair`, `range` is a merge to repair, which never goes in the worktree that is reserved for the task. */
  async attachWorktree(range: WorktreeRange, isRepair = false): Promise<Worktree> {
    const { catalog, task } = this.read();
    const options = { overlays: this.surroundings.overlays, ignoresReservation: isRepair };
    this.isRepairing = isRepair;
    const checkOut = (): Promise<Worktree> =>
      checkOutTask(this.mergeQueue.integration.source, catalog, task, range, options);
    return (this.worktree = await this.equipment.checkouts.run(checkOut, this.stop));
  }

  /** Returns the worktree to the pool, unless a person has opened it or it may hold writes that are not on record. */
  detachWorktree(): void {
    const { worktree } = this;
    this.worktree = undefined;
    if (!worktree) return;
    const work = orProblem([], () => readWork(new Files(), this.held.projectDir, this.held.task));
    const isOurs = work?.worktree?.slotDirectory === worktree.slot.directory;
    worktree.release(work === undefined || (isOurs && Boolean(work.inFlight ?? work.worktree?.isOpened)));
  }

  addOverlay(worktree: Worktree): void {
    this.overlayWorktrees.push(worktree);
    const overlays = this.overlayWorktrees.map(({ paths }) => ({ source: paths.directory, target: paths.sourceRoot }));
    this.surroundings.overlays = overlays;
    this.surroundings.env.PLAN_MANAGER_DEPENDENCY_DIRS = overlays.map(({ source }) => source).join(delimiter);
  }

  /** Records that work is under way, so that the next run can save its writes after a crash. */
  beginShift(inFlight: NonNullable<Work['inFlight']>): Promise<void> {
    this.isInFlight = true;
    const slot = this.isRepairing ? undefined : this.worktree?.slot;
    if (slot && !slot.record.isReserved) slot.update({ isReserved: true });
    return this.setWork(({ worktree: earlier }) => ({
      inFlight,
      worktree: slot
        ? {
            slotDirectory: slot.directory,
            directory: slot.worktreeDirectory,
            isOpened: earlier?.isOpened === true && earlier.slotDirectory === slot.directory,
          }
        : earlier,
    }));
  }

  /** Records a shift's writes, with a commit for an attempt that changed the worktree. */
  async endShift({ position }: Job, changes: TaskChanges, toolingPaths: string[]): Promise<void> {
    const worktree = this.isRepairing ? undefined : this.worktree;
    const head = changes.worktree?.head;
    const isChanged = worktree && head && head !== worktree.slot.record.snapshot;
    const commit =
      isChanged &&
      (await worktree.store.commit(head, this.read().work.lastCommit, `${this.held.task.id} ${position}\n`));
    await this.setWork(({ tooling, lastCommit }) => ({
      changes,
      inFlight: null,
      lastCommit: commit || lastCommit,
      tooling: [...new Set([...tooling, ...toolingPaths])],
    }));
    this.isInFlight = false;
    if (isChanged) worktree.slot.update({ snapshot: head });
  }

  get usd(): number {
    return this.lease.usd;
  }

  /** The disk as it is now. */
  read(): { catalog: Catalog; task: Task; work: Work } {
    const catalog = new Catalog(this.held.session.root);
    const task = catalog.findTask(this.held.task.dir);
    return { catalog, task, work: catalog.workOf(task) };
  }

  /** Every write also saves what was spent since the last. */
  async write(edit: (context: Context, task: Task) => void): Promise<void> {
    const { usd, tokens } = this.unsaved;
    await change(this.held.session, (context) => {
      const task = context.catalog.findTask(this.held.task.dir);
      edit(context, task);
      setWork(context, task, (work) => ({ usd: work.usd + usd, tokens: work.tokens + tokens }));
    });
    this.unsaved = { usd: this.unsaved.usd - usd, tokens: this.unsaved.tokens - tokens };
  }

  setWork(edit: Parameters<typeof setWork>[2]): Promise<void> {
    return this.write((context, task) => setWork(context, task, edit));
  }

  report(news: Partial<Lease>): void {
    const lease = { ...this.lease, ...news };
    if (!isDeepStrictEqual(lease, this.lease)) renewLease(this.leaseKey, (this.lease = lease));
  }

  spend(spend: { usd: number; tokens: number }): void {
    this.unsaved = { usd: this.unsaved.usd + spend.usd, tokens: this.unsaved.tokens + spend.tokens };
    this.equipment.budget.spend(spend);
    this.report({ usd: this.lease.usd + spend.usd });
  }

  addToTimeline(kind: 'passed' | 'failed' | 'waited', from: number, label: string, to = Date.now()): void {
    const { session, task } = this.held;
    this.equipment.onSpan(session.root, { kind, from, at: to, label, task: `${task.id} ${task.title}` });
  }

  /** In short naps, because a timer does not count the time that the machine sleeps. */
  async until(isOver: () => boolean): Promise<void> {
    while (!isOver()) {
      await sleep(POLL_MS);
      this.stop.throwIfAborted();
    }
  }

  /** Ends whatever a turn or check left running outside its process group. A sandbox has done so already. */
  sweep(): void {
    if (!this.equipment.sandbox || this.equipment.sandbox.kind === 'Seatbelt')
      endLeftovers(this.lease.runner, getLeaseId(this.lease), undefined);
  }

  dispose(): void {
    clearInterval(this.poll);
    this.detachWorktree();
    for (const worktree of this.overlayWorktrees) worktree.release();
    if (this.held.isolation === 'worktree' && !this.isInFlight)
      ifDiskAllows(() => rmSync(this.baselineFile, { force: true }));
    releaseLease(this.leaseKey);
    this.transcript.close();
    removeTemporary(this.surroundings.temp);
  }
}

function createSwitchError({ from, to }: NonNullable<HeadMove['switched']>): Displaced {
  return new Displaced(t('The checkout went from {0} to {1} during the run. Switch back, then resume.', from, to));
}
