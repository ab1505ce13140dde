/** What any Markdown plan says of itself. Nobody has checked it. Lines and positions are counted from 1. */

export const PHASE_STATUSES = ['pending', 'in_progress', 'complete', 'blocked', 'skipped'] as const;
export type PhaseStatus = (typeof PHASE_STATUSES)[number];

/** A list item with one character in brackets. */
export interface Checkbox {
  /** Among all the boxes of the file. */
  position: number;
  line: number;
  /** The last line of the item, with whatever is nested in it. */
  endLine: number;
  /** Unwrapped, as Markdown. */
  text: string;
  mark: string;
  /** Only `x` and `X` are done. */
  done: boolean;
  /** How many list items hold this one. */
  depth: number;
}

/** A review cell of a dashboard row. */
export interface PhaseReview {
  /** The column's header. */
  name: string;
  text: string;
  verdict: 'pass' | 'fail' | 'none';
}

export interface Phase {
  /** In file order, whatever number is printed. */
  position: number;
  /** As printed, such as `Phase 0.5`; empty if there is none. A table row keeps it in its title. */
  label: string;
  /** Plain text, without the label and the status. */
  title: string;
  status: PhaseStatus;
  /** The status as the file words it; empty where it follows from the boxes, or from nothing. */
  statusText: string;
  shape: 'heading' | 'item' | 'row';
  line: number;
  endLine: number;
  /** The boxes under it. A box that stands for the phase itself is not among them. */
  boxes: Checkbox[];
  reviews: PhaseReview[];
  /** Its `**Owner:** value` lines, or a row's other cells, by the name that the file gives them. */
  fields: Record<string, string>;
}

export interface LoggedError {
  line: number;
  error: string;
  attempt: string;
  resolution: string;
}

export interface Outline {
  title: string | null;
  goal: string | null;
  nextStep: string | null;
  /** What a Current Phase section says. It is often stale, so `currentPhase` ignores it. */
  declaredCurrentPhase: string | null;
  errors: LoggedError[];
  phases: Phase[];
  checkboxes: Checkbox[];
  /** The file has a Task Status Dashboard, and only that holds its phases. */
  isDashboard: boolean;
}

export type Completion = { state: 'no-phases' } | { state: 'complete' | 'incomplete'; total: number; complete: number };

/** A skipped phase is not complete, and a plan without phases is neither complete nor incomplete. */
export function completionOf({ phases }: { phases: readonly Pick<Phase, 'status'>[] }): Completion {
  if (phases.length === 0) return { state: 'no-phases' };
  const complete = phases.filter((phase) => phase.status === 'complete').length;
  return { state: complete === phases.length ? 'complete' : 'incomplete', total: phases.length, complete };
}

/** The first phase in progress, else the first unfinished one. A skipped phase is current only when no other is left. */
export function currentPhase<T extends Pick<Phase, 'status'>>({ phases }: { phases: readonly T[] }): T | undefined {
  return (
    phases.find(({ status }) => status === 'in_progress') ??
    phases.find(({ status }) => status === 'pending' || status === 'blocked') ??
    phases.find(({ status }) => status === 'skipped')
  );
}

/** Those that are neither a phase nor under one. */
export function looseBoxes({ phases, checkboxes }: Pick<Outline, 'phases' | 'checkboxes'>): Checkbox[] {
  const placed = new Set(phases.flatMap(({ line, boxes }) => [line, ...boxes.map((box) => box.line)]));
  return checkboxes.filter(({ line }) => !placed.has(line));
}

export function tallyBoxes(boxes: readonly Checkbox[]): { total: number; done: number } {
  return { total: boxes.length, done: boxes.filter((box) => box.done).length };
}
