import { t } from '@vscode/l10n';
import { itemName } from '../../model/approval';
import type { PlanItem } from '../../model/plan';
import { isOpen } from '../../model/task';
import { doneInput, nextStep } from '../../operations/by-hand';
import { commentOnPlan, lookBack } from '../../operations/comments';
import { createPlan } from '../../operations/plan-creation';
import { addStep, cancelStep, deleteStep, editStep, stepOf } from '../../operations/steps';
import { notify } from '../notify';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { act, assertConfirmed, sessionFor, withRemedies } from './act';
import { askFor, askForMany } from './questions';
import type { Commands } from './register';
import { pick, projectOf, taskOf, withPlan, type FoundTask, type Target } from './targets';

export function stepCommands(workspace: Workspace): Commands {
  async function stepFor(target: Target): Promise<FoundTask & { step: PlanItem; about: { id: string; step: number } }> {
    const found = await taskOf(workspace, target, withPlan);
    const { plan } = found.root.catalog.planOf(found.task);
    const choices = plan.steps.map((value) => ({ value, label: itemName(value), description: value.text }));
    const step = target.item ? stepOf(plan, target.item.number) : await pick(t('Which step?'), choices);
    return { ...found, step, about: { id: found.task.dir, step: step.number } };
  }

  return {
    async createPlan(target) {
      const { root, project } = await projectOf(workspace, target);
      const title = await askFor(createPlan, 'title', t('New Task in {0}', project.name));
      const step = await askForMany(createPlan, 'step', title);
      await openFile((await act(createPlan, root.dir, { project: project.name, title, step })).result.file);
    },

    async addStep(target) {
      const { root, task } = await taskOf(workspace, target, withPlan);
      const text = await askFor(addStep, 'text', addStep.describe());
      const verify = await askFor(addStep, 'verify', text);
      await act(addStep, root.dir, { id: task.dir, text, verify, at: target.item && target.item.number + 1 });
    },

    async editStep(target) {
      const { root, step, about } = await stepFor(target);
      const text = await askFor(editStep, 'text', itemName(step), step.text);
      await act(editStep, root.dir, {
        ...about,
        text,
        verify: await askFor(editStep, 'verify', text, step.verify ?? ''),
      });
    },

    async cancelStep(target) {
      const { root, step, about } = await stepFor(target);
      await act(cancelStep, root.dir, { ...about, notes: await askFor(cancelStep, 'notes', itemName(step)) });
    },

    async deleteStep(target) {
      const { root, step, about } = await stepFor(target);
      await assertConfirmed(t('Delete step {0}', step.number), step.text, t('Delete'));
      await act(deleteStep, root.dir, about);
    },

    async noteStep(target) {
      const { root, step, about } = await stepFor(target);
      await act(commentOnPlan, root.dir, { ...about, text: await askFor(commentOnPlan, 'text', itemName(step)) });
    },

    async nextStep(target) {
      const { root, task } = await taskOf(workspace, target, withPlan);
      const { result } = await act(nextStep, root.dir, { id: task.dir });
      await openFile(result.file, result.line);
    },

    async finishStep(target) {
      const { root, step, about } = await stepFor(target);
      const notes = await askFor({ input: doneInput }, 'notes', itemName(step));
      const { finishStep } = await import('../../runner/step-done');
      const { passed, summary } = await withRemedies(root.dir, () =>
        finishStep(sessionFor(root.dir), { ...about, notes }),
      );
      notify(passed ? 'info' : 'warning', summary);
    },

    async lookBack(target) {
      const { root, task } = await taskOf(workspace, target, (candidate) => !isOpen(candidate));
      const title = `${task.id}: ${t('Retrospective')}`;
      const summary = await askFor(lookBack, 'summary', title);
      const lesson = await askForMany(lookBack, 'lesson', title);
      await act(lookBack, root.dir, {
        id: task.dir,
        summary,
        lesson,
        issue: await askForMany(lookBack, 'issue', title),
      });
    },
  };
}
