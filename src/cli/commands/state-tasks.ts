/** The subcommands of `planning` that only context-task-planning has. */
import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { describeProblem } from '../../model/problem';
import { clearSpec, detectSpec, linkSpec } from '../../operations/layouts/ctp-specs';
import { editStateList, recordVerification, setTaskGoal } from '../../operations/layouts/ctp-tasks';
import { fixTask, validateTask } from '../../operations/layouts/ctp-validation';
import { bindOperation, bindQuery } from '../bind';
import { table } from '../table';

export function registerStateTasks(planning: Command): void {
  planning.commandsGroup('context-task-planning:');
  const byId = { positionals: ['id'] };
  bindOperation(planning.command('goal'), setTaskGoal, { positionals: ['text'] });
  bindOperation(planning.command('entry'), editStateList, { positionals: ['list', 'text'] });
  bindOperation(planning.command('record'), recordVerification, { positionals: ['command', 'result'] });
  bindQuery(planning.command('validate'), validateTask, {
    ...byId,
    show: ({ id, problems }) =>
      problems.map((problem) => `${problem.severity === 'error' ? '✗' : '!'} ${describeProblem(problem)}`).join('\n') ||
      t('The files of {0} agree with its state.', id),
    fails: ({ valid }) => !valid,
  });
  bindOperation(planning.command('fix'), fixTask, byId);
  bindQuery(planning.command('spec'), detectSpec, {
    ...byId,
    show: ({ status, ref, candidates }) =>
      table([
        [status, ref ?? ''],
        ...candidates.filter((one) => one.ref !== ref).map((one) => [`  ${one.provider}`, one.ref]),
      ]),
  });
  bindOperation(planning.command('link'), linkSpec, { positionals: ['ref'] });
  bindOperation(planning.command('unlink'), clearSpec, byId);
}
