import { watch, type FSWatcher } from 'node:fs';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { isWithin } from '../model/paths';
import { isAlwaysScratch } from '../model/scratch';
import { listFolder, statOf } from '../store/disk';
import { orProblem } from '../store/scan';

export interface DiskEvent {
  path: string;
  created: boolean;
}

// Each takes one of the user's limited inotify watches.
const MAX_EXTRA_WATCHERS = 2_000;

/**
 * Reports changes below some folders. On Linux, VS Code can miss everything in a folder that was made after it
 * began to watch, so each new folder is scanned, and then watched directly.
 */
export class DiskWatcher implements vscode.Disposable {
  private readonly emitter = new vscode.EventEmitter<DiskEvent>();
  readonly onDidChange = this.emitter.event;
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly extras = new Map<string, FSWatcher>();

  watchOnly(folders: string[]): void {
    const outermost = folders.filter((dir) => !folders.some((other) => other !== dir && isWithin(other, dir)));
    for (const [dir, watcher] of this.watchers) {
      if (outermost.includes(dir)) continue;
      watcher.dispose();
      this.watchers.delete(dir);
      this.forget(dir);
    }
    for (const dir of outermost) if (!this.watchers.has(dir)) this.watchers.set(dir, this.watchTree(dir));
  }

  dispose(): void {
    this.watchOnly([]);
    this.emitter.dispose();
  }

  private watchTree(dir: string): vscode.Disposable {
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(vscode.Uri.file(dir), '**/*'));
    watcher.onDidCreate((uri) => this.appeared(uri.fsPath));
    watcher.onDidChange((uri) => this.emitter.fire({ path: uri.fsPath, created: false }));
    watcher.onDidDelete((uri) => this.vanished(uri.fsPath));
    return watcher;
  }

  private appeared(path: string): void {
    this.emitter.fire({ path, created: true });
    const name = basename(path);
    if (name === '.git' || isAlwaysScratch(name) || this.extras.has(path) || !statOf(path)?.isDirectory()) return;
    if (this.extras.size >= MAX_EXTRA_WATCHERS) return;
    if (process.platform === 'linux') this.watchFolder(path);
    for (const entry of orProblem([], () => listFolder(path)) ?? []) this.appeared(join(path, entry.name));
  }

  private vanished(path: string): void {
    if (this.extras.has(path) && !statOf(path)) this.forget(path);
    this.emitter.fire({ path, created: false });
  }

  private watchFolder(dir: string): void {
    try {
      const watcher = watch(dir, { persistent: false }, (event, name) => {
        const path = join(dir, name ?? '');
        if (!statOf(dir)) this.vanished(dir);
        else if (!statOf(path)) this.vanished(path);
        else if (event === 'rename') this.appeared(path);
        else this.emitter.fire({ path, created: false });
      });
      this.extras.set(
        dir,
        watcher.on('error', () => this.forget(dir)),
      );
    } catch {
      // The folder is gone again, or the system has no watches left. VS Code's own events still apply.
    }
  }

  private forget(dir: string): void {
    for (const [path, watcher] of this.extras) {
      if (!isWithin(dir, path)) continue;
      watcher.close();
      this.extras.delete(path);
    }
  }
}
