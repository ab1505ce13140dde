import { t } from '@vscode/l10n';
import type * as v from 'valibot';
import { unpassedItems } from '../model/approval';
import { checkOf, type PlanItem } from '../model/plan';
import { Refusal } from '../model/problem';
import { nextStep, wrapUpStep, type doneInput } from '../operations/by-hand';
import { approvedPlan } from '../operations/holds';
import { change, perform, type Session } from '../operations/operation';
import { stepOf } from '../operations/steps';
import { attestItem } from '../operations/verify-by-person';
import { Catalog } from '../store/catalog';
import { verify } from './verify';

/** The step that "done" is about: the one named, or else the first that has not passed. */
export function stepToFinish(catalog: Catalog, id: string, given: number | undefined): PlanItem {
  const { plan, approval } = approvedPlan(catalog, catalog.findTask(id));
  const step =
    given === undefined ? unpassedItems(plan, approval).find(({ kind }) => kind === 'step') : stepOf(plan, given);
  if (!step) throw new Refusal(t('Every step has passed. Verify the success criteria next.'));
  return step;
}

/**
 * "Done" is a request to check. A command check is run. For any other, a person's word is recorded as theirs; a chat's
 * word counts for nothing, so a fresh agent turn judges.
 */
export async function finishStep(
  session: Session,
  { id, step: given, notes }: v.InferOutput<ReturnType<typeof doneInput>>,
  interrupt?: AbortSignal,
): Promise<{ passed: boolean; summary: string; evidence: string }> {
  await perform(nextStep, session, { id });
  const step = stepToFinish(new Catalog(session.root), id, given);
  const choice = { id, step: step.number };
  const { passed, summary, evidence } =
    checkOf(step).by === 'command' || session.actor === 'chat'
      ? await verify(session, choice, interrupt)
      : await perform(attestItem, session, { ...choice, evidence: notes || t('Marked as done.') }).then((outcome) => ({
          ...outcome.result,
          summary: outcome.summary,
        }));
  const after = passed ? await change(session, (context) => wrapUpStep(context, id, step.number, notes)) : [];
  return { passed, evidence, summary: [summary, ...after].join('\n') };
}
