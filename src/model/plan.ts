export const PLAN_STATUSES = ['draft', 'review', 'approved', 'executing', 'done'] as const;
export type PlanStatus = (typeof PLAN_STATUSES)[number];

/** A step or a success criterion. */
export interface PlanItem {
  kind: 'step' | 'criterion';
  /** Its position among its kind, from 1, whatever number the file gives it. */
  number: number;
  /** The lines it spans, from 1. */
  line: number;
  lastLine: number;
  /** Only what the box says: a claim, until a recorded pass backs it. */
  ticked: boolean;
  /** Marked `[-]`: it stays in the plan and is never run. */
  cancelled: boolean;
  text: string;
  /** Sub-bullets, paragraphs and code blocks under the item. */
  detail: string;
  verify: string | null;
  /** The check, when it is wholly one code span. */
  command: string | null;
  /** The command of a `run:` step, which the runner carries out with no agent. */
  run: string | null;
  writeExceptions: string[];
}

export interface Plan {
  /** As written, in lower case: only a hint, since anyone can write it. */
  status: string;
  goal: string;
  steps: PlanItem[];
  criteria: PlanItem[];
  /** From the `Write Exceptions` section; these widen every step. */
  writeExceptions: string[];
  maxIterations: number | null;
}

/** What must pass, in the order the runner takes it. */
export function liveItems(plan: Plan): PlanItem[] {
  return [...plan.steps, ...plan.criteria].filter((item) => !item.cancelled);
}

export function itemsOfKind(plan: Plan, kind: PlanItem['kind']): PlanItem[] {
  return kind === 'step' ? plan.steps : plan.criteria;
}

export type Check = { by: 'command'; command: string } | { by: 'judgement'; claim: string };

/** An item with no check stands for itself: a `run:` step by its exit code, any other by its own words. */
export function checkOf(item: PlanItem): Check {
  const command = item.verify === null ? item.run : item.command;
  return command === null ? { by: 'judgement', claim: item.verify ?? item.text } : { by: 'command', command };
}

export function needsAgent(item: PlanItem): boolean {
  return (item.kind === 'step' && item.run === null) || checkOf(item).by === 'judgement';
}

export function hasOnlyCommandSteps(plan: Plan): boolean {
  return plan.steps.every((step) => step.cancelled || step.run !== null);
}
