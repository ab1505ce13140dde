/** A run holds a lease on each task that it works on. The lease also tells any window what the run is doing. */
import { t } from '@vscode/l10n';
import { rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { formatRecord, formatVersion, parseJson } from '../formats/json-file';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import type { ChangeSet } from '../store/change-set';
import {
  exists,
  ifDiskAllows,
  makeFolder,
  namesIn,
  readText,
  realPath,
  replaceFile,
  sha256,
  statOf,
  unusable,
} from '../store/disk';
import { recordNameOf } from '../store/home';
import { existingFolder, owningRoot, runDirOf } from '../store/roots';
import { endLeftovers } from './leftovers';
import { isAlive } from './process-identity';

const STOP_TIMEOUT_MS = 30_000;

export const identitySchema = v.object({ pid: v.pipe(v.number(), v.integer(), v.minValue(2)), started: v.string() });

const leaseSchema = v.object({
  version: formatVersion(),
  runner: identitySchema,
  /** When it was taken, which also tells it from the same run's other leases. */
  since: v.number(),
  /** The agent or check that is running, for whoever has to clean up after a crash. */
  child: v.optional(identitySchema),
  root: v.string(),
  task: v.string(),
  phase: v.picklist(['starting', 'working', 'checking', 'waiting', 'asking', 'merging', 'reviewing']),
  item: v.optional(v.object({ kind: v.picklist(['step', 'criterion']), number: v.number(), attempt: v.number() })),
  waitingUntil: v.optional(v.number()),
  /** What it is doing, where that is no step or criterion. */
  doing: v.optional(v.string()),
  sandboxed: v.boolean(),
  usd: v.number(),
});

export type Lease = Omit<v.InferOutput<typeof leaseSchema>, 'version'>;

/** A file among the runtime files of a project, the same by whichever link the project is reached. */
export function runtimeFile(projectDir: string, suffix: string): string {
  return join(runDirOf(owningRoot(projectDir)), `${basename(projectDir)}${suffix}`);
}

/** Makes the runtime folder, which ignores itself in git. */
export function prepareRunDir(root: string): string {
  const dir = runDirOf(existingFolder(root));
  if (realPath(dir) !== dir) throw unusable(dir, t('This folder must not be a link.'));
  makeFolder(dir);
  // A full disk may have left it empty.
  if (!statOf(join(dir, '.gitignore'))?.size) writeFileSync(join(dir, '.gitignore'), '*\n');
  return dir;
}

/** Names one task's lease. */
export interface LeaseKey {
  projectDirectory: string;
  taskDirectory: string;
}

export function getLeaseKey(catalog: Catalog, task: Task): LeaseKey {
  return { projectDirectory: catalog.projectOf(task).dir, taskDirectory: task.dir };
}

const LEASE_SUFFIX = '.lease.json';

function getLeaseFile({ projectDirectory, taskDirectory }: LeaseKey, suffix = LEASE_SUFFIX): string {
  return runtimeFile(projectDirectory, `.${recordNameOf(basename(taskDirectory)).slice(0, 16)}${suffix}`);
}

const getStopFile = (key: LeaseKey): string => getLeaseFile(key, '.stop');

/** Tells a lease from the same process's other leases. */
export function getLeaseId({ since, task }: Pick<Lease, 'since' | 'task'>): string {
  return `${since}-${sha256(task).slice(0, 8)}`;
}

export function readLeaseFile(file: string): Lease | undefined {
  const text = exists(file) ? readText(file) : undefined;
  return text === undefined ? undefined : parseJson(text, leaseSchema).value;
}

/** Returns the last lease written, whether or not its process is alive. */
export function readLease(key: LeaseKey): Lease | undefined {
  return readLeaseFile(getLeaseFile(key));
}

export function readLiveLease(key: LeaseKey): Lease | undefined {
  const lease = readLease(key);
  return lease && isAlive(lease.runner) ? lease : undefined;
}

export function listLiveLeases(projectDirectory: string): Lease[] {
  const prefix = runtimeFile(projectDirectory, '.');
  return namesIn(dirname(prefix))
    .map((name) => join(dirname(prefix), name))
    .filter((file) => file.startsWith(prefix) && /^\w{16}\.lease\.json$/.test(file.slice(prefix.length)))
    .flatMap((file) => readLeaseFile(file) ?? [])
    .filter(({ runner }) => isAlive(runner));
}

/** Part of a locked change set, so that of several processes only one gets the task. */
export function takeLease(changes: ChangeSet, key: LeaseKey, lease: Lease): void {
  changes.write(getStopFile(key), null);
  changes.write(getLeaseFile(key), formatRecord(lease));
}

/** The lease holds as it was first written, so this may fail. It never recreates a directory that has been moved. */
export function renewLease(key: LeaseKey, lease: Lease): void {
  if (exists(key.projectDirectory)) ifDiskAllows(() => replaceFile(getLeaseFile(key), formatRecord(lease)));
}

/** A lease that cannot be removed lapses when its process ends. */
export function releaseLease(key: LeaseKey): void {
  for (const file of [getStopFile(key), getLeaseFile(key)]) ifDiskAllows(() => rmSync(file, { force: true }));
}

const stopSchema = v.object({ reason: v.string(), wholeRun: v.boolean() });
/** With `wholeRun` false, only this task stops, and the run goes on with others. */
export type StopRequest = v.InferOutput<typeof stopSchema>;

/** A file, not a signal: it works on every system, and can never hit another process. */
export function requestStop(changes: ChangeSet, key: LeaseKey, request: StopRequest): void {
  changes.write(getStopFile(key), formatRecord(request));
}

export function readStopRequest(key: LeaseKey): StopRequest | undefined {
  const file = getStopFile(key);
  return exists(file) ? parseJson(readText(file) ?? '', stopSchema).value : undefined;
}

/** Kills the processes that a dead run left for this task. Returns whether the lease was a dead run's. */
function killOrphanProcesses(key: LeaseKey): boolean {
  const lease = readLease(key);
  if (!lease || isAlive(lease.runner)) return false;
  endLeftovers(lease.runner, getLeaseId(lease), lease.child);
  return true;
}

export function clearDeadLease(changes: ChangeSet, key: LeaseKey): void {
  if (killOrphanProcesses(key)) changes.write(getLeaseFile(key), null);
}

/** Resolves when the runs that were asked to stop have written their checkpoints and released the leases. */
export async function waitUntilStopped(keys: LeaseKey[]): Promise<void> {
  const deadline = Date.now() + STOP_TIMEOUT_MS;
  for (const key of keys) {
    for (let lease = readLiveLease(key); lease; lease = readLiveLease(key)) {
      if (Date.now() > deadline) throw new Refusal(t('The run (process {0}) has not stopped yet.', lease.runner.pid));
      await sleep(50);
    }
  }
}
