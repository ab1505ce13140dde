/** Frees the disk space of idle worktrees, and of snapshots that no record names. */
import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { listLiveLeases } from '../execution/lease';
import type { Settings } from '../formats/config-files';
import { isRestorable, RESTORE_DAYS, type TaskChanges, type TreeRange, type Work } from '../model/work';
import { ObjectStore } from '../platform/object-store';
import { namesIn, readText, statOf } from '../store/disk';
import { homeFile } from '../store/home';
import { listWorkFiles, parseWork, WORK_DIR, workDirOf } from '../store/work-records';
import { getBaselinesDirectory } from './audit-baseline';
import { getDirectStoreDirectory } from './direct-store';
import { findSourceRoot } from './isolation';
import { prunePools } from './pool';
import { readLocation } from './relocation';
import { Slot } from './slots';
import { getSnapshotStoreDirectory, readCopiedTrees } from './source';

const DAY_MS = 24 * 3_600_000;
/** In a store: copies of files that an acceptance overwrote, in directories named after the time. */
export const BACKUPS_DIRECTORY = 'backups';
/** Its modification time is that of the last garbage collection. */
const COLLECTED_FILE = 'collected';

/** It throws if a record is unreadable, since what that names would be taken for garbage. */
function readRecords(recordDirectory: string): Work[] {
  return listWorkFiles(recordDirectory).flatMap((file) => parseWork(file, readText(file)) ?? []);
}

function listRecordDirectories(): string[] {
  return namesIn(homeFile(WORK_DIR)).map((name) => homeFile(WORK_DIR, name));
}

export async function freeDiskSpace(settings: Settings, projectDirectories: string[]): Promise<void> {
  let reserved: Set<string | undefined> | undefined;
  await prunePools(settings.caps.worktree_gigabytes * 1024 ** 3, (slot) =>
    (reserved ??= new Set(
      listRecordDirectories()
        .flatMap(readRecords)
        .map(({ worktree, inFlight }) => ((inFlight ?? worktree?.isOpened) ? worktree?.slotDirectory : undefined)),
    )).has(slot.directory),
  );
  for (const directory of new Set(projectDirectories)) {
    await collectWeekly(getDirectStoreDirectory(directory), async () => {
      const records = readRecords(workDirOf(directory));
      // A baseline names objects that no tree holds.
      if (listLiveLeases(directory).length > 0 || records.some(({ inFlight }) => inFlight)) return undefined;
      await rm(getBaselinesDirectory(directory), { recursive: true, force: true });
      return listTrees(records, ({ direct, outOfScope, checkpoints }) => [
        direct,
        outOfScope,
        ...checkpoints.map((point) => point.direct),
      ]);
    });
    const sourceRoot = findSourceRoot(directory);
    const storeDirectory = getSnapshotStoreDirectory(sourceRoot);
    await collectWeekly(storeDirectory, () => {
      const records = listRecordDirectories()
        .filter((candidate) => readLocation(candidate)?.sourceRoot === sourceRoot)
        .flatMap(readRecords);
      const slots = Slot.listAll().filter(({ record }) => record.storeDirectory === storeDirectory);
      if (slots.some((slot) => slot.isInUse)) return undefined;
      return [
        ...listTrees(records, ({ worktree, reverted, checkpoints }) => [
          worktree,
          reverted,
          ...checkpoints.map((point) => point.worktree),
        ]),
        ...records.flatMap(({ lastCommit, merge, restorePoints }) => [
          lastCommit,
          ...[merge, ...restorePoints.map((point) => point.merge)].map((state) => state?.verifiedTree),
        ]),
        ...slots.map(({ record }) => record.snapshot),
        ...readCopiedTrees(ObjectStore.open(storeDirectory)),
      ].filter((id) => typeof id === 'string');
    });
  }
}

function listTrees(records: Work[], select: (changes: TaskChanges) => (TreeRange | null)[]): string[] {
  return records
    .flatMap(({ changes, restorePoints }) => [
      changes,
      ...restorePoints.filter(isRestorable).map((point) => point.changes),
    ])
    .flatMap(select)
    .flatMap((range) => (range ? [range.base, range.head] : []));
}

/** `listRetained` returns undefined while the store is in use. */
async function collectWeekly(
  storeDirectory: string,
  listRetained: () => Promise<string[] | undefined> | string[] | undefined,
): Promise<void> {
  const marker = join(storeDirectory, COLLECTED_FILE);
  const collectedAt = (statOf(marker) ?? statOf(join(storeDirectory, 'HEAD')))?.mtimeMs ?? Infinity;
  const retained = Date.now() - collectedAt > 7 * DAY_MS ? await listRetained() : undefined;
  if (!retained) return;
  await ObjectStore.open(storeDirectory).collectGarbage(retained);
  for (const name of namesIn(join(storeDirectory, BACKUPS_DIRECTORY)))
    if (Date.now() - Number(name) > RESTORE_DAYS * DAY_MS)
      await rm(join(storeDirectory, BACKUPS_DIRECTORY, name), { recursive: true });
  writeFileSync(marker, '');
}
