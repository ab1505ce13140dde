import { t } from '@vscode/l10n';
import { errorAt, warningAt, type Fault } from '../model/problem';
import { DEFAULT_PRIORITY, PRIORITIES } from '../model/task';
import { readDate } from '../model/time';
import { formatEntry, lineOfKey, withoutComment, writeEntry, type Values, type ValueStyle } from './key-values';
import { findMergeConflict } from './lines';

const SPELLINGS = new Map([
  ['done', 'completed'],
  ['complete', 'completed'],
  ['canceled', 'cancelled'],
]);

/** `In Progress`, `in-progress` and `IN_PROGRESS` are one word. */
export function normalStatus(written: string): string {
  const word = written.toLowerCase().replace(/[\s-]+/g, '_');
  return SPELLINGS.get(word) ?? word;
}

const MAY_NEED_TIDYING = /^["'~n]|#/;

/** Reads typed values from a file in the line grammar, collecting what is wrong with them. */
export class FieldReader {
  readonly faults: Fault[] = [];
  private readonly written: Values;

  constructor(
    private readonly source: string,
    readValues: (text: string) => Values,
  ) {
    this.written = readValues(source);
    const conflict = findMergeConflict(source);
    if (conflict) this.faults.push(conflict);
  }

  has(key: string): boolean {
    return this.written(key) !== undefined;
  }

  lineOf(key: string): number {
    return lineOfKey(this.source, key);
  }

  text(key: string): string {
    const value = this.written(key) ?? '';
    return typeof value === 'string' ? value : value.map((item) => `- ${item}`).join('\n');
  }

  word(key: string): string {
    const text = this.text(key);
    if (text === '' || !MAY_NEED_TIDYING.test(text)) return text;
    const word = withoutComment(text);
    return word === 'null' || word === '~' ? '' : unquoted(word);
  }

  status<Status extends string>(statuses: readonly Status[], whenBlank: Status): Status {
    const written = this.word('status');
    if ((statuses as readonly string[]).includes(written)) return written as Status;
    const status = written === '' ? whenBlank : statuses.find((known) => known === normalStatus(written));
    if (status) return status;
    const message = t('Unknown status "{0}". Use one of: {1}.', written, statuses.join(', '));
    this.faults.push(errorAt(this.lineOf('status'), message));
    return whenBlank;
  }

  priority(): string {
    const priority = this.word('priority').toUpperCase() || DEFAULT_PRIORITY;
    if (!(PRIORITIES as readonly string[]).includes(priority)) {
      this.warn(
        'priority',
        t('Unknown priority "{0}". Use P0 to P3; until then it sorts last.', this.word('priority')),
      );
    }
    return priority;
  }

  number(key: string): number | null {
    const word = this.word(key);
    if (word === '' || word === 'default') return null;
    const number = Number(word.normalize('NFKC'));
    if (Number.isFinite(number)) return number;
    this.warn(key, t('"{0}" is not a number, so {1} is ignored.', word, key));
    return null;
  }

  date(key: string): string {
    const word = this.word(key);
    const date = word === '' ? '' : readDate(word);
    if (date === undefined) this.warn(key, t('"{0}" is not a date that starts with its year, like 2027-01-31.', word));
    return date ?? word;
  }

  list(key: string): string[] {
    const value = this.written(key);
    if (value === undefined || value === '[]') return [];
    if (Array.isArray(value)) return value.filter(Boolean);
    return this.word(key)
      .replace(/^[[【]|[\]】]$/g, '')
      .split(/[,，、;；\n]|(?=\s)(?<=-\d+)\s+/)
      .map((item) => unquoted(item.trim().replace(/^[-*+]\s+/, '')))
      .filter((item) => !/^(none|n\/a|无|-)?$/i.test(item));
  }

  private warn(key: string, message: string): void {
    this.faults.push(warningAt(this.lineOf(key), message));
  }
}

function unquoted(word: string): string {
  return word.startsWith('"') || word.startsWith("'") ? word.replace(/^(["'])(.*)\1$/, '$2') : word;
}

type FieldValue = string | number | null | string[];

/** Every key of a format, in the order a new file has them. */
export type FieldStyles<Fields> = Record<keyof Fields & string, ValueStyle>;
type FieldValues<Fields> = Record<keyof Fields, FieldValue>;

function spell(value: FieldValue): string {
  return Array.isArray(value) ? `[${value.join(', ')}]` : String(value ?? '');
}

function keysOf<Fields>(styles: FieldStyles<Fields>): (keyof Fields & string)[] {
  return Object.keys(styles) as (keyof Fields & string)[];
}

export function formatFields<Fields extends FieldValues<Fields>>(styles: FieldStyles<Fields>, fields: Fields): string {
  const lines = keysOf(styles).flatMap((key) => formatEntry(key, spell(fields[key]), styles[key]));
  return `${lines.join('\n')}\n`;
}

/** Writes only the keys whose value differs from `current`, which is what `text` says now. */
export function editFields<Fields extends FieldValues<Fields>>(
  styles: FieldStyles<Fields>,
  text: string,
  current: Fields,
  changes: Partial<Fields>,
): string {
  return keysOf(styles).reduce((edited, key) => {
    const value = changes[key];
    if (value === undefined || spell(value) === spell(current[key])) return edited;
    return writeEntry(edited, key, spell(value), styles[key]);
  }, text);
}
