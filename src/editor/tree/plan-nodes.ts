/** Rows for the plans of other layouts. Their menus look for words that start with `plan_`. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { oneLine } from '../../formats/lines';
import {
  completionLabel,
  isFinished,
  isLive,
  phaseName,
  phaseStatusLabel,
  reasonLabel,
  reviewsOf,
  type InPlacePlan,
} from '../../model/layouts';
import { currentPhase, looseBoxes, tallyBoxes, type Checkbox, type Phase } from '../../model/outline';
import { PLAN_FILE, shownFrom } from '../../model/paths';
import { PHASE_LOOKS, planLook } from '../../operations/layouts/looks';
import { abilitiesOf, headlineOf, summariesOf, type PlanSummary } from '../../operations/layouts/plans';
import { planSubject } from '../../operations/layouts/plan-subject';
import { holdsAll, wordsOf } from '../../model/words';
import { exists } from '../../store/disk';
import { findPlan, stalePointers } from '../../store/layouts/plans';
import { shelvedOf, type Shelf } from '../../store/layouts/shelves';
import { hasMemory } from '../../store/memory';
import { tooltipOf } from '../plain-text';
import type { RootView } from '../root-view';
import { icon, iconOf } from './icons';
import { memoryNodes } from './memory-nodes';
import { folding, idOf, openAt, problemNode, type Node } from './node';

const { Checked, Unchecked } = vscode.TreeItemCheckboxState;

/** Beside projects, the plans get a row of their own to fold into. */
export function planningNodes(root: RootView, filter: string): Node[] {
  const words = wordsOf(filter);
  const plans = summariesOf(root.catalog).filter((plan) =>
    holdsAll([plan.id, plan.title, plan.layout, plan.status, headlineOf(plan)].join(' '), words),
  );
  const rows = [
    ...stalePointers(root.catalog).map((problem) => problemNode(root, problem)),
    ...plans.map((summary) => planNode(root, findPlan(root.catalog, summary.id), summary)),
    ...shelfNodes(root, 'stash', words),
    ...shelfNodes(root, 'archive', words),
  ];
  if (rows.length === 0 || root.catalog.projects.length === 0) return rows;
  const group: Node = {
    root: root.dir,
    treeItem: () => ({
      id: idOf(root, 'planning'),
      label: t('Planning files'),
      description: t('agent-reported'),
      tooltip: tooltipOf(t('Planning files'), t('Progress is agent-reported: nothing here was checked.')),
      iconPath: icon('files'),
      contextValue: 'plan_group',
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    }),
    children: () => rows,
  };
  return [group];
}

function leaf(item: ReturnType<Node['treeItem']>): Node {
  return { treeItem: () => item, children: () => [] };
}

function isBare({ catalog }: RootView, plan: InPlacePlan): boolean {
  const { phases, checkboxes, problems, errors, nextStep } = plan;
  return (
    [phases, checkboxes, problems, errors, nextStep].every(({ length }) => length === 0) &&
    !hasMemory(plan.dir) &&
    planSubject(catalog, plan).writer() === undefined
  );
}

function planNode(root: RootView, plan: InPlacePlan, summary: PlanSummary): Node {
  const { completion, active } = summary;
  const progress =
    completion.state === 'no-phases' ? completionLabel(completion) : `${completion.complete}/${completion.total}`;
  const description = [active || plan.status !== 'active' ? headlineOf(summary) : '', progress]
    .filter(Boolean)
    .join(' · ');
  // A row that takes a new id unfolds, and so must those below it.
  const key = [plan.id, active !== null];
  return {
    root: root.dir,
    plan: plan.id,
    file: plan.file,
    treeItem: () => ({
      id: idOf(root, ...key),
      label: oneLine(plan.title),
      description,
      tooltip: tooltipOf(
        plan.title,
        `${shownFrom(root.dir, plan.file)} · ${plan.layout}`,
        `${completionLabel(completion)} (${t('agent-reported')})`,
        active && t('{0} is active: {1}.', plan.id, reasonLabel(active)),
        plan.goal,
        plan.facts.map(({ label, value }) => `${label}: ${value}`).join('\n'),
      ),
      accessibilityInformation: { label: `${plan.title}, ${description}` },
      iconPath: iconOf(planLook(summary)),
      contextValue: abilitiesOf(plan, active)
        .map((word) => `plan_${word.replaceAll('-', '_')}`)
        .join(' '),
      collapsibleState: folding(!isBare(root, plan), Boolean(active)),
      command: openAt(plan.file),
    }),
    children() {
      const loose = looseBoxes(plan);
      const planned = join(plan.dir, PLAN_FILE);
      const papers = plan.layout === 'superpower-planning' && exists(planned) ? [planned] : [];
      const place = { root, plan, key };
      return [
        ...plan.problems.map((problem) => problemNode(root, problem)),
        ...(summary.next_step === '' ? [] : [nextStepNode(place, summary.next_step)]),
        ...plan.phases.map((phase) => phaseNode(place, phase)),
        ...(plan.phases.length === 0
          ? boxNodes(place, loose)
          : groupOf(place, t('Other boxes'), 'tasklist', loose.length, () => boxNodes(place, loose))),
        ...groupOf(place, t('Errors'), 'bug', plan.errors.length, () => errorNodes(plan)),
        ...bindingNodes(place),
        ...memoryNodes(root, { dir: plan.dir, reference: plan.id, key, papers }),
      ];
    },
  };
}

