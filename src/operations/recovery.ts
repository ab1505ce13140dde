/** Brings a root's run records up to date with the disk. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { prepareRunDir, readLeaseFile, runtimeFile, takeLease } from '../execution/lease';
import { endLeftovers } from '../execution/leftovers';
import { isAlive } from '../execution/process-identity';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import type { Task } from '../model/task';
import type { Work } from '../model/work';
import { Git } from '../platform/git';
import { Catalog } from '../store/catalog';
import { ChangeSet } from '../store/change-set';
import { exists, namesIn, readText, sha256 } from '../store/disk';
import { Files } from '../store/files';
import { homeFile } from '../store/home';
import { owningRoot } from '../store/roots';
import { orProblem } from '../store/scan';
import { listWorkFiles, parseWork, WORK_DIR, workDirOf } from '../store/work-records';
import { convertVersion1Changes, removeVersion1Files } from '../worktrees/migration';
import { recordLocation, relocateProjects, relocateTasks } from '../worktrees/relocation';
import { collectUnsavedChanges, mayHaveUnsavedChanges } from '../worktrees/unsaved-changes';
import { withTaskLeases } from './leases';
import { change, type Context, type Effect, type Session } from './operation';
import { isRunning } from './task-edits';
import { setWork } from './work-edits';

/** Puts on record what a crashed turn or a person wrote. The caller holds the lease. Returns the out-of-scope paths. */
export async function saveUnsavedChanges(session: Session, task: Task): Promise<string[]> {
  const catalog = new Catalog(session.root);
  const work = catalog.workOf(task);
  if (!mayHaveUnsavedChanges(work)) return [];
  const unsaved = await collectUnsavedChanges(catalog, task);
  await change(session, (context) => setWork(context, task, { changes: unsaved.changes, inFlight: null }));
  unsaved.markSaved();
  return unsaved.outOfScopePaths;
}

/** Returns the effects that record a crashed turn's writes, for an operation that takes the task from its dead run. */
export function listRecoveryEffects({ catalog, actor }: Context, task: Task): Effect[] {
  if (!catalog.workOf(task).inFlight || isRunning(catalog, task)) return [];
  const session = { root: catalog.root, actor };
  return [
    {
      async run() {
        await updateRecords(session);
        await withTaskLeases(session, [task], () => saveUnsavedChanges(session, task));
      },
    },
  ];
}

function hasMoves(catalog: Catalog, relocate: typeof relocateTasks): boolean {
  const trial = new ChangeSet(new Files());
  relocate(catalog, trial);
  return trial.list().length > 0;
}

export function needsRecordUpdate(catalog: Catalog): boolean {
  return (
    hasMoves(catalog, relocateProjects) ||
    hasMoves(catalog, relocateTasks) ||
    listRecordedTasks(catalog).some(({ work }) => work.version1)
  );
}

/** Follows moved directories, and migrates the records of version 1. It writes only if there is something to do. */
export async function updateRecords(session: Session): Promise<void> {
  if (session.actor === 'agent' || namesIn(homeFile(WORK_DIR)).length === 0) return;
  let catalog = new Catalog(session.root);
  for (const relocate of [relocateProjects, relocateTasks]) {
    if (!hasMoves(catalog, relocate)) continue;
    await change(session, (context) => relocate(context.catalog, context.changes));
    catalog = new Catalog(session.root);
  }
  for (const project of catalog.projects) await migrateProject(session, catalog, project);
}

/** Returns the tasks that have a readable run record, without scanning a project that has none. */
export function listRecordedTasks(catalog: Catalog, projects = catalog.projects): { task: Task; work: Work }[] {
  return projects
    .filter(({ dir }) => listWorkFiles(workDirOf(dir)).length > 0)
    .flatMap((project) => catalog.tasksOf(project))
    .flatMap((task) => {
      const work = orProblem([], () => catalog.workOf(task));
      return work ? [{ task, work }] : [];
    });
}

async function migrateProject(session: Session, catalog: Catalog, project: Project): Promise<void> {
  // Version 1 had one lease for a whole project.
  const leaseFile = runtimeFile(project.dir, '.lease.json');
  const lease = readLeaseFile(leaseFile);
  if (lease && isAlive(lease.runner))
    throw new Refusal(
      t('A run of an earlier version (process {0}) is working in {1}. End it first.', lease.runner.pid, project.name),
    );
  if (lease) {
    endLeftovers(lease.runner, `${lease.since}-${sha256(project.dir).slice(0, 8)}`, lease.child);
    await change(session, ({ changes }) => {
      takeLease(changes, { projectDirectory: project.dir, taskDirectory: lease.task }, lease);
      changes.write(leaseFile, null);
    });
  }
  const outdated = listRecordedTasks(catalog, [project]).filter(({ work }) => work.version1);
  for (const { task, work } of outdated) {
    if (!work.version1) continue;
    const fields = await convertVersion1Changes(catalog, task, work.version1);
    await change(session, (context) => {
      setWork(context, task, (current) => (current.version1 ? fields : {}));
      prepareRunDir(owningRoot(project.dir));
      recordLocation(context.changes, project.dir);
    });
    const top = work.version1.worktree?.top;
    if (top !== undefined) await new Git(project.dir).query('worktree', 'remove', '--force', top);
  }
  // A task in the trash may still have such a record.
  const isMigrated = (file: string): boolean => orProblem([], () => parseWork(file, readText(file)))?.version1 === null;
  if (exists(join(workDirOf(project.dir), 'blobs')) && listWorkFiles(workDirOf(project.dir)).every(isMigrated))
    await removeVersion1Files(project.dir);
}
