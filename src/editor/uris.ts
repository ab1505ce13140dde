import * as vscode from 'vscode';
import { isWithin, segmentsBelow } from '../model/paths';
import { realPath } from '../store/disk';
import { pathOf } from './buffers';

/** The address by which this window knows a real path, so that a file behind a link does not open twice. */
export function uriOf(path: string): vscode.Uri {
  const open = vscode.workspace.textDocuments.find((document) => pathOf(document) === path);
  if (open) return open.uri;
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const real = realPath(uri.fsPath);
    if (isWithin(real, path)) return vscode.Uri.joinPath(uri, ...segmentsBelow(real, path));
  }
  return vscode.Uri.file(path);
}

export async function openFile(path: string, line?: number): Promise<void> {
  const selection = line === undefined ? undefined : new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.commands.executeCommand('vscode.open', uriOf(path), { selection });
}
