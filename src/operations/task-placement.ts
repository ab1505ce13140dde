/** Where a task stands among others: its place in the order, its project, and its id. */
import { t } from '@vscode/l10n';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { replaceInHeader } from '../formats/plan-edits';
import { dependenciesOf } from '../model/dependencies';
import { TASKS_DIR } from '../model/paths';
import { Refusal } from '../model/problem';
import { byQueueOrder, compareText } from '../model/readiness';
import { isOpen, qualifiedId, type Task } from '../model/task';
import { hasPendingChanges } from '../model/work';
import { digestOf, writeApproval } from '../store/approvals';
import { assertAbsent, realPath } from '../store/disk';
import { issueId } from '../store/ids';
import { assertNoWorktree } from '../store/repos';
import { projectReference, taskReference } from './inputs';
import { defineOperation, type Context } from './operation';
import { registeredProject } from './projects';
import { assertNotRunning, editDependencyLists, mirrorState, setFields } from './task-edits';
import { setWork } from './work-edits';

export const reorderTask = defineOperation({
  describe: () => t('Put a task just before or after another of its project, taking on its priority'),
  chat: true,
  input: () =>
    v.object({ id: taskReference(), before: v.optional(taskReference()), after: v.optional(taskReference()) }),
  propose(context, { id, before, after }) {
    const { catalog } = context;
    const reference = before ?? after;
    if (reference === undefined || (before !== undefined && after !== undefined))
      throw new Refusal(t('Name either the task before it or the one after it.'));
    const [task, anchor] = [catalog.findTask(id), catalog.findTask(reference)];
    assertNotRunning(catalog, task);
    if (anchor.project !== task.project || anchor.dir === task.dir || !isOpen(anchor)) {
      throw new Refusal(t('Name another open task of the same project.'));
    }
    const peers = catalog
      .tasksOf(catalog.projectOf(task))
      .filter((other) => other.dir !== task.dir && isOpen(other) && other.priority === anchor.priority)
      .sort(byQueueOrder);
    const at = peers.findIndex((peer) => peer.dir === anchor.dir) + (before === undefined ? 1 : 0);
    const ownOrder = at === 0 ? (anchor.order ?? 1) - 1 : null;
    // Only the tasks whose number is in the way get a new one.
    let last = -1;
    let result = task;
    for (const peer of peers.toSpliced(at, 0, task)) {
      const wanted = peer === task ? ownOrder : peer.order;
      last = wanted !== null && wanted > last ? wanted : last + 1;
      if (peer === task) result = setFields(context, task, { order: last, priority: anchor.priority });
      else if (peer.order !== last) setFields(context, peer, { order: last });
    }
    const details =
      anchor.priority === task.priority
        ? []
        : [t('The priority of {0} changes from {1} to {2}.', task.id, task.priority, anchor.priority)];
    return { summary: t('Reorder {0}', task.id), details, result };
  },
});

export const moveTask = defineOperation({
  describe: () => t('Move a task to another project. Its plan then needs approving again'),
  chat: true,
  input: () => v.object({ id: taskReference(), project: projectReference() }),
  propose(context, input) {
    const { catalog, changes } = context;
    const task = catalog.findTask(input.id);
    const project = registeredProject(catalog, input.project);
    if (task.status === 'in_progress')
      throw new Refusal(t('{0} is in progress. Complete, block or cancel it first.', task.id));
    if (hasPendingChanges(catalog.workOf(task)))
      throw new Refusal(t('{0} cannot go on. {1}', task.id, t('Its changes await your review.')));
    assertNoWorktree(catalog, task);
    const dir = join(realPath(join(project.dir, TASKS_DIR)), basename(task.dir));
    assertAbsent(dir);
    const moved = setFields(context, task, { project: project.name });
    repoint(context, (reference) => reference.toUpperCase() === qualifiedId(task).toUpperCase(), qualifiedId(moved));
    changes.move(task.dir, dir);
    return { summary: t('Move {0} to {1}', task.id, project.name), result: { ...moved, dir } };
  },
});

function repoint(context: Context, isMeant: (reference: string, from: Task) => boolean, to: string): void {
  for (const task of context.catalog.tasks.filter((other) =>
    dependenciesOf(other).some((reference) => isMeant(reference, other)),
  )) {
    editDependencyLists(context, task, (references) =>
      references.map((reference) => (isMeant(reference, task) ? to : reference)),
    );
  }
}

/** Gives a task a new id. A reference follows it where nothing else could be meant; the rest are named. */
function renumber(context: Context, task: Task): { summary: string; unclear: string[] } {
  const { catalog, changes } = context;
  assertNotRunning(catalog, task);
  const { id } = issueId(catalog, changes, catalog.projectOf(task));
  const meanings = (reference: string, from: Task): Task[] => {
    const all = catalog.index.resolve(reference).filter((candidate) => candidate.dir !== from.dir);
    const near = all.filter((candidate) => candidate.project === from.project);
    return near.length > 0 ? near : all;
  };
  const isAmong = (reference: string, from: Task): boolean =>
    meanings(reference, from).some(({ dir }) => dir === task.dir);
  repoint(context, (reference, from) => isAmong(reference, from) && meanings(reference, from).length === 1, id);
  const unclear = catalog.tasks
    .filter((from) =>
      dependenciesOf(from).some((reference) => isAmong(reference, from) && meanings(reference, from).length > 1),
    )
    .map((from) =>
      t(
        '{0} depends on {1}, which could have meant either task. It now means the one that keeps the id.',
        qualifiedId(from),
        task.id,
      ),
    );

  const { file, text, approval, standing } = catalog.planOf(task);
  const withNewId = (planText: string): string => replaceInHeader(planText, /^Task\s*[:：]\s*[^\s|]+/, `Task: ${id}`);
  if (standing !== 'missing' && standing !== 'broken') changes.write(file, withNewId(text));
  // The same edit to the approved text keeps an approval that held, and only one that held.
  if (approval)
    writeApproval(changes, task, {
      ...approval,
      taskId: id,
      text: withNewId(approval.text),
      digest: digestOf(withNewId(approval.text)),
    });
  if (task.status === 'in_progress') {
    mirrorState(context, task, undefined);
    mirrorState(context, { ...task, id }, { velocity: 'paused', last_action: 'renumbered' });
  }
  setWork(context, task, { taskId: id });
  setFields(context, task, { id });
  return { summary: t('Renumber {0} ({1}) as {2}', qualifiedId(task), basename(task.dir), id), unclear };
}

export const renumberTasks = defineOperation({
  describe: () => t('Give a task a new id, or settle every clash of ids in favour of the oldest task'),
  input: () => v.object({ id: v.optional(taskReference()) }),
  propose(context, { id }) {
    const { catalog } = context;
    const oldestFirst = (a: Task, b: Task): number =>
      compareText(a.created || '~', b.created || '~') || compareText(a.dir, b.dir);
    const tasks =
      id === undefined
        ? catalog.index.clashes().flatMap((twins) => twins.toSorted(oldestFirst).slice(1))
        : [catalog.findTask(id)];
    const done = tasks.map((task) => renumber(context, task));
    return {
      summary: t('Tasks to renumber: {0}', tasks.length),
      details: done.flatMap(({ summary, unclear }) => [summary, ...unclear]),
      result: { renumbered: tasks.map((task) => task.dir) },
    };
  },
});
