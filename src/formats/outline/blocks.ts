/** Markdown as a flat list of headings, list items, table rows and lines of text. Code and comments are left out. */
import MarkdownIt from 'markdown-it';
import { oneLine } from '../lines';
import { maskCode, scanMarkdown } from '../markdown-lines';

/** Text on one line. Lines and columns are indexes into the file's own lines. */
export interface Span {
  line: number;
  column: number;
  text: string;
}

export interface Block extends Span {
  kind: 'heading' | 'item' | 'row' | 'text';
  /** The line after it: after a heading's whole section, and after all that an item holds. */
  end: number;
  /** A heading's level; else how many list items hold it. */
  level: number;
  /** The nearest heading above it; for a heading, the nearest higher one. */
  section?: Block;
  /** The list item that holds it. */
  holder?: Block;
  /** An item's first paragraph, unwrapped. */
  unwrapped: string;
  /** How many lines that is. */
  lineCount: number;
  /** What stands in an item's or a heading's box. `text` starts after the box. */
  box?: Span;
  /** An item's bullet or number. */
  bullet?: string;
  /** The first line of the outermost list that holds an item. */
  list?: number;
  /** A row's cells, and those of its table's first row. */
  cells?: Span[];
  header?: Span[];
}

export interface Document {
  /** The file's lines, with comments and front matter blanked out. */
  lines: string[];
  /** For each line, whether it is only a comment, or goes on with one. */
  comments: boolean[];
  blocks: Block[];
}

let parser: InstanceType<typeof MarkdownIt> | undefined;

function markdown(): InstanceType<typeof MarkdownIt> {
  return (parser ??= new MarkdownIt().disable('reference'));
}

const BULLET = /^[\s>]*([-*+•]|\d{1,9}[.)、．）])\s*/;
const BOX = /^([[［【])(\s?[^\s\d\]］】]\uFE0F?\s?|\s{0,2})[\]］】](?!\(\S*\))\s*/u;
const TABLE_RULE = /^\|\s?:?--[\s|:-]*$|^\|:?-:?\|[\s|:-]*$/;
/** A longer line is cut, so that no pattern can take long over it. */
const LONGEST_LINE = 4000;

