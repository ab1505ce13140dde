/**
 * Records are named after absolute paths. This moves them after a project or a task directory was moved or renamed.
 * A random token, kept both in the records and among the root's ignored runtime files, shows that it is the same
 * project, so that a clone cannot claim another project's approvals.
 */
import { randomUUID } from 'node:crypto';
import { constants, copyFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import * as v from 'valibot';
import { runtimeFile } from '../execution/lease';
import { transcriptFile } from '../execution/transcript';
import { formatRecord, formatVersion, parseJson } from '../formats/json-file';
import { isWithin, TASK_FILE } from '../model/paths';
import type { Project } from '../model/project';
import type { Task } from '../model/task';
import { ObjectStore } from '../platform/object-store';
import { approvalFile, readApproval, writeApproval } from '../store/approvals';
import type { Catalog } from '../store/catalog';
import type { ChangeSet } from '../store/change-set';
import { exists, namesIn, readText, replaceEntry } from '../store/disk';
import { Files } from '../store/files';
import { RepoRegistry } from '../store/repos';
import { holdsProjectFile, owningRoot, runDirOf } from '../store/roots';
import { orProblem } from '../store/scan';
import { formatWork, listWorkFiles, parseWork, workDirOf, workFileOf } from '../store/work-records';
import { findSourceRoot } from './isolation';
import { getSnapshotStoreDirectory } from './source';

const LOCATION_FILE = 'location.json';
const MARKER_SUFFIX = '.location.json';

const locationSchema = v.object({
  version: formatVersion(),
  token: v.string(),
  directory: v.string(),
  sourceRoot: v.string(),
});

export type Location = v.InferOutput<typeof locationSchema>;

export function readLocation(recordDirectory: string): Location | undefined {
  return readLocationFile(join(recordDirectory, LOCATION_FILE));
}

function readLocationFile(file: string): Location | undefined {
  return exists(file) ? parseJson(readText(file) ?? '', locationSchema).value : undefined;
}

/** Notes where the project is, so that its records can follow it. */
export function recordLocation(changes: ChangeSet, projectDirectory: string): void {
  const token = readLocation(workDirOf(projectDirectory))?.token ?? randomUUID();
  const text = formatRecord({ token, directory: projectDirectory, sourceRoot: findSourceRoot(projectDirectory) });
  changes.write(join(workDirOf(projectDirectory), LOCATION_FILE), text);
  changes.write(runtimeFile(projectDirectory, MARKER_SUFFIX), text);
}

/** Collects the moves of the records of projects that are no longer where they were. */
export function relocateProjects(catalog: Catalog, changes: ChangeSet): void {
  for (const runDirectory of new Set(catalog.projects.map(({ dir }) => runDirOf(owningRoot(dir))))) {
    for (const name of namesIn(runDirectory).filter((candidate) => candidate.endsWith(MARKER_SUFFIX))) {
      const marker = readLocationFile(join(runDirectory, name));
      const old = marker && !holdsProjectFile(marker.directory) ? readLocation(workDirOf(marker.directory)) : undefined;
      if (!old || old.token !== marker?.token) continue;
      const ids = new Set(
        listWorkFiles(workDirOf(old.directory)).map((file) => parseWork(file, readText(file))?.taskId),
      );
      const project = catalog.projects.find(
        (candidate) =>
          runDirOf(owningRoot(candidate.dir)) === runDirectory &&
          catalog.tasksOf(candidate).some(({ id }) => ids.has(id)),
      );
      if (!project) continue;
      changes.write(join(runDirectory, name), null);
      relocateProject(catalog, changes, old, project);
    }
  }
}

function relocateProject(catalog: Catalog, changes: ChangeSet, old: Location, project: Project): void {
  const moveIfFree = (from: string, to: string): void => {
    if (exists(from) && !exists(to)) changes.move(from, to);
  };
  const [from, to] = [workDirOf(old.directory), workDirOf(project.dir)];
  for (const name of namesIn(from)) if (name !== LOCATION_FILE) moveIfFree(join(from, name), join(to, name));
  const sourceRoot = findSourceRoot(project.dir);
  const [oldStore, newStore] = [getSnapshotStoreDirectory(old.sourceRoot), getSnapshotStoreDirectory(sourceRoot)];
  // Other projects may still use the old store, or already the new one.
  if (!exists(old.sourceRoot) && !exists(newStore)) moveIfFree(oldStore, newStore);
  else if (oldStore !== newStore && exists(oldStore)) copyStoreObjects(oldStore, newStore);
  for (const task of catalog.tasksOf(project))
    moveApproval(changes, join(old.directory, relative(project.dir, task.dir)), task);
  moveIfFree(
    join(runDirOf(owningRoot(project.dir)), `${basename(old.directory)}.transcripts`),
    runtimeFile(project.dir, '.transcripts'),
  );
  changes.write(join(from, LOCATION_FILE), null);
  recordLocation(changes, project.dir);
}

function copyStoreObjects(fromDirectory: string, toDirectory: string): void {
  const from = ObjectStore.open(fromDirectory);
  const to = ObjectStore.open(toDirectory, from.objectFormat);
  for (const directory of namesIn(from.objectDirectory).filter((name) => name !== 'info')) {
    for (const name of namesIn(join(from.objectDirectory, directory))) {
      const target = join(to.objectDirectory, directory, name);
      if (!exists(target))
        replaceEntry(target, (temporary) =>
          copyFileSync(join(from.objectDirectory, directory, name), temporary, constants.COPYFILE_FICLONE),
        );
    }
  }
}

/** Collects the moves of the records whose task is now in another directory. Ids are never reused. */
export function relocateTasks(catalog: Catalog, changes: ChangeSet): void {
  for (const project of catalog.projects) {
    const files = listWorkFiles(workDirOf(project.dir));
    const tasks = files.length > 0 ? catalog.tasksOf(project) : [];
    const current = new Set(tasks.map((task) => workFileOf(project.dir, task)));
    for (const file of files.filter((candidate) => !current.has(candidate))) {
      const work = orProblem([], () => parseWork(file, changes.textOf(file)));
      if (!work?.taskDirectory || exists(join(work.taskDirectory, TASK_FILE))) continue;
      const [task, duplicate] = tasks.filter(({ id }) => id === work.taskId);
      if (!task || duplicate || exists(workFileOf(project.dir, task))) continue;
      const rebase = createPathRebaser(work.taskDirectory, task.dir);
      const branches = work.branches.map((branch) => ({ ...branch, top: rebase(branch.top) }));
      changes.write(
        workFileOf(project.dir, task),
        formatWork({ ...work, taskDirectory: task.dir, branches, tracked: work.tracked.map(rebase) }),
      );
      changes.write(file, null);
      moveApproval(changes, work.taskDirectory, task);
      const [oldName, newName] = [basename(work.taskDirectory), basename(task.dir)];
      const registry = RepoRegistry.ofProject(catalog.files, project.dir);
      const bindings = oldName === newName ? [] : registry.bindingsOf(oldName);
      if (bindings.length > 0)
        for (const [name, list] of [
          [oldName, []],
          [newName, bindings],
        ] as const)
          registry.writeBindings(changes, name, [...list], new Date());
      const [oldLog, newLog] = [transcriptFile(project.dir, work.taskDirectory), transcriptFile(project.dir, task.dir)];
      if (exists(oldLog) && !exists(newLog)) changes.move(oldLog, newLog);
    }
  }
}

/** Returns the function that maps a path of the task's old project to the same path of its new one. */
function createPathRebaser(oldTaskDirectory: string, taskDirectory: string): (path: string) => string {
  const [from, to] = [dirname(dirname(oldTaskDirectory)), dirname(dirname(taskDirectory))];
  return (path) => (isWithin(from, path) || isWithin(path, from) ? join(to, relative(from, path)) : path);
}

function moveApproval(changes: ChangeSet, oldTaskDirectory: string, task: Task): void {
  const old = { ...task, dir: oldTaskDirectory };
  const approval = exists(approvalFile(task)) ? undefined : readApproval(new Files(), old);
  if (!approval) return;
  const oldProject = dirname(dirname(oldTaskDirectory));
  const rebase = createPathRebaser(oldTaskDirectory, task.dir);
  writeApproval(changes, task, {
    ...approval,
    allowed: approval.allowed.map((path) => (isWithin(oldProject, path) ? rebase(path) : path)),
  });
  changes.write(approvalFile(old), null);
}
