/** Edits of a plan's steps and sections. Each touches only the lines that it must. */
import { t } from '@vscode/l10n';
import { itemName } from '../model/approval';
import type { PlanItem } from '../model/plan';
import { Refusal } from '../model/problem';
import { spliceLines, splitLines } from './lines';
import { maskCode, scanMarkdown, wholeCodeSpan } from './markdown-lines';
import { parsePlan } from './plan-file';
import { takeApart } from './plan-item';
import { entriesOf, LIST_ENTRY, sectionsOf, type EntryPart, type SectionName } from './plan-sections';

export interface LineEdit {
  /** Index of the first line to replace. */
  start: number;
  count: number;
  lines: string[];
}

export type StepContent = Pick<PlanItem, 'text' | 'verify' | 'writeExceptions'>;

const HEADINGS = { goal: 'Goal', criteria: 'Success Criteria', steps: 'Steps', exceptions: 'Write Exceptions' };
const ORDER: SectionName[] = ['header', 'goal', 'criteria', 'steps', 'exceptions', 'budget'];

export function applyEdit(text: string, { start, count, lines }: LineEdit): string {
  return spliceLines(text, start, count, lines);
}

/** One line of a plan that cannot open a comment, a heading or a code block, and so hide what follows. */
export function asPlanText(text: string): string {
  // Spaces stay, since they may be part of a command.
  const line = text.trim().replace(/\s*[\r\n]\s*/g, ' ');
  const masked = maskCode(line);
  return line
    .replace(/<!--/g, (opening, at: number) => (masked.startsWith(opening, at) ? '<\\!--' : opening))
    .replace(/^(?=#|```|~~~|[<>]{7})/, '\\');
}

export function spellPath(path: string): string {
  return /[\s,;，、；]|\.$/.test(path) ? `\`${path}\`` : path;
}

function spellItem({ text, verify, writeExceptions }: StepContent): string {
  const exceptions =
    writeExceptions.length > 0 ? ` (write-exception: ${writeExceptions.map(spellPath).join(', ')})` : '';
  return asPlanText(`${text}${exceptions}${verify ? ` -> verify: ${verify}` : ''}`);
}

/** A command as a check: the shortest code span that holds it. */
export function asCodeSpan(command: string): string {
  for (let fence = '`'; ; fence += '`') {
    const span = fence.length === 1 ? `\`${command}\`` : `${fence} ${command} ${fence}`;
    if (!command.includes(fence) && wholeCodeSpan(span) !== null) return span;
  }
}

/** Adds lines at the end of a section, which is made in its usual place if the plan lacks it. */
export function addToSection(text: string, name: keyof typeof HEADINGS, added: string[]): LineEdit {
  const { lines, sections } = sectionsOf(text);
  const endOf = (end: number): number => lines.findLastIndex((line, at) => at < end && line.raw.trim() !== '') + 1;
  const own = sections.findLast((section) => section.name === name);
  if (own) return { start: endOf(own.end), count: 0, lines: added };
  const earlier = sections.findLast((section) => ORDER.slice(0, ORDER.indexOf(name)).includes(section.name));
  return { start: endOf(earlier?.end ?? 0), count: 0, lines: ['', `## ${HEADINGS[name]}`, ...added] };
}

/** Numbered steps count from 1 again. Bullets and nested entries stay as they are. */
function renumber(text: string): string {
  const lines = splitLines(text);
  return parsePlan(text)
    .plan.steps.filter((step) => /^\d/.test(lines[step.line - 1] ?? ''))
    .reduce(
      (edited, step, at) =>
        spliceLines(edited, step.line - 1, 1, [(lines[step.line - 1] ?? '').replace(/^\d+/, String(at + 1))]),
      text,
    );
}

/** To cut such a comment in two would hide steps, or bring to life those that it hides. */
function assertNoLongComment(text: string, items: PlanItem[]): void {
  const { lines } = scanMarkdown(text);
  const item = items.find(({ line, lastLine }) => lines.slice(line - 1, lastLine).some((one) => one.endsInComment));
  if (item)
    throw new Refusal(t('{0} has a comment of several lines. Make this change in the file itself.', itemName(item)));
}

/** `position` counts from 1; past the last step, it appends. */
export function insertStep(text: string, content: StepContent, position: number): string {
  const { steps } = parsePlan(text).plan;
  const [next, last] = [steps[position - 1], steps.at(-1)];
  if (last && !next) assertNoLongComment(text, [last]);
  const model = splitLines(text)[((next ?? last)?.line ?? 0) - 1] ?? '1. ';
  const lines = [`${LIST_ENTRY.exec(model)?.[1]?.trim() ?? '1.'} [ ] ${spellItem(content)}`];
  const start = next ? next.line - 1 : last?.lastLine;
  return renumber(
    applyEdit(text, start === undefined ? addToSection(text, 'steps', lines) : { start, count: 0, lines }),
  );
}

/** Rewrites an item's own words, check and exceptions, and keeps the sub-bullets and code under it. */
export function rewriteItem(text: string, item: PlanItem, content: StepContent, mark: string): LineEdit {
  assertNoLongComment(text, [item]);
  const raw = splitLines(text);
  const bullet = LIST_ENTRY.exec(raw[item.line - 1] ?? '')?.[1] ?? '-';
  const entries = entriesOf(sectionsOf(text), item.kind === 'step' ? 'steps' : 'criteria');
  const [, ...parts] = entries.find(({ start }) => start === item.line - 1)?.parts ?? [];
  const kept = parts.flatMap((part) => withoutTerms(part, raw));
  return {
    start: item.line - 1,
    count: item.lastLine - item.line + 1,
    lines: [`${bullet} [${mark}] ${spellItem(content)}`, ...kept],
  };
}

/** The lines of a sub-bullet or later paragraph, less any check or exception in it, which the first line now holds. */
function withoutTerms({ text, lines, isCode }: EntryPart, raw: string[]): string[] {
  const [first = 0] = lines;
  const words = isCode ? text : takeApart(text, false).words;
  if (words === '' && !isCode) return [];
  const gap = !isCode && raw[first - 1]?.trim() === '' ? [''] : [];
  if (words === text) return [...gap, ...lines.map((index) => raw[index] ?? '')];
  const indent = /^[ \t]+/.exec(raw[first] ?? '')?.[0] ?? '   ';
  return LIST_ENTRY.test(raw[first] ?? '') ? [...gap, `${indent}- ${words}`] : ['', indent + words];
}

export function removeStep(text: string, step: PlanItem): string {
  assertNoLongComment(text, [step]);
  return renumber(spliceLines(text, step.line - 1, step.lastLine - step.line + 1, []));
}

/** Puts `ordered` in the places that the steps have now, so headings and blank lines between them stay. */
export function reorderSteps(text: string, steps: PlanItem[], ordered: PlanItem[]): string {
  assertNoLongComment(text, steps);
  const raw = splitLines(text);
  const moved = steps.reduceRight((edited, place, at) => {
    const { line, lastLine } = ordered[at] ?? place;
    return spliceLines(edited, place.line - 1, place.lastLine - place.line + 1, raw.slice(line - 1, lastLine));
  }, text);
  return renumber(moved);
}

/** Replaces the first header line that is exactly, or starts with, what a template wrote. */
export function replaceInHeader(text: string, from: RegExp, to: string): string {
  const { lines, sections } = sectionsOf(text);
  const at = lines.findIndex((line, index) => index < (sections[0]?.end ?? 0) && from.test(line.raw));
  return at < 0 ? text : spliceLines(text, at, 1, [(lines[at]?.raw ?? '').replace(from, () => to)]);
}

/** What stands in an entry's box. */
export function boxMark(isTicked: boolean, isCancelled = false): ' ' | 'x' | '-' {
  if (isTicked) return 'x';
  return isCancelled ? '-' : ' ';
}
