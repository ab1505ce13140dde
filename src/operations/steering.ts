/** A person's words to a task: notes, answers, and changes to what was approved. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { addToSection, applyEdit, insertStep, rewriteItem, spellPath } from '../formats/plan-edits';
import { parsePlan } from '../formats/plan-file';
import { passesFor, passKey, unpassedItems } from '../model/approval';
import { canMove } from '../model/lifecycle';
import { Refusal } from '../model/problem';
import { resolveGrant, Scope } from '../model/scope';
import { sensitivityLabel } from '../model/sensitivity';
import { assertOpen, type Task } from '../model/task';
import { timestampOf } from '../model/time';
import type { Request } from '../model/work';
import { digestOf, writeApproval } from '../store/approvals';
import type { Catalog } from '../store/catalog';
import { placeOf } from '../store/place';
import { approvedPlan } from './holds';
import { flag, line, list, someText, taskReference, text } from './inputs';
import { reopen } from './moves';
import { defineOperation, type Context } from './operation';
import { assertNotRunning, logEvent } from './task-edits';
import { describeRequest } from './task-view';
import { findUnmergedReason } from './whereabouts';
import { addGuidance, addNote, setWork } from './work-edits';

export const leaveNote = defineOperation({
  describe: () => t("Leave a note for the agent's next turn"),
  chat: true,
  input: () => v.object({ id: taskReference(), text: someText(t('The note')) }),
  propose(context, { id, text: note }) {
    const task = context.catalog.findTask(id);
    assertOpen(task);
    addNote(context, task, note);
    return { summary: t('Leave a note for {0}', task.id), result: task };
  },
});

/** Edits an approved plan and approves that edit with it, since a person asked for exactly this. */
function amend(context: Context, task: Task, edit: (text: string) => string, allowed: string[] = []): void {
  const { file, approval } = approvedPlan(context.catalog, task);
  context.changes.edit(file, edit);
  const edited = context.changes.textOf(file) ?? '';
  const { plan } = parsePlan(edited);
  writeApproval(context.changes, task, {
    ...approval,
    text: edited,
    digest: digestOf(edited),
    at: timestampOf(context.now),
    allowed: [...approval.allowed, ...allowed],
    iterations: task.status === 'in_progress' ? approval.iterations : 0,
    passes: passesFor(plan, plan.steps, approval),
  });
}

/** Why a path that an agent asks for needs a yes of its own; empty if it does not. */
export function sensitivityOfAsked(catalog: Catalog, task: Task, path: string): string {
  return resolveGrant(placeOf(catalog, task), path).sensitive.map(sensitivityLabel).join(', ');
}

function grant(context: Context, task: Task, { path = '', item: asked }: Request, allow: string[]): void {
  const { plan } = approvedPlan(context.catalog, task);
  const item = [...plan.steps, ...plan.criteria].find((candidate) => passKey(plan, candidate) === asked?.key);
  const place = placeOf(context.catalog, task);
  const { base, pattern } = resolveGrant(place, path);
  if (Scope.nothing(place).isGuarded(base)) throw new Refusal(t('{0} is never writable.', path));
  const reason = sensitivityOfAsked(context.catalog, task, path);
  if (reason !== '' && !allow.includes(path)) {
    throw new Refusal(
      t('Each of these write exceptions needs its own yes, given with --allow PATH: {0}.', `${path} (${reason})`),
    );
  }
  // A check that is not in the plan has no line of its own to carry the path.
  const widen = (planText: string): string =>
    applyEdit(
      planText,
      item
        ? rewriteItem(planText, item, { ...item, writeExceptions: [...item.writeExceptions, path] }, ' ')
        : addToSection(planText, 'exceptions', [`- ${spellPath(path)}`]),
    );
  amend(context, task, widen, reason === '' ? [] : [pattern]);
  logEvent(context, task, `AMENDED write-exception:${path}`);
}

export const answerRequest = defineOperation({
  describe: () => t('Answer what a task is waiting for: a question, a path, a replay, a start or a verdict'),
  input: () =>
    v.object({
      id: taskReference(),
      text: v.optional(text(t('Your answer, or your reason')), ''),
      no: flag(t('Say no')),
      allow: list(t('Say yes to one sensitive write exception, as the plan writes it')),
      asked: v.optional(text(t('Answer only if this is still what it asks'))),
    }),
  propose(context, { id, text: words, no, allow, asked }) {
    const task = context.catalog.findTask(id);
    const { request } = context.catalog.workOf(task);
    if (!request || task.status !== 'in_progress') throw new Refusal(t('{0} is not waiting for an answer.', task.id));
    const shown = describeRequest(request);
    if (asked !== undefined && asked.trim() !== shown.trim())
      throw new Refusal(t('It asks something else now: {0}', shown));
    if (request.kind === 'question') {
      if (words === '' && !no) throw new Refusal(t('Give your answer as text.'));
      addGuidance(context, task, `You asked: ${request.text}\nThe user's answer: ${words || 'Decide for yourself.'}`);
    } else if (request.kind === 'path') {
      if (!no) grant(context, task, request, allow);
      addGuidance(
        context,
        task,
        `You asked to write ${request.path ?? ''}. The user said ${no ? 'no' : 'yes'}. ${words}`.trim(),
      );
    }
    const isForRunner = request.kind !== 'question' && request.kind !== 'path';
    setWork(context, task, {
      request: null,
      answer: isForRunner ? { kind: request.kind, yes: !no, text: words } : null,
    });
    const decision = no ? t('Say no to {0}', task.id) : t('Say yes to {0}', task.id);
    const summary = request.kind === 'question' ? t('Answer {0}', task.id) : decision;
    return { summary, details: [shown], pinned: { asked: shown }, result: task };
  },
});

export const requestChanges = defineOperation({
  describe: () => t('Ask for changes: they become one more approved step, which may write what the others may'),
  input: () =>
    v.object({
      id: taskReference(),
      text: line(t('What to change')),
      verify: v.optional(text(t('Its check: a `command` in backticks, or a sentence'))),
    }),
  async propose(context, { id, text: wanted, verify }) {
    const found = context.catalog.findTask(id);
    assertNotRunning(context.catalog, found);
    const elsewhere = await findUnmergedReason(context.catalog, found);
    if (elsewhere) throw new Refusal(elsewhere);
    const { plan } = approvedPlan(context.catalog, found);
    const task = canMove(found.status, 'reopen') ? reopen(context, found) : found;
    const steps = plan.steps.filter((step) => !step.cancelled);
    const writeExceptions = [...new Set(steps.flatMap((step) => step.writeExceptions))];
    // A step that cannot pass must not stand between the task and the change that is asked for.
    const position =
      unpassedItems(plan, context.catalog.planOf(found).approval).find(({ kind }) => kind === 'step')?.number ??
      Infinity;
    amend(context, task, (planText) =>
      insertStep(planText, { text: wanted, verify: verify || null, writeExceptions }, position),
    );
    logEvent(context, task, `AMENDED changes requested: ${wanted}`);
    return {
      summary: t('Add an approved step to {0}', task.id),
      details: writeExceptions.length > 0 ? [`${t('Paths that may be written:')} ${writeExceptions.join(', ')}`] : [],
      result: task,
    };
  },
});
