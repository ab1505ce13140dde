import { t } from '@vscode/l10n';
import { liveItems, type Plan, type PlanItem } from '../model/plan';
import { errorAt, warningAt, type Fault } from '../model/problem';
import { findMergeConflict, spliceLines, splitLines } from './lines';
import { maskCode } from './markdown-lines';
import { CHECK_MARKER, readItem, readPaths } from './plan-item';
import { entriesOf, hasBox, linesOf, LIST_ENTRY, sectionsOf, type ListEntry, type PlanSections } from './plan-sections';
import { withoutReason } from './write-exceptions';

const STATUS_FIELD =
  /((?:^|[|｜])[\s>*-]*(?:(?:plan )?status|(?:计划)?状态)\**\s*[:：]\**(?!\*)\s*(?!\s))((?:[^|｜]*[^|｜\s])?)/i;
const UNSIGNED_FIELD = /^[\s>*-]*(?:(?:plan )?status|(?:计划)?状态|created|updated)\**\s*[:：]/i;
const MAX_LINE_LENGTH = 20_000;
const MAX_LINES = 50_000;
const MAX_ENTRIES = 2_000;
const LISTS = ['criteria', 'steps', 'exceptions'] as const;
type ListName = (typeof LISTS)[number];

export interface ParsedPlan {
  plan: Plan;
  faults: Fault[];
}

/** A plan read just far enough to tell its status and whether it can be used. */
export interface PlanSketch {
  scanned: PlanSections;
  status: string;
  /** Every error. Reading the entries adds only warnings. */
  faults: Fault[];
}

export function sketchPlan(text: string): PlanSketch {
  const lines = text.length > MAX_LINE_LENGTH ? splitLines(text) : [];
  if (lines.length > MAX_LINES) return refused(MAX_LINES, t('This plan has more than {0} lines.', MAX_LINES));
  const overlong = lines.findIndex((line) => line.length > MAX_LINE_LENGTH);
  if (overlong >= 0) return refused(overlong, t('This line is longer than {0} characters.', MAX_LINE_LENGTH));
  const scanned = sectionsOf(text);
  const entries = scanned.lines.length > MAX_ENTRIES || text.length > MAX_LINE_LENGTH ? allEntriesOf(scanned) : [];
  const excess = entries[MAX_ENTRIES];
  if (excess) return refused(excess.start, t('This plan has more than {0} list entries. Split it.', MAX_ENTRIES));
  const wordy = entries.find(({ parts }) => parts.some((part) => part.text.length > MAX_LINE_LENGTH));
  if (wordy) return refused(wordy.start, t('This entry has a paragraph of more than {0} characters.', MAX_LINE_LENGTH));
  const conflict = findMergeConflict(text);
  const faults = conflict ? [conflict] : [];
  if (scanned.unclosed !== undefined) {
    faults.push(errorAt(scanned.unclosed + 1, t('This code block or comment is never closed, so it hides the rest.')));
  }
  for (const name of LISTS) noteLooseText(scanned, name, faults);
  if (text.includes('<!--')) faults.push(...findHiddenBoxes(scanned));
  return { scanned, status: findStatus(scanned)?.value.toLowerCase() ?? 'draft', faults };
}

function allEntriesOf(scanned: PlanSections): ListEntry[] {
  return [...itemEntriesOf(scanned), ...entriesOf(scanned, 'exceptions')];
}

function itemEntriesOf(scanned: PlanSections): ListEntry[] {
  return [...entriesOf(scanned, 'steps'), ...entriesOf(scanned, 'criteria')];
}

export function parsePlan(text: string): ParsedPlan {
  const { scanned, status, faults } = sketchPlan(text);
  const plan: Plan = {
    status,
    goal: linesOf(scanned, 'goal')
      .map((line) => line.text)
      .join('\n')
      .trim(),
    steps: entriesOf(scanned, 'steps').map((entry, at) => readItem(entry, 'step', at + 1, faults)),
    criteria: entriesOf(scanned, 'criteria').map((entry, at) => readItem(entry, 'criterion', at + 1, faults)),
    writeExceptions: entriesOf(scanned, 'exceptions').flatMap((entry) =>
      readPaths(withoutReason(entry.parts[0]?.text ?? ''), entry.start + 1, faults),
    ),
    maxIterations: readBudget(scanned, faults),
  };
  return { plan, faults };
}

function refused(index: number, message: string): PlanSketch {
  return { ...sketchPlan(''), faults: [errorAt(index + 1, message)] };
}

/** Such an entry could never be ticked. */
function findHiddenBoxes(scanned: PlanSections): Fault[] {
  return itemEntriesOf(scanned).flatMap(({ start, mark }) => {
    const { raw = '', text = '' } = scanned.lines[start] ?? {};
    return mark === '-' || LIST_ENTRY.exec(raw)?.[0] === LIST_ENTRY.exec(text)?.[0]
      ? []
      : [errorAt(start + 1, t("A comment stands before this entry's box. Move it after the box."))];
  });
}

