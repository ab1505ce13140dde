import { basename } from 'node:path';
import * as vscode from 'vscode';
import { isEclipseProject } from '../../formats/project-file';
import { PROJECT_FILE } from '../../model/paths';
import type { Workspace } from '../workspace';
import { completionsAt } from './completion';
import { RECORD_DOCUMENTS, PLAN_DOCUMENTS, RECORD_LANGUAGE } from './selectors';
import { definitionsAt, hoverAt } from './task-references';

export function registerLanguage(workspace: Workspace): vscode.Disposable {
  const documents = [RECORD_DOCUMENTS, PLAN_DOCUMENTS];
  vscode.workspace.textDocuments.forEach(claimProjectFile);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(claimProjectFile),
    vscode.languages.registerCompletionItemProvider(
      documents,
      { provideCompletionItems: (document, at) => completionsAt(workspace, document, at) },
      ' ',
      '[',
      '-',
    ),
    vscode.languages.registerHoverProvider(documents, {
      provideHover: (document, at) => hoverAt(workspace, document, at),
    }),
    vscode.languages.registerDefinitionProvider(documents, {
      provideDefinition: (document, at) => definitionsAt(workspace, document, at),
    }),
  );
}

/** By content, not by name, so that Eclipse's `.project` stays XML. */
function claimProjectFile(document: vscode.TextDocument): void {
  const isUnclaimed = basename(document.fileName) === PROJECT_FILE && document.languageId !== RECORD_LANGUAGE;
  if (isUnclaimed && !isEclipseProject(document.getText()))
    void vscode.languages.setTextDocumentLanguage(document, RECORD_LANGUAGE);
}
