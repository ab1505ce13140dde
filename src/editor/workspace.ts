import { basename, dirname, isAbsolute, join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import {
  DELEGATES_DIR,
  isWithin,
  OWN_DIR,
  PROJECT_FILE,
  PROJECTS_DIR,
  ROLES_DIR,
  STATE_FILE,
  TASK_FILE,
  TASKS_DIR,
} from '../model/paths';
import { messageOf } from '../model/problem';
import type { Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import { realPath } from '../store/disk';
import { configHome } from '../store/home';
import { languageFor, useLanguage } from '../store/language';
import { isPlanningPath } from '../store/layouts/discovery';
import { chosenRoot, configuredRoot, owningRoot, rootAbove, runDirOf, type FoundRoot } from '../store/roots';
import { pathOf } from './buffers';
import { DiskWatcher } from './disk-watcher';
import { areLarge, RootReader } from './root-reader';
import type { RootView, TaskRef } from './root-view';

const REFRESH_DELAY_MS = 10;
/** For VS Code to fetch and draw a large root's first rows, which takes many turns. */
const DRAWING_MS = 250;
/** Beyond this many changed paths, checking every file costs no more than finding theirs. */
const MAX_HINTS = 50;
// A run that is killed changes no file, and an event can be lost.
const POLL_MS = 2_000;

/** The roots that this window shows, kept in step with the disk. Events are only hints to read again. */
export class Workspace implements vscode.Disposable {
  roots: RootView[] = [];
  /** Why the root that was asked for cannot be shown. */
  failure: string | undefined;
  language = languageFor(vscode.env.language);
  readonly disk = new DiskWatcher();
  private readonly emitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.emitter.event;
  private readonly subscriptions: vscode.Disposable;
  private readonly reader = new RootReader();
  /** The paths that events have named since the last reading. Undefined once something else has asked for one. */
  private hints: Set<string> | undefined;
  private reading = Promise.resolve();
  private isQueued = false;
  private isDisposed = false;
  private pending: NodeJS.Timeout | undefined;
  private poll: NodeJS.Timeout | undefined;

  constructor() {
    useLanguage(this.language);
    const soon = (): void => this.readSoon();
    this.subscriptions = vscode.Disposable.from(
      this.disk,
      this.emitter,
      this.disk.onDidChange(({ path }) => {
        if (couldMatter(path)) this.readSoon(path);
      }),
      vscode.workspace.onDidSaveTextDocument(({ uri }) => {
        if (couldMatter(uri.fsPath)) this.readSoon(realPath(uri.fsPath));
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(soon),
      vscode.workspace.onDidGrantWorkspaceTrust(soon),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('planManager')) soon();
      }),
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (focused) soon();
      }),
    );
  }

  /** Settles once what is on disk now is shown. */
  refresh(): Promise<void> {
    this.hints = undefined;
    return this.queueReading();
  }

  /** Settles once the readings that were asked for are shown. */
  settled(): Promise<void> {
    return this.reading;
  }

  rootAt(dir: string): RootView | undefined {
    return this.roots.find((root) => root.dir === dir);
  }

  /** The root whose folder, or one of whose linked projects, holds a real path. */
  rootHolding(path: string): RootView | undefined {
    return (
      this.roots.find((root) => root.catalog.projectHolding(path)) ??
      this.roots.find((root) => isWithin(root.dir, path))
    );
  }

  /** The task whose plan a document is. */
  taskOfPlan(document: vscode.TextDocument): { root: RootView; task: Task } | undefined {
    const path = document.fileName.endsWith('.md') ? pathOf(document) : undefined;
    const root = path === undefined ? undefined : this.rootHolding(path);
    const task = path === undefined ? undefined : root?.taskWithPlan(path);
    return root && task && { root, task };
  }

  find({ root, task }: TaskRef): { root: RootView; task: Task } | undefined {
    const view = this.rootAt(root);
    const found = view?.taskAt(task);
    return view && found && { root: view, task: found };
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.pending);
    this.stopPolling();
    this.subscriptions.dispose();
  }

  private readSoon(changed?: string): void {
    if (changed === undefined || this.hints?.add(changed).size === MAX_HINTS) this.hints = undefined;
    this.pending ??= setTimeout(() => void this.queueReading(), REFRESH_DELAY_MS);
  }

  /** One reading runs at a time, and callers share the next. */
  private queueReading(): Promise<void> {
    clearTimeout(this.pending);
    this.pending = undefined;
    if (this.isQueued) return this.reading;
    this.isQueued = true;
    return (this.reading = this.reading.then(() => nextTurn()).then(() => this.readAndShow()));
  }

  /** A large root shows at once what the events tell of, and checks all its files at the next poll. */
  private async readAndShow(): Promise<void> {
    const hints = this.hints && areLarge(this.roots) ? [...this.hints] : undefined;
    this.hints = new Set();
    this.isQueued = false;
    if (hints) this.pollSoon();
    else this.stopPolling();
    const language = languageFor(vscode.env.language);
    if (language !== this.language) {
      useLanguage((this.language = language));
      this.reader.forget();
    }
    try {
      const found = findRoots();
      const first = this.roots.length === 0 ? await this.reader.glance(found) : [];
      if (areLarge(first)) {
        this.show(first, undefined);
        await sleep(DRAWING_MS);
      }
      this.show(await this.reader.read(found, hints, (catalogs) => this.watch(catalogs)), undefined);
    } catch (error) {
      this.show([], messageOf(error));
    }
  }

  private watch(catalogs: Catalog[]): void {
    if (!this.isDisposed)
      this.disk.watchOnly([
        configHome(),
        ...localFolders().map((dir) => realPath(dir)),
        ...catalogs.flatMap(foldersOf),
        ...this.roots.flatMap(listOpenedWorktrees),
      ]);
  }

  private show(roots: RootView[], failure: string | undefined): void {
    if (this.isDisposed) return;
    this.roots = roots;
    this.failure = failure;
    this.watch(roots.map(({ catalog }) => catalog));
    const state = failure ? 'failed' : roots.length === 0 ? 'none' : 'found';
    void vscode.commands.executeCommand('setContext', 'planManager.root', state);
    const isRunning = roots.some((root) => root.overview.active.some((task) => task.run));
    void vscode.commands.executeCommand('setContext', 'planManager.running', isRunning);
    if (isRunning) this.pollSoon();
    this.emitter.fire();
  }

  private pollSoon(): void {
    if (!this.isDisposed) this.poll ??= setTimeout(() => void this.refresh(), POLL_MS);
  }

  private stopPolling(): void {
    clearTimeout(this.poll);
    this.poll = undefined;
  }
}

