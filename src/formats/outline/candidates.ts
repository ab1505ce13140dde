/** The headings, items and rows that could be phases. */
import { sectionsAbove, type Block, type Document } from './blocks';
import { decisive, statusFieldIn } from './markers';
import { readMention, type Mention } from './mentions';
import { isPlaceholder, kindOf, splitLabel, type SectionKind } from './names';

const ASIDES: (SectionKind | undefined)[] = ['legend', 'current', 'next', 'goal', 'errors', 'criteria', 'aside'];

/** Headings, with the bold lines that stand in for them; outermost list items, with table rows; and next steps' boxes. */
export function candidatesOf(document: Document): Record<'headings' | 'entries' | 'upcoming', Mention[]> {
  const { blocks } = document;
  const titles = blocks.filter((block) => block.kind === 'heading' && block.level === 1);
  const statusLines = new Set(
    blocks.filter((block) => block.kind === 'text' && statusFieldIn(block)).map(({ line }) => line),
  );
  const isCaption = (block: Block): boolean =>
    block.kind === 'text' &&
    (block.text.startsWith('**') ||
      (statusLines.has(block.line + 1) && kindOf(block.section) !== 'state' && !isNamed(block.section?.text ?? ''))) &&
    !/^\s/.test(document.lines[block.line] ?? '') &&
    isNamed(block.text);
  const headings: Mention[] = [];
  const entries: Mention[] = [];
  const upcoming: Mention[] = [];
  let next = document.lines.length;
  for (const block of blocks.toReversed()) {
    const isAside = ASIDES.includes(kindOf(block.section)) && block.section?.level !== 1;
    if (block.kind === 'heading') {
      const isTitle = titles.length === 1 && block === titles[0];
      const mention = readMention(document, block);
      if (
        !isTitle &&
        (!ASIDES.includes(kindOf(block)) ||
          (mention.field && kindOf(block.section) === 'phases' && kindOf(block) !== 'current')) &&
        kindOf(block) !== 'state' &&
        (!isAside || isNamed(block.text) || mention.field)
      )
        headings.push(mention);
    } else if (isCaption(block)) {
      if (!isAside) headings.push(readMention(document, block, next));
    } else {
      if (block.kind !== 'text' && !block.holder && !isAside && !isInAside(block))
        entries.push(readMention(document, block));
      else if (block.box && !block.holder && kindOf(block.section) === 'next')
        upcoming.push(readMention(document, block));
      continue;
    }
    next = block.line;
  }
  return {
    headings: headings.reverse().filter(isFilledIn),
    entries: entries.reverse().filter(isEntry),
    upcoming: upcoming.reverse().filter(isEntry),
  };
}

function isInAside(block: Block): boolean {
  return sectionsAbove(block).some(
    (section) => section.level > 1 && ['errors', 'criteria'].includes(kindOf(section) ?? ''),
  );
}

function isNamed(text: string): boolean {
  return ['phase', 'step'].includes(splitLabel(text).label.rank);
}

/** A title in brackets is a template's, unless it has a status in words. */
export function isFilledIn({ title, label, field, markers }: Mention): boolean {
  const isStated = decisive([...markers, ...(field?.markers ?? [])])?.kind === 'word';
  return title === '' ? label.text !== '' : (isStated || !isPlaceholder(title)) && /[\p{L}\d]/u.test(title);
}

function isEntry(mention: Mention): boolean {
  const { block, title, markers } = mention;
  const isStatusLine = block.kind === 'item' && !block.box && statusFieldIn(block);
  return isFilledIn(mention) && !isStatusLine && (title !== '' || markers.length > 0 || block.kind === 'item');
}

export function isMarked({ markers, field }: Mention): boolean {
  return field !== undefined || markers.some(({ kind }) => kind !== 'unread');
}

/** Outside a list of steps, a tick emoji is more often a line of a log. */
export function isWork({ block, markers, field }: Mention): boolean {
  return !!field || markers.some(({ kind }) => kind === 'box' || kind === 'word') || !!kindOf(block.section);
}

/** An item with no status among those that have one is work that has not begun, unless it is a remark among boxes. */
export function withFellows(chosen: Mention[], entries: Mention[]): Mention[] {
  const lists = new Set(chosen.map(({ block }) => block.list));
  const boxed = new Set(chosen.filter(({ block }) => block.box).map(({ block }) => block.list));
  const set = new Set(chosen);
  const isFellow = ({ block, label }: Mention): boolean =>
    label.rank !== 'none' || /\d/.test(block.bullet ?? '') || (!boxed.has(block.list) && !!kindOf(block.section));
  return entries.filter(
    (entry) => set.has(entry) || (entry.block.list !== undefined && lists.has(entry.block.list) && isFellow(entry)),
  );
}

export function holds(outer: Mention, inner: Mention): boolean {
  return outer.block.line < inner.block.line && inner.block.line < outer.end;
}

/** Whether a mention shares no line with any of these. */
export function apartFrom(mentions: Mention[]): (mention: Mention) => boolean {
  const taken: boolean[] = [];
  for (const { block, end } of mentions) for (let line = block.line; line < end; line++) taken[line] = true;
  return ({ block, end }) => !taken.slice(block.line, end).includes(true);
}
