import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { languageFor, useLanguage } from '../../store/language';
import { sessionIfAny } from '../session';
import { localeOfTerminal } from '../terminal';

export function register(program: Command): void {
  const command = program
    .command('mcp')
    .description(t('Serve this root to a chat, as an MCP server on stdin and stdout'))
    .option('--locale <text>', t("The locale to go by, in place of the terminal's"));
  command.action(async ({ locale = localeOfTerminal() }: { locale?: string }) => {
    const language = languageFor(locale);
    useLanguage(language);
    // eslint-disable-next-line no-restricted-syntax -- The package has one `bin`, so that front end starts from here.
    const { serve, serveNothing } = await import('../../mcp/server');
    const session = sessionIfAny(command);
    if (session) serve(session, language);
    else serveNothing();
  });
}
