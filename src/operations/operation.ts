import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { waitUntilStopped, type LeaseKey } from '../execution/lease';
import { MissingInput, Refusal } from '../model/problem';
import { assertNotChat, assertOutsideRun, assertRole, type Actor, type Role } from '../model/roles';
import { outputOf, runTool, type ToolCall } from '../platform/tool';
import { Catalog } from '../store/catalog';
import { ChangeSet, type Change } from '../store/change-set';
import type { Buffers } from '../store/files';

/** Who is asking, and about which root. */
export interface Session {
  root: string;
  actor: Actor;
  buffers?: Buffers;
}

export interface Context {
  catalog: Catalog;
  changes: ChangeSet;
  now: Date;
  actor: Actor;
  buffers?: Buffers | undefined;
}

export type InputSchema = v.ObjectSchema<v.ObjectEntries, undefined>;

/** Both members are functions, so that their text is translated once the language is known. */
interface Described<Schema extends InputSchema> {
  describe(): string;
  input(): Schema;
  /** Brings stored records up to date, outside the lock, before a front end reads, previews or performs. */
  prepare?(session: Session): Promise<void>;
}

/** Something a user can ask. */
export interface Query<Schema extends InputSchema = InputSchema, Result = unknown> extends Described<Schema> {
  read(catalog: Catalog, input: v.InferOutput<Schema>): Result;
}

/** Something to do, outside the lock, once the changes are written. */
export interface Effect {
  /** What the preview shows of it, if it runs another program. */
  command?: string[];
  run(): Promise<unknown>;
}

export function toolEffect(call: ToolCall): Effect {
  return {
    command: call.command,
    run: () => runTool(call).then(outputOf),
  };
}

export function commandLinesOf({ effects = [] }: Proposal<unknown>): string[] {
  return effects.flatMap(({ command }) => (command ? [`$ ${command.join(' ')}`] : []));
}

export interface Proposal<Result> {
  /** What it does, in one line. */
  summary: string;
  /** What a person must see before saying yes. */
  details?: string[];
  effects?: Effect[];
  /** The files that it changes may hold secrets, so a preview names them and shows none of their text. */
  isPrivate?: boolean;
  /** The leases whose runs it asks to stop. It is done once they are released. */
  stopping?: LeaseKey[];
  /** Input that ties the write to what the preview showed. */
  pinned?: Record<string, unknown>;
  result: Result;
}

/** Something a user can do. `propose` only collects changes: a preview shows them, and `perform` commits them. */
export interface Operation<Schema extends InputSchema = InputSchema, Result = unknown> extends Described<Schema> {
  role?: Role;
  /** A chat may do only what is opened to it here, and may not give the fields in `except`. */
  chat?: true | { except: string[] };
  propose(context: Context, input: v.InferOutput<Schema>): Proposal<Result> | Promise<Proposal<Result>>;
}

export type InputOf<Action extends Described<InputSchema>> = v.InferInput<ReturnType<Action['input']>>;
export type Outcome<Result> = Proposal<Result> & { changes: Change[]; at: Date };

export function isIdle({ changes, effects }: Outcome<unknown>): boolean {
  return changes.length === 0 && !effects?.length;
}

export function defineQuery<Schema extends InputSchema, Result>(query: Query<Schema, Result>): Query<Schema, Result> {
  return query;
}

export function defineOperation<Schema extends InputSchema, Result>(
  operation: Operation<Schema, Result>,
): Operation<Schema, Result> {
  return operation;
}

export function ask<Schema extends InputSchema, Result>(
  query: Query<Schema, Result>,
  catalog: Catalog,
  input: v.InferInput<Schema>,
): Result {
  return query.read(catalog, parseInput(query.input(), input));
}

export function preview<Schema extends InputSchema, Result>(
  operation: Operation<Schema, Result>,
  session: Session,
  input: v.InferInput<Schema>,
  catalog = new Catalog(session.root, session.buffers),
): Promise<Outcome<Result>> {
  return propose(operation, trialOn(catalog, session.actor), parseInput(operation.input(), input));
}