/** Text among the lists that belongs to no entry. Dropping a criterion or a check in silence would pass too much. */
function noteLooseText(scanned: PlanSections, name: ListName, faults: Fault[]): void {
  const unboxed = linesOf(scanned, name).filter(({ text }) => text !== '' && !hasBox(text));
  if (unboxed.length === 0) return;
  const entries = entriesOf(scanned, name);
  const covered = new Set(entries.flatMap(({ parts }) => parts.flatMap((part) => part.lines)));
  for (const { text, index } of unboxed) {
    if (covered.has(index) || /^(#.*|[-*_\s]*|(none|n\/a|无)[.。]?)$/is.test(text.trim())) continue;
    if (CHECK_MARKER.test(maskCode(text)) || (name === 'criteria' && entries.length === 0))
      faults.push(
        errorAt(index + 1, t('This line is in no list entry, so it would not be checked. Start it with "- [ ]".')),
      );
    else if (name === 'exceptions' ? entries.length === 0 : LIST_ENTRY.test(text))
      faults.push(warningAt(index + 1, t('This line is read as a remark, not as an entry of the list.')));
  }
}

function findStatus(scanned: PlanSections): { index: number; value: string } | undefined {
  for (const { text, index } of linesOf(scanned, 'header')) {
    const value = text.startsWith('#') ? undefined : STATUS_FIELD.exec(text)?.[2];
    if (value !== undefined) return { index, value };
  }
  return undefined;
}

function readBudget(scanned: PlanSections, faults: Fault[]): number | null {
  for (const { text, index } of linesOf(scanned, 'budget')) {
    const value = /(?:max[_ -]iterations\W*?:|^[\s-]*(?=\d))[\s*`"]*(.*)/i.exec(text.normalize('NFKC'))?.[1];
    if (value === undefined) continue;
    if (/^\d/.test(value)) return parseInt(value, 10) || null;
    if (!/^(default|默认|$)/i.test(value)) {
      faults.push(warningAt(index + 1, t('"{0}" is not a number, so {1} is ignored.', value, 'max_iterations')));
    }
  }
  return null;
}

/** The text that approval is of: all of it but tick marks, the status and date fields, and line ends. */
export function signedText(text: string): string {
  const scanned = sectionsOf(text);
  const lines: (string | undefined)[] = scanned.lines.map((line) => line.raw);
  for (const entry of itemEntriesOf(scanned)) {
    const box = entry.mark === '-' ? ' [-]' : ' [ ]';
    lines[entry.start] = lines[entry.start]?.replace(LIST_ENTRY, `$1${box}`);
  }
  for (const { text: line, index } of linesOf(scanned, 'header')) {
    // A comment that opens or closes on the line decides what the other lines mean.
    if (line === '' || line !== lines[index]) continue;
    const kept = line.split(/[|｜]/).filter((field) => !UNSIGNED_FIELD.test(field));
    lines[index] = kept.length > 0 ? kept.join('|') : undefined;
  }
  return lines
    .filter((line) => line !== undefined)
    .join('\n')
    .replace(/(?<!\n)\n+$/, '');
}

/** Like `signedText`, this leaves alone a status line that holds a comment. */
export function setPlanStatus(text: string, status: string): string {
  const scanned = sectionsOf(text);
  const found = findStatus(scanned);
  const line = found && scanned.lines[found.index];
  if (line && line.raw === line.text) {
    return spliceLines(text, found.index, 1, [
      line.raw.replace(STATUS_FIELD, (_field, label: string) => label + status),
    ]);
  }
  const frontMatterEnd =
    scanned.lines[0]?.raw === '---' ? scanned.lines.findIndex(({ raw }, at) => at > 0 && raw === '---') : -1;
  const top = frontMatterEnd < (scanned.sections[0]?.end ?? 0) ? frontMatterEnd + 1 : 0;
  const hasTitle = /^# (?!.*<!--)/s.test(scanned.lines[top]?.raw ?? '');
  return spliceLines(text, top + Number(hasTitle), 0, [`Plan Status: ${status}`]);
}

export function setTick(text: string, item: PlanItem, ticked: boolean): string {
  return item.ticked === ticked ? text : setMark(text, item, ticked ? 'x' : ' ');
}

export function setMark(text: string, item: PlanItem, newMark: string): string {
  const line = splitLines(text)[item.line - 1] ?? '';
  const box = `[${newMark}]`;
  const edited = line.replace(LIST_ENTRY, (lead: string, bullet: string, mark: string | undefined) =>
    mark === undefined ? `${bullet} ${box}` : lead.replace(/[[［【].*/s, box),
  );
  return spliceLines(text, item.line - 1, 1, [edited]);
}

/** Gives an older text the status and ticks of a later plan, so that a diff of the two shows only what matters. */
export function withMarksOf(older: string, later: Plan): string {
  const { plan } = parsePlan(older);
  const ticked = new Set(
    liveItems(later)
      .filter((item) => item.ticked)
      .map((item) => item.text),
  );
  const marked = liveItems(plan).reduce((text, item) => setTick(text, item, ticked.has(item.text)), older);
  return plan.status === later.status ? marked : setPlanStatus(marked, later.status);
}
