/** Turns any Markdown plan into steps and criteria. Each line of it goes to one of them, or to the background. */
import { t } from '@vscode/l10n';
import { basename, dirname } from 'node:path';
import type { Checkbox, Outline, Phase } from '../../model/outline';
import { scanMarkdown, wholeCodeSpan } from '../markdown-lines';
import { sectionsAbove, type Block } from '../outline/blocks';
import { kindOf, isPlaceholder } from '../outline/names';
import { readOutline, type Reading } from '../outline/parse';
import { statusOfMark } from '../outline/status-words';
import { boxMark } from '../plan-edits';
import { SOURCE_DIR, type ImportedItem, type ImportedTask } from './source';

const LONGEST_BORROWED_TITLE = 80;
const COMMANDS = /^\W*(?:(?:validation|verification) commands?|验证命令)\W*$/i;
const CHECKS = /^[\W\d]*(?:verification|validation|验证|验收)(?: steps| plan)?\W*$/i;

/** The lines of a file without its comments. Each can be taken once. */
class Lines {
  private readonly left: (string | undefined)[];

  constructor(text: string) {
    const { lines, unclosed = lines.length } = scanMarkdown(text);
    this.left = lines.map(({ raw, text: shown, fenced }, at) => (fenced || at >= unclosed ? raw : shown));
  }

  /** By line number, both ends included. */
  take(first = 1, last = this.left.length): string {
    const taken = this.left.slice(first - 1, last).filter((line) => line !== undefined);
    this.left.fill(undefined, first - 1, last);
    return taken.join('\n');
  }

  has(line: number): boolean {
    return this.left[line - 1] !== undefined;
  }
}

export function readChecklist(path: string, text: string): ImportedTask {
  const reading = readOutline(text);
  const { outline, document } = reading;
  const lines = new Lines(text);
  const phaseLines = new Set(reading.mentions.flat().map(({ block }) => block.line + 1));
  const inPhases = new Set(outline.phases.flatMap(({ boxes }) => boxes.map(({ line }) => line)));
  const isFree = ({ line }: Block): boolean => !phaseLines.has(line + 1) && !inPhases.has(line + 1);
  const listed = document.blocks.filter(
    (block) => block.kind === 'item' && !block.holder && isFree(block) && !isPlaceholder(block.text),
  );

  function take(block: Block, end = block.end): ImportedItem {
    const mark = block.box?.text.trim() ?? '';
    lines.take(block.line + 1, block.line + block.lineCount);
    return {
      text: block.unwrapped,
      mark: boxMark(statusOfMark(mark) === 'complete', mark === '-'),
      detail: lines.take(block.line + 1, end),
    };
  }

  /** A box that is nested in another went with that one. */
  function takeBoxes(boxes: Checkbox[]): ImportedItem[] {
    return boxes.flatMap(({ position, line, endLine, text: own }) => {
      const block = reading.boxBlocks[position - 1];
      return block && lines.has(line) && own !== '' && !isPlaceholder(own) ? [take(block, endLine)] : [];
    });
  }

  function takePhase(phase: Phase): ImportedItem[] {
    const mention = reading.mentions[phase.position - 1]?.find(({ block }) => block.line + 1 === phase.line);
    const steps = takeBoxes(phase.boxes);
    const own = phase.shape === 'row' ? '' : lines.take(phase.line, phase.line + (mention?.block.lineCount ?? 1) - 1);
    if (mention?.field && phase.statusText === phase.status && phase.status !== 'blocked')
      lines.take(mention.field.block.line + 1, mention.field.block.line + 1);
    const cells = Object.entries(phase.fields).map(([name, value]) => `- ${name}: ${value}`);
    const detail = own === '' ? cells.join('\n') : lines.take(phase.line, phase.endLine);
    const isDropped = phase.status === 'skipped';
    const [first] = steps;
    const words = mention?.block.box ? mention.block.unwrapped : phase.title;
    if (!first) return [{ text: words, mark: boxMark(phase.status === 'complete', isDropped), detail }];
    // Its boxes are ticked, but it is not finished: what is left needs a step.
    if (phase.status !== 'complete' && steps.every(({ mark }) => mark === 'x')) steps.push({ text: words, mark: ' ' });
    first.opens = {
      number: /\d+(?:\.\d+)*/.exec(phase.label)?.[0] ?? String(phase.position),
      title: phase.title,
      detail,
    };
    return steps.map((step) => (isDropped && step.mark === ' ' ? { ...step, mark: '-' } : step));
  }

  const commands = commandsIn(reading, text);
  const isInPhase = ({ line }: Block): boolean =>
    outline.phases.some((phase) => phase.line <= line && line < phase.endLine);
  const criteria = listed
    .filter((block) => sectionsAbove(block).some(holdsCriteria) && !isInPhase(block) && !commandOf(block))
    .map((block) => take(block));
  const loose = outline.isDashboard
    ? []
    : reading.boxBlocks.flatMap((block, at) => (isFree(block) && isWork(block) ? (outline.checkboxes[at] ?? []) : []));
  const steps = [...outline.phases, ...loose]
    .sort((a, b) => a.line - b.line)
    .flatMap((part) => ('boxes' in part ? takePhase(part) : takeBoxes([part])));
  const title = titleOf(outline, path);
  return {
    // One file, such as `task_plan.md`, holds one plan after another.
    id: title,
    home: path,
    title,
    goal: outline.goal ?? undefined,
    background: outline.isDashboard ? '' : lines.take(),
    steps,
    criteria,
    commands,
    papers: { [`${SOURCE_DIR}/${basename(path)}`]: text },
  };
}

