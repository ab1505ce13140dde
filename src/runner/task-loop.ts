import { t } from '@vscode/l10n';
import { oneLine } from '../formats/lines';
import { readAsk } from '../formats/replies';
import { itemState, passKey } from '../model/approval';
import { shownFrom } from '../model/paths';
import { checkOf, hasOnlyCommandSteps, liveItems } from '../model/plan';
import { assertRole } from '../model/roles';
import { toSourcePath } from '../model/sensitivity';
import type { Task } from '../model/task';
import { rateVelocity, type Effort } from '../model/velocity';
import { hasPendingChanges, type Request } from '../model/work';
import { beginIteration, capOf, type CheckResult, type Lead } from '../operations/checkpoints';
import { approvedPlan } from '../operations/holds';
import { setWork } from '../operations/work-edits';
import type { Catalog } from '../store/catalog';
import { readProfile } from '../store/profiles';
import { getEffectiveRole } from '../store/run-modes';
import { awaitAnswer, consult } from './consult';
import { Ending } from './endings';
import { jobFor, projectCheckJob, projectCheckKey, REVIEW_KEY, reviewJob, type Job } from './job';
import { workPrompt } from './prompts';
import { announce, recordResult } from './results';
import { workShift, type Shift } from './shift';
import { check, judge, runCommand, runTurn, type EndedTurn } from './turns';
import type { Workbench } from './workbench';

const MAX_REASON_EVIDENCE = 300;

/** What this run has seen of one step or criterion. */
interface History {
  efforts: Effort[];
  failures: string[];
}

/** The work of one attempt, before any prose check. `result` is set where that already decides it. */
interface Try {
  turn?: EndedTurn;
  result?: CheckResult;
  request?: Request;
}

/** Works through one task's approved plan. It returns when everything has passed, and throws to end sooner. */
export class TaskLoop {
  private readonly histories = new Map<string, History>();
  /** The criteria and later checks found to hold since the last piece of work. */
  private readonly holding = new Set<string>();

  /** Without `runsProjectChecks`, the caller must run those. */
  constructor(
    private readonly bench: Workbench,
    private readonly runsProjectChecks = true,
  ) {}

  async run(): Promise<void> {
    // The plan is read again for every piece of work, so an edit holds the task at once.
    for (let next = await this.next(); next; next = await this.next()) {
      this.bench.stop.throwIfAborted();
      const { job, isDoubtful } = next;
      const history = this.histories.get(job.ref.key) ?? { efforts: [], failures: [] };
      this.histories.set(job.ref.key, history);
      if (isDoubtful && history.failures.length === 0) await this.checkOnly(job, history);
      else await this.attempt(job, history);
    }
  }

  /** `isDoubtful`: it may be done already, so its check comes before any work. */
  private async next(): Promise<{ job: Job; isDoubtful: boolean } | undefined> {
    const { catalog, task, work } = this.bench.read();
    assertStillOurs(catalog, task);
    const { plan, approval } = approvedPlan(catalog, task);
    for (const item of liveItems(plan)) {
      const key = passKey(plan, item);
      const state = itemState(plan, item, approval);
      if (state === 'passed' && (item.kind === 'step' || this.holding.has(key))) continue;
      const hasOwnCheck = item.run === null || item.verify !== null;
      return {
        job: jobFor(catalog, task, item, this.bench.worktree?.paths),
        isDoubtful: item.kind === 'criterion' || (state === 'claimed' && hasOwnCheck),
      };
    }
    // `setup` shows something only in a clean worktree, where the merge queue runs it.
    const setup = readProfile(catalog.files, this.bench.held.projectDir)?.commands.setup;
    const command = Object.keys(work.baseline ?? {}).find(
      (candidate) => work.baseline?.[candidate] && candidate !== setup && !this.holding.has(projectCheckKey(candidate)),
    );
    if (command !== undefined && this.runsProjectChecks)
      return { job: projectCheckJob(this.bench, command), isDoubtful: true };
    const wantsReview =
      this.bench.equipment.settings.review_turn && hasPendingChanges(work) && !this.holding.has(REVIEW_KEY);
    return wantsReview ? { job: await reviewJob(this.bench), isDoubtful: true } : undefined;
  }

  private async checkOnly(job: Job, history: History): Promise<void> {
    const began = announce(this.bench, job, 1, t('checking'));
    const { result, written } = await check(this.bench, job);
    await this.record(job, history, result, { action: 'verify', velocity: 'progressing', written, began });
  }

  private async attempt(job: Job, history: History): Promise<void> {
    const { bench } = this;
    const most = bench.equipment.settings.attempts_per_step;
    // A plan of commands alone asked for no agent, so none is sent to mend it.
    const hasNoWorker = job.item.kind === 'criterion' && hasOnlyCommandSteps(job.plan);
    if (hasNoWorker || history.efforts.length >= most || rateVelocity(history.efforts) === 'stalled')
      throw giveUp(job, history);
    await this.confirmReplay(job);

    const attempt = history.efforts.length + 1;
    const notes = await this.begin(job, attempt);
    const began = announce(bench, job, attempt, t('attempt {0} of {1}', attempt, most));
    const { result: tried, written } = await this.work(job, history, notes);
    if (notes.length > 0) await bench.setWork((work) => ({ notes: work.notes.slice(notes.length) }));
    if (tried.request) return awaitAnswer(bench, tried.request);

    const own = checkOf(job.item);
    // An agent that crashed and wrote nothing has done no work, however easily the check would pass.
    const crash = written.length === 0 ? tried.turn?.failure : undefined;
    const checked: CheckResult =
      tried.result ??
      (crash === undefined && own.by === 'judgement'
        ? await judge(bench, job, own.claim)
        : { passed: false, by: 'command', evidence: '' });
    const result = crash === undefined ? checked : { ...checked, passed: false };
    const trouble = [tried.turn?.failure, ...(tried.turn?.refusals ?? [])].filter(Boolean).join('\n');
    const evidence =
      result.passed || trouble === '' ? result.evidence : `${t('The agent: {0}', trouble)}\n${result.evidence}`.trim();
    history.efforts.push({ passed: result.passed, files: written, checkOutput: evidence });
    await this.record(
      job,
      history,
      { ...result, evidence },
      { action: tried.turn ? 'agent' : 'run', velocity: rateVelocity(history.efforts), written, began },
    );
  }

