/** "What's next": what each role would do well to do, worked out from the files alone. */
import { t } from '@vscode/l10n';
import type { Pausing } from '../../model/pausing';
import type { Project } from '../../model/project';
import { byQueueOrder } from '../../model/readiness';
import { isOpen, isOverdue, type Task } from '../../model/task';
import { dateOf } from '../../model/time';
import { hasPendingChanges } from '../../model/work';
import type { Catalog } from '../../store/catalog';
import { readyQueue } from '../holds';
import { needOf } from '../task-view';
import { list, taskCell, type Block, type Cell } from './panel';

const MAX_ADVICE = 10;

export function* adviceBlock(title: string, catalog: Catalog, projects: Project[]): Pausing<Block> {
  const open = projects
    .filter((project) => project.status === 'active')
    .flatMap((project) =>
      catalog.tasksOf(project).filter((task) => isOpen(task) || hasPendingChanges(catalog.workOf(task))),
    )
    .sort(byQueueOrder);
  yield;
  const about = (task: Task, advice: string): Cell => taskCell(task, `${task.id} ${task.title}: ${advice}`);
  /** It stops once it has enough, and so reads few plans of a large root. */
  const adviseOn = (adviceOn: (task: Task) => string | false | undefined): Cell[] => {
    const cells: Cell[] = [];
    for (const task of open) {
      const advice = adviceOn(task);
      if (advice && cells.push(about(task, advice)) === MAX_ADVICE) break;
    }
    return cells;
  };
  const today = dateOf(new Date());
  const overdue = adviseOn((task) => isOverdue(task, today) && t('It was due on {0}.', task.deadline));
  const needs = adviseOn((task) => needOf(catalog, task));
  const names = new Set(projects.map((project) => project.name));
  const runnable = readyQueue(catalog).filter((task) => task.approved && names.has(task.project));
  yield;
  const planning = [
    ...adviseOn(
      (task) => catalog.planOf(task).standing === 'missing' && !needOf(catalog, task) && t('Write its plan.'),
    ),
    ...projects.flatMap((project) => {
      const advice = projectAdvice(catalog, project);
      return advice
        ? [{ text: `${project.name}: ${advice}`, link: { panel: { name: 'analysis', target: project.name } } }]
        : [];
    }),
  ];
  const advice =
    catalog.role === 'executor'
      ? [
          ...overdue,
          ...runnable.map((task) => about(task, t('Run it.'))),
          ...needs,
          ...(runnable.length === 0 ? planning : []),
        ]
      : [
          ...overdue,
          ...needs,
          ...planning,
          ...(runnable.length > 0 ? [t('Switch to executor: {0} ready to run.', runnable.length)] : []),
        ];
  return list(title, advice.slice(0, MAX_ADVICE), t('Nothing needs you.'));
}

function projectAdvice(catalog: Catalog, project: Project): string | undefined {
  if (project.status === 'unregistered') return t('Adopt this folder as a project.');
  if (project.status !== 'active') return undefined;
  if (project.goal === '') return t('Give it a goal.');
  return catalog.tasksOf(project).some(isOpen) ? undefined : t('Add its next task, or mark it completed.');
}
