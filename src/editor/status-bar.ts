import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { roleLabel } from '../model/roles';
import { isPlanningOnly } from '../store/roots';
import { tooltipOf, withoutIcons } from './plain-text';
import type { Workspace } from './workspace';

export function registerStatusBar(workspace: Workspace): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('role', vscode.StatusBarAlignment.Left);
  item.name = 'Plan Manager';
  item.command = 'planManager.switchRole';

  function update(): void {
    // Where nothing can run, a role means nothing.
    const roots = workspace.roots.filter(({ dir }) => !isPlanningOnly(dir));
    if (roots.length === 0) {
      item.hide();
      return;
    }
    const running = roots.flatMap((root) => root.overview.active.filter((task) => task.run));
    const roles = [...new Set(roots.map((root) => roleLabel(root.role)))].join(' / ');
    const [first] = running;
    const icon = first ? 'sync~spin' : roots.some((root) => root.role === 'executor') ? 'play-circle' : 'telescope';
    const work = first ? ` · ${first.id} ${first.headline}${running.length > 1 ? ` +${running.length - 1}` : ''}` : '';
    item.text = `$(${icon}) ${withoutIcons(roles + work)}`;
    item.tooltip = tooltipOf(
      'Plan Manager',
      ...roots.map((root) => `${roleLabel(root.role)}: ${root.dir}`),
      ...running.map(
        (task) =>
          `${task.id} ${task.title}: ${task.headline} (${task.run?.sandboxed ? t('sandboxed') : t('no sandbox')}, ${(task.run?.usd ?? 0).toFixed(2)} USD)`,
      ),
      t('Click to switch role.'),
    );
    item.show();
  }

  return vscode.Disposable.from(item, workspace.onDidChange(update));
}
