/** Writes an imported task's plan, so that nothing in its text is read as a check, a command or a grant. */
import { t } from '@vscode/l10n';
import { Refusal } from '../../model/problem';
import type { Task } from '../../model/task';
import { visible } from '../../model/text';
import { oneLine, splitLines } from '../lines';
import { wholeCodeSpan } from '../markdown-lines';
import { asCodeSpan, asPlanText } from '../plan-edits';
import { parsePlan } from '../plan-file';
import { CHECK_MARKER } from '../plan-item';
import { assemblePlan } from '../plan-template';
import { EXCEPTION_MARKER } from '../write-exceptions';
import { SOURCE_DIR, type ImportedItem, type ImportedTask } from './source';

/** A plan refuses far longer lines. The copy of the source has the rest. */
const LONGEST_TEXT = 4000;
const MARKERS = new RegExp(`${CHECK_MARKER.source}|${EXCEPTION_MARKER.source}|^run\\s*[:：]`, 'gi');

/** Markdown shows `\:` as a colon, but no marker of ours has one. */
function inert(line: string): string {
  const short = line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT).replace(/\p{Cs}$/u, '')}…` : line;
  return asPlanText(visible(short.replace(/[\u2028\u2029]/g, ' '))).replace(MARKERS, (marker) =>
    marker.replace(/[:：]/, '\\:'),
  );
}

/** In a quotation, no heading, list entry or fence belongs to the plan. */
function quoted(markdown: string | undefined, indent = ''): string[] {
  const lines = splitLines(markdown ?? '').map((line) => line.trimEnd());
  const kept = lines.filter((line, at) => line !== '' || (lines[at - 1] ?? '') !== '');
  if (kept.at(-1) === '') kept.pop();
  const margin = kept.reduce((least, line) => (line === '' ? least : Math.min(least, line.search(/\S/))), Infinity);
  return kept.length === 0 ? [] : ['', ...kept.map((line) => indent + inert(`> ${line.slice(margin)}`)), ''];
}

function itemLines({ text, mark, claim, detail }: ImportedItem, bullet: string): string[] {
  // A stray backtick in the text would turn the claim's code spans inside out.
  const words = inert(oneLine(claim ?? '').replaceAll('<!--', '<\\!--'));
  const check = words && ` -> verify: ${wholeCodeSpan(words) === null ? words : t('This holds: {0}', words)}`;
  return [`${bullet} [${mark}] ${inert(oneLine(text))}${check}`, ...quoted(detail, ' '.repeat(bullet.length + 1))];
}

function stepLines(step: ImportedItem, at: number): string[] {
  const { opens } = step;
  const heading = opens
    ? ['', `### Phase ${inert(oneLine(`${opens.number}: ${opens.title}`))}`, ...quoted(opens.detail)]
    : [];
  return [...heading, ...itemLines(step, `${at + 1}.`)];
}

/** A command of several lines would mean something else on one. */
function fitsOneLine(command: string): boolean {
  return command.length <= LONGEST_TEXT && !/[\n\r\u2028\u2029]/.test(command) && visible(command) === command;
}

export function formatImportedPlan(task: Task, imported: ImportedTask): string {
  const given = [...new Set(imported.commands?.map((command) => command.trim()).filter(Boolean))];
  const commands = given.filter(fitsOneLine);
  const scripts = given
    .filter((command) => !fitsOneLine(command))
    .map((script): ImportedItem => ({ text: t('This script succeeds'), mark: ' ', detail: script }));
  const copies = Object.keys(imported.papers).filter((name) => name.startsWith(`${SOURCE_DIR}/`));
  const text = assemblePlan(task, task.created, task.status === 'completed' ? 'done' : 'review', {
    Goal: [inert(oneLine(imported.goal ?? '') || task.title)],
    'Success Criteria': [
      ...[...(imported.criteria ?? []), ...scripts].flatMap((criterion) => itemLines(criterion, '-')),
      ...commands.map(
        (command, at) => `- [ ] ${t('Validation command {0} passes', at + 1)} -> verify: ${asCodeSpan(command)}`,
      ),
    ],
    Steps: imported.steps.flatMap(stepLines),
    Approach: [
      inert(
        oneLine(t("Imported from these files, which are in the task's folder: {0}", copies.map(asCodeSpan).join(', '))),
      ),
      ...quoted(imported.background),
    ],
  }).replace(/\n{3,}/g, '\n\n');
  assertGrantsOnly(commands, text, task);
  return text;
}

/** The plan's own parser has the last word. */
function assertGrantsOnly(commands: string[], text: string, task: Task): void {
  const { plan } = parsePlan(text);
  const items = [...plan.steps, ...plan.criteria];
  const powers = items.flatMap((item) => [item.run ?? [], item.command ?? [], item.writeExceptions].flat());
  if (plan.writeExceptions.length > 0 || powers.join('\n') !== commands.join('\n'))
    throw new Refusal(t('"{0}" has text that a plan would read as a command or a write exception.', task.title));
}