/** For changes that are only looked at, and never committed. */
export function trialOn(catalog: Catalog, actor: Actor, now = new Date()): Context {
  return { catalog, changes: new ChangeSet(catalog.files), now, actor };
}

/** Given the preview that was `shown`, it writes only if the changes are still those. */
export async function perform<Schema extends InputSchema, Result>(
  operation: Operation<Schema, Result>,
  session: Session,
  input: v.InferInput<Schema>,
  shown?: Outcome<Result>,
): Promise<Outcome<Result>> {
  const parsed = parseInput(operation.input(), input);
  await operation.prepare?.(session);
  const outcome = await change(session, async (context) => {
    // Changes hold dates and times, so they are compared as of the preview's moment.
    if (shown)
      assertAsShown(await propose(operation, trialOn(context.catalog, context.actor, shown.at), parsed), shown);
    return propose(operation, context, parsed);
  });
  await waitUntilStopped(outcome.stopping ?? []);
  for (const effect of outcome.effects ?? []) await effect.run();
  return outcome;
}

function assertAsShown(current: Outcome<unknown>, shown: Outcome<unknown>): void {
  const essenceOf = (outcome: Outcome<unknown>): string =>
    JSON.stringify([outcome.summary, outcome.pinned, outcome.changes, commandLinesOf(outcome)]);
  if (essenceOf(current) !== essenceOf(shown)) throw stalePreview();
}

export function stalePreview(): Refusal {
  return new Refusal(t('Things changed after the preview, so nothing was done. Preview it again.'));
}

/** Decides and writes under lock. Nothing that a run starts may write, or its words would change state after all. */
export async function change<Result>(
  session: Session,
  decide: (context: Context) => Result | Promise<Result>,
): Promise<Result> {
  assertOutsideRun(session.actor);
  const { transact } = await import('../store/transaction');
  return transact(session.root, session.buffers, (catalog, changes) =>
    decide({ catalog, changes, now: new Date(), actor: session.actor, buffers: session.buffers }),
  );
}

async function propose<Schema extends InputSchema, Result>(
  operation: Operation<Schema, Result>,
  context: Context,
  input: v.InferOutput<Schema>,
): Promise<Outcome<Result>> {
  const kept = keptFromChat(operation);
  const given: Record<string, unknown> = input;
  if (!operation.chat || kept.some((key) => given[key] !== undefined && given[key] !== false))
    assertNotChat(context.actor);
  if (operation.role) assertRole(context.catalog.role, operation.role);
  return { ...(await operation.propose(context, input)), changes: context.changes.list(), at: context.now };
}

export function keptFromChat({ chat }: Pick<Operation, 'chat'>): string[] {
  return typeof chat === 'object' ? chat.except : [];
}

/** What a front end collected, before the schema has seen it. */
export type RawInput = Record<string, unknown>;

export function parseInput<Schema extends InputSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, input, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const field = v.getDotPath(issue) ?? '';
  throw issue.input === undefined ? new MissingInput(field) : new Refusal(`${field}: ${issue.message}`);
}

/** A run sets this variable for everything that it starts. */
export function actorOfThisProcess(): Actor {
  return process.env.PLAN_MANAGER_TASK_DIR ? 'agent' : 'person';
}

export interface Field {
  key: string;
  type: 'string' | 'number' | 'boolean' | 'array';
  description: string;
  isRequired: boolean;
  /** The values that it may take, where there are only a few. */
  options: string[] | undefined;
  /** Why a value would be refused, if it would. */
  objection(value: unknown): string | undefined;
}

/** An input schema as front ends need it, to build options and questions. */
export function fieldsOf(schema: InputSchema): Field[] {
  return Object.entries(schema.entries).map(([key, entry]) => {
    const inner = ('wrapped' in entry ? entry.wrapped : entry) as v.GenericSchema;
    const pipe = ('pipe' in inner ? inner.pipe : []) as { options?: string[] }[];
    return {
      key,
      isRequired: inner === entry,
      options: pipe.find((step) => step.options)?.options,
      type: inner.type as Field['type'],
      description: v.getDescription(inner) ?? '',
      objection: (value) => v.safeParse(inner, value).issues?.[0].message,
    };
  });
}
