import type { Block, Document } from './blocks';
import { kindOf, kindOfName } from './names';
import { meaningOf, STATUS_WORD, statusOfMark } from './status-words';

const LONGEST_EXPLANATION = 40;

/** The list items that explain the marks: under the word "Legend", or each saying no more than its own status. */
export function legendOf({ blocks }: Document): Set<Block> {
  const legend = new Set<Block>();
  const firstLists = new Map<Block | undefined, number | undefined>();
  let caption: Block | undefined;
  blocks.forEach((block, at) => {
    const previous = blocks[at - 1];
    const ends =
      caption?.kind === 'item' ? block.line >= caption.end : previous !== caption && previous?.end !== block.line;
    if (block.kind !== 'item' || ends || hasGapBefore(block, previous, caption)) caption = undefined;
    const isPaired =
      explains(block) &&
      [previous, blocks[at + 1]].some(
        (other) => other?.text !== block.text && other?.box?.text !== block.box?.text && explains(other),
      );
    // A section of that name holds one list of marks. The plan may go on after it, with no heading.
    if (kindOf(block.section) === 'legend' && block.kind === 'item' && !firstLists.has(block.section))
      firstLists.set(block.section, block.list);
    const isInLegend =
      kindOf(block.section) === 'legend' && (!block.box || firstLists.get(block.section) === block.list);
    if (caption || isInLegend || isPaired) {
      if (block.kind !== 'heading') legend.add(block);
    } else if (block.kind !== 'heading' && !block.box && /^[^:：]{1,30}[:：]?\**$/.test(block.text)) {
      if (kindOfName(block.text) === 'legend') caption = block;
    }
  });
  return legend;
}

/** `[ ] Pending` explains its box, and `[ ] Review` is a step. */
function explains(block: Block | undefined): boolean {
  if (block?.kind !== 'item') return false;
  const words = block.text.replace(/\s[-—–]\s.*|[(（].*/, '').replace(/^\[.*?\]/, '');
  const [word] = words.length > LONGEST_EXPLANATION ? [] : (words.match(STATUS_WORD) ?? []);
  if (word === undefined || /[\p{L}\d]/u.test(words.replace(STATUS_WORD, ''))) return false;
  return !block.box || !/^[ xX]$/.test(block.box.text) || statusOfMark(block.box.text) === meaningOf(word)?.status;
}

/** Markdown joins two lists that only a blank line parts. A legend ends at that line. */
function hasGapBefore(block: Block, previous: Block | undefined, caption: Block | undefined): boolean {
  return caption?.kind === 'text' && previous !== caption && block.line - (previous?.line ?? 0) > 1;
}
