/** A short log of what Plan Manager itself wrote, from any process, so that the watcher and the audit can skip it. */
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { getOrCreate } from '../model/maps';
import { isWithin } from '../model/paths';
import { ifDiskAllows, readText, replaceFile, statOf, TEMP_SUFFIX } from './disk';
import { homeFile } from './home';

const LOG = 'recent-writes.log';
const TRIM_AT_BYTES = 256 * 1024;
/** A save that fails is never reported as finished, so its `saving` entry expires. */
const SAVE_TIMEOUT_MS = 120_000;
/** The entry expires sooner if the file does not change. A remote editor writes a large file in many chunks. */
const SAVE_IDLE_TIMEOUT_MS = 45_000;
const SAVE_POLL_MS = 20;

/** `user`: the user saved the file in an editor. `saving`: an editor is about to write it, and a `user` entry follows. */
type Kind = 'file' | 'tree' | 'user' | 'saving';
/** A file's entries in the snapshot store before and after one save. */
export type SavedEntries = [before: string | null, after: string | null];
type Entry = [time: number, path: string, kind: Kind, saved?: SavedEntries];

const isEditorKind = (kind: Kind): boolean => kind === 'user' || kind === 'saving';

/** Call after the writes, which stand whether or not this can be noted. */
export function recordOwnWrites(writes: { path: string; kind: Kind; saved?: SavedEntries }[]): void {
  const path = homeFile(LOG);
  // Only a writer that holds the lock may trim, and an editor that reports a save does not.
  if (!writes.some(({ kind }) => isEditorKind(kind)) && (statOf(path)?.size ?? 0) > TRIM_AT_BYTES) {
    const entries = readEntries();
    const latest = new Map(entries.map((entry) => [`${entry[2]}${entry[1]}`, entry]));
    // A turn that is still running needs the latest write of every path, and each of the user's saves.
    const needed = entries.filter((entry) => entry[3] ?? latest.get(`${entry[2]}${entry[1]}`) === entry);
    const text = needed
      .map((entry) => `${JSON.stringify(entry)}\n`)
      .join('')
      .slice(-TRIM_AT_BYTES / 2);
    ifDiskAllows(() => replaceFile(path, text));
  }
  // The file's own change time, so that a later write by anyone else is told apart whatever the clocks say.
  const entries = writes.map(({ path, kind, saved }): Entry => [
    (kind === 'saving' ? undefined : statOf(path)?.ctimeMs) ?? Date.now(),
    path,
    kind,
    saved,
  ]);
  ifDiskAllows(() => appendFileSync(path, entries.map((entry) => `${JSON.stringify(entry)}\n`).join('')));
}

function readEntries(): Entry[] {
  return (
    (readText(homeFile(LOG)) ?? '')
      .split('\n')
      // A line cut short by a kill runs into the next one; both are lost.
      .flatMap((line) => /^\[[\d.]+,"(?:[^"\\]|\\.)*","\w+",(?:null|\[[\w ,"]+\])\]$/.exec(line) ?? [])
      .map((line) => JSON.parse(line) as Entry)
  );
}

/** Resolves once every save that an editor has begun on one of `paths` is on record, or has expired. */
export async function waitForEditorSaves(paths: Set<string>): Promise<void> {
  const isRecent = (time: number, timeoutMs: number): boolean => Math.abs(Date.now() - time) < timeoutMs;
  const hasSaveInProgress = (): boolean => {
    const startTimes = new Map<string, number[]>();
    for (const [time, path, kind] of readEntries()) {
      if (kind === 'user') startTimes.get(path)?.shift();
      else if (kind === 'saving' && paths.has(path) && isRecent(time, SAVE_TIMEOUT_MS))
        getOrCreate(startTimes, path, () => []).push(time);
    }
    return [...startTimes].some(([path, times]) =>
      times.some((time) => isRecent(Math.max(time, statOf(path)?.ctimeMs ?? 0), SAVE_IDLE_TIMEOUT_MS)),
    );
  };
  while (hasSaveInProgress()) await sleep(SAVE_POLL_MS);
}

/** Our writes since some time. */
export class OwnWrites {
  private readonly entries: Entry[];

  constructor(since: number) {
    this.entries = readEntries().filter(([time]) => time >= since);
  }

  touched(dir: string): boolean {
    return this.entries.some(([, written, kind]) => !isEditorKind(kind) && isWithin(dir, written));
  }

  /** Whether the last change to a path was ours. */
  explain(path: string): boolean {
    if (path.endsWith(TEMP_SUFFIX)) return true;
    const stats = statOf(path);
    if (stats?.isDirectory() && this.touched(path)) return true;
    return this.wasLast(path, ([, written, kind]) =>
      kind === 'tree' ? isWithin(written, path) : kind === 'file' && written === path,
    );
  }

  countEditorEntries(paths: Set<string>): number {
    return this.entries.filter(([, path, kind]) => isEditorKind(kind) && paths.has(path)).length;
  }

  /** Each save of a file in the editor, in order. */
  savesOf(path: string): SavedEntries[] {
    return this.entries.flatMap(([, written, , saved]) => (saved && written === path ? [saved] : []));
  }

  wasSavedByUser(path: string): boolean {
    return this.wasLast(path, ([, written, kind]) => kind === 'user' && isWithin(written, path));
  }

  private wasLast(path: string, concerns: (entry: Entry) => boolean): boolean {
    const stats = statOf(path);
    return this.entries.some((entry) => concerns(entry) && (stats ? stats.ctimeMs <= entry[0] : !statOf(entry[1])));
  }
}
