import { t } from '@vscode/l10n';
import type * as v from 'valibot';
import { sandboxUnder } from '../execution/means';
import type { Settings } from '../formats/config-files';
import { unpassedItems } from '../model/approval';
import { checkOf, needsAgent } from '../model/plan';
import { Refusal } from '../model/problem';
import { assertNotChat, assertOutsideRun, assertRole } from '../model/roles';
import { nextClockTime } from '../model/time';
import { assertUnleased } from '../operations/leases';
import { startOrRequeue } from '../operations/moves';
import { change, trialOn, type Session } from '../operations/operation';
import { RUN_FLAGS_KEPT_FROM_CHAT, type runInput } from '../operations/run-input';
import { prepareReview } from '../review/pending-changes';
import { Catalog } from '../store/catalog';
import { hasInterruptedCommit } from '../store/commit';
import { isFolder, realPath } from '../store/disk';
import { expandHome } from '../store/home';
import { getEffectiveRole, readRunModes } from '../store/run-modes';
import { predictIsolation } from '../worktrees/isolation';
import { AgentPool } from './agent-pool';
import { assertResumable, findFirstCandidate, type Candidate } from './selection';

export type RunRequest = v.InferOutput<ReturnType<typeof runInput>> & { onlyResume: boolean };

export function isOvernight({ overnight, auto }: RunRequest, catalog: Catalog): boolean {
  return overnight || (auto && catalog.user.config.overnight);
}

export function untilOf({ until }: RunRequest): Date | undefined {
  const [hour = 0, minute = 0] = until?.split(':').map(Number) ?? [];
  return until === undefined ? undefined : nextClockTime(new Date(), hour, minute);
}

/** A plain `resume` continues the queue in the mode of the run that left it unfinished. */
export function applyStoredMode(session: Session, request: RunRequest): RunRequest {
  const mode =
    request.onlyResume && request.id === undefined ? readRunModes(new Catalog(session.root)).queue : undefined;
  if (!mode) return request;
  const overnight = request.overnight || mode.overnight;
  const until = request.until ?? ((mode.untilTime ?? 0) > Date.now() ? mode.until : undefined);
  return {
    ...request,
    auto: !overnight,
    overnight,
    until,
    all: request.all || (mode.all && session.actor === 'person'),
  };
}

/** A run's own root, or all the known ones. */
export function rootsFor(session: Session, { all }: RunRequest): Catalog[] {
  const own = new Catalog(session.root);
  const known = all ? [...own.user.settings.roots, own.user.config.root ?? ''].filter(Boolean) : [];
  const others = new Set(
    known.map((root) => realPath(expandHome(root))).filter((root) => root !== own.root && isFolder(root)),
  );
  return [own, ...[...others].map((root) => new Catalog(root))];
}

/** Those that it may work in. */
export function catalogsFor(session: Session, request: RunRequest): Catalog[] {
  return rootsFor(session, request).filter((catalog) => getEffectiveRole(catalog) === 'executor');
}

/** What a kill left half written must be whole before anything is decided by it. */
export async function finishInterruptedWrites(session: Session): Promise<void> {
  if (hasInterruptedCommit()) await change(session, () => undefined);
}

export function usesAgent({ catalog, task }: Candidate): boolean {
  const { plan, approval } = catalog.planOf(task);
  const isJudged = plan.criteria.some((criterion) => !criterion.cancelled && checkOf(criterion).by === 'judgement');
  return isJudged || unpassedItems(plan, approval).some(needsAgent);
}

/** The task that a run would take first. It refuses a run that could not get going, before anything is changed. */
export async function firstTaskOf(session: Session, given: RunRequest): Promise<Candidate> {
  assertOutsideRun(session.actor);
  if (RUN_FLAGS_KEPT_FROM_CHAT.some((flag) => given[flag])) assertNotChat(session.actor);
  const request = applyStoredMode(session, given);
  for (const { root } of rootsFor(session, request)) await prepareReview({ ...session, root });
  const { id, projects, auto, overnight, all, onlyResume } = request;
  if (
    [id !== undefined, projects !== undefined, auto || (overnight && id === undefined)].filter(Boolean).length > 1 ||
    (id !== undefined && all)
  ) {
    throw new Refusal(t('Name one task, or a number of projects, or auto or overnight; not several of these.'));
  }
  const catalogs = catalogsFor(session, request);
  if (catalogs.length === 0) assertRole('strategist', 'executor');
  const first =
    id === undefined ? await findFirstCandidate(catalogs, request) : namedCandidate(session, id, onlyResume);
  if (usesAgent(first)) new AgentPool(first.catalog.user.settings).next();
  return first;
}

export function assertConsent(settings: Settings, { detach, auto, overnight }: RunRequest): void {
  const { reason } = sandboxUnder(settings);
  if (reason === undefined || settings.allow_unsandboxed || !(detach || auto || overnight)) return;
  throw new Refusal(
    t(
      'There is no sandbox: {0}. The agent could write anywhere that you can, and only changes inside the root would be noticed. An unattended run needs your consent once.',
      reason,
    ),
    'consent',
  );
}

function namedCandidate(session: Session, id: string, onlyResume: boolean): Candidate {
  const catalog = new Catalog(session.root);
  const task = catalog.findTask(id);
  if (task.status === 'in_progress') assertResumable(catalog, task);
  else if (onlyResume) throw new Refusal(t('There is nothing to resume.'));
  else if (task.status === 'blocked') throw new Refusal(t('{0} is blocked. Retry it first.', task.id));
  // Only to hear its objections: these changes are never committed.
  else startOrRequeue(trialOn(catalog, session.actor), task, predictIsolation(catalog, task));
  assertUnleased(catalog, task);
  return { catalog, task };
}
