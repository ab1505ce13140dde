import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { projectStatusLabel } from '../../model/project';
import { readProjectProfile, setProjectProfile } from '../../operations/profile';
import {
  archiveProject,
  createProject,
  deleteProject,
  listProjects,
  readProject,
  updateProject,
  type ListedProject,
} from '../../operations/projects';
import { bindOperation, bindQuery } from '../bind';
import { sessionOf } from '../session';
import { record, table } from '../table';

export function register(program: Command): void {
  const project = program.command('project').description(t('List, create and change projects'));
  const byName = { positionals: ['name'] };
  bindQuery(project.command('list'), listProjects, { show: showList });
  bindQuery(project.command('read'), readProject, { ...byName, show: showOne });
  bindOperation(project.command('create'), createProject, {
    ...byName,
    session: (command) => sessionOf(command, true),
  });
  bindOperation(project.command('update'), updateProject, byName);
  bindOperation(project.command('archive'), archiveProject, byName);
  bindOperation(project.command('delete'), deleteProject, byName);
  const byProject = { positionals: ['project'] };
  bindQuery(project.command('profile'), readProjectProfile, {
    ...byProject,
    show: ({ commands, scratch, copy, approved }) =>
      record([
        ...Object.entries(commands),
        ['copy', copy.join(', ')],
        ['scratch', scratch.join(', ')],
        [t('Approval'), approved ? t('approved') : t('unconfirmed')],
      ]),
  });
  bindOperation(project.command('set-profile'), setProjectProfile, byProject);
}

function progressOf(project: ListedProject): string {
  return `${project.completed_tasks}/${project.tasks}`;
}

function showList(projects: ListedProject[]): string {
  if (projects.length === 0) return t('There is no project yet.');
  return table([
    [t('Project'), t('Status'), t('Priority'), t('Done'), t('Goal')],
    ...projects.map((project) => [
      project.name,
      projectStatusLabel(project.status),
      project.priority,
      progressOf(project),
      project.goal,
    ]),
  ]);
}

function showOne(project: ListedProject): string {
  return record([
    [t('Project'), project.name],
    [t('Status'), projectStatusLabel(project.status)],
    [t('Priority'), project.priority],
    [t('Created'), project.created],
    [t('Done'), progressOf(project)],
    [t('Goal'), project.goal],
    [t('Description'), project.description],
    [t('Notes'), project.notes],
    [t('Folder'), project.dir],
  ]);
}
