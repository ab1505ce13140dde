import { t } from '@vscode/l10n';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { check, lock, type LockOptions } from 'proper-lockfile';
import { getOrCreate } from '../model/maps';
import { errorCode, Refusal } from '../model/problem';
import { Semaphore } from '../model/semaphore';
import { makeFolder } from './disk';

const STALE_MS = 5_000;
const NEVER_STALE_MS = 2 ** 31 - 1;
const PATIENCE_MS = 60_000;

/** Writers in this process queue in memory, and so do not poll against each other. */
const localQueues = new Map<string, Semaphore>();

type Release = () => Promise<void>;

function optionsFor(path: string, stale: number): LockOptions {
  // A holder that stalls until its lock is taken is still stopped by the comparison before each write.
  return { lockfilePath: path, realpath: false, stale, update: 1_000, fs, onCompromised: () => undefined };
}

async function tryLock(path: string, stale: number): Promise<Release | undefined> {
  try {
    const release = await lock(path, optionsFor(path, stale));
    return () =>
      release().catch((error: unknown) => {
        if (errorCode(error) !== 'ERELEASED') throw error;
      });
  } catch (error) {
    if (errorCode(error) === 'ELOCKED') return undefined;
    throw error;
  }
}

/** One waiter at a time clears a dead holder's lock; otherwise a second could clear the first one's new lock. */
async function takeOver(path: string): Promise<Release | undefined> {
  const isAbandoned = !(await check(path, optionsFor(path, STALE_MS)));
  const releaseTurn = isAbandoned ? await tryLock(`${path}-takeover`, STALE_MS) : undefined;
  if (!releaseTurn) return undefined;
  try {
    return await tryLock(path, STALE_MS);
  } finally {
    await releaseTurn();
  }
}

/** The lock is an empty folder inside `dir`, so git never sees it. */
export function withLock<Result>(dir: string, work: () => Promise<Result>): Promise<Result> {
  return getOrCreate(localQueues, dir, () => new Semaphore()).run(() => withFileLock(dir, work));
}

async function withFileLock<Result>(dir: string, work: () => Promise<Result>): Promise<Result> {
  const path = join(dir, 'lock');
  makeFolder(dir);
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 4; Date.now() < deadline; pause = Math.min(pause * 2, 100)) {
    const release = (await tryLock(path, NEVER_STALE_MS)) ?? (await takeOver(path));
    if (release) {
      try {
        return await work();
      } finally {
        await release();
      }
    }
    await sleep(pause * (0.5 + Math.random()));
  }
  throw new Refusal(t('Another process has held the lock {0} for over a minute.', path));
}
