import { t } from '@vscode/l10n';
import { basename, dirname, join } from 'node:path';
import { lineOfKey } from '../formats/key-values';
import { stateSchema, type State } from '../formats/state-file';
import { TaskIndex } from '../model/dependencies';
import { isWithin, STATE_FILE, TASK_FILE, TASKS_DIR } from '../model/paths';
import { atOnce, type Pausing } from '../model/pausing';
import { firstError, Refusal, UnusableFile, warningAt, type Problem } from '../model/problem';
import type { Project } from '../model/project';
import type { PlanStanding } from '../model/readiness';
import type { Role } from '../model/roles';
import { qualifiedId, type Task } from '../model/task';
import type { Work } from '../model/work';
import { UserConfig } from './config';
import { Files, type Buffers } from './files';
import type { Keeper } from './keeper';
import { idsOf, orProblem, scanFolders, scanProjects, scanTasks, type TaskScan } from './scan';
import { TaskFinder } from './task-finder';
import { readStanding, readTaskPlan, type TaskPlan } from './task-plan';
import { readWork } from './work-records';

/** A root as it stands at one moment. Everything is read when first asked for, and only once. */
export class Catalog {
  readonly user: UserConfig;
  private readonly projectProblems: Problem[] = [];
  private readonly scans = new Map<string, TaskScan>();
  private readonly plans = new Map<string, TaskPlan>();
  private readonly active = new Map<string, Pick<Task, 'id' | 'dir'>[]>();
  private readonly works = new Map<string, Work>();
  private scannedProjects: Map<string, Project> | undefined;
  private allTasks: Task[] | undefined;
  private taskIndex: TaskIndex | undefined;
  private finder: TaskFinder | undefined;

  constructor(
    readonly root: string,
    buffers?: Buffers,
    readonly files = new Files(buffers),
  ) {
    this.user = new UserConfig(files);
  }

  /** For showing only: no write may rest on it. */
  static toShow(root: string, keeper?: Keeper): Catalog {
    return new Catalog(root, undefined, new Files(undefined, { keeper }));
  }

  get role(): Role {
    return this.user.roleOf(this.root);
  }

  get projects(): Project[] {
    return [...this.projectsByName.values()];
  }

  get tasks(): Task[] {
    return (this.allTasks ??= ([] as Task[]).concat(...this.allScans().map((scan) => scan.tasks)));
  }

  get index(): TaskIndex {
    const build = (): TaskIndex => new TaskIndex(this.tasks);
    return (this.taskIndex ??= this.files.keeper?.madeFrom(this.root, this.allScans(), build) ?? build());
  }

  get stateFile(): string {
    return join(this.root, STATE_FILE);
  }

  /** Undefined while `STATE.json` is broken. */
  get state(): State | undefined {
    return orProblem([], () => this.files.readJson(this.stateFile, stateSchema));
  }

  /** Reads every task, so that asking for them then takes no time. */
  *readAhead(): Pausing {
    for (const project of this.projects) if (!this.hasScanned(project)) yield* this.scan(project);
  }

  tasksOf(project: Project): Task[] {
    return this.scanOf(project).tasks;
  }

  projectOf(task: Task): Project {
    return this.findProject(task.project);
  }

  planOf(task: Task): TaskPlan {
    let plan = this.plans.get(task.dir);
    if (!plan) this.plans.set(task.dir, (plan = readTaskPlan(this.files, task)));
    return plan;
  }

  standingOf(task: Task): PlanStanding {
    const sketched = this.files.keeper || this.plans.has(task.dir) ? undefined : readStanding(this.files, task);
    // A broken plan is read whole, so that its error gets reported.
    return sketched && sketched !== 'broken' ? sketched : this.planOf(task).standing;
  }

  workOf(task: Task): Work {
    let work = this.works.get(task.dir);
    if (!work) this.works.set(task.dir, (work = readWork(this.files, this.projectOf(task).dir, task)));
    return work;
  }

  /** The ids of broken tasks included. */
  usedIds(): string[] {
    return this.projects.flatMap((project) => idsOf(this.scanOf(project)));
  }

  /** The innermost project that holds a real path. */
  projectHolding(path: string): Project | undefined {
    return this.projects
      .filter((project) => isWithin(project.dir, path))
      .sort((a, b) => b.dir.length - a.dir.length)[0];
  }

  findProject(name: string): Project {
    const exact = this.projectsByName.get(name);
    if (exact) return exact;
    const wanted = name.toLowerCase();
    const matches = this.projects.filter((project) => project.name.toLowerCase() === wanted || project.slug === wanted);
    return onlyOne(matches, name, (project) => project.name, t('There is no project "{0}".', name));
  }

  findTask(reference: string): Task {
    const describe = (task: Task): string => `${qualifiedId(task)} (${basename(task.dir)})`;
    return onlyOne(this.matchingTasks(reference), reference, describe, t('There is no task "{0}".', reference));
  }

