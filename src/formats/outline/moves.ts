import { t } from '@vscode/l10n';
import type { Checkbox, Phase } from '../../model/outline';
import { Refusal } from '../../model/problem';
import { spliceLines, splitLines } from '../lines';
import type { Mention } from './mentions';
import { lastLineOf, parseOutline, readOutline } from './parse';
import { boxAt, boxOn, firstThat, phaseAt } from './rewriting';

/** Moves a phase to the place of another. The printed numbers stay, since other files refer to them. */
export function movePhase(text: string, from: number, to: number): string {
  const reading = readOutline(text);
  const [moved, target] = [phaseAt(reading, from), phaseAt(reading, to)];
  const rangeOf = ({ block, end }: Mention): Range => [
    block.line,
    boxOn(reading, block)?.endLine ?? lastLineOf(reading.document, block.line, end),
  ];
  // A move keeps the number of lines, so one in the list leaves the headings where they were.
  const edited = moved.mentions.reduce((result, mention, at) => {
    const other =
      target.mentions.find(({ block }) => block.kind === mention.block.kind) ??
      (at === 0 ? target.mentions[0] : undefined);
    return other ? moveLines(result, rangeOf(mention), rangeOf(other)) : result;
  }, text);
  const describe = (phases: Phase[]): string =>
    JSON.stringify(phases.map(({ title, status, boxes }) => [title, status, boxes.length]));
  const expected = reading.outline.phases.toSpliced(from - 1, 1).toSpliced(to - 1, 0, moved.phase);
  return firstThat((result) => describe(parseOutline(result).phases) === describe(expected), [edited]);
}

/** Moves a box, with all that is nested in it, to the place of another that is as deep. */
export function moveBox(text: string, from: number, to: number): string {
  const reading = readOutline(text);
  const [moved, target] = [boxAt(reading, from).box, boxAt(reading, to).box];
  if (moved.depth !== target.depth) throw new Refusal(t('A checkbox can only move among those at its own depth.'));
  const describe = (boxes: Checkbox[]): string =>
    boxes
      .map(({ text: own, mark, depth }) => `${depth}${mark}${own}`)
      .sort()
      .join('\n');
  const edited = moveLines(text, [moved.line - 1, moved.endLine], [target.line - 1, target.endLine]);
  return firstThat(
    (result) => describe(parseOutline(result).checkboxes) === describe(reading.outline.checkboxes),
    [edited],
  );
}

type Range = [start: number, end: number];

/** The blank lines and rules that part the range from its neighbour go with it, on its other side. */
function moveLines(text: string, [start, end]: Range, [targetStart, targetEnd]: Range): string {
  if (start === targetStart) return text;
  const lines = splitLines(text);
  const isGap = (at: number): boolean => /^\s*(?:[-*_]{3,}\s*)?$/.test(lines[at] ?? 'end');
  const own = lines.slice(start, end);
  let [from, to] = [start, end];
  if (start < targetStart) {
    while (isGap(to)) to++;
    return spliceLines(text, start, targetEnd - start, [
      ...lines.slice(to, targetEnd),
      ...lines.slice(end, to),
      ...own,
    ]);
  }
  while (isGap(from - 1)) from--;
  return spliceLines(text, targetStart, end - targetStart, [
    ...own,
    ...lines.slice(from, start),
    ...lines.slice(targetStart, from),
  ]);
}
