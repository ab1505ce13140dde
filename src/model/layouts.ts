/** A plan that another planning system keeps. It is read and steered where it lies, and nobody has checked its progress. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import type { Checkbox, Completion, LoggedError, Phase, PhaseStatus } from './outline';
import { PLANNING_DIR } from './paths';
import type { Problem } from './problem';

export const LAYOUTS = ['planning-with-files', 'superpower-planning', 'context-task-planning'] as const;
export type Layout = (typeof LAYOUTS)[number];

/** What discovery knows of a plan before it is parsed. */
export interface PlanEntry {
  layout: Layout;
  /** Unique in the root: the name, after its project's where the workspace is not the root itself. */
  id: string;
  /** A named plan's folder name. Otherwise `task_plan.md`, `.planning/task_plan.md`, or `.planning` for a dashboard. */
  name: string;
  /** The folder that holds `.planning/`, where the work is done. */
  workspace: string;
  /** The folder of its working memory. */
  dir: string;
  /** The Markdown file that holds its phases. */
  file: string;
}

export type InPlaceStatus = 'active' | 'paused' | 'blocked' | 'verifying' | 'done' | 'archived';

/** Something that only one layout knows of a plan, ready to be shown. */
export interface Fact {
  label: string;
  value: string;
}

export interface InPlacePlan extends PlanEntry {
  title: string;
  goal: string;
  status: InPlaceStatus;
  /** Their lines are those of `file`. */
  phases: Phase[];
  checkboxes: Checkbox[];
  nextStep: string;
  /** How the work is to be verified, where the layout says. */
  check: string;
  blockers: string[];
  errors: (LoggedError & { file: string })[];
  /** Only where the layout keeps bindings of its own. */
  bindings?: { writer: string | undefined; observers: string[] };
  facts: Fact[];
  /** Words by which menus choose the layout's own commands, such as `attested`. */
  traits: string[];
  problems: Problem[];
}

/** Only `newest` is a guess, which is shown and never written to. */
export type ActiveReason = 'named' | 'PLAN_TASK' | 'PLAN_ID' | 'binding' | 'pointer' | 'only' | 'newest';

export interface ActivePlan {
  plan: InPlacePlan;
  reason: ActiveReason;
}

/** Whether it has a folder of its own in `.planning/`, which is all that a pointer can name. */
export function isNamed({ workspace, name, dir }: Pick<PlanEntry, 'workspace' | 'name' | 'dir'>): boolean {
  return dir === join(workspace, PLANNING_DIR, name);
}

export function isFinished({ status }: Pick<InPlacePlan, 'status'>): boolean {
  return status === 'done' || status === 'archived';
}

/** Whether it may be active without being named. */
export function isLive(plan: Pick<InPlacePlan, 'status'>): boolean {
  return !isFinished(plan) && plan.status !== 'paused';
}

export function phaseName({ label, title }: Pick<Phase, 'label' | 'title'>): string {
  return [label, title].filter(Boolean).join(': ');
}

/** A dashboard row's review cells that say anything. */
export function reviewsOf({ reviews }: Phase): string[] {
  return reviews.filter(({ verdict }) => verdict !== 'none').map(({ name, text }) => `${name}: ${text}`);
}

export function completionLabel(completion: Completion): string {
  return completion.state === 'no-phases'
    ? t('No phases found')
    : t('{0} of {1} phases', completion.complete, completion.total);
}

export function planStatusLabel(status: InPlaceStatus): string {
  const labels = {
    active: t('open'),
    paused: t('paused'),
    blocked: t('blocked'),
    verifying: t('verifying'),
    done: t('finished'),
    archived: t('archived'),
  };
  return labels[status];
}

export function phaseStatusLabel(status: PhaseStatus): string {
  const labels = {
    pending: t('pending'),
    in_progress: t('in progress'),
    complete: t('complete'),
    blocked: t('blocked'),
    skipped: t('skipped'),
  };
  return labels[status];
}

export function reasonLabel(reason: ActiveReason): string {
  const labels = {
    named: t('it was named'),
    PLAN_TASK: t('{0} names it', 'PLAN_TASK'),
    PLAN_ID: t('{0} names it', 'PLAN_ID'),
    binding: t('this conversation is bound to it'),
    pointer: t('it was set as the active plan'),
    only: t('it is the only open plan'),
    newest: t('it changed last, which is only a guess'),
  };
  return labels[reason];
}
