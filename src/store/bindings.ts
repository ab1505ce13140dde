/**
 * Which task each conversation is bound to. Hooks use this on every tool call, so it takes no lock: each conversation
 * has files of its own, and a task's one writer is whoever made its writer file.
 */
import { linkSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import { formatRecord, formatVersion } from '../formats/json-file';
import { LAYOUTS } from '../model/layouts';
import { errorCode } from '../model/problem';
import { exists, replaceFile, sha256 } from './disk';
import { Files } from './files';
import { homeFile } from './home';

const bindingSchema = v.object({
  version: formatVersion(),
  key: v.string(),
  root: v.string(),
  task: v.string(),
  taskId: v.string(),
  /** Only for a plan of another layout. */
  layout: v.optional(v.picklist(LAYOUTS)),
});
export type Binding = Omit<v.InferOutput<typeof bindingSchema>, 'version'>;

export type BindMode = 'write' | 'steal' | 'observe';

const tallySchema = v.object({
  version: formatVersion(),
  /** Looks since the memory files were as `memory` says. */
  looks: v.optional(v.number(), 0),
  memory: v.optional(v.string(), ''),
  /** Stops that were turned back while this many items were `left`. */
  stops: v.optional(v.number(), 0),
  left: v.optional(v.number(), 0),
  /** It gave up the writer's place only because its session ended. */
  wasWriter: v.optional(v.boolean(), false),
});
export type Tally = v.InferOutput<typeof tallySchema>;

const fileOf = (kind: 'binding' | 'writer' | 'tally', name: string): string =>
  homeFile('conversations', `${kind}-${sha256(name).slice(0, 32)}.json`);

function read(file: string): Binding | undefined {
  return exists(file) ? new Files().readJson(file, bindingSchema) : undefined;
}

function write(file: string, record: object): void {
  replaceFile(file, formatRecord(record));
}

export function bindingOf(key: string): Binding | undefined {
  return read(fileOf('binding', key));
}

export function writerOf(taskDir: string): string | undefined {
  return read(fileOf('writer', taskDir))?.key;
}

/** False, with nothing changed, if the task has another writer and `mode` is `write`. */
export function bind(binding: Binding, mode: BindMode): boolean {
  const { key, task } = binding;
  if (mode === 'steal') write(fileOf('writer', task), binding);
  else if (mode === 'write' && writerOf(task) !== key && !createWhole(fileOf('writer', task), binding)) return false;
  const earlier = bindingOf(key);
  if (earlier && (earlier.task !== task || mode === 'observe')) release(earlier);
  write(fileOf('binding', key), binding);
  return true;
}

/** A link fails where its name is taken, and never shows half a file. */
function createWhole(file: string, record: object): boolean {
  const staged = `${file}.${process.pid}`;
  write(staged, record);
  try {
    linkSync(staged, file);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(staged);
  }
}

/** A conversation that has moved on to another task keeps that binding. */
export function release({ key, task }: Binding): void {
  if (writerOf(task) === key) rmSync(fileOf('writer', task), { force: true });
  if (bindingOf(key)?.task !== task) return;
  for (const kind of ['binding', 'tally'] as const) rmSync(fileOf(kind, key), { force: true });
}

export function tallyOf(key: string): Tally {
  return new Files().readJson(fileOf('tally', key), tallySchema);
}

export function editTally(key: string, edit: (tally: Tally) => Partial<Tally>): Tally {
  const before = tallyOf(key);
  const after = { ...before, ...edit(before) };
  write(fileOf('tally', key), after);
  return after;
}
