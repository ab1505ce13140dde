import { t } from '@vscode/l10n';
import { messageOf, Refusal } from '../model/problem';
import { Semaphore } from '../model/semaphore';
import type { Session } from '../operations/operation';
import { Catalog } from '../store/catalog';
import { decideIsolation } from '../worktrees/isolation';
import type { Equipment } from './equipment';
import type { RunReport } from './report';
import { catalogsFor, type RunRequest } from './request';
import { haveOverlap, listCandidates, listScopeBases, surveyQueue, takesQueue, type Candidate } from './selection';
import { TaskPermit } from './task-permit';
import { holdTask, runHeldTask, type TaskReport } from './task-run';

const MAX_SKIPPED = 50;
/** How many candidates of one priority are searched for one whose scope overlaps no running task's. */
const LOOKAHEAD = 20;
const ANSWER_POLL_MS = 500;

/** Keeps as many tasks going as the request allows, until no more can be taken. */
export class Schedule {
  /** The latest report of each task, by directory. */
  private readonly reports = new Map<string, TaskReport>();
  /** The base paths of each running task's write scope, by directory. */
  private readonly running = new Map<string, string[]>();
  private readonly taken = new Set<string>();
  /** Tasks that left the run with a question, and that it takes again once that is answered. */
  private readonly parked = new Map<string, Candidate>();
  /** With `--projects`, those that have had their one task. */
  private readonly closedProjects = new Set<string>();
  /** Why each task that could not be taken was refused, by directory. */
  private readonly refusals = new Map<string, string>();
  private readonly isolationCache = new Map<string, Promise<boolean>>();
  private readonly permits: Semaphore;
  private readonly goesOn: boolean;
  private readonly maxTasks: number;
  private failure = '';
  private hasNews = false;
  private wake: () => void = () => undefined;

  constructor(
    private readonly session: Session,
    private readonly request: RunRequest,
    private readonly equipment: Equipment,
    parallelism: number,
    private readonly onReport: (report: TaskReport) => void,
  ) {
    this.permits = new Semaphore(request.projects ?? parallelism);
    this.goesOn = takesQueue(request);
    this.maxTasks =
      request.id !== undefined ? 1 : (request.projects ?? (this.goesOn || request.onlyResume ? Infinity : 1));
  }

  async take({ catalog, task }: Candidate): Promise<void> {
    const { equipment } = this;
    const isolation = await decideIsolation(catalog, task, this.isolationCache);
    const permit = new TaskPermit(this.permits, () => this.notify());
    await permit.acquire();
    const session = { ...this.session, root: catalog.root };
    const held = await holdTask(session, task.dir, isolation, equipment.sandbox !== undefined).catch(
      (error: unknown) => {
        permit.release();
        throw error;
      },
    );
    // Starting the run was the yes for its first task.
    const asksFirst = equipment.manners.personJudges && equipment.manners.waits && this.taken.size > 0;
    this.taken.add(task.dir);
    if (this.request.projects !== undefined) this.closedProjects.add(held.projectDir);
    this.running.set(task.dir, listScopeBases(catalog, task));

    void runHeldTask(held, equipment, permit, asksFirst)
      .then((report) => {
        this.reports.set(task.dir, { ...report, usd: report.usd + (this.reports.get(task.dir)?.usd ?? 0) });
        if (report.outcome === 'paused' && this.goesOn && isAsking({ catalog, task }))
          this.parked.set(task.dir, { catalog, task });
        this.onReport(report);
      })
      .catch((error: unknown) => (this.failure = messageOf(error)))
      .finally(() => {
        this.running.delete(task.dir);
        permit.release();
        this.notify();
      });
  }

  async runOut(): Promise<void> {
    const poll = setInterval(() => this.unparkAnswered(), ANSWER_POLL_MS);
    try {
      for (;;) {
        this.hasNews = false;
        await this.takeWhatFits();
        if (this.running.size === 0) this.unparkAnswered();
        if (this.hasNews as boolean) continue;
        if (this.running.size === 0) return;
        await new Promise<void>((resolve) => (this.wake = resolve));
      }
    } finally {
      clearInterval(poll);
    }
  }

  async getOutcome(): Promise<Pick<RunReport, 'tasks' | 'skipped' | 'stopped'>> {
    const { signal } = this.equipment.budget;
    const queue =
      this.goesOn && this.failure === ''
        ? await surveyQueue(catalogsFor(this.session, this.request), this.request)
        : [];
    const left = queue.filter(({ task }) => !this.taken.has(task.dir));
    const wasCut = signal.aborted && (this.hasUnfinishedTask || left.some(({ obstacle }) => obstacle === undefined));
    const stopped = wasCut ? messageOf(signal.reason) : this.failure;
    const skipped = left.slice(0, MAX_SKIPPED).map(({ task, obstacle }) => ({
      id: task.id,
      reason: obstacle ?? this.refusals.get(task.dir) ?? t('The run ended first.'),
    }));
    return { tasks: [...this.reports.values()], skipped, stopped };
  }

  private notify(): void {
    this.hasNews = true;
    this.wake();
  }

  private unparkAnswered(): void {
    for (const [directory, candidate] of this.parked) {
      if (isAsking(candidate)) continue;
      this.parked.delete(directory);
      this.taken.delete(directory);
      this.notify();
    }
  }

  private get hasUnfinishedTask(): boolean {
    return [...this.reports.values()].some((report) => report.outcome !== 'completed');
  }

  private async findNext(): Promise<Candidate | undefined> {
    const { request } = this;
    const isOver =
      (this.goesOn && !request.overnight && this.hasUnfinishedTask) ||
      this.equipment.budget.signal.aborted ||
      this.failure !== '';
    if (isOver || this.taken.size >= this.maxTasks || !this.permits.hasPermit) return undefined;
    const isUntried = ({ catalog, task }: Candidate): boolean =>
      !this.taken.has(task.dir) &&
      !this.refusals.has(task.dir) &&
      !this.closedProjects.has(catalog.projectOf(task).dir);
    const runningBases = [...this.running.values()].flat();
    const overlapping: Candidate[] = [];
    for await (const candidate of listCandidates(catalogsFor(this.session, request), request, isUntried)) {
      if (candidate.obstacle !== undefined) continue;
      const [first] = overlapping;
      if (
        first &&
        (overlapping.length === LOOKAHEAD ||
          first.task.priority !== candidate.task.priority ||
          first.task.status !== candidate.task.status)
      )
        break;
      if (runningBases.length === 0 || !haveOverlap(listScopeBases(candidate.catalog, candidate.task), runningBases))
        return candidate;
      overlapping.push(candidate);
    }
    return overlapping[0];
  }

  private async takeWhatFits(): Promise<void> {
    for (;;) {
      let candidate: Candidate | undefined;
      try {
        if (!(candidate = await this.findNext())) return;
        await this.take(candidate);
      } catch (error) {
        // Another run may have got there first.
        if (candidate && error instanceof Refusal) this.refusals.set(candidate.task.dir, error.message);
        else this.failure = messageOf(error);
      }
    }
  }
}

function isAsking({ catalog: { root }, task }: Candidate): boolean {
  try {
    return new Catalog(root).workOf(task).request !== null;
  } catch {
    // Its project is gone, or its record is unreadable. Taking it again would only fail.
    return true;
  }
}