export function readDocument(text: string): Document {
  const { lines, comments } = visibleLines(text);
  const tokens: ReturnType<InstanceType<typeof MarkdownIt>['parse']> = [];
  markdown().block.parse(lines.map(asStrictMarkdown).join('\n'), markdown(), {}, tokens);
  const blocks: Block[] = [];
  const headings: Block[] = [];
  const items: Block[] = [];
  let header: Span[] | undefined;
  let list: number | undefined;

  function add(kind: Block['kind'], line: number, end: number, column: number): Block {
    const rest = (lines[line] ?? '').slice(column, column + LONGEST_LINE).trimEnd();
    const place = { section: headings.at(-1), holder: items.at(-1), level: items.length };
    const block: Block = { kind, line, end, column, text: rest, unwrapped: rest, lineCount: 1, ...place };
    blocks.push(block);
    return block;
  }

  function addItem(line: number, end: number): Block {
    const [lead = '', bullet] = BULLET.exec(lines[line] ?? '') ?? [];
    return takeBox(Object.assign(add('item', line, end, lead.length), { bullet, list }));
  }

  /** A row that a blank line or a comment parts from its table, or of a table whose rule has too few cells. */
  function addStrayRow(line: number): boolean {
    const content = lines[line] ?? '';
    if (!content.startsWith('|')) return false;
    const cells = cellsOf(content, line);
    if (TABLE_RULE.test(lines[line + 1] ?? '')) header = cells;
    else if (TABLE_RULE.test(content)) return true;
    else if (cells.length === header?.length) Object.assign(add('row', line, line + 1, 0), { cells, header });
    else return false;
    return true;
  }

  function addParagraph(start: number, end: number): void {
    let wrapped = items.at(-1)?.line === start ? items.at(-1) : undefined;
    for (let line = wrapped ? start + 1 : start; line < end; line++) {
      const content = lines[line] ?? '';
      if (addStrayRow(line)) continue;
      // An item that is indented too far, or numbered from 2 straight under a sentence.
      if (/^[\s>]*(?:[-*+]|\d{1,9}[.)])\s/.test(content)) wrapped = addItem(line, line + 1);
      else {
        const block = add('text', line, line + 1, /^[\s>]*/.exec(content)?.[0].length ?? 0);
        if (/^(?:\*\*|\||(?:status|状态)\s?[:：])/i.test(block.text)) wrapped = undefined;
        if (!wrapped) continue;
        wrapped.unwrapped += ` ${block.text}`;
        wrapped.lineCount++;
        wrapped.end = Math.max(wrapped.end, line + 1);
      }
    }
  }

  function addHeading(line: number, level: number): void {
    header = undefined;
    for (let last = headings.at(-1); last && last.level >= level; last = headings.at(-1)) {
      last.end = line;
      headings.pop();
    }
    const heading = add('heading', line, lines.length, /^[\s>]*#*\s*/.exec(lines[line] ?? '')?.[0].length ?? 0);
    heading.text = heading.text.replace(/\s#+$/, '').trimEnd();
    headings.push(takeBox(Object.assign(heading, { level })));
  }

  for (const { type, map, tag, markup } of tokens) {
    const [start = 0, end = 0] = map ?? [];
    if (type.endsWith('_list_open') && items.length === 0) list = start;
    else if (type === 'list_item_open') {
      const outer = items.at(-1);
      items.push(outer?.line === start ? outer : addItem(start, end));
    } else if (type === 'list_item_close') items.pop();
    else if (type === 'paragraph_open') {
      if (items.length === 0) list = start;
      addParagraph(start, end);
    } else if (type === 'heading_open') {
      // A rule straight under a paragraph is seldom meant to make a heading of it.
      const isMeant = markup.startsWith('#') || (end - start === 2 && !/^\W*\*\*|[.。]$/.test(lines[start] ?? ''));
      if (isMeant && items.at(-1)?.line !== start) addHeading(start, Number(tag.slice(1)));
      else addParagraph(start, markup.startsWith('#') ? end : end - 1);
    } else if (type === 'table_open') header = undefined;
    else if (type === 'tr_open') {
      const cells = cellsOf(lines[start] ?? '', start);
      if (!header) header = cells;
      else if (lines[start]?.includes('|')) Object.assign(add('row', start, end, 0), { cells, header });
      else addParagraph(start, end);
    }
  }
  return { lines, comments, blocks };
}

function takeBox(block: Block): Block {
  const [whole, , inside] = BOX.exec(block.text) ?? [];
  if (whole === undefined || inside === undefined) return block;
  block.box = { line: block.line, column: block.column + 1, text: inside };
  block.column += whole.length;
  block.unwrapped = block.text = block.text.slice(whole.length);
  return block;
}

function cellsOf(row: string, line: number): Span[] {
  const masked = row.replace(/\\\|/g, '__').replace(/^[\s>]*\|?/, (lead) => '|'.repeat(lead.length));
  return [...masked.trimEnd().matchAll(/[^|]+|(?<=\|)(?=\|)/g)]
    .filter(({ index }) => index >= (/^[\s>]*\|?/.exec(row)?.[0].length ?? 0))
    .map(({ 0: cell, index }) => {
      const text = row.slice(index, index + Math.min(cell.length, LONGEST_LINE)).trim();
      return { line, text, column: index + (text === '' ? Math.min(1, cell.length) : cell.search(/\S/)) };
    });
}

/** Supplies the spaces that people leave out, as in `-[x]` and `###Phase`, and the bullets that Markdown lacks. */
function asStrictMarkdown(line: string): string {
  return line
    .replace(/[\u3000\u00A0]/g, ' ')
    .replace(/^(\s*)(?:•|-(?=[[［【\p{sc=Han}]|\*\*)|[*+](?=[[［【].?[\]］】]))/u, '$1- ')
    .replace(/^(\s*\d{1,9})(?:[、．）]|[.)](?=[[\p{sc=Han}]))/u, '$1. ')
    .replace(/^(#{2,6})(?=[^#\s])/, '$1 ');
}

function visibleLines(text: string): Pick<Document, 'lines' | 'comments'> {
  const scanned = scanMarkdown(text);
  const { unclosed } = scanned;
  let { lines } = scanned;
  // A fence or a `<!--` that nothing closes is a slip, which must not hide the open phases after it.
  if (unclosed !== undefined) {
    const isFence = lines[unclosed]?.fenced;
    const mended = lines.map(({ raw }, at) => {
      if (isFence) return at === unclosed ? raw.replace(/[`~]/g, "'") : raw;
      return at < unclosed ? raw : raw.replaceAll('<!--', '<!‐‐');
    });
    lines = scanMarkdown(mended.join('\n')).lines;
  }
  const visible = lines.map(({ raw, text: kept, fenced }) => {
    if (fenced || raw === kept) return raw;
    return kept.trim() === '' ? '' : withoutComments(raw);
  });
  const close = visible[0]?.trimEnd() === '---' ? visible.findIndex((line, at) => at > 0 && /^---\s*$/.test(line)) : -1;
  const comments = lines.map(({ raw }, at) => !!lines[at - 1]?.endsInComment || (visible[at] === '' && raw !== ''));
  if (/^[\w-]+:/.test(visible.slice(1, close).find((line) => /^[^#\s]/.test(line)) ?? ''))
    visible.fill('', 0, close + 1);
  return { lines: visible, comments };
}

/** Keeps every column where it was. */
function withoutComments(raw: string): string {
  let kept = '';
  for (const { 0: comment, index } of maskCode(raw).matchAll(/^(?:(?!<!--).)*?-->|<!--.*?(?:-->|$)/g)) {
    kept += raw.slice(kept.length, index) + ' '.repeat(comment.length);
  }
  return kept + raw.slice(kept.length);
}

/** The text as it would be shown. */
export function plainText(source: string): string {
  if (!/[*_`[\\&~<]/.test(source)) return oneLine(source);
  const tokens = markdown().parseInline(source, {})[0]?.children ?? [];
  // Markdown leaves `**状态：**完成` as it is, since the stars do not stand at a word's edge.
  const pieces = tokens.map(({ type, content }) => (type === 'text' ? content.replaceAll('**', '') : content));
  return oneLine(pieces.join(''));
}

/** The blocks after this one that it holds. */
export function blocksIn({ blocks }: Document, { line, end }: Pick<Block, 'line' | 'end'>): Block[] {
  return blocks.slice(firstFrom(blocks, line + 1), firstFrom(blocks, end));
}

function firstFrom(blocks: Block[], line: number): number {
  let [low, high] = [0, blocks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((blocks[middle]?.line ?? line) < line) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function sectionsAbove(block: Block): Block[] {
  return block.section ? [block.section, ...sectionsAbove(block.section)] : [];
}
