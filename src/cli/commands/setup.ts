import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { setConfig } from '../../operations/config';
import { connectAgent, disconnectAgent } from '../../operations/connections/connect';
import { actorOfThisProcess, type Session } from '../../operations/operation';
import { chooseAgent, setUpRoot } from '../../operations/setup';
import { realPath } from '../../store/disk';
import { expandHome } from '../../store/home';
import { bindOperation } from '../bind';
import { globalsOf } from '../session';
import { showPanel } from '../show-panel';

/** Setting up is about this very folder, never about a root above it. It need not exist yet. */
function folderSession(command: Command): Session {
  return { root: realPath(expandHome(globalsOf(command).root ?? '.')), actor: actorOfThisProcess() };
}

export function register(program: Command): void {
  bindOperation(program.command('init'), setUpRoot, { session: folderSession });
  bindOperation(program.command('agent'), chooseAgent, { positionals: ['name'], session: folderSession });
  bindOperation(program.command('connect'), connectAgent, { positionals: ['agent'], session: folderSession });
  bindOperation(program.command('disconnect'), disconnectAgent, { positionals: ['agent'], session: folderSession });
  const config = program.command('config').description(t('Show or change the configuration'));
  config
    .command('show', { isDefault: true })
    .description(t('Configuration'))
    .action((_options, command: Command) => showPanel(command, { name: 'config' }));
  bindOperation(config.command('set'), setConfig, { positionals: ['key', 'value'], session: folderSession });
}
