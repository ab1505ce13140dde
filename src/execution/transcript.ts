import { t } from '@vscode/l10n';
import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { Refusal } from '../model/problem';
import { clockOf } from '../model/time';
import { ifDiskAllows, makeFolder, realPath, statOf } from '../store/disk';
import { runtimeFile } from './lease';

/** Of one agent turn's output; the rest is dropped. */
const MAX_OUTPUT_PER_NOTE = 1024 * 1024;

export function transcriptFile(projectDir: string, taskDir: string): string {
  return join(runtimeFile(projectDir, '.transcripts'), `${basename(taskDir)}.log`);
}

/** What the runner and the agent said while a task ran, for any window to follow. */
export class Transcript {
  private readonly descriptor: number;
  private atLineStart = true;
  private room = MAX_OUTPUT_PER_NOTE;

  constructor(
    file: string,
    private readonly echo: (text: string) => void,
  ) {
    if (realPath(file) !== file) {
      throw new Refusal(t('{0} is a link to {1}, where Plan Manager does not write.', file, realPath(file)));
    }
    makeFolder(dirname(file));
    this.descriptor = openSync(file, constants.O_WRONLY | constants.O_CREAT | constants.O_APPEND, 0o600);
  }

  /** A line of the runner's own. */
  note(text: string): void {
    this.room = MAX_OUTPUT_PER_NOTE;
    this.write(`${this.atLineStart ? '' : '\n'}[${clockOf(new Date())}] ${text}\n`);
  }

  output(text: string): void {
    if (this.room <= 0) return;
    this.room -= text.length;
    const kept = stripVTControlCharacters(this.atLineStart ? text.replace(/^\n/, '') : text);
    this.write(this.room > 0 ? kept : `${kept}\n${t('(further output is not kept)')}\n`);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private write(text: string): void {
    if (text === '') return;
    this.atLineStart = text.endsWith('\n');
    ifDiskAllows(() => writeSync(this.descriptor, text));
    this.echo(text);
  }
}

const MAX_BACKLOG_BYTES = 4 * 1024 * 1024;

/** Follows a transcript as it grows. */
export class TranscriptReader {
  private offset = 0;
  private readonly decoder = new StringDecoder();

  constructor(readonly file: string) {}

  readNew(): string {
    const stats = statOf(this.file);
    if (!stats?.isFile() || stats.size <= this.offset) return '';
    const bytes = Buffer.alloc(Math.min(stats.size - this.offset, MAX_BACKLOG_BYTES));
    const descriptor = openSync(this.file, 'r');
    try {
      readSync(descriptor, bytes, 0, bytes.length, stats.size - bytes.length);
    } finally {
      closeSync(descriptor);
    }
    this.offset = stats.size;
    return this.decoder.write(bytes);
  }
}
