import { t } from '@vscode/l10n';
import { createScanner, parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import * as v from 'valibot';
import { errorAt, type Fault } from '../model/problem';
import { visible } from '../model/text';
import { addEntry, removeEntry, replaceValue, valueAt, withoutShadowed } from './json-entries';
import { findMergeConflict, lineAtOffset, withoutBom } from './lines';

export type Parsed<Value> = { value: Value; fault?: undefined } | { value?: undefined; fault: Fault };

const MAX_DEPTH = 100;
const MAX_QUOTED = 20;

/** Reads JSON as people write it, comments and trailing commas included. An empty file is an empty object. */
export function parseJson<Value>(text: string, schema: v.GenericSchema<unknown, Value>): Parsed<Value> {
  const body = withoutBom(text);
  const tooDeep = findExcessDepth(body);
  if (tooDeep) return { fault: tooDeep };
  const errors: ParseError[] = [];
  const data = dataIn(body, errors) ?? {};
  if (errors[0]) return { fault: findMergeConflict(body) ?? describeSyntax(body, errors[0]) };
  if (Array.isArray(data) && schema.type === 'object')
    return { fault: errorAt(1, t('This file must hold a JSON object.')) };
  const misspelt = findMisspeltKey(body, data, schema);
  if (misspelt) return { fault: misspelt };
  let result = v.safeParse(schema, data);
  if (result.issues?.every(respell)) {
    const retried = v.safeParse(schema, data);
    if (retried.success) result = retried;
  }
  if (result.success) return { value: result.output };
  const [issue] = result.issues;
  const message = [v.getDotPath(issue), issue.message].filter(Boolean).join(': ');
  return { fault: errorAt(lineOfKey(body, issue.path?.at(-1)?.key), message) };
}

/** Nearly every file is strict JSON, which Node reads ten times sooner. */
function dataIn(body: string, errors: ParseError[]): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return parse(body, errors, { allowTrailingComma: true, allowEmptyContent: true });
  }
}

/** The parser and the editor both recurse. */
function findExcessDepth(body: string): Fault | undefined {
  if (body.split(/[[{]/, MAX_DEPTH + 2).length <= MAX_DEPTH + 1) return undefined;
  const scanner = createScanner(body, true);
  for (let depth = 0; scanner.getPosition() < body.length;) {
    scanner.scan();
    const first = body[scanner.getTokenOffset()];
    if (first === ']' || first === '}') depth = Math.max(depth - 1, 0);
    else if ((first === '[' || first === '{') && ++depth > MAX_DEPTH)
      return errorAt(scanner.getTokenStartLine() + 1, t('This is nested more than {0} levels deep.', MAX_DEPTH));
  }
  return undefined;
}

function describeSyntax(body: string, { error, offset, length }: ParseError): Fault {
  const kind = printParseErrorCode(error);
  // A curly quote or a full-width comma is hard to see for oneself.
  const symbol =
    kind === 'InvalidSymbol' ? `: ${visible(body.slice(offset, offset + Math.min(length, MAX_QUOTED)))}` : '';
  return errorAt(lineAtOffset(body, offset), t('This is not valid JSON ({0}).', kind + symbol));
}

/** Keys that we do not know are passed over, which must not happen to `"Sandbox"` or `"stop-gate"`. */
function findMisspeltKey(body: string, data: unknown, schema: v.GenericSchema<unknown, unknown>): Fault | undefined {
  if (!('entries' in schema) || typeof data !== 'object' || data === null) return undefined;
  const known = schema.entries as object;
  const bare = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, '');
  for (const key of Object.keys(data).filter((given) => !(given in known))) {
    const meant = Object.keys(known).find((name) => bare(name) === bare(key) && !(name in data));
    if (meant) return errorAt(lineOfKey(body, key), t('Write "{0}" as "{1}".', key, meant));
  }
  return undefined;
}

/** Puts a word such as `"Executor "` in its plain form. False for any other kind of issue. */
function respell({ type, input, path }: v.BaseIssue<unknown>): boolean {
  const place = path?.at(-1);
  if ((type !== 'picklist' && type !== 'union') || typeof input !== 'string' || place?.type !== 'object') return false;
  place.input[place.key] = input.normalize('NFKC').trim().toLowerCase();
  return true;
}

function lineOfKey(body: string, key: unknown): number {
  return lineAtOffset(body, Math.max(body.indexOf(JSON.stringify(key ?? '')), 0));
}

/** Sets one value, or removes it when undefined, and keeps the rest of the text. */
export function editJson(text: string | undefined, path: string[], value: unknown): string {
  const given = text ?? '';
  const hasValue = valueAt(given, []) !== undefined;
  const body = withoutShadowed(hasValue ? given : `${given}${/[^\n\uFEFF]$/.test(given) ? '\n' : ''}{}\n`, path);
  if (value === undefined) return removeEntry(body, path);
  for (const [depth, key] of path.entries()) {
    const parent = path.slice(0, depth);
    const found = valueAt(body, parent);
    const rest = path.slice(depth + 1).reduceRight<unknown>((inner, name) => ({ [name]: inner }), value);
    if (typeof found !== 'object' || found === null || Array.isArray(found))
      return replaceValue(body, parent, { [key]: rest });
    if (!Object.hasOwn(found, key)) return addEntry(body, parent, key, rest);
  }
  return replaceValue(body, path, value);
}

export const FORMAT_VERSION = 1;

/** The `version` key of our own formats. A later one is refused, so that an older release never damages it. */
export function formatVersion(): v.GenericSchema<number | undefined, number> {
  const message = ({ input }: v.LiteralIssue): string =>
    typeof input === 'number' && input > FORMAT_VERSION
      ? t('This file is from a later version of Plan Manager. Please update.')
      : t('It must be the number {0}.', FORMAT_VERSION);
  return v.optional(v.literal(FORMAT_VERSION, message), FORMAT_VERSION);
}

/** For the files that only we write. */
export function formatRecord(record: object): string {
  return `${JSON.stringify({ version: FORMAT_VERSION, ...record }, null, 2)}\n`;
}
