/** Applies a change set whole: it is undone on an error, and finished by the next writer after a kill. */
import { t } from '@vscode/l10n';
import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { formatRecord } from '../formats/json-file';
import { messageOf, Refusal, UnusableFile } from '../model/problem';
import type { Change } from './change-set';
import { appendText, exists, makeFolder, readText, realPath, rename, replaceFile, tempBeside, unusable } from './disk';
import type { Buffers } from './files';
import { homeFile } from './home';
import { recordOwnWrites } from './own-writes';

// In the config folder, because a journal that came with a clone could write anywhere.
const JOURNAL = 'journal.json';

interface Journal {
  root: string;
  changes: Change[];
}

/** Someone who takes no lock changed a file after we read it. */
export class StaleRead extends Refusal {
  constructor(path: string) {
    super(t('{0} keeps changing, so it was left alone. Try again.', path));
  }
}

export async function commit(root: string, changes: Change[], buffers: Buffers | undefined): Promise<void> {
  if (changes.length === 0) return;
  const isJournalled = changes.length > 1;
  // It may hold the text of an agent's config, keys and all.
  const makePrivate = (): void => fs.chmodSync(tempBeside(homeFile(JOURNAL)), 0o600);
  if (isJournalled) replaceFile(homeFile(JOURNAL), formatRecord({ root, changes } satisfies Journal), makePrivate);
  // What cannot be taken back goes last.
  const ordered = [...changes.filter((change) => inverseOf(change)), ...changes.filter((change) => !inverseOf(change))];
  const done: Change[] = [];
  let isSettled = true as boolean;
  try {
    for (const change of ordered) {
      await apply(change, buffers);
      done.push(change);
    }
  } catch (error) {
    await applyWhatStillFits(done.toReversed().flatMap((change) => inverseOf(change) ?? [])).catch(() => {
      // On a full disk even the old text may not fit. The journal then stays, so that no change is left half made.
      isSettled = false;
      throw halfMade(error);
    });
    throw error;
  } finally {
    if (isJournalled && isSettled) fs.rmSync(homeFile(JOURNAL));
    noteWrites(done);
  }
}

function halfMade(error: unknown): Refusal {
  return new Refusal(
    t(
      '{0} A change is half made, and the next write finishes it. To leave it as it is, delete {1}.',
      messageOf(error),
      homeFile(JOURNAL),
    ),
  );
}

export function hasInterruptedCommit(): boolean {
  return exists(homeFile(JOURNAL));
}

/** Call with the config folder locked. */
export async function finishInterruptedCommit(): Promise<void> {
  if (!hasInterruptedCommit()) return;
  const { root, changes } = readJournal();
  try {
    // Writing would make the root's folders again, in the way of whoever moves it back.
    const due = exists(root) ? dropVersion1Restores(changes) : [];
    await applyWhatStillFits(due.filter((change) => change.kind !== 'append' || !holds(change.path, change.text)));
    noteWrites(due);
  } catch (error) {
    throw halfMade(error);
  }
  fs.rmSync(homeFile(JOURNAL));
}

/**
 * Version 1 journalled a review's file restores, ahead of the writes that record them. If none of those writes was made,
 * the review is still open, and repeating its command finishes the restores.
 */
function dropVersion1Restores(changes: Change[]): Change[] {
  const others = changes.filter((change) => (change.kind as string) !== 'restore');
  const hasWritten = (change: Change): boolean =>
    change.kind === 'write' && (readText(change.path) ?? null) === change.after;
  return others.length === changes.length || others.some(hasWritten) ? others : [];
}

/** It has no size limit, so it is read plainly. */
function readJournal(): Journal {
  try {
    return JSON.parse(fs.readFileSync(homeFile(JOURNAL), 'utf8')) as Journal;
  } catch {
    throw unusable(homeFile(JOURNAL), t('This record of an interrupted change is damaged. Delete it to go on.'));
  }
}

function holds(path: string, text: string): boolean {
  return exists(path) && fs.readFileSync(path, 'utf8').includes(text);
}

/** Skips what is already applied, and what someone has changed since. */
async function applyWhatStillFits(changes: Change[]): Promise<void> {
  for (const change of changes) {
    await apply(change, undefined).catch((error: unknown) => {
      if (!(error instanceof StaleRead || error instanceof UnusableFile)) throw error;
    });
  }
}

function inverseOf(change: Change): Change | undefined {
  switch (change.kind) {
    case 'write':
      return { ...change, before: change.after, after: change.before };
    case 'move':
      return { ...change, path: change.to, to: change.path };
    case 'append':
    case 'folder':
    case 'erase':
      return undefined;
  }
}

async function apply(change: Change, buffers: Buffers | undefined): Promise<void> {
  const { path } = change;
  switch (change.kind) {
    case 'write': {
      const unsaved = buffers?.read(path);
      const assertUnchanged = (): void => {
        if ((unsaved ?? readText(path) ?? null) !== change.before) throw new StaleRead(path);
      };
      if (change.after === null) {
        assertUnchanged();
        fs.rmSync(path);
      } else if (unsaved === undefined) {
        replaceFile(realPath(path), change.after, assertUnchanged);
      } else {
        assertUnchanged();
        await buffers?.write(path, change.after);
      }
      return;
    }
    case 'append':
      appendText(path, change.text);
      return;
    case 'folder':
      makeFolder(path);
      return;
    case 'move':
      if (!exists(path) || exists(change.to)) throw new StaleRead(path);
      makeFolder(dirname(change.to));
      rename(path, change.to);
      return;
    case 'erase':
      fs.rmSync(path, { recursive: true, force: true });
  }
}

function noteWrites(changes: Change[]): void {
  recordOwnWrites(
    changes.flatMap((change) => {
      const paths = change.kind === 'move' ? [change.path, change.to] : [change.path];
      return paths.map(
        (path) => ({ path, kind: change.kind === 'move' || change.kind === 'erase' ? 'tree' : 'file' }) as const,
      );
    }),
  );
}
