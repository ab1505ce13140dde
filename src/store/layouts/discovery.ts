/** Tells the entries of `.planning/` apart. It parses no plan, so that finding a root stays cheap. */
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../../formats/json-file';
import type { Layout, PlanEntry } from '../../model/layouts';
import {
  DESIGN_FILE,
  FINDINGS_FILE,
  PLAN_FILE,
  PLANNING_DIR,
  PROGRESS_FILE,
  ROLES_DIR,
  segmentsBelow,
  TASK_PLAN_FILE,
} from '../../model/paths';
import { exists, listFolder, readText, statOf } from '../disk';
import { orProblem } from '../scan';

export const TASK_STATE_FILE = 'state.json';
const STASH_DIR = 'stash';
const ARCHIVE_DIR = 'archive';
export const SESSIONS_DIR = 'sessions';
const RUNTIME_DIR = '.runtime';
/** These are storage, and never plans, whatever lies in them. */
export const RESERVED_NAMES = [STASH_DIR, ARCHIVE_DIR, ROLES_DIR, SESSIONS_DIR];

const DASHBOARD_HEADING = /^\uFEFF?[ \t]*#.*(?:task\sstatus\sdashboard|任务状态(?:仪表[盘板]|看板|面板))/im;

export type FoundPlan = Omit<PlanEntry, 'id'>;

/** Where the registered repositories of a workspace are recorded. */
export const runtimeDirOf = (workspace: string): string => join(workspace, PLANNING_DIR, RUNTIME_DIR);

const textOf = (file: string): string => orProblem([], () => readText(file)) ?? '';

export function holdsDashboard(progress: string): boolean {
  return DASHBOARD_HEADING.test(progress);
}

/** A link is not followed: it could lead out of the workspace. */
function isFile(path: string): boolean {
  return statOf(path)?.isFile() ?? false;
}

/** A `state.json` that cannot be read still counts, so that it is reported rather than bypassed. */
function layoutOfFolder(dir: string): Layout | undefined {
  const hasPlan = isFile(join(dir, TASK_PLAN_FILE));
  if (isFile(join(dir, TASK_STATE_FILE))) {
    const text = textOf(join(dir, TASK_STATE_FILE));
    const { value } = parseJson(text, v.record(v.string(), v.unknown()));
    if (value && text.trim() !== '' ? 'slug' in value && 'phases' in value : hasPlan) return 'context-task-planning';
  }
  return hasPlan ? 'planning-with-files' : undefined;
}

function plansFoundIn(workspace: string, enough = Infinity): FoundPlan[] {
  const planning = join(workspace, PLANNING_DIR);
  const found: FoundPlan[] = [];
  const add = (layout: Layout, name: string, dir: string, file = TASK_PLAN_FILE): void => {
    found.push({ layout, name, workspace, dir, file: join(dir, file) });
  };
  if (isFile(join(workspace, TASK_PLAN_FILE))) add('planning-with-files', TASK_PLAN_FILE, workspace);
  if (!statOf(planning)?.isDirectory()) return found;

  const has = (name: string): boolean => isFile(join(planning, name));
  if (has(TASK_PLAN_FILE)) add('planning-with-files', `${PLANNING_DIR}/${TASK_PLAN_FILE}`, planning);
  if (
    has(PLAN_FILE) ||
    (has(DESIGN_FILE) && !has(TASK_PLAN_FILE)) ||
    (has(PROGRESS_FILE) && holdsDashboard(textOf(join(planning, PROGRESS_FILE))))
  )
    add('superpower-planning', PLANNING_DIR, planning, PROGRESS_FILE);

  const names = (orProblem([], () => listFolder(planning)) ?? [])
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.') && !RESERVED_NAMES.includes(entry.name))
    .map(({ name }) => name);
  for (const name of names.sort()) {
    if (found.length >= enough) break;
    const layout = layoutOfFolder(join(planning, name));
    if (layout) add(layout, name, join(planning, name));
  }
  return found;
}

/** Other tools use a `.planning/` folder too, so it must hold a plan, a stash, an archive or registered repositories. */
export function holdsPlanningFiles(dir: string): boolean {
  return plansFoundIn(dir, 1).length > 0 || holdsStorage(dir);
}

function holdsStorage(dir: string): boolean {
  const planning = join(dir, PLANNING_DIR);
  return exists(planning) && [STASH_DIR, ARCHIVE_DIR, RUNTIME_DIR].some((name) => exists(join(planning, name)));
}

/** Where a workspace's plans and their memory lie, as opposed to the work itself. */
export function planningPathsOf(workspace: string): string[] {
  const inRoot = isFile(join(workspace, TASK_PLAN_FILE)) ? [TASK_PLAN_FILE, FINDINGS_FILE, PROGRESS_FILE] : [];
  return [PLANNING_DIR, ...inRoot].map((name) => join(workspace, name));
}

interface Root {
  root: string;
  projects: { name: string; dir: string }[];
}

/** The folders of a root that may hold such plans: its top, and its projects. */
export function workspacesOf({ root, projects }: Root): string[] {
  return [...new Set([root, ...projects.map(({ dir }) => dir)])];
}

export function planEntry({ root, projects }: Root, found: FoundPlan): PlanEntry {
  const project = found.workspace === root ? undefined : projects.find(({ dir }) => dir === found.workspace);
  return { ...found, id: project ? `${project.name}/${found.name}` : found.name };
}

const entries = new WeakMap<Root, PlanEntry[]>();

export function planEntriesOf(catalog: Root): PlanEntry[] {
  let found = entries.get(catalog);
  if (!found) {
    found = workspacesOf(catalog).flatMap((dir) => plansFoundIn(dir).map((plan) => planEntry(catalog, plan)));
    entries.set(catalog, found);
  }
  return found;
}

export function hasPlanningFiles(catalog: Root): boolean {
  return planEntriesOf(catalog).length > 0 || workspacesOf(catalog).some(holdsStorage);
}

/** A plan at the top of a workspace has these beside it, or in the folders of its delegates and roles. */
const BESIDE_A_PLAN =
  /^(?:(?:task_plan|findings|progress|design)\.md|status\.json|\.plan-attestation|\.mode|ledger-.+\.jsonl)$/;

/** Whether a change at a path could alter a plan. */
export function isPlanningPath(path: string): boolean {
  return BESIDE_A_PLAN.test(basename(path)) || segmentsBelow('', path).includes(PLANNING_DIR);
}
