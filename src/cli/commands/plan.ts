import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import * as v from 'valibot';
import { planHold } from '../../model/readiness';
import { commentOnPlan, lookBack, removeComment } from '../../operations/comments';
import { readablePlan } from '../../operations/holds';
import { lintPlans, type LintReport } from '../../operations/lint';
import { parseInput, type RawInput, type Session } from '../../operations/operation';
import { createPlan } from '../../operations/plan-creation';
import { importPlans } from '../../operations/plan-import';
import { needsOwnYes, termsOf } from '../../operations/plan-terms';
import { approvePlan, listPlans, readPlan } from '../../operations/plans';
import { remarkOn, type ItemView, type TaskView } from '../../operations/task-view';
import { attestItem, itemChoice } from '../../operations/verify-by-person';
import { interruptSignal } from '../../runner/interrupt';
import { Catalog } from '../../store/catalog';
import { bindOperation, bindQuery } from '../bind';
import { bindDraft, bindRevise } from '../drafting';
import { bindInspect } from '../inspecting';
import { addInput } from '../options';
import { globalsOf, sessionOf } from '../session';
import { table } from '../table';
import { confirm, printCheck } from '../terminal';

export function register(program: Command): void {
  const plan = program.command('plan').description(t('Read, draft, approve and verify plans'));
  const byId = { positionals: ['id'] };
  bindQuery(plan.command('read'), readPlan, { ...byId, show: showPlan });
  bindDraft(plan.command('draft'));
  bindRevise(plan.command('revise'));
  bindOperation(plan.command('approve'), approvePlan, { ...byId, complete: askAboutSensitivePaths });
  bindQuery(plan.command('list'), listPlans, { show: showList });
  bindOperation(plan.command('create'), createPlan, { positionals: ['title'] });
  bindOperation(plan.command('import'), importPlans, { positionals: ['file'] });
  bindInspect(plan.command('inspect'));
  bindQuery(plan.command('lint'), lintPlans, {
    ...byId,
    show: showLint,
    fails: (reports) => [reports].flat().some((report) => !report.passed),
  });
  bindOperation(plan.command('comment'), commentOnPlan, { positionals: ['id', 'text'] });
  bindOperation(plan.command('uncomment'), removeComment, { positionals: ['id', 'comment'] });
  bindOperation(plan.command('retro'), lookBack, byId);
  bindVerify(plan.command('verify'));
  bindOperation(plan.command('attest'), attestItem, byId);
}

function bindVerify(command: Command): void {
  const schema = v.object(itemChoice());
  const collect = addInput(
    command.description(t("Run one step's or criterion's check, and tick it if it passes")),
    schema,
    ['id'],
  );
  command.action(async () => {
    const { verify } = await import('../../runner/verify');
    const result = await verify(sessionOf(command), parseInput(schema, collect()), interruptSignal());
    printCheck(result, globalsOf(command).json);
  });
}

async function askAboutSensitivePaths(session: Session, raw: RawInput): Promise<RawInput> {
  const input = parseInput(approvePlan.input(), raw);
  const catalog = new Catalog(session.root);
  const task = catalog.findTask(input.id);
  const { plan, approval } = readablePlan(catalog, task);
  for (const path of termsOf(catalog, task, plan, approval).paths.filter(needsOwnYes)) {
    if (path.allowed || input.allow.includes(path.written)) continue;
    if (await confirm(t('Let the task write {0} ({1})?', path.written, path.sensitive))) input.allow.push(path.written);
  }
  return input;
}

function showPlan(plan: ReturnType<typeof readPlan.read>): string {
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? ['', title, ...lines] : []);
  return [
    `${plan.task}: ${planHold(plan.approval)?.message ?? t('Its plan is approved.')}`,
    ...section(t('Goal'), plan.goal ? [`  ${plan.goal}`] : []),
    ...section(t('Steps'), plan.steps.flatMap(showItem)),
    ...section(t('Success criteria'), plan.criteria.flatMap(showItem)),
    ...section(
      t('Comments'),
      plan.comments.map(({ id, line, text }) => `  #${id} ${t('Line {0}: {1}', line, text)}`),
    ),
    ...section(
      t('Retrospective'),
      plan.retrospective
        ? [plan.retrospective.summary, ...plan.retrospective.lessons, ...plan.retrospective.issues]
            .filter(Boolean)
            .map((line) => `  ${line}`)
        : [],
    ),
    ...section(
      t('Write exceptions'),
      plan.write_exceptions.map((path) => `  ${path}`),
    ),
  ].join('\n');
}

function showItem(item: ItemView): string[] {
  const mark = { open: ' ', claimed: '?', passed: 'x', cancelled: '-' }[item.state];
  const remark = remarkOn(item);
  return [
    `  ${item.number}. [${mark}] ${item.text}${remark && `  (${remark})`}`,
    ...(item.verify === null ? [] : [`       verify: ${item.verify}`]),
    ...(item.write_exceptions.length === 0 ? [] : [`       write-exception: ${item.write_exceptions.join(', ')}`]),
  ];
}

function showList(plans: TaskView[]): string {
  if (plans.length === 0) return t('There are no plans.');
  return table([
    [t('Id'), t('Project'), t('Status'), t('Steps'), t('Title')],
    ...plans.map(({ id, project, headline, progress, title }) => [
      id,
      project,
      headline,
      `${progress.done}/${progress.total}`,
      title,
    ]),
  ]);
}

function showLint(reports: LintReport | LintReport[]): string {
  const lines = [reports]
    .flat()
    .flatMap(({ task, file, score, findings }) => [
      `${task}: ${score}/100`,
      ...findings.map(({ line, level, message, rule }) => `  ${file}:${line}: ${level}: ${message} (${rule})`),
    ]);
  return lines.join('\n') || t('There is no open plan.');
}
