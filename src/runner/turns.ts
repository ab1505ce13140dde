/** Agent turns, with the provider's limits waited out, and the commands and checks that go with them. */
import { t } from '@vscode/l10n';
import type { Confinement } from '../execution/confinement';
import { takeTurn, type TurnResult } from '../execution/turn';
import { readVerdict } from '../formats/replies';
import { checkOf } from '../model/plan';
import { Scope } from '../model/scope';
import { clockOf, dateAndTimeOf } from '../model/time';
import type { CheckResult } from '../operations/checkpoints';
import { runShellCommand } from '../verification/commands';
import { consult } from './consult';
import type { Job } from './job';
import { judgePrompt } from './prompts';
import { workShift, type Shift } from './shift';
import type { Workbench } from './workbench';

export type EndedTurn = Extract<TurnResult, { kind: 'ended' }>;

export async function runLoggedCommand(
  bench: Workbench,
  confinement: Confinement,
  command: string,
  cap: 'turn_minutes' | 'check_minutes',
): Promise<CheckResult> {
  bench.transcript.note(`$ ${command}`);
  const { output, ...result } = await runShellCommand(
    confinement,
    command,
    bench.equipment.settings.caps[cap],
    bench.stop,
  );
  bench.transcript.output(output);
  return result;
}

/** A check waits for its turn among the run's checks. A `run:` step counts as an agent's work, and does not. */
export function runCommand(
  bench: Workbench,
  confinement: Confinement,
  command: string,
  cap: 'turn_minutes' | 'check_minutes',
): Promise<CheckResult> {
  const run = (): Promise<CheckResult> => runLoggedCommand(bench, confinement, command, cap);
  return cap === 'check_minutes' ? bench.equipment.checkPool.semaphore.run(run, bench.stop) : run();
}

/** `next` runs in the same shift, once a turn has really taken place. A limit is waited out between shifts. */
export async function runTurn<Result>(
  bench: Workbench,
  job: Job,
  purpose: 'work' | 'judge' | 'merge',
  prompt: string,
  next: (turn: EndedTurn, confinement: Confinement) => Result | Promise<Result>,
): Promise<Shift<Result>> {
  const { agents, budget, settings } = bench.equipment;
  const written: string[] = [];
  for (let previous: string | undefined; ;) {
    const { agent, limitedUntil, cause } = agents.next();
    if (limitedUntil > Date.now()) await waitOut(bench, limitedUntil, cause);
    else if (previous !== undefined && previous !== agent.name)
      bench.transcript.note(t('Going on with the agent {0}.', agent.name));
    previous = agent.name;
    bench.report({ phase: purpose === 'judge' ? 'checking' : 'working' });

    const shift = await workShift(bench, job, { hookFiles: agent.home.hooks }, async (confinement, enforceScope) => {
      const turn = await takeTurn({
        agent: { ...agent, env: { ...agent.env, PLAN_MANAGER_TURN: purpose } },
        prompt,
        confinement,
        limits: { minutes: settings.caps.turn_minutes, idleMinutes: settings.caps.idle_minutes },
        stop: bench.stop,
        onOutput: (text) => bench.transcript.output(text),
        onSpend: (spend) => bench.spend(spend),
      });
      bench.stop.throwIfAborted();
      bench.sweep();
      await enforceScope();
      return { turn, results: turn.kind === 'ended' ? [await next(turn, confinement)] : [] };
    });
    written.push(...shift.written);
    const { turn, results } = shift.result;
    // An agent that got work done was logged in, whatever the output of its tests may say.
    if (turn.kind === 'unusable' && agent.protocol === 'command' && shift.written.length > 0) {
      const ended: EndedTurn = { kind: 'ended', reply: '', failure: turn.message, refusals: [] };
      const rest = await workShift(bench, job, {}, async (confinement) => next(ended, confinement));
      return { result: rest.result, written: [...written, ...rest.written] };
    }
    const reason = agents.learn(agent, turn);
    if (reason !== undefined) budget.stop(reason);
    bench.stop.throwIfAborted();
    for (const result of results) return { result, written };
  }
}

async function waitOut(bench: Workbench, time: number, cause: string): Promise<void> {
  const { budget } = bench.equipment;
  const clock = clockOf(new Date(time));
  if (time > budget.deadline) {
    budget.stop(
      t('The agent is limited until {0}, which is after this run must end: {1}', dateAndTimeOf(new Date(time)), cause),
    );
    bench.stop.throwIfAborted();
  }
  await bench.setWork({ waitingUntil: time });
  bench.report({ phase: 'waiting', waitingUntil: time });
  bench.transcript.note(t('Waiting until {0}, which uses no attempt: {1}', clock, cause));
  const from = Date.now();
  try {
    await bench.until(() => Date.now() >= time);
  } finally {
    bench.addToTimeline('waited', from, cause);
  }
  bench.report({ waitingUntil: undefined });
  await bench.setWork({ waitingUntil: null });
}

export async function judge(bench: Workbench, job: Job, claim: string): Promise<CheckResult> {
  if (bench.equipment.manners.personJudges && job.isInPlan) {
    const { yes, text } = await consult(bench, { kind: 'verdict', item: job.ref, text: claim });
    return {
      passed: yes,
      by: 'person',
      evidence: text || (yes ? t('Marked as done.') : t('You found that it does not hold.')),
    };
  }
  bench.transcript.note(t('A fresh turn judges: {0}', claim));
  const looking = { ...job, scope: Scope.nothing(job.scope.place) };
  const { result } = await runTurn(
    bench,
    looking,
    'judge',
    judgePrompt(job, job.scope.place.workDir, claim),
    (turn) => turn,
  );
  const verdict = readVerdict(result.reply);
  const evidence = verdict?.evidence ?? [t('The judge gave no verdict.'), result.failure].filter(Boolean).join('\n');
  return { passed: verdict?.verdict === 'pass', by: 'model', evidence };
}

/** An item's check, with no work before it. */
export async function check(bench: Workbench, job: Job): Promise<Shift<CheckResult>> {
  bench.report({ phase: 'checking' });
  const own = checkOf(job.item);
  if (own.by === 'judgement') return { result: await judge(bench, job, own.claim), written: [] };
  return workShift(bench, job, {}, (confinement) => runCommand(bench, confinement, own.command, 'check_minutes'));
}
