/** The kinds of value that operations take. Each carries its description, which front ends show as help. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { normalStatus } from '../formats/fields';
import { splitLines } from '../formats/lines';
import { PRIORITIES } from '../model/task';
import { readDate } from '../model/time';

export type Input<From, To = From> = v.GenericSchema<From, To>;
export type Optional<Fields> = { [Key in keyof Fields]: v.OptionalSchema<Input<Fields[Key]>, undefined> };
export type Flags<Names extends string> = Record<Names, ReturnType<typeof flag>>;

// Anything that another program might take for the end of a line, or a terminal for a command.
const BREAKS_A_LINE = /(?![\t])[\p{Cc}\u2028\u2029]/u;

export function line(description: string): Input<string> {
  return v.pipe(
    v.string(),
    v.trim(),
    v.nonEmpty(t('It must not be empty.')),
    v.check((value) => !BREAKS_A_LINE.test(value), t('It must be one line, with no control characters.')),
    v.description(description),
  );
}

export function text(description: string): Input<string> {
  return v.pipe(
    v.string(),
    v.transform((value) =>
      splitLines(value.replace(/[\u2028\u2029\u0085\v\f]/g, '\n'))
        .join('\n')
        .trimEnd(),
    ),
    v.check((value) => !BREAKS_A_LINE.test(value.replaceAll('\n', '')), t('It must have no control characters.')),
    v.description(description),
  );
}

export function someText(description: string): Input<string> {
  return v.pipe(text(description), v.nonEmpty(t('It must not be empty.')));
}

export function flag(description: string): v.OptionalSchema<Input<boolean>, false> {
  return v.optional(v.pipe(v.boolean(), v.description(description)), false);
}

export function count(description: string, least = 0): Input<number> {
  const message = t('It must be a whole number, {0} or more.', least);
  return v.pipe(v.number(message), v.safeInteger(message), v.minValue(least, message), v.description(description));
}

export function list(description: string): v.OptionalSchema<Input<string[]>, string[]> {
  return v.optional(v.pipe(v.array(line(description)), v.description(description)), []);
}

export function choice<Option extends string>(description: string, options: readonly Option[]): Input<string, Option> {
  return v.pipe(
    v.string(),
    v.transform((value) => options.find((option) => normalStatus(option) === normalStatus(value.trim())) ?? value),
    v.picklist(options, t('It must be one of: {0}.', options.join(', '))),
    v.description(`${description} (${options.join(', ')})`),
  );
}

export function priority(): Input<string> {
  return choice(t('Priority, most urgent first'), PRIORITIES);
}

/** Empty clears it. */
export function date(description: string): Input<string> {
  return v.pipe(
    v.string(),
    v.trim(),
    v.check((value) => value === '' || readDate(value) !== undefined, t('It must be a date like 2027-01-31.')),
    v.transform((value) => readDate(value) ?? ''),
    v.description(description),
  );
}

export function taskReference(): Input<string> {
  return line(t('The task: its id, project/id, title or folder'));
}

export function projectReference(): Input<string> {
  return line(t("The project's name"));
}
