import { asParagraph } from '../as-markdown';
import { spliceLines } from '../lines';
import { appendLines } from '../memory-files';
import { asPlanText } from '../plan-edits';
import { blocksIn, type Block, type Document } from './blocks';
import { fieldOf } from './names';
import { parseOutline, readOutline } from './parse';
import { firstThat, replaceSpans } from './rewriting';
import { placesSaying } from './summary';

/** Writes it where it is read from, in whatever language. A list of steps to come keeps its entries. */
export function setNextStep(text: string, step: string): string {
  const { document, outline, isInPhase } = readOutline(text);
  const places = placesSaying(document, isInPhase, 'next');
  const place = places.find(({ said }) => said !== '')?.block ?? places[0]?.block;
  const workOf = ({ phases, checkboxes }: typeof outline): string =>
    JSON.stringify([phases.map(({ title, status }) => [title, status]), checkboxes.map((box) => box.text)]);
  return firstThat(
    (edited) => workOf(parseOutline(edited)) === workOf(outline),
    place ? [inPlace(text, document, place, step)] : inNewSection(text, document, step),
  );
}

function inPlace(text: string, document: Document, place: Block, step: string): string {
  const value = fieldOf(place.text)?.value ?? '';
  if (place.kind !== 'heading' || value !== '') {
    const old = { line: place.line, column: place.column + place.text.length - value.length, text: value };
    const unwrapped = spliceLines(text, place.line + 1, place.lineCount - 1, []);
    return replaceSpans(unwrapped, [old], () => (value === '' ? ' ' : '') + asPlanText(step));
  }
  const own = blocksIn(document, place).filter(({ section }) => section === place);
  const [first] = own;
  const isList = first?.kind === 'item' && (!!first.box || own.filter(({ kind }) => kind === 'item').length > 1);
  if (!first || isList || first.kind === 'heading' || first.kind === 'row')
    return spliceLines(text, place.line + 1, 0, [
      '',
      asParagraph(step),
      ...(first?.line === place.line + 1 ? [''] : []),
    ]);
  const wrapped = own.filter(({ kind, line }, at) => at > 0 && kind === 'text' && line === first.line + at);
  const cleared = wrapped.reduceRight((rest, line) => withoutText(rest, document, line), text);
  return replaceSpans(cleared, [first], () => asParagraph(step));
}

/** A comment on the line stays. */
function withoutText(text: string, { lines }: Document, block: Block): string {
  const hasComment = lines[block.line]?.endsWith('    ') ?? false;
  return hasComment ? replaceSpans(text, [block], () => '') : spliceLines(text, block.line, 1, []);
}

/** Before the first section of its level, else at the end. */
function inNewSection(text: string, { blocks }: Document, step: string): string[] {
  const added = ['## Next Step', '', asParagraph(step)];
  const first = blocks.find(({ kind, level }) => kind === 'heading' && level > 1);
  return [
    ...(first?.level === 2 ? [spliceLines(text, first.line, 0, [...added, ''])] : []),
    appendLines(text, 'Plan', ['', ...added]),
  ];
}
