import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { transcriptFile, TranscriptReader } from '../execution/transcript';
import type { Task } from '../model/task';
import { isRunning } from '../operations/task-edits';
import { viewTask, type TaskView } from '../operations/task-view';
import { Catalog } from '../store/catalog';
import { orProblem } from '../store/scan';
import type { Target } from './commands/targets';
import { notify, type Offers } from './notify';
import type { RootView, TaskRef } from './root-view';
import type { Workspace } from './workspace';

function offer(command: string, target: Target): () => unknown {
  return () => vscode.commands.executeCommand(`planManager.${command}`, target);
}

function currentView({ root, task }: TaskRef): TaskView | undefined {
  const catalog = new Catalog(root);
  return orProblem([], () => catalog.matchingTasks(task).map((found) => viewTask(catalog, found))[0]);
}

/** Shows a task's transcript as it grows, and tells of each question and ending, whichever process runs the task. */
export class RunFollower implements vscode.Disposable {
  private channel: vscode.OutputChannel | undefined;
  private reader: TranscriptReader | undefined;
  private readonly running = new Map<string, TaskRef>();
  /** What each task was last announced for, so that nothing is announced twice. */
  private readonly announced = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly workspace: Workspace) {
    this.subscriptions = vscode.Disposable.from(
      workspace.disk.onDidChange(({ path }) => path === this.reader?.file && this.catchUp()),
      workspace.onDidChange(() => {
        this.catchUp();
        this.noticeEndings();
        this.noticeNeeds();
      }),
    );
  }

  show(root: RootView, task: Task): void {
    this.channel ??= vscode.window.createOutputChannel('Plan Manager');
    this.reader = new TranscriptReader(transcriptFile(root.catalog.projectOf(task).dir, task.dir));
    this.channel.replace(this.reader.readNew());
    this.channel.show(true);
  }

  /** A short run can be over before the window has seen it begin. */
  expect(ref: TaskRef): void {
    this.running.set(ref.task, ref);
  }

  dispose(): void {
    this.subscriptions.dispose();
    this.channel?.dispose();
  }

  private catchUp(): void {
    const text = this.reader?.readNew();
    if (text) this.channel?.append(text);
  }

  private noticeEndings(): void {
    for (const ref of this.running.values()) {
      const found = this.workspace.find(ref);
      const wasRunning = found && isRunning(found.root.catalog, found.task);
      // Read afresh, and after the lease: the run may have ended since the window read its task.
      const view = found && currentView(ref);
      if (view?.run || (wasRunning && view && ['ready', 'in_progress'].includes(view.status))) continue;
      this.running.delete(ref.task);
      if (!view || view.request || view.activity === 'interrupted') continue;
      const offers = {
        ...(view.to_review && { [t('Review Changes')]: offer('reviewChanges', ref) }),
        [t('Show Transcript')]: offer('showTranscript', ref),
      };
      if (view.status === 'completed') notify('info', t('{0} is completed: every check passed.', view.id), offers);
      else if (view.status === 'blocked') notify('warning', t('{0} is blocked. {1}', view.id, view.need ?? ''), offers);
      else if (view.need) notify('info', `${view.id}: ${view.need}`, offers);
    }
  }

  /** Questions, and runs that died: found at start-up, or as they happen. */
  private noticeNeeds(): void {
    for (const root of this.workspace.roots) {
      for (const task of root.overview.active) {
        if (task.run) this.expect(root.refTo(task));
        const matter = task.request?.shown ?? (task.activity === 'interrupted' ? 'interrupted' : '');
        if (matter !== '' && matter !== this.announced.get(task.dir) && vscode.workspace.isTrusted)
          notify('warning', `${task.id}: ${task.need ?? ''}`, offersFor(task, root.refTo(task)));
        this.announced.set(task.dir, matter);
      }
    }
  }
}

function offersFor({ request }: TaskView, ref: TaskRef): Offers {
  if (!request) return { [t('Resume')]: offer('run', ref) };
  const reply = (no: boolean): (() => unknown) => offer('answer', { ...ref, no, asked: request.shown });
  if (request.kind === 'question') return { [t('Answer')]: reply(false) };
  return { [request.kind === 'path' ? t('Allow') : t('Yes')]: reply(false), [t('No')]: reply(true) };
}
