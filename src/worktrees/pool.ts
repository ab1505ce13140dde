/** Hands out pooled worktrees, and bounds the disk space that the idle ones take. */
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { identify } from '../execution/process-identity';
import { Refusal } from '../model/problem';
import { getSignatureSize, scanFileStats } from '../platform/file-stats';
import { ObjectStore } from '../platform/object-store';
import { copyIndex, WorkingTree } from '../platform/working-tree';
import { exists, isFolder, makeFolder, namesIn } from '../store/disk';
import { getWorktreePoolsDirectory, recordNameOf } from '../store/home';
import { withLock } from '../store/lock';
import { hasStash } from './agent-git-directory';
import { Slot, type SlotRecord } from './slots';
import type { Source } from './source';
import { combineSubtrees, resolveTreePath } from './tree-paths';

const MAX_IDLE_MS = 14 * 24 * 3_600_000;
const MAX_SIZE_AGE_MS = 24 * 3_600_000;

export interface SlotRequest {
  purpose: SlotRecord['purpose'];
  taskId?: string;
  /** The slot that the task's record names. */
  reservedDirectory?: string;
}

/** `isReserved` on the result means that it is the requested reserved slot, whose files may have changed since. */
export async function acquireSlot(source: Source, { purpose, taskId, reservedDirectory }: SlotRequest): Promise<Slot> {
  const poolDirectory = join(getWorktreePoolsDirectory(), recordNameOf(source.root).slice(0, 12));
  const store = await source.openStore();
  return withLock(getWorktreePoolsDirectory(), () => {
    const claim = {
      owner: identify(process.pid),
      root: source.managementRoot,
      storeDirectory: store.directory,
      usedAt: Date.now(),
    };
    const reserved = reservedDirectory === undefined ? undefined : Slot.read(reservedDirectory);
    const isIntact = (slot: Slot): boolean => !slot.isInUse && isFolder(slot.worktreeDirectory);
    const rank = ({ record }: Slot): number => (record.taskId === taskId ? Infinity : record.usedAt);
    const [slot] =
      reserved?.record.isReserved && reserved.record.taskId === taskId && isIntact(reserved)
        ? [reserved]
        : Slot.listInPool(poolDirectory)
            .filter((free) => free.record.purpose === purpose && !free.record.isReserved && isIntact(free))
            .sort((a, b) => rank(b) - rank(a));
    const acquired = slot ?? createSlot(poolDirectory, { ...claim, purpose, name: basename(source.root) || 'root' });
    acquired.update({ ...claim, isOpened: acquired.record.isReserved && acquired.record.isOpened });
    return Promise.resolve(acquired);
  });
}

function createSlot(
  poolDirectory: string,
  fields: Pick<SlotRecord, 'owner' | 'root' | 'storeDirectory' | 'usedAt' | 'purpose' | 'name'>,
): Slot {
  // A worktree may hold copies of credentials.
  makeFolder(poolDirectory, 0o700);
  const names = new Set(namesIn(poolDirectory).map((name) => parseInt(name, 10)));
  let number = 1;
  while (names.has(number)) number++;
  const slot = new Slot(join(poolDirectory, String(number)), {
    ...fields,
    taskId: null,
    isReserved: false,
    isOpened: false,
    startPoints: {},
    snapshot: null,
    repositories: {},
    excludedPaths: [],
    setupPaths: [],
    hasCopiedDependencies: false,
    setupDigests: {},
    size: null,
  });
  makeFolder(slot.worktreeDirectory);
  return slot;
}

/**
 * Returns reserved slots to the pool once no task's record names them, and removes idle slots that are expired or over
 * `maxBytes`, the least recently used first. A slot that holds unsaved work is never reused or removed.
 */
