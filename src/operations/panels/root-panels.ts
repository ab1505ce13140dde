/** Panels about a whole root. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { REPORT_FILE } from '../../model/paths';
import type { Pausing } from '../../model/pausing';
import { projectStatusLabel } from '../../model/project';
import { byOpenFirst, byQueueOrder, compareText } from '../../model/readiness';
import { roleLabel } from '../../model/roles';
import { isOpen, isOverdue, statusLabel } from '../../model/task';
import { clockOf, dateOf, durationOf } from '../../model/time';
import type { Catalog } from '../../store/catalog';
import { exists } from '../../store/disk';
import { configHome } from '../../store/home';
import { isPlanningOnly } from '../../store/roots';
import { getPoolUsage } from '../../worktrees/pool';
import { CONFIG_KEYS, configValue } from '../config';
import { ailmentsOf, describePoolUsage, diagnosisOf } from '../doctor';
import { heldTasks } from '../holds';
import { timelineOf } from '../night';
import { ask } from '../operation';
import { showTrashed, trashedItems } from '../trash';
import { adviceBlock } from './advice';
import { configHeader, placeCell, projectTable, qualityTable, queueTable, runningTable, taskTable } from './blocks';
import {
  facts,
  hasContent,
  list,
  prose,
  table,
  taskCell,
  tasksFor,
  type Block,
  type Cell,
  type PanelContext,
} from './panel';
import { planningPanel, planTable } from './planning-panels';

const DASHBOARD_ROWS = 20;

function* plansToReview(catalog: Catalog): Pausing<Block[]> {
  const waiting = catalog.tasks
    .filter((task) => isOpen(task) && !['approved', 'missing'].includes(catalog.standingOf(task)))
    .sort(byQueueOrder);
  const rest = waiting.length - DASHBOARD_ROWS;
  return [
    yield* qualityTable(t('Plans to review'), catalog, waiting.slice(0, DASHBOARD_ROWS)),
    ...(rest > 0 ? prose('', t('{0} more are not shown.', rest)) : []),
  ];
}

/** The strategist sees projects and plans; the executor sees what runs and what is next. */
export function* dashboard(context: PanelContext): Pausing<Block[]> {
  const { catalog } = context;
  if (isPlanningOnly(catalog.root)) return planningPanel({ ...context, request: { name: 'planning' } }).blocks;
  const byRole =
    catalog.role === 'strategist'
      ? yield* plansToReview(catalog)
      : [runningTable(t('In progress'), catalog), queueTable(t('Ready queue'), catalog, DASHBOARD_ROWS)];
  yield;
  return [
    configHeader(catalog),
    projectTable(t('Projects'), context, true),
    ...byRole,
    ...[planTable(t('Planning files'), catalog)].filter(hasContent),
    yield* adviceBlock(t("What's next"), catalog, catalog.projects),
  ];
}

export function* next({ catalog }: PanelContext): Pausing<Block[]> {
  return [yield* adviceBlock(roleLabel(catalog.role), catalog, catalog.projects)];
}

export function* tasks(context: PanelContext): Pausing<Block[]> {
  const ordered = tasksFor(context).sort((a, b) => compareText(a.project, b.project) || byOpenFirst(a, b));
  return [yield* taskTable('', context.catalog, ordered.slice(0, context.request.limit))];
}

export function* planQuality(context: PanelContext): Pausing<Block[]> {
  return [yield* qualityTable('', context.catalog, tasksFor(context))];
}

export function* readyQueue({ catalog, request }: PanelContext): Pausing<Block[]> {
  const held = heldTasks(catalog).map(({ task }) => task);
  yield;
  return [
    queueTable('', catalog, request.limit),
    ...(held.length > 0 ? [yield* taskTable(t('Ready, but held'), catalog, held)] : []),
  ];
}

export function* health({ catalog, remotes }: PanelContext): Pausing<Block[]> {
  // The doctor tries the sandbox, which an untrusted workspace must not do.
  const { problems, agent, sandbox } = remotes
    ? yield* diagnosisOf(catalog)
    : { problems: yield* ailmentsOf(catalog), agent: '', sandbox: '' };
  const today = dateOf(new Date());
  const troubled = catalog.tasks.filter((task) => task.status === 'blocked' || isOverdue(task, today));
  const rows = problems.map(({ file, line, message }) => [
    file === undefined ? '' : placeCell(catalog, file, line ?? 1),
    message,
  ]);
  const actions = problems.map(({ kind }): Cell[] =>
    kind === 'duplicate-id' ? [{ text: t('Renumber'), link: { command: 'renumberTasks' } }] : [],
  );
  return [
    facts('', [
      [t('Agent'), agent],
      [t('Sandbox'), sandbox],
      [t('Worktrees'), describePoolUsage(getPoolUsage()).join('; ')],
    ]),
    {
      kind: 'table',
      title: t('Problems'),
      columns: [t('Where'), t('Problem')],
      rows,
      actions,
      empty: t('No problem was found.'),
    },
    runningTable(t('In progress'), catalog),
    yield* taskTable(t('Blocked or overdue'), catalog, troubled),
  ];
}

