/** What a root's latest runs did and when, one event a line, for the report and the overview. */
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../formats/json-file';
import { ifDiskAllows, readText, realPath, replaceFile, statOf } from './disk';
import { runDirOf } from './roots';
import { orProblem } from './scan';

const TRIM_AT_BYTES = 2 * 1024 * 1024;

const eventSchema = v.variant('kind', [
  v.object({ kind: v.literal('run'), run: v.string(), at: v.number(), overnight: v.boolean() }),
  v.object({ kind: v.literal('end'), run: v.string(), at: v.number(), stopped: v.string(), usd: v.number() }),
  v.object({
    kind: v.picklist(['passed', 'failed', 'waited']),
    run: v.string(),
    at: v.number(),
    from: v.number(),
    task: v.string(),
    label: v.string(),
  }),
]);
export type TimelineEvent = v.InferOutput<typeof eventSchema>;

function timelineFileOf(root: string): string {
  return join(runDirOf(root), 'timeline.v1.jsonl');
}

export function addToTimeline(root: string, event: TimelineEvent): void {
  const file = timelineFileOf(root);
  if (realPath(file) !== file) return;
  ifDiskAllows(() => {
    if (event.kind === 'run' && (statOf(file)?.size ?? 0) > TRIM_AT_BYTES) replaceFile(file, '');
    appendFileSync(file, `${JSON.stringify(event)}\n`);
  });
}

/** The events of the latest overnight run if it began within a day of the latest run of any kind, else of that one. */
export function latestRunEvents(root: string): TimelineEvent[] {
  const lines = (orProblem([], () => readText(timelineFileOf(root))) ?? '').split('\n');
  const parse = (line: string): TimelineEvent | [] => parseJson(line, eventSchema).value ?? [];
  const starts = lines.filter((line) => line.startsWith('{"kind":"run"')).flatMap(parse);
  const latest = starts.at(-1);
  const chosen =
    starts.findLast((start) => start.kind === 'run' && start.overnight && start.at > (latest?.at ?? 0) - 86_400_000) ??
    latest;
  return chosen ? lines.filter((line) => line.includes(JSON.stringify(chosen.run))).flatMap(parse) : [];
}
