/** What a person should know before leaving a run alone. */
import { t } from '@vscode/l10n';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inhibitorProgram } from '../execution/awake';
import { shellCommand } from '../execution/child';
import { Confinement } from '../execution/confinement';
import { agentUnder, describeConfinement, sandboxUnder } from '../execution/means';
import { identify } from '../execution/process-identity';
import { runProgram } from '../execution/program';
import type { Settings } from '../formats/config-files';
import { shownFrom } from '../model/paths';
import { messageOf, Refusal } from '../model/problem';
import { commandsIn } from '../model/profile';
import type { Task } from '../model/task';
import { aFew } from '../model/text';
import { dateAndTimeOf } from '../model/time';
import { capOf } from '../operations/checkpoints';
import type { Session } from '../operations/operation';
import { uncommittedOf } from '../operations/repos/checkouts';
import { ownRepoTask } from '../operations/repos/holders';
import { findProgram } from '../platform/find-program';
import type { Catalog } from '../store/catalog';
import { removeTemporary } from '../store/disk';
import { scopeOf } from '../store/place';
import { readProfile } from '../store/profiles';
import type { TreeCheck } from '../verification/task-checks';
import { TreeVerifier } from '../verification/tree-verifier';
import { decideIsolation, predictIsolation } from '../worktrees/isolation';
import { Source } from '../worktrees/source';
import { deadlineOf } from './budget';
import {
  applyStoredMode,
  catalogsFor,
  firstTaskOf,
  isOvernight,
  rootsFor,
  untilOf,
  usesAgent,
  type RunRequest,
} from './request';
import { surveyQueue, type Candidate } from './selection';
import { describeUnrestorableFiles } from './task-setup';

const MAX_NAMED = 5;

export interface PreflightLine {
  topic: string;
  /** A `problem` would keep the run from doing its work. */
  level: 'fine' | 'caution' | 'problem';
  text: string;
}

/** It throws where the run would be refused outright. `withTests` also runs each project's own checks, confined. */
export async function preflight(session: Session, given: RunRequest, withTests: boolean): Promise<PreflightLine[]> {
  const first = await firstTaskOf(session, given);
  const request = applyStoredMode(session, given);
  const { settings } = first.catalog.user;
  const takesMore = request.auto || request.overnight || request.onlyResume || request.projects !== undefined;
  const queue =
    takesMore && request.id === undefined
      ? await surveyQueue(catalogsFor(session, request), request)
      : [{ ...first, obstacle: undefined }];
  const approved = queue.filter(({ catalog, task }) => catalog.planOf(task).standing === 'approved');
  const oneInEachProject = [
    ...new Map(approved.toReversed().map((found) => [found.catalog.projectOf(found.task).dir, found])).values(),
  ].reverse();
  const { caps } = settings;
  const iterations = capOf(first.catalog, first.task) * (isOvernight(request, first.catalog) ? 2 : 1);
  const inhibitor = findProgram(inhibitorProgram() ?? '');

  const lines: PreflightLine[] = [
    ...(approved.some(usesAgent) ? await aboutAgents(settings) : []),
    {
      topic: t('Caps'),
      level: 'fine',
      text: t(
        'Ends by {0}, at {1} USD or at {2} unpriced tokens. {3} iterations for {4}; {5} attempts a step; {6} minutes a turn, {7} a check.',
        dateAndTimeOf(new Date(deadlineOf(caps, untilOf(request)))),
        caps.run_usd,
        caps.run_tokens.toLocaleString('en'),
        iterations,
        first.task.id,
        settings.attempts_per_step,
        caps.turn_minutes,
        caps.check_minutes,
      ),
    },
    { topic: t('Approved'), level: 'fine', text: aFew(approved.map(({ task }) => task.id)) },
    ...queue
      .filter((found) => !approved.includes(found))
      .slice(0, MAX_NAMED)
      .map(({ task, obstacle }): PreflightLine => ({ topic: task.id, level: 'caution', text: obstacle ?? '' })),
    ...rootsFor(session, request)
      .filter(({ role }) => role !== 'executor')
      .map(({ root }): PreflightLine => ({
        topic: root,
        level: 'caution',
        text: t('Its role is strategist, so nothing runs there.'),
      })),
    {
      topic: t('Sandbox'),
      level: sandboxUnder(settings).sandbox ? 'fine' : 'caution',
      text: describeConfinement(settings),
    },
    inhibitor
      ? {
          topic: t('Sleep'),
          level: 'fine',
          text: t('{0} is asked to keep the machine awake.', inhibitorProgram() ?? ''),
        }
      : { topic: t('Sleep'), level: 'caution', text: t('Nothing here can keep the machine awake.') },
  ];
  for (const found of oneInEachProject) {
    const isIsolated = (await decideIsolation(found.catalog, found.task)) === 'worktree';
    lines.push(...(await aboutTree(found, isIsolated)), ...(await aboutChecks(found, isIsolated, withTests)));
  }
  for (const { catalog, task } of approved.filter(
    (found) => predictIsolation(found.catalog, found.task) === 'in-place',
  )) {
    const text = await describeUnrestorableFiles(catalog, task);
    if (text) lines.push({ topic: task.id, level: 'caution', text });
  }
  return lines;
}

