import { t } from '@vscode/l10n';
import { Refusal } from '../../model/problem';
import { asCell, asPhaseTitle, asRow } from '../as-markdown';
import { oneLine, spliceLines, splitLines } from '../lines';
import type { Block } from './blocks';
import type { Marker } from './markers';
import { columnOf, type Mention } from './mentions';
import { kindOf } from './names';
import { lastLineOf, parseOutline, readOutline, type Reading } from './parse';
import { boxOn, firstThat, phaseAt } from './rewriting';
import { markersOf, nextLabel, respell, statusLineLike, suffixOf } from './spelling';

/** Adds a pending phase after the last, in its shape and with the next number. */
export function addPhase(text: string, title: string): string {
  const reading = readOutline(text);
  const { phases } = reading.outline;
  const name = asPhaseTitle(asText(title));
  const isRight = (edited: string): boolean => {
    const after = parseOutline(edited).phases;
    return after.length === phases.length + 1 && after.at(-1)?.status === 'pending';
  };
  const last = reading.mentions.at(-1)?.[0];
  if (!last) return firstThat(isRight, waysToStart(text, reading, title));
  const lines = splitLines(text);
  const { block } = last;
  const used = reading.mentions.flat().flatMap(markersOf);
  const numbers = reading.mentions.map(([first]) => first?.label.number ?? '');
  const end =
    block.kind === 'item'
      ? (boxOn(reading, block)?.endLine ?? lastLineOf(reading.document, block.line, last.end))
      : lastLineOf(reading.document, block.line, last.end);
  if (block.cells) return firstThat(isRight, [spliceLines(text, end, 0, [rowLike(block, title, last, numbers, used)])]);
  const label = last.label.text && nextLabel(last.label.text, numbers);
  const afterLabel = block.text.slice(block.text.indexOf(last.label.text) + last.label.text.length);
  const joint =
    label && (/^(?:\s?[:：]\s?|\s[-—–]\s|\.\s|、)/.exec(afterLabel)?.[0] ?? (/[、．]$/.test(label) ? '' : ' '));
  const bracketed = last.markers.find(({ kind, column }) => kind !== 'box' && column - block.column <= 1);
  const status = bracketed && respell(bracketed, 'pending', used);
  let front = '';
  if (status !== undefined && block.text.startsWith('[')) front = `[${status}] `;
  else if (status !== undefined && bracketed?.kind === 'emoji') front = `${status} `;
  const words = front + label + joint + name;
  const opening =
    leadOf(lines, block) + (block.kind === 'text' ? `**${words}**` : words) + suffixOf(last, 'pending', used);
  const gap = block.kind === 'item' ? [] : [''];
  const field = last.field
    ? [...(lines[block.line + 1]?.trim() === '' ? gap : []), statusLineLike(last, lines, 'pending', used)]
    : [];
  const plain = [...gap, opening, ...field];
  const stated = [...gap, opening, `${block.kind === 'item' ? '  ' : ''}- **Status:** pending`];
  return firstThat(
    isRight,
    [plain, stated].map((added) => spliceLines(text, end, 0, added)),
  );
}

function waysToStart(text: string, { document, outline }: Reading, name: string): string[] {
  const { lines, blocks } = document;
  const section = blocks.find(
    (block) => block.kind === 'heading' && kindOf(block) === (outline.isDashboard ? 'dashboard' : 'phases'),
  );
  const end = text === '' ? 0 : lastLineOf(document, section?.line ?? 0, section?.end ?? lines.length);
  if (!outline.isDashboard) {
    const added = [
      ...(section ? [] : ['', '## Phases']),
      '',
      `### Phase 1: ${asPhaseTitle(name)}`,
      '- **Status:** pending',
    ];
    return [spliceLines(text, end, 0, added.slice(end === 0 ? 1 : 0))];
  }
  const top = lines.findIndex((line, at) => at > (section?.line ?? 0) && at < end && line.trimStart().startsWith('|'));
  if (top < 0)
    return [spliceLines(text, end, 0, ['', '| Task | Status |', '|------|--------|', `| ${asCell(name)} | pending |`])];
  const sample = readOutline([lines[top], lines[top + 1], '| |'].join('\n')).document.blocks.find(({ cells }) => cells);
  const bottom = lines.findIndex((line, at) => at > top && !line.includes('|'));
  return sample ? [spliceLines(text, bottom < 0 ? lines.length : bottom, 0, [rowLike(sample, name)])] : [];
}

