import type { Checkbox, Outline, Phase } from '../../model/outline';
import { blocksIn, readDocument, type Block, type Document } from './blocks';
import { legendOf } from './legend';
import { decisive } from './markers';
import type { Mention } from './mentions';
import { statusOfParts } from './parts';
import { findPhases } from './phases';
import { readSummary } from './summary';

/** An outline, with the places that it was read from. */
export interface Reading {
  outline: Outline;
  document: Document;
  /** For each phase, and for each box. */
  mentions: Mention[][];
  boxBlocks: Block[];
  isInPhase: (block: Block) => boolean;
}

/** Reads any Markdown plan. It never fails: what is no plan has no phases. */
export function parseOutline(text: string): Outline {
  return readOutline(text).outline;
}

/** For a plan whose phases are recorded elsewhere. Finding them is half the cost of a reading. */
export function parseWithoutPhases(text: string): Outline {
  return readOutline(text, () => ({ phases: [], isDashboard: false })).outline;
}

export function readOutline(text: string, phasesOf = findPhases): Reading {
  const whole = readDocument(text);
  const legend = legendOf(whole);
  const document = { ...whole, blocks: whole.blocks.filter((block) => !legend.has(block)) };
  const boxBlocks = document.blocks.filter((block) => block.kind === 'item' && block.box);
  const boxes = new Map(boxBlocks.map((block, at) => [block, asCheckbox(document, block, at + 1)]));
  const { phases: mentions, isDashboard } = phasesOf(document);
  const inside = mentions.map((phase) =>
    phase.flatMap(({ block, end }) => blocksIn(document, { line: block.line, end })),
  );
  const phases = mentions.flatMap((phase, at) => asPhase(document, phase, at + 1, inside[at] ?? [], boxes));
  const inPhases = new Set(inside.flat());
  const isInPhase = (block: Block): boolean => inPhases.has(block);
  const summary = readSummary(document, isInPhase);
  return {
    outline: { ...summary, phases, checkboxes: [...boxes.values()], isDashboard },
    document,
    mentions,
    boxBlocks,
    isInPhase,
  };
}

/** The number of the last line before `end` that is neither blank nor a rule. A comment straight after it is its own. */
export function lastLineOf({ lines, comments }: Document, line: number, end: number): number {
  let last = end;
  while (last > line + 1 && /^\s*(?:[-*_]{3,}\s*)?$/.test(lines[last - 1] ?? '')) last--;
  while (comments[last]) last++;
  return last;
}

function asCheckbox(document: Document, block: Block, position: number): Checkbox {
  const mark = block.box?.text.trim() || ' ';
  // A line that is not indented, such as the phase's status, only hangs on to the last item.
  const loose = blocksIn(document, block).find(
    ({ kind, line }) =>
      kind === 'text' && line >= block.line + block.lineCount && !/^[\s>]/.test(document.lines[line] ?? ''),
  );
  return {
    position,
    line: block.line + 1,
    endLine: lastLineOf(document, block.line, loose?.line ?? block.end),
    text: block.unwrapped,
    mark,
    done: mark === 'x' || mark === 'X',
    depth: block.level,
  };
}

/** Of a phase's mentions, the one with room for its boxes and notes. */
export function mainMention(mentions: Mention[]): Mention | undefined {
  return mentions.find(({ block }) => block.kind === 'heading') ?? mentions[0];
}

function asPhase(
  document: Document,
  mentions: Mention[],
  position: number,
  inside: Block[],
  boxes: Map<Block, Checkbox>,
): Phase[] {
  const [first, main] = [mentions[0], mainMention(mentions)];
  if (!first || !main) return [];
  const places = [main, ...mentions].flatMap(({ field, markers }) => [field?.markers ?? [], markers]);
  const stated = places.map(decisive).find(Boolean);
  const { kind, line } = main.block;
  return [
    {
      position,
      label: first.label.text,
      title: first.title || main.title || first.label.text,
      status: stated?.status ?? statusOfParts(document, inside, places.flat()),
      statusText: (stated ?? places.flat().find((marker) => marker.kind === 'unread'))?.text ?? '',
      shape: kind === 'text' ? 'heading' : kind,
      line: line + 1,
      endLine: lastLineOf(document, line, main.end),
      boxes: inside.flatMap((block) => boxes.get(block) ?? []),
      reviews: mentions.flatMap(({ reviews }) => reviews),
      fields: Object.fromEntries(mentions.flatMap(({ fields }) => Object.entries(fields))),
    },
  ];
}
