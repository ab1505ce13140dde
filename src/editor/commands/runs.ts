import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { REPORT_FILE } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { isOpen } from '../../model/task';
import { parseInput } from '../../operations/operation';
import { orphansOf, stopRuns, switchRole } from '../../operations/run-control';
import { runInput } from '../../operations/run-input';
import { reopenTask } from '../../operations/task-status';
import { exists } from '../../store/disk';
import { languageFor } from '../../store/language';
import { withoutLinks } from '../plain-text';
import type { RootView } from '../root-view';
import type { RunFollower } from '../run-follower';
import { canRunAgain } from '../task-actions';
import { uriOf } from '../uris';
import type { Workspace } from '../workspace';
import { act, assertConfirmed, pickAgent, sessionFor, withRemedies } from './act';
import { askFor } from './questions';
import type { Commands } from './register';
import { pick, rootOf, taskOf, type FoundTask } from './targets';

async function startRun(root: RootView, input: object, follower: RunFollower, onlyResume = false): Promise<void> {
  const { launch } = await import('../../runner/launch');
  const request = { ...parseInput(runInput(), { ...input, detach: true }), onlyResume };
  const { taskDir } = await withRemedies(root.dir, () =>
    launch(sessionFor(root.dir), request, languageFor(vscode.env.language)),
  );
  // Across roots, the first task may be another window's.
  const task = root.taskAt(taskDir);
  if (!task) return;
  follower.expect(root.refTo(task));
  follower.show(root, task);
}

async function askHowMuch({ catalog }: RootView): Promise<object> {
  const { parallelism } = catalog.user.config;
  const overnight = t(
    'Like auto, with doubled iteration caps. It never waits for you, and goes on past a blocked task',
  );
  const description = parallelism > 1 ? t('up to {0} tasks at a time', parallelism) : t('one task at a time');
  const projectCount = Math.min(parallelism, catalog.projects.length);
  const input = await pick<object>(t('How much of the queue?'), [
    { value: {}, label: t('Next task'), detail: t('Run one task, then stop.') },
    ...(projectCount > 1
      ? [
          {
            value: { projects: projectCount },
            label: t('{0} projects', projectCount),
            detail: t('Run the first task of this many projects, side by side'),
          },
        ]
      : []),
    {
      value: { auto: true },
      label: t('Auto'),
      description,
      detail: t('Go on until the queue is empty or a task is blocked'),
    },
    { value: { overnight: true }, label: t('Overnight'), description, detail: overnight },
    {
      value: { overnight: true, all: true },
      label: t('Overnight, in every root'),
      description,
      detail: t('Draw on every root that you have set up'),
    },
  ]);
  if (!('overnight' in input)) return input;
  return { ...input, until: await askFor({ input: runInput }, 'until', t('Overnight'), '07:00') };
}

async function describeOutlook(root: RootView, input: object, withTests: boolean): Promise<string> {
  const { assertFit, describePreflight, preflight } = await import('../../runner/preflight');
  const request = { ...parseInput(runInput(), input), onlyResume: false };
  const options = { location: vscode.ProgressLocation.Window, title: t('Preflight') };
  const lines = await withRemedies(root.dir, async () =>
    vscode.window.withProgress(options, () => preflight(sessionFor(root.dir), request, withTests)),
  );
  if (!withTests) assertFit(lines);
  return describePreflight(lines);
}

export async function runTask({ root, task }: FoundTask, follower: RunFollower): Promise<void> {
  if (task.status === 'blocked') await act(reopenTask, root.dir, { id: task.dir });
  await startRun(root, { id: task.dir }, follower);
}

export function runCommands(workspace: Workspace, follower: RunFollower): Commands {
  return {
    async run(target) {
      const found = await taskOf(
        workspace,
        target,
        (task, root) =>
          (isOpen(task) || canRunAgain(root.catalog, task)) && root.catalog.planOf(task).standing === 'approved',
      );
      await runTask(found, follower);
    },

    async runQueue(target) {
      const root = await rootOf(workspace, target);
      const input = await askHowMuch(root);
      if (Object.keys(input).length > 0)
        await assertConfirmed(t('Start the run?'), await describeOutlook(root, input, false), t('Run'));
      await startRun(root, input, follower);
    },

    async preflight(target) {
      const root = await rootOf(workspace, target);
      const outlook = await describeOutlook(root, { overnight: true }, true);
      await vscode.window.showInformationMessage(t('Preflight'), { modal: true, detail: withoutLinks(outlook) });
    },

    async showReport(target) {
      const file = join((await rootOf(workspace, target)).dir, REPORT_FILE);
      if (!exists(file)) throw new Refusal(t('The file {0} does not exist.', file));
      await vscode.commands.executeCommand('markdown.showPreview', uriOf(file));
    },

    async stop(target) {
      for (const root of target.root === undefined ? workspace.roots : [await rootOf(workspace, target)]) {
        await act(stopRuns, root.dir, { id: target.task });
      }
    },

    async switchRole(target) {
      const root = await rootOf(workspace, target);
      const running = root.overview.active.filter((task) => task.run).map((task) => task.id);
      const keepsRunning =
        root.role === 'executor' &&
        running.length > 0 &&
        (await pick(t('Switch to strategist?'), [
          {
            value: false,
            label: t('Pause and Switch'),
            detail: t('This pauses {0} at a checkpoint.', running.join(', ')),
          },
          { value: true, label: t('Keep Running'), detail: t('The run goes on with its queue while you plan.') },
        ]));
      const role = root.role === 'executor' ? 'strategist' : 'executor';
      const unfinished = role === 'executor' ? orphansOf(root.catalog).map((task) => task.id) : [];
      const orphans =
        unfinished.length === 0
          ? undefined
          : await pick(t('Left unfinished: {0}', unfinished.join(', ')), [
              { value: 'resume', label: t('Resume'), detail: t('Go on from the checkpoint.') },
              { value: 'pause', label: t('Keep Paused'), detail: t('Look at it first.') },
              { value: 'cancel', label: t('Cancel Task'), detail: t('It can be reopened later.') },
            ]);
      if ((await act(switchRole, root.dir, { role, orphans, keep_running: keepsRunning })).result.resume)
        await startRun(root, {}, follower, true);
    },

    async chooseAgent(target) {
      await pickAgent((await rootOf(workspace, target)).dir, t('Choose the agent that carries out plans'));
    },

    async showTranscript(target) {
      const { root, task } = await taskOf(
        workspace,
        target,
        ({ status }) => status !== 'pending' && status !== 'planned',
      );
      follower.show(root, task);
    },
  };
}
