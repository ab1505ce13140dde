import type { PhaseStatus } from '../../model/outline';
import { spliceLines, splitLines } from '../lines';
import type { Span } from './blocks';
import { statusFieldIn } from './markers';
import type { Mention } from './mentions';
import { lastLineOf, parseOutline, readOutline, type Reading } from './parse';
import { boxAt, firstThat, phaseAt, replaceSpans } from './rewriting';
import { markersOf, restate, statusLineLike, suffixOf } from './spelling';

export function setPhaseStatus(text: string, position: number, status: PhaseStatus): string {
  const reading = readOutline(text);
  const { phase, mentions, main } = phaseAt(reading, position);
  if (phase.status === status && phase.statusText !== '') return text;
  const used = reading.mentions.flat().flatMap(markersOf);
  const respelled = replaceSpans(text, mentions.flatMap(markersOf), (marker) => restate(marker, status, used));
  const isRight = (edited: string): boolean => {
    const { phases } = parseOutline(edited);
    const expected = reading.outline.phases.map((other) => (other === phase ? status : other.status));
    return phases.map((other) => other.status).join() === expected.join();
  };
  return firstThat(isRight, [respelled, ...waysToState(respelled, reading, main, status)]);
}

/** For a phase that has no place for a status: as another phase has it, else on a line of its own. */
function waysToState(text: string, reading: Reading, { block, end }: Mention, status: PhaseStatus): string[] {
  const lines = splitLines(text);
  const all = reading.mentions.flat();
  const used = all.flatMap(markersOf);
  const append = (span: Span, suffix: string): string => replaceSpans(text, [span], () => span.text + suffix);
  if (block.cells) return block.cells.filter((cell) => cell.text !== '').map((cell) => append(cell, ` [${status}]`));
  const suffixed = all.filter((other) => other.block.kind === block.kind).map((other) => suffixOf(other, status, used));
  const model = all.find(({ field }) => field && statusFieldIn(field.block));
  const indent = block.kind === 'item' ? ' '.repeat(block.box ? block.box.column - 1 : block.column) : '';
  const line = indent + (model ? statusLineLike(model, lines, status, used).trimStart() : `- **Status:** ${status}`);
  const isLast =
    !model?.field ||
    reading.document.lines
      .slice(model.block.line + 1, model.field.block.line)
      .join('')
      .trim() !== '';
  const onLines = [...(isLast ? [lastLineOf(reading.document, block.line, end)] : []), block.line + 1].map((at) =>
    spliceLines(text, at, 0, [line]),
  );
  const suffix = suffixed.find(Boolean);
  return suffix && !model ? [append(block, suffix), ...onLines] : onLines;
}

export function setBox(text: string, position: number, done: boolean): string {
  const reading = readOutline(text);
  const { box, block } = boxAt(reading, position);
  if (done ? box.done : box.mark === ' ') return text;
  const tick = reading.outline.checkboxes.find((other) => other.done)?.mark ?? 'x';
  return replaceSpans(text, block.box ? [block.box] : [], () => (done ? tick : ' '));
}
