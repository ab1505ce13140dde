import { t } from '@vscode/l10n';
import { Command } from 'commander';
import { version } from '../../package.json';
import { errorCode } from '../model/problem';
import { languageFor, useLanguage } from '../store/language';
import { localeOfTerminal, printError } from './terminal';
import { inTermsOf, printUsageError } from './usage-errors';

export interface CommandModule {
  register(program: Command): void;
}

function helpTitles(): Record<string, string> {
  return {
    'Usage:': t('Usage:'),
    'Arguments:': t('Arguments:'),
    'Options:': t('Options:'),
    'Global Options:': t('Global Options:'),
    'Commands:': t('Commands:'),
  };
}

async function parseAndRun(modules: (() => Promise<CommandModule>)[]): Promise<void> {
  useLanguage(languageFor(localeOfTerminal()));
  const program = new Command('plan-manager')
    .description(t('Approve a plan, let an agent carry it out, and accept only what is checked.'))
    .version(version, '-V, --version', t('Show the version'))
    .helpOption('-h, --help', t('Show help'))
    .helpCommand(false)
    .configureOutput({ outputError: printUsageError })
    .option('--root <dir>', t('The root to work on; by default, the one that holds the current folder'))
    .option('--json', t('Print JSON'))
    .configureHelp({ showGlobalOptions: true, styleTitle: (title) => helpTitles()[title] ?? title });
  for (const load of modules) (await load()).register(program);
  // `help` is the name of a panel.
  for (const command of program.commands) command.helpCommand(false);
  let chosen = program;
  program.hook('preAction', (_, command) => {
    chosen = command;
  });
  await program.parseAsync(process.argv.slice(2), { from: 'user' }).catch((error: unknown) => {
    throw inTermsOf(chosen, error);
  });
}

export function runCommandLine(modules: (() => Promise<CommandModule>)[]): void {
  // A reader such as `head` may leave early. A run must go on regardless.
  process.stdout.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE' && errorCode(error) !== 'EIO') throw error;
  });
  parseAndRun(modules).catch((error: unknown) => {
    printError(error);
    process.exitCode = 1;
  });
}
