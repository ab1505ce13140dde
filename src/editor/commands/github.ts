import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { addOrigin, createRepository, pushBranch, setOrigin } from '../../operations/github';
import type { Operation } from '../../operations/operation';
import { notify } from '../notify';
import type { Workspace } from '../workspace';
import { actAfterPreview } from './act';
import type { Commands } from './register';
import { pick, projectOf, type Target } from './targets';

export function githubCommands(workspace: Workspace): Commands {
  async function confirmAndRun(
    operation: Operation,
    target: Target,
    more: () => Promise<object> | object = () => ({}),
  ): Promise<void> {
    const { root, project } = await projectOf(workspace, target);
    const input = { project: project.name, ...(await more()) };
    const options = { location: vscode.ProgressLocation.Window, title: 'GitHub' };
    const { summary } = await vscode.window.withProgress(options, () =>
      actAfterPreview(operation, root.dir, input, t('Run')),
    );
    notify('info', t('Done: {0}', summary));
  }

  return {
    addOrigin: (target) => confirmAndRun(addOrigin, target),
    setOrigin: (target) => confirmAndRun(setOrigin, target),
    push: (target) => confirmAndRun(pushBranch, target),
    createRepository: (target) =>
      confirmAndRun(createRepository, target, () =>
        pick(t('Visibility'), [
          { value: { public: false }, label: t('private') },
          { value: { public: true }, label: t('public') },
        ]),
      ),
  };
}
