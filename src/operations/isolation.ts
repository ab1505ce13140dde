/** The first layer of confinement: which edits fall outside the scope of the work in progress. */
import { join } from 'node:path';
import { parsePlan } from '../formats/plan-file';
import { passOf, unpassedItems } from '../model/approval';
import { isWithin, OWN_DIR, segmentsBelow, TASK_FILE } from '../model/paths';
import { liveItems } from '../model/plan';
import type { Scope } from '../model/scope';
import { isScratch } from '../model/scratch';
import type { Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import { exists, statOf } from '../store/disk';
import { configHome } from '../store/home';
import { OwnWrites } from '../store/own-writes';
import { exceptionsFor, scopeOf } from '../store/place';
import { findSourceRoot } from '../worktrees/isolation';
import { Slot } from '../worktrees/slots';
import { isRunning } from './task-edits';

// News of an edit comes late, so a step that has only just passed still answers for it.
const LATE_NEWS_MS = 10_000;
/** Claude Code saves a file by way of such a sibling, of which a watcher may report only a part of the life. */
const SAVE_IN_PROGRESS = /\.tmp\.\d+\.\w+$/;

export interface StrayEdit {
  path: string;
  /** The tasks whose scope it is outside of. */
  tasks: Task[];
}

/** `paths` are real paths that changed within the last moments. */
export function strayEdits(catalog: Catalog, paths: string[]): StrayEdit[] {
  const inProgress = catalog.role === 'executor' ? catalog.tasks.filter((task) => task.status === 'in_progress') : [];
  const { inCheckout = [], inWorktree = [] } = Object.groupBy(inProgress, (task) =>
    catalog.workOf(task).isolation === 'worktree' ? 'inWorktree' : 'inCheckout',
  );
  return [
    ...findCheckoutEdits(catalog, inCheckout, paths),
    ...inWorktree.flatMap((task) => findWorktreeEdits(catalog, task, paths)),
  ];
}

/** A run reverts its own turns' edits, so only those of a person who has opened the worktree need a warning. */
function findWorktreeEdits(catalog: Catalog, task: Task, paths: string[]): StrayEdit[] {
  const { worktree } = catalog.workOf(task);
  const edited =
    worktree?.isOpened && !isRunning(catalog, task) ? paths.filter((path) => isWithin(worktree.directory, path)) : [];
  if (!worktree || edited.length === 0) return [];
  const scope = currentScope(catalog, task, Date.now() - LATE_NEWS_MS);
  const checkedOutAt = Slot.read(worktree.slotDirectory)?.record.usedAt ?? 0;
  const isEdit = (path: string): boolean => {
    const stats = statOf(path);
    return (
      !stats?.isDirectory() &&
      (stats?.ctimeMs ?? Infinity) > checkedOutAt &&
      !segmentsBelow(worktree.directory, path).includes('.git')
    );
  };
  return edited
    .filter((path) => isEdit(path) && !scope.allows(path.replace(SAVE_IN_PROGRESS, '')))
    .map((path) => ({ path, tasks: [task] }));
}

function findCheckoutEdits(catalog: Catalog, active: Task[], paths: string[]): StrayEdit[] {
  if (active.length === 0) return [];
  const since = Date.now() - LATE_NEWS_MS;
  const ours = new OwnWrites(since);
  const scopes = new Map(active.map((task) => [task, currentScope(catalog, task, since)]));

  return paths.flatMap((path) => {
    const project = catalog.projectHolding(path);
    const holder = project?.dir ?? catalog.root;
    const stats = statOf(path);
    if (!isWithin(holder, path) || isWithin(configHome(), path) || stats?.isDirectory()) return [];
    if (segmentsBelow(holder, path).some((name) => name === '.git' || name === OWN_DIR)) return [];
    if (isScratch({ project: holder, scratch: [], tracked: [], exists }, path) || ours.explain(path)) return [];

    const own = active.filter((task) => task.project === project?.name);
    const tasks = (own.length > 0 ? own : active).filter(
      // An edit made just before the task started is not the task's.
      (task) => !stats || stats.ctimeMs >= (statOf(join(task.dir, TASK_FILE))?.ctimeMs ?? 0),
    );
    const meant = [path, path.replace(SAVE_IN_PROGRESS, '')];
    return tasks.length === 0 || tasks.some((task) => meant.some((one) => scopes.get(task)?.allows(one)))
      ? []
      : [{ path, tasks }];
  });
}

/** By the approved text, so that editing the plan widens nothing. */
export function currentScope(catalog: Catalog, task: Task, since: number): Scope {
  const { plan: current, approval, standing } = catalog.planOf(task);
  const plan = standing === 'approved' ? current : parsePlan(approval?.text ?? '').plan;
  const justPassed = liveItems(plan).filter((item) => Date.parse(passOf(plan, item, approval)?.at ?? '') >= since);
  const next =
    standing === 'approved'
      ? unpassedItems(plan, approval)
      : liveItems(plan).filter((item) => !passOf(plan, item, approval));
  const { worktree } = catalog.workOf(task);
  const paths = worktree?.isOpened
    ? { sourceRoot: findSourceRoot(catalog.projectOf(task).dir), directory: worktree.directory }
    : undefined;
  return scopeOf(catalog, task, exceptionsFor(plan, [...justPassed, ...next.slice(0, 1)]), paths);
}
