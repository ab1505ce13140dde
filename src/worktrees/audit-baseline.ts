/** The files as they were before a turn. Like git's index it caches object ids by stat data, and it outlives a crash. */
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Work } from '../model/work';
import type { TreeEntry } from '../platform/object-store';
import { ifDiskAllows, replaceFile, statOf } from '../store/disk';
import { recordNameOf } from '../store/home';
import { workDirOf } from '../store/work-records';

const baselineSchema = v.object({
  version: v.literal(2),
  since: v.number(),
  /** Absent without a sandbox. */
  mounts: v.optional(v.object({ open: v.array(v.string()), closed: v.array(v.string()) })),
  /** The inode of each read-only mount. If the user replaces one, the sandbox no longer protects it. */
  closedInodes: v.record(v.string(), v.number()),
  /** Checking each of 100,000 entries would cost more than the scan. */
  files: v.custom<[string, BaselineFile][]>(Array.isArray),
});

export type BaselineFile = [signature: string, entry: TreeEntry];

export interface AuditBaseline extends Omit<v.InferOutput<typeof baselineSchema>, 'version' | 'files'> {
  files: Map<string, BaselineFile>;
}

export function getBaselinesDirectory(projectDirectory: string): string {
  return join(workDirOf(projectDirectory), 'baselines');
}

/** Tasks that run in place take turns, and so share one baseline and its cache. */
export function getBaselineFile(projectDirectory: string, taskId: string, isolation: Work['isolation']): string {
  return join(
    getBaselinesDirectory(projectDirectory),
    isolation === 'worktree' ? recordNameOf(taskId).slice(0, 16) : 'in-place',
  );
}

export function saveBaseline(file: string, { files, ...rest }: AuditBaseline): void {
  replaceFile(file, JSON.stringify({ version: 2, ...rest, files: [...files] }));
}

export function loadBaseline(file: string): AuditBaseline | undefined {
  try {
    const stored = v.parse(baselineSchema, JSON.parse(readFileSync(file, 'utf8')));
    return { ...stored, files: new Map(stored.files) };
  } catch {
    // It is missing, or a power cut left it empty. The next turn takes a new one.
    return undefined;
  }
}

/** A live run calls this every few seconds, so that a later one can tell when it died. */
export function recordHeartbeat(file: string): void {
  ifDiskAllows(() => utimesSync(file, new Date(), new Date()));
}

export function readLastHeartbeat(file: string): number {
  return statOf(file)?.mtimeMs ?? 0;
}
