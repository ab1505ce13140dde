import { t } from '@vscode/l10n';
import { createHash } from 'node:crypto';
import {
  appendFileSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { causeOf, errorAt, errorCode, Refusal, UnusableFile } from '../model/problem';

export const MAX_FILE_MEGABYTES = 8;
export const MAX_FILE_BYTES = MAX_FILE_MEGABYTES * 1024 * 1024;
/** A string of this size reuses V8's young memory, where a larger one would take new pages. */
const SKIM_BYTES = 64 * 1024;
const MAX_LINK_HOPS = 40;
const LONGEST_PAUSE_MS = 1_024;

// One buffer for every read: no stat call, and the size limit comes for free.
const readBuffer = Buffer.allocUnsafeSlow(SKIM_BYTES + MAX_FILE_BYTES + 2);
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export function unusable(file: string, message: string): UnusableFile {
  return new UnusableFile({ file, ...errorAt(1, message) });
}

function isAbsence(error: unknown): boolean {
  const code = errorCode(error);
  return code === 'ENOENT' || code === 'ENOTDIR' || code === 'EISDIR';
}

/** Fills the read buffer from `offset` on and gives the size, or undefined where there is no file. */
function readBytes(path: string, offset = 0): number | undefined {
  try {
    // Non-blocking, so that a named pipe cannot hang us.
    const descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      return readSync(descriptor, readBuffer, offset, MAX_FILE_BYTES + 1, 0);
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw unusable(path, t('This file cannot be read: {0}', causeOf(error)));
  }
}

/** Undefined where there is no file. Throws `UnusableFile` where there is one that cannot be read as text. */
export function readText(path: string): string | undefined {
  const size = readBytes(path);
  if (size === undefined) return undefined;
  if (size > MAX_FILE_BYTES) throw unusable(path, t('This file is larger than {0} MB.', MAX_FILE_MEGABYTES));
  try {
    return utf8.decode(readBuffer.subarray(0, size));
  } catch {
    throw unusable(path, t('This file is not UTF-8 text. Save it as UTF-8.'));
  }
}

/** Files one after another, as they are on disk. */
export interface Skim {
  bytes: Buffer;
  /** Where each file ends. One that cannot be read is empty. */
  ends: number[];
}

/** For searching many files, at far less cost than a string for each. */
export function skimFiles(paths: string[]): Skim[] {
  const skims: Skim[] = [];
  let ends: number[] = [];
  let end = 0;
  paths.forEach((path, at) => {
    try {
      end += readBytes(path, end) ?? 0;
    } catch {
      // Whoever needs the file reads it properly, and reports it.
    }
    // So that no match runs on into the next.
    end = readBuffer.writeUInt8(0, end);
    ends.push(end);
    if (end < SKIM_BYTES && at < paths.length - 1) return;
    skims.push({ bytes: Buffer.copyBytesFrom(readBuffer, 0, end), ends });
    [ends, end] = [[], 0];
  });
  return skims;
}

/** Empty where there is no folder. */
export function listFolder(path: string): Dirent[] {
  return listed(path, () => readdirSync(path, { withFileTypes: true }));
}

/** The same, and sooner, for one who needs no more. */
export function namesIn(path: string): string[] {
  return listed(path, () => readdirSync(path));
}

function listed<Entry>(path: string, list: () => Entry[]): Entry[] {
  try {
    return list();
  } catch (error) {
    if (isAbsence(error)) return [];
    throw unusable(path, t('This folder cannot be read: {0}', causeOf(error)));
  }
}

/** Of the entry itself, not of what it links to. Undefined where it cannot be seen. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}

export function alreadyExists(path: string): Refusal {
  return new Refusal(t('{0} already exists, and is left alone.', path));
}

export function assertAbsent(path: string): void {
  if (exists(path)) throw alreadyExists(path);
}

export function isFolder(path: string): boolean {
  return statOf(realPath(path))?.isDirectory() ?? false;
}

/** Where a write to this path would land: links are followed even when their target does not exist yet. */
export function realPath(path: string, hops = 0): string {
  const real = existingRealPath(path);
  const parent = dirname(path);
  if (real !== undefined || parent === path) return real ?? path;
  const entry = join(realPath(parent, hops), basename(path));
  if (hops >= MAX_LINK_HOPS || !statOf(entry)?.isSymbolicLink()) return entry;
  return realPath(resolve(dirname(entry), readlinkSync(entry)), hops + 1);
}

function existingRealPath(path: string): string | undefined {
  try {
    // An error costs ten times as much as asking first.
    return existsSync(path) ? realpathSync.native(path) : undefined;
  } catch {
    return undefined;
  }
}

/** With the folders above it. */
export function makeFolder(path: string, mode?: number): void {
  try {
    mkdirSync(path, { recursive: true, mode });
  } catch (error) {
    // Node reports a full or read-only disk as ENOENT here. Making just the first missing folder gives the real cause.
    let first = path;
    while (dirname(first) !== first && !exists(dirname(first))) first = dirname(first);
    if (errorCode(error) === 'ENOENT' && !exists(first)) mkdirSync(first);
    throw error;
  }
}

export const TEMP_SUFFIX = '.plan-manager-tmp';

/** The same name each time, so that one left by a kill is cleared by the next write. */
export function tempBeside(path: string): string {
  return join(dirname(path), `.${basename(path).slice(0, 60)}${TEMP_SUFFIX}`);
}

/** Readers see the old text or the new, never a part. `beforeReplacing` runs as late as it can, and may throw. */
export function replaceFile(path: string, text: string, beforeReplacing?: () => void): void {
  replaceEntry(path, (temp) => {
    writeFileSync(temp, text, { flag: 'wx' });
    const mode = statOf(path)?.mode;
    if (mode !== undefined) chmodSync(temp, mode);
    beforeReplacing?.();
  });
}

/** Puts what `make` leaves at a temporary path in the place of `path`. */
export function replaceEntry(path: string, make: (temp: string) => void, temp = tempBeside(path)): void {
  try {
    makeFolder(dirname(path));
    rmSync(temp, { force: true });
    make(temp);
    rename(temp, path);
  } catch (error) {
    ifDiskAllows(() => rmSync(temp, { force: true }));
    throw naming(path, error);
  }
}

/** Adds all of the text, or none. */
export function appendText(path: string, text: string): void {
  const size = statOf(realPath(path))?.size ?? 0;
  try {
    makeFolder(dirname(path));
    appendFileSync(path, text);
  } catch (error) {
    ifDiskAllows(() => truncateSync(path, size));
    throw naming(path, error);
  }
}

/** The system names the temporary file, or for a failed write none at all. */
function naming(path: string, error: unknown): unknown {
  return isSystemError(error) ? Object.assign(error, { path }) : error;
}

function isSystemError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error;
}

/** For a write that the work can do without. */
export function ifDiskAllows(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}

/** Windows refuses for as long as anyone has the file open, be it a reader of ours or a virus scanner. */
export function rename(from: string, to: string): void {
  for (let pause = 1; ; pause *= 2) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      const mayPass = process.platform === 'win32' && ['EPERM', 'EACCES', 'EBUSY'].includes(String(errorCode(error)));
      if (!mayPass || pause > LONGEST_PAUSE_MS) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
}

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

export function removeTemporary(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true });
  } catch {
    // A tool left something read-only there. The system clears its temporary folder in time.
  }
}
