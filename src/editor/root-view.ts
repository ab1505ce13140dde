import { basename, dirname } from 'node:path';
import type { Problem } from '../model/problem';
import type { Role } from '../model/roles';
import type { Task } from '../model/task';
import type { Overview } from '../operations/overview';
import type { Catalog } from '../store/catalog';
import type { FoundRoot } from '../store/roots';
import { orProblem } from '../store/scan';
import { planFileOf } from '../store/task-plan';

/** Names a task in a command's arguments, which must survive being sent to the UI and back. */
export interface TaskRef {
  root: string;
  task: string;
}

/** One root as the window last read it. */
export class RootView {
  constructor(
    readonly found: FoundRoot,
    readonly catalog: Catalog,
    readonly overview: Overview,
  ) {}

  get dir(): string {
    return this.found.dir;
  }

  get name(): string {
    return basename(this.dir);
  }

  /** With a broken config nothing can run, which is what the strategist's role means too. */
  get role(): Role {
    return orProblem([], () => this.catalog.role) ?? 'strategist';
  }

  get problems(): Problem[] {
    return this.overview.problems;
  }

  taskAt(dir: string): Task | undefined {
    const project = this.catalog.projectHolding(dir);
    return (project ? this.catalog.tasksOf(project) : this.catalog.tasks).find((task) => task.dir === dir);
  }

  taskWithPlan(file: string): Task | undefined {
    const task = this.taskAt(dirname(file));
    return task && planFileOf(task) === file ? task : undefined;
  }

  refTo(task: Task): TaskRef {
    return { root: this.dir, task: task.dir };
  }
}
