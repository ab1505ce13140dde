import * as vscode from 'vscode';
import { exists } from '../store/disk';
import { homeFile } from '../store/home';
import { WORK_DIR } from '../store/work-records';
import { notifyError } from './notify';
import type { Workspace } from './workspace';

/** Updates the run records after a root or a task directory was moved, and migrates those of an earlier version. */
export function registerRecordUpdates(workspace: Workspace): vscode.Disposable {
  /** The task directories of each root at its last check. File events are not used, since they can be lost. */
  const checkedDirectories = new Map<string, Set<string>>();

  async function updateChangedRoots(): Promise<void> {
    if (!vscode.workspace.isTrusted || !exists(homeFile(WORK_DIR))) return;
    for (const { dir, catalog } of workspace.roots) {
      const checked = checkedDirectories.get(dir);
      if (checked?.size === catalog.tasks.length && catalog.tasks.every((task) => checked.has(task.dir))) continue;
      checkedDirectories.set(dir, new Set(catalog.tasks.map((task) => task.dir)));
      const { needsRecordUpdate, updateRecords } = await import('../operations/recovery');
      // The cached catalog answers this without reading a large root again.
      if (!needsRecordUpdate(catalog)) continue;
      await updateRecords({ root: dir, actor: 'person' });
      await workspace.refresh();
    }
  }

  return workspace.onDidChange(() => updateChangedRoots().catch(notifyError));
}
