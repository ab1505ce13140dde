import type * as vscode from 'vscode';
import type { Task } from '../../model/task';
import type { PanelRequest } from '../../operations/panels/panel';
import type { RootView } from '../root-view';
import type { Workspace } from '../workspace';
import type { OverviewView } from './messages';
import { PageHost } from './page-host';
import { changesSource, FIRST_LIMIT, OverviewSource, PanelSource, reviewSource, type PageSource } from './sources';

/** The open webviews: for each root at most one overview and one panel, and for each task its two reviews. */
export class Panels implements vscode.Disposable {
  private readonly open = new Map<string, PageHost>();

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly workspace: Workspace,
  ) {}

  showOverview(root: RootView, tab: OverviewView['tab'], project = ''): void {
    this.show(root, 'overview', () => new OverviewSource()).navigate({
      type: 'view',
      view: { tab, project, limit: FIRST_LIMIT },
    });
  }

  showPanel(root: RootView, request: PanelRequest): void {
    this.show(root, 'panel', () => new PanelSource()).navigate({ type: 'panel', request });
  }

  showReview(root: RootView, task: Task): void {
    this.show(root, `review ${task.dir}`, () => reviewSource(task.dir));
  }

  showChanges(root: RootView, task: Task): void {
    this.show(root, `changes ${task.dir}`, () => changesSource(task.dir));
  }

  dispose(): void {
    for (const host of this.open.values()) host.dispose();
  }

  private show(root: RootView, name: string, createSource: () => PageSource): PageHost {
    const key = JSON.stringify([root.dir, name]);
    let host = this.open.get(key);
    if (!host) {
      this.open.set(key, (host = new PageHost(this.extensionUri, this.workspace, root.dir, createSource())));
      host.panel.onDidDispose(() => this.open.delete(key));
    }
    host.panel.reveal();
    return host;
  }
}
