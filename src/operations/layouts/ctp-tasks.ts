/** What only a context-task-planning task has: its brief, blockers and verification log. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { isSameCommand } from '../../formats/layouts/ctp-verification';
import { addRow, VERIFICATION_LOG } from '../../formats/memory-files';
import type { InPlacePlan } from '../../model/layouts';
import { Refusal } from '../../model/problem';
import { aFew } from '../../model/text';
import { utcSecondsOf } from '../../model/time';
import type { Catalog } from '../../store/catalog';
import { CTP, readTaskState } from '../../store/layouts/ctp-state';
import { planToEdit } from '../focus';
import { choice, flag, line, text } from '../inputs';
import { editMemory } from '../memory-edits';
import { defineOperation, type Proposal } from '../operation';
import { standingOf } from './ctp';
import { editState, progressFileOf } from './ctp-state';
import { assertUnfinished } from './plan-subject';
import { planReference } from './plans';
import type { Edited } from './steering';

export const STATE_LISTS = {
  blocker: 'blockers',
  'verify-command': 'verify_commands',
  criterion: 'acceptance_criteria',
  'non-goal': 'non_goals',
  question: 'open_questions',
  'edge-case': 'edge_cases',
} as const;
export type StateList = keyof typeof STATE_LISTS;

export function openCtpTask(catalog: Catalog, id: string | undefined): InPlacePlan {
  const plan = planToEdit(catalog, id, CTP);
  assertUnfinished(plan);
  return plan;
}

export function edited(summary: string, { id, file }: InPlacePlan): Proposal<Edited> {
  return { summary, result: { id, file } };
}

export const setTaskGoal = defineOperation({
  chat: true,
  describe: () => t('Set the goal of a state.json task'),
  input: () => v.object({ text: line(t('What is to be achieved')), id: planReference() }),
  propose(context, { id, text: goal }) {
    const plan = openCtpTask(context.catalog, id);
    editState(context, plan, 'The goal changed.', () => ({ goal }));
    return edited(t('Set the goal of {0}', plan.id), plan);
  },
});

export const editStateList = defineOperation({
  chat: true,
  describe: () => t('Add to a list of a state.json task, such as its blockers or verify commands, or remove from one'),
  input: () =>
    v.object({
      list: choice(t('The kind of entry'), Object.keys(STATE_LISTS) as StateList[]),
      text: line(t('The entry')),
      remove: flag(t('Remove it instead')),
      id: planReference(),
    }),
  propose(context, { id, list, text: entry, remove }) {
    const plan = openCtpTask(context.catalog, id);
    const key = STATE_LISTS[list];
    editState(context, plan, `The ${key} changed.`, (state) => {
      const others = state[key].filter((other) => other.trim() !== entry);
      const isListed = others.length < state[key].length;
      if (remove && !isListed)
        throw new Refusal(t('{0} has no such entry. It has: {1}', plan.id, aFew(others, 5, '; ') || '-'));
      const changed = { [key]: remove ? others : isListed ? state[key] : [...others, entry] };
      return key === 'blockers' ? { ...changed, status: standingOf({ ...state, ...changed }).status } : changed;
    });
    return edited(remove ? t('Remove "{0}" from {1}', entry, plan.id) : t('Add "{0}" to {1}', entry, plan.id), plan);
  },
});

/** It runs nothing: nobody has approved a command that came with a `state.json`. */
export const recordVerification = defineOperation({
  chat: true,
  describe: () => t('Record the result of a verify command in the verification log'),
  input: () =>
    v.object({
      command: line(t('One of its verify commands')),
      result: choice(t('What came of it'), ['pass', 'fail']),
      note: v.optional(text(t('What you saw')), ''),
      id: planReference(),
    }),
  propose(context, { id, command: given, result, note }) {
    const plan = openCtpTask(context.catalog, id);
    const commands = readTaskState(context.catalog.files, plan).verify_commands;
    const command = commands.find((candidate) => isSameCommand(candidate, given));
    if (command === undefined)
      throw new Refusal(t('{0} has no such entry. It has: {1}', plan.id, aFew(commands, 5, '; ') || '-'));
    const cells = [utcSecondsOf(context.now), command, result, note];
    editMemory(context, progressFileOf(plan), (before) => addRow(before, VERIFICATION_LOG, cells));
    return edited(
      result === 'pass' ? t('Record that {0} passed', command) : t('Record that {0} failed', command),
      plan,
    );
  },
});
