import { t } from '@vscode/l10n';
import { errorAt, UnusableFile, type Fault } from '../model/problem';

const BOM = '\uFEFF';
const LINE_END = /\r\n|\n|\r/;

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

/** The same lines, with no byte order mark and only LF between them. */
export function withPlainLineEnds(text: string): string {
  return withoutBom(text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text);
}

export function splitLines(text: string): string[] {
  return withPlainLineEnds(text).split('\n');
}

/**
 * Replaces `count` lines from index `start`, as `splitLines` numbers them. All other lines keep their bytes, and the
 * file keeps its byte order mark, its kind of line end, and whether it ends with one.
 */
export function spliceLines(text: string, start: number, count: number, replacement: string[]): string {
  const body = withoutBom(text);
  const lines = body.match(/[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+/g) ?? [];
  // Where both end lines alone, a CR and the LF of an empty line after it would run together.
  const isMixed = /\r(?!\n)/.test(body) && body.includes('\n');
  const lineEnd = isMixed ? '\r\n' : (LINE_END.exec(lines[start] ?? '')?.[0] ?? LINE_END.exec(body)?.[0] ?? '\n');
  const last = lines.at(-1);
  const unterminated = last !== undefined && !LINE_END.test(last);
  if (unterminated) lines[lines.length - 1] = last + lineEnd;
  lines.splice(start, count, ...replacement.map((line) => line + lineEnd));
  const edited = lines.join('');
  return (text.startsWith(BOM) ? BOM : '') + (unterminated ? edited.replace(/(?:\r\n|\n|\r)$/, '') : edited);
}

export function lineAtOffset(text: string, offset: number): number {
  return splitLines(text.slice(0, offset)).length;
}

export function findMergeConflict(text: string): Fault | undefined {
  const marker = text.includes('<<<<<<<') || text.includes('>>>>>>>') ? /^\uFEFF?[<>]{7}(?: |$)/m.exec(text) : null;
  return marker
    ? errorAt(lineAtOffset(text, marker.index), t('This file has an unresolved merge conflict.'))
    : undefined;
}

export function assertNoConflict(file: string, text: string): void {
  const conflict = findMergeConflict(text);
  if (conflict) throw new UnusableFile({ file, ...conflict });
}

export function oneLine(text: string): string {
  return text.replace(/\s{2,}|[^\S ]/g, ' ').trim();
}