export function localFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === 'file')
    .map(({ uri }) => uri.fsPath);
}

function findRoots(): FoundRoot[] {
  const chosen = vscode.workspace.getConfiguration('planManager').get<string>('root')?.trim();
  if (chosen)
    return [chosenRoot(isAbsolute(chosen) || chosen.startsWith('~') ? chosen : join(localFolders()[0] ?? '', chosen))];
  const found = localFolders().flatMap((folder) => rootAbove(folder) ?? []);
  const fallback = found.length === 0 ? configuredRoot() : undefined;
  return fallback ? [fallback] : [...new Map(found.map((root) => [root.dir, root])).values()];
}

function foldersOf({ root, projects }: Catalog): string[] {
  return [
    root,
    ...projects.filter(({ dir, entry }) => dir !== entry).flatMap(({ dir }) => [dir, runDirOf(owningRoot(dir))]),
  ];
}

/** Returns the worktrees in which the user works by hand. The scope warnings need their file events. */
function listOpenedWorktrees({ catalog, overview }: RootView): string[] {
  return overview.active.flatMap((task) => {
    const { worktree } = catalog.workOf(task);
    return worktree?.isOpened ? [worktree.directory] : [];
  });
}

/** Whether a change here could alter what is shown. A path may be a folder that was renamed or deleted whole. */
function couldMatter(path: string): boolean {
  const name = basename(path);
  if (isWithin(configHome(), path)) return name.endsWith('.json') || path === configHome();
  const parent = basename(dirname(path));
  return (
    isPlanningPath(path) ||
    [TASK_FILE, PROJECT_FILE, STATE_FILE, TASKS_DIR, PROJECTS_DIR, OWN_DIR].includes(name) ||
    /\.lease\.json$|^timeline\./.test(name) ||
    [PROJECTS_DIR, OWN_DIR].includes(parent) ||
    [parent, basename(dirname(dirname(path)))].some((above) => [TASKS_DIR, DELEGATES_DIR, ROLES_DIR].includes(above))
  );
}
