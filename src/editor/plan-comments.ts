/** Shows a task's `comments.json` as comment threads on its plan. The file is the truth; threads only mirror it. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { PlanComment } from '../formats/comments-file';
import { orProblem } from '../store/scan';
import { readComments } from '../store/task-papers';
import type { TaskRef } from './root-view';
import type { Workspace } from './workspace';

export interface ShownComment extends vscode.Comment {
  ref: TaskRef;
  id: number;
}

export class PlanComments implements vscode.Disposable {
  private readonly controller = vscode.comments.createCommentController('planManager', 'Plan Manager');
  /** By document and line. */
  private readonly threads = new Map<string, { thread: vscode.CommentThread; shown: string }>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly workspace: Workspace) {
    this.controller.commentingRangeProvider = {
      provideCommentingRanges: (document) =>
        vscode.workspace.isTrusted && workspace.taskOfPlan(document)
          ? [new vscode.Range(0, 0, document.lineCount - 1, 0)]
          : [],
    };
    this.subscriptions = vscode.Disposable.from(
      this.controller,
      workspace.onDidChange(() => this.mirror()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.mirror()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private mirror(): void {
    const stale = new Set(this.threads.keys());
    for (const { document } of vscode.window.visibleTextEditors) {
      const found = this.workspace.taskOfPlan(document);
      if (!found) continue;
      const comments =
        orProblem([], () => readComments(found.root.catalog.files, found.task, document.getText())) ?? [];
      for (const line of new Set(comments.map((comment) => comment.line))) {
        const key = `${line} ${document.uri.toString()}`;
        stale.delete(key);
        this.show(
          key,
          document.uri,
          line,
          comments.filter((comment) => comment.line === line),
          found.root.refTo(found.task),
        );
      }
    }
    for (const key of stale) {
      this.threads.get(key)?.thread.dispose();
      this.threads.delete(key);
    }
  }

  private show(key: string, uri: vscode.Uri, line: number, comments: PlanComment[], ref: TaskRef): void {
    const known = this.threads.get(key);
    const shown = JSON.stringify(comments);
    if (known?.shown === shown) return;
    const thread =
      known?.thread ?? this.controller.createCommentThread(uri, new vscode.Range(line - 1, 0, line - 1, 0), []);
    if (!known) thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    thread.label = comments.some((comment) => comment.outdated)
      ? t('The line that this was written on has changed.')
      : t('Comments');
    thread.canReply = vscode.workspace.isTrusted;
    // A plain string is shown as text, where a MarkdownString would be rendered.
    thread.comments = comments.map(({ id, text, at }): ShownComment => ({
      ref,
      id,
      body: text,
      mode: vscode.CommentMode.Preview,
      author: { name: t('Note') },
      timestamp: Number.isNaN(Date.parse(at)) ? undefined : new Date(at),
    }));
    this.threads.set(key, { thread, shown });
  }
}
