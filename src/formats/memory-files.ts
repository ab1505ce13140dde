/** `findings.md` and `progress.md`. People and agents edit them freely, so we only add lines to them. */
import { asCell, asRow } from './as-markdown';
import { oneLine, spliceLines, splitLines } from './lines';
import { scanMarkdown } from './markdown-lines';
import { asPlanText } from './plan-edits';

export interface MemoryTable {
  heading: string;
  /** The other names under which it is read. */
  names: RegExp;
  columns: string[];
}

export const VERIFICATION_LOG: MemoryTable = {
  heading: 'Verification Log',
  names: /^(verification log|验证(日志|记录))/i,
  columns: ['Timestamp', 'Command', 'Result', 'Notes'],
};
export const ERROR_LOG: MemoryTable = {
  heading: 'Errors Encountered',
  names: /^(errors encountered|errors and recovery|error log|(遇到的)?错误)/i,
  columns: ['Error', 'Attempt', 'Resolution'],
};
const SESSION_LOG = { heading: 'Log', names: /^((session )?log|日志)$/i };
export const MAX_CELL = 300;

/** The lines of the first section with one of the names, by index. Headings in code and comments do not count. */
export function findSection(text: string, names: RegExp): { start: number; end: number } | undefined {
  const headings = scanMarkdown(text).lines.map((line) => /^(#{1,6})\s+(.*)/s.exec(line.text));
  const at = headings.findIndex((heading) => heading && names.test(heading[2]?.trim() ?? ''));
  const depth = headings[at]?.[1]?.length;
  if (depth === undefined) return undefined;
  const next = headings.findIndex((heading, index) => index > at && (heading?.[1]?.length ?? 7) <= depth);
  return { start: at + 1, end: next < 0 ? headings.length : next };
}

export function sectionText(text: string, names: RegExp): string {
  const found = findSection(text, names);
  const lines = found ? scanMarkdown(text).lines.slice(found.start, found.end) : [];
  return lines
    .map((line) => (line.fenced ? line.raw : line.text))
    .join('\n')
    .trim();
}

export function appendLines(text: string, title: string, lines: string[]): string {
  const body = text.trim() === '' ? `# ${title}\n\n` : text;
  const existing = splitLines(body);
  return spliceLines(body, existing.length - Number(existing.at(-1) === ''), 0, lines);
}

/** After the section's last line that `follows`, else at its end; `opening` comes first where no such line is. */
function addToSection(
  text: string,
  { heading, names }: typeof SESSION_LOG,
  follows: RegExp,
  opening: string[],
  added: string,
): string {
  const found = findSection(text, names);
  if (!found)
    return appendLines(text, 'Progress', [...(text.trim() === '' ? [] : ['']), `## ${heading}`, '', ...opening, added]);
  const lines = splitLines(text).slice(found.start, found.end);
  const last = lines.findLastIndex((line) => follows.test(line));
  if (last >= 0) return spliceLines(text, found.start + last + 1, 0, [added]);
  return spliceLines(text, found.start + lines.findLastIndex((line) => line.trim() !== '') + 1, 0, [
    '',
    ...opening,
    added,
  ]);
}

const IS_ROW = /^\s*\|/;

function cellsOf(row: string): string[] {
  return (row.trim().match(/(?<=\|)(?:\\.|[^|\\])*(?=\||$)/g) ?? []).map((cell) =>
    cell.replace(/\\([\\|<])/g, '$1').trim(),
  );
}

/** The table's rows, its width, and where each of our columns is: other templates put them in other places. */
function tableIn(text: string, table: MemoryTable): { rows: string[][]; width: number; places: number[] } {
  const [header = [], , ...rows] = splitLines(sectionText(text, table.names))
    .filter((line) => IS_ROW.test(line))
    .map(cellsOf);
  const names = header.map((name) => name.toLowerCase());
  const first = table.columns[0]?.toLowerCase() ?? '';
  const shift = Math.max(names.indexOf(first), Number(first !== 'timestamp' && /^时间/.test(names[0] ?? '')));
  const places = table.columns.map((name, at) => {
    const found = names.indexOf(name.toLowerCase());
    return found < 0 ? at + shift : found;
  });
  return { rows, width: Math.max(names.findLastIndex(Boolean), ...places) + 1, places };
}

export function addRow(text: string, table: MemoryTable, cells: string[]): string {
  const { width, places } = tableIn(text, table);
  const escaped = Array.from({ length: width }, (_, at) =>
    asCell(oneLine(cells.filter((_cell, column) => places[column] === at).join(' ')).slice(0, MAX_CELL)),
  );
  const header = [asRow(table.columns), asRow(table.columns.map(() => '---'))];
  return addToSection(text, table, IS_ROW, header, asRow(escaped));
}

/** A template's blank row, which holds at most an attempt's number, is left out. */
export function rowsOf(text: string, table: MemoryTable): string[][] {
  const { rows, places } = tableIn(text, table);
  return rows.map((cells) => places.map((at) => cells[at] ?? '')).filter((cells) => !/^1?$/.test(cells.join('')));
}

export function addLogEntry(text: string, entry: string): string {
  return addToSection(text, SESSION_LOG, /\S/, [], `- ${asPlanText(entry)}`);
}

/** What a file says, without its headings, tables, comments, empty bullets, [placeholders] and marks of quotation. */
export function entriesIn(text: string): string[] {
  return scanMarkdown(text)
    .lines.map((line) =>
      line.text
        .replace(CRITICAL, CRITICAL.replaceAll('*', ''))
        .replace(/^[\s>]+/, '')
        .trimEnd(),
    )
    .filter((line) => !/^(#|\||[-*+_\s]*(\[[^\]]*\])?$)/.test(line))
    .map((line) => line.replace(/^[-*+]\s+/, ''));
}

export const CRITICAL = '> **Critical for Orchestrator:**';

/** Each with the lines of its quote that follow it. */
export function criticalItems(text: string): string[] {
  const items: string[] = [];
  let isOpen = false;
  for (const { text: line } of scanMarkdown(text).lines) {
    const first = /critical for orchestrator\**\s*[:：]?\**(.*)/is.exec(line)?.[1];
    const more: string | undefined = isOpen ? /^\s*>(.*\S.*)/s.exec(line)?.[1] : undefined;
    if (first !== undefined) items.push(first);
    else if (more !== undefined) items.push(`${items.pop() ?? ''} ${more}`);
    isOpen = first !== undefined || more !== undefined;
  }
  return items.map(oneLine).filter(Boolean);
}
