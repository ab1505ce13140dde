/** The commands in which the agent writes a plan. The strategist is loaded only when they act. */
import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import * as v from 'valibot';
import { Refusal } from '../model/problem';
import { createDraftedTask, saveDraft, saveRevision } from '../operations/drafts';
import { flag, projectReference, someText, taskReference, text } from '../operations/inputs';
import { parseInput } from '../operations/operation';
import { draftPlan } from '../operations/plans';
import { Catalog } from '../store/catalog';
import { addApply, offer } from './bind';
import { terminalDialogue } from './dialogue';
import { addInput } from './options';
import { sessionOf } from './session';
import { printAside } from './terminal';

export function bindDraft(command: Command): void {
  const schema = v.object({
    id: v.optional(taskReference()),
    from: v.optional(someText(t('A sentence to make a new task of, in place of an id'))),
    project: v.optional(projectReference()),
    template: flag(draftPlan.describe()),
  });
  const collect = addInput(command.description(saveDraft.describe()), schema, ['id']);
  addApply(command).action(async () => {
    const { id, from, project, template } = parseInput(schema, collect());
    const session = sessionOf(command);
    const { draftForTask, draftFromSentence } = await import('../strategist/drafting');
    if (from !== undefined && id === undefined && !template) {
      const drafted = await draftFromSentence(session, project, from, terminalDialogue(command));
      await offer(command, createDraftedTask, session, drafted);
    } else if (id === undefined || from !== undefined) {
      throw new Refusal(t('Name a task, or give a sentence with --from.'));
    } else if (template || new Catalog(session.root).user.settings.agent === undefined) {
      await offer(command, draftPlan, session, { id });
      if (!template) printAside(t('No agent is chosen, so this is the template.'));
    } else {
      await offer(command, saveDraft, session, await draftForTask(session, id, terminalDialogue(command)));
    }
  });
}

export function bindRevise(command: Command): void {
  const schema = v.object({ id: taskReference(), text: v.optional(text(t('What to change')), '') });
  const collect = addInput(command.description(saveRevision.describe()), schema, ['id', 'text']);
  addApply(command).action(async () => {
    const input = parseInput(schema, collect());
    const session = sessionOf(command);
    const { revise } = await import('../strategist/drafting');
    await offer(command, saveRevision, session, await revise(session, input.id, input.text, terminalDialogue(command)));
  });
}
