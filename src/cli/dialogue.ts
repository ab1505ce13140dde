import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import type { Question } from '../formats/replies';
import { visible } from '../model/text';
import { interruptSignal } from '../runner/interrupt';
import type { Dialogue } from '../strategist/conversation';
import { mayAsk } from './bind';
import { answerTo, isInteractive, print, printAside } from './terminal';

/** The agent's own words go to stderr, and only on a terminal, so that stdout holds just the result. */
export function terminalDialogue(command: Command): Dialogue {
  return {
    stop: interruptSignal(),
    onOutput: (text) => isInteractive() && process.stderr.write(visible(text.replaceAll('\r', ''))),
    onWarning: printAside,
    ask: mayAsk(command) ? askHere : undefined,
  };
}

async function askHere({ question, options }: Question): Promise<string> {
  print(['', question, ...options.map((option, at) => `  ${at + 1}. ${option}`)].join('\n'));
  return answerTo(t('Your answer (leave it empty to let the agent decide):'));
}
