/** Commands that show something, or change how it is shown. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { statusLabel, TASK_STATUSES } from '../../model/task';
import { panelAsMarkdown } from '../../operations/panels/markdown';
import { removePanel, savePanel, settledPanel } from '../../operations/panels/operations';
import type { PanelRequest } from '../../operations/panels/panel';
import { builtInPanels, panelAt } from '../../operations/panels/registry';
import { readSavedPanels } from '../../operations/panels/saved';
import { pathOf } from '../buffers';
import type { OverviewView } from '../panels/messages';
import type { Panels } from '../panels/panels';
import type { RootView } from '../root-view';
import { showSearch } from '../search';
import type { ViewOptions } from '../tree/view-options';
import type { Workspace } from '../workspace';
import { act } from './act';
import { askFor } from './questions';
import type { Commands } from './register';
import { pick, projectOf, rootOf, taskOf, type Target } from './targets';

export function viewCommands(workspace: Workspace, panels: Panels, options: ViewOptions): Commands {
  const overview = (tab: OverviewView['tab']) => async (target: Target) => {
    panels.showOverview(await rootOf(workspace, target), tab, target.project);
  };
  const panel = (name: string) => async (target: Target) => {
    panels.showPanel(await rootOf(workspace, target), { name, project: target.project });
  };

  async function pickPanel(root: RootView): Promise<PanelRequest> {
    const builtIn = builtInPanels();
    const name = await pick(t('Which panel?'), [
      ...[...readSavedPanels(root.catalog.files).saved].map(([value, { title }]) => ({
        value,
        label: title || value,
        description: value,
      })),
      ...[...builtIn].map(([value, { title }]) => ({ value, label: title, description: value })),
    ]);
    const about = builtIn.get(name)?.about;
    if (about === 'task')
      return { name, target: (await taskOf(workspace, {}, (_task, view) => view.dir === root.dir)).task.dir };
    if (about === 'project') return { name, target: (await projectOf(workspace, { root: root.dir })).project.name };
    if (name !== 'tasks') return { name };
    const statuses = TASK_STATUSES.map((value) => ({ value, label: statusLabel(value) }));
    return { name, status: await pick(t('Status'), [{ value: undefined, label: t('All') }, ...statuses]) };
  }

  return {
    showOverview: overview('now'),
    showBoard: overview('board'),
    showGraph: overview('graph'),
    showTrash: panel('trash'),
    showRemotes: panel('github-status'),
    doctor: panel('health'),
    search: () => showSearch(workspace),

    async showPanel(target) {
      const root = await rootOf(workspace, target);
      panels.showPanel(root, target.request ?? (await pickPanel(root)));
    },

    /** The panel of the row that was clicked, or else of wherever the open file is. */
    async showDetails(target) {
      const document = vscode.window.activeTextEditor?.document;
      const open = (document && pathOf(document)) ?? '';
      const root =
        (target.root === undefined ? workspace.rootHolding(open) : undefined) ?? (await rootOf(workspace, target));
      if (target.plan !== undefined) panels.showPanel(root, { name: 'planning', target: target.plan });
      else if (target.project !== undefined) panels.showPanel(root, { name: 'project', target: target.project });
      else panels.showPanel(root, panelAt(root.catalog, target.task ?? open));
    },

    async copyPanel(target) {
      const root = await rootOf(workspace, target);
      const { catalog } = root;
      const request = target.request ?? (await pickPanel(root));
      const built = await settledPanel(catalog, request, vscode.workspace.isTrusted);
      await vscode.env.clipboard.writeText(panelAsMarkdown(built));
    },

    async savePanel(target) {
      const root = await rootOf(workspace, target);
      const { name: shown, ...filters } = target.request ?? (await pickPanel(root));
      await act(savePanel, root.dir, {
        ...filters,
        panel: shown,
        name: await askFor(savePanel, 'name', savePanel.describe()),
      });
    },

    async removePanel(target) {
      const root = await rootOf(workspace, target);
      const choices = [...readSavedPanels(root.catalog.files).saved.keys()].map((value) => ({ value, label: value }));
      await act(removePanel, root.dir, { name: target.name ?? (await pick(t('Which panel?'), choices)) });
    },

    async filter() {
      const before = options.filter;
      const prompt = t("Words in a task's id, title, project, status or priority; or overdue");
      // The tree follows as the user types.
      const validateInput = (text: string): undefined => {
        options.filterBy(text);
      };
      options.filterBy((await vscode.window.showInputBox({ prompt, value: before, validateInput })) ?? before);
    },

    clearFilter: () => options.filterBy(''),
    groupByStatus: () => options.groupBy('status'),
    groupByProject: () => options.groupBy('project'),
    // Every command ends by reading the disk again.
    refresh: () => undefined,
  };
}
