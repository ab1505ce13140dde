import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { isWithin, shownFrom } from '../model/paths';
import { aFew } from '../model/text';
import { strayEdits, type StrayEdit } from '../operations/isolation';
import { exists, realPath } from '../store/disk';
import { notify } from './notify';
import type { RootView } from './root-view';
import { openFile } from './uris';
import type { Workspace } from './workspace';

const BATCH_MS = 700;
const MAX_NAMED_FILES = 3;
const SETTING = 'warnOutsideScope';

export function registerIsolationWarnings(workspace: Workspace): vscode.Disposable {
  /** Each changed path, and whether its first event was its creation. */
  const batch = new Map<string, boolean>();
  const warned = new Set<string>();
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    timer = undefined;
    // What came and went within the batch was some program's temporary file.
    const changed = [...batch].filter(([path, created]) => !created || exists(path)).map(([path]) => path);
    batch.clear();
    const executing = workspace.roots.filter((root) => root.role === 'executor' && root.overview.active.length > 0);
    if (executing.length === 0) warned.clear();
    for (const root of executing) {
      const news = strayEdits(root.catalog, [...new Set(changed.map((path) => realPath(path)))]).filter((edit) => {
        const key = JSON.stringify([edit.path, edit.tasks.map((task) => task.dir)]);
        return !warned.has(key) && warned.add(key);
      });
      if (news.length > 0) warn(root, news);
    }
  }

  return vscode.Disposable.from(
    workspace.disk.onDidChange(({ path, created }) => {
      if (!vscode.workspace.getConfiguration('planManager').get(SETTING)) return;
      if (!batch.has(path)) batch.set(path, created);
      timer ??= setTimeout(flush, BATCH_MS);
    }),
    new vscode.Disposable(() => clearTimeout(timer)),
  );
}

function formatEditPath({ catalog, dir }: RootView, { path, tasks }: StrayEdit): string {
  const worktree = tasks
    .map((task) => catalog.workOf(task).worktree)
    .find((one) => one && isWithin(one.directory, path));
  return worktree ? t('{0} (in the worktree)', shownFrom(worktree.directory, path)) : shownFrom(dir, path);
}

function warn(root: RootView, edits: StrayEdit[]): void {
  const files = aFew(
    edits.map((edit) => formatEditPath(root, edit)),
    MAX_NAMED_FILES,
  );
  const tasks = [...new Set(edits.flatMap((edit) => edit.tasks.map((task) => task.id)))].join(', ');
  const openable = edits.find(({ path }) => exists(path));
  notify('warning', t('Changed outside the write scope of {0}: {1}', tasks, files), {
    ...(openable && { [t('Open File')]: () => openFile(openable.path) }),
    [t('Do Not Show Again')]: () => vscode.workspace.getConfiguration('planManager').update(SETTING, false, true),
  });
}
