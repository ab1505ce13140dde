import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { neededFirst } from '../formats/importing/order';
import { formatImportedPlan } from '../formats/importing/plan-text';
import type { ImportedTask } from '../formats/importing/source';
import { oneLine } from '../formats/lines';
import { parsePlan } from '../formats/plan-file';
import { shownFrom } from '../model/paths';
import type { Project } from '../model/project';
import { REASON_PREFIX, statusLabel, type Task } from '../model/task';
import { visible } from '../model/text';
import { dateOf } from '../model/time';
import type { Catalog } from '../store/catalog';
import { realPath } from '../store/disk';
import { expandHome } from '../store/home';
import { readImports } from '../store/import-sources';
import { addComment, addRetrospective } from '../store/task-papers';
import { planFileOf } from '../store/task-plan';
import { line } from './inputs';
import { defineOperation, type Context } from './operation';
import { registeredProject } from './projects';
import { referenceTo } from './task-dependencies';
import { addTask } from './tasks';

const LONGEST_TITLE = 200;

export const importPlans = defineOperation({
  describe: () => t("Import another tool's plans, or any Markdown checklist, as tasks"),
  role: 'strategist',
  input: () =>
    v.object({
      file: line(t('The file or folder, which is left as it is')),
      project: v.optional(line(t('The project; by default, the one that holds the plan'))),
      tag: v.optional(line(t("Task Master's tag; by default, its current one"))),
    }),
  propose(context, input) {
    const { catalog } = context;
    const path = expandHome(input.file);
    const { imports, remarks } = readImports(catalog.files, path, input.tag);
    const projectFor = projectChooser(catalog, realPath(path), input.project);
    const tasks: Task[] = [];
    const details: string[] = [];
    const byOrigin = new Map(catalog.tasks.flatMap((task) => task.notes.split('\n').map((note) => [note, task])));

    for (const { from, tasks: found } of imports) {
      for (const imported of inOrder(found)) {
        const originOf = (id: string): string => originNote(catalog, from, imported, id);
        const origin = originOf(imported.id);
        const title = asLine(imported.title).slice(0, LONGEST_TITLE).trim() || asLine(imported.id) || from;
        const [known, project] = [byOrigin.get(origin), projectFor(imported)];
        if (known) remarks.push(t('Skipped "{0}": it is already imported as {1}.', title, known.id));
        else if (!project)
          remarks.push(
            t('Skipped "{0}": {1} is not in a project here. Name a project for it.', title, imported.folder ?? ''),
          );
        else {
          const needs = [...new Set(imported.needs)].flatMap((id) => {
            const needed = byOrigin.get(originOf(id));
            if (!needed)
              remarks.push(t('"{0}" will not depend on {1}, which is missing or would make a cycle.', title, id));
            return needed ? [referenceTo(catalog, needed)] : [];
          });
          const task = makeTask(context, project, { ...imported, title }, origin, needs);
          byOrigin.set(origin, task);
          tasks.push(task);
          details.push(...describeTask(context, task));
        }
      }
    }
    const sources = [...new Set(imports.map(({ from }) => from))];
    return {
      summary: t('Import from {0}. New tasks: {1}', sources.join(', '), tasks.length),
      details: [...remarks, ...details],
      result: { sources, tasks, remarks },
    };
  },
});

function asLine(text: string): string {
  return visible(oneLine(text));
}

/** It stays in English, and says where in its project the source is, so that a later import knows the task again. */
function originNote(catalog: Catalog, from: string, { home }: ImportedTask, id: string): string {
  const place = home === undefined ? '' : `${shownFrom(catalog.root, home)}: `;
  return asLine(`Imported from ${from}: ${place}${id}`);
}

/** A plan that says where it was worked on goes there, and the named project only takes the rest. */
function projectChooser(
  catalog: Catalog,
  path: string,
  name: string | undefined,
): (task: ImportedTask) => Project | undefined {
  const named = name === undefined ? undefined : registeredProject(catalog, name);
  const holding = (folder: string): Project | undefined => {
    const project = folder === '' ? undefined : catalog.projectHolding(realPath(folder));
    return project?.status === 'unregistered' ? undefined : project;
  };
  return ({ folder }) =>
    folder === undefined
      ? (named ?? holding(path) ?? registeredProject(catalog, undefined))
      : (holding(folder) ?? named);
}

/** So each dependency has its id by the time it is needed, except one that closes a cycle. */
function inOrder(tasks: ImportedTask[]): ImportedTask[] {
  const byId = new Map<string, ImportedTask[]>();
  for (const task of tasks) byId.set(task.id, [...(byId.get(task.id) ?? []), task]);
  return neededFirst(tasks, ({ needs = [] }) => needs.flatMap((id) => byId.get(id) ?? [])).map((task) => {
    // Two tasks with one id are still two tasks.
    const twin = byId.get(task.id)?.indexOf(task) ?? 0;
    return twin > 0 ? { ...task, id: `${task.id} (${twin + 1})` } : task;
  });
}

/** A finished plan keeps its ending, as unchecked. An open one starts over at planned, since nobody approved it. */
function makeTask(context: Context, project: Project, imported: ImportedTask, origin: string, needs: string[]): Task {
  const { changes, now } = context;
  const { title, priority, reason, retrospective, created = now, ended = now } = imported;
  const status = imported.status ?? 'planned';
  const prefix = status === 'blocked' || status === 'cancelled' ? REASON_PREFIX[status] : 'Paused: ';
  const task = addTask(context, project, {
    title,
    status,
    priority,
    created: dateOf(created),
    completed: status === 'completed' ? dateOf(ended) : '',
    depends_on: needs,
    notes: reason ? `${origin}\n${prefix}${asLine(reason)}` : origin,
  });
  const text = formatImportedPlan(task, imported);
  changes.write(planFileOf(task), text);
  for (const [name, paper] of Object.entries(imported.papers)) changes.write(join(task.dir, name), paper);
  parsePlan(text).plan.steps.forEach((step, at) => {
    const comment = imported.steps[at]?.comment;
    if (comment) addComment(changes, task, text, step.line, comment, now);
  });
  if (retrospective) addRetrospective(changes, task, retrospective, ended);
  return task;
}

function describeTask({ changes }: Context, task: Task): string[] {
  const { steps, criteria } = parsePlan(changes.textOf(planFileOf(task)) ?? '').plan;
  const ticked = steps.filter((step) => step.ticked).length;
  const counts = t('steps: {0}, ticked but unchecked: {1}, criteria: {2}', steps.length, ticked, criteria.length);
  return [
    `${task.id} ${task.title} (${statusLabel(task.status)}; ${counts})`,
    ...(task.depends_on.length > 0 ? [`  ${t('{0} depends on {1}', task.id, task.depends_on.join(', '))}`] : []),
    ...criteria.flatMap(({ command }) => (command === null ? [] : [`  ${t('Check, once approved: {0}', command)}`])),
  ];
}
