import { t } from '@vscode/l10n';
import { Refusal } from '../model/problem';
import type { Catalog } from '../store/catalog';
import { readText } from '../store/disk';
import { isPlainPath } from '../store/memory';
import type { Context } from './operation';

export function assertPlain(file: string): void {
  if (!isPlainPath(file)) throw new Refusal(t('{0} is a link or a folder, so it is left alone.', file));
}

export function assertSaved({ files }: Catalog, file: string): void {
  if (files.read(file) !== readText(file))
    throw new Refusal(t('{0} has unsaved changes. Save or revert it first.', file));
}

export function editMemory({ changes }: Context, file: string, edit: (before: string) => string): void {
  assertPlain(file);
  changes.edit(file, edit);
}