  /** By id, `project/ID`, title or folder name; or by its folder's path, which reads no other task. */
  matchingTasks(reference: string): Task[] {
    const holder = basename(dirname(reference)) === TASKS_DIR ? this.projectHolding(reference) : undefined;
    if (holder) return this.tasksAt(reference, holder);

    const wanted = reference.toLowerCase();
    const isNamed = (task: { id: string; project: string; dir: string }): boolean =>
      [task.id, `${task.project}/${task.id}`, basename(task.dir)].some((name) => name.toLowerCase() === wanted);
    const broken = (this.mentioning(reference) ?? this.allScans()).flatMap((scan) => scan.broken).find(isNamed);
    if (broken) throw new UnusableFile(broken.problem);
    const byId = this.resolve(reference);
    if (byId.length > 0) return byId;
    return this.tasks.filter((task) => task.dir === reference || task.title.toLowerCase() === wanted || isNamed(task));
  }

  /** The same as `index.resolve`, but sooner for one who asks only a few times. */
  resolve(reference: string): Task[] {
    const scans = this.mentioning(reference);
    return (scans ? new TaskIndex(scans.flatMap((scan) => scan.tasks)) : this.index).resolve(reference);
  }

  /** A project's tasks in progress, counting those whose broken file may say so. */
  activeIn(project: Project): Pick<Task, 'id' | 'dir'>[] {
    let active = this.active.get(project.dir);
    if (!active) {
      const { tasks, broken } =
        this.scans.get(project.dir) ?? this.finder?.mayBeActiveIn(project) ?? this.scanOf(project);
      active = [...tasks.filter((task) => task.status === 'in_progress'), ...broken.filter((task) => task.mayBeActive)];
      this.active.set(project.dir, active);
    }
    return active;
  }

  /** What is wrong in project files, task files and `STATE.json`. Plans report their own. */
  problems(): Problem[] {
    const problems = this.projects.flatMap((project) => this.scanOf(project).problems);
    orProblem(problems, () => this.files.readJson(this.stateFile, stateSchema));
    return [...this.projectProblems, ...problems, ...this.clashProblems()];
  }

  clashProblems(): Problem[] {
    return this.index.clashes().flatMap((tasks) =>
      tasks.map((task) => {
        const file = join(task.dir, TASK_FILE);
        const line = lineOfKey(this.files.read(file) ?? '', 'id');
        return { file, ...warningAt(line, t('{0} tasks have the id {1}.', tasks.length, task.id)) };
      }),
    );
  }

  /** A list must not pass for complete while a file behind it cannot be read. */
  problemsBehindLists(): Problem[] {
    const inPlans = [...this.plans.values()].map((plan) => firstError(plan.problems));
    return [...this.problems(), ...inPlans.filter((error) => error !== undefined)];
  }

  private get projectsByName(): Map<string, Project> {
    return (this.scannedProjects ??= new Map(
      scanProjects(this.files, this.root, this.projectProblems).map((project) => [project.name, project]),
    ));
  }

  private mentioning(reference: string): TaskScan[] | undefined {
    // The finder searches the disk, which knows nothing of unsaved text.
    if (this.files.keeper || this.files.hasBuffers || this.scans.size === this.projectsByName.size) return undefined;
    return (this.finder ??= new TaskFinder(this.files)).mentioning(this.projects, reference.replace(/^.*\//s, ''));
  }

  private allScans(): TaskScan[] {
    return this.projects.map((project) => this.scanOf(project));
  }

  protected hasScanned(project: Project): boolean {
    return this.scans.has(project.dir);
  }

  protected scanOf(project: Project): TaskScan {
    return this.scans.get(project.dir) ?? atOnce(this.scan(project));
  }

  protected *scan({ dir, name }: Project): Pausing<TaskScan> {
    const tasksDir = join(dir, TASKS_DIR);
    const read = (): Pausing<TaskScan> => scanTasks(this.files, tasksDir, name);
    let scan = yield* this.files.keeper?.ofLong(tasksDir, read()) ?? read();
    // A linked project has another name in another root, or once its link is renamed.
    if (((scan.tasks[0] ?? scan.broken[0])?.project ?? name) !== name) scan = yield* read();
    this.scans.set(dir, scan);
    return scan;
  }

  private tasksAt(dir: string, project: Project): Task[] {
    const { tasks, broken } = scanFolders(this.files, [dir], project.name);
    if (broken[0]) throw new UnusableFile(broken[0].problem);
    return tasks;
  }
}

/** Among several, we never guess. */
export function onlyOne<Item>(
  matches: Item[],
  wanted: string,
  describe: (item: Item) => string,
  whenNone: string,
): Item {
  const [first] = matches;
  if (first === undefined) throw new Refusal(whenNone);
  if (matches.length === 1) return first;
  throw new Refusal(t('"{0}" could mean any of: {1}. Name one of them.', wanted, matches.map(describe).join(', ')));
}
