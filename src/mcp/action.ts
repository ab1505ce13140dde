/** Makes a tool's action of a query or an operation. */
import { t } from '@vscode/l10n';
import { describeProblem } from '../model/problem';
import {
  ask,
  fieldsOf,
  isIdle,
  keptFromChat,
  perform,
  preview,
  type Field,
  type InputSchema,
  type Operation,
  type Query,
  type RawInput,
  type Session,
} from '../operations/operation';
import { describeOutcome } from '../operations/outcome-text';
import { Catalog } from '../store/catalog';

/** A write that has been previewed and not made. */
export interface Offer {
  summary: string;
  details: string[];
  apply(signal: AbortSignal): Promise<string>;
}

export interface Action {
  description: string;
  /** Those that a chat is told of. */
  fields: Field[];
  /** It changes nothing: it answers, or it offers a write. */
  call(session: Session, input: RawInput, catalog: Catalog): string | Offer | Promise<string | Offer>;
}

export function fieldsExcept(schema: InputSchema, hidden: readonly string[]): Field[] {
  return fieldsOf(schema).filter(({ key }) => !hidden.includes(key));
}

/** One item of a list to a line, so that a page ends between items. */
export function asJson(value: unknown): string {
  if (!Array.isArray(value)) return JSON.stringify(value);
  return value.map((item) => JSON.stringify(item)).join('\n') || t('Nothing was found.');
}

export function only<Item>(...keys: (keyof Item)[]): (items: Item[]) => string {
  return (items) => asJson(items.map((item) => Object.fromEntries(keys.map((key) => [key, item[key]]))));
}

export function reads<Result>(
  query: Query<InputSchema, Result | Promise<Result>>,
  show: (result: Result, catalog: Catalog) => string = asJson,
): Action {
  return {
    description: query.describe(),
    fields: fieldsOf(query.input()),
    async call(session, input, current) {
      await query.prepare?.(session);
      const catalog = query.prepare ? new Catalog(session.root) : current;
      const result = await ask(query, catalog, input);
      const shown = show(result, catalog);
      const problems = Array.isArray(result) ? catalog.problemsBehindLists() : [];
      return [...problems.map(describeProblem), shown].join('\n');
    },
  };
}

export function writes(operation: Operation): Action {
  return {
    description: operation.describe(),
    fields: fieldsExcept(operation.input(), keptFromChat(operation)),
    async call(session, input, catalog) {
      const shown = await preview(operation, session, input, catalog);
      const [, ...details] = describeOutcome(shown, session.root);
      if (isIdle(shown)) return [shown.summary, ...details, t('Nothing to change.')].join('\n');
      return {
        summary: shown.summary,
        details,
        async apply() {
          const done = await perform(operation, session, { ...input, ...shown.pinned }, shown);
          return [done.summary, ...(done.details ?? []), t('Done.')].join('\n');
        },
      };
    },
  };
}

/** For an action whose name and fields say it all. */
export function plain(action: Action): Action {
  return { ...action, description: '' };
}
