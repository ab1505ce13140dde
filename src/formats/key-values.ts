/**
 * The line grammar of `.task` and `.project`. It only looks like YAML: `title: Fix: login #12` is a whole title.
 */
import { parse } from 'yaml';
import { spliceLines, splitLines, withPlainLineEnds } from './lines';

type Value = string | string[];

interface Entry {
  value: Value;
  /** Index of the key's line, and of the line after the value. */
  start: number;
  end: number;
}

const PLAIN = String.raw`([^\s|>"'][^\n]*(?<!\s)|)`;
const BLOCK = String.raw`\|((?:\n  [^\n]*(?:\n+  [^\n]*)*)?)`;
/** A regular expression's stack grows with the lines that it takes. */
const MAX_MATCHED_LENGTH = 100_000;
const MAX_ITEM_LENGTH = 1_000;
const MAX_BRACKETS = 200;
const YAML_BLOCK_HEADER = /^[|>][+-]?\d?[+-]?$/;
const WHOLLY_QUOTED = /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')$/s;
/** A slip of the space bar, where it follows a value that is already whole. */
const INDENTED_KEY = /^[ \t]+(?:status|priority|order|deadline|depends_on(?:_cross)?|max_iterations):/;
const TRAILING_COMMENT = /(?:^|\s)#.*$/s;

export type Values = (key: string) => Value | undefined;

/**
 * Nearly every file is as a tool wrote it: these keys in this order, each with a plain value or a block. One match takes
 * such a file apart far sooner than `readEntries` does, and to the same result.
 */
export function valuesReader(keys: readonly string[]): (text: string) => Values {
  const asWritten = new RegExp(`^${keys.map((key) => `(?:${key}: ?(?:${PLAIN}|${BLOCK})\\n)?`).join('')}$`);
  const groups = new Map(keys.map((key, at) => [key, 2 * at + 1]));
  return (text) => {
    const match = text.length > MAX_MATCHED_LENGTH ? null : asWritten.exec(withPlainLineEnds(text));
    if (!match) {
      const entries = readEntries(text);
      return (key) => entries.get(key)?.value;
    }
    return (key) => {
      const group = groups.get(key) ?? match.length;
      const block = match[group + 1];
      return block ? block.slice(3).replaceAll('\n  ', '\n').trimEnd() : (block ?? match[group]);
    };
  };
}

/** The first line stands for a key that is missing. */
export function lineOfKey(text: string, key: string): number {
  return (readEntries(text).get(key)?.start ?? 0) + 1;
}

/** Keys in lower case. When one is repeated, the last wins. */
export function readEntries(text: string): Map<string, Entry> {
  const lines = splitLines(text);
  const entries = new Map<string, Entry>();
  for (let start = 0; start < lines.length; start++) {
    const line = lines[start] ?? '';
    const colon = line.search(/[:：]/);
    if (colon <= 0 || line[0] === '#' || (isIndented(line) && !INDENTED_KEY.test(line))) continue;
    const head = line.slice(colon + 1).trim();
    const end = endOfValue(lines, start, head);
    const plain = end === start + 1 && !needsDecoding(head);
    const value = plain ? head : decode(head, lines.slice(start + 1, end));
    const written = line.slice(0, colon);
    const key = written.trim().toLowerCase().replace(/[ -]/g, '_');
    // A line of prose such as "Status: Done" must not override the real key.
    if (key === written || !entries.has(key)) entries.set(key, { value, start, end });
    start = end - 1;
  }
  return entries;
}

function isIndented(line: string): boolean {
  return line !== '' && (line[0] === ' ' || line[0] === '\t');
}

function needsDecoding(head: string): boolean {
  if (head === '') return false;
  const first = head[0];
  if (first === '|' || first === '>') return head === '|' || YAML_BLOCK_HEADER.test(head);
  return (first === '"' || first === "'") && WHOLLY_QUOTED.test(head);
}

function endOfValue(lines: string[], start: number, head: string): number {
  let end = start + 1;
  for (let at = end; at < lines.length; at++) {
    const line = lines[at] ?? '';
    if (line === '') continue;
    if (!isIndented(line) && !(head === '' && line.startsWith('- '))) break;
    if (head !== '' && !needsDecoding(head) && INDENTED_KEY.test(line)) break;
    const content = line.trimStart();
    if (content !== '' && (content[0] !== '#' || YAML_BLOCK_HEADER.test(head))) end = at + 1;
  }
  return end;
}

function blockOf(lines: string[]): string {
  const unindented = lines.map((line) => line.slice(line.startsWith('  ') ? 2 : Number(isIndented(line))));
  return unindented.join('\n').trimEnd();
}

function decode(head: string, rest: string[]): Value {
  if (head === '|') return blockOf(rest);
  const wrapped = [head, ...rest].map((line) => line.trim()).filter(Boolean);
  const joined = wrapped.join(' ');
  const isBlockList = head === '' && wrapped.some((line) => line.startsWith('- '));
  if (!isBlockList && !YAML_BLOCK_HEADER.test(head) && !WHOLLY_QUOTED.test(joined)) return joined;

  const value = isBlockList && couldNestDeeply(rest) ? undefined : decodeYaml([`value: ${head}`, ...rest].join('\n'));
  if (typeof value === 'string') return value.trimEnd();
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) return value;
  return isBlockList ? wrapped.join('\n') : joined;
}

/** The YAML parser recurses, and a list that nests is only text to us anyway. */
function couldNestDeeply(lines: string[]): boolean {
  return lines.some((line) => line.length > MAX_ITEM_LENGTH) || lines.join('').split(/[[{]/).length > MAX_BRACKETS;
}

/** Undefined for what only looked like YAML. */
function decodeYaml(entry: string): unknown {
  try {
    return (parse(entry, { schema: 'failsafe', logLevel: 'error', prettyErrors: false }) as { value: unknown }).value;
  } catch {
    return undefined;
  }
}

/** For values that cannot hold a `#`: statuses, numbers, dates and lists. */
export function withoutComment(value: string): string {
  return value.includes('#') ? value.replace(TRAILING_COMMENT, '').trimEnd() : value;
}

/** How a value is written: free text on its line, free text as a block, or a word that a comment may follow. */
export type ValueStyle = 'line' | 'block' | 'word';

export function formatEntry(key: string, value: string, style: ValueStyle): string[] {
  // As a block, a title such as `"Hello"` or `>` reads the same here and in the original skill.
  if (style !== 'block' && !needsDecoding(value)) return [`${key}: ${value}`];
  return [`${key}: |`, ...(value === '' ? [] : splitLines(`\n${value}`).slice(1)).map((line) => `  ${line}`)];
}

/** Sets one key, and leaves every other line as it is. */
export function writeEntry(text: string, key: string, value: string, style: ValueStyle): string {
  const entry = readEntries(text).get(key);
  const lines = formatEntry(key, value, style);
  if (!entry) return spliceLines(text, Infinity, 0, lines);
  const [first = '', ...rest] = style === 'word' ? splitLines(text).slice(entry.start, entry.end) : [];
  const trailing = /(?<!\s)\s+#.*$/s.exec(first)?.[0] ?? '';
  // Comments inside a block list outlive it.
  const inner = rest.flatMap((line) => /(?:^|\s)(#.*)$/s.exec(line)?.[1] ?? []);
  return spliceLines(text, entry.start, entry.end - entry.start, [...lines.map((line) => line + trailing), ...inner]);
}
