/** A delegate's `status.json`, `brief.md` and `result.md`, as context-task-planning has them. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { splitLines } from './lines';
import { sectionText } from './memory-files';

export const DELEGATE_KINDS = ['discovery', 'spike', 'verify', 'review', 'catchup', 'other'] as const;
const DELEGATE_STATUSES = ['pending', 'running', 'blocked', 'complete', 'cancelled'] as const;
export type DelegateKind = (typeof DELEGATE_KINDS)[number];
export type DelegateStatus = (typeof DELEGATE_STATUSES)[number];

export function delegateStatusLabel(status: DelegateStatus): string {
  return {
    pending: t('not begun'),
    running: t('running'),
    blocked: t('blocked'),
    complete: t('complete'),
    cancelled: t('cancelled'),
  }[status];
}

export const delegateSchema = v.object({
  title: v.string(),
  kind: v.picklist(DELEGATE_KINDS),
  status: v.picklist(DELEGATE_STATUSES),
  summary: v.optional(v.string(), ''),
  promoted_findings: v.optional(v.array(v.string()), []),
});

const KIND_WORDS: [DelegateKind, RegExp][] = [
  ['review', /\b(review|audit|diff)|审/i],
  ['verify', /\b(test|verif|validat|triage|fail)|测试|验证/i],
  ['spike', /\b(spike|compar|feasib|prototyp|option)|比较|可行/i],
  ['catchup', /\b(catch.?up|summar)|总结/i],
  ['discovery', /\b(find|explor|map|where|discover|locat)|查找|探索/i],
];

export function kindOf(question: string): DelegateKind {
  return KIND_WORDS.find(([, words]) => words.test(question))?.[0] ?? 'other';
}

export const RESULT_HEADINGS = ['Summary', 'Findings', 'Open Risks', 'Recommended Promotion'];

/** What goes into the task's findings, as a quote: it is a model's text, and must open no section there. */
export function promotionOf(result: string): string[] {
  const under = (heading: string): string =>
    sectionText(result, new RegExp(`^${heading}`, 'i')).replace(/^[-\s]*$/, '');
  const hasSections = /^#+\s*(summary|findings)/im.test(result);
  const main = hasSections ? ['Recommended Promotion', 'Findings', 'Summary'].map(under).find(Boolean) : result.trim();
  const risks = under('Open Risks');
  return main ? splitLines(main + (risks && `\n\nOpen risks: ${risks}`)).map((line) => `> ${line}`.trimEnd()) : [];
}
