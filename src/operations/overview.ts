import { shownFrom } from '../model/paths';
import type { Pausing } from '../model/pausing';
import type { Problem } from '../model/problem';
import { projectStatusLabel } from '../model/project';
import { byQueueOrder } from '../model/readiness';
import type { Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import { orProblem } from '../store/scan';
import { ask } from './operation';
import { listProjects, type ListedProject } from './projects';
import { needOf, viewTask, type TaskView } from './task-view';

/** What needs the user, what is running, and how far each project is. */
export interface Overview {
  /** In no order. */
  needs: Task[];
  active: TaskView[];
  projects: (ListedProject & { statusLabel: string })[];
  problems: (Problem & { shown: string })[];
}

/** All that can be told without reading every plan, which in a large root takes far longer than the rest. */
export function firstOverviewOf(catalog: Catalog, problems = catalog.problems()): Overview {
  return {
    needs: [],
    active: catalog.tasks
      .filter((task) => task.status === 'in_progress')
      .sort(byQueueOrder)
      .map((task) => viewTask(catalog, task)),
    projects: ask(listProjects, catalog, {}).map((project) => ({
      ...project,
      statusLabel: projectStatusLabel(project.status),
    })),
    problems: problems.map((problem) => ({ ...problem, shown: shownFrom(catalog.root, problem.file) })),
  };
}

export function* overviewOf(catalog: Catalog): Pausing<Overview> {
  yield* catalog.readAhead();
  const needs: Task[] = [];
  for (const task of catalog.tasks) {
    catalog.planOf(task);
    if (needOf(catalog, task) !== undefined) needs.push(task);
    yield;
  }
  const problems = problemsOf(catalog);
  yield;
  return { ...firstOverviewOf(catalog, problems), needs };
}

/** Everything wrong in a root's files, in its plans and in the user's config. */
export function problemsOf(catalog: Catalog): Problem[] {
  const problems = catalog.problems();
  for (const task of catalog.tasks) for (const problem of catalog.planOf(task).problems) problems.push(problem);
  orProblem(problems, () => catalog.role);
  orProblem(problems, () => catalog.user.settings);
  return problems;
}
