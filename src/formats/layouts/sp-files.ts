/** The files of superpower-planning, in the spelling that its scripts count: bare statuses, with no padding. */
import { asCell, asParagraph, asRow } from '../as-markdown';
import { spliceLines, splitLines } from '../lines';
import { asPlanText } from '../plan-edits';
import type { PlanDraft } from './pwf-files';

const COLUMNS = ['Task', 'Status', 'Spec Review', 'Quality Review', 'Plan Align', 'Agent/Batch', 'Key Outcome'];

export function dashboardLines(tasks: string[]): string[] {
  const rows = tasks.map((task) => [asCell(task), 'pending', '-', '-', '-', '-', '-']);
  return ['## Task Status Dashboard', '', ...[COLUMNS, COLUMNS.map(() => '---'), ...rows].map(asRow)];
}

/** Its script drops a row with any emoji but ✅ before the status, and so may call a project complete too soon. */
export function withCountedStatus(text: string, line: number): string {
  const row = splitLines(text)[line - 1] ?? '';
  const bare = row.replace(/(?<=\| )[^\w\s|✅]{1,3} (?=(?:pending|in_progress|blocked|skipped|complete) +\|)/u, '');
  return spliceLines(text, line - 1, 1, [bare]);
}

/** With no draft, it is the empty file that follows a reset. */
export function progressText(draft?: PlanDraft): string {
  const heading = draft
    ? [`# ${asPlanText(draft.title)}`, '', '## Goal', '', asParagraph(draft.goal || draft.title)]
    : [];
  return [...(draft ? heading : ['# Progress Log']), '', ...dashboardLines(draft?.phases ?? []), ''].join('\n');
}

/** A `snapshot.md` or a `summary.md`. Each section's text is kept from opening another. */
export function coverText(heading: string, fields: Record<string, string>, sections: Record<string, string>): string {
  const blocks = [
    `# ${asPlanText(heading)}`,
    Object.entries(fields)
      .map(([name, value]) => `**${name}:** ${value}`)
      .join('\n'),
    ...Object.entries(sections).map(([name, text]) =>
      [`## ${name}`, '', ...splitLines(text || '-').map(asPlanText)].join('\n'),
    ),
  ];
  return `${blocks.join('\n\n')}\n`;
}
