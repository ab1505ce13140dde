/** What the operations on repositories need of a task, whichever layout keeps it. */
import { t } from '@vscode/l10n';
import { basename } from 'node:path';
import { Refusal } from '../../model/problem';
import type { RepoScope } from '../../model/repos';
import { isOpen, type Task } from '../../model/task';
import { hasPendingChanges } from '../../model/work';
import { writerOf } from '../../store/bindings';
import type { Catalog } from '../../store/catalog';
import { RepoRegistry } from '../../store/repos';
import type { Context } from '../operation';
import { assertNotRunning, isRunning } from '../task-edits';
import { setWork } from '../work-edits';

/** A folder that may hold repositories, and the tasks that work in them. */
export interface RepoHolder {
  name: string;
  registry: RepoRegistry;
  tasks(): RepoTask[];
}

export interface RepoTask {
  name: string;
  /** The name of its folder. */
  slug: string;
  holder: RepoHolder;
  /** Set for one of our own tasks, which has an approval and a review. */
  own?: Task;
  isOpen: boolean;
  scope: RepoScope;
  /** The checkout that it counts as writing in while it has no scope. */
  unscopedCheckout?: string;
  /** The key of the conversation that writes for it, or `RUN`. */
  writer(): string | undefined;
  setScope(context: Context, scope: RepoScope): void;
  /** Refuses while the task's work is under way, or awaits review. */
  assertMayLeave(): void;
}

const RUN = 'run';

export function projectHolder(catalog: Catalog, name: string): RepoHolder {
  const project = catalog.findProject(name);
  return {
    name: project.name,
    registry: RepoRegistry.ofProject(catalog.files, project.dir),
    tasks: () => catalog.tasksOf(project).map((task) => ownRepoTask(catalog, task)),
  };
}

export function ownRepoTask(catalog: Catalog, task: Task): RepoTask {
  return {
    name: task.id,
    slug: basename(task.dir),
    holder: projectHolder(catalog, task.project),
    own: task,
    isOpen: isOpen(task),
    scope: catalog.workOf(task).repos,
    writer: () =>
      isRunning(catalog, task) && catalog.workOf(task).isolation !== 'worktree' ? RUN : writerOf(task.dir),
    setScope: (context, repos) => setWork(context, task, { repos }),
    assertMayLeave() {
      assertNotRunning(catalog, task);
      const work = catalog.workOf(task);
      if (work.inFlight ?? hasPendingChanges(work))
        throw new Refusal(t('{0} has changes that await your review. Accept or discard them first.', task.id));
    },
  };
}
