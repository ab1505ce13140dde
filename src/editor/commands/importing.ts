import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { realPath } from '../../store/disk';
import { planFileOf } from '../../store/task-plan';
import { pathOf } from '../buffers';
import { notify } from '../notify';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { actAfterPreview, assertConfirmed } from './act';
import type { Commands } from './register';
import { answered, Dismissed, pick, projectOf, type Target } from './targets';

/** The explorer gives an address, and a tree row or another command a path. */
type ImportTarget = vscode.Uri | string | Target;

export function importCommands(workspace: Workspace): Commands {
  const hasProject = (): boolean =>
    workspace.roots.some(({ catalog }) => catalog.projects.some(({ status }) => status !== 'unregistered'));

  /** People who have only other tools' plans have no project yet. */
  async function setUpIfNeeded(): Promise<void> {
    if (hasProject() || workspace.failure !== undefined) return;
    await assertConfirmed(t('Set this folder up first?'), t('A task needs a project to belong to.'), t('Set Up'));
    await vscode.commands.executeCommand('planManager.setUp');
    if (workspace.roots.length === 0) throw new Dismissed();
  }

  return {
    async importPlans(target: ImportTarget) {
      const given = target instanceof vscode.Uri ? target.fsPath : typeof target === 'string' ? target : target.file;
      const file = realPath(given ?? (await askForSource()));
      await setUpIfNeeded();
      const home = workspace.rootHolding(file);
      const holder = home?.catalog.projectHolding(file);
      const { root, project } = await projectOf(workspace, {
        root: home?.dir,
        project: holder?.status === 'unregistered' ? undefined : holder?.name,
      });
      const { importPlans } = await import('../../operations/plan-import');
      const { result } = await actAfterPreview(importPlans, root.dir, { file, project: project.name }, t('Import'));
      const [first, second] = result.tasks;
      if (first && !second) await openFile(planFileOf(first));
      if (first)
        notify(
          'info',
          t(
            'Imported {0}. Nothing runs until you approve a plan.',
            second ? `${first.id}…${result.tasks.at(-1)?.id ?? ''}` : first.id,
          ),
        );
    },
  };
}

async function askForSource(): Promise<string> {
  const document = vscode.window.activeTextEditor?.document;
  const open = document && /\.(?:md|json)$/i.test(document.fileName) ? pathOf(document) : undefined;
  const choice = await pick<'open' | 'file' | 'folder'>(t('Import what?'), [
    ...(open === undefined
      ? []
      : [{ value: 'open' as const, label: t('The open file'), description: vscode.workspace.asRelativePath(open) }]),
    { value: 'file', label: t('A file…'), description: 'task_plan.md, tasks.md, tasks.json, ~/.claude/plans/*.md' },
    { value: 'folder', label: t('A folder…'), description: '.planning, backlog, .taskmaster, openspec/changes' },
  ]);
  if (choice === 'open') return answered(open);
  const isFile = choice === 'file';
  const chosen = await vscode.window.showOpenDialog({
    openLabel: t('Import'),
    canSelectFiles: isFile,
    canSelectFolders: !isFile,
  });
  return answered(chosen?.[0]).fsPath;
}
