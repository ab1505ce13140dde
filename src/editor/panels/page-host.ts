import { t } from '@vscode/l10n';
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Refusal } from '../../model/problem';
import { translations } from '../../store/language';
import { notifyError } from '../notify';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { PAGE_COMMANDS, type FromPage, type Navigation, type Page, type ToPage } from './messages';
import type { PageSource } from './sources';

/** One webview. Its page is sent again whenever the disk changes, and the browser side patches what differs. */
export class PageHost implements vscode.Disposable {
  readonly panel: vscode.WebviewPanel;
  private lastSent = '';
  /** A page whose building was overtaken by a later one's is dropped. */
  private sendings = 0;
  private isDisposed = false;
  private readonly redraw = (): void => void this.send().catch(notifyError);

  constructor(
    extensionUri: vscode.Uri,
    private readonly workspace: Workspace,
    private readonly root: string,
    private readonly source: PageSource,
  ) {
    const dist = vscode.Uri.joinPath(extensionUri, 'dist');
    this.panel = vscode.window.createWebviewPanel('planManager.page', 'Plan Manager', vscode.ViewColumn.Active, {
      enableScripts: true,
      enableForms: false,
      enableFindWidget: true,
      localResourceRoots: [dist],
    });
    this.panel.iconPath = new vscode.ThemeIcon('checklist');
    this.panel.webview.html = shellOf(this.panel.webview, dist, workspace.language);
    const listeners = vscode.Disposable.from(
      this.panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message).catch(notifyError)),
      workspace.onDidChange(this.redraw),
    );
    this.panel.onDidDispose(() => {
      this.isDisposed = true;
      listeners.dispose();
    });
  }

  dispose(): void {
    this.panel.dispose();
  }

  navigate(to: Navigation): void {
    this.source.navigate?.(to);
    this.redraw();
  }

  private get isShown(): boolean {
    return !this.isDisposed && this.panel.visible;
  }

  private async build(): Promise<{ title: string; page: Page }> {
    try {
      const root = this.workspace.rootAt(this.root);
      if (!root) throw new Refusal(t('The folder {0} does not exist.', this.root));
      return await this.source.build(root, this.redraw);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { title: 'Plan Manager', page: { kind: 'gone', message: error.message } };
    }
  }

  private async send(): Promise<void> {
    const sending = ++this.sendings;
    const isWanted = (): boolean => this.isShown && sending === this.sendings;
    // In a turn of its own, since the page of a large root takes a while to build.
    await nextTurn();
    const built = isWanted() ? await this.build() : undefined;
    if (!built || !isWanted()) return;
    this.panel.title = built.title;
    const message: ToPage = { page: built.page, trusted: vscode.workspace.isTrusted, translations: translations() };
    const text = JSON.stringify(message);
    if (text === this.lastSent) return;
    this.lastSent = text;
    await this.panel.webview.postMessage(message);
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.type === 'ready') {
      this.lastSent = '';
      await this.send();
    } else if (message.type === 'open') {
      await openFile(message.file, message.line);
    } else if (message.type !== 'command') {
      this.navigate(message);
    } else if (PAGE_COMMANDS.includes(message.command)) {
      await vscode.commands.executeCommand(`planManager.${message.command}`, { ...message, root: this.root });
    }
  }
}

function shellOf(webview: vscode.Webview, dist: vscode.Uri, language: string): string {
  const nonce = randomUUID();
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="${language}">
<head>
<meta charset="UTF-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Plan Manager</title>
<link rel="stylesheet" href="${asset('webview.css')}">
</head>
<body><main></main><script nonce="${nonce}" src="${asset('webview.js')}"></script></body>
</html>`;
}
