import { t } from '@vscode/l10n';
import { Refusal } from './problem';

// This many of the widest characters still fit a 255-byte file name with a trash stamp.
const MAX_SLUG_LENGTH = 56;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return Array.from(words.join('-')).slice(0, MAX_SLUG_LENGTH).join('').replace(/-$/, '');
}

/** Any title gets a folder: where the slug is empty or taken (`C++` beside `C#`), the id tells them apart. */
export function taskFolderName(title: string, id: string, isTaken: (name: string) => boolean): string {
  const slug = slugOf(title);
  let name = slug === '' || RESERVED_ON_WINDOWS.test(slug) ? slugOf(`${slug} ${id}`) : slug;
  while (isTaken(name)) name = `${name}-${slugOf(id)}`;
  return name;
}

/** A project's name is its folder's name, so it must be one on every system. */
export function assertProjectName(name: string): void {
  if (/[\\/:*?"<>|]|^\.|\.$/.test(name) || RESERVED_ON_WINDOWS.test(name) || slugOf(name) === '') {
    throw new Refusal(
      t(
        '"{0}" cannot name a folder. Use a letter or digit, no dot at either end, and none of \\ / : * ? " < > |',
        name,
      ),
    );
  }
}

export function idPrefix(projectName: string): string {
  return (projectName.toUpperCase().match(/[\p{L}\p{N}]/gu) ?? []).slice(0, 3).join('') || 'TSK';
}

export function formatId(prefix: string, number: number): string {
  return `${prefix}-${String(number).padStart(3, '0')}`;
}

/** The highest number among the ids that have this prefix, or 0. */
export function highestNumber(prefix: string, ids: Iterable<string>): number {
  let highest = 0;
  for (const id of ids) {
    const match = /^(.+)-(\d{1,15})$/.exec(id);
    if (match?.[1]?.toUpperCase() === prefix) highest = Math.max(highest, Number(match[2]));
  }
  return highest;
}
