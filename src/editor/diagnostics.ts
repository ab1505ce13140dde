/** Problems in any file of a root, and lint findings with their quick fixes for the plans that are open. */
import * as vscode from 'vscode';
import { applyEdit } from '../formats/plan-edits';
import type { LintLevel } from '../model/lint';
import { isOpen } from '../model/task';
import { lintPlan, type LintFinding } from '../operations/lint';
import { pathOf, smallestEdit } from './buffers';
import { PLAN_DOCUMENTS } from './language/selectors';
import { withoutIcons } from './plain-text';
import { uriOf } from './uris';
import type { Workspace } from './workspace';

const TYPING_PAUSE_MS = 250;
const SEVERITIES: Record<LintLevel, vscode.DiagnosticSeverity> = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  hint: vscode.DiagnosticSeverity.Information,
};

export function registerDiagnostics(workspace: Workspace): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('planManager');
  let timer: NodeJS.Timeout | undefined;

  /** Undefined for anything but the plan of an open task. */
  function findingsIn(document: vscode.TextDocument): LintFinding[] | undefined {
    const found = workspace.taskOfPlan(document);
    return found && isOpen(found.task) ? lintPlan(document.getText()) : undefined;
  }

  function update(): void {
    const linted = vscode.workspace.textDocuments.flatMap((document) => {
      const findings = findingsIn(document);
      return findings ? [{ document, findings }] : [];
    });
    const covered = new Set(linted.map(({ document }) => pathOf(document)));
    const problems = workspace.roots.flatMap((root) => root.problems).filter(({ file }) => !covered.has(file));
    collection.clear();
    // Entries for one file are merged.
    collection.set([
      ...problems.map(({ file, line, message, severity }): [vscode.Uri, vscode.Diagnostic[]] => [
        uriOf(file),
        [diagnosticOf({ line, message, level: severity, rule: 'format' })],
      ]),
      ...linted.map(({ document, findings }): [vscode.Uri, vscode.Diagnostic[]] => [
        document.uri,
        findings.map(diagnosticOf),
      ]),
    ]);
  }

  function updateSoon(document: vscode.TextDocument): void {
    if (!workspace.taskOfPlan(document)) return;
    clearTimeout(timer);
    timer = setTimeout(update, TYPING_PAUSE_MS);
  }

  function provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const here = (findingsIn(document) ?? []).filter(
      ({ line }) => line - 1 >= range.start.line && line - 1 <= range.end.line,
    );
    return here.flatMap((finding) => {
      if (!finding.fix) return [];
      const action = new vscode.CodeAction(withoutIcons(finding.fix.title), vscode.CodeActionKind.QuickFix);
      action.diagnostics = [diagnosticOf(finding)];
      action.edit = smallestEdit(document, applyEdit(document.getText(), finding.fix.edit));
      return [action];
    });
  }

  return vscode.Disposable.from(
    collection,
    workspace.onDidChange(update),
    vscode.workspace.onDidOpenTextDocument(updateSoon),
    vscode.workspace.onDidCloseTextDocument(updateSoon),
    vscode.workspace.onDidChangeTextDocument(({ document }) => updateSoon(document)),
    vscode.languages.registerCodeActionsProvider(
      PLAN_DOCUMENTS,
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    new vscode.Disposable(() => clearTimeout(timer)),
  );
}

function diagnosticOf({ line, message, level, rule }: LintFinding): vscode.Diagnostic {
  const diagnostic = new vscode.Diagnostic(
    new vscode.Range(line - 1, 0, line - 1, Number.MAX_SAFE_INTEGER),
    message,
    SEVERITIES[level],
  );
  diagnostic.source = 'Plan Manager';
  diagnostic.code = rule;
  return diagnostic;
}
