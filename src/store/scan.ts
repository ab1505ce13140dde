/** Reads projects and tasks off the disk. What cannot be read becomes a problem, and hides nothing else. */
import { basename, join, sep } from 'node:path';
import { isEclipseProject, parseProject } from '../formats/project-file';
import { parseTask } from '../formats/task-file';
import { PROJECT_FILE, PROJECTS_DIR, TASK_FILE } from '../model/paths';
import type { Pausing } from '../model/pausing';
import { firstError, UnusableFile, type Problem } from '../model/problem';
import type { Project, ProjectFields } from '../model/project';
import { compareText } from '../model/readiness';
import type { Task } from '../model/task';
import { isFolder, listFolder, realPath } from './disk';
import type { Files } from './files';

export interface BrokenTask {
  /** Whatever could be made out; it may be empty. */
  id: string;
  dir: string;
  project: string;
  problem: Problem;
  /** One side of its merge conflict, say, has it in progress. */
  mayBeActive: boolean;
}

export interface TaskScan {
  tasks: Task[];
  broken: BrokenTask[];
  problems: Problem[];
}

interface ProjectReading {
  fields: ProjectFields;
  isOurs: boolean;
  problems: Problem[];
}

/** A task that can be used, or else what is known of it. */
type TaskReading = { problems: Problem[] } & (
  { task: Task; broken?: undefined } | { task?: undefined; broken: BrokenTask }
);

const FOLDERS_A_STEP = 50;
const NO_PROBLEMS: Problem[] = [];

export function orProblem<Value>(problems: Problem[], read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UnusableFile)) throw error;
    problems.push(error.problem);
    return undefined;
  }
}

export function scanProjects(files: Files, root: string, problems: Problem[]): Project[] {
  const own = readProject(files, root, root, problems);
  const rootIsProject = own.status !== 'unregistered';
  const dir = join(root, PROJECTS_DIR);
  const realDir = realPath(dir);
  const listed = (orProblem(problems, () => listFolder(dir)) ?? [])
    .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || isFolder(join(dir, entry.name))))
    .sort((a, b) => compareText(a.name, b.name))
    .map((entry) => {
      const real = entry.isDirectory() ? join(realDir, entry.name) : realPath(join(dir, entry.name));
      return { ...readProject(files, real, join(dir, entry.name), problems), name: entry.name };
    })
    // A repository that is its own project may keep ordinary code in `project/`.
    .filter((project) => !rootIsProject || project.status !== 'unregistered');
  const projects = new Map<string, Project>();
  for (const project of rootIsProject ? [own, ...listed] : listed) {
    if (!projects.has(project.dir) || project.dir === project.entry) projects.set(project.dir, project);
  }
  return [...projects.values()];
}

function projectIn(file: string, text: string | undefined): ProjectReading {
  const isOurs = text !== undefined && !isEclipseProject(text);
  const { fields, faults } = parseProject(isOurs ? text : '');
  return { fields, isOurs, problems: isOurs ? faults.map((fault) => ({ file, ...fault })) : [] };
}

function readProject(files: Files, dir: string, entry: string, problems: Problem[]): Project {
  const file = join(dir, PROJECT_FILE);
  const found: Problem[] = [];
  const read =
    orProblem(found, () => files.parsed(file, (text) => projectIn(file, text))) ?? projectIn(file, undefined);
  found.push(...read.problems);
  problems.push(...found);
  const { fields } = read;
  const status = firstError(found) ? 'unreadable' : read.isOurs ? fields.status : 'unregistered';
  return { ...fields, name: fields.name || basename(dir), status, dir, entry };
}

/** The real paths of the folders that may hold a task. */
function taskFoldersIn(files: Files, tasksDir: string, problems: Problem[]): string[] {
  const realDir = realPath(tasksDir) + sep;
  const dirs: string[] = [];
  for (const entry of orProblem(problems, () => listFolder(tasksDir)) ?? []) {
    if (entry.name.startsWith('.') || entry.isFile()) continue;
    const path = realDir + entry.name;
    dirs.push(entry.isDirectory() ? path : files.kept(path, () => realPath(path)));
  }
  return dirs;
}

export function* scanTasks(files: Files, tasksDir: string, project: string): Pausing<TaskScan> {
  const scan = emptyScan();
  const dirs = taskFoldersIn(files, tasksDir, scan.problems);
  for (let from = 0; from < dirs.length; from += FOLDERS_A_STEP) {
    yield;
    scanFolders(files, dirs.slice(from, from + FOLDERS_A_STEP), project, scan);
  }
  return scan;
}

function emptyScan(): TaskScan {
  return { tasks: [], broken: [], problems: [] };
}

export function scanFolders(files: Files, dirs: string[], project: string, scan = emptyScan()): TaskScan {
  for (const dir of dirs) {
    const read = readTaskIn(files, dir, project);
    if (!read) continue;
    scan.problems.push(...read.problems);
    // One folder can be reached by way of two projects.
    if (read.task) scan.tasks.push(read.task.project === project ? read.task : { ...read.task, project });
    else scan.broken.push({ ...read.broken, project });
  }
  return scan;
}

function readTaskIn(files: Files, dir: string, project: string): TaskReading | undefined {
  const file = dir + sep + TASK_FILE;
  try {
    return files.parsed(file, (text) => (text === undefined ? undefined : taskIn(file, text, dir, project)));
  } catch (error) {
    if (!(error instanceof UnusableFile)) throw error;
    const { problem } = error;
    return { broken: { id: '', dir, project, problem, mayBeActive: false }, problems: [problem] };
  }
}

function taskIn(file: string, text: string, dir: string, project: string): TaskReading {
  const { fields, faults } = parseTask(text);
  const task = fields as Task;
  task.title ||= basename(dir);
  task.project = project;
  task.dir = dir;
  if (faults.length === 0) return { task, problems: NO_PROBLEMS };
  const problems = faults.map((fault) => ({ file, ...fault }));
  const problem = firstError(problems);
  if (!problem) return { task, problems };
  return {
    broken: { id: task.id, dir, project, problem, mayBeActive: /^status: *in.progress/im.test(text) },
    problems,
  };
}

export function idsOf(scan: TaskScan): string[] {
  return [...scan.tasks, ...scan.broken].map((task) => task.id);
}
