/** Panels about the plans of other layouts. */
import { t } from '@vscode/l10n';
import {
  completionLabel,
  phaseName,
  phaseStatusLabel,
  reasonLabel,
  reviewsOf,
  type InPlacePlan,
} from '../../model/layouts';
import { tallyBoxes, type Checkbox } from '../../model/outline';
import { shownFrom } from '../../model/paths';
import type { Catalog } from '../../store/catalog';
import { findPlan } from '../../store/layouts/plans';
import { shelvedOf, type Shelf } from '../../store/layouts/shelves';
import { PHASE_LOOKS, planLook } from '../layouts/looks';
import { detailOf, headlineOf, summariesOf, type PlanSummary } from '../layouts/plans';
import { memoryBlocks } from './memory-blocks';
import { facts, hasContent, list, table, type Block, type Cell, type Panel, type PanelContext } from './panel';

function statusCell(plan: PlanSummary): Cell {
  return { text: headlineOf(plan), look: planLook(plan) };
}

export function planTable(title: string, catalog: Catalog): Block {
  const rows = summariesOf(catalog).map((plan) => [
    { text: plan.title, link: { panel: { name: 'planning', target: plan.id } } },
    statusCell(plan),
    completionLabel(plan.completion),
    plan.phase ?? '',
    plan.next_step,
    plan.layout,
  ]);
  const columns = [t('Plan'), t('Status'), t('Progress (agent-reported)'), t('Phase'), t('Next step'), t('Layout')];
  return table(title, columns, rows, t('There are no plans.'));
}

function shelfTable(title: string, catalog: Catalog, shelf: Shelf): Block {
  const rows = shelvedOf(catalog, shelf).map(({ name, files: [file], about }) => [
    file === undefined ? name : { text: name, link: { file, line: 1 } },
    about,
  ]);
  return table(title, [t('Name'), t('Summary')], rows);
}

export function planningPanel({ catalog, request }: PanelContext): Panel {
  if (request.target !== undefined) return planPanel(catalog, findPlan(catalog, request.target));
  const shelves = [shelfTable(t('Stashes'), catalog, 'stash'), shelfTable(t('Archive'), catalog, 'archive')];
  return { title: t('Planning files'), blocks: [planTable('', catalog), ...shelves.filter(hasContent)] };
}

function boxCount(boxes: Checkbox[]): string {
  const { done, total } = tallyBoxes(boxes);
  return total === 0 ? '' : `${done}/${total}`;
}

function planPanel(catalog: Catalog, plan: InPlacePlan): Panel {
  const detail = detailOf(catalog, plan, summariesOf(catalog).find(({ id }) => id === plan.id)?.active ?? undefined);
  const at = (line: number, text: string, file = plan.file): Cell => ({ text, link: { file, line } });
  const phases = plan.phases.map((phase) => [
    at(phase.line, phaseName(phase)),
    { text: phaseStatusLabel(phase.status), look: PHASE_LOOKS[phase.status] },
    boxCount(phase.boxes),
    reviewsOf(phase).join(', '),
    Object.entries(phase.fields)
      .flatMap(([name, value]) => (/^[-—\s]*$/.test(value) ? [] : `${name}: ${value}`))
      .join(' · '),
  ]);
  const open = plan.checkboxes.filter(({ done, line }) => !done && !plan.phases.some((phase) => phase.line === line));
  return {
    title: plan.title,
    blocks: [
      facts('', [
        [t('Status'), statusCell(detail)],
        [t('Active because'), detail.active && reasonLabel(detail.active)],
        [t('Goal'), plan.goal],
        [t('Progress'), `${completionLabel(detail.completion)} (${t('agent-reported')})`],
        [t('Next step'), detail.next_step],
        [t('Check'), plan.check],
        [t('Blockers'), plan.blockers.join('\n')],
        [t('Writer'), detail.writer],
        [t('Observers'), detail.observers.join(', ')],
        ...plan.facts.map(({ label, value }): [string, string] => [label, value]),
        [t('Layout'), plan.layout],
        [t('File'), at(1, shownFrom(catalog.root, plan.file))],
      ]),
      ...[
        list(
          t('Problems'),
          plan.problems.map(({ file, line, message }) => at(line, message, file)),
        ),
      ].filter(hasContent),
      table(t('Phases'), [t('Phase'), t('Status'), t('Boxes'), t('Reviews'), t('Notes')], phases, t('No phases found')),
      ...[
        list(
          t('Open boxes'),
          open.map(({ line, text }) => at(line, text)),
        ),
      ].filter(hasContent),
      ...memoryBlocks(
        catalog,
        plan.dir,
        detail.errors.map(({ error, attempt, resolution }) => [error, attempt, resolution]),
      ),
    ],
  };
}
