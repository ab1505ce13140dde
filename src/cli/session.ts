import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { Refusal } from '../model/problem';
import { actorOfThisProcess, type Session } from '../operations/operation';
import { realPath } from '../store/disk';
import { assertSetUp, chosenRoot, configuredRoot, existingFolder, isPlanningOnly, rootAbove } from '../store/roots';
import { printAside } from './terminal';

/** In a root that has only planning files, the first are refused, and the second find nothing and say why. */
const NEED_A_PROJECT = ['run', 'resume', 'preflight', 'advise', 'docmap'];
const ABOUT_TASKS = ['task', 'queue', 'project', 'plan', 'step', 'review', 'github'];

export interface Globals {
  root?: string;
  json?: boolean;
}

export function globalsOf(command: Command): Globals {
  return command.optsWithGlobals<Globals>();
}

/** The shell's idea of the current folder keeps the links that led there, and so finds a linked project's root. */
function currentFolder(): string {
  const logical = process.env.PWD;
  return logical && realPath(logical) === realPath(process.cwd()) ? logical : process.cwd();
}

function namedRoot(command: Command): string | undefined {
  return globalsOf(command).root ?? (process.env.PWF_PLAN_ROOT || undefined);
}

function rootDirOf(named: string | undefined, anyFolder: boolean): string | undefined {
  if (named === undefined) return (rootAbove(currentFolder()) ?? configuredRoot())?.dir;
  return anyFolder ? existingFolder(named) : chosenRoot(named).dir;
}

/** `anyFolder` takes `--root` as it is, for the commands that set a folder up. */
export function sessionIfAny(command: Command, anyFolder = false): Session | undefined {
  const dir = rootDirOf(namedRoot(command), anyFolder);
  return dir === undefined ? undefined : { root: dir, actor: actorOfThisProcess() };
}

export function sessionOf(command: Command, anyFolder = false): Session {
  const session = sessionIfAny(command, anyFolder);
  if (!session) throw new Refusal(t('No root here. Set one up with "plan-manager init", or name one with --root.'));
  const group = (command.parent?.parent ? command.parent : command).name();
  if (NEED_A_PROJECT.includes(group)) assertSetUp(session.root);
  else if (ABOUT_TASKS.includes(group) && isPlanningOnly(session.root))
    printAside(
      t(
        'This folder has only planning files. "plan-manager planning list" shows them, and "init" sets it up for tasks.',
      ),
    );
  return session;
}

/** For a command that may make the first planning files: where no root holds the current folder, it becomes one. */
export function sessionOrHere(command: Command): Session {
  const named = namedRoot(command);
  const root = named === undefined ? (rootAbove(currentFolder())?.dir ?? realPath('.')) : existingFolder(named);
  return { root, actor: actorOfThisProcess() };
}
