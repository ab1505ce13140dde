import { oneLine } from '../formats/lines';

const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303F\uFF01-\uFF60]/gu;

const NARROW = /^[ -~]*$/;

function widthOf(text: string): number {
  return NARROW.test(text) ? text.length : Array.from(text).length + (text.match(WIDE)?.length ?? 0);
}

/** Lines up every column but the last, so put free text there. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (let at = 0; at < row.length - 1; at++) widths[at] = Math.max(widths[at] ?? 0, widthOf(row[at] ?? ''));
  }
  const lineOf = (row: string[]): string => {
    let line = '';
    row.forEach((cell, at) => {
      const width = widths[at];
      line += width === undefined ? oneLine(cell) : cell + ' '.repeat(width + 2 - widthOf(cell));
    });
    return line.trimEnd();
  };
  return rows.map(lineOf).join('\n');
}

/** One `key: value` a line, leaving out what is empty. */
export function record(entries: [key: string, value: string | number | null][]): string {
  return entries
    .filter(([, value]) => value !== '' && value !== null)
    .map(([key, value]) => `${key}: ${String(value).replaceAll('\n', '\n  ')}`)
    .join('\n');
}
