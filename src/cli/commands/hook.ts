import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { createRequire } from 'node:module';
import { AGENT_PRESETS } from '../../formats/config-files';

export function register(program: Command): void {
  program
    .command('hook')
    .description(t("Answer an agent's hook event, given as JSON on stdin"))
    .argument('[agent]', AGENT_PRESETS.join(', '))
    .option('--status', t('Print a status line instead'))
    .allowUnknownOption()
    .allowExcessArguments()
    .action(() => {
      // The build puts every entry point in one folder. That one reads the arguments itself.
      createRequire(__filename)('./hook.js');
    });
}
