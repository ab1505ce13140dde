/** The in-place plans of a root, each parsed when first asked for, and which of them are active. */
import { t } from '@vscode/l10n';
import { join, resolve } from 'node:path';
import { isLive, type ActivePlan, type InPlacePlan, type Layout, type PlanEntry } from '../../model/layouts';
import { PLANNING_DIR } from '../../model/paths';
import { warningAt, type Problem } from '../../model/problem';
import { onlyOne, type Catalog } from '../catalog';
import { statOf } from '../disk';
import { ctpReader } from './ctp';
import { planEntriesOf, workspacesOf } from './discovery';
import { pwfReader } from './pwf';
import { readWord, type LayoutReader } from './reader';
import { spReader } from './sp';

export const READERS: Record<Layout, LayoutReader> = {
  'planning-with-files': pwfReader,
  'superpower-planning': spReader,
  'context-task-planning': ctpReader,
};

const parsed = new WeakMap<PlanEntry, InPlacePlan>();

export function readPlan(catalog: Catalog, entry: PlanEntry): InPlacePlan {
  let plan = parsed.get(entry);
  if (!plan) parsed.set(entry, (plan = READERS[entry.layout].read(catalog.files, entry)));
  return plan;
}

export function plansOf(catalog: Catalog): InPlacePlan[] {
  return planEntriesOf(catalog).map((entry) => readPlan(catalog, entry));
}

/** By id; else by name, or by the path of its file or folder; else by title. */
export function matchingPlans(catalog: Catalog, reference: string): InPlacePlan[] {
  const path = resolve(catalog.root, reference);
  const tests: ((entry: PlanEntry) => boolean)[] = [
    ({ id }) => id === reference,
    ({ name, dir, file }) => name === reference || dir === path || file === path,
    (entry) => readPlan(catalog, entry).title.toLowerCase() === reference.toLowerCase(),
  ];
  for (const test of tests) {
    const found = planEntriesOf(catalog).filter(test);
    if (found.length > 0) return found.map((entry) => readPlan(catalog, entry));
  }
  return [];
}

export function findPlan(catalog: Catalog, reference: string): InPlacePlan {
  return onlyOne(matchingPlans(catalog, reference), reference, ({ id }) => id, t('There is no plan "{0}".', reference));
}

export interface Pointer {
  layout: Layout;
  file: string;
  name: string;
  entry: PlanEntry | undefined;
}

export function pointersIn(catalog: Catalog, workspace: string): Pointer[] {
  return (Object.entries(READERS) as [Layout, LayoutReader][]).flatMap(([layout, { pointerFile }]) => {
    const file = join(workspace, PLANNING_DIR, pointerFile ?? '');
    const name = pointerFile === undefined ? '' : readWord(catalog.files, file);
    const entry = planEntriesOf(catalog).find((other) => other.workspace === workspace && other.name === name);
    return name === '' ? [] : [{ layout, file, name, entry }];
  });
}

/** The plans that a layout's own bindings give a conversation. */
export function plansBoundTo(catalog: Catalog, key: string): InPlacePlan[] {
  return planEntriesOf(catalog)
    .filter(({ layout, workspace, name }) => READERS[layout].boundName?.(catalog.files, workspace, key) === name)
    .map((entry) => readPlan(catalog, entry))
    .filter(isLive);
}

/** The plans that could be meant when none is named. An emptied dashboard is no rival to a plan with something in it. */
export function contendersIn(catalog: Catalog, workspace: string): PlanEntry[] {
  const live = planEntriesOf(catalog).filter(
    (entry) =>
      entry.workspace === workspace && isLive({ status: READERS[entry.layout].statusOf(catalog.files, entry) }),
  );
  const used = live.filter(
    (entry) => entry.layout !== 'superpower-planning' || !readPlan(catalog, entry).traits.includes('dashboard-empty'),
  );
  return used.length > 0 ? used : live;
}

/** What is active in each workspace when nothing is named. Two layouts side by side may each point at a plan. */
export function activeByDefault(catalog: Catalog): ActivePlan[] {
  return workspacesOf(catalog).flatMap((workspace): ActivePlan[] => {
    if (!planEntriesOf(catalog).some((entry) => entry.workspace === workspace)) return [];
    const pointed = [...new Set(pointersIn(catalog, workspace).flatMap(({ entry }) => entry ?? []))]
      .map((entry) => readPlan(catalog, entry))
      .filter(isLive);
    if (pointed.length > 0) return pointed.map((plan) => ({ plan, reason: 'pointer' }));
    const [first, second] = byPrecedence(contendersIn(catalog, workspace));
    return first ? [{ plan: readPlan(catalog, first), reason: second ? 'newest' : 'only' }] : [];
  });
}

/** As their own scripts guess: a plan in the root comes after all others, and those by their last change. */
function byPrecedence(entries: PlanEntry[]): PlanEntry[] {
  return entries
    .map((entry) => ({ entry, time: entry.dir === entry.workspace ? 0 : (statOf(entry.file)?.mtimeMs ?? 0) }))
    .sort((a, b) => b.time - a.time)
    .map(({ entry }) => entry);
}

export function stalePointers(catalog: Catalog): Problem[] {
  return workspacesOf(catalog)
    .flatMap((workspace) => pointersIn(catalog, workspace))
    .filter(({ entry }) => !entry)
    .map(({ file, name }) => ({ file, ...warningAt(1, t('There is no plan "{0}".', name)) }));
}
