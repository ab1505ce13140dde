import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { codeSpansIn, maskCode } from '../formats/markdown-lines';
import {
  addToSection,
  asCodeSpan,
  boxMark,
  rewriteItem,
  spellPath,
  type LineEdit,
  type StepContent,
} from '../formats/plan-edits';
import { parsePlan } from '../formats/plan-file';
import { entriesOf, sectionsOf } from '../formats/plan-sections';
import { readPathList, takeExceptions, withoutReason } from '../formats/write-exceptions';
import { gapsIn, itemName } from '../model/approval';
import { cannotFail, isOverBroad, isVague, lintScore, type LintLevel } from '../model/lint';
import { liveItems, PLAN_STATUSES, type Plan, type PlanItem } from '../model/plan';
import { firstError, Refusal } from '../model/problem';
import { isOpen, type Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import { taskReference } from './inputs';
import { defineQuery } from './operation';

export interface LintFinding {
  rule: string;
  level: LintLevel;
  line: number;
  message: string;
  fix?: { title: string; edit: LineEdit };
}

export function lintPlan(text: string): LintFinding[] {
  const { plan, faults } = parsePlan(text);
  const isReadable = !firstError(faults);
  const findings: LintFinding[] = [
    ...[...faults, ...(isReadable ? gapsIn(plan) : [])].map(({ severity, ...fault }) => ({
      rule: 'format',
      level: severity,
      ...fault,
    })),
    ...(isReadable
      ? [...ofPlan(text, plan), ...liveItems(plan).flatMap((item) => ofItem(text, item)), ...ofExceptions(text, plan)]
      : []),
  ];
  return findings.sort((a, b) => a.line - b.line);
}

function* ofPlan(text: string, plan: Plan): Iterable<LintFinding> {
  const headingOf = (name: string): number | undefined =>
    sectionsOf(text).sections.find((section) => section.name === name)?.start;
  if (plan.goal === '' || /^<[^>]*>$|^(todo|tbd|待定)\W*$/i.test(plan.goal)) {
    const line = headingOf('goal');
    const fix =
      line === undefined ? { title: t('Add a Goal section'), edit: addToSection(text, 'goal', ['']) } : undefined;
    yield { rule: 'missing-goal', level: 'error', line: line ?? 1, message: t('The plan has no goal.'), fix };
  }
  if (plan.criteria.length === 0) {
    const fix = { title: t('Add a success criterion'), edit: addToSection(text, 'criteria', ['- [ ] ']) };
    const message = t('The plan has no success criteria, so nothing checks the result as a whole.');
    yield { rule: 'missing-criteria', level: 'warning', line: headingOf('criteria') ?? 1, message, fix };
  }
  if (!(PLAN_STATUSES as readonly string[]).includes(plan.status)) {
    yield {
      rule: 'unknown-status',
      level: 'warning',
      line: 1,
      message: t('Unknown status "{0}". Use one of: {1}.', plan.status, PLAN_STATUSES.join(', ')),
    };
  }
}

function ofItem(text: string, item: PlanItem): LintFinding[] {
  if (item.text === '') return [];
  const name = itemName(item);
  const found = (rule: string, level: LintLevel, message: string, fix?: LintFinding['fix']): LintFinding[] => [
    { rule, level, line: item.line, message, fix },
  ];
  const rewrite = (title: string, content: Partial<StepContent>): LintFinding['fix'] => ({
    title,
    edit: rewriteItem(text, item, { ...item, ...content }, boxMark(item.ticked)),
  });
  const addCheck = (): LintFinding['fix'] => {
    const fix = rewrite(t('Add a check'), { verify: null });
    if (fix?.edit.lines[0] !== undefined) fix.edit.lines[0] += ' -> verify: ';
    return fix;
  };

  if (item.command !== null) {
    if (!cannotFail(item.command)) return [];
    const bare = item.command.replace(
      /\s*(\|\||;)\s*(true|:|exit 0|echo\b[^;&|]*)$|\s*(2>&1\s*)?\|\s*(cat|tee|head|tail)\b[^;&|]*$/,
      '',
    );
    const fix =
      bare === '' || cannotFail(bare) ? undefined : rewrite(t('Check with {0}', bare), { verify: asCodeSpan(bare) });
    return found('cannot-fail', 'error', t('The check of {0} cannot fail.', name), fix);
  }
  if (item.verify === null && item.kind === 'step') {
    return item.run === null ? found('missing-check', 'error', t('{0} has no check.', name), addCheck()) : [];
  }
  if (isVague(item.verify ?? item.text)) {
    const message = t('{0} is vague. Say what can be counted, seen or run.', name);
    return found('vague', 'warning', message, item.verify === null ? addCheck() : undefined);
  }
  const [command] = codeSpansIn(item.verify ?? '');
  if (
    command &&
    /^(run\s*)?`+\s*(passes|succeeds|exits( with)? 0|通过|成功)?[.。]?$/i.test(maskCode(item.verify ?? ''))
  ) {
    const message = t('A model will judge this check. As one code span and nothing else, it would run as a command.');
    return found(
      'almost-command',
      'hint',
      message,
      rewrite(t('Check with {0}', command), { verify: asCodeSpan(command) }),
    );
  }
  return [];
}

function* ofExceptions(text: string, plan: Plan): Iterable<LintFinding> {
  const scanned = sectionsOf(text);
  const items = [...plan.steps, ...plan.criteria];
  const listed = entriesOf(scanned, 'exceptions');
  const granted = [...plan.writeExceptions, ...items.flatMap((item) => item.writeExceptions)];
  const tooBroad = (path: string): string => t('"{0}" opens everything. Name the folders that the work needs.', path);

  for (const item of liveItems(plan)) {
    for (const path of item.writeExceptions.filter(isOverBroad)) {
      const narrowed = { ...item, writeExceptions: item.writeExceptions.filter((other) => other !== path) };
      const fix = { title: t('Remove {0}', path), edit: rewriteItem(text, item, narrowed, boxMark(item.ticked)) };
      yield { rule: 'broad-exception', level: 'warning', line: item.line, message: tooBroad(path), fix };
    }
  }
  for (const { start, end, parts } of listed) {
    const { paths } = readPathList(withoutReason(parts[0]?.text ?? ''));
    for (const path of paths.filter(isOverBroad)) {
      const lines = paths.filter((other) => other !== path).map((other) => `- ${spellPath(other)}`);
      const fix = { title: t('Remove {0}', path), edit: { start, count: end - start, lines } };
      yield { rule: 'broad-exception', level: 'warning', line: start + 1, message: tooBroad(path), fix };
    }
  }
  for (const [index, line] of scanned.lines.entries()) {
    const lists = takeExceptions(line.text, /$/).lists.map(readPathList);
    if (lists.length === 0 || items.some((item) => index >= item.line - 1 && index < item.lastLine)) continue;
    const paths = lists.flatMap((list) => list.paths).filter((path) => !granted.includes(path));
    if (paths.length + lists.flatMap((list) => list.unclear).length === 0) continue;
    const edit = addToSection(
      text,
      'exceptions',
      paths.map((path) => `- ${spellPath(path)}`),
    );
    const fix = paths.length > 0 ? { title: t('Grant {0} to every step', paths.join(', ')), edit } : undefined;
    const message = t('A write exception here grants nothing. Put it on a step, or under "## Write Exceptions".');
    yield { rule: 'misplaced-exception', level: 'warning', line: index + 1, message, fix };
  }
}

export interface LintReport {
  task: string;
  file: string;
  score: number;
  /** No finding is an error. */
  passed: boolean;
  findings: LintFinding[];
}

export function lintReportOf(catalog: Catalog, task: Task): LintReport {
  const { file, text, problems } = catalog.planOf(task);
  const unread =
    text === ''
      ? problems.map(({ line, message }): LintFinding => ({ rule: 'format', level: 'error', line, message }))
      : [];
  const findings = unread.length > 0 ? unread : lintPlan(text);
  return {
    task: task.id,
    file,
    score: lintScore(findings),
    passed: findings.every(({ level }) => level !== 'error'),
    findings,
  };
}

export function openTasksWithPlans(catalog: Catalog, tasks: Task[]): Task[] {
  return tasks.filter((task) => isOpen(task) && catalog.planOf(task).standing !== 'missing');
}

export const lintPlans = defineQuery({
  describe: () => t("Check a plan's quality, or that of every open plan"),
  input: () => v.object({ id: v.optional(taskReference()) }),
  read(catalog, { id }): LintReport | LintReport[] {
    if (id === undefined) return openTasksWithPlans(catalog, catalog.tasks).map((task) => lintReportOf(catalog, task));
    const task = catalog.findTask(id);
    if (catalog.planOf(task).standing === 'missing') throw new Refusal(t('{0} has no plan yet.', task.id));
    return lintReportOf(catalog, task);
  },
});
