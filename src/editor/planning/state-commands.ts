/** The commands that only tasks with a `state.json` have. */
import { t } from '@vscode/l10n';
import { describeProblem } from '../../model/problem';
import { aFew } from '../../model/text';
import { clearSpec, detectSpec, linkSpec } from '../../operations/layouts/ctp-specs';
import {
  editStateList,
  recordVerification,
  setTaskGoal,
  STATE_LISTS,
  type StateList,
} from '../../operations/layouts/ctp-tasks';
import { fixTask, validateTask } from '../../operations/layouts/ctp-validation';
import { ask } from '../../operations/operation';
import { Catalog } from '../../store/catalog';
import { Files } from '../../store/files';
import { readTaskState } from '../../store/layouts/ctp-state';
import { act } from '../commands/act';
import { askFor } from '../commands/questions';
import type { Commands } from '../commands/register';
import { pick, pickUnlessAlone, type Target } from '../commands/targets';
import { notify } from '../notify';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { planOf, type TargetPlan } from './targets';

function listLabels(): Record<StateList, string> {
  return {
    blocker: t('Blockers'),
    'verify-command': t('Verify commands'),
    criterion: t('Acceptance criteria'),
    'non-goal': t('Non-goals'),
    question: t('Open questions'),
    'edge-case': t('Edge cases'),
  };
}

export function stateCommands(workspace: Workspace): Commands {
  const openTask = (target: Target): Promise<TargetPlan> => planOf(workspace, target, 'state-open');
  return {
    async setPlanGoal(target) {
      const { root, plan } = await openTask(target);
      await act(setTaskGoal, root, { id: plan.id, text: await askFor(setTaskGoal, 'text', t('Goal'), plan.goal) });
    },

    async editPlanLists(target) {
      const { root, plan } = await openTask(target);
      const state = readTaskState(new Files(), plan);
      const lists = (Object.entries(listLabels()) as [StateList, string][]).map(([value, label]) => ({
        value,
        label,
        description: state[STATE_LISTS[value]].join('; '),
      }));
      const list = await pick(plan.title, lists);
      const removals = state[STATE_LISTS[list]].map((value) => ({ value, label: value, description: t('Remove') }));
      const choices = [{ value: undefined, label: t('Add an entry') }, ...removals];
      const removed = await pickUnlessAlone<string | undefined>(listLabels()[list], choices, '');
      const text = removed ?? (await askFor(editStateList, 'text', listLabels()[list]));
      await act(editStateList, root, { id: plan.id, list, text, remove: removed !== undefined });
    },

    async recordVerification(target) {
      const { root, plan } = await openTask(target);
      const commands = readTaskState(new Files(), plan).verify_commands.map((value) => ({ value, label: value }));
      const command = await pickUnlessAlone(
        t('Verify commands'),
        commands,
        t('{0} has no verify command yet.', plan.id),
      );
      const result = await pick(command, [
        { value: 'pass', label: t('passed') },
        { value: 'fail', label: t('failed') },
      ]);
      const note = await askFor(recordVerification, 'note', command);
      await act(recordVerification, root, { id: plan.id, command, result, note });
    },

    async validatePlan(target) {
      const { root, plan } = await planOf(workspace, target, 'state');
      const { valid, problems } = ask(validateTask, new Catalog(root), { id: plan.id });
      const [first] = problems;
      if (!first) notify('info', t('The files of {0} agree with its state.', plan.id));
      else
        notify(valid ? 'warning' : 'error', aFew(problems.map(describeProblem), 3, ' '), {
          [t('Fix')]: () => act(fixTask, root, { id: plan.id }),
          [t('Open File')]: () => openFile(first.file, first.line),
        });
    },

    async linkSpec(target) {
      const { root, plan } = await openTask(target);
      const { candidates } = ask(detectSpec, new Catalog(root), { id: plan.id });
      const choices = [
        ...candidates.map(({ ref, provider }) => ({ value: ref, label: ref, description: provider })),
        { value: undefined, label: t('Another path or address') },
      ];
      const chosen = await pickUnlessAlone<string | undefined>(linkSpec.describe(), choices, '');
      await act(linkSpec, root, { id: plan.id, ref: chosen ?? (await askFor(linkSpec, 'ref', linkSpec.describe())) });
    },

    async unlinkSpec(target) {
      const { root, plan } = await planOf(workspace, target, 'spec-linked');
      await act(clearSpec, root, { id: plan.id });
    },
  };
}
