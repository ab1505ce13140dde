/** Reads superpower-planning: one project at a time, directly in `.planning/`. */
import { t } from '@vscode/l10n';
import { basename, join } from 'node:path';
import { entriesIn } from '../../formats/memory-files';
import { parseOutline } from '../../formats/outline/parse';
import { phaseName, type InPlacePlan } from '../../model/layouts';
import { completionOf } from '../../model/outline';
import { DESIGN_FILE, FINDINGS_FILE, PLAN_FILE, PROGRESS_FILE } from '../../model/paths';
import { warningAt, type Problem } from '../../model/problem';
import { exists } from '../disk';
import type { Files } from '../files';
import { readMemory, rolesIn } from '../memory';
import { holdsDashboard } from './discovery';
import { readOutlined, type LayoutReader } from './reader';

export type DashboardState = 'missing' | 'empty' | 'active' | 'complete';

const GENERIC_TITLE = /^progress( log)?$/i;
/** What an untouched template holds: a label with nothing after it, a placeholder, or a reminder in italics. */
const TEMPLATE_LINE = /:\**$|\[[^\]]*\]$|^\*[^*]+\*$|^\*\*Status:\*\* (?:pending|in_progress)$/;

function saysAnything(text: string): boolean {
  return entriesIn(text).some((entry) => !TEMPLATE_LINE.test(entry));
}

export function dashboardState(files: Files, plan: InPlacePlan | undefined): DashboardState {
  if (!plan) return 'missing';
  const read = (name: string): string => readMemory(files, join(plan.dir, name));
  const { state } = completionOf(plan);
  // The reminder stays in the file when a task is added or reopened, so it never outweighs a row.
  if (state === 'no-phases' ? read(PROGRESS_FILE).includes('ARCHIVE REMINDER') : state === 'complete')
    return 'complete';
  const hasWork =
    plan.phases.length + plan.errors.length + rolesIn(plan.dir).length > 0 ||
    [DESIGN_FILE, PLAN_FILE].some((name) => exists(join(plan.dir, name))) ||
    [PROGRESS_FILE, FINDINGS_FILE].some((name) => saysAnything(read(name)));
  return hasWork ? 'active' : 'empty';
}

export function failedReviewsOf({ phases, file }: InPlacePlan): Problem[] {
  return phases
    .filter(({ status, reviews }) => status === 'complete' && reviews.some(({ verdict }) => verdict === 'fail'))
    .map((phase) => ({
      file,
      ...warningAt(phase.line, t('"{0}" is marked complete, but a review of it failed.', phaseName(phase))),
    }));
}

export const spReader: LayoutReader = {
  statusOf: () => 'active',
  read(files, entry) {
    const read = (name: string): string => readMemory(files, join(entry.dir, name));
    const logged = readOutlined(files, entry);
    // Phase headings outside the dashboard are only a log. Until it has rows, the tasks are those of plan.md.
    const board = holdsDashboard(read(PROGRESS_FILE)) ? logged : { ...logged, phases: [], blockers: [] };
    const planned = board.phases.length === 0 && readOutlined(files, { ...entry, file: join(entry.dir, PLAN_FILE) });
    const plan = planned && planned.phases.length > 0 ? planned : board;
    const papers = [PROGRESS_FILE, PLAN_FILE, DESIGN_FILE].map((name) => parseOutline(read(name)));
    const state = dashboardState(files, plan);
    return {
      ...plan,
      title:
        papers.find(({ title }) => title && !GENERIC_TITLE.test(title))?.title ??
        (state === 'empty' ? t('Empty dashboard') : basename(entry.workspace)),
      goal: papers.find(({ goal }) => goal)?.goal ?? '',
      nextStep: plan.nextStep || logged.nextStep,
      traits: [`dashboard-${state}`],
      problems: [...plan.problems, ...failedReviewsOf(plan)],
    };
  },
};
