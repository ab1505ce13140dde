/** The latest run of a root, as rows of spans on one time axis. */
import { latestRunEvents } from '../store/timeline';

/** More would be thinner than a pixel. */
const MAX_SPANS_PER_ROW = 300;

interface Span {
  kind: 'passed' | 'failed' | 'waited';
  from: number;
  to: number;
  label: string;
}

export interface Timeline {
  from: number;
  to: number;
  overnight: boolean;
  /** Null while it runs, or if it died. */
  ending: { stopped: string; usd: number } | null;
  rows: { task: string; spans: Span[] }[];
}

export function timelineOf(root: string): Timeline | null {
  const events = latestRunEvents(root);
  const [start] = events;
  if (start?.kind !== 'run') return null;
  const rows = new Map<string, Span[]>();
  let ending: Timeline['ending'] = null;
  for (const event of events) {
    if (event.kind === 'end') ending = { stopped: event.stopped, usd: event.usd };
    else if (event.kind !== 'run') {
      const spans = rows.get(event.task) ?? [];
      spans.push({ kind: event.kind, from: event.from, to: event.at, label: event.label });
      rows.set(event.task, spans);
    }
  }
  const to = events.reduce((latest, { at }) => Math.max(latest, at), start.at + 1);
  const shown = [...rows].map(([task, spans]) => ({ task, spans: spans.slice(-MAX_SPANS_PER_ROW) }));
  return shown.length === 0 ? null : { from: start.at, to, overnight: start.overnight, ending, rows: shown };
}
