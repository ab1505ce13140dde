import { t } from '@vscode/l10n';
import { itemsOfKind, liveItems, type Plan, type PlanItem } from './plan';
import { errorAt, type Fault } from './problem';

export const CHECKERS = ['command', 'model', 'person'] as const;
export type Checker = (typeof CHECKERS)[number];

export interface Pass {
  by: Checker;
  at: string;
  evidence: string;
}

/** Kept in the user's config folder, where neither a clone nor a confined agent can write. */
export interface Approval {
  taskId: string;
  digest: string;
  text: string;
  at: string;
  /** The sensitive exceptions that got their own yes, as they resolved at the time. */
  allowed: string[];
  /** The registered repositories that were closed to it at the time. */
  closedRepos: string[];
  /** One of them has been opened since. */
  hasLapsed: boolean;
  /** The task's own `max_iterations` at the time, so that raising it later needs approval too. */
  taskIterationCap: number;
  /** Iterations used since the task last became ready. */
  iterations: number;
  passes: Record<string, Pass>;
}

/** `unconfirmed`: the file says approved, but nobody approved it here, or not with its present scope. */
export type ApprovalState = 'none' | 'unconfirmed' | 'changed' | 'approved';

export function approvalState(
  plan: Pick<Plan, 'status'>,
  approval: Approval | undefined,
  digest: () => string,
): ApprovalState {
  if (!approval) return plan.status === 'approved' || plan.status === 'executing' ? 'unconfirmed' : 'none';
  if (approval.digest !== digest()) return 'changed';
  return approval.hasLapsed ? 'unconfirmed' : 'approved';
}

const passKeys = new WeakMap<PlanItem, string>();

/** A pass follows its item through renumbering, and lapses when the item's words or check change. */
export function passKey(plan: Plan, item: PlanItem): string {
  if (!passKeys.has(item)) {
    const twins = new Map<string, number>();
    for (const other of itemsOfKind(plan, item.kind)) {
      const words = [other.kind, other.text, other.detail, other.verify];
      const earlier = twins.get(JSON.stringify(words)) ?? 0;
      twins.set(JSON.stringify(words), earlier + 1);
      passKeys.set(other, JSON.stringify([...words, earlier]));
    }
  }
  return passKeys.get(item) ?? '';
}

export function passOf(plan: Plan, item: PlanItem, approval: Approval | undefined): Pass | undefined {
  return approval?.passes[passKey(plan, item)];
}

/**
 * `claimed`: the box and the record disagree, so the check runs before anything relies on either. That covers a
 * tick made by someone else, and a pass whose tick was undone by hand or by a checkout.
 */
export type ItemState = 'open' | 'claimed' | 'passed' | 'cancelled';

export function itemState(plan: Plan, item: PlanItem, approval: Approval | undefined): ItemState {
  if (item.cancelled) return 'cancelled';
  const recorded = passOf(plan, item, approval) !== undefined;
  if (recorded !== item.ticked) return 'claimed';
  return recorded ? 'passed' : 'open';
}

export function unpassedItems(plan: Plan, approval: Approval | undefined): PlanItem[] {
  return liveItems(plan).filter((item) => itemState(plan, item, approval) !== 'passed');
}

export function passesFor(plan: Plan, items: PlanItem[], approval: Approval | undefined): Record<string, Pass> {
  return Object.fromEntries(
    items.flatMap((item) => {
      const pass = passOf(plan, item, approval);
      return pass ? [[passKey(plan, item), pass]] : [];
    }),
  );
}

export function checkerLabel(checker: Checker): string {
  switch (checker) {
    case 'command':
      return t('checked by command');
    case 'model':
      return t('checked by model');
    case 'person':
      return t('checked by person');
  }
}

export function itemName(item: Pick<PlanItem, 'kind' | 'number'>): string {
  return item.kind === 'step' ? t('Step {0}', item.number) : t('Criterion {0}', item.number);
}

/** What keeps a readable plan from being approved. */
export function gapsIn(plan: Plan): Fault[] {
  const blank = liveItems(plan).filter((item) => item.text === '');
  return [
    ...(plan.steps.every((step) => step.cancelled)
      ? [errorAt(1, t('The plan has no steps. List them under "## Steps", as "1. [ ] text -> verify: check".'))]
      : []),
    ...blank.map((item) => errorAt(item.line, t('{0} has no text yet.', itemName(item)))),
  ].sort((a, b) => a.line - b.line);
}
