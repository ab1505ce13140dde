/** Markdown that is only to be read. It opens as source, where nothing in it can become a link to a command. */
import * as vscode from 'vscode';
import { visible } from '../model/text';

const SCHEME = 'plan-manager-text';
const texts = new Map<string, string>();
const changed = new vscode.EventEmitter<vscode.Uri>();

export function registerShownTexts(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    onDidChange: changed.event,
    provideTextDocumentContent: ({ path }) => texts.get(path) ?? '',
  });
}

/** It replaces the text that had this title. */
export async function showText(title: string, text: string): Promise<void> {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title.replaceAll('/', ' ')}.md` });
  texts.set(uri.path, visible(text));
  changed.fire(uri);
  await vscode.window.showTextDocument(uri);
}
