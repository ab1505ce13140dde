/** What the edits share. */
import { t } from '@vscode/l10n';
import type { Checkbox, Phase } from '../../model/outline';
import { Refusal } from '../../model/problem';
import { spliceLines, splitLines } from '../lines';
import type { Block, Span } from './blocks';
import type { Mention } from './mentions';
import { mainMention, type Reading } from './parse';

export function replaceSpans<T extends Span>(text: string, spans: T[], replace: (span: T) => string): string {
  return spans
    .toSorted((a, b) => b.column - a.column)
    .reduce((result, span) => {
      const line = splitLines(result)[span.line] ?? '';
      const edited = line.slice(0, span.column) + replace(span) + line.slice(span.column + span.text.length);
      return spliceLines(result, span.line, 1, [edited]);
    }, text);
}

export function firstThat(isRight: (edited: string) => boolean, ways: string[]): string {
  const edited = ways.find(isRight);
  if (edited === undefined)
    throw new Refusal(t('This change would alter how the rest of the plan reads. Make it in the file.'));
  return edited;
}

export function phaseAt(reading: Reading, position: number): { phase: Phase; mentions: Mention[]; main: Mention } {
  const [phase, mentions = []] = [reading.outline.phases[position - 1], reading.mentions[position - 1]];
  const main = mainMention(mentions);
  if (!phase || !main) throw new Refusal(t('The plan has no phase {0}.', position));
  return { phase, mentions, main };
}

export function boxAt(reading: Reading, position: number): { box: Checkbox; block: Block } {
  const [box, block] = [reading.outline.checkboxes[position - 1], reading.boxBlocks[position - 1]];
  if (!box || !block) throw new Refusal(t('The plan has no checkbox {0}.', position));
  return { box, block };
}

export function boxOn({ outline, boxBlocks }: Reading, block: Block): Checkbox | undefined {
  return outline.checkboxes[boxBlocks.indexOf(block)];
}
