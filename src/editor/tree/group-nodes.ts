import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { projectStatusLabel } from '../../model/project';
import { byOpenFirst, byQueueOrder } from '../../model/readiness';
import { roleLabel } from '../../model/roles';
import { isOverdue, statusLabel, TASK_STATUSES, type Task, type TaskStatus } from '../../model/task';
import { dateOf } from '../../model/time';
import type { ListedProject } from '../../operations/projects';
import { holdsAll, wordsOf } from '../../model/words';
import { tooltipOf } from '../plain-text';
import type { RootView } from '../root-view';
import { icon } from './icons';
import { paged } from './paging';
import { folding, idOf, problemNode, type Node } from './node';
import { taskNode } from './task-nodes';
import type { ViewOptions } from './view-options';

/** With more projects than this, they start folded. */
const MAX_UNFOLDED = 8;
const MAX_UNFOLDED_TASKS = 100;

export function rootNode(root: RootView, children: () => Node[]): Node {
  return {
    root: root.dir,
    treeItem: () => ({
      id: root.dir,
      label: root.name,
      description: roleLabel(root.role),
      tooltip: tooltipOf(root.name, root.dir),
      iconPath: icon('root-folder'),
      contextValue: 'root',
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    }),
    children,
  };
}

export function contentsOf(root: RootView, { grouping, filter }: ViewOptions): Node[] {
  const { catalog, overview } = root;
  const fits = matcherOf(filter);
  const groups =
    grouping === 'status' && catalog.projects.length > 0
      ? TASK_STATUSES.map((status) =>
          statusNode(
            root,
            status,
            catalog.tasks.filter((task) => task.status === status && fits(task)),
          ),
        )
      : overview.projects.map((project) =>
          projectNode(root, project, catalog.tasksOf(project).filter(fits), filter !== ''),
        );
  return [
    ...paged(
      root,
      'problems',
      root.problems.filter((problem) => problem.severity === 'error'),
      (problem) => problemNode(root, problem),
    ),
    ...groups.filter((group) => filter === '' || group.children().length > 0),
  ];
}

function matcherOf(filter: string): (task: Task) => boolean {
  const words = wordsOf(filter);
  const today = dateOf(new Date());
  const labelsOf = (task: Task): string[] => [
    task.id,
    task.title,
    task.project,
    task.status,
    statusLabel(task.status),
    task.priority,
    isOverdue(task, today) ? `overdue ${t('overdue')}` : '',
  ];
  return (task) => words.length === 0 || holdsAll(labelsOf(task).join(' '), words);
}

function statusNode(root: RootView, status: TaskStatus, tasks: Task[]): Node {
  const isFinished = status === 'completed' || status === 'cancelled';
  return {
    root: root.dir,
    status,
    treeItem: () => ({
      id: idOf(root, status, tasks.length > 0),
      label: statusLabel(status),
      description: String(tasks.length),
      collapsibleState: folding(tasks.length > 0, !isFinished && tasks.length <= MAX_UNFOLDED_TASKS),
    }),
    children: () => paged(root, status, tasks.toSorted(byQueueOrder), (task) => taskNode(root, task, true)),
  };
}

function projectNode(root: RootView, project: ListedProject, tasks: Task[], isFiltered: boolean): Node {
  const isActive = project.status === 'active';
  const description = [
    project.tasks > 0 ? `${project.completed_tasks}/${project.tasks}` : '',
    isActive ? '' : projectStatusLabel(project.status),
  ]
    .filter(Boolean)
    .join(' · ');
  return {
    root: root.dir,
    project: project.name,
    treeItem: () => ({
      id: idOf(root, project.dir, tasks.length > 0, isFiltered),
      label: project.name,
      description,
      tooltip: tooltipOf(project.name, project.goal, project.dir),
      accessibilityInformation: { label: `${project.name}, ${description}` },
      iconPath: icon(isActive ? 'project' : project.status === 'unregistered' ? 'folder' : 'archive'),
      contextValue: project.status === 'unregistered' ? 'folder' : 'project',
      collapsibleState: folding(
        tasks.length > 0,
        isFiltered ? tasks.length <= MAX_UNFOLDED_TASKS : isActive && root.overview.projects.length <= MAX_UNFOLDED,
      ),
    }),
    children: () => paged(root, project.dir, tasks.toSorted(byWorkFirst), (task) => taskNode(root, task)),
  };
}

function byWorkFirst(a: Task, b: Task): number {
  return Number(b.status === 'in_progress') - Number(a.status === 'in_progress') || byOpenFirst(a, b);
}
