import { t } from '@vscode/l10n';
import type { PlanStatus } from '../model/plan';
import type { Task } from '../model/task';
import { asPlanText } from './plan-edits';

export interface PlanContent {
  status: PlanStatus;
  goal: string;
  criteria: readonly string[];
  steps: readonly { text: string; mark: string }[];
}

export function planHeader(task: Task, today: string, status: PlanStatus): string[] {
  return [
    `# Plan: ${asPlanText(task.title)}`,
    `Task: ${task.id} | Project: ${asPlanText(task.project)}`,
    `Plan Status: ${status} | Created: ${today} | Updated: ${today}`,
  ];
}

/** The headings stay in English in every language, because the original skill reads only those. */
export function assemblePlan(
  task: Task,
  today: string,
  status: PlanStatus,
  sections: Record<string, string[]>,
): string {
  return [
    ...planHeader(task, today, status),
    ...Object.entries(sections).flatMap(([heading, lines]) => ['', `## ${heading}`, ...lines]),
    '',
    '## Iteration Budget',
    'max_iterations: default',
    '',
  ].join('\n');
}

export function formatPlan(task: Task, today: string, { status, goal, criteria, steps }: PlanContent): string {
  return assemblePlan(task, today, status, {
    Goal: [asPlanText(goal)],
    'Success Criteria': criteria.map((criterion) => `- [ ] ${asPlanText(criterion)}`),
    Steps: steps.map(({ text, mark }, at) => `${at + 1}. [${mark}] ${asPlanText(text)}`),
  });
}

export function planTemplate(task: Task, today: string): string {
  const hint = (text: string): string => `<!-- ${text} -->`;
  const check = `-> verify: ${hint(t('a `command`, or a sentence'))}`;
  return assemblePlan(task, today, 'draft', {
    Goal: [hint(t('One sentence: what is true when this task is done?'))],
    'Success Criteria': [`- [ ] ${hint(t('An outcome that can be checked'))} ${check}`],
    Approach: [hint(t('What the agent should know: where to look, what to use, what to leave alone.'))],
    Steps: [
      hint(t('A check that is one `code span` runs as a command. A fresh agent turn judges any other.')),
      hint(t('A step written as run: `command` needs no agent.')),
      `1. [ ] ${hint(t('What to do'))} ${check}`,
    ],
    'Write Exceptions': [
      hint(t('The task writes only in its own folder. List other paths here, such as: - `src/auth/**`')),
    ],
  });
}
