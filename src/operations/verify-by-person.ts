import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { itemName, passKey, unpassedItems } from '../model/approval';
import { checkOf, itemsOfKind, type Plan, type PlanItem } from '../model/plan';
import { Refusal } from '../model/problem';
import { assertNotChat, assertRole } from '../model/roles';
import type { Task } from '../model/task';
import { recordCheck } from './checkpoints';
import { approvedPlan } from './holds';
import { count, line, taskReference, type Input, type Optional } from './inputs';
import { start } from './moves';
import { defineOperation, type Context } from './operation';
import { assertNotRunning } from './task-edits';

export interface ItemChoice {
  id: string;
  step?: number;
  criterion?: number;
}

export const itemChoice = (): { id: Input<string> } & Optional<{ step: number; criterion: number }> => ({
  id: taskReference(),
  step: v.optional(count(t("The step's number"), 1)),
  criterion: v.optional(count(t("The success criterion's number"), 1)),
});

/** The item that someone asks to have checked, provided that it may be checked now. A ready task is started. */
export function itemToVerify(
  context: Context,
  { id, step, criterion }: ItemChoice,
): { task: Task; plan: Plan; item: PlanItem } {
  const { catalog } = context;
  assertRole(catalog.role, 'executor');
  const found = catalog.findTask(id);
  assertNotRunning(catalog, found);
  const task = found.status === 'in_progress' ? found : start(context, found);
  const { plan, approval } = approvedPlan(catalog, task);
  const number = step ?? criterion;
  if (number === undefined || (step !== undefined && criterion !== undefined)) {
    throw new Refusal(t('Name either a step or a criterion.'));
  }
  const kind = step === undefined ? 'criterion' : 'step';
  const item = itemsOfKind(plan, kind)[number - 1];
  if (!item || item.cancelled) throw new Refusal(t('{0} is not in the plan.', itemName({ kind, number })));
  // Such a step has no check but to run it, which must not happen out of turn.
  const [next] = unpassedItems(plan, approval);
  if (item.run !== null && item.verify === null && next?.kind === 'step' && next.number < item.number) {
    throw new Refusal(t('Not passed yet: {0}.', itemName(next)));
  }
  const isPersonsCall =
    catalog.workOf(task).request !== null ||
    (item.run !== null && item.verify === null) ||
    (checkOf(item).by === 'judgement' && catalog.user.config.autonomy === 'supervised');
  // An open question, running a command again and a supervised verdict are each a person's to settle.
  if (isPersonsCall) assertNotChat(context.actor);
  return { task, plan, item };
}

export const attestItem = defineOperation({
  describe: () => t('Record that you checked a prose step or criterion yourself'),
  input: () => v.object({ ...itemChoice(), evidence: line(t('What you saw')) }),
  propose(context, { evidence, ...choice }) {
    const { task, plan, item } = itemToVerify(context, choice);
    if (checkOf(item).by === 'command') {
      throw new Refusal(t('{0} is checked by its command, so nobody can vouch for it.', itemName(item)));
    }
    const result = { passed: true, by: 'person', evidence } as const;
    recordCheck(context, task, passKey(plan, item), result, {
      action: 'verify',
      velocity: 'progressing',
      exceptions: [],
    });
    return { summary: t('Record that {0} of {1} has passed', itemName(item), task.id), result };
  },
});
