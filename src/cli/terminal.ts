import { t } from '@vscode/l10n';
import { createInterface } from 'node:readline/promises';
import { isatty } from 'node:tty';
import { errorCode, messageOf, Refusal, type Remedy } from '../model/problem';
import { visible } from '../model/text';

const ITEMS_A_WRITE = 50;

export function localeOfTerminal(): string {
  return process.env.LC_ALL || process.env.LC_MESSAGES || process.env.LANG || 'en';
}

/** Users' text never reaches the terminal as an escape sequence. */
export function print(text: string): void {
  process.stdout.write(`${visible(text)}\n`);
}

export function printJson(value: unknown): void {
  if (!Array.isArray(value) || value.length === 0) {
    process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
    return;
  }
  // In pieces, since a long list as one string takes twice the time and memory.
  for (let from = 0; from < value.length; from += ITEMS_A_WRITE) {
    const items = JSON.stringify(value.slice(from, from + ITEMS_A_WRITE), null, 2).slice('['.length, -'\n]'.length);
    process.stdout.write(`${from === 0 ? '[' : ','}${items}`);
  }
  process.stdout.write('\n]\n');
}

/** A check that failed is also a failing exit code. */
export function printCheck(
  result: { passed: boolean; evidence: string; summary: string },
  json: boolean | undefined,
): void {
  if (json) printJson(result);
  else print(`${result.evidence}\n${result.summary}`);
  process.exitCode = result.passed ? 0 : 1;
}

export function printError(error: unknown): void {
  const isExpected = error instanceof Refusal || errorCode(error) !== undefined;
  const text = !isExpected && error instanceof Error ? (error.stack ?? error.message) : messageOf(error);
  const hint = error instanceof Refusal && error.remedy ? hintFor(error.remedy) : undefined;
  printAside([`plan-manager: ${text}`, hint].filter(Boolean).join('\n'));
}

export function printAside(text: string): void {
  process.stderr.write(`${visible(text)}\n`);
}

function hintFor(remedy: Remedy): string {
  switch (remedy) {
    case 'switch-to-executor':
      return t('Try: {0}', 'plan-manager role executor');
    case 'switch-to-strategist':
      return t('Try: {0}', 'plan-manager role strategist');
    case 'approve':
      return t('Try: {0}', 'plan-manager plan approve ID');
    case 'choose-agent':
      return t('Try: {0}', 'plan-manager agent NAME');
    case 'set-owner':
      return t('Try: {0}', 'plan-manager config set github.owner NAME');
    case 'set-up':
      return t('Try: {0}', 'plan-manager init');
    case 'consent':
      return t('To give it, add {0}.', '--allow-unsandboxed');
    case 'force':
      return t('To do it anyway, add {0}.', '--force');
  }
}

export function isInteractive(): boolean {
  return isatty(0) && isatty(1);
}

export async function answerTo(question: string): Promise<string> {
  const reader = createInterface(process.stdin, process.stdout);
  try {
    return (await reader.question(`${visible(question)} `)).trim();
  } finally {
    reader.close();
  }
}

export async function confirm(question: string): Promise<boolean> {
  return /^(y(es)?|是)$/i.test(await answerTo(`${question} [y/N]`));
}

/** The start of an option is enough. Anything else chooses none. */
export async function choose(question: string, options: readonly string[]): Promise<string | undefined> {
  const answer = await answerTo(`${question} [${options.join('/')}]`);
  return options.find((option) => answer !== '' && option.startsWith(answer.toLowerCase()));
}
