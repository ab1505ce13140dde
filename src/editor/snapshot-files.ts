/** Serves files from the snapshot stores, for the multi-file diff of a task's changes. */
import { t } from '@vscode/l10n';
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { isWithin } from '../model/paths';
import type { Task } from '../model/task';
import { ObjectStore } from '../platform/object-store';
import { exists } from '../store/disk';
import { homeFile } from '../store/home';
import { WORK_DIR } from '../store/work-records';
import type { RootView } from './root-view';

const SCHEME = 'plan-manager-snapshot';

export function registerSnapshotFiles(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    async provideTextDocumentContent({ query }) {
      const [store, id] = JSON.parse(query) as [string, string];
      // Any page can link to such an address.
      const isOurs = isWithin(homeFile(WORK_DIR), resolve(store)) && exists(store) && /^[0-9a-f]+$/.test(id);
      const bytes =
        isOurs && vscode.workspace.isTrusted ? (await ObjectStore.open(store).readBlobs([id])).get(id) : undefined;
      return bytes && !bytes.includes(0) ? bytes.toString() : t('(not shown: binary, or too large)');
    },
  });
}

export async function showTaskDiff({ catalog }: RootView, task: Task): Promise<void> {
  const { listFileChanges } = await import('../review/change-review');
  const changes = (await listFileChanges(catalog, task, false)).filter(({ reverted }) => !reverted);
  const files = changes.map(({ path, name, store, before, after }) => [
    vscode.Uri.file(path),
    ...[before, after].map((id) =>
      id === null
        ? undefined
        : vscode.Uri.from({ scheme: SCHEME, path: `/${name.replace(/^\/+/, '')}`, query: JSON.stringify([store, id]) }),
    ),
  ]);
  await vscode.commands.executeCommand('vscode.changes', t('Changes of {0}', task.id), files);
}
