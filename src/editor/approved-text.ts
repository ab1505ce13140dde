/** Serves a plan as it was approved, for the left side of the "changed since approval" diff. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { withMarksOf } from '../formats/plan-file';
import type { Task } from '../model/task';
import { planFileOf } from '../store/task-plan';
import type { RootView, TaskRef } from './root-view';
import { uriOf } from './uris';
import type { Workspace } from './workspace';

const SCHEME = 'plan-manager-approved';

export function registerApprovedText(workspace: Workspace): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  return vscode.Disposable.from(
    changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent(uri) {
        const found = workspace.find(JSON.parse(uri.query) as TaskRef);
        const current = found?.root.catalog.planOf(found.task);
        return current?.approval ? withMarksOf(current.approval.text, current.plan) : '';
      },
    }),
    workspace.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) changed.fire(uri);
    }),
  );
}

export async function showChangesSinceApproval(root: RootView, task: Task): Promise<void> {
  const approved = vscode.Uri.from({ scheme: SCHEME, path: '/plan.md', query: JSON.stringify(root.refTo(task)) });
  await vscode.commands.executeCommand(
    'vscode.diff',
    approved,
    uriOf(planFileOf(task)),
    t('{0}: changed since approval', task.id),
  );
}
