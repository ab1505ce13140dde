import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { listLiveLeases } from '../execution/lease';
import { editProject, formatProject } from '../formats/project-file';
import { openingSentenceOf } from '../formats/readme';
import { assertProjectName, idPrefix, slugOf } from '../model/names';
import { PROJECT_FILE, PROJECTS_DIR, TASKS_DIR } from '../model/paths';
import { firstError, Refusal, UnusableFile } from '../model/problem';
import { PROJECT_STATUSES, type Project, type ProjectFields } from '../model/project';
import { DEFAULT_PRIORITY } from '../model/task';
import { dateOf } from '../model/time';
import type { Catalog } from '../store/catalog';
import { assertAbsent, exists, listFolder, readText, realPath } from '../store/disk';
import { assertSetUp } from '../store/roots';
import { orProblem } from '../store/scan';
import { freeTrashPath, projectTrashOf } from '../store/trash';
import { choice, flag, line, priority, projectReference, text, type Optional } from './inputs';
import { defineOperation, defineQuery, type Context, type Proposal } from './operation';
import { mirrorState, withGiven } from './task-edits';

export interface ListedProject extends Project {
  tasks: number;
  completed_tasks: number;
}

function listed(catalog: Catalog, project: Project): ListedProject {
  const tasks = catalog.tasksOf(project).filter((task) => task.status !== 'cancelled');
  return {
    ...project,
    tasks: tasks.length,
    completed_tasks: tasks.filter((task) => task.status === 'completed').length,
  };
}

export const listProjects = defineQuery({
  describe: () => t('List projects'),
  input: () => v.object({}),
  read: (catalog) => catalog.projects.map((project) => listed(catalog, project)),
});

export const readProject = defineQuery({
  describe: () => t('Show a project'),
  input: () => v.object({ name: projectReference() }),
  read: (catalog, { name }) => listed(catalog, readable(catalog, catalog.findProject(name))),
});

function readable(catalog: Catalog, project: Project): Project {
  const file = join(project.dir, PROJECT_FILE);
  const problem =
    project.status === 'unreadable' && firstError(catalog.problems().filter((found) => found.file === file));
  if (problem) throw new UnusableFile(problem);
  return project;
}

/** With no name, the root's only project. */
export function registeredProject(catalog: Catalog, name: string | undefined): Project {
  const candidates = catalog.projects.filter((project) => project.status !== 'unregistered');
  const [only, another] = candidates;
  if (name === undefined && another) {
    throw new Refusal(
      t('Name the project with --project: {0}.', candidates.map((candidate) => candidate.name).join(', ')),
    );
  }
  const project = name === undefined ? only : catalog.findProject(name);
  if (!project) throw new Refusal(t('There is no project yet.'));
  if (project.status === 'unregistered') {
    throw new Refusal(
      t('The folder {0} is not a project yet. Create a project of that name to adopt it.', project.name),
    );
  }
  return readable(catalog, project);
}

export const projectFields = (): Optional<Pick<ProjectFields, 'goal' | 'priority' | 'description' | 'notes'>> => ({
  goal: v.optional(text(t('What the project is for, in one sentence'))),
  priority: v.optional(priority()),
  description: v.optional(text(t('Description'))),
  notes: v.optional(text(t('Notes'))),
});

/** What a folder's README says that it is for. */
export function goalProposedFor(dir: string): string {
  const readme = listFolder(dir).find(({ name }) => /^readme(\.(md|markdown|rst|txt))?$/i.test(name));
  const file = readme?.isFile() ? join(dir, readme.name) : undefined;
  return openingSentenceOf((file && orProblem([], () => readText(file))) ?? '');
}

type NewProject = Pick<ProjectFields, 'name'> & Partial<ProjectFields>;

