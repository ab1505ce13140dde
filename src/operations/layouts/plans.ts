/** Looking at in-place plans. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import {
  isFinished,
  isLive,
  isNamed,
  phaseName,
  planStatusLabel,
  type ActiveReason,
  type InPlacePlan,
} from '../../model/layouts';
import { completionOf, currentPhase, tallyBoxes, type Completion } from '../../model/outline';
import type { Catalog } from '../../store/catalog';
import { activeByDefault, plansOf } from '../../store/layouts/plans';
import { delegatesIn, type Delegate } from '../../store/memory';
import { activePlans, planInFocus } from '../focus';
import { line, type Input } from '../inputs';
import { defineQuery } from '../operation';
import { assertReadable } from './adapter';
import { ADAPTERS } from './adapters';
import { nextActionOf, planSubject } from './plan-subject';

export function planReference(): v.OptionalSchema<Input<string>, undefined> {
  return v.optional(line(t('The plan: its id, title or path; by default, the active one')));
}

export interface PlanSummary extends Pick<
  InPlacePlan,
  'id' | 'layout' | 'title' | 'status' | 'dir' | 'file' | 'problems'
> {
  /** Why it is the active plan, if it is. */
  active: ActiveReason | null;
  completion: Completion;
  boxes: { total: number; done: number };
  phase: string | null;
  next_step: string;
  /** Nothing here was checked. */
  reported_by: 'agent';
}

export function summaryOf(plan: InPlacePlan, active: ActiveReason | undefined): PlanSummary {
  const { id, layout, title, status, dir, file, problems } = plan;
  const phase = currentPhase(plan);
  return {
    id,
    layout,
    title,
    status,
    active: active ?? null,
    completion: completionOf(plan),
    boxes: tallyBoxes(plan.checkboxes),
    phase: phase ? phaseName(phase) : null,
    next_step: nextActionOf(plan),
    reported_by: 'agent',
    dir,
    file,
    problems,
  };
}

/** The active ones first, then those that are open. */
export function summariesOf(catalog: Catalog, active = activeByDefault(catalog)): PlanSummary[] {
  const rank = (plan: PlanSummary): number => {
    if (plan.active) return 0;
    if (isLive(plan)) return 1;
    return isFinished(plan) ? 3 : 2;
  };
  return plansOf(catalog)
    .map((plan) => summaryOf(plan, active.find((one) => one.plan === plan)?.reason))
    .sort((a, b) => rank(a) - rank(b));
}

export function headlineOf({ status, active }: PlanSummary): string {
  if (active === null) return planStatusLabel(status);
  const standing = active === 'newest' ? t('probably active') : t('active');
  return status === 'active' ? standing : `${standing} · ${planStatusLabel(status)}`;
}

/** The words by which menus and lenses choose what to offer. */
export function abilitiesOf(plan: InPlacePlan, active: ActiveReason | null): string[] {
  const isDashboard = plan.layout === 'superpower-planning';
  const hasState = plan.layout === 'context-task-planning';
  const hasWork = !isFinished(plan) && !plan.traits.includes('dashboard-empty');
  const abilities = {
    row: true,
    edit: !isFinished(plan),
    activate: isLive(plan) && isNamed(plan) && (active === null || active === 'newest'),
    pause: isLive(plan) && !isDashboard,
    resume: !isLive(plan),
    finish: hasWork,
    complete: hasWork && completionOf(plan).state === 'complete',
    archive: ADAPTERS[plan.layout].archive !== undefined && plan.status !== 'archived',
    stash: isDashboard && hasWork,
    pwf: plan.layout === 'planning-with-files',
    state: hasState,
    'state-open': hasState && !isFinished(plan),
  };
  return [...Object.entries(abilities).flatMap(([name, isAble]) => (isAble ? name : [])), ...plan.traits];
}

export const listInPlace = defineQuery({
  describe: () => t('List the plans of other layouts, and say which is active and why'),
  input: () => v.object({}),
  read: (catalog) => summariesOf(catalog, activePlans(catalog)),
});

export type PlanDetail = PlanSummary &
  Pick<InPlacePlan, 'goal' | 'phases' | 'checkboxes' | 'check' | 'blockers' | 'errors' | 'facts'> & {
    writer: string | null;
    observers: string[];
    delegates: Delegate[];
  };

export function detailOf(catalog: Catalog, plan: InPlacePlan, active: ActiveReason | undefined): PlanDetail {
  const { goal, phases, checkboxes, check, blockers, errors, facts } = plan;
  return {
    ...summaryOf(plan, active),
    ...{ goal, phases, checkboxes, check, blockers, errors, facts },
    writer: planSubject(catalog, plan).writer() ?? null,
    observers: plan.bindings?.observers ?? [],
    delegates: delegatesIn(catalog.files, plan.dir),
  };
}

export const showInPlace = defineQuery({
  describe: () => t("Show a plan's phases, boxes, next step and errors"),
  input: () => v.object({ id: planReference() }),
  read(catalog, { id }): PlanDetail {
    const active = activePlans(catalog);
    // Looking does no harm, so it may follow a guess, which it owns up to.
    const [guess] = id === undefined && active.length === 1 ? active : [];
    const plan = guess?.plan ?? planInFocus(catalog, id);
    return detailOf(catalog, plan, active.find((one) => one.plan === plan)?.reason);
  },
});

export const checkInPlace = defineQuery({
  describe: () => t('Say whether a plan reports all its phases complete'),
  input: () => v.object({ id: planReference() }),
  read(catalog, { id }) {
    const plan = planInFocus(catalog, id);
    assertReadable(plan);
    const unfinished = ADAPTERS[plan.layout].unfinished(catalog, plan);
    const { total, done } = tallyBoxes(plan.checkboxes);
    return {
      id: plan.id,
      complete: unfinished.length === 0,
      completion: completionOf(plan),
      unfinished,
      open_boxes: total - done,
    };
  },
});
