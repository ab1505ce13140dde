/** The actions that start a run or a check, or show what one said. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { transcriptFile, TranscriptReader } from '../execution/transcript';
import { itemName } from '../model/approval';
import { checkOf } from '../model/plan';
import { doneInput } from '../operations/by-hand';
import { taskReference } from '../operations/inputs';
import { defineQuery, fieldsOf, parseInput, stalePreview, trialOn, type Session } from '../operations/operation';
import { RUN_FLAGS_KEPT_FROM_CHAT, runInput } from '../operations/run-input';
import { itemChoice, itemToVerify, type ItemChoice } from '../operations/verify-by-person';
import { launch } from '../runner/launch';
import { assertFit, describePreflight, preflight } from '../runner/preflight';
import { assertConsent, firstTaskOf } from '../runner/request';
import { finishStep, stepToFinish } from '../runner/step-done';
import { verify } from '../runner/verify';
import { digestOf } from '../store/approvals';
import { Catalog } from '../store/catalog';
import { fieldsExcept, reads, type Action, type Offer } from './action';

export function runs(language: string, onlyResume: boolean): Action {
  const hidden = [...RUN_FLAGS_KEPT_FROM_CHAT, 'detach', ...(onlyResume ? ['projects', 'auto'] : [])];
  return {
    description: onlyResume
      ? t('Go on with the tasks that are in progress')
      : t('Carry out approved plans; by default, the first in the queue'),
    fields: fieldsExcept(runInput(), hidden),
    async call(session, input) {
      const request = { ...parseInput(runInput(), input), detach: true, onlyResume };
      const { catalog, task } = await firstTaskOf(session, request);
      assertConsent(catalog.user.settings, request);
      const lines = await preflight(session, request, false);
      assertFit(lines);
      // How far it will go belongs in the line that the user confirms.
      const reach = Object.entries(input).flatMap(([key, value]) =>
        key === 'id' || !value ? [] : [value === true ? key : `${key} ${JSON.stringify(value)}`],
      );
      return {
        summary: t('Start a run with {0}', task.id) + (reach.length > 0 ? ` (${reach.join(', ')})` : ''),
        details: [describePreflight(lines)],
        async apply() {
          if ((await firstTaskOf(session, request)).task.dir !== task.dir) throw stalePreview();
          const { taskId, pid } = await launch(session, request, language);
          return t('{0} is running in the background (process {1}).', taskId, pid);
        },
      };
    },
  };
}

type Checking = (signal: AbortSignal) => Promise<{ summary: string; evidence: string }>;

function offerCheck(session: Session, choice: ItemChoice, check: Checking): Offer {
  const look = (): Omit<Offer, 'apply'> & { digest: string } => {
    const catalog = new Catalog(session.root);
    const { task, item } = itemToVerify(trialOn(catalog, session.actor), choice);
    const how = checkOf(item);
    return {
      summary: t('Check {0} of {1}', itemName(item), task.id),
      details: [item.text, how.by === 'command' ? `$ ${how.command}` : t('A fresh turn judges: {0}', how.claim)],
      digest: digestOf(catalog.planOf(task).text),
    };
  };
  const shown = look();
  return {
    ...shown,
    async apply(signal) {
      if (look().digest !== shown.digest) throw stalePreview();
      const { summary, evidence } = await check(signal);
      return `${summary}\n${evidence}`;
    },
  };
}

export function verifies(): Action {
  const schema = v.object(itemChoice());
  return {
    description: t("Run one step's or criterion's check, and tick it if it passes"),
    fields: fieldsOf(schema),
    call(session, input) {
      const choice = parseInput(schema, input);
      return offerCheck(session, choice, (signal) => verify(session, choice, signal));
    },
  };
}

export function finishes(): Action {
  return {
    description: t('Have a step checked, and complete the task if nothing is left'),
    fields: fieldsOf(doneInput()),
    call(session, input) {
      const { id, step: given, notes } = parseInput(doneInput(), input);
      const step = stepToFinish(new Catalog(session.root), id, given).number;
      return offerCheck(session, { id, step }, (signal) => finishStep(session, { id, step, notes }, signal));
    },
  };
}

export function transcribes(): Action {
  const query = defineQuery({
    describe: () => t('Print what the runner and the agent said on a task'),
    input: () => v.object({ id: taskReference() }),
    read(catalog, { id }) {
      const task = catalog.findTask(id);
      return new TranscriptReader(transcriptFile(catalog.projectOf(task).dir, task.dir)).readNew();
    },
  });
  return reads(query, (text) => text || t('Nothing was found.'));
}
