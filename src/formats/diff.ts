import { structuredPatch } from 'diff';

/** The lines that differ, each indented and led by `-` or `+`. */
export function changedLines(before: string, after: string): string[] {
  return structuredPatch('', '', before, after, '', '', { context: 0, stripTrailingCr: true })
    .hunks.flatMap((hunk) => hunk.lines)
    .filter((line) => !line.startsWith('\\'))
    .map((line) => `  ${line}`);
}
