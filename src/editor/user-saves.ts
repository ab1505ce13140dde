import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { listLiveLeases } from '../execution/lease';
import { isWithin } from '../model/paths';
import type { Task } from '../model/task';
import { Catalog } from '../store/catalog';
import { realPath, statOf } from '../store/disk';
import { recordOwnWrites, type SavedEntries } from '../store/own-writes';
import { orProblem } from '../store/scan';
import { MAX_STORED_BYTES } from '../worktrees/audit';
import { describeFile, DirectStore, type Content } from '../worktrees/direct-store';
import type { Workspace } from './workspace';

/** Null for a missing file, and undefined for one that is unreadable or too large to store. */
type FileContent = Content | null | undefined;

interface PendingSave {
  stores: DirectStore[];
  before: FileContent;
  documentVersion: number;
  attemptCount: number;
}

/** Tells a run's audit what the user changed here, so that it is not taken for the agent's doing. */
export function registerUserSaves(workspace: Workspace): vscode.Disposable {
  const pendingSaves = new Map<string, PendingSave>();
  /** The audit needs the saves in the order in which they were made. */
  let queue = Promise.resolve();

  /** Read from disk, since a run may have started after the window last read its root. */
  function listRunningTasks(): { catalog: Catalog; task: Task }[] {
    return workspace.roots.flatMap((root) => {
      const catalog = new Catalog(root.dir);
      return root.catalog.projects
        .flatMap(
          ({ dir }) =>
            orProblem([], () => listLiveLeases(dir).flatMap(({ task }) => catalog.matchingTasks(task))) ?? [],
        )
        .map((task) => ({ catalog, task }));
    });
  }

  /** Returns the store of each running task whose audit can cover `path`. */
  function listStores(path: string): DirectStore[] {
    return listRunningTasks()
      .filter(({ catalog, task }) => catalog.workOf(task).isolation !== 'worktree' || isWithin(task.dir, path))
      .map(({ catalog, task }) => DirectStore.forTask(catalog, task));
  }

  function recordChanges(uris: readonly vscode.Uri[]): void {
    const local = uris.filter(({ scheme }) => scheme === 'file');
    if (local.length > 0 && listRunningTasks().length > 0)
      recordOwnWrites(local.map(({ fsPath }) => ({ path: realPath(fsPath), kind: 'user' })));
  }

  function beginSave({ uri, version }: vscode.TextDocument): void {
    // An earlier attempt that failed or was cancelled has left a `saving` entry, which this save closes too.
    const attemptCount = (pendingSaves.get(uri.fsPath)?.attemptCount ?? 0) + 1;
    pendingSaves.delete(uri.fsPath);
    // Storing the content runs git.
    if (uri.scheme !== 'file' || !vscode.workspace.isTrusted) return;
    const path = realPath(uri.fsPath);
    const stores = listStores(path);
    if (stores.length === 0) return;
    // VS Code writes the file only after this returns. From here on, an audit waits for the record of the save.
    recordOwnWrites([{ path, kind: 'saving' }]);
    pendingSaves.set(uri.fsPath, { stores, before: readContent(path), documentVersion: version, attemptCount });
  }

  function finishSave(document: vscode.TextDocument): void {
    const { uri } = document;
    const pending = pendingSaves.get(uri.fsPath);
    pendingSaves.delete(uri.fsPath);
    if (!pending) {
      recordChanges([uri]);
      return;
    }
    const path = realPath(uri.fsPath);
    // The agent may already have changed the file again, so the document's text is used where it is what was written.
    const isTextExact = document.version === pending.documentVersion && document.encoding === 'utf8';
    const after = readContent(path, isTextExact ? document.getText() : undefined);
    queue = queue.then(async () => {
      // Without the entries, the audit attributes the whole change of the file to the user.
      const saved = await storeSave(pending.stores, pending.before, after).catch(() => undefined);
      recordOwnWrites(
        Array.from({ length: pending.attemptCount }, (_, index) => ({
          path,
          kind: 'user',
          saved: index === 0 ? saved : undefined,
        })),
      );
    });
  }

  return vscode.Disposable.from(
    vscode.workspace.onWillSaveTextDocument(({ document }) => beginSave(document)),
    vscode.workspace.onDidSaveTextDocument(finishSave),
    vscode.workspace.onDidCreateFiles(({ files }) => recordChanges(files)),
    vscode.workspace.onDidDeleteFiles(({ files }) => recordChanges(files)),
    vscode.workspace.onDidRenameFiles(({ files }) =>
      recordChanges(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri])),
    ),
  );
}

/** Synchronous, since the next write replaces the content. `text` is used in place of the file's bytes. */
function readContent(path: string, text?: string): FileContent {
  if ((statOf(path)?.size ?? 0) > MAX_STORED_BYTES) return undefined;
  try {
    const content = describeFile(path);
    return content && { ...content, data: text === undefined ? readFileSync(path) : Buffer.from(text) };
  } catch {
    return undefined;
  }
}

/** With the content before and after, the audit can tell the user's lines from the agent's in one file. */
async function storeSave(
  stores: DirectStore[],
  before: FileContent,
  after: FileContent,
): Promise<SavedEntries | undefined> {
  if (before === undefined || after === undefined) return undefined;
  const [entries] = await Promise.all(stores.map((store) => store.storeContents([before, after])));
  return entries && [entries[0] ?? null, entries[1] ?? null];
}