export function config({ catalog }: PanelContext): Block[] {
  const { agent, caps, sandbox, roots } = catalog.user.settings;
  const rows = CONFIG_KEYS.map((key) => [key, String(configValue(catalog, key) ?? '')]);
  const actions = CONFIG_KEYS.map((name): Cell[] => [{ text: t('Change'), link: { command: 'changeSetting', name } }]);
  return [
    facts('', [
      [t('Root'), catalog.root],
      [t('Role'), roleLabel(catalog.role)],
      [t('Folder'), configHome()],
    ]),
    { kind: 'table', title: 'config.json', columns: [t('Key'), t('Value')], rows, actions, empty: '' },
    table(
      'settings.json',
      [t('Key'), t('Value')],
      [
        ['agent', typeof agent === 'object' ? `${agent.command[0] ?? ''} (${agent.protocol})` : (agent ?? '')],
        ['sandbox', sandbox],
        ...Object.entries(caps).map(([name, value]) => [`caps.${name}`, String(value)]),
        ['roots', roots.join(', ')],
      ],
    ),
  ];
}

export function trash({ catalog, request }: PanelContext): Block[] {
  if (request.target !== undefined) {
    const item = ask(showTrashed, catalog, { name: request.target });
    return [
      facts(item.title, [
        [t('Id'), item.id],
        [t('Project'), item.project],
        [t('Deleted'), item.deleted],
        [t('Folder'), item.path],
        [t('Files'), item.files.join(', ')],
      ]),
      list(
        t('Tasks'),
        item.tasks.map((task) => `${task.id} ${task.title}`),
        t('There are no tasks.'),
      ),
    ];
  }
  const items = trashedItems(catalog);
  const rows = items.map((item) => [
    { text: item.name, link: { panel: { name: 'trash', target: item.path } } },
    item.id,
    item.title,
    item.project,
    item.deleted,
  ]);
  const actions = items.map(({ path }): Cell[] => [
    { text: t('Restore'), link: { command: 'restoreTrashed', name: path } },
    { text: t('Purge'), link: { command: 'purgeTrashed', name: path } },
  ]);
  return [
    {
      kind: 'table',
      title: '',
      columns: [t('Name'), t('Id'), t('Title'), t('Project'), t('Deleted')],
      rows,
      actions,
      empty: t('The trash is empty.'),
    },
  ];
}

export function night({ catalog }: PanelContext): Block[] {
  const file = join(catalog.root, REPORT_FILE);
  const timeline = timelineOf(catalog.root);
  const rows = (timeline?.rows ?? []).flatMap(({ task, spans }) =>
    spans.map(({ from, to, label }) => [clockOf(new Date(from)), durationOf(to - from), task, label]),
  );
  return [
    facts('', [
      [t('Overnight report'), exists(file) ? placeCell(catalog, file, 1) : ''],
      [t('Cost'), timeline?.ending ? `${timeline.ending.usd.toFixed(2)} USD` : ''],
      [t('Stopped because'), timeline?.ending?.stopped ?? ''],
    ]),
    table('', [t('Began'), t('Took'), t('Task'), t('Result')], rows, t('Nothing has run here yet.')),
  ];
}

export function docmap({ catalog }: PanelContext): Block[] {
  const projects = catalog.projects.filter((project) => project.status !== 'unregistered');
  const rows = projects.map((project) => [
    project.name,
    projectStatusLabel(project.status),
    project.goal,
    String(catalog.tasksOf(project).length),
  ]);
  return [
    table(t('Projects'), [t('Project'), t('Status'), t('Goal'), t('Tasks')], rows, t('There is no project yet.')),
    list(
      t('Tasks'),
      catalog.tasks.map((task) =>
        taskCell(task, `${task.id} · ${statusLabel(task.status)} · ${task.title} (${task.project})`),
      ),
      t('There are no tasks.'),
    ),
  ];
}

export function help({ catalog }: PanelContext): Block[] {
  const flow =
    catalog.role === 'strategist'
      ? [
          [t('Create a task'), t('New Task'), 'task create --title T'],
          [t('Start a plan from the template'), t('Write Plan'), 'plan draft ID'],
          [t("Check a plan's quality, or that of every open plan"), t('Review Plan'), 'plan lint ID'],
          [t("Approve a task's plan as it stands now"), t('Approve Plan'), 'plan approve ID'],
          [t('Hand over to the executor'), t('Switch Role'), 'role executor'],
        ]
      : [
          [t('Run one task, then stop.'), t('Run Task'), 'run ID'],
          [t('Go on until the queue is empty or a task is blocked'), t('Run Queue'), 'run --auto'],
          [t('Go on with the tasks that are in progress'), t('Run Task'), 'resume'],
          [t('Stop the runs of this root, or of one task. What was running can be resumed'), t('Stop'), 'stop'],
          [t('Go back to planning'), t('Switch Role'), 'role strategist'],
        ];
  const columns = [t('To do this'), t('In the command palette'), t('On the command line')];
  return [
    table(roleLabel(catalog.role), columns, flow),
    table(t('In either role'), columns, [
      [t('See what to do next'), t('Show Panel'), 'panel next'],
      [t('See and steer task_plan.md and .planning/ plans where they lie'), t('Show Panel'), 'planning list'],
      [t('List every panel'), t('Show Panel'), 'panel panels'],
      [t('Search tasks, plans, findings and retrospectives'), t('Search'), 'search TEXT'],
      [t('Put something back from the trash'), t('Restore from Trash'), 'trash restore NAME'],
      [t('Look for problems in the files, and show the state of the agent and the sandbox'), t('Run Doctor'), 'doctor'],
    ]),
  ];
}
