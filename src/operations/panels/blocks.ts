/** Blocks that several panels share. */
import { t } from '@vscode/l10n';
import { shownFrom } from '../../model/paths';
import { mapInSteps, type Pausing } from '../../model/pausing';
import { projectStatusLabel } from '../../model/project';
import { roleLabel } from '../../model/roles';
import type { Task } from '../../model/task';
import { velocityLabel } from '../../model/velocity';
import type { Catalog } from '../../store/catalog';
import { capOf } from '../checkpoints';
import { readyQueue } from '../holds';
import { lintReportOf, openTasksWithPlans } from '../lint';
import { ask } from '../operation';
import { listProjects } from '../projects';
import { viewTask, type TaskView } from '../task-view';
import { projectCell, table, taskCell, type Block, type Cell, type PanelContext } from './panel';
import { remoteFor, showsRemotes } from './remote-panels';

export function configHeader({ root, role, user }: Catalog): Block {
  const { language, parallelism, autonomy, max_iterations_per_task, overnight } = user.config;
  return table(
    '',
    [t('Root'), t('Role'), t('Language'), t('Parallelism'), t('Autonomy'), t('Iteration cap'), t('Overnight')],
    [
      [
        root,
        roleLabel(role),
        language ?? t('default'),
        String(parallelism),
        autonomy,
        String(max_iterations_per_task),
        String(overnight),
      ],
    ],
  );
}

function stepsOf({ progress }: TaskView): string {
  return progress.total > 0 ? `${progress.done}/${progress.total}` : '';
}

export function statusCell(view: TaskView): Cell {
  return { text: view.headline, look: view.look };
}

export function deadlineText({ deadline, overdue }: TaskView): string {
  return overdue ? t('{0}, overdue', deadline) : deadline;
}

export function* taskTable(title: string, catalog: Catalog, tasks: Task[]): Pausing<Block> {
  const rows = yield* mapInSteps(tasks, (task) => {
    const view = viewTask(catalog, task);
    return [
      taskCell(view),
      view.title,
      projectCell(view.project),
      statusCell(view),
      view.priority,
      stepsOf(view),
      deadlineText(view),
      view.holds.join(' '),
    ];
  });
  return table(
    title,
    [t('Id'), t('Title'), t('Project'), t('Status'), t('Priority'), t('Steps'), t('Deadline'), t('Held because')],
    rows,
    t('There are no tasks.'),
  );
}

export function queueTable(title: string, catalog: Catalog, limit: number | undefined): Block {
  const rows = readyQueue(catalog)
    .slice(0, limit)
    .map((task, at) => [
      String(at + 1),
      taskCell(task),
      task.title,
      projectCell(task.project),
      task.priority,
      task.approved ? t('approved') : t('unconfirmed'),
    ]);
  return table(
    title,
    ['#', t('Id'), t('Title'), t('Project'), t('Priority'), t('Approval')],
    rows,
    t('The queue is empty.'),
  );
}

export function projectTable(title: string, context: PanelContext, withRemotes: boolean): Block {
  const hasRemotes = withRemotes && showsRemotes(context);
  const rows = ask(listProjects, context.catalog, {}).map((project) => [
    projectCell(project.name),
    projectStatusLabel(project.status),
    project.priority,
    `${project.completed_tasks}/${project.tasks}`,
    project.goal,
    ...(hasRemotes ? [remoteFor(context, project).status] : []),
  ]);
  const columns = [
    t('Project'),
    t('Status'),
    t('Priority'),
    t('Done'),
    t('Goal'),
    ...(hasRemotes ? [t('Remote')] : []),
  ];
  return table(title, columns, rows, t('There is no project yet.'));
}

export function* qualityTable(title: string, catalog: Catalog, tasks: Task[]): Pausing<Block> {
  const reports = yield* mapInSteps(openTasksWithPlans(catalog, tasks), (task) => ({
    ...lintReportOf(catalog, task),
    task,
  }));
  const rows = reports
    .sort((a, b) => a.score - b.score)
    .map(({ task, score, findings }) => [
      taskCell(task),
      task.title,
      String(score),
      findings.map(({ message }) => message).join(' '),
    ]);
  return table(title, [t('Id'), t('Title'), t('Score'), t('Findings')], rows, t('There is no open plan.'));
}

export function runningTable(title: string, catalog: Catalog): Block {
  const rows = catalog.tasks
    .filter((task) => task.status === 'in_progress')
    .map((task) => {
      const view = viewTask(catalog, task);
      const state = catalog.state?.task_states[task.id];
      const iterations = `${catalog.planOf(task).approval?.iterations ?? 0}/${capOf(catalog, task)}`;
      return [
        taskCell(task),
        task.title,
        statusCell(view),
        stepsOf(view),
        iterations,
        velocityLabel(state?.velocity ?? ''),
        view.need ?? '',
      ];
    });
  return table(
    title,
    [t('Id'), t('Title'), t('Status'), t('Steps'), t('Iterations'), t('Velocity'), t('Needs you')],
    rows,
    t('Nothing is running.'),
  );
}

export function placeCell(catalog: Catalog, file: string, line: number): Cell {
  return { text: `${shownFrom(catalog.root, file)}:${line}`, link: { file, line } };
}
