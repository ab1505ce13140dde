import { t } from '@vscode/l10n';
import type { PlanItem } from '../model/plan';
import { warningAt, type Fault } from '../model/problem';
import { maskCode, wholeCodeSpan } from './markdown-lines';
import type { ListEntry } from './plan-sections';
import { readPathList, takeExceptions } from './write-exceptions';

export const CHECK_MARKER = /(?:(?:-{1,2}>|[→⇒➜—–]|=>|－>)\s*|^)\*{0,2}(?:verify|验证)\*{0,2}\s*[:：]\*{0,2}/i;
const RUN_MARKER = /^run\s*[:：]\s*/i;

/** Tells a paragraph's own words from its check and its lists of write exceptions. */
export function takeApart(paragraph: string, isFirst: boolean): { words: string; check?: string; lists: string[] } {
  const { rest, lists } = takeExceptions(paragraph, CHECK_MARKER);
  const marker = CHECK_MARKER.exec(maskCode(rest));
  // "Verify: the export" at the start of a step is the step, not its check.
  if (!marker || (isFirst && marker.index === 0 && /^[*\p{L}]/u.test(rest))) return { words: rest, lists };
  return {
    words: rest.slice(0, marker.index).trim(),
    check: rest.slice(marker.index + marker[0].length).trim(),
    lists,
  };
}

export function readItem(entry: ListEntry, kind: PlanItem['kind'], number: number, faults: Fault[]): PlanItem {
  const line = entry.start + 1;
  const writeExceptions: string[] = [];
  const checks: string[] = [];
  const [own, ...others] = entry.parts.map((part, at) => {
    if (part.isCode) return part;
    const { words, check, lists } = takeApart(part.text, at === 0);
    for (const list of lists) writeExceptions.push(...readPaths(list, line, faults));
    if (check !== undefined) checks.push(check);
    return { text: words, isCode: false };
  });
  const text = own?.text ?? '';
  const details = others.filter((part) => part.isCode || part.text !== '');
  const run = kind === 'step' && RUN_MARKER.test(text) ? wholeCodeSpan(text.replace(RUN_MARKER, '')) : null;
  if (checks.length === 0 && /.\bverify\s*[:：]/i.test(maskCode(text))) {
    faults.push(warningAt(line, t('This is not read as a check. Write it as "-> verify: check".')));
  }
  if (run === null && kind === 'step' && /^run\s*[:：]\s*`/i.test(text)) {
    faults.push(
      warningAt(line, t('An agent will get this step. To run it as a command, put nothing after the code span.')),
    );
  }
  const verify = checks.filter(Boolean).join('; ') || null;
  return {
    kind,
    number,
    line,
    lastLine: entry.end,
    ticked: Boolean(entry.mark) && entry.mark !== '-',
    cancelled: entry.mark === '-',
    text,
    detail: details.map((part) => part.text).join('\n'),
    verify,
    command: verify === null ? null : wholeCodeSpan(verify),
    run,
    writeExceptions,
  };
}

export function readPaths(list: string, line: number, faults: Fault[]): string[] {
  const { paths, unclear } = readPathList(list);
  for (const entry of unclear) {
    faults.push(warningAt(line, t('"{0}" grants nothing. If it is a path with a space, put it in backticks.', entry)));
  }
  return paths;
}
