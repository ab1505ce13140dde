/** The lines of `task_plan.md` and `progress.md` that repeat a task's `state.json`, spelled as its validator wants. */
import { asParagraph } from '../as-markdown';
import { oneLine, spliceLines, splitLines } from '../lines';
import { maskCode, scanMarkdown } from '../markdown-lines';
import { appendLines, findSection } from '../memory-files';
import type { StatePhase, TaskState } from './ctp-state';

export const HOT_CONTEXT = 'Hot Context';
export const SNAPSHOT = 'Snapshot';
const PHASES = 'Phases';

/** A `- Label: value` line under a heading. */
export interface Mirror {
  heading: string;
  label: string;
  value: string;
  /** Without it, the line is kept in step only where the file has one. */
  isRequired: boolean;
  /** For a phase's status line. */
  phase?: StatePhase;
}

const LABEL = /^[^:：]*[:：]\**/;
const BULLET = /^\s*[-*+]\s+(?:\[[ xX]\]\s)?/;
const PLACEHOLDER = /^(\[[^\]]*\]|\(?none\)?)$/i;

const code = (value: string): string => `\`${value}\``;

/** The validator ignores backticks, so they can disarm a comment where an escape would count as a difference. */
function asMirrored(text: string): string {
  const line = oneLine(text);
  return line.replace(/<!--/g, (opening, at: number) =>
    maskCode(line).startsWith(opening, at) ? code(opening) : opening,
  );
}

export function plain(text: string): string {
  return oneLine(text.replaceAll('`', '')).replace(/^\[[ xX]\] /, '');
}

function sharedMirrors(state: TaskState, heading: string, statusLabel: string): Mirror[] {
  const hasRepos = state.repo_scope.length > 0;
  return [
    ...Object.entries({
      'Task Slug': code(state.slug),
      [statusLabel]: code(state.status),
      'Current Mode': code(state.mode),
      'Current Phase': code(state.current_phase),
      'Next Action': asMirrored(state.next_action),
    }).map(([label, value]) => ({ heading, label, value, isRequired: true })),
    {
      heading,
      label: 'Primary Repo',
      value: state.primary_repo ? code(state.primary_repo) : '(unset)',
      isRequired: hasRepos,
    },
    { heading, label: 'Repo Scope', value: state.repo_scope.join(', ') || '(unset)', isRequired: hasRepos },
  ];
}

export function planMirrors(state: TaskState): Mirror[] {
  const { mode, provider, status, primary_ref, artifact_refs } = state.spec_context;
  const optional = (heading: string, values: Record<string, string>): Mirror[] =>
    Object.entries(values).map(([label, value]) => ({ heading, label, value, isRequired: false }));
  return [
    ...sharedMirrors(state, HOT_CONTEXT, 'Task Status'),
    { heading: HOT_CONTEXT, label: 'Goal', value: asMirrored(state.goal), isRequired: true },
    ...optional(HOT_CONTEXT, { 'Spec Context': primary_ref ? `${provider}, ${asMirrored(primary_ref)}` : code(mode) }),
    ...optional('Constraints', {
      'Primary Repo Constraint': state.primary_repo ? code(state.primary_repo) : '(unset)',
      'Repo Scope Constraint': state.repo_scope.join(', ') || '(unset)',
    }),
    ...optional('Spec Context', {
      Mode: code(mode),
      Provider: code(provider),
      Status: code(status),
      'Primary Ref': asMirrored(primary_ref) || '(none)',
      'Artifact Refs': asMirrored(artifact_refs.join(', ')) || 'none',
    }),
    ...state.phases.flatMap((phase) =>
      optional(phase.id, { Status: phase.status }).map((mirror) => ({ ...mirror, phase })),
    ),
  ];
}

export function progressMirrors(state: TaskState): Mirror[] {
  return [
    ...sharedMirrors(state, SNAPSHOT, 'Status'),
    { heading: SNAPSHOT, label: 'Last Updated', value: state.updated_at, isRequired: false },
  ];
}

type Span = { start: number; end: number };

function sectionOf(text: string, heading: string, from = 0): Span | undefined {
  const name = new RegExp(`^\`?${heading.replace(/[^\w\s]/g, '\\$&')}\`?\\s*(?:$|[:：(（]|[-–—]\\s)`, 'i');
  const found = findSection(from === 0 ? text : splitLines(text).slice(from).join('\n'), name);
  return found && { start: found.start + from, end: found.end + from };
}