interface Place {
  root: RootView;
  plan: InPlacePlan;
  key: (string | boolean)[];
}

function nextStepNode({ root, plan, key }: Place, step: string): Node {
  const item = {
    id: idOf(root, ...key, 'next'),
    label: t('Next: {0}', oneLine(step)),
    tooltip: tooltipOf(t('Next step'), step),
    iconPath: icon('arrow-right'),
    contextValue: 'plan_next',
    command: openAt(plan.file, currentPhase(plan)?.line),
  };
  return { ...leaf(item), root: root.dir, plan: plan.id };
}

function phaseNode(place: Place, phase: Phase): Node {
  const { root, plan, key } = place;
  const { done, total } = tallyBoxes(phase.boxes);
  const name = phaseName(phase);
  const status = phaseStatusLabel(phase.status);
  const isCurrent = isLive(plan) && phase === currentPhase(plan);
  const failed = phase.reviews
    .filter(({ verdict }) => verdict === 'fail')
    .map((review) => `${review.name}: ${review.text}`);
  return {
    root: root.dir,
    plan: plan.id,
    part: { kind: 'phase', position: phase.position, was: name },
    treeItem: () => ({
      id: idOf(root, ...key, 'phase', phase.position, isCurrent && total > 0),
      label: oneLine(name),
      description: [total > 0 ? `${done}/${total}` : '', ...failed].filter(Boolean).join(' · '),
      tooltip: tooltipOf(name, `${phase.statusText || status} (${t('agent-reported')})`, reviewsOf(phase).join('\n')),
      accessibilityInformation: { label: `${name}, ${status}` },
      iconPath: iconOf(PHASE_LOOKS[phase.status]),
      contextValue: isFinished(plan)
        ? ''
        : `plan_phase plan_phase_${phase.status}${phase.shape === 'row' ? '' : ' plan_boxes'}`,
      collapsibleState: folding(total > 0, isCurrent),
      command: openAt(plan.file, phase.line),
    }),
    children: () => boxNodes({ ...place, key: [...key, isCurrent] }, phase.boxes),
  };
}

/** Nested as in the file. */
function boxNodes(place: Place, boxes: Checkbox[]): Node[] {
  const { root, plan, key } = place;
  const nodes: Node[] = [];
  let end = 0;
  for (const box of boxes) {
    if (box.line <= end) continue;
    end = box.endLine;
    const inner = (): Checkbox[] => boxes.filter(({ line }) => line > box.line && line <= box.endLine);
    const isEditable = !isFinished(plan);
    nodes.push({
      root: root.dir,
      plan: plan.id,
      part: { kind: 'box', position: box.position, was: box.text },
      treeItem: () => ({
        id: idOf(root, ...key, 'box', box.position),
        label: oneLine(box.text),
        description: box.done || box.mark === ' ' ? '' : `[${box.mark}]`,
        tooltip: tooltipOf(box.text),
        ...(isEditable
          ? { checkboxState: box.done ? Checked : Unchecked, contextValue: 'plan_box' }
          : { iconPath: icon(box.done ? 'check' : 'circle') }),
        collapsibleState: folding(inner().length > 0, !box.done),
        command: openAt(plan.file, box.line),
      }),
      children: () => boxNodes(place, inner()),
    });
  }
  return nodes;
}

/** No row for an empty group. */
function groupOf(
  { root, key }: Pick<Place, 'root' | 'key'>,
  label: string,
  name: string,
  count: number,
  children: () => Node[],
): Node[] {
  const item = {
    id: idOf(root, ...key, name),
    label,
    description: String(count),
    iconPath: icon(name),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
  };
  return count === 0 ? [] : [{ treeItem: () => item, children }];
}

function errorNodes({ errors }: InPlacePlan): Node[] {
  return errors.map(({ file, line, error, attempt, resolution }) =>
    leaf({
      label: oneLine(error),
      description: oneLine(resolution),
      tooltip: tooltipOf(error, attempt && `${t('Attempt')}: ${attempt}`, resolution),
      command: openAt(file, line),
    }),
  );
}

function bindingNodes({ root, plan }: Place): Node[] {
  const row = (key: string, role: string, name: string): Node =>
    leaf({
      label: oneLine(key),
      description: role,
      iconPath: icon(name),
      accessibilityInformation: { label: `${role}: ${key}` },
    });
  const writer = planSubject(root.catalog, plan).writer();
  return [
    ...(writer === undefined ? [] : [row(writer, t('Writer'), 'edit')]),
    ...(plan.bindings?.observers ?? []).map((key) => row(key, t('Observer'), 'eye')),
  ];
}

function shelfNodes(root: RootView, shelf: Shelf, words: string[]): Node[] {
  const entries = shelvedOf(root.catalog, shelf).filter(({ name, about }) => holdsAll(`${name} ${about}`, words));
  const [label, name] = shelf === 'stash' ? [t('Stashes'), 'inbox'] : [t('Archive'), 'archive'];
  return groupOf({ root, key: ['shelf'] }, label, name, entries.length, () =>
    entries.map(({ name: entry, path, files: [cover], about }) => ({
      ...leaf({
        label: entry,
        description: oneLine(about),
        tooltip: tooltipOf(entry, about),
        contextValue: `plan_shelved_${shelf}`,
        command: cover === undefined ? undefined : openAt(cover),
      }),
      root: root.dir,
      name: path,
    })),
  );
}
