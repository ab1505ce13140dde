/** The files of planning-with-files, in the spelling that its scripts count. */
import type { InPlaceStatus } from '../../model/layouts';
import { asParagraph, asPhaseTitle } from '../as-markdown';
import { spliceLines, splitLines } from '../lines';
import { appendLines } from '../memory-files';
import { scanMarkdown } from '../markdown-lines';
import { asPlanText } from '../plan-edits';

export interface PlanDraft {
  title: string;
  goal: string;
  phases: string[];
}

export const MODES = ['autonomous', 'gate', 'inject-smart', 'plan-guard-off'] as const;
export type Mode = (typeof MODES)[number];

export function needsAttestation(modes: readonly string[]): boolean {
  return modes.includes('autonomous') || modes.includes('gate');
}

const DEFAULT_PHASES = ['Understand the task', 'Choose an approach', 'Do the work', 'Check the result'];
export const EMPTY_FINDINGS = '# Findings\n';

export function taskPlanText({ title, goal, phases }: PlanDraft): string {
  const names = (phases.length > 0 ? phases : DEFAULT_PHASES).map(asPhaseTitle);
  const blocks = [
    `# Task Plan: ${asPlanText(title)}`,
    '## Goal',
    asParagraph(goal || title),
    '## Next Step',
    '<!-- The one thing to do next. Renew it whenever a phase changes status. -->',
    '## Phases',
    ...names.flatMap((name, at) => [
      `### Phase ${at + 1}: ${name}`,
      `- **Status:** ${at === 0 ? 'in_progress' : 'pending'}`,
    ]),
    '## Decisions Made',
    '| Decision | Rationale |\n| --- | --- |',
    '## Errors Encountered',
    '| Error | Attempt | Resolution |\n| --- | --- | --- |',
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** `closed` is the mark that its own Pi adapter honours. It has no mark for a pause, so that one is ours. */
const MARKS = { done: '<!-- pwf: closed -->', paused: '<!-- pwf: paused -->' };
const MARK = /^\s*<!--\s*pwf:\s*(closed|paused)\s*-->\s*$/i;

function marksIn(text: string): { at: number; isClosed: boolean }[] {
  if (!/pwf:/i.test(text)) return [];
  return scanMarkdown(text).lines.flatMap(({ raw, fenced }, at) => {
    const word = fenced ? undefined : MARK.exec(raw)?.[1];
    return word ? [{ at, isClosed: word.toLowerCase() === 'closed' }] : [];
  });
}

export function markedStatus(text: string): InPlaceStatus {
  const marks = marksIn(text);
  return marks.length === 0 ? 'active' : marks.some(({ isClosed }) => isClosed) ? 'done' : 'paused';
}

/** Taking a mark away gives back the very bytes from before it, so an attestation holds again. */
export function withMark(text: string, status: 'active' | keyof typeof MARKS): string {
  const bare = marksIn(text).reduceRight((rest, { at }) => {
    const isAfterOurBlank = splitLines(rest)[at - 1] === '';
    return spliceLines(rest, at - Number(isAfterOurBlank), 1 + Number(isAfterOurBlank), []);
  }, text);
  if (status === 'active') return bare;
  // A fence or a comment that is never closed would swallow a mark at the end.
  const { unclosed } = scanMarkdown(bare);
  const lines = ['', MARKS[status]];
  return unclosed === undefined ? appendLines(bare, 'Task Plan', lines) : spliceLines(bare, unclosed, 0, lines);
}