/** The status is a bare word: superpower-planning's script drops a row that has an hourglass. */
function rowLike(row: Block, name: string, last?: Mention, numbers: string[] = [], used: Marker[] = []): string {
  const columns = row.header ?? [];
  const statusAt = columnOf(row, 'status');
  const numberAt = last?.label.text ? (row.cells ?? []).findIndex(({ text }) => text.includes(last.label.text)) : -1;
  const titleAt = [columnOf(row, 'phase'), columnOf(row, 'title'), ...columns.keys()].find(
    (at) => at >= 0 && ![statusAt, numberAt, columnOf(row, 'number')].includes(at),
  );
  const word = last?.markers.find(({ kind }) => kind === 'word') ?? last?.markers.find(({ kind }) => kind === 'emoji');
  const label = /^\S+ [\d.]+[:：]\s?/.exec(
    last?.label.rank === 'phase' || last?.label.rank === 'step' ? last.title : '',
  )?.[0];
  const cells = columns.map((_column, at) => {
    if (at === statusAt) return word ? respell(word, 'pending', used) : 'pending';
    if (at === numberAt) return nextLabel(last?.label.text ?? '', numbers);
    return at === titleAt ? (label ? nextLabel(label, numbers) : '') + asCell(name) : '-';
  });
  return asRow(cells);
}

/** Adds an open box after the last one of a phase, or with no phase, of the file. */
export function addBox(text: string, phasePosition: number | undefined, boxText: string): string {
  const reading = readOutline(text);
  const { outline, document, boxBlocks } = reading;
  const target = phasePosition === undefined ? undefined : phaseAt(reading, phasePosition);
  if (target?.phase.shape === 'row') throw new Refusal(t('A row of a table has no room for a checkbox.'));
  const lines = splitLines(text);
  const name = asText(boxText);
  const boxes = target?.phase.boxes ?? outline.checkboxes;
  const depth = Math.min(...boxes.map((box) => box.depth));
  const last = boxes.findLast((box) => box.depth === depth);
  const model = last && boxBlocks[last.position - 1];
  const own = target?.main.block;
  const indent = own?.kind === 'item' ? ' '.repeat(own.box ? own.box.column - 1 : own.column) : '';
  const bullet = boxBlocks.find((block) => !/\d/.test(block.bullet ?? ''))?.bullet ?? '-';
  const line = (model ? leadOf(lines, model) : `${indent}${bullet} [ ] `) + name;
  const places = last
    ? [last.endLine]
    : target
      ? [target.main.field?.block.line ?? target.phase.endLine, target.phase.line]
      : [text === '' ? 0 : lastLineOf(document, 0, lines.length)];
  const isRight = (edited: string): boolean => {
    const after = parseOutline(edited);
    const among = target ? after.phases[target.phase.position - 1]?.boxes : after.checkboxes;
    return (
      among?.length === boxes.length + 1 &&
      among.some((box) => box.text === name) &&
      (!target || after.phases.length === outline.phases.length)
    );
  };
  return firstThat(
    isRight,
    places.flatMap((at) => [[line], [line, '']].map((added) => spliceLines(text, at, 0, added))),
  );
}

/** What a new sibling of the block starts with: its hashes, or its bullet or the next number, and an open box. */
function leadOf(lines: string[], { line, column, box, kind }: Block): string {
  const lead = (lines[line] ?? '').slice(0, column);
  if (kind === 'heading' && !lead.includes('#')) return '## ';
  const opened = box ? `${lead.slice(0, box.column)} ${lead.slice(box.column + box.text.length).trimEnd()} ` : lead;
  return opened.replace(
    /^([\s>]*)(\d+)/,
    (_all, indent: string, number: string) => indent + String(Number(number) + 1),
  );
}

function asText(text: string): string {
  const line = oneLine(text).replaceAll('<!--', '<\\!--');
  if (line === '') throw new Refusal(t('The text is empty.'));
  return line;
}
