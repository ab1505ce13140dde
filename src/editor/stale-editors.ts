import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { withPlainLineEnds } from '../formats/lines';
import { readText } from '../store/disk';
import { planEntriesOf } from '../store/layouts/discovery';
import { orProblem } from '../store/scan';
import { pathOf } from './buffers';
import type { Workspace } from './workspace';

// Time for VS Code to reload the document by itself, as it usually does.
const GRACE_MS = 300;

/**
 * Where VS Code misses file events, as it does in new folders on Linux, an open plan would never show its ticks.
 * This reloads the plan or task file in front, alone or in a diff.
 */
export function registerStaleEditorReload(workspace: Workspace): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;

  function reloadIfStale(): void {
    timer = undefined;
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const shown =
      input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText && input.uri;
    const { textDocuments } = vscode.workspace;
    // Reverting acts on a selection in Open Editors if there is one, so it waits until nothing could be lost.
    if (!shown || textDocuments.some((document) => document.isDirty)) return;
    const document = textDocuments.find(({ uri }) => uri.toString() === shown.toString());
    const path = document && pathOf(document);
    const root = path === undefined ? undefined : workspace.rootHolding(path);
    if (!document || path === undefined || !root) return;
    if (!root.taskAt(dirname(path)) && !planEntriesOf(root.catalog).some(({ file }) => file === path)) return;
    const saved = orProblem([], () => readText(path));
    if (saved !== undefined && withPlainLineEnds(saved) !== withPlainLineEnds(document.getText())) {
      void vscode.commands.executeCommand('workbench.action.files.revert');
    }
  }

  const soon = (): void => {
    timer ??= setTimeout(reloadIfStale, GRACE_MS);
  };
  return vscode.Disposable.from(
    workspace.onDidChange(soon),
    vscode.window.onDidChangeActiveTextEditor(soon),
    new vscode.Disposable(() => clearTimeout(timer)),
  );
}