  /** A command that was cut short may have done half of something that must not be done twice. */
  private async confirmReplay({ item, ref }: Job): Promise<void> {
    const { bench } = this;
    if (item.run === null || bench.read().work.unfinished !== ref.key || bench.equipment.manners.replays) return;
    if ((await consult(bench, { kind: 'replay', item: ref, text: item.run })).yes) return;
    throw new Ending(
      'blocked',
      t('You said not to run its interrupted command again. Finish or cancel that step, then retry.'),
    );
  }

  /** Counts the iteration, and gives the notes that a person has left for it. */
  private async begin({ item, ref }: Job, attempt: number): Promise<string[]> {
    let notes: string[] = [];
    await this.bench.write((context, task) => {
      assertMayIterate(this.bench, context.catalog, task);
      beginIteration(context, task, item, `attempt ${attempt} at ${item.kind} ${item.number}`);
      if (item.run !== null) setWork(context, task, { unfinished: ref.key });
      notes = item.run === null ? context.catalog.workOf(task).notes : [];
    });
    this.holding.clear();
    return notes;
  }

  private work(job: Job, history: History, notes: string[]): Promise<Shift<Try>> {
    const { bench } = this;
    const { run, verify } = job.item;
    const own = checkOf(job.item);
    const checkByCommand = async (confinement: Parameters<typeof runCommand>[1]): Promise<CheckResult | undefined> => {
      bench.report({ phase: 'checking' });
      return own.by === 'command' ? runCommand(bench, confinement, own.command, 'check_minutes') : undefined;
    };
    if (run !== null) {
      return workShift(bench, job, {}, async (confinement, enforceScope) => {
        const ran = await runCommand(bench, confinement, run, 'turn_minutes');
        await enforceScope();
        return { result: ran.passed && verify !== null ? await checkByCommand(confinement) : ran };
      });
    }
    const prompt = workPrompt(job, job.scope, {
      notes,
      guidance: bench.read().work.guidance,
      revertedPaths: bench.revertedPaths.splice(0),
      overlays: bench.surroundings.overlays ?? [],
      failures: history.failures,
      isStalling: rateVelocity(history.efforts) === 'stalling',
    });
    return runTurn(bench, job, 'work', prompt, async (turn, confinement) => {
      const request = requestIn(turn.reply, job);
      return request ? { turn, request } : { turn, result: await checkByCommand(confinement) };
    });
  }

  private async record(
    job: Job,
    history: History,
    result: CheckResult,
    work: Omit<Lead, 'exceptions'> & { written: string[]; began: number },
  ): Promise<void> {
    await recordResult(this.bench, job, result, work, assertStillOurs);
    if (result.passed) this.holding.add(job.ref.key);
    history.failures = result.passed ? [] : [...history.failures, result.evidence];
  }
}

function assertStillOurs(catalog: Catalog, task: Task): void {
  assertRole(getEffectiveRole(catalog), 'executor');
  if (task.status !== 'in_progress') throw new Ending('paused', t('It is no longer in progress.'));
}

export function assertMayIterate({ equipment }: Workbench, catalog: Catalog, task: Task): void {
  assertStillOurs(catalog, task);
  const cap = capOf(catalog, task) * equipment.manners.capFactor;
  if (approvedPlan(catalog, task).approval.iterations < cap) return;
  throw new Ending(
    'blocked',
    t('It reached its cap of {0} iterations. Retry for as many again, or raise max_iterations in the plan.', cap),
  );
}

/** Returns the start and the end of a check's output, on one line. */
export function shortenEvidence(evidence: string): string {
  const text = oneLine(evidence);
  const half = MAX_REASON_EVIDENCE / 2;
  return text.length > MAX_REASON_EVIDENCE ? `${text.slice(0, half)} … ${text.slice(-half)}` : text;
}

function requestIn(reply: string, { ref, scope }: Job): Request | undefined {
  const ask = readAsk(reply);
  if (!ask || 'question' in ask) return ask && { kind: 'question', item: ref, text: ask.question };
  const { project, worktree } = scope.place;
  const path = shownFrom(project, worktree ? toSourcePath(worktree, ask.request_path) : ask.request_path);
  return { kind: 'path', item: ref, text: ask.reason, path };
}

function giveUp({ name }: Job, { efforts, failures }: History): Ending {
  const evidence = shortenEvidence(failures.at(-1) ?? '');
  const what =
    efforts.length > 0 ? t('{0} did not pass in {1} attempts.', name, efforts.length) : t('{0} does not hold.', name);
  const stalled =
    rateVelocity(efforts) === 'stalled' ? ` ${t('It stalled: three in a row changed nothing in the result.')}` : '';
  return new Ending(
    'blocked',
    t('{0} Last result: {1} — Fix the cause or revise the plan, then retry.', what + stalled, evidence),
  );
}