/** The lines below a phase's heading. It is looked for under Phases, since "plan" could name much else. */
export function phaseSpanOf(text: string, { id, title }: Pick<StatePhase, 'id' | 'title'>): Span | undefined {
  const phases = sectionOf(text, PHASES);
  const found =
    phases && (sectionOf(text, id, phases.start) ?? (title === '' ? undefined : sectionOf(text, title, phases.start)));
  return found && found.start <= phases.end ? found : undefined;
}

function spanOf(text: string, mirror: Pick<Mirror, 'heading' | 'phase'>): Span | undefined {
  return mirror.phase ? phaseSpanOf(text, mirror.phase) : sectionOf(text, mirror.heading);
}

/** Where a mirror stands: the index of its line, the lines that it wraps onto, and what it says. */
export function findMirror(
  text: string,
  mirror: Pick<Mirror, 'heading' | 'label' | 'phase'>,
): { at: number; length: number; lead: string; value: string } | undefined {
  const span = spanOf(text, mirror);
  const lines = span ? scanMarkdown(text).lines.slice(span.start, span.end) : [];
  const leads = lines.map((line) => LABEL.exec(line.text)?.[0] ?? '');
  const nameIn = (lead: string): string => oneLine(lead.replace(BULLET, '').replace(/[*:：]/g, '')).toLowerCase();
  const index = leads.findIndex((lead) => nameIn(lead) === mirror.label.toLowerCase());
  const lead = leads[index];
  if (!span || lead === undefined) return undefined;
  const value = lines[index]?.text.slice(lead.length) ?? '';
  const rest = lines.slice(index + 1).map((line) => line.text);
  const wrapped = rest.slice(
    0,
    [...rest, ''].findIndex((line) => !/^\s+\S/.test(line) || BULLET.test(line)),
  );
  return { at: span.start + index, length: 1 + wrapped.length, lead, value: oneLine([value, ...wrapped].join(' ')) };
}

/** Its own scripts put backticks around each id of a scope, which their validator then refuses. */
export function agrees({ label, value }: Mirror, found: string): boolean {
  return plain(found) === plain(value) && (label !== 'Repo Scope' || found.split('`').length <= 3);
}

export function setMirror(text: string, mirror: Mirror): string {
  const found = findMirror(text, mirror);
  if (found) {
    if (agrees(mirror, found.value)) return text;
    const comments = (splitLines(text)[found.at] ?? '').match(/\s<!--.*?-->/g) ?? [];
    const line = `${found.lead} ${mirror.value}${comments.join('')}`.trimEnd();
    return spliceLines(text, found.at, found.length, [line]);
  }
  return mirror.isRequired ? addUnder(text, mirror.heading, `- ${mirror.label}: ${mirror.value}`.trimEnd()) : text;
}

/** After the section's last line. A missing one goes before the first of its level. */
function addUnder(text: string, heading: string, line: string): string {
  const span = sectionOf(text, heading);
  if (span) {
    const last = lastLineIn(text, span);
    return spliceLines(text, last, 0, last === span.start ? ['', line] : [line]);
  }
  const first = scanMarkdown(text).lines.findIndex((candidate) => candidate.text.startsWith('## '));
  const added = [`## ${heading}`, '', line];
  return first >= 0 && [HOT_CONTEXT, SNAPSHOT].includes(heading)
    ? spliceLines(text, first, 0, [...added, ''])
    : appendLines(text, 'Task Plan', ['', ...added]);
}

/** The index after the last line that is not blank. */
function lastLineIn(text: string, { start, end }: Span): number {
  return (
    start +
    splitLines(text)
      .slice(start, end)
      .findLastIndex((line) => line.trim() !== '') +
    1
  );
}

/** A list of the plan that repeats one of the state: a section's, or the one that is nested under a label. */
export interface ListMirror {
  key: 'acceptance_criteria' | 'edge_cases' | 'non_goals' | 'open_questions' | 'blockers' | 'verify_commands';
  heading: string;
  label?: string;
  lead: string;
}

export const LIST_MIRRORS: ListMirror[] = [
  { key: 'blockers', heading: HOT_CONTEXT, label: 'Blockers', lead: '  - ' },
  { key: 'verify_commands', heading: HOT_CONTEXT, label: 'Verification Target', lead: '  - ' },
  { key: 'verify_commands', heading: 'Verification Commands', lead: '- [ ] ' },
  { key: 'acceptance_criteria', heading: 'Acceptance Criteria', lead: '- ' },
  { key: 'edge_cases', heading: 'Edge Cases', lead: '- ' },
  { key: 'non_goals', heading: 'Non-Goals', lead: '- ' },
  { key: 'open_questions', heading: 'Open Questions', lead: '- ' },
];

