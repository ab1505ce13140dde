import { codeSpansIn, maskCode } from './markdown-lines';

export const EXCEPTION_MARKER = /([(（]\s*)?(?<!(?:\bno|\bwithout|\bnot a|无需?)\s?)write[ -]exceptions?\s*[:：]/i;
const NO_PATH = /^(none|no|n\/a|无|-)?\.?$/i;

export interface PathList {
  paths: string[];
  /** Entries that read as prose, and so grant nothing. */
  unclear: string[];
}

/** Takes each `write-exception:` out of an item's text. Unbracketed, it runs up to the check or the end. */
export function takeExceptions(text: string, checkMarker: RegExp): { rest: string; lists: string[] } {
  const lists: string[] = [];
  let rest = text;
  if (!/exception/i.test(text)) return { rest, lists };
  for (;;) {
    const masked = maskCode(rest);
    const marker = EXCEPTION_MARKER.exec(masked);
    if (!marker) return { rest, lists };
    const from = marker.index + marker[0].length;
    const tail = masked.slice(from);
    const limit = checkMarker.exec(tail)?.index ?? tail.length;
    const close = closingBracket(tail.slice(0, limit));
    lists.push(rest.slice(from, from + (close ?? limit)));
    const resume = from + (close === undefined ? limit : close + (marker[1] ? 1 : 0));
    rest = `${rest.slice(0, marker.index).trimEnd()} ${rest.slice(resume).trimStart()}`.trim();
  }
}

function closingBracket(text: string): number | undefined {
  let depth = 0;
  for (const { 0: bracket, index } of text.matchAll(/[(（)）]/g)) {
    depth += '(（'.includes(bracket) ? 1 : -1;
    if (depth < 0) return index;
  }
  return undefined;
}

/** Splits at commas, except in code spans and `{a,b}`. A path that holds a space must be a code span. */
export function readPathList(list: string): PathList {
  const masked = maskCode(list).replace(/\{[^{}]*\}/g, (braces) => '_'.repeat(braces.length));
  const result: PathList = { paths: [], unclear: [] };
  for (const { 0: piece, index } of masked.matchAll(/[^,，、;；]+/g)) {
    const entry = list.slice(index, index + piece.length).trim();
    const spans = entry.startsWith('`') ? codeSpansIn(entry) : [];
    const isList = /^(?:[`\s&和与]|and)+[.。]?$/.test(maskCode(entry));
    if (spans.length === 1 || (spans.length > 1 && isList)) result.paths.push(...spans);
    else if (NO_PATH.test(entry)) continue;
    else if (/[\s`]/.test(entry)) result.unclear.push(entry);
    else result.paths.push(entry.replace(/(?<=[^./])[.。]$/, ''));
  }
  return result;
}

/** An entry of the `Write Exceptions` section may give its reason after a dash, a colon or a bracket. */
export function withoutReason(entry: string): string {
  return entry.slice(0, /\s[-–—#(]|[:：]\s|（/.exec(maskCode(entry))?.index);
}
