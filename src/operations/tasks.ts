import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { spliceLines, splitLines } from '../formats/lines';
import { asPlanText } from '../formats/plan-edits';
import { formatTask, parseTask } from '../formats/task-file';
import { taskFolderName } from '../model/names';
import { CHECKPOINTS_DIR, TASK_FILE, TASKS_DIR } from '../model/paths';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { byQueueOrder, compareText } from '../model/readiness';
import { isOpen, TASK_STATUSES, type Task, type TaskFields } from '../model/task';
import { dateOf } from '../model/time';
import { hasPendingChanges } from '../model/work';
import { exists, realPath } from '../store/disk';
import { issueId } from '../store/ids';
import { assertNoWorktree } from '../store/repos';
import { freeTrashPath, taskTrashOf } from '../store/trash';
import {
  choice,
  count,
  date,
  flag,
  line,
  priority,
  projectReference,
  taskReference,
  text,
  type Optional,
} from './inputs';
import { moveTo } from './moves';
import { defineOperation, defineQuery, type Context } from './operation';
import { registeredProject } from './projects';
import { assertNotRunning, mirrorState, setFields, withGiven } from './task-edits';

export const listTasks = defineQuery({
  describe: () => t('List tasks'),
  input: () =>
    v.object({
      project: v.optional(projectReference()),
      status: v.optional(choice(t('Only this status'), TASK_STATUSES)),
    }),
  read(catalog, { project, status }): Task[] {
    const tasks = project === undefined ? catalog.tasks : catalog.tasksOf(catalog.findProject(project));
    return tasks
      .filter((task) => status === undefined || task.status === status)
      .sort((a, b) => compareText(a.project, b.project) || byQueueOrder(a, b));
  },
});

type EditableFields = Pick<TaskFields, 'priority' | 'deadline' | 'description' | 'notes' | 'max_iterations'> & {
  order: number;
};

const editableFields = (): Optional<EditableFields> => ({
  priority: v.optional(priority()),
  order: v.optional(count(t('Position among tasks of the same priority'))),
  deadline: v.optional(date(t('Deadline, as 2027-01-31; empty for none'))),
  description: v.optional(text(t('What the task is about'))),
  notes: v.optional(text(t('Notes, which the agent also reads'))),
  max_iterations: v.optional(count(t('Cap on iterations; 0 uses the default'))),
});

/** Gives a new task its id, its folder and its file. */
export function addTask(
  { catalog, changes, now }: Context,
  project: Project,
  given: Pick<TaskFields, 'title'> & Partial<TaskFields>,
): Task {
  const { id, number } = issueId(catalog, changes, project);
  const tasksDir = realPath(join(project.dir, TASKS_DIR));
  const isTaken = (name: string): boolean =>
    exists(join(tasksDir, name)) || changes.textOf(join(tasksDir, name, TASK_FILE)) !== undefined;
  const dir = join(tasksDir, taskFolderName(given.title, id, isTaken));
  const defaults = { ...parseTask('').fields, order: number, created: dateOf(now) };
  const fields = { ...withGiven<TaskFields>(defaults, given), id, project: project.name };
  changes.write(join(dir, TASK_FILE), formatTask(fields));
  changes.makeFolder(join(dir, CHECKPOINTS_DIR));
  return { ...fields, dir };
}

export const createTask = defineOperation({
  describe: () => t('Create a task'),
  chat: { except: ['max_iterations'] },
  input: () => v.object({ project: v.optional(projectReference()), title: line(t('Title')), ...editableFields() }),
  propose(context, { project, ...fields }) {
    const task = addTask(context, registeredProject(context.catalog, project), fields);
    return { summary: t('Create task {0}: {1}', task.id, task.title), result: task };
  },
});

export const updateTask = defineOperation({
  describe: () => t('Change a task'),
  chat: { except: ['force', 'max_iterations', 'plan_file', 'created', 'completed'] },
  input: () =>
    v.object({
      id: taskReference(),
      title: v.optional(line(t('Title'))),
      ...editableFields(),
      created: v.optional(date(t('When it was created'))),
      completed: v.optional(date(t('When it was completed'))),
      plan_file: v.optional(
        v.pipe(
          line(t("The plan's file name")),
          v.regex(/^[^.\\/#][^\\/#]*$/, t("plan_file must name a file in the task's own folder.")),
        ),
      ),
      status: v.optional(choice(t('Move it through the lifecycle to this status'), TASK_STATUSES)),
      reason: v.optional(line(t('Why it is blocked or cancelled'))),
      force: flag(t('Complete it anyway; it is then shown as unchecked')),
    }),
  propose(context, { id, status, reason, force, ...fields }) {
    const found = context.catalog.findTask(id);
    const editsFields = Object.values<unknown>(fields).some((value) => value !== undefined);
    if (!editsFields && status === undefined) throw new Refusal(t('Name at least one thing to change.'));
    if (editsFields || status === 'completed') assertNotRunning(context.catalog, found);
    const edited = setFields(context, found, fields);
    if (edited.title !== found.title) retitlePlan(context, found, edited.title);
    const task =
      status === undefined || status === edited.status ? edited : moveTo(context, edited, status, reason, force);
    return { summary: t('Update {0}', task.id), result: task };
  },
});

/** An approved plan keeps its heading, since any edit would hold the task. */
function retitlePlan({ catalog, changes }: Context, task: Task, title: string): void {
  const { file, standing, text: planText } = catalog.planOf(task);
  const hasOldTitle = splitLines(planText)[0] === `# Plan: ${asPlanText(task.title)}`;
  if (standing === 'none' && hasOldTitle)
    changes.write(file, spliceLines(planText, 0, 1, [`# Plan: ${asPlanText(title)}`]));
}

export const deleteTask = defineOperation({
  describe: () => t('Move a task to the trash'),
  chat: { except: ['force'] },
  input: () =>
    v.object({
      id: taskReference(),
      force: flag(t('Delete it even if other tasks depend on it, or its changes are not reviewed')),
    }),
  propose(context, { id, force }) {
    const { catalog, changes, now } = context;
    const task = catalog.findTask(id);
    assertNotRunning(catalog, task);
    const dependents = catalog.tasks.filter(
      (other) => isOpen(other) && catalog.index.neededBy(other).some(({ dir }) => dir === task.dir),
    );
    if (dependents.length > 0 && !force) {
      throw new Refusal(t('{0} is needed by {1}.', task.id, dependents.map((other) => other.id).join(', ')), 'force');
    }
    if (hasPendingChanges(catalog.workOf(task)) && !force)
      throw new Refusal(`${task.id}: ${t('Its changes await your review.')}`, 'force');
    assertNoWorktree(catalog, task);
    const trashed = freeTrashPath(taskTrashOf(catalog.projectOf(task)), task.dir, now);
    mirrorState(context, task, undefined);
    changes.move(task.dir, trashed);
    return { summary: t('Move {0} to the trash', task.id), result: { ...task, trashed } };
  },
});
