import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import * as v from 'valibot';
import { shownFrom } from '../../model/paths';
import { describePoolUsage, doctor, type Diagnosis } from '../../operations/doctor';
import { line } from '../../operations/inputs';
import { parseInput } from '../../operations/operation';
import {
  panelFilters,
  removePanel,
  savePanel,
  scriptArguments,
  scriptInput,
  writeDocmap,
} from '../../operations/panels/operations';
import type { PanelRequest } from '../../operations/panels/panel';
import { panelAt } from '../../operations/panels/registry';
import { requestOf } from '../../operations/panels/saved';
import { search, type Hit } from '../../operations/search';
import { renumberTasks } from '../../operations/task-placement';
import { Catalog } from '../../store/catalog';
import { realPath } from '../../store/disk';
import { bindOperation, bindQuery } from '../bind';
import { addInput } from '../options';
import { sessionOf } from '../session';
import { showPanel } from '../show-panel';

export function register(program: Command): void {
  const panel = program.command('panel').description(t('Show a panel, or save one'));
  bindShow(panel.command('show', { isDefault: true }).aliases(['run', 'generate']));
  bindOperation(panel.command('add'), savePanel, { positionals: ['name', 'panel'] });
  bindOperation(panel.command('remove'), removePanel, { positionals: ['name'] });
  bindOperation(program.command('docmap'), writeDocmap);
  bindQuery(program.command('search'), search, { positionals: ['text'], show: showHits });

  const doctorCommand = program.command('doctor').description(doctor.describe());
  bindQuery(doctorCommand.command('check', { isDefault: true }), doctor, {
    show: showDiagnosis,
    fails: ({ problems }) => problems.length > 0,
  });
  bindOperation(doctorCommand.command('renumber'), renumberTasks, { positionals: ['id'] });
}

function bindShow(command: Command): void {
  const schema = v.object({
    name: v.optional(line(t('A panel, project or task; by default, the one for the current folder'))),
    ...panelFilters(),
    ...scriptInput(),
  });
  const collect = addInput(command.description(t('Show a panel as Markdown. "panel panels" lists them')), schema, [
    'name',
    'target',
  ]);
  command.action(async () => {
    const { name, script, args, title, ...filters } = parseInput(schema, collect());
    const request =
      script === undefined ? requestFor(command, name) : requestOf({ script, args: scriptArguments(args) });
    await showPanel(command, { ...request, ...filters }, title);
  });
}

function requestFor(command: Command, name: string | undefined): PanelRequest {
  if (name === undefined) return panelAt(new Catalog(sessionOf(command).root), realPath(process.cwd()));
  return { name: name === 'list' ? 'panels' : name };
}

function showHits(hits: Hit[], { root }: Catalog): string {
  const lines = hits.flatMap((hit) => [
    `${hit.id} ${hit.title}`,
    `  ${shownFrom(root, hit.file)}:${hit.line}: ${hit.excerpt}`,
  ]);
  return lines.join('\n') || t('Nothing was found.');
}

function showDiagnosis({ problems, agent, sandbox, hooks, worktrees }: Diagnosis, { root }: Catalog): string {
  return [
    `${t('Agent')}: ${agent}`,
    `${t('Sandbox')}: ${sandbox}`,
    `${t('Worktrees')}: ${describePoolUsage(worktrees).join('\n  ')}`,
    ...hooks.filter(({ answered }) => answered).map(({ message }) => message),
    ...problems.map(({ file, line: at, message }) =>
      file === undefined ? message : `${shownFrom(root, file)}:${at ?? 1}: ${message}`,
    ),
    ...(problems.length === 0 ? [t('No problem was found.')] : []),
    ...(problems.some(({ kind }) => kind === 'duplicate-id') ? [t('Try: {0}', 'plan-manager doctor renumber')] : []),
  ].join('\n');
}
