import { t } from '@vscode/l10n';
import { dirname } from 'node:path';
import { keepAwake } from '../execution/awake';
import type { Settings } from '../formats/config-files';
import { messageOf } from '../model/problem';
import type { Task } from '../model/task';
import type { Request } from '../model/work';
import { change, type Session } from '../operations/operation';
import { describeRequest } from '../operations/task-view';
import { Catalog } from '../store/catalog';
import { editRunModes, type RunModes } from '../store/run-modes';
import { freeDiskSpace } from '../worktrees/maintenance';
import { equip } from './equipment';
import { Herald } from './herald';
import { summariseRun, writeReport, type RunReport } from './report';
import {
  applyStoredMode,
  assertConsent,
  finishInterruptedWrites,
  firstTaskOf,
  isOvernight,
  untilOf,
  type RunRequest,
} from './request';
import { Schedule } from './schedule';
import { takesQueue } from './selection';
import { describeReport } from './task-run';

export interface RunObserver {
  /** Ends the run at a checkpoint. */
  interrupt: AbortSignal;
  /** The run has its first task, so it can no longer be refused. */
  onUnderWay(task: Task): void;
  /** The run is waiting in place for a person's answer. */
  onWaiting?(root: string, task: Task, request: Request): void;
  echo(text: string): void;
}

/** Carries out a request. It throws if no task could be taken up; after that, every ending is in the report. */
export async function run(session: Session, given: RunRequest, observer: RunObserver): Promise<RunReport> {
  await finishInterruptedWrites(session);
  const request = applyStoredMode(session, given);
  const first = await firstTaskOf(session, request);
  const { settings, config } = first.catalog.user;
  assertConsent(settings, request);
  const overnight = isOvernight(request, first.catalog);
  const herald = new Herald(session.root, settings, overnight);
  const manners = {
    waits: !overnight && config.autonomy !== 'full',
    personJudges: config.autonomy === 'supervised',
    replays: request.replay,
    capFactor: overnight ? 2 : 1,
  };
  const outlets = {
    echo: (text: string) => observer.echo(text),
    onSpan: herald.record.bind(herald),
    onRequest(root: string, task: Task, asked: Request): void {
      herald.notify('asks', `${task.id}: ${describeRequest(asked)}`);
      if (manners.waits) observer.onWaiting?.(root, task, asked);
    },
  };
  const equipment = equip(settings, manners, outlets, untilOf(request));
  observer.interrupt.addEventListener('abort', () => equipment.budget.stop(t('The run was interrupted.')));

  const began = Date.now();
  const schedule = new Schedule(session, { ...request, overnight }, equipment, config.parallelism, (report) => {
    if (report.outcome === 'blocked') herald.notify('blocked', describeReport(report));
  });
  const letSleep = keepAwake();
  try {
    if (takesQueue(request))
      await storeMode(session, {
        overnight,
        all: request.all,
        until: request.until,
        untilTime: untilOf(request)?.getTime(),
      });
    await schedule.take(first);
    observer.onUnderWay(first.task);
    await schedule.runOut();
    await equipment.waitForMergeQueues();
  } finally {
    equipment.budget.dispose();
    letSleep();
  }
  const report = {
    began,
    ended: Date.now(),
    ...(await schedule.getOutcome()),
    usd: equipment.budget.usd,
    tokens: equipment.budget.tokens,
  };
  await herald.end(report.stopped, report.usd, summariseRun(report));
  if (overnight) await writeReport(session, report);
  await cleanUp(session, settings, report, takesQueue(request)).catch((error: unknown) =>
    observer.echo(`${t('Could not clean up after the run: {0}', messageOf(error))}\n`),
  );
  return report;
}

function storeMode(session: Session, queue: RunModes['queue']): Promise<void> {
  return change(session, ({ catalog, changes }) => editRunModes(catalog, changes, { queue }));
}

async function cleanUp(
  session: Session,
  settings: Settings,
  { tasks, stopped }: RunReport,
  tookQueue: boolean,
): Promise<void> {
  if (
    tookQueue &&
    stopped === '' &&
    tasks.every(({ outcome }) => outcome !== 'paused') &&
    new Catalog(session.root).role === 'executor'
  )
    await storeMode(session, undefined);
  await freeDiskSpace(
    settings,
    tasks.map(({ dir }) => dirname(dirname(dir))),
  );
}
