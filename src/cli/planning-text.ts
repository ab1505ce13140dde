/** In-place plans as a terminal shows them. */
import { t } from '@vscode/l10n';
import {
  completionLabel,
  phaseName,
  phaseStatusLabel,
  planStatusLabel,
  reasonLabel,
  reviewsOf,
} from '../model/layouts';
import { looseBoxes, type Checkbox, type Completion } from '../model/outline';
import { shownFrom } from '../model/paths';
import { describeProblem } from '../model/problem';
import type { PlanDetail, PlanSummary } from '../operations/layouts/plans';
import type { Catalog } from '../store/catalog';
import type { Shelved } from '../store/layouts/shelves';
import { record, table } from './table';

export function showList(plans: PlanSummary[]): string {
  if (plans.length === 0) return t('None.');
  const rows = plans.map(({ active, id, layout, status, completion, title }) => [
    active ? '*' : '',
    id,
    layout,
    planStatusLabel(status),
    completionLabel(completion),
    title,
  ]);
  return [
    table(rows),
    ...plans.flatMap(({ id, active }) => (active ? `* ${t('{0} is active: {1}.', id, reasonLabel(active))}` : [])),
    t('Progress is agent-reported: nothing here was checked.'),
    ...plans.flatMap(({ problems }) => problems.map(describeProblem)),
  ].join('\n');
}

export function showPlan(plan: PlanDetail, { root }: Catalog): string {
  const boxLine = (box: Checkbox): string => `${'  '.repeat(box.depth + 2)}[${box.mark}] ${box.position}. ${box.text}`;
  const loose = looseBoxes(plan);
  const section = (heading: string, lines: string[]): string[] => (lines.length > 0 ? ['', heading, ...lines] : []);
  return [
    record([
      [t('Plan'), `${plan.id} (${plan.layout})`],
      [t('Title'), plan.title],
      [t('File'), shownFrom(root, plan.file)],
      [t('Status'), planStatusLabel(plan.status)],
      [t('Active'), plan.active && reasonLabel(plan.active)],
      [t('Goal'), plan.goal],
      [t('Progress'), `${completionLabel(plan.completion)} (${t('agent-reported')})`],
      [t('Next step'), plan.next_step],
      [t('Check'), plan.check],
      [t('Blockers'), plan.blockers.join('; ')],
      [t('Writer'), plan.writer],
      [t('Observers'), plan.observers.join(', ')],
      ...plan.facts.map(({ label, value }): [string, string] => [label, value]),
    ]),
    ...section(
      t('Phases'),
      plan.phases.flatMap((phase) => [
        `  ${phase.position}. ${[phaseName(phase), phaseStatusLabel(phase.status), ...reviewsOf(phase)].join(' · ')}`,
        ...phase.boxes.map(boxLine),
      ]),
    ),
    ...section(t('Other boxes'), loose.map(boxLine)),
    ...section(
      t('Errors'),
      plan.errors.map(
        ({ error, attempt, resolution }) => `  ${[error, attempt, resolution].filter(Boolean).join(' · ')}`,
      ),
    ),
    ...section(
      t('Delegates'),
      plan.delegates.map(({ id, kind, status }) => `  ${id} · ${kind} · ${status}`),
    ),
    ...section(t('Problems'), plan.problems.map(describeProblem)),
  ].join('\n');
}

export function showCheck(check: {
  id: string;
  complete: boolean;
  completion: Completion;
  unfinished: string[];
  open_boxes: number;
}): string {
  const progress = completionLabel(check.completion);
  if (check.completion.state === 'no-phases') return `${check.id}: ${progress}`;
  return [
    check.complete
      ? t('{0} is complete, as its agent reports: {1}.', check.id, progress)
      : t('{0} is not complete: {1}', check.id, progress),
    ...check.unfinished.map((reason) => `  ${reason}`),
    ...(check.complete && check.open_boxes > 0 ? [`${t('Open boxes')}: ${check.open_boxes}`] : []),
  ].join('\n');
}

export function showShelved(entries: Shelved[]): string {
  return table(entries.map(({ name, about }) => [name, about])) || t('None.');
}
