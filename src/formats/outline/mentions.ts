/** Reads one heading, list item or table row as a phase, whether or not it turns out to be one. */
import type { PhaseReview } from '../../model/outline';
import { blocksIn, plainText, type Block, type Document, type Span } from './blocks';
import { boxMarker, markersOfTitle, markersOfValue, statusFieldIn, type Marker } from './markers';
import { COLUMNS, fieldOf, kindOf, kindOfName, splitLabel, type Label } from './names';
import { meaningOf } from './status-words';

/** One place where a phase appears. A list may name it, and a heading further down name it again. */
export interface Mention {
  block: Block;
  /** The line after it. */
  end: number;
  label: Label;
  title: string;
  /** The statuses on its own line. */
  markers: Marker[];
  /** Its `Status:` line, and the statuses in that. */
  field?: { block: Block; markers: Marker[] };
  fields: Record<string, string>;
  reviews: PhaseReview[];
}

export function readMention(document: Document, block: Block, end = block.end): Mention {
  if (block.kind === 'row') return readRow(block);
  const { markers, rest } = markersOfTitle(block);
  const wrapped = block.unwrapped.slice(block.text.length);
  const mention: Mention = {
    block,
    end,
    ...splitLabel(statusFieldIn({ ...block, text: wrapped.trim() }) ? rest : rest + wrapped),
    markers: block.box ? [boxMarker(block.box), ...markers] : markers,
    fields: {},
    reviews: [],
  };
  const inside = blocksIn(document, { line: block.line, end });
  let isBelow = false;
  for (const [at, inner] of inside.entries()) {
    // Under a heading such as "Tasks" the phase goes on. Any other has a status of its own.
    if (inner.kind === 'heading' && !['steps', 'criteria', 'aside', 'state'].includes(kindOf(inner) ?? '')) break;
    isBelow ||= inner.kind === 'heading';
    // A status under one of the phase's items is that item's, unless the line only hangs on to it.
    if (inner.box || (inner.holder && inner.holder !== block && !isUnindented(inner, document))) continue;
    const value = statusValueOf(inner, inside[at + 1]);
    const field = value || isBelow ? undefined : fieldOf(inner.unwrapped);
    if (value) mention.field ??= { block: inner, markers: markersOfValue(value) };
    else if (field?.isBold && field.value) mention.fields[field.name] = plainText(field.value);
  }
  return mention;
}

/** After `Status:`, in the cell or on the line after that name, or alone on a line. */
function statusValueOf(block: Block, next: Block | undefined): Span | undefined {
  if (block.cells)
    return block.cells.length === 2 && kindOfName(block.cells[0]?.text ?? '') === 'state' ? block.cells[1] : undefined;
  const below = next && !next.box && next.kind !== 'heading' && isLoneStatus(next.text) ? next : undefined;
  if (block.kind === 'heading') return kindOf(block) === 'state' ? (statusFieldIn(block) ?? below) : undefined;
  const value = statusFieldIn(block);
  if (value) return value.text === '' ? (below ?? value) : value;
  return (block.kind === 'text' || block.text.startsWith('[')) && !block.holder && isLoneStatus(block.text)
    ? block
    : undefined;
}

function isLoneStatus(text: string): boolean {
  const words = /^[^\p{L}\d]{0,6}(\p{L}[\p{L} _-]{0,30}?)[\]*_`)]{0,3}$/u.exec(text)?.[1];
  return meaningOf(words ?? '')?.isEveryday === false;
}

function isUnindented({ line }: Block, { lines }: Document): boolean {
  return !/^\s/.test(lines[line] ?? '');
}

export function columnOf({ header = [] }: Block, name: keyof typeof COLUMNS): number {
  return header.findIndex(({ text }) => COLUMNS[name].test(plainText(text)));
}

function readRow(block: Block): Mention {
  const { cells = [], header = [] } = block;
  const status = columnOf(block, 'status');
  const named = [columnOf(block, 'phase'), columnOf(block, 'title'), ...cells.keys()].filter(
    (at) => at >= 0 && at !== status && at !== columnOf(block, 'number'),
  );
  const read = (at: number | undefined): ReturnType<typeof splitLabel> => splitLabel(`${cells[at ?? -1]?.text ?? ''} `);
  const isOnlyNumber = (at: number): boolean => read(at).title === '' || /^(?:[\d.]+|[A-Z])$/.test(read(at).title);
  const titleAt = isOnlyNumber(named[0] ?? -1) ? (named.find((at) => !isOnlyNumber(at)) ?? named[0]) : named[0];
  const titleCell: Span | undefined = cells[titleAt ?? -1];
  const numberCell = plainText(cells[titleAt === named[0] ? columnOf(block, 'number') : (named[0] ?? -1)]?.text ?? '');
  const own = read(titleAt).label;
  const label = own.rank === 'none' ? splitLabel(`${numberCell} `.replace(/^([\d.]+) $/, '$1.')).label : own;
  const statusCell = cells[status];
  const mention: Mention = {
    block,
    end: block.end,
    label: { ...label, text: own.rank === 'none' ? numberCell : '' },
    title: cells[named[0] ?? -1]?.text || numberCell ? plainText(titleCell?.text ?? '') : '',
    markers: statusCell ? markersOfValue(statusCell) : titleCell ? markersOfTitle(titleCell).markers : [],
    fields: {},
    reviews: [],
  };
  header.forEach((column, at) => {
    const [name, text] = [plainText(column.text), plainText(cells[at]?.text ?? '')];
    if (at === status || at === titleAt) return;
    if (COLUMNS.review.test(name)) mention.reviews.push({ name, text, verdict: verdictOf(text) });
    else if (/[\p{L}\d]/u.test(text) && text !== numberCell) mention.fields[name] = text;
  });
  return mention;
}

function verdictOf(text: string): PhaseReview['verdict'] {
  const words = text.replace(/^[^\p{L}]+/u, '');
  if (/^(?:pass(?:ed)?\b|approved\b|ok\b|已?通过)/i.test(words) || /^[✅✔✓]\uFE0F?$/u.test(text)) return 'pass';
  return /^(?:fail|not\b|rejected|[未不]通过|失败)/i.test(words) || text.startsWith('❌') ? 'fail' : 'none';
}
