/** Panels about one project or one task. */
import { t } from '@vscode/l10n';
import { splitLines } from '../../formats/lines';
import { itemName } from '../../model/approval';
import { dependenciesOf } from '../../model/dependencies';
import { idPrefix } from '../../model/names';
import { Refusal } from '../../model/problem';
import type { Pausing } from '../../model/pausing';
import { projectStatusLabel, type Project } from '../../model/project';
import { byOpenFirst, planHold } from '../../model/readiness';
import { isOpen, statusLabel, TASK_STATUSES } from '../../model/task';
import { exists, listFolder } from '../../store/disk';
import { orProblem } from '../../store/scan';
import { commentsOn, readComments, readRetrospective } from '../../store/task-papers';
import { itemLook } from '../looks';
import { goalProposedFor, registeredProject } from '../projects';
import { logFileOf } from '../task-edits';
import { isCurrent, itemViews, remarkOn, viewTask } from '../task-view';
import { adviceBlock } from './advice';
import { configHeader, deadlineText, placeCell, qualityTable, statusCell, taskTable } from './blocks';
import { memoryBlocks } from './memory-blocks';
import { facts, list, projectCell, prose, table, taskCell, type Panel, type PanelContext } from './panel';
import { remoteFacts, showsRemotes } from './remote-panels';

const LOG_LINES = 10;
const MAX_LISTED_ENTRIES = 40;

function projectFor({ catalog, request }: PanelContext): Project {
  const name = request.target ?? request.project;
  return name === undefined ? registeredProject(catalog, undefined) : catalog.findProject(name);
}

export function* projectPanel(context: PanelContext): Pausing<Panel> {
  const { catalog } = context;
  const project = projectFor(context);
  const tasks = catalog.tasksOf(project).toSorted(byOpenFirst);
  return {
    title: project.name,
    blocks: [
      configHeader(catalog),
      facts('', [
        [t('Goal'), project.goal],
        [t('Status'), projectStatusLabel(project.status)],
        [t('Priority'), project.priority],
        [t('Created'), project.created],
        [t('Id prefix'), idPrefix(project.name)],
        [t('Folder'), project.dir],
      ]),
      ...prose(t('Description'), project.description),
      ...prose(t('Notes'), project.notes),
      ...(showsRemotes(context) ? [remoteFacts(context, project)] : []),
      yield* taskTable(t('Tasks'), catalog, tasks),
      yield* adviceBlock(t("What's next"), catalog, [project]),
    ],
  };
}

/** What most projects have, and the names that it goes by. */
function usualParts(): [string, RegExp][] {
  return [
    ['README', /^readme/i],
    [t('a git repository'), /^\.git$/],
    [t('tests'), /^(tests?|spec|__tests__)$|[._]test\./i],
    [t('documentation'), /^docs?$/i],
    [t('a licence'), /^(licen[cs]e|copying)/i],
    [
      t('a build manifest'),
      /^(package\.json|cargo\.toml|pyproject\.toml|setup\.py|go\.mod|pom\.xml|build\.gradle.*|makefile|cmakelists\.txt|gemfile)$/i,
    ],
  ];
}

export function* analysisPanel(context: PanelContext): Pausing<Panel> {
  const { catalog } = context;
  const project = projectFor(context);
  const tasks = catalog.tasksOf(project);
  const entries = listFolder(project.dir);
  const names = entries
    .filter(({ name }) => !name.startsWith('.'))
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
  const partsWhere = (isPresent: boolean): string =>
    usualParts()
      .filter(([, pattern]) => entries.some(({ name }) => pattern.test(name)) === isPresent)
      .map(([part]) => part)
      .join(', ');
  const proposed = project.goal === '' ? goalProposedFor(project.dir) : '';
  return {
    title: t('Analysis: {0}', project.name),
    blocks: [
      ...prose(
        t('Goal'),
        project.goal || (proposed ? t('It has none. Its README suggests: {0}', proposed) : t('It has none.')),
      ),
      facts(t('Structure'), [
        [t('Files'), names.slice(0, MAX_LISTED_ENTRIES).join(', ') + (names.length > MAX_LISTED_ENTRIES ? ', …' : '')],
        [t('Has'), partsWhere(true)],
        [t('Lacks'), partsWhere(false)],
      ]),
      table(t('Tasks'), TASK_STATUSES.map(statusLabel), [
        TASK_STATUSES.map((status) => String(tasks.filter((task) => task.status === status).length)),
      ]),
      yield* qualityTable(t('Plan quality'), catalog, tasks),
      yield* adviceBlock(t("What's next"), catalog, [project]),
    ],
  };
}

export function taskPanel({ catalog, request }: PanelContext): Panel {
  if (request.target === undefined) throw new Refusal(t('Name the task.'));
  const task = catalog.findTask(request.target);
  const view = viewTask(catalog, task);
  const found = catalog.planOf(task);
  const comments = orProblem([], () => readComments(catalog.files, task, found.text)) ?? [];
  const items = [...found.plan.steps, ...found.plan.criteria];
  const rows = itemViews(found, items).map((item, at) => [
    { text: itemName(item), look: itemLook(item, isCurrent(view, item)), link: { file: found.file, line: item.line } },
    item.text,
    item.verify ?? '',
    item.state === 'cancelled' ? t('cancelled') : remarkOn(item),
    items
      .slice(at, at + 1)
      .flatMap((own) => commentsOn(own, comments))
      .join(' '),
  ]);
  const dependents = catalog.tasks.filter((other) => catalog.index.neededBy(other).some(({ dir }) => dir === task.dir));
  const retrospective = orProblem([], () => readRetrospective(catalog.files, task));
  const log = splitLines((orProblem([], () => catalog.files.read(logFileOf(task))) ?? '').trim()).filter(Boolean);
  return {
    title: `${task.id} ${task.title}`,
    blocks: [
      configHeader(catalog),
      facts('', [
        [t('Project'), projectCell(task.project)],
        [t('Status'), statusCell(view)],
        [t('Held because'), view.holds.join(' ')],
        [t('Priority'), task.priority],
        [t('Created'), task.created],
        [t('Deadline'), deadlineText(view)],
        [t('Completed'), task.completed],
        [t('Depends on'), dependenciesOf(task).join(', ')],
        [t('Plan'), exists(found.file) ? placeCell(catalog, found.file, 1) : ''],
        [t('Approval'), isOpen(task) && !planHold(found.standing) ? t('approved') : ''],
        [t('Goal'), found.plan.goal],
      ]),
      ...prose(t('Description'), task.description),
      ...prose(t('Notes'), task.notes),
      table(t('Steps'), ['#', t('What to do'), t('Check'), t('Result'), t('Notes')], rows, t('It has no plan yet.')),
      ...(dependents.length > 0
        ? [
            list(
              t('Needed by'),
              dependents.map((other) => taskCell(other, `${other.id} ${other.title}`)),
            ),
          ]
        : []),
      ...(retrospective
        ? [
            facts(t('Retrospective'), [
              [t('Summary'), retrospective.summary],
              [t('Lessons'), retrospective.lessons.join('\n')],
              [t('Issues'), retrospective.issues.join('\n')],
            ]),
          ]
        : []),
      ...memoryBlocks(catalog, task.dir),
      ...(log.length > 0 ? [list(t('Latest log lines'), log.slice(-LOG_LINES))] : []),
    ],
  };
}
