/** Hover and go-to for the id of a task. */
import { join } from 'node:path';
import * as vscode from 'vscode';
import { TASK_FILE } from '../../model/paths';
import type { Task } from '../../model/task';
import { viewTask } from '../../operations/task-view';
import { pathOf } from '../buffers';
import { tooltipOf } from '../plain-text';
import type { RootView } from '../root-view';
import { uriOf } from '../uris';
import type { Workspace } from '../workspace';

// Chinese puts no space before an id, so a Latin prefix is tried before one in any script.
const ID_PATTERNS = [/[A-Za-z0-9]+-\d+/g, /[\p{L}\p{N}]{1,3}-\d+/gu];

function tasksAt(
  workspace: Workspace,
  document: vscode.TextDocument,
  at: vscode.Position,
): { root: RootView; tasks: Task[] } | undefined {
  const root = workspace.rootHolding(pathOf(document) ?? '');
  const line = document.lineAt(at).text;
  const ids = ID_PATTERNS.flatMap((pattern) => [...line.matchAll(pattern)]).filter(
    ({ 0: id, index }) => index <= at.character && at.character <= index + id.length,
  );
  const tasks = root && ids.map(({ 0: id }) => root.catalog.index.resolve(id)).find((found) => found.length > 0);
  return root && tasks && { root, tasks };
}

export function hoverAt(
  workspace: Workspace,
  document: vscode.TextDocument,
  at: vscode.Position,
): vscode.Hover | undefined {
  const found = tasksAt(workspace, document, at);
  const cards = found?.tasks.map((task) => {
    const { headline, holds } = viewTask(found.root.catalog, task);
    return tooltipOf(
      `${task.id} ${task.title}`,
      `${task.project} · ${headline} · ${task.priority}`,
      ...holds,
      task.description,
    );
  });
  return cards && new vscode.Hover(cards);
}

export function definitionsAt(
  workspace: Workspace,
  document: vscode.TextDocument,
  at: vscode.Position,
): vscode.Location[] {
  const tasks = tasksAt(workspace, document, at)?.tasks ?? [];
  return tasks.map((task) => new vscode.Location(uriOf(join(task.dir, TASK_FILE)), new vscode.Position(0, 0)));
}
