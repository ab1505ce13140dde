import { t } from '@vscode/l10n';
import { deepStrictEqual } from 'node:assert';
import * as vscode from 'vscode';
import { Refusal, UnusableFile } from '../../model/problem';
import { notify, notifyError } from '../notify';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { Dismissed, type Target } from './targets';

/** Each is registered as `planManager.<name>`. */
export type Commands = Record<string, (target: Target, selection: Target[]) => unknown>;

interface Manifest {
  contributes: { commands: { command: string }[] };
}

/** Registers those of the manifest, so that activation need not `load` their code. */
export function registerCommands(
  { extension }: vscode.ExtensionContext,
  workspace: Workspace,
  load: () => Promise<Commands>,
): vscode.Disposable {
  const ids = (extension.packageJSON as Manifest).contributes.commands.map(({ command }) => command);
  let loading: Promise<Map<string, Commands[string]>> | undefined;

  async function loadById(): Promise<Map<string, Commands[string]>> {
    const commands = new Map(Object.entries(await load()).map(([name, command]) => [`planManager.${name}`, command]));
    deepStrictEqual(new Set(commands.keys()), new Set(ids));
    return commands;
  }

  return vscode.Disposable.from(
    ...ids.map((id) =>
      vscode.commands.registerCommand(id, async (target: Target | undefined, selection: unknown) => {
        const command = (await (loading ??= loadById())).get(id);
        await workspace.settled();
        try {
          await command?.(target ?? {}, Array.isArray(selection) ? (selection as Target[]) : []);
        } catch (error) {
          report(error, target);
        }
        await workspace.refresh();
      }),
    ),
  );
}

function report(error: unknown, target: Target | undefined): void {
  if (error instanceof Dismissed) return;
  if (error instanceof UnusableFile) {
    notify('error', error.message, { [t('Open File')]: () => openFile(error.problem.file, error.problem.line) });
  } else if (error instanceof Refusal && error.remedy === 'approve') {
    notify('warning', error.message, {
      [t('Review')]: () => vscode.commands.executeCommand('planManager.reviewPlan', target),
    });
  } else if (error instanceof Refusal && error.remedy === 'set-up') {
    notify('info', error.message, {
      [t('Set Up This Folder')]: () => vscode.commands.executeCommand('planManager.setUp'),
    });
  } else {
    notifyError(error);
  }
}
