/** The configured agent, for turns that only look at a project. */
import { t } from '@vscode/l10n';
import { randomUUID } from 'node:crypto';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../execution/agents';
import { Confinement } from '../execution/confinement';
import { endLeftovers, markOf } from '../execution/leftovers';
import { sandboxUnder } from '../execution/means';
import { identify } from '../execution/process-identity';
import { takeTurn, type TurnResult } from '../execution/turn';
import type { Settings } from '../formats/config-files';
import { OWN_DIR, shownFrom } from '../model/paths';
import { messageOf, Refusal } from '../model/problem';
import type { Project } from '../model/project';
import type { Scope } from '../model/scope';
import { isScratch, mayBeScratch } from '../model/scratch';
import { aFew } from '../model/text';
import { dateAndTimeOf } from '../model/time';
import { listChangedFiles, scanFileStats, type StatSnapshot } from '../platform/file-stats';
import { AgentPool } from '../runner/agent-pool';
import { Budget, CLOCK_POLL_MS } from '../runner/budget';
import type { Catalog } from '../store/catalog';
import { removeTemporary } from '../store/disk';
import { readOnlyScope } from '../store/place';

interface Manner {
  waits?: boolean;
  /** Aborts when this one answer is no longer wanted. */
  needless?: AbortSignal;
}

export interface Listener {
  stop: AbortSignal;
  /** What the agent says and does, as it happens. */
  onOutput(text: string): void;
  onWarning(text: string): void;
}

/** One turn went wrong. Unlike a limit, a cap or a missing login, that says nothing of the next. */
export class FailedTurn extends Refusal {}

export class Consultant {
  private readonly settings: Settings;
  private readonly agents: AgentPool;
  private readonly scope: Scope;
  private readonly budget: Budget;

  private constructor(
    catalog: Catalog,
    project: Pick<Project, 'dir'>,
    private readonly listener: Listener,
  ) {
    this.settings = catalog.user.settings;
    this.agents = new AgentPool(this.settings);
    // With no agent set up, this refuses before anything is begun.
    this.agents.next();
    this.scope = readOnlyScope(catalog, project.dir);
    this.budget = new Budget(this.settings.caps, undefined);
  }

  /** All the turns of `work` share the caps of one run. */
  static async engage<Result>(
    catalog: Catalog,
    project: Pick<Project, 'dir'>,
    listener: Listener,
    work: (consultant: Consultant) => Promise<Result>,
  ): Promise<Result> {
    const consultant = new Consultant(catalog, project, listener);
    try {
      return await work(consultant);
    } finally {
      consultant.budget.dispose();
    }
  }

  /** At a usage limit the fallback agent takes over. With none left it is an error, unless the caller `waits`. */
  async ask(prompt: string, { waits = false, needless }: Manner = {}): Promise<string> {
    const stop = AbortSignal.any([this.listener.stop, this.budget.signal, ...(needless ? [needless] : [])]);
    const tried = new Set<Agent>();
    for (;;) {
      this.assertGoing(stop);
      const { agent, limitedUntil, cause } = this.agents.next();
      if (tried.has(agent) || limitedUntil > Date.now()) {
        if (!waits || limitedUntil > this.budget.deadline)
          throw new Refusal(t('The agent is at a limit. Try again later: {0}', cause));
        this.listener.onWarning(t('Waiting until {0}: {1}', dateAndTimeOf(new Date(limitedUntil)), cause));
        while (Date.now() < limitedUntil && !stop.aborted) await sleep(CLOCK_POLL_MS);
        this.assertGoing(stop);
      }
      tried.add(agent);
      const result = await this.look(agent, prompt, stop);
      this.assertGoing(stop);
      const trouble = this.agents.learn(agent, result);
      if (trouble !== undefined) throw new Refusal(trouble);
      if (result.kind !== 'ended') continue;
      if (result.failure !== undefined) throw new FailedTurn(t('The agent failed: {0}', result.failure));
      const { usd } = this.budget;
      this.listener.onOutput(`\n${usd > 0 ? `${t('{0} USD so far', usd.toFixed(2))}\n` : ''}`);
      return result.reply;
    }
  }

  private assertGoing(stop: AbortSignal): void {
    const { signal } = this.budget;
    if (signal.aborted) throw new Refusal(messageOf(signal.reason));
    if (stop.aborted) throw new Refusal(t('It was stopped before the agent answered.'));
  }

  private async look(agent: Agent, prompt: string, stop: AbortSignal): Promise<TurnResult> {
    const { caps } = this.settings;
    const [us, id] = [identify(process.pid), randomUUID()];
    const temp = mkdtempSync(join(tmpdir(), 'plan-manager-'));
    const { sandbox } = sandboxUnder(this.settings);
    const surroundings = { sandbox, temp, env: markOf(us, id), onStart: () => undefined };
    // With a task folder set, the command line refuses the agent every write, approval included.
    const env = { PLAN_MANAGER_TASK_DIR: temp, PLAN_MANAGER_TURN: 'plan' };
    const reachable = [...agent.home.hooks, ...(sandbox ? [] : [this.scope.place.project])];
    const before = await this.survey(reachable);
    try {
      return await takeTurn({
        agent,
        prompt,
        confinement: new Confinement(this.scope, surroundings, env),
        limits: { minutes: caps.turn_minutes, idleMinutes: caps.idle_minutes },
        stop,
        onOutput: (text) => this.listener.onOutput(text),
        onSpend: (spend) => this.budget.spend(spend),
      });
    } finally {
      endLeftovers(us, id, undefined);
      removeTemporary(temp);
      this.reportChanges(before, await this.survey(reachable));
    }
  }

  private survey(paths: string[]): Promise<StatSnapshot> {
    const { place } = this.scope;
    return scanFileStats(
      paths,
      (path, name) => name === '.git' || name === OWN_DIR || (mayBeScratch(place, name) && isScratch(place, path)),
    );
  }

  /** They may be the user's own edits, so they are named and left. */
  private reportChanges(before: StatSnapshot, after: StatSnapshot): void {
    const changed = listChangedFiles(before, after);
    if (changed.length === 0) return;
    const names = changed.map((path) => shownFrom(this.scope.place.project, path));
    this.listener.onWarning(
      t(
        'Files changed while the agent was only to look ({0}). Check any that you did not edit: {1}',
        changed.length,
        aFew(names),
      ),
    );
  }
}
