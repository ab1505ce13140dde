import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { actorOfThisProcess } from '../operations/operation';
import { inspectPlan, type Inspection } from '../operations/plan-inspection';
import { bindQuery } from './bind';
import { record, table } from './table';

export function bindInspect(command: Command): void {
  bindQuery(command, inspectPlan, {
    positionals: ['file'],
    session: () => ({ root: process.cwd(), actor: actorOfThisProcess() }),
    show: showInspection,
  });
}

function showInspection({ title, goal, nextStep, state, phases, checkboxes, errors, outline }: Inspection): string {
  const rows = outline.map((phase) => [
    phase.position === phases.current?.position ? '→' : '',
    String(phase.position),
    phase.status,
    phase.checkboxes.total === 0 ? '' : `${phase.checkboxes.done}/${phase.checkboxes.total}`,
    phase.title,
  ]);
  const facts = record([
    [t('Title'), title],
    [t('Goal'), goal],
    [t('Next step'), nextStep],
    [t('Checkboxes'), checkboxes.total === 0 ? null : `${checkboxes.done}/${checkboxes.total}`],
    [t('Errors logged'), errors.length || null],
  ]);
  const verdict =
    state === 'no-phases'
      ? t('No phases found.')
      : t('{0} of {1} phases are complete, by the word of the file.', phases.complete, phases.total);
  return [facts, table(rows), verdict].filter(Boolean).join('\n\n');
}
