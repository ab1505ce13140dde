/** Makes a command of a query or an operation. */
import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { describeProblem } from '../model/problem';
import {
  ask,
  commandLinesOf,
  isIdle,
  perform,
  preview,
  type InputSchema,
  type Operation,
  type Outcome,
  type Query,
  type RawInput,
  type Session,
} from '../operations/operation';
import { Catalog } from '../store/catalog';
import { addInput } from './options';
import { globalsOf, sessionOf } from './session';
import { confirm, isInteractive, print, printAside, printJson } from './terminal';

export interface QueryBinding<Result> {
  positionals?: string[];
  session?: (command: Command) => Session;
  show: (result: Result, catalog: Catalog) => string;
  /** Whether the exit code should be 1. */
  fails?: (result: Result) => boolean;
}

export function bindQuery<Result>(
  command: Command,
  query: Query<InputSchema, Result | Promise<Result>>,
  binding: QueryBinding<Result>,
): void {
  const collect = addInput(command.description(query.describe()), query.input(), binding.positionals);
  command.action(async () => {
    const session = (binding.session ?? sessionOf)(command);
    await query.prepare?.(session);
    const catalog = Catalog.toShow(session.root);
    const result = await ask(query, catalog, collect());
    if (globalsOf(command).json) printJson(result);
    else print(binding.show(result, catalog));
    if (Array.isArray(result))
      for (const problem of catalog.problemsBehindLists()) printAside(describeProblem(problem));
    if (binding.fails?.(result)) process.exitCode = 1;
  });
}

export interface Binding {
  positionals?: string[];
  session?: (command: Command) => Session;
  /** On a terminal, asks for whatever the input still lacks. */
  complete?: (session: Session, input: RawInput) => Promise<RawInput>;
}

/** A write shows its preview. On a terminal it then asks, and `--apply` skips the question. */
export function bindOperation(
  command: Command,
  operation: Operation<InputSchema, object>,
  binding: Binding = {},
): void {
  const collect = addInput(command.description(operation.describe()), operation.input(), binding.positionals);
  addApply(command).action(async () => {
    const session = (binding.session ?? sessionOf)(command);
    const isAsked = mayAsk(command) && !command.getOptionValue('apply');
    const input = isAsked && binding.complete ? await binding.complete(session, collect()) : collect();
    await offer(command, operation, session, input);
  });
}

export function addApply(command: Command): Command {
  return command.option('--apply', t('Write without asking'));
}

export function mayAsk(command: Command): boolean {
  return !globalsOf(command).json && isInteractive();
}

export async function offer(
  command: Command,
  operation: Operation<InputSchema, object>,
  session: Session,
  input: RawInput,
): Promise<void> {
  const { json } = globalsOf(command);
  if (command.getOptionValue('apply')) {
    const outcome = await perform(operation, session, input);
    if (json) printJson({ ...outcome.result, applied: true });
    else print([...(await describeOutcome(outcome, session)), doneOrNothing(outcome)].join('\n'));
    return;
  }
  await operation.prepare?.(session);
  const shown = await preview(operation, session, input);
  if (json) {
    const changes = shown.isPrivate ? shown.changes.map(({ kind, path }) => ({ kind, path })) : shown.changes;
    printJson({ ...shown.result, applied: false, changes, commands: commandLinesOf(shown) });
    return;
  }
  print((await describeOutcome(shown, session)).join('\n'));
  if (isIdle(shown)) print(doneOrNothing(shown));
  else if (!mayAsk(command)) print(t('This was a preview. Add --apply to write it.'));
  else if (await confirm(t('Go ahead?')))
    print(doneOrNothing(await perform(operation, session, { ...input, ...shown.pinned })));
  else print(t('Nothing was written.'));
}

async function describeOutcome(outcome: Outcome<unknown>, { root }: Session): Promise<string[]> {
  return (await import('../operations/outcome-text')).describeOutcome(outcome, root);
}

function doneOrNothing(outcome: Outcome<unknown>): string {
  return isIdle(outcome) ? t('Nothing to change.') : t('Done.');
}
