/** The board and the dependency graph, as data. */
import { dependenciesOf } from '../model/dependencies';
import { criticalPath } from '../model/graph';
import { canMove, moveBetween } from '../model/lifecycle';
import { mapInSteps, type Pausing } from '../model/pausing';
import { byQueueOrder, compareText } from '../model/readiness';
import { isOpen, statusLabel, TASK_STATUSES, type Task, type TaskStatus } from '../model/task';
import type { Catalog } from '../store/catalog';
import { statusOnReopening } from './moves';
import { progressOf, viewTask, type TaskView } from './task-view';

const MAX_GRAPH_NODES = 150;

export interface Card extends TaskView {
  /** The columns that the lifecycle lets it go to. The move itself checks its conditions again. */
  targets: TaskStatus[];
}

export interface Column {
  status: TaskStatus;
  label: string;
  total: number;
  cards: Card[];
}

function targetsOf(catalog: Catalog, task: Task): TaskStatus[] {
  return TASK_STATUSES.filter((status) => {
    const move = moveBetween(task.status, status);
    if (status === task.status || !canMove(task.status, move)) return false;
    if (move === 'approve') return catalog.planOf(task).standing !== 'missing';
    return move !== 'reopen' || status === statusOnReopening(catalog, task);
  });
}

export function* boardOf(catalog: Catalog, tasks: Task[], cardsPerColumn: number): Pausing<Column[]> {
  const columns: Column[] = [];
  for (const status of TASK_STATUSES) {
    const own = tasks
      .filter((task) => task.status === status)
      .sort((a, b) => compareText(b.completed, a.completed) || byQueueOrder(a, b));
    const cards = yield* mapInSteps(own.slice(0, cardsPerColumn), (task) => ({
      ...viewTask(catalog, task),
      targets: targetsOf(catalog, task),
    }));
    columns.push({ status, label: statusLabel(status), total: own.length, cards });
  }
  return columns;
}

export interface Graph {
  nodes: TaskView[];
  /** From the task that is needed to the one that needs it, by folder. */
  edges: { from: string; to: string; critical: boolean }[];
  /** The folders of the tasks on the critical path, in order. */
  critical: string[];
  /** How many connected tasks did not fit. */
  omitted: number;
}

/** Open tasks with what they need. Work is counted in steps left, and a task with no plan counts as one. */
export function* graphOf(catalog: Catalog, tasks: Task[]): Pausing<Graph> {
  const links = tasks
    .filter((task) => isOpen(task) && dependenciesOf(task).length > 0)
    .sort(byQueueOrder)
    .flatMap((to) => catalog.index.neededBy(to).map((from) => ({ from, to })));
  const connected = new Set(links.flatMap(({ from, to }) => [from, to]));
  yield;
  const path = criticalPath(catalog.index, [...connected], (task) => {
    const { done, total } = progressOf(catalog, task);
    return Math.max(total - done, 1);
  });
  const shown = new Set([...new Set([...path, ...connected])].slice(0, MAX_GRAPH_NODES));
  return {
    nodes: yield* mapInSteps(shown, (task) => viewTask(catalog, task)),
    edges: links
      .filter(({ from, to }) => shown.has(from) && shown.has(to))
      .map(({ from, to }) => ({
        from: from.dir,
        to: to.dir,
        critical: path.includes(from) && path[path.indexOf(from) + 1] === to,
      })),
    critical: path.map((task) => task.dir),
    omitted: connected.size - shown.size,
  };
}
