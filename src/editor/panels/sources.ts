/** What each kind of webview shows, and how it moves on when the user navigates. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { RemoteLookup } from '../../execution/remotes';
import { mapInSteps, type Pausing } from '../../model/pausing';
import { Refusal } from '../../model/problem';
import { byQueueOrder } from '../../model/readiness';
import { roleLabel } from '../../model/roles';
import type { Task } from '../../model/task';
import { visible } from '../../model/text';
import { boardOf, graphOf } from '../../operations/board';
import { readyQueue } from '../../operations/holds';
import { timelineOf } from '../../operations/night';
import type { Block, PanelRequest } from '../../operations/panels/panel';
import { viewTask, type TaskView } from '../../operations/task-view';
import type { ChangeReview } from '../../review/change-review';
import { planEntriesOf } from '../../store/layouts/discovery';
import { isPlanningOnly } from '../../store/roots';
import { inSlices } from '../../store/slices';
import type { RootView } from '../root-view';
import { canOpenResult, canRunAgain } from '../task-actions';
import type { Navigation, NowContent, OverviewPage, OverviewView, Page, ShownBlock } from './messages';

export const FIRST_LIMIT = 20;

const FIRST_ROWS = 200;
const MAX_SHOWN_FILES = 200;
const MAX_SHOWN_LINES = 1_500;

export interface PageSource {
  /** `redraw` is for news that arrives after the page was built. */
  build(root: RootView, redraw: () => void): Promise<{ title: string; page: Page }>;
  navigate?(to: Navigation): void;
}

export class OverviewSource implements PageSource {
  private view: OverviewView = { tab: 'now', project: '', limit: FIRST_LIMIT };

  navigate(to: Navigation): void {
    if (to.type === 'view') this.view = to.view;
  }

  async build(root: RootView): Promise<{ title: string; page: Page }> {
    const projects = root.catalog.projects.filter(({ status }) => status !== 'unregistered').map(({ name }) => name);
    const view = { ...this.view, project: projects.includes(this.view.project) ? this.view.project : '' };
    const page: OverviewPage = {
      kind: 'overview',
      root: root.dir,
      name: root.name,
      role: roleLabel(root.role),
      projects,
      view,
      plans:
        planEntriesOf(root.catalog).length > 0
          ? (await import('../planning/overview')).planRows(root.catalog, view.project)
          : [],
      isPlanningOnly: isPlanningOnly(root.dir),
      content: await inSlices(contentOf(root, view)),
    };
    return { title: t('Overview: {0}', root.name), page };
  }
}

function* contentOf(root: RootView, view: OverviewView): Pausing<OverviewPage['content']> {
  const { catalog } = root;
  if (view.tab === 'now') return { tab: 'now', now: yield* nowOf(root, view) };
  const tasks = view.project === '' ? catalog.tasks : catalog.tasksOf(catalog.findProject(view.project));
  return view.tab === 'board'
    ? { tab: 'board', columns: yield* boardOf(catalog, tasks, view.limit) }
    : { tab: 'graph', graph: yield* graphOf(catalog, tasks) };
}

function* nowOf({ overview, catalog, dir }: RootView, { project, limit }: OverviewView): Pausing<NowContent> {
  const isShown = (task: { project: string }): boolean => project === '' || task.project === project;
  const viewFirst = (tasks: Task[]): Pausing<TaskView[]> =>
    mapInSteps(tasks.slice(0, limit), (task) => viewTask(catalog, task));
  const needs = overview.needs.filter(isShown).sort(byQueueOrder);
  yield;
  const queue = readyQueue(catalog).filter(isShown);
  return {
    needs: yield* viewFirst(needs),
    active: overview.active.filter(isShown),
    queue: yield* viewFirst(queue),
    problems: overview.problems.slice(0, limit),
    projects: overview.projects.filter(({ name }) => isShown({ project: name })),
    timeline: timelineOf(dir),
    totals: {
      needs: needs.length,
      queue: queue.length,
      problems: overview.problems.length,
      acceptable: overview.needs.filter(({ status }) => status === 'completed').length,
    },
  };
}

export function reviewSource(taskDir: string): PageSource {
  return {
    async build({ catalog }) {
      const { reviewPage } = await import('./review-page');
      const task = catalog.findTask(taskDir);
      return { title: t('Review {0}', task.id), page: reviewPage(catalog, task) };
    },
  };
}

export function changesSource(taskDir: string): PageSource {
  // The page is rebuilt at every change in the root, which need not run git unless it concerns this task.
  let cached: { key: string; review: Promise<ChangeReview> } | undefined;
  return {
    async build({ catalog }) {
      if (!vscode.workspace.isTrusted)
        throw new Refusal(t('Showing changes runs git, which needs a trusted workspace.'));
      const { changeReviewOf } = await import('../../review/change-review');
      const task = catalog.findTask(taskDir);
      const work = catalog.workOf(task);
      const key = JSON.stringify([work, catalog.planOf(task)]);
      if (cached?.key !== key) cached = { key, review: changeReviewOf(catalog, task) };
      const review = await cached.review.catch((error: unknown) => {
        cached = undefined;
        throw error;
      });
      // The diff editor is there for what is too long for a page.
      const files = review.files.map((file, at) => ({
        ...file,
        diff:
          at < MAX_SHOWN_FILES && (file.diff?.length ?? 0) <= MAX_SHOWN_LINES
            ? (file.diff?.map(visible) ?? null)
            : null,
      }));
      return {
        title: t('Changes of {0}', task.id),
        page: {
          kind: 'changes',
          ...review,
          task: viewTask(catalog, task),
          files,
          canOpenResult: canOpenResult(catalog, task),
          canRunAgain: canRunAgain(catalog, task),
          isStale: Boolean(work.merge?.staleReason),
        },
      };
    },
  };
}

export class PanelSource implements PageSource {
  private readonly history: PanelRequest[] = [];
  /** GitHub is asked once for each visit to a panel, not at every change on disk. */
  private remotes = new RemoteLookup();
  /** Of each table and list. */
  private rows = FIRST_ROWS;

  navigate(to: Navigation): void {
    if (to.type === 'more') {
      this.rows *= 2;
      return;
    }
    this.rows = FIRST_ROWS;
    if (to.type === 'back') this.history.pop();
    else if (to.type === 'panel' && JSON.stringify(to.request) !== JSON.stringify(this.history.at(-1)))
      this.history.push(to.request);
    this.remotes = new RemoteLookup();
  }

  async build({ catalog }: RootView, redraw: () => void): Promise<{ title: string; page: Page }> {
    const { buildPanel } = await import('../../operations/panels/registry');
    const request = this.history.at(-1) ?? { name: 'overview' };
    const remotes = vscode.workspace.isTrusted ? this.remotes : undefined;
    const { title, blocks } = await inSlices(buildPanel({ catalog, request, remotes }));
    void this.remotes.settled().then((hasNews) => hasNews && redraw());
    const shown = blocks.map((block) => firstRowsOf(block, this.rows));
    return { title, page: { kind: 'panel', title, blocks: shown, request, canGoBack: this.history.length > 1 } };
  }
}

function firstRowsOf(block: Block, count: number): ShownBlock {
  if (block.kind === 'list')
    return { ...block, items: block.items.slice(0, count), hasMore: block.items.length > count };
  if (block.kind !== 'table') return block;
  const { rows, actions } = block;
  return { ...block, rows: rows.slice(0, count), actions: actions?.slice(0, count), hasMore: rows.length > count };
}