/** A heading such as "Task Plan" says nothing of the work. */
function titleOf({ title, goal }: Outline, path: string): string {
  const isTelling =
    title !== null && !/^(?:(?:task |implementation )?plan|progress(?: log)?|tasks|to-?do|任务计划)$/i.test(title);
  const name = basename(path).replace(/\.\w+$/, '');
  const folder = basename(dirname(path).replace(/[\\/]\.planning$/, ''));
  const fallback = /^(?:task_plan|plan|progress)$/.test(name) ? folder : name;
  return isTelling
    ? title
    : goal
        ?.split(/\n|[.。](?:\s|$)/)[0]
        ?.slice(0, LONGEST_BORROWED_TITLE)
        .trim() || fallback;
}

function holdsCriteria(heading: Block): boolean {
  return (
    heading.level > 1 && (kindOf(heading) === 'criteria' || CHECKS.test(heading.text) || COMMANDS.test(heading.text))
  );
}

function isWork(box: Block): boolean {
  return kindOf(box.section) !== 'aside' && kindOf(box.section) !== 'errors' && !commandOf(box);
}

/** An entry that is a code span, perhaps with a remark after it, under a heading that says it is a command. */
function commandOf({ kind, section, holder, unwrapped }: Block): string | null {
  if (kind !== 'item' || holder || !COMMANDS.test(section?.text ?? '')) return null;
  return wholeCodeSpan(unwrapped) ?? wholeCodeSpan(unwrapped.replace(/(?<=`)\s(?:[-—–#]\s|\()[^`]*$/, ''));
}

function commandsIn({ document }: Reading, text: string): string[] {
  const headings = document.blocks.filter(({ kind }) => kind === 'heading');
  const { lines } = scanMarkdown(text);
  const fenced = headings.flatMap((heading, at) => {
    if (!COMMANDS.test(heading.text)) return [];
    const code = lines.slice(heading.line, headings[at + 1]?.line).flatMap((line) => (line.fenced ? [line.raw] : []));
    return [...code.join('\n').matchAll(/^```(\w*)\n([^`]*)^```$/gm)]
      .filter(([, language = '']) => /^(?:|sh|bash|shell)$/.test(language))
      .flatMap(([, , script = '']) => asCommands(script));
  });
  return [...document.blocks.flatMap((block) => commandOf(block) ?? []), ...fenced];
}

/** Lines that lean on each other stay one script. */
function asCommands(script: string): string[] {
  const lines = script.split('\n').filter((line) => !/^\s*(?:#|$)/.test(line));
  return lines.some((line) => /^\s|^(?:cd|export|source|set|if|for|while|\.|\$) |^\w+=\S*$|[\\&|{]$|<</.test(line))
    ? [script]
    : lines;
}

/** A plan that is only prose is one piece of work. */
export function withAStep(task: ImportedTask): ImportedTask {
  const mark = boxMark(task.status === 'completed');
  return task.steps.length > 0
    ? task
    : { ...task, steps: [{ text: t('Carry out "{0}" as described', task.title), mark }] };
}
