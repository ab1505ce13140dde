/** `retrospective.md`. A later look back is appended, so nothing that was written is lost. */
import { oneLine, splitLines } from './lines';
import { asPlanText } from './plan-edits';

export interface Retrospective {
  summary: string;
  lessons: string[];
  issues: string[];
}

export function formatRetrospective({ summary, lessons, issues }: Retrospective, date: string): string {
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? ['', `## ${title}`, ...lines] : []);
  const bullets = (entries: string[]): string[] => entries.map((entry) => `- ${oneLine(entry)}`);
  return [
    `# Retrospective, ${date}`,
    ...section('Summary', summary === '' ? [] : splitLines(summary).map(asPlanText)),
    ...section('Lessons', bullets(lessons)),
    ...section('Issues', bullets(issues)),
    '',
  ].join('\n');
}

const SECTIONS = [
  ['summary', /^#+\s*(summary|总结|摘要)/i],
  ['lessons', /^#+\s*(lessons|经验|教训)/i],
  ['issues', /^#+\s*(issues|问题)/i],
] as const;

export function parseRetrospective(text: string): Retrospective {
  const found: Record<keyof Retrospective, string[]> = { summary: [], lessons: [], issues: [] };
  let section: keyof Retrospective | undefined;
  for (const line of splitLines(text).filter((candidate) => candidate.trim() !== '')) {
    const bullet = /^\s*(?:[-*+•]|\d+[.)])\s+(.*)/s.exec(line)?.[1]?.trimEnd();
    if (line.startsWith('#')) section = SECTIONS.find(([, heading]) => heading.test(line))?.[0];
    else if (section === 'summary') found.summary.push(line.trim());
    else if (section) found[section].push(bullet ?? `${found[section].pop()?.concat(' ') ?? ''}${line.trim()}`);
  }
  return { ...found, summary: found.summary.join('\n') };
}
