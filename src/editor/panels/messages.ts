import type { Completion } from '../../model/outline';
import type { TaskStatus } from '../../model/task';
import type { Column, Graph } from '../../operations/board';
import type { Look } from '../../operations/looks';
import type { Timeline } from '../../operations/night';
import type { Overview } from '../../operations/overview';
import type { Block, Link, Panel, PanelRequest } from '../../operations/panels/panel';
import type { PlanReview } from '../../operations/plan-review';
import type { TaskView } from '../../operations/task-view';
import type { ChangeReview } from '../../review/change-review';

/** What the user has chosen to see of an overview. */
export interface OverviewView {
  tab: 'now' | 'board' | 'graph';
  /** Empty for all. */
  project: string;
  /** How many rows or cards each list shows. */
  limit: number;
}

export type NowContent = Omit<Overview, 'needs'> & {
  needs: TaskView[];
  queue: TaskView[];
  timeline: Timeline | null;
  totals: Record<'needs' | 'queue' | 'problems' | 'acceptable', number>;
};

/** A plan of another layout. */
export interface PlanRow {
  id: string;
  title: string;
  look: Look;
  standing: string;
  remarks: string[];
  completion: Completion;
}

export interface OverviewPage {
  kind: 'overview';
  root: string;
  name: string;
  role: string;
  projects: string[];
  view: OverviewView;
  plans: PlanRow[];
  /** The root has only planning files. */
  isPlanningOnly: boolean;
  content: { tab: 'now'; now: NowContent } | { tab: 'board'; columns: Column[] } | { tab: 'graph'; graph: Graph };
}

export interface ReviewPage extends PlanReview {
  kind: 'review';
  /** The plan with its findings and comments in place, rendered with raw HTML off. */
  html: string;
  /** Which layers of confinement a run would have. */
  confinement: string;
}

export interface ChangesPage extends ChangeReview {
  kind: 'changes';
  canOpenResult: boolean;
  canRunAgain: boolean;
  /** Its result no longer merges, or fails its checks, since a task that it was built on was undone. */
  isStale: boolean;
}

export type ShownBlock = Block & { hasMore?: boolean };

export interface PanelPage extends Panel {
  kind: 'panel';
  blocks: ShownBlock[];
  request: PanelRequest;
  canGoBack: boolean;
}

export type Page = OverviewPage | ReviewPage | ChangesPage | PanelPage | { kind: 'gone'; message: string };

export interface ToPage {
  page: Page;
  trusted: boolean;
  translations: Record<string, string>;
}

export const PAGE_COMMANDS = [
  'accept',
  'acceptAll',
  'answer',
  'approve',
  'approveAndRun',
  'changeSetting',
  'copyPanel',
  'createInPlace',
  'createProject',
  'createTask',
  'discard',
  'draftPlan',
  'keepChanges',
  'leaveNote',
  'openPullRequest',
  'openResult',
  'openTask',
  'purgeTrashed',
  'removePanel',
  'renumberTasks',
  'requestChanges',
  'restoreChanges',
  'restoreTrashed',
  'retryWithHint',
  'reviewChanges',
  'reviewPlan',
  'revisePlan',
  'rewind',
  'run',
  'runQueue',
  'savePanel',
  'setStatus',
  'setUp',
  'showChanges',
  'showDetails',
  'showDiff',
  'showReport',
  'showTranscript',
  'stop',
  'switchRole',
  'takeOver',
  'undoStray',
] as const;

export interface PageCommand {
  type: 'command';
  command: (typeof PAGE_COMMANDS)[number];
  task?: string;
  plan?: string;
  project?: string;
  name?: string;
  status?: TaskStatus;
  request?: PanelRequest;
  digest?: string;
  allow?: string[];
  asked?: string;
  no?: boolean;
}

/** Asks the same webview to show something else. */
export type Navigation =
  { type: 'view'; view: OverviewView } | { type: 'panel'; request: PanelRequest } | { type: 'back' } | { type: 'more' };

export type FromPage =
  { type: 'ready' } | ({ type: 'open' } & Extract<Link, { file: string }>) | PageCommand | Navigation;
