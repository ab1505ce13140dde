/** The Markdown files of a new context-task-planning task. */
import { asParagraph, asRow } from '../as-markdown';
import { VERIFICATION_LOG } from '../memory-files';
import { asPlanText } from '../plan-edits';
import {
  HOT_CONTEXT,
  LIST_MIRRORS,
  phaseLines,
  planMirrors,
  progressMirrors,
  setList,
  SNAPSHOT,
  type Mirror,
} from './ctp-mirrors';
import type { TaskState } from './ctp-state';

function linesUnder(heading: string, mirrors: Mirror[]): string[] {
  return mirrors
    .filter((mirror) => mirror.heading === heading)
    .map(({ label, value }) => `- ${label}: ${value}`.trimEnd());
}

const paper = (blocks: string[][]): string => `${blocks.map((lines) => lines.join('\n')).join('\n\n')}\n`;

export function taskPlanOf(state: TaskState): string {
  const text = paper([
    [`# Task Plan: ${asPlanText(state.title)}`],
    [`## ${HOT_CONTEXT}`],
    [...linesUnder(HOT_CONTEXT, planMirrors(state)), '- Blockers:', '  - None', '- Verification Target:', '  - None'],
    ['## Goal'],
    [asParagraph(state.goal) || '[What is to be achieved]'],
    ['## Acceptance Criteria'],
    ['## Phases'],
    ...state.phases.map(phaseLines),
  ]);
  return LIST_MIRRORS.reduce((plan, list) => setList(plan, list, [], state[list.key]), text);
}

export function progressOf(state: TaskState): string {
  const { heading, columns } = VERIFICATION_LOG;
  return paper([
    [`# Progress Log: ${asPlanText(state.title)}`],
    [`## ${SNAPSHOT}`],
    linesUnder(SNAPSHOT, progressMirrors(state)),
    [`## ${heading}`],
    [columns, columns.map(() => '---')].map(asRow),
    ['## Session Log'],
  ]);
}

export function findingsOf({ title }: TaskState): string {
  return `# Findings: ${asPlanText(title)}\n`;
}
