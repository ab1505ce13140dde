import { t } from '@vscode/l10n';
import { isNamed } from '../../model/layouts';
import { isWithin } from '../../model/paths';
import { asPausing, type MaybePausing, type Pausing } from '../../model/pausing';
import { Refusal } from '../../model/problem';
import { Catalog } from '../../store/catalog';
import { planEntriesOf } from '../../store/layouts/discovery';
import { matchingPlans } from '../../store/layouts/plans';
import { chosenRoot } from '../../store/roots';
import { projectTable } from './blocks';
import { table, type Block, type Cell, type Panel, type PanelContext, type PanelRequest } from './panel';
import { planningPanel } from './planning-panels';
import { githubStatus, remote, repositories } from './remote-panels';
import * as root from './root-panels';
import { readSavedPanels, requestOf } from './saved';
import { analysisPanel, projectPanel, taskPanel } from './subject-panels';

export interface BuiltIn {
  title: string;
  /** What must be named to show it. */
  about?: 'project' | 'task';
  build(context: PanelContext): MaybePausing<Panel>;
}

function titled(title: string, blocks: (context: PanelContext) => MaybePausing<Block[]>): BuiltIn {
  return {
    title,
    *build(context) {
      return { title, blocks: yield* asPausing(blocks(context)) };
    },
  };
}

export function builtInPanels(): Map<string, BuiltIn> {
  return new Map(
    Object.entries<BuiltIn>({
      overview: titled(t('Dashboard'), root.dashboard),
      next: titled(t("What's next"), root.next),
      projects: titled(t('Projects'), (context) => [projectTable('', context, false)]),
      tasks: titled(t('Tasks'), root.tasks),
      'ready-queue': titled(t('Ready queue'), root.readyQueue),
      plans: titled(t('Plan quality'), root.planQuality),
      health: titled(t('Health'), root.health),
      night: titled(t('Latest run'), root.night),
      project: { title: t('Project'), about: 'project', build: projectPanel },
      analysis: { title: t('Project analysis'), about: 'project', build: analysisPanel },
      task: { title: t('Task'), about: 'task', build: taskPanel },
      planning: { title: t('Planning files'), build: planningPanel },
      trash: titled(t('Trash'), root.trash),
      remote: titled(t('Remotes'), remote),
      'github-status': titled(t('GitHub status'), githubStatus),
      repositories: titled(t('GitHub repositories'), repositories),
      docmap: titled(t('Document Map'), root.docmap),
      config: titled(t('Configuration'), root.config),
      panels: titled(t('Panels'), panelList),
      help: titled(t('Help'), root.help),
    }),
  );
}

function panelList({ catalog }: PanelContext): Block[] {
  const nameCell = (name: string): Cell => ({ text: name, link: { panel: { name } } });
  const saved = [...readSavedPanels(catalog.files).saved];
  return [
    table(
      t('Built in'),
      [t('Name'), t('Title')],
      [...builtInPanels()].map(([name, { title, about }]) => [about ? name : nameCell(name), title]),
    ),
    {
      kind: 'table',
      title: t('Saved'),
      columns: [t('Name'), t('Title'), t('Description'), t('Shows')],
      rows: saved.map(([name, entry]) => [
        nameCell(name),
        entry.title,
        entry.description,
        [entry.script, ...entry.args].join(' '),
      ]),
      actions: saved.map(([name]) => [{ text: t('Remove'), link: { command: 'removePanel', name } }]),
      empty: t('No panel is saved.'),
    },
  ];
}

/** `name` is a built-in or saved panel; failing that, a project or a task. */
export function* buildPanel(context: PanelContext, expanded: string[] = []): Pausing<Panel> {
  const { catalog, request } = context;
  const { fixed, saved } = readSavedPanels(catalog.files);
  const builtIn = builtInPanels().get(request.name);
  // The original skill stores its fixed panels too, and lets them be changed there.
  const entry = expanded.includes(request.name)
    ? undefined
    : (fixed.get(request.name) ?? (builtIn ? undefined : saved.get(request.name)));
  if (entry) {
    const { root: otherRoot, ...stored } = requestOf(entry);
    const given = Object.entries(request).filter(([key, value]) => key !== 'name' && value !== undefined);
    const inner = {
      ...context,
      catalog: otherRoot ? new Catalog(chosenRoot(otherRoot).dir) : catalog,
      request: { ...stored, ...Object.fromEntries(given) },
    };
    const panel = yield* buildPanel(inner, [...expanded, request.name]);
    return builtIn ? panel : { ...panel, title: entry.title || panel.title };
  }
  if (builtIn) return yield* asPausing(builtIn.build(context));
  return yield* buildPanel({
    ...context,
    request: subjectNamed(catalog, request.name === 'about' ? (request.target ?? '') : request.name),
  });
}

function subjectNamed(catalog: Catalog, target: string): PanelRequest {
  const wanted = target.toLowerCase();
  if (catalog.projects.some(({ name, slug }) => name.toLowerCase() === wanted || slug === wanted))
    return { name: 'project', target };
  if (matchingPlans(catalog, target).length > 0) return { name: 'planning', target };
  if (catalog.matchingTasks(target).length === 0)
    throw new Refusal(t('There is no panel, project or task "{0}".', target));
  return { name: 'task', target };
}

/** The panel for wherever the user is: a task's, a plan's, a project's, or the dashboard. */
export function panelAt(catalog: Catalog, path: string): PanelRequest {
  const project = catalog.projectHolding(path);
  const task = project && catalog.tasksOf(project).find(({ dir }) => isWithin(dir, path));
  if (task) return { name: 'task', target: task.dir };
  const plan = planEntriesOf(catalog).find(
    (entry) => entry.file === path || (isNamed(entry) && isWithin(entry.dir, path)),
  );
  if (plan) return { name: 'planning', target: plan.id };
  return project ? { name: 'project', target: project.name } : { name: 'overview' };
}
