import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import * as v from 'valibot';
import { Refusal } from '../../model/problem';
import { createDelegate, DELEGATE_MOVES, laneChoice, listDelegates, promoteDelegate } from '../../operations/delegates';
import { flag } from '../../operations/inputs';
import { parseInput } from '../../operations/operation';
import { resultFileOf } from '../../store/memory';
import { bindOperation, bindQuery } from '../bind';
import { terminalDialogue } from '../dialogue';
import { addInput } from '../options';
import { globalsOf, sessionOf } from '../session';
import { table } from '../table';
import { print, printJson } from '../terminal';

export function register(program: Command): void {
  const delegate = program
    .command('delegate')
    .description(t('Hand bounded questions to others, each in a lane of its own'));
  const byName = { positionals: ['name'] };
  bindQuery(delegate.command('list'), listDelegates, {
    positionals: ['id'],
    show: (lanes) => table(lanes.map(({ id, kind, status, title }) => [id, kind, status, title])) || t('None.'),
  });
  bindOperation(delegate.command('create').alias('prepare'), createDelegate, { positionals: ['question'] });
  for (const [name, move] of Object.entries(DELEGATE_MOVES)) bindOperation(delegate.command(name), move, byName);
  bindOperation(delegate.command('promote'), promoteDelegate, byName);

  const run = delegate.command('run').description(t("Have the agent answer a delegate's brief"));
  const schema = v.object({
    ...laneChoice(),
    name: v.optional(laneChoice().name),
    all: flag(t('Run every pending delegate, one after another')),
    wait: flag(t('Wait out a usage limit')),
  });
  const collect = addInput(run, schema, ['name']);
  run.action(async () => {
    const { all, ...request } = parseInput(schema, collect());
    if (all === (request.name !== undefined)) throw new Refusal(t('Name a delegate, or give --all.'));
    const { runDelegates } = await import('../../strategist/delegating');
    const { lanes, failures } = await runDelegates(sessionOf(run), request, terminalDialogue(run));
    if (globalsOf(run).json) printJson(all ? lanes : lanes[0]);
    else print(table(lanes.map(({ id, status, dir }) => [id, status, resultFileOf(dir)])));
    if (failures.length > 0) throw new Refusal(failures.join('\n'));
  });
}
