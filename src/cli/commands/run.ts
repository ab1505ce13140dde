import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { roleLabel } from '../../model/roles';
import { ask, parseInput, perform, type InputSchema, type Operation, type RawInput } from '../../operations/operation';
import { ORPHAN_FATES, orphansOf, readRole, stopRuns, switchRole } from '../../operations/run-control';
import { runInput } from '../../operations/run-input';
import { answerRequest, leaveNote } from '../../operations/steering';
import { takeOver } from '../../review/opening';
import { Catalog } from '../../store/catalog';
import { bindOperation } from '../bind';
import { addInput } from '../options';
import { bindPreflight, bindRun, bindTranscript, runHere } from '../running';
import { globalsOf, sessionOf } from '../session';
import { choose, isInteractive, print, printJson } from '../terminal';

export function register(program: Command): void {
  bindRole(program.command('role'));
  bindRun(program.command('run').description(t('Carry out approved plans; by default, the first in the queue')), false);
  bindRun(program.command('resume').description(t('Go on with the tasks that are in progress')), true);
  bindPreflight(
    program.command('preflight').description(t('Show what a run would use, cost and risk, without starting it')),
  );
  bindTranscript(program.command('transcript'));
  bindOperation(program.command('note'), leaveNote, { positionals: ['id', 'text'] });
  bindOperation(program.command('answer'), answerRequest, { positionals: ['id', 'text'] });
  bindOperation(program.command('take-over'), takeOver, { positionals: ['id'] });
  const stop = program.command('stop').description(stopRuns.describe());
  const collect = addInput(stop, stopRuns.input(), ['id']);
  stop.action(() => act(stop, stopRuns, collect()).then(() => undefined));
}

function bindRole(command: Command): void {
  const collect = addInput(command.description(switchRole.describe()), switchRole.input(), ['role']);
  command.action(async () => {
    const input = collect();
    const catalog = new Catalog(sessionOf(command).root);
    if (input.role === undefined) {
      const current = ask(readRole, catalog, {});
      if (globalsOf(command).json) printJson(current);
      else print(t('Role: {0}', roleLabel(current.role)));
      return;
    }
    const orphans = input.role === 'executor' && isInteractive() && !globalsOf(command).json ? orphansOf(catalog) : [];
    if (orphans.length > 0) {
      input.orphans ??= await choose(
        t('Left unfinished: {0}', orphans.map((task) => task.id).join(', ')),
        ORPHAN_FATES,
      );
    }
    const { resume } = await act(command, switchRole, input);
    if (resume) await runHere(command, { ...parseInput(runInput(), {}), onlyResume: true });
  });
}

async function act<Result>(
  command: Command,
  operation: Operation<InputSchema, Result>,
  input: RawInput,
): Promise<Result> {
  const { summary, details = [], result } = await perform(operation, sessionOf(command), input);
  if (globalsOf(command).json) printJson(result);
  else print([summary, ...details].join('\n'));
  return result;
}
