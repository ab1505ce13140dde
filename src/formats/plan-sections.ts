/** Finds the sections and list entries of a plan. What an entry means is left to `plan-item`. */
import { scanMarkdown, type MarkdownLine } from './markdown-lines';

export type SectionName = 'header' | 'goal' | 'criteria' | 'steps' | 'exceptions' | 'budget' | 'other';

interface Section {
  name: SectionName;
  /** Index of the line after the heading, and of the line after the section. */
  start: number;
  end: number;
}

export interface EntryPart {
  /** Unwrapped. */
  text: string;
  lines: number[];
  isCode: boolean;
}

export interface ListEntry {
  start: number;
  end: number;
  /** What stands before the box: the indent, then the bullet or number. */
  bullet: string;
  /** The box's mark, or undefined where there is no box. */
  mark: string | undefined;
  /** The entry's own paragraph, then each sub-bullet, paragraph or line of code under it. */
  parts: EntryPart[];
}

export interface PlanSections {
  lines: MarkdownLine[];
  sections: Section[];
  unclosed: number | undefined;
  /** Those that `entriesOf` has been asked for. */
  entries: Partial<Record<SectionName, ListEntry[]>>;
}

const HEADINGS: { name: SectionName; words: RegExp }[] = [
  { name: 'goal', words: /^(goal|目标)/i },
  { name: 'criteria', words: /^(success criteria|acceptance criteria|成功标准|验收标准|完成标准)/i },
  { name: 'steps', words: /^(?:(?:implementation |execution )?steps|(?:执行|实施)?步骤)[\s*:：]*(?:[(（].*)?$/i },
  { name: 'exceptions', words: /^(write[ -]exceptions?|写入例外)/i },
  { name: 'budget', words: /^(iteration budget|迭代预算)/i },
];

const HEADING = /^ {0,3}(#{1,6})(?!#)/;
const BOX = String.raw`[[［【]\s?([xX✓✔√-]?)\s?[\]］】](?!\()`;
export const LIST_ENTRY = new RegExp(
  String.raw`^(\s*(?:\d{1,9}[.)](?=[\s[]|$|\p{sc=Han})|\d{1,9}[、）．]|[-*+•](?=[\s[]|$)))(?:\s*${BOX})?`,
  'u',
);
const RULE = /^\s*([-*_])(?:\s*\1){2,}\s*$/;
const MARKED_PART = /^(?:(?:-{1,2}>|→|=>)\s*)?(?:verify|验证|write[ -]exceptions?)\s*[:：]/i;

export function sectionsOf(text: string): PlanSections {
  const { lines, unclosed } = scanMarkdown(text);
  let current: Section = { name: 'header', start: 0, end: lines.length };
  let depth = 6;
  const sections = [current];
  for (const { text: line, index } of lines) {
    const hashes = HEADING.exec(line)?.[1]?.length ?? 0;
    if (hashes === 0 || (hashes === 1 && (sections.length === 1 || !/^\s*#\s/.test(line)))) continue;
    const title = line.replace(/^[^\p{L}]+/u, '').trimEnd();
    const name = HEADINGS.find(({ words }) => words.test(title))?.name ?? 'other';
    // A deeper heading, such as a phase among the steps, does not end its section unless it names another list.
    const isAnotherList = current.name !== 'other' && name !== 'other' && name !== 'goal' && name !== current.name;
    if (hashes > depth && !isAnotherList && (current.name !== 'other' || depth === 2)) continue;
    current.end = index;
    depth = hashes;
    current = { name, start: index + 1, end: lines.length };
    sections.push(current);
  }
  return { lines, sections, unclosed, entries: {} };
}

// Plain loops, since these run for every plan of a root and `flatMap` is several times slower.
export function linesOf({ lines, sections }: PlanSections, name: SectionName): MarkdownLine[] {
  let found: MarkdownLine[] = [];
  for (const section of sections)
    if (section.name === name) found = found.concat(lines.slice(section.start, section.end));
  return found;
}

export function hasBox(line: string): boolean {
  return LIST_ENTRY.exec(line)?.[2] !== undefined;
}

/** An entry is any line with a box, or an outermost list line without one. */
export function entriesOf(scanned: PlanSections, name: SectionName): readonly ListEntry[] {
  return (scanned.entries[name] ??= findEntries(scanned, name));
}

function findEntries({ lines, sections }: PlanSections, name: SectionName): ListEntry[] {
  const entries: ListEntry[] = [];
  for (const section of sections) if (section.name === name) addEntries(entries, lines, section);
  const isNumbered = ({ bullet }: ListEntry): boolean => /\d/.test(bullet);
  // Among numbered steps, a plain bullet is a remark.
  const hasRemarks = name === 'steps' && entries.some(isNumbered);
  return hasRemarks ? entries.filter((entry) => entry.mark !== undefined || isNumbered(entry)) : entries;
}

function addEntries(entries: ListEntry[], lines: MarkdownLine[], section: Section): void {
  let entry: ListEntry | undefined;
  let continues = false;
  for (const { index, raw, text, fenced } of lines.slice(section.start, section.end)) {
    const content = text.trim();
    const list = RULE.test(text) ? null : LIST_ENTRY.exec(text);
    const body = list ? text.slice(list[0].length).trim() : content;
    const isNested = entry !== undefined && (indentOf(text) > indentOf(entry.bullet) || MARKED_PART.test(body));

    if (list && (list[2] !== undefined || !isNested)) {
      entry = {
        start: index,
        end: index + 1,
        bullet: list[1] ?? '',
        mark: list[2],
        parts: [{ text: body, lines: [index], isCode: false }],
      };
      entries.push(entry);
    } else if (entry && fenced) {
      entry.parts.push({ text: raw.trim(), lines: [index], isCode: true });
    } else if (entry && content !== '') {
      if (HEADING.test(text) || RULE.test(text) || !(continues || isNested)) entry = undefined;
      else if (list || !continues || MARKED_PART.test(body))
        entry.parts.push({ text: body, lines: [index], isCode: false });
      else wrapOnto(entry.parts.at(-1), body, index);
    }
    if (entry && (fenced || content !== '')) entry.end = index + 1;
    continues = content !== '';
  }
}

function wrapOnto(part: EntryPart | undefined, text: string, index: number): void {
  if (!part) return;
  part.text += ` ${text}`;
  part.lines.push(index);
}

function indentOf(text: string): number {
  return text.length - text.trimStart().length;
}