function listSpanOf(text: string, { heading, label }: ListMirror): Span | undefined {
  if (label === undefined) return sectionOf(text, heading);
  const found = findMirror(text, { heading, label });
  const start = found ? found.at + found.length : 0;
  return (
    found && { start, end: start + [...splitLines(text).slice(start), ''].findIndex((line) => !/^\s+\S/.test(line)) }
  );
}

/** Without backticks, and with the placeholders. */
function itemsIn(text: string, list: ListMirror): { at: number; text: string }[] {
  const { start, end } = listSpanOf(text, list) ?? { start: 0, end: 0 };
  return scanMarkdown(text)
    .lines.slice(start, end)
    .flatMap((line, index) => {
      return BULLET.test(line.text) ? [{ at: start + index, text: plain(line.text.replace(BULLET, '')) }] : [];
    });
}

export function listedIn(text: string, list: ListMirror): string[] {
  return itemsIn(text, list).flatMap((item) => (PLACEHOLDER.test(item.text) ? [] : [item.text]));
}

/** Adds and removes single entries, so that those which only the Markdown has are not lost. */
export function setList(text: string, list: ListMirror, before: string[], after: string[]): string {
  const wanted = after.map(plain);
  const gone = before.map(plain).filter((entry) => !wanted.includes(entry));
  const present = itemsIn(text, list);
  const added = after.filter((entry) => !present.some((item) => item.text === plain(entry)));
  const leaving = present.filter(
    (item) => gone.includes(item.text) || (added.length > 0 && PLACEHOLDER.test(item.text)),
  );
  const lines = added.map((entry) => list.lead + asMirrored(entry));
  const span = listSpanOf(text, list);
  if (!span)
    return list.label === undefined ? lines.reduce((edited, line) => addUnder(edited, list.heading, line), text) : text;
  const isEmptied =
    list.label !== undefined && present.length > 0 && leaving.length === present.length && lines.length === 0;
  const gap = list.label === undefined && present.length === 0 && lines.length > 0 ? [''] : [];
  const withAdded = spliceLines(text, lastLineIn(text, span), 0, isEmptied ? [`${list.lead}None`] : [...gap, ...lines]);
  return leaving.reduceRight((edited, { at }) => spliceLines(edited, at, 1, []), withAdded);
}

/** The Goal section, while it holds a placeholder or the goal that is being replaced. */
export function setGoal(text: string, before: string, after: string): string {
  const span = sectionOf(text, 'Goal');
  const lines = span ? splitLines(text).slice(span.start, span.end) : [];
  const at = lines.findIndex(
    (line) =>
      line.trim() !== '' &&
      (PLACEHOLDER.test(line.trim()) || [plain(before), plain(asParagraph(before))].includes(plain(line))),
  );
  return span && at >= 0 ? spliceLines(text, span.start + at, 1, [asParagraph(after)]) : text;
}

export function phaseLines({ id, title, status }: StatePhase): string[] {
  return [
    `### ${id}`,
    '',
    `- **Status:** ${status}`,
    ...(title.toLowerCase() === id ? [] : [`- Title: ${asMirrored(title)}`]),
  ];
}

/** Puts a phase's section, or a new one for it, before that of `next`, or else last. */
export function placePhase(text: string, phase: StatePhase, next: StatePhase | undefined): string {
  const own = phaseSpanOf(text, phase);
  const lines = own ? splitLines(text).slice(own.start - 1, lastLineIn(text, own)) : phaseLines(phase);
  const blank = own && splitLines(text)[own.start - 2]?.trim() === '' ? 1 : 0;
  const rest = own ? spliceLines(text, own.start - 1 - blank, lines.length + blank, []) : text;
  const following = next && phaseSpanOf(rest, next);
  if (following) return spliceLines(rest, following.start - 1, 0, [...lines, '']);
  const phases = sectionOf(rest, PHASES);
  return phases
    ? spliceLines(rest, lastLineIn(rest, phases), 0, ['', ...lines])
    : appendLines(rest, 'Task Plan', ['', `## ${PHASES}`, '', ...lines]);
}
