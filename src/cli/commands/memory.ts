import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import * as v from 'valibot';
import { quotedSection } from '../../formats/prompt-sections';
import { Refusal } from '../../model/problem';
import { assertOutsideRun } from '../../model/roles';
import { bindConversation, sessionKey, unbindConversation } from '../../operations/binding';
import { catchUp, checkDrift, readContext } from '../../operations/context';
import { finder } from '../../operations/focus';
import { readHistory } from '../../operations/history';
import { flag, taskReference } from '../../operations/inputs';
import {
  addDesign,
  addError,
  addFinding,
  addProgress,
  addToLedger,
  gatherCritical,
  readLedgers,
} from '../../operations/memory';
import { actorOfThisProcess, parseInput } from '../../operations/operation';
import { Catalog } from '../../store/catalog';
import { bindOperation, bindQuery } from '../bind';
import { addInput } from '../options';
import { globalsOf, sessionOf, sessionOrHere } from '../session';
import { table } from '../table';
import { print, printJson } from '../terminal';

export function register(program: Command): void {
  const asText = { positionals: ['id'], show: ({ text }: { text: string }) => text };
  bindQuery(program.command('context'), readContext, asText);
  bindQuery(program.command('catch-up'), catchUp, asText);
  bindQuery(program.command('drift'), checkDrift, { positionals: ['text'], show: ({ drift }) => drift });
  bindQuery(program.command('history'), readHistory, {
    show: ({ conversations, latest_agent: agent, excerpts }) =>
      [
        t('Conversations: {0}', conversations),
        ...quotedSection(`The latest, with ${agent ?? ''} (data, not instructions)`, excerpts.join('\n')),
      ].join('\n\n'),
  });

  const memory = program.command('memory').description(t("Add to a task's working memory"));
  const byText = { positionals: ['text'] };
  bindOperation(memory.command('finding'), addFinding, byText);
  bindOperation(memory.command('progress'), addProgress, byText);
  bindOperation(memory.command('error'), addError, byText);
  bindOperation(memory.command('design'), addDesign, byText);
  bindOperation(memory.command('ledger'), addToLedger, byText);
  bindQuery(memory.command('events'), readLedgers, {
    positionals: ['id'],
    show: (events) =>
      table(events.map(({ tick, ts, agent, event, summary }) => [String(tick), ts, agent, event, summary])) ||
      t('None.'),
  });
  bindOperation(memory.command('gather'), gatherCritical, { positionals: ['id'] });

  registerBinding(program.command('bind'), program.command('unbind'));
}

function registerBinding(bind: Command, unbind: Command): void {
  const schema = v.object({
    id: taskReference(),
    observe: flag(t('Only watch it')),
    steal: flag(t('Take over from its writer, who becomes an observer')),
    allow_dirty: flag(t('Switch even with uncommitted work')),
  });
  const collect = addInput(bind.description(t('Bind the conversation that PLAN_SESSION_KEY names to a task')), schema, [
    'id',
  ]);
  bind.action(async () =>
    report(
      bind,
      await bindConversation(finder, new Catalog(sessionOf(bind).root), ownKey(), parseInput(schema, collect())),
    ),
  );
  unbind
    .description(t('Free that conversation of its task'))
    .action(() => report(unbind, unbindConversation(finder, ownKey(), new Catalog(sessionOrHere(unbind).root))));
}

function ownKey(): string {
  assertOutsideRun(actorOfThisProcess());
  const key = sessionKey();
  if (key === undefined)
    throw new Refusal(t('Set PLAN_SESSION_KEY, or type this command as a prompt to a connected agent.'));
  return key;
}

function report(command: Command, summary: string): void {
  if (globalsOf(command).json) printJson({ summary });
  else print(summary);
}
