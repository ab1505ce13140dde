/** Tells everyone who follows a run what it begins, and how each check came out. */
import { t } from '@vscode/l10n';
import { checkerLabel } from '../model/approval';
import { isWithin, shownFrom } from '../model/paths';
import type { Task } from '../model/task';
import { durationOf } from '../model/time';
import { recordCheck, type CheckResult, type Lead } from '../operations/checkpoints';
import { logEvent } from '../operations/task-edits';
import { setWork } from '../operations/work-edits';
import type { Catalog } from '../store/catalog';
import type { Job } from './job';
import type { Workbench } from './workbench';

export const MAX_KEPT_EVIDENCE = 2_000;

/** Gives the time at which the work began. */
export function announce(bench: Workbench, { item, position, isInPlan }: Job, attempt: number, doing: string): number {
  const whereabouts = isInPlan
    ? { item: { kind: item.kind, number: item.number, attempt }, doing: undefined }
    : { item: undefined, doing: position };
  bench.report({ phase: 'working', ...whereabouts });
  bench.transcript.note(`${position} (${doing})${isInPlan ? `: ${item.text}` : ''}`);
  return Date.now();
}

export function describeResult({ name }: Job, { passed, by }: CheckResult): string {
  return passed ? t('{0} passed, {1}.', name, checkerLabel(by)) : t('{0} failed, {1}.', name, checkerLabel(by));
}

export async function recordResult(
  bench: Workbench,
  job: Job,
  result: CheckResult,
  { written, began, ...work }: Omit<Lead, 'exceptions'> & { written: string[]; began: number },
  assertMayRecord: (catalog: Catalog, task: Task) => void = () => undefined,
): Promise<void> {
  const { ref, name, isInPlan, scope } = job;
  const exceptions = written
    .filter((path) => !isWithin(scope.place.task, path))
    .map((path) => shownFrom(scope.place.project, path));
  await bench.write((context, task) => {
    assertMayRecord(context.catalog, task);
    if (isInPlan) recordCheck(context, task, ref.key, result, { ...work, exceptions });
    else logEvent(context, task, `${ref.key} result:${result.passed ? 'OK' : 'FAIL'} checked-by:${result.by}`);
    setWork(context, task, ({ results, unfinished }) => {
      const others = Object.entries(results).filter(([key]) => key !== ref.key);
      const own =
        isInPlan && result.passed
          ? []
          : [[ref.key, { ...result, name, evidence: result.evidence.slice(-MAX_KEPT_EVIDENCE) }] as const];
      // A failed check alone does not settle whether an interrupted command may run again.
      const isSeenThrough = result.passed || work.action !== 'verify';
      return {
        results: Object.fromEntries([...others, ...own]),
        unfinished: isSeenThrough && unfinished === ref.key ? null : unfinished,
      };
    });
  });
  const cost = bench.usd > 0 ? `, ${t('{0} USD so far', bench.usd.toFixed(2))}` : '';
  bench.transcript.note(`${describeResult(job, result)} (${durationOf(Date.now() - began)}${cost})`);
  bench.addToTimeline(result.passed ? 'passed' : 'failed', began, describeResult(job, result));
}
