import type { TaskIndex } from './dependencies';
import { isOpen, type Task } from './task';

/** Each task after all that it needs. A task in a cycle, or behind one, is left out. */
function inDependencyOrder(index: TaskIndex, tasks: Task[]): Task[] {
  const waiting = new Map(tasks.map((task) => [task, 0]));
  const dependents = new Map<Task, Task[]>(tasks.map((task) => [task, []]));
  for (const task of tasks) {
    const needed = index.neededBy(task).filter((other) => waiting.has(other));
    waiting.set(task, needed.length);
    for (const other of needed) dependents.get(other)?.push(task);
  }
  const ordered = tasks.filter((task) => waiting.get(task) === 0);
  for (const task of ordered) {
    for (const dependent of dependents.get(task) ?? []) {
      const left = (waiting.get(dependent) ?? 0) - 1;
      waiting.set(dependent, left);
      if (left === 0) ordered.push(dependent);
    }
  }
  return ordered;
}

/** The chain of open tasks with the most work left, first task first. A lone task is no chain. */
export function criticalPath(index: TaskIndex, tasks: Task[], workLeft: (task: Task) => number): Task[] {
  interface Link {
    task: Task;
    work: number;
    previous: Link | undefined;
  }
  const heaviest = (links: Link[]): Link | undefined =>
    links.reduce<Link | undefined>((best, link) => (best && best.work >= link.work ? best : link), undefined);
  const links = new Map<Task, Link>();
  for (const task of inDependencyOrder(index, tasks.filter(isOpen))) {
    const previous = heaviest(index.neededBy(task).flatMap((needed) => links.get(needed) ?? []));
    links.set(task, { task, previous, work: (previous?.work ?? 0) + workLeft(task) });
  }
  const path: Task[] = [];
  for (let link = heaviest([...links.values()].filter(({ previous }) => previous)); link; link = link.previous) {
    path.push(link.task);
  }
  return path.reverse();
}

/** Cycles that between them take in every task that is in one. Each ends with the task that it starts with. */
export function cyclesAmong(index: TaskIndex, tasks: Task[]): Task[][] {
  const settled = new Set(inDependencyOrder(index, tasks));
  // Nor is one in a cycle that no unsettled task needs. Searching from each of a long chain of those would take minutes.
  const needs = new Map(tasks.filter((task) => !settled.has(task)).map((task) => [task, 0]));
  for (const task of needs.keys()) for (const needed of index.neededBy(task)) countOn(needs, needed, 1);
  const unneeded = [...needs.keys()].filter((task) => needs.get(task) === 0);
  for (const task of unneeded) {
    settled.add(task);
    unneeded.push(...index.neededBy(task).filter((needed) => countOn(needs, needed, -1) === 0));
  }
  const cycles: Task[][] = [];
  for (const task of tasks) {
    if (settled.has(task)) continue;
    const back = index
      .neededBy(task)
      .map((needed) => index.chain(needed, task))
      .find(Boolean);
    if (!back) continue;
    cycles.push([task, ...back]);
    for (const member of back) settled.add(member);
  }
  return cycles;
}

/** Gives the new count, or undefined for a task that is not counted. */
function countOn(counts: Map<Task, number>, task: Task, by: number): number | undefined {
  const count = counts.get(task);
  return count === undefined ? undefined : counts.set(task, count + by).get(task);
}
