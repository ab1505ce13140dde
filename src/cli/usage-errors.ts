import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { MissingInput, Refusal } from '../model/problem';
import { printAside } from './terminal';

/** Commander has no translations, so those of its messages that our commands can give are known by their English. */
const MESSAGES: [RegExp, (name: string) => string][] = [
  [/^error: unknown command '(.*)'$/, (name) => `plan-manager: ${t('There is no command "{0}".', name)}`],
  [/^error: unknown option '(.*)'$/, (name) => `plan-manager: ${t('There is no option "{0}".', name)}`],
  [/^error: option '(\S+) .*' argument missing$/, (name) => `plan-manager: ${t('{0} needs a value.', name)}`],
  [/^error: too many arguments/, () => `plan-manager: ${t('Too many arguments. Put quotes around text with spaces.')}`],
  [/^\(Did you mean (?:one of )?(.*)\?\)$/, (names) => t('Try: {0}', names)],
];

export function printUsageError(text: string): void {
  for (const line of text.trimEnd().split('\n')) {
    const [pattern, reword] = MESSAGES.find(([known]) => known.test(line)) ?? [];
    printAside(reword?.(pattern?.exec(line)?.[1] ?? '') ?? line);
  }
}

/** The help shows a positional field as an argument, so its absence must not be reported as that of an option. */
export function inTermsOf(command: Command, error: unknown): unknown {
  if (!(error instanceof MissingInput)) return error;
  if (!command.registeredArguments.some((argument) => argument.name() === error.field)) return error;
  return new Refusal(
    `${t('{0} is required.', error.field)}\n${t('Usage:')} ${command.createHelp().commandUsage(command)}`,
  );
}
