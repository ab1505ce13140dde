import { t } from '@vscode/l10n';
import { Refusal } from '../../model/problem';
import { PROFILE_COMMANDS } from '../../model/profile';
import { isOpen } from '../../model/task';
import { ask } from '../../operations/operation';
import { readProjectProfile, setProjectProfile } from '../../operations/profile';
import { answerRequest, leaveNote, sensitivityOfAsked } from '../../operations/steering';
import { isRunning } from '../../operations/task-edits';
import { reopenTask } from '../../operations/task-status';
import { describeRequest } from '../../operations/task-view';
import type { RunFollower } from '../run-follower';
import type { Workspace } from '../workspace';
import { act, assertConfirmed } from './act';
import { askFor } from './questions';
import type { Commands } from './register';
import { openWorktree, withProgress } from './reviewing';
import { runTask } from './runs';
import { pick, projectOf, taskOf } from './targets';

export function steeringCommands(workspace: Workspace, follower: RunFollower): Commands {
  return {
    async answer(target) {
      const { root, task } = await taskOf(
        workspace,
        target,
        (candidate, view) => view.catalog.workOf(candidate).request !== null,
      );
      const { request } = root.catalog.workOf(task);
      if (!request) throw new Refusal(t('{0} is not waiting for an answer.', task.id));
      const asked = target.asked ?? describeRequest(request);
      const isQuestion = request.kind === 'question';
      const no =
        !isQuestion &&
        (target.no ??
          (await pick(asked, [
            { value: false, label: t('Yes') },
            { value: true, label: t('No') },
          ])));
      const text = isQuestion || (no && request.kind === 'verdict') ? await askFor(answerRequest, 'text', asked) : '';
      const { path } = request;
      const sensitive = path === undefined || no ? '' : sensitivityOfAsked(root.catalog, task, path);
      if (sensitive)
        await assertConfirmed(t('Let the task write {0} ({1})?', path ?? '', sensitive), request.text, t('Allow'));
      await act(answerRequest, root.dir, { id: task.dir, asked, text, no, allow: sensitive && path ? [path] : [] });
      // A run that parked the task is not waiting for the answer.
      if (!isRunning(root.catalog, task)) await runTask({ root, task }, follower);
    },

    async leaveNote(target) {
      const { root, task } = await taskOf(workspace, target, isOpen);
      await act(leaveNote, root.dir, { id: task.dir, text: await askFor(leaveNote, 'text', leaveNote.describe()) });
    },

    async retryWithHint(target) {
      const { root, task } = await taskOf(workspace, target, ({ status }) => status === 'blocked');
      const { result } = await act(reopenTask, root.dir, {
        id: task.dir,
        hint: await askFor(reopenTask, 'hint', task.id),
      });
      await runTask({ root, task: result }, follower);
    },

    async takeOver(target) {
      const { root, task } = await taskOf(workspace, target, (candidate, view) => isRunning(view.catalog, candidate));
      const { takeOver } = await import('../../review/opening');
      const { result } = await withProgress(() => act(takeOver, root.dir, { id: task.dir }));
      if (result.worktree) await openWorktree(task, result.worktree);
    },

    async editProfile(target) {
      const { root, project } = await projectOf(workspace, target);
      const { commands, copy, scratch } = ask(readProjectProfile, root.catalog, { project: project.name });
      const key = await pick<keyof typeof commands | 'copy' | 'scratch' | 'detect'>(setProjectProfile.describe(), [
        ...PROFILE_COMMANDS.map((value) => ({ value, label: value, description: commands[value] })),
        { value: 'copy', label: 'copy', description: copy.join(', ') },
        { value: 'scratch', label: 'scratch', description: scratch.join(', ') },
        { value: 'detect', label: t('Go back to what is detected') },
      ]);
      const isList = key === 'copy' || key === 'scratch';
      const value =
        key === 'detect' || (await askFor(setProjectProfile, key, project.name, isList ? '' : commands[key]));
      if (isList && value === '') return;
      await act(setProjectProfile, root.dir, { project: project.name, [key]: isList ? [value] : value });
    },
  };
}
