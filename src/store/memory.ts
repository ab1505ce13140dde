/** The working memory in a folder, whatever kind of plan lies beside it. */
import { join } from 'node:path';
import * as v from 'valibot';
import { delegateSchema } from '../formats/delegate-files';
import { parseJson } from '../formats/json-file';
import { splitLines } from '../formats/lines';
import { DELEGATES_DIR, DESIGN_FILE, FINDINGS_FILE, PROGRESS_FILE, ROLES_DIR } from '../model/paths';
import { describeProblem, type Problem } from '../model/problem';
import { compareText } from '../model/readiness';
import { exists, listFolder, realPath, statOf } from './disk';
import type { Files } from './files';
import { orProblem } from './scan';

const MEMORY_FILES = [DESIGN_FILE, FINDINGS_FILE, PROGRESS_FILE];

export type Delegate = v.InferOutput<typeof delegateSchema> & { id: string; dir: string };

/** An agent may have made it a link, to have us read or write what it cannot itself, or something other than a file. */
export function isPlainPath(file: string): boolean {
  return realPath(file) === file && statOf(file)?.isFile() !== false;
}

/** Empty where it is missing or a link. It throws where the file cannot be read. */
export function usableMemory(files: Files, file: string): string {
  return (isPlainPath(file) && files.read(file)) || '';
}

/** Empty, too, where it cannot be read. */
export function readMemory(files: Files, file: string): string {
  return orProblem([], () => usableMemory(files, file)) ?? '';
}

/** For showing. A file that cannot be read gives the reason, so that it does not pass for empty. */
export function shownMemory(files: Files, file: string): string {
  const problems: Problem[] = [];
  return orProblem(problems, () => usableMemory(files, file)) ?? problems.map(describeProblem).join('\n');
}

function foldersIn(dir: string): string[] {
  return (orProblem([], () => listFolder(dir)) ?? [])
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort(compareText);
}

export function rolesIn(dir: string): string[] {
  return foldersIn(join(dir, ROLES_DIR));
}

export function memoryFilesIn(dir: string): string[] {
  const ofRoles = rolesIn(dir).flatMap((role) =>
    [FINDINGS_FILE, PROGRESS_FILE].map((name) => join(ROLES_DIR, role, name)),
  );
  return [...MEMORY_FILES, ...ofRoles].map((name) => join(dir, name)).filter(exists);
}

export function ledgersIn(dir: string): string[] {
  return (orProblem([], () => listFolder(dir)) ?? [])
    .filter(({ name }) => /^ledger-.+\.jsonl$/.test(name))
    .map(({ name }) => join(dir, name));
}

export const statusFileOf = (laneDir: string): string => join(laneDir, 'status.json');
export const briefFileOf = (laneDir: string): string => join(laneDir, 'brief.md');
export const resultFileOf = (laneDir: string): string => join(laneDir, 'result.md');

export function readDelegate(files: Files, taskDir: string, id: string): Delegate {
  const dir = join(taskDir, DELEGATES_DIR, id);
  return { ...files.readJson(statusFileOf(dir), delegateSchema), id, dir };
}

export function delegateIdsIn(taskDir: string): string[] {
  return foldersIn(join(taskDir, DELEGATES_DIR)).filter((id) => exists(statusFileOf(join(taskDir, DELEGATES_DIR, id))));
}

export function delegatesIn(files: Files, taskDir: string, problems: Problem[] = []): Delegate[] {
  return delegateIdsIn(taskDir).flatMap((id) => orProblem(problems, () => readDelegate(files, taskDir, id)) ?? []);
}

export function hasMemory(dir: string): boolean {
  return (orProblem([], () => listFolder(dir)) ?? []).some(({ name }) => {
    if (name === DELEGATES_DIR) return delegateIdsIn(dir).length > 0;
    if (name === ROLES_DIR) return memoryFilesIn(dir).length > 0;
    return MEMORY_FILES.includes(name);
  });
}

const ledgerEntrySchema = v.object({
  tick: v.number(),
  ts: v.optional(v.string(), ''),
  agent: v.optional(v.string(), ''),
  event: v.optional(v.string(), ''),
  summary: v.optional(v.string(), ''),
  files: v.optional(v.array(v.string()), []),
});
export type LedgerEntry = v.InferOutput<typeof ledgerEntrySchema>;

/** The events of all the workers, in order. A line that is being written, or is broken, is passed over. */
export function ledgerEntriesIn(files: Files, dir: string): LedgerEntry[] {
  return ledgersIn(dir)
    .flatMap((ledger) => splitLines(readMemory(files, ledger)))
    .flatMap((line) => parseJson(line, ledgerEntrySchema).value ?? [])
    .sort((a, b) => a.tick - b.tick);
}
