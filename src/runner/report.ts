/** `OVERNIGHT-REPORT.md`: what a run did, what it cost, and what to do next. */
import { t } from '@vscode/l10n';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { REPORT_FILE } from '../model/paths';
import { Semaphore } from '../model/semaphore';
import { durationOf, timestampOf } from '../model/time';
import { change, type Session } from '../operations/operation';
import { panelAsMarkdown } from '../operations/panels/markdown';
import { facts, list, table, type Panel } from '../operations/panels/panel';
import { describePause } from '../operations/task-view';
import { listFileChanges, listReviewFlags } from '../review/change-review';
import { Catalog } from '../store/catalog';
import { orProblem } from '../store/scan';
import type { TaskReport } from './task-run';

export interface RunReport {
  began: number;
  ended: number;
  tasks: TaskReport[];
  /** What was ready, yet was not taken. */
  skipped: { id: string; reason: string }[];
  /** Why the run ended with work left undone; empty when it did not. */
  stopped: string;
  usd: number;
  tokens: number;
}

export function summariseRun({ tasks, usd, stopped }: RunReport): string {
  const completed = tasks.filter(({ outcome }) => outcome === 'completed').length;
  return `${t('Completed {0} of {1} tasks, for {2} USD.', completed, tasks.length, usd.toFixed(2))} ${stopped}`.trim();
}

/** A task may have been deleted since. */
async function reviewOf({ root, dir }: TaskReport): Promise<{ files: number; flags: string[]; isAsking: boolean }> {
  const catalog = new Catalog(root);
  const [task] = orProblem([], () => catalog.matchingTasks(dir)) ?? [];
  const files = task ? await listFileChanges(catalog, task, false) : [];
  return {
    files: files.filter(({ reverted }) => !reverted).length,
    flags: task ? await listReviewFlags(catalog, task, files) : [],
    isAsking: Boolean(task && catalog.workOf(task).request),
  };
}

async function reportPanel(report: RunReport): Promise<Panel> {
  const reviews = new Semaphore(availableParallelism());
  const tasks = await Promise.all(
    report.tasks.map((task) => reviews.run(async () => ({ ...task, ...(await reviewOf(task)) }))),
  );
  const [completed, others] = [
    tasks.filter(({ outcome }) => outcome === 'completed'),
    tasks.filter(({ outcome }) => outcome !== 'completed'),
  ];
  const next = others.flatMap(({ id, outcome, isAsking }) => {
    if (isAsking) return [t('Answer {0}, then resume it.', id)];
    if (outcome === 'blocked') return [t('Review {0}, mend the cause or its plan, and retry it.', id)];
    if (outcome === 'paused') return [t('Resume {0}.', id)];
    return [];
  });
  const toReview = completed.filter(({ files }) => files > 0).map(({ id }) => id);
  if (toReview.length > 0)
    next.unshift(t('Review the changes of {0}, and accept or discard them.', toReview.join(', ')));
  if (toReview.length > 1) next.splice(1, 0, t('To accept them all: {0}', 'plan-manager review accept --all'));
  const named = [t('Id'), t('Title'), t('Project')];
  return {
    title: t('Overnight report'),
    blocks: [
      facts('', [
        [t('Began'), timestampOf(new Date(report.began))],
        [t('Took'), durationOf(report.ended - report.began)],
        [t('Cost'), `${report.usd.toFixed(2)} USD`],
        [t('Unpriced tokens'), report.tokens || null],
        [t('Stopped because'), report.stopped || t('Nothing more could run.')],
      ]),
      table(
        t('Completed'),
        [...named, t('Files'), t('Cost'), t('Look twice at')],
        completed.map((task) => [
          task.id,
          task.title,
          task.project,
          String(task.files),
          task.usd.toFixed(2),
          task.flags.join(' '),
        ]),
        t('None.'),
      ),
      table(
        t('Paused or blocked'),
        [...named, t('Cost'), t('Why')],
        others.map((task) => [task.id, task.title, task.project, task.usd.toFixed(2), describePause(task.reason)]),
        t('None.'),
      ),
      ...(report.skipped.length > 0
        ? [
            table(
              t('Not run'),
              [t('Id'), t('Why')],
              report.skipped.map(({ id, reason }) => [id, reason]),
            ),
          ]
        : []),
      list(t("What's next"), next, t('Nothing needs you.')),
    ],
  };
}

export async function writeReport(session: Session, report: RunReport): Promise<void> {
  const text = `${panelAsMarkdown(await reportPanel(report))}\n`;
  return change(session, ({ changes }) => changes.write(join(session.root, REPORT_FILE), text));
}