export async function prunePools(maxBytes: number, isStillReserved: (slot: Slot) => boolean): Promise<void> {
  let totalBytes = 0;
  for (const { directory, record } of Slot.listAll().sort((a, b) => b.record.usedAt - a.record.usedAt)) {
    const isMeasured = record.size !== null && record.usedAt - record.size.measuredAt < MAX_SIZE_AGE_MS;
    const isExpired = Date.now() - record.usedAt > MAX_IDLE_MS;
    const fits = (bytes: number): boolean => totalBytes + bytes <= maxBytes;
    const knownBytes = record.size?.bytes ?? 0;
    const needsWork =
      !isMeasured || isExpired || record.isReserved || !fits(knownBytes) || !exists(join(directory, record.name));
    const slot = needsWork ? await claimIdleSlot(directory) : undefined;
    if (!slot) {
      totalBytes += knownBytes;
      continue;
    }
    const size = isMeasured && record.size ? record.size : await measureSlot(slot);
    const isPresent = isFolder(slot.worktreeDirectory);
    const isReserved =
      isPresent && slot.record.isReserved && ((!isExpired && isStillReserved(slot)) || (await hasUnsavedWork(slot)));
    if (isReserved || (isPresent && !isExpired && fits(size.bytes))) {
      slot.update({ owner: null, isReserved, size });
      totalBytes += size.bytes;
    } else {
      // The record goes last, so that a removal that is cut short is finished by the next pruning.
      slot.update({ snapshot: null, isReserved: false, usedAt: 0, hasCopiedDependencies: false, setupDigests: {} });
      for (const path of [slot.directory, slot.stateDirectory]) await rm(path, { recursive: true, force: true });
    }
  }
}

function claimIdleSlot(directory: string): Promise<Slot | undefined> {
  return withLock(getWorktreePoolsDirectory(), () => {
    const slot = Slot.read(directory);
    if (!slot || slot.isInUse) return Promise.resolve(undefined);
    slot.update({ owner: identify(process.pid) });
    return Promise.resolve(slot);
  });
}

async function measureSlot(slot: Slot): Promise<NonNullable<SlotRecord['size']>> {
  const signatures = await scanFileStats([slot.directory, slot.stateDirectory]);
  return {
    bytes: [...signatures.values()].reduce((sum, signature) => sum + getSignatureSize(signature), 0),
    measuredAt: Date.now(),
  };
}

/** Whether it has a stash, or files that differ from its last saved snapshot. If git cannot tell, they are taken to. */
async function hasUnsavedWork(slot: Slot): Promise<boolean> {
  const { snapshot, storeDirectory, repositories } = slot.record;
  if (snapshot === null) return false;
  if (!exists(storeDirectory)) return true;
  if (
    slot.record.isOpened &&
    Object.keys(repositories).some((name) => hasStash(resolveTreePath(slot.worktreeDirectory, name)))
  )
    return true;
  try {
    return await ObjectStore.open(storeDirectory).withTemporaryObjects(async (store) => {
      const subtrees = new Map<string, string>();
      for (const [name, { gitDirectory, filterOverrides }] of Object.entries(repositories)) {
        const indexFile = join(store.objectDirectory, basename(slot.getIndexFile(name)));
        await copyIndex(slot.getIndexFile(name), indexFile);
        const workingTree = new WorkingTree(
          resolveTreePath(slot.worktreeDirectory, name),
          gitDirectory,
          indexFile,
          store,
          filterOverrides,
        );
        const status = await workingTree.getStatus(slot.listExcludes(name));
        if (status.repositories.length > 0) return true;
        await workingTree.stage(status);
        subtrees.set(name, await workingTree.writeTree());
      }
      return (await combineSubtrees(store, subtrees)) !== snapshot;
    });
  } catch (error) {
    if (error instanceof Refusal) return true;
    throw error;
  }
}

export interface PoolUsage {
  directory: string;
  worktree_count: number;
  /** As of the end of the last run that used each. */
  bytes: number;
  /** The worktrees that are kept because they may hold unsaved work. */
  reserved: { task: string; path: string }[];
}

export function getPoolUsage(): PoolUsage {
  const slots = Slot.listAll().filter((slot) => isFolder(slot.worktreeDirectory));
  return {
    directory: getWorktreePoolsDirectory(),
    worktree_count: slots.length,
    bytes: slots.reduce((sum, { record }) => sum + (record.size?.bytes ?? 0), 0),
    reserved: slots
      .filter((slot) => slot.record.isReserved && !slot.isInUse)
      .map((slot) => ({ task: slot.record.taskId ?? '', path: slot.worktreeDirectory })),
  };
}
