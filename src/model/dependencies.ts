import type { Task } from './task';

export function dependenciesOf(task: Task): string[] {
  return task.depends_on_cross.length > 0 ? [...task.depends_on, ...task.depends_on_cross] : task.depends_on;
}

/** Tasks by id, in any letter case. Ids can clash after a merge, so a reference may name several tasks. */
export class TaskIndex {
  private readonly byId = new Map<string, Task[]>();
  private readonly needs = new WeakMap<Task, Task[]>();

  constructor(tasks: Iterable<Task>) {
    for (const task of tasks) {
      const id = task.id.toUpperCase();
      const twins = this.byId.get(id);
      if (twins) twins.push(task);
      else this.byId.set(id, [task]);
    }
  }

  /** `reference` is `ID` or `project/ID`. */
  resolve(reference: string): Task[] {
    const wanted = reference.toUpperCase();
    const slash = wanted.lastIndexOf('/');
    const tasks = this.byId.get(wanted.slice(slash + 1)) ?? [];
    return slash < 0 ? tasks : tasks.filter((task) => task.project.toUpperCase() === wanted.slice(0, slash));
  }

  neededBy(task: Task): readonly Task[] {
    let needed = this.needs.get(task);
    if (!needed) this.needs.set(task, (needed = dependenciesOf(task).flatMap((reference) => this.resolve(reference))));
    return needed;
  }

  clashes(): Task[][] {
    return [...this.byId.values()].filter((tasks) => tasks.length > 1);
  }

  /** The shortest chain of dependencies that leads from one task to another, both included. */
  chain(from: Task, to: Task): Task[] | undefined {
    const cameFrom = new Map<Task, Task | undefined>([[from, undefined]]);
    for (const task of cameFrom.keys()) {
      if (task.dir === to.dir) {
        const chain: Task[] = [];
        for (let link: Task | undefined = task; link; link = cameFrom.get(link)) chain.push(link);
        return chain.reverse();
      }
      for (const next of this.neededBy(task)) {
        if (!cameFrom.has(next)) cameFrom.set(next, task);
      }
    }
    return undefined;
  }
}

/** Returns a task's direct and indirect dependencies. */
export function listAllDependencies(catalog: { readonly index: TaskIndex }, task: Task): Task[] {
  const found = new Map([[task.dir, task]]);
  for (const dependent of found.values())
    for (const dependency of dependenciesOf(dependent).length > 0 ? catalog.index.neededBy(dependent) : [])
      if (!found.has(dependency.dir)) found.set(dependency.dir, dependency);
  return [...found.values()].slice(1);
}