async function aboutAgents(settings: Settings): Promise<PreflightLine[]> {
  const lines: PreflightLine[] = [];
  for (const choice of [settings.agent, ...(settings.fallback_agent ? [settings.fallback_agent] : [])]) {
    try {
      const agent = agentUnder(settings, choice);
      const login =
        agent.protocol === 'acp' ? await (await import('../execution/acp-login')).askLogin(agent) : undefined;
      lines.push(
        {
          topic: agent.name,
          level: login?.isLoggedIn === false ? 'problem' : 'fine',
          text:
            login?.description ??
            t('A command agent reports neither its login nor its cost, so only time and iterations cap it.'),
        },
        { topic: t('Billing'), level: agent.billing.usesKey ? 'caution' : 'fine', text: agent.billing.description },
      );
    } catch (error) {
      lines.push({ topic: t('Agent'), level: 'problem', text: messageOf(error) });
    }
  }
  return lines;
}

async function aboutTree({ catalog, task }: Candidate, isIsolated: boolean): Promise<PreflightLine[]> {
  const { dir, name } = catalog.projectOf(task);
  const dirty = await uncommittedOf(ownRepoTask(catalog, task));
  const text = t(
    'Uncommitted changes, which accepting a task leaves out: {0}',
    aFew(dirty.map((path) => shownFrom(dir, path))),
  );
  const isolation = isIsolated
    ? t('Each task runs in a worktree of its own.')
    : t('Tasks run in your checkout, one at a time.');
  const lines: PreflightLine[] = [{ topic: name, level: 'fine', text: isolation }];
  return dirty.length > 0 ? [...lines, { topic: name, level: 'caution', text }] : lines;
}

async function aboutChecks(
  { catalog, task }: Candidate,
  isIsolated: boolean,
  withTests: boolean,
): Promise<PreflightLine[]> {
  const { dir, name: topic } = catalog.projectOf(task);
  const commands = commandsIn(readProfile(catalog.files, dir));
  if (commands.length === 0) return [];
  if (!withTests)
    return [{ topic, level: 'fine', text: t('Run before and after each task: {0}', commands.join(', ')) }];
  const results = isIsolated ? await tryInWorktree(catalog, task) : new Map<string, boolean>();
  if (!isIsolated) for (const command of commands) results.set(command, await tryCommand(catalog, task, command));
  return [...results].map(([command, passes]) => ({
    topic,
    level: passes ? 'fine' : 'caution',
    text: passes ? t('Before the task, {0} passes.', command) : t('Before the task, {0} already fails.', command),
  }));
}

/** Runs the profile's commands on a snapshot of the checkout, as a task's baseline would. */
async function tryInWorktree(catalog: Catalog, task: Task): Promise<Map<string, boolean>> {
  const project = catalog.projectOf(task);
  const source = Source.forTask(catalog, task);
  const profile = readProfile(catalog.files, project.dir);
  const checks: Pick<TreeCheck, 'kind' | 'command'>[] = [
    ...(['setup', 'build'] as const).map((kind) => ({ kind, command: profile?.commands[kind] ?? '' })),
    ...commandsIn(profile).map((command) => ({ kind: 'project' as const, command })),
  ];
  const lease = { runner: identify(process.pid), since: Date.now(), task: task.dir };
  return TreeVerifier.use({ catalog, source, lease }, async (verifier) => {
    const tree = await source.snapshot();
    const results = new Map<string, boolean>();
    for (const check of checks.filter(({ command }) => command !== ''))
      results.set(check.command, (await verifier.run(tree, { ...check, task, project })).passed);
    return results;
  });
}

/** With no write exception, and with no lease, since it belongs to no task yet. */
async function tryCommand(catalog: Catalog, task: Task, command: string): Promise<boolean> {
  const { settings } = catalog.user;
  const temp = mkdtempSync(join(tmpdir(), 'plan-manager-'));
  const surroundings = { sandbox: sandboxUnder(settings).sandbox, temp, env: {}, onStart: () => undefined };
  const confinement = new Confinement(scopeOf(catalog, task, []), surroundings, {
    PLAN_MANAGER_TASK_DIR: task.dir,
  });
  const { failure } = await runProgram({
    start: () => confinement.start({ command: shellCommand(command) }),
    input: '',
    limits: { minutes: settings.caps.check_minutes },
    stop: new AbortController().signal,
  });
  removeTemporary(temp);
  return failure === undefined;
}

export function describePreflight(lines: PreflightLine[]): string {
  return lines
    .map(({ topic, level, text }) => `${{ fine: '✓', caution: '!', problem: '✗' }[level]} ${topic}: ${text}`)
    .join('\n');
}

export function assertFit(lines: PreflightLine[]): void {
  const problems = lines.filter(({ level }) => level === 'problem');
  if (problems.length > 0) throw new Refusal(problems.map(({ topic, text }) => `${topic}: ${text}`).join(' '));
}
