import { t } from '@vscode/l10n';
import { basename, join } from 'node:path';
import * as vscode from 'vscode';
import { PROJECT_FILE } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { PROJECT_STATUSES, projectStatusLabel } from '../../model/project';
import { archiveProject, createProject, deleteProject, updateProject } from '../../operations/projects';
import { likelyKind, setUpRoot, type RootKind } from '../../operations/setup';
import { realPath } from '../../store/disk';
import { localFolders, type Workspace } from '../workspace';
import { act, actAfterPreview, offerUndo, previewOf } from './act';
import { askFor, askForEdit, priorityChoices } from './questions';
import type { Commands } from './register';
import { pick, projectOf, rootOf, type Choice } from './targets';

export function projectCommands(workspace: Workspace): Commands {
  return {
    setUp,

    async createProject(target) {
      const root = await rootOf(workspace, target);
      const name = target.project ?? (await askFor(createProject, 'name', t('New Project')));
      // So that a name that is taken is refused before the next question.
      const { summary, details = [], result } = await previewOf(createProject, root.dir, { name });
      const goal = await askFor(createProject, 'goal', `${summary}. ${details.join(' ')}`, result.goal);
      await act(createProject, root.dir, { name, goal });
    },

    async editProject(target) {
      const { root, project } = await projectOf(workspace, target);
      const statuses = PROJECT_STATUSES.map((status) => ({ value: status, label: projectStatusLabel(status) }));
      const edit = await askForEdit(updateProject, project.name, join(project.dir, PROJECT_FILE), [
        { key: 'goal', label: t('Goal'), value: project.goal },
        { key: 'priority', label: t('Priority'), value: project.priority, choices: priorityChoices() },
        { key: 'status', label: t('Status'), value: projectStatusLabel(project.status), choices: statuses },
        { key: 'description', label: t('Description'), value: project.description },
        { key: 'notes', label: t('Notes'), value: project.notes },
      ]);
      await act(updateProject, root.dir, { name: project.name, ...edit });
    },

    async archiveProject(target) {
      const { root, project } = await projectOf(workspace, target);
      await act(archiveProject, root.dir, { name: project.name });
    },

    async deleteProject(target) {
      const { root, project } = await projectOf(workspace, target);
      const { result } = await actAfterPreview(
        deleteProject,
        root.dir,
        { name: project.name, force: true },
        t('Delete'),
      );
      offerUndo(t('Deleted {0}.', project.name), [{ root: root.dir, name: result.trashed }]);
    },
  };
}

async function setUp(): Promise<void> {
  const folders = localFolders().map((folder) => realPath(folder));
  const [first] = folders;
  if (first === undefined) throw new Refusal(t('Open a folder first.'));
  const dir =
    folders.length === 1
      ? first
      : await pick(
          t('Which folder?'),
          folders.map((value) => ({ value, label: basename(value), description: value })),
        );
  const kinds: Choice<RootKind>[] = [
    {
      value: 'repository',
      label: t('One project'),
      detail: t('This folder is the project. It gets a .project file and a tasks folder.'),
    },
    {
      value: 'management',
      label: t('Several projects'),
      detail: t('This folder holds projects, each in a folder under project/.'),
    },
  ];
  const kind = await pick(
    t('Set up {0} as…', basename(dir)),
    likelyKind(dir) === 'repository' ? kinds : kinds.reverse(),
  );
  await act(setUpRoot, dir, { kind });
  await vscode.commands.executeCommand('planManager.tasks.focus');
}
