import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { hasPlanningFiles } from '../../store/layouts/discovery';
import { isPlanningOnly } from '../../store/roots';
import { notifyError } from '../notify';
import type { RootView } from '../root-view';
import type { Workspace } from '../workspace';
import { dragAndDrop } from './drag-and-drop';
import { contentsOf, rootNode } from './group-nodes';
import type { Node } from './node';
import { Rows } from './rows';
import type { ViewOptions } from './view-options';

export function registerTree(workspace: Workspace, options: ViewOptions): vscode.Disposable {
  const rows = new Rows();

  async function topLevel(hasPlanning: boolean): Promise<Node[]> {
    const planning = hasPlanning && (await import('./plan-nodes'));
    const rowsOf = (root: RootView): Node[] => [
      ...contentsOf(root, options),
      ...(planning ? planning.planningNodes(root, options.filter) : []),
    ];
    const [only, ...others] = workspace.roots;
    return only && others.length === 0
      ? rowsOf(only)
      : workspace.roots.map((root) => rootNode(root, () => rowsOf(root)));
  }

  const view = vscode.window.createTreeView<Node>('planManager.tasks', {
    canSelectMany: true,
    manageCheckboxStateManually: true,
    dragAndDropController: dragAndDrop,
    treeDataProvider: rows,
  });

  function update(): void {
    const { roots, failure } = workspace;
    const hasPlanning = roots.some(({ catalog }) => hasPlanningFiles(catalog));
    topLevel(hasPlanning).then((top) => rows.show(top), notifyError);
    const needs = roots.reduce(
      (sum, { overview }) =>
        sum + overview.needs.length + overview.problems.filter((problem) => problem.severity === 'error').length,
      0,
    );
    view.badge = { value: needs, tooltip: t('Needs you: {0}', needs) };
    view.title = (roots.length === 1 && roots[0]?.name) || t('Tasks');
    const planningOnly = roots.length > 0 && roots.every(({ dir }) => isPlanningOnly(dir));
    void vscode.commands.executeCommand('setContext', 'planManager.planningOnly', planningOnly);
    void vscode.commands.executeCommand('setContext', 'planManager.planning', hasPlanning);
    const message = failure ?? noticeFor(roots, options.filter, planningOnly);
    // Setting it counts as a change, and VS Code holds the next one back for 200 ms.
    if ((message ?? '') !== (view.message ?? '')) view.message = message;
  }

  const ticks = view.onDidChangeCheckboxState(async ({ items }) => {
    for (const [{ root, plan, part }, state] of items) {
      const no = state === vscode.TreeItemCheckboxState.Unchecked;
      await vscode.commands.executeCommand('planManager.setBox', { root, plan, part, no });
    }
    // A box that could not be set must not stay as it was clicked.
    rows.redraw(items.map(([node]) => node));
  });

  return vscode.Disposable.from(view, rows, ticks, workspace.onDidChange(update), options.onDidChange(update));
}

function noticeFor(roots: readonly RootView[], filter: string, planningOnly: boolean): string | undefined {
  if (filter) return t('Filter: {0}', filter);
  if (planningOnly) return t('Progress is agent-reported: nothing here was checked.');
  const elsewhere = roots.find((root) => root.found.source === 'config');
  return elsewhere && t('This folder is not set up. Showing the root from your config: {0}', elsewhere.dir);
}
