import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { doneInput, nextStep } from '../../operations/by-hand';
import { commentOnPlan } from '../../operations/comments';
import { parseInput } from '../../operations/operation';
import { addStep, cancelStep, deleteStep, editStep, orderSteps } from '../../operations/steps';
import { interruptSignal } from '../../runner/interrupt';
import { bindOperation } from '../bind';
import { addInput } from '../options';
import { globalsOf, sessionOf } from '../session';
import { printCheck } from '../terminal';

export function register(program: Command): void {
  const step = program.command('step').description(t("Edit a plan's steps, or work through them by hand"));
  const byNumber = { positionals: ['id', 'step'] };
  bindOperation(step.command('add'), addStep, { positionals: ['id', 'text'] });
  bindOperation(step.command('edit'), editStep, byNumber);
  bindOperation(step.command('cancel'), cancelStep, byNumber);
  bindOperation(step.command('delete'), deleteStep, byNumber);
  bindOperation(step.command('reorder'), orderSteps, { positionals: ['id', 'order'] });
  bindOperation(step.command('note'), commentOnPlan, { positionals: ['id', 'step', 'text'] });
  bindOperation(step.command('next'), nextStep, { positionals: ['id'] });

  const done = step.command('done').description(t('Have a step checked; a prose check is recorded as checked by you'));
  const collect = addInput(done, doneInput(), byNumber.positionals);
  done.action(async () => {
    const { finishStep } = await import('../../runner/step-done');
    printCheck(
      await finishStep(sessionOf(done), parseInput(doneInput(), collect()), interruptSignal()),
      globalsOf(done).json,
    );
  });
}
