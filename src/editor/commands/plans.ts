import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { itemName } from '../../model/approval';
import { checkOf, itemsOfKind, liveItems, type PlanItem } from '../../model/plan';
import { isOpen, type Task } from '../../model/task';
import { readablePlan } from '../../operations/holds';
import { needsOwnYes, termsOf } from '../../operations/plan-terms';
import { approvePlan } from '../../operations/plans';
import { attestItem } from '../../operations/verify-by-person';
import { digestOf } from '../../store/approvals';
import { Catalog } from '../../store/catalog';
import { planFileOf } from '../../store/task-plan';
import { showChangesSinceApproval } from '../approved-text';
import { pathOf } from '../buffers';
import { notify } from '../notify';
import type { Panels } from '../panels/panels';
import type { RootView } from '../root-view';
import type { RunFollower } from '../run-follower';
import type { Workspace } from '../workspace';
import { act, assertConfirmed, sessionFor, setRole, withRemedies } from './act';
import { askFor } from './questions';
import type { Commands } from './register';
import { runTask } from './runs';
import { pick, taskOf, type FoundTask, type Target } from './targets';

/** What the review page showed, and the sensitive exceptions that were ticked there. */
interface Reviewed extends Target {
  digest?: string;
  allow?: string[];
}

export function standing(...wanted: string[]): (task: Task, root: RootView) => boolean {
  return (task, root) => isOpen(task) && wanted.includes(root.catalog.planOf(task).standing);
}

export function planCommands(workspace: Workspace, panels: Panels, follower: RunFollower): Commands {
  /** Nobody approves what they have not seen: with the plan not on screen, this opens its review instead. */
  async function approve(target: Reviewed): Promise<FoundTask | undefined> {
    const { root, task } = await taskOf(workspace, target, standing('none', 'unconfirmed', 'changed'));
    const seen = target.digest === undefined ? await consentFromEditor(root, task) : target;
    if (!seen) {
      panels.showReview(root, task);
      return undefined;
    }
    const { result } = await act(approvePlan, root.dir, { id: task.dir, digest: seen.digest, allow: seen.allow });
    return { root, task: result };
  }

  return {
    approve,

    async approveAndRun(target) {
      const approved = await approve(target);
      if (!approved) return;
      await setRole(approved.root.dir, 'executor');
      await runTask(approved, follower);
    },

    async reviewPlan(target) {
      const { root, task } = await taskOf(
        workspace,
        target,
        (candidate, view) => view.catalog.planOf(candidate).standing !== 'missing',
      );
      panels.showReview(root, task);
    },

    async showChanges(target) {
      const { root, task } = await taskOf(workspace, target, standing('changed'));
      await showChangesSinceApproval(root, task);
    },

    async verify(target) {
      const found = await taskOf(workspace, target, standing('approved'));
      const { plan } = found.root.catalog.planOf(found.task);
      const given = target.item && itemsOfKind(plan, target.item.kind)[target.item.number - 1];
      const choices = liveItems(plan).map((value) => ({ value, label: itemName(value), description: value.text }));
      await verifyItem(found, given ?? (await pick(t('What should be verified?'), choices)), follower);
    },
  };
}

async function consentFromEditor(root: RootView, task: Task): Promise<Reviewed | undefined> {
  const document = vscode.window.visibleTextEditors.find(
    (editor) => pathOf(editor.document) === planFileOf(task),
  )?.document;
  if (!document) return undefined;
  // Saving may reformat the text, so it comes before the digest.
  if (document.isDirty) await document.save();
  const digest = digestOf(document.getText());
  const catalog = new Catalog(root.dir);
  const { plan, approval } = readablePlan(catalog, task);
  const unanswered = termsOf(catalog, task, plan, approval).paths.filter((path) => needsOwnYes(path) && !path.allowed);
  for (const path of unanswered) {
    await assertConfirmed(t('Let the task write {0} ({1})?', path.written, path.sensitive), path.pattern, t('Allow'));
  }
  return { digest, allow: unanswered.map((path) => path.written) };
}

async function verifyItem({ root, task }: FoundTask, item: PlanItem, follower: RunFollower): Promise<void> {
  const choice = { id: task.dir, [item.kind]: item.number };
  const check = checkOf(item);
  const byPerson =
    check.by === 'judgement' &&
    (await pick(check.claim, [
      { value: false, label: t('Have a fresh agent turn judge it') },
      { value: true, label: t('I checked it myself') },
    ]));
  if (byPerson) {
    await act(attestItem, root.dir, { ...choice, evidence: await askFor(attestItem, 'evidence', itemName(item)) });
    return;
  }
  const { verify } = await import('../../runner/verify');
  const { passed, summary } = await withRemedies(root.dir, async () =>
    vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: t('Verifying {0}', itemName(item)) },
      () => verify(sessionFor(root.dir), choice),
    ),
  );
  notify(passed ? 'info' : 'warning', summary, { [t('Show Transcript')]: () => follower.show(root, task) });
}
