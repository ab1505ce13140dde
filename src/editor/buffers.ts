import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { Refusal } from '../model/problem';
import { realPath } from '../store/disk';
import type { Buffers } from '../store/files';

export function pathOf(document: vscode.TextDocument): string | undefined {
  return document.uri.scheme === 'file' ? realPath(document.uri.fsPath) : undefined;
}

/** The documents with unsaved changes. One without any is simply reloaded by VS Code when its file changes. */
export function unsavedBuffers(): Buffers {
  const documents = new Map(
    vscode.workspace.textDocuments
      .filter((document) => document.isDirty)
      .map((document) => [pathOf(document), document]),
  );
  return {
    read: (path) => documents.get(path)?.getText(),
    async write(path, text) {
      const document = documents.get(path);
      const isWritten =
        document && (await vscode.workspace.applyEdit(smallestEdit(document, text))) && (await document.save());
      if (!isWritten) throw new Refusal(t('{0} has unsaved changes, and could not be saved.', path));
    },
  };
}

/** Replaces only what differs, so that the cursor stays where it is. */
export function smallestEdit(document: vscode.TextDocument, after: string): vscode.WorkspaceEdit {
  const before = document.getText();
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let kept = 0;
  while (kept < shorter - start && before.at(-1 - kept) === after.at(-1 - kept)) kept++;
  const range = new vscode.Range(document.positionAt(start), document.positionAt(before.length - kept));
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, range, after.slice(start, after.length - kept));
  return edit;
}
