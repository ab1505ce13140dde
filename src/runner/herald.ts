/** Carries a run's news beyond its transcripts: to each root's timeline, and to the user's notification command. */
import { homedir } from 'node:os';
import { prepareRunDir } from '../execution/lease';
import type { Settings } from '../formats/config-files';
import { runTool } from '../platform/tool';
import { exists, ifDiskAllows } from '../store/disk';
import { addToTimeline, type TimelineEvent } from '../store/timeline';

const NOTIFY_TIMEOUT_MS = 15_000;

type Unstamped<Event> = Event extends unknown ? Omit<Event, 'run'> : never;

export class Herald {
  private readonly began = Date.now();
  private readonly run = `${this.began}-${process.pid}`;
  private readonly roots = new Set<string>();
  private notified: Promise<unknown> = Promise.resolve();

  /** `home` is the root that the run was started in, whose timeline shows the other roots' tasks too. */
  constructor(
    private readonly home: string,
    private readonly settings: Settings,
    private readonly overnight: boolean,
  ) {}

  record(root: string, event: Unstamped<TimelineEvent>): void {
    for (const target of new Set([this.home, root].filter(exists))) {
      if (!this.roots.has(target)) {
        ifDiskAllows(() => prepareRunDir(target));
        addToTimeline(target, { kind: 'run', run: this.run, at: this.began, overnight: this.overnight });
      }
      this.roots.add(target);
      addToTimeline(target, { ...event, run: this.run });
    }
  }

  /** The message is the command's last argument. It starts with our name, so it can never read as an option. */
  notify(event: 'asks' | 'blocked' | 'ended', message: string): void {
    const { notify } = this.settings;
    if (!notify) return;
    const call = {
      command: [...notify, `Plan Manager: ${message}`],
      cwd: homedir(),
      env: { PLAN_MANAGER_EVENT: event },
      timeoutMs: NOTIFY_TIMEOUT_MS,
    };
    this.notified = this.notified.then(() => runTool(call));
  }

  async end(stopped: string, usd: number, summary: string): Promise<void> {
    for (const root of this.roots) addToTimeline(root, { kind: 'end', run: this.run, at: Date.now(), stopped, usd });
    this.notify('ended', summary);
    await this.notified;
  }
}