/** Adds `.project` and an empty `tasks/` to a folder, new or not, and nothing else. */
export function registerProject({ changes, now }: Context, entry: string, given: NewProject): Project {
  const dir = realPath(entry);
  const file = join(dir, PROJECT_FILE);
  assertAbsent(file);
  const fields: ProjectFields = {
    name: given.name,
    slug: slugOf(given.name),
    status: 'active',
    priority: given.priority ?? DEFAULT_PRIORITY,
    created: dateOf(now),
    goal: given.goal ?? goalProposedFor(dir),
    description: given.description ?? '',
    notes: given.notes ?? '',
  };
  changes.write(file, formatProject(fields));
  changes.makeFolder(join(dir, TASKS_DIR));
  return { ...fields, dir, entry };
}

export const createProject = defineOperation({
  describe: () => t('Create a project, or adopt a folder that is already there'),
  chat: true,
  input: () => v.object({ name: line(t("The project's name, which is also its folder's")), ...projectFields() }),
  propose(context, input) {
    const { catalog } = context;
    assertSetUp(catalog.root);
    assertProjectName(input.name);
    const namesake = catalog.projects.find((project) => project.name.toLowerCase() === input.name.toLowerCase());
    if (namesake && namesake.status !== 'unregistered') {
      throw new Refusal(t('There is already a project "{0}".', namesake.name));
    }
    const name = namesake?.name ?? input.name;
    const entry = join(catalog.root, PROJECTS_DIR, name);
    return {
      summary: exists(entry) ? t('Adopt the folder {0} as a project', name) : t('Create project {0}', name),
      details: [t('Its task ids start with {0}-.', idPrefix(name))],
      result: registerProject(context, entry, { ...input, name }),
    };
  },
});

function update({ catalog, changes }: Context, name: string, fields: Partial<ProjectFields>): Proposal<Project> {
  const project = registeredProject(catalog, name);
  if (Object.values<unknown>(fields).every((value) => value === undefined))
    throw new Refusal(t('Name at least one thing to change.'));
  changes.edit(join(project.dir, PROJECT_FILE), (current) => editProject(current, fields));
  return { summary: t('Update {0}', project.name), result: withGiven<Project>(project, fields) };
}

export const updateProject = defineOperation({
  describe: () => t('Change a project'),
  role: 'strategist',
  chat: true,
  input: () =>
    v.object({
      name: projectReference(),
      status: v.optional(choice(t('Status'), PROJECT_STATUSES)),
      ...projectFields(),
    }),
  propose: (context, { name, ...fields }) => update(context, name, fields),
});

export const archiveProject = defineOperation({
  describe: () => t('Archive a project, which takes its tasks out of the queue'),
  role: 'strategist',
  chat: true,
  input: () => v.object({ name: projectReference() }),
  propose: (context, { name }) => update(context, name, { status: 'archived' }),
});

export const deleteProject = defineOperation({
  describe: () => t('Move a project to the trash; a repository or a link is only unregistered'),
  role: 'strategist',
  chat: { except: ['force'] },
  input: () => v.object({ name: projectReference(), force: flag(t('Delete it even if it has tasks')) }),
  propose(context, { name, force }) {
    const { catalog, changes, now } = context;
    const project = registeredProject(catalog, name);
    const tasks = catalog.tasksOf(project);
    if (listLiveLeases(project.dir).length > 0) throw new Refusal(t('{0} is running. Stop it first.', project.name));
    if (tasks.length > 0 && !force)
      throw new Refusal(t('{0} still has tasks: {1}.', project.name, tasks.length), 'force');
    for (const task of tasks.filter(({ status }) => status === 'in_progress')) mirrorState(context, task, undefined);

    const trashed = freeTrashPath(projectTrashOf(catalog.root), project.entry, now);
    const isRoot = project.entry === catalog.root;
    if (isRoot) changes.move(join(project.dir, PROJECT_FILE), join(trashed, PROJECT_FILE));
    else changes.move(project.entry, trashed);
    const summary =
      isRoot || project.entry !== project.dir
        ? t('Unregister {0}, leaving its files in place', project.name)
        : t('Move {0} to the trash', project.name);
    return { summary, details: [t('Tasks in it: {0}', tasks.length)], result: { ...project, trashed } };
  },
});
