import { t } from '@vscode/l10n';
import type { GenericSchema } from 'valibot';
import { MAX_FILE_BYTES, MAX_FILE_MEGABYTES, unusable } from './disk';
import { Files } from './files';

/** `before` is null for a file that must not exist yet, and `after` for one to remove. */
export type Change =
  | { kind: 'write'; path: string; before: string | null; after: string | null }
  | { kind: 'append'; path: string; text: string }
  | { kind: 'folder'; path: string }
  | { kind: 'move'; path: string; to: string }
  | { kind: 'erase'; path: string };

/** Collects the changes that an operation means to make. Shown, they are its preview; committed, its effect. */
export class ChangeSet {
  private readonly changes: Change[] = [];

  constructor(private readonly files: Files) {}

  /** The text as it will be after the changes so far. */
  textOf(path: string): string | undefined {
    const write = this.writeTo(path);
    return write ? (write.after ?? undefined) : this.files.read(path);
  }

  /** A JSON file as it will be after the changes so far. */
  jsonOf<Value>(path: string, schema: GenericSchema<unknown, Value>): Value {
    return new Files({ read: () => this.textOf(path) ?? '' }).readJson(path, schema);
  }

  write(path: string, text: string | null): void {
    // It could never be read again.
    if (Buffer.byteLength(text ?? '') > MAX_FILE_BYTES)
      throw unusable(path, t('This file would grow larger than {0} MB.', MAX_FILE_MEGABYTES));
    const write = this.writeTo(path);
    if (write) write.after = text;
    else this.changes.push({ kind: 'write', path, before: this.files.read(path) ?? null, after: text });
  }

  edit(path: string, change: (text: string) => string): void {
    this.write(path, change(this.textOf(path) ?? ''));
  }

  append(path: string, text: string): void {
    this.changes.push({ kind: 'append', path, text });
  }

  makeFolder(path: string): void {
    this.changes.push({ kind: 'folder', path });
  }

  move(path: string, to: string): void {
    this.changes.push({ kind: 'move', path, to });
  }

  /** Removes a folder and all it holds, for good. */
  erase(path: string): void {
    this.changes.push({ kind: 'erase', path });
  }

  list(): Change[] {
    return this.changes.filter((change) => change.kind !== 'write' || change.before !== change.after);
  }

  private writeTo(path: string): Extract<Change, { kind: 'write' }> | undefined {
    return this.changes.find(
      (change): change is Extract<Change, { kind: 'write' }> => change.kind === 'write' && change.path === path,
    );
  }
}
