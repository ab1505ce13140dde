/** Where each project's run records live in the config folder: its profile, its tasks' work and their snapshots. */
import { join } from 'node:path';
import { WORK_RECORD_VERSION, workRecordSchema } from '../formats/work-record';
import type { Task } from '../model/task';
import { newWork, type Work } from '../model/work';
import type { ChangeSet } from './change-set';
import { namesIn } from './disk';
import { jsonIn, type Files } from './files';
import { homeFile, recordNameOf } from './home';

export const WORK_DIR = 'work';

const shortNameOf = (dir: string): string => recordNameOf(dir).slice(0, 32);
const workNameOf = (task: Pick<Task, 'id' | 'dir'>): string => `task-${shortNameOf(task.dir)}.json`;

export function workDirOf(projectDir: string): string {
  return homeFile(WORK_DIR, shortNameOf(projectDir));
}

export function workFileOf(projectDir: string, task: Pick<Task, 'id' | 'dir'>): string {
  return join(workDirOf(projectDir), workNameOf(task));
}

export function parseWork(file: string, text: string | undefined): Work | undefined {
  return text === undefined ? undefined : jsonIn(file, text, workRecordSchema);
}

/** Returns the files of all run records in a project's record directory, including those of deleted tasks. */
export function listWorkFiles(recordDirectory: string): string[] {
  return namesIn(recordDirectory).flatMap((name) =>
    /^task-\w+\.json$/.test(name) ? [join(recordDirectory, name)] : [],
  );
}

export function formatWork(work: Work): string {
  return `${JSON.stringify({ ...work, version: WORK_RECORD_VERSION })}\n`;
}

function ownWork(work: Work | undefined, task: Pick<Task, 'id' | 'dir'>): Work {
  return work?.taskId === task.id ? work : newWork(task.id);
}

export function readWork(files: Files, projectDir: string, task: Pick<Task, 'id' | 'dir'>): Work {
  const isRecorded =
    files.recordsIn(WORK_DIR).size > 0 &&
    files.recordsIn(`${WORK_DIR}/${shortNameOf(projectDir)}`).has(workNameOf(task));
  if (!isRecorded) return newWork(task.id);
  const file = workFileOf(projectDir, task);
  return ownWork(
    files.parsed(file, (text) => parseWork(file, text)),
    task,
  );
}

/** `edit` gets the record as the change set has it so far, and gives the keys to change. */
export function editWork(
  changes: ChangeSet,
  projectDir: string,
  task: Pick<Task, 'id' | 'dir'>,
  edit: (work: Work) => Partial<Work>,
): void {
  const file = workFileOf(projectDir, task);
  const work = ownWork(parseWork(file, changes.textOf(file)), task);
  const edited = { ...work, ...edit(work) };
  if (JSON.stringify(edited) !== JSON.stringify(work))
    changes.write(file, formatWork({ ...edited, taskDirectory: task.dir }));
}
