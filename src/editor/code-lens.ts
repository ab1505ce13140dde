import { t } from '@vscode/l10n';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { isOpen, runLabel } from '../model/task';
import { isCurrent, itemViews, remarkOn, viewTask, type ItemView, type TaskView } from '../operations/task-view';
import { Files } from '../store/files';
import { planEntriesOf } from '../store/layouts/discovery';
import { planFileOf, readTaskPlan, type TaskPlan } from '../store/task-plan';
import { pathOf } from './buffers';
import { PLAN_DOCUMENTS } from './language/selectors';
import { lens } from './lens';
import { withoutIcons } from './plain-text';
import type { TaskRef } from './root-view';
import type { Workspace } from './workspace';

export function registerCodeLens(workspace: Workspace): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const shown = new WeakMap<vscode.TextDocument, string>();
  const lensesOf = async (document: vscode.TextDocument): Promise<vscode.CodeLens[]> =>
    inPlaceLenses(workspace, document) ?? lensesFor(workspace, document);

  /** A click on a lens is lost while lenses are replaced, so they are replaced only when they differ. */
  async function replaceStale(): Promise<void> {
    for (const document of vscode.workspace.textDocuments) {
      if (shown.has(document) && JSON.stringify(await lensesOf(document)) !== shown.get(document)) changed.fire();
    }
  }

  return vscode.Disposable.from(
    changed,
    workspace.onDidChange(() => replaceStale().catch(() => changed.fire())),
    vscode.languages.registerCodeLensProvider(PLAN_DOCUMENTS, {
      onDidChangeCodeLenses: changed.event,
      async provideCodeLenses(document) {
        shown.set(document, '');
        const lenses = await lensesOf(document);
        shown.set(document, JSON.stringify(lenses));
        return lenses;
      },
    }),
  );
}

function inPlaceLenses(workspace: Workspace, document: vscode.TextDocument): Promise<vscode.CodeLens[]> | undefined {
  const file = pathOf(document) ?? '';
  const root = workspace.rootHolding(file);
  if (!root || !planEntriesOf(root.catalog).some(({ dir }) => dir === dirname(file))) return undefined;
  return import('./planning/lenses').then(({ planningLenses }) => planningLenses(root, file, document));
}

function lensesFor(workspace: Workspace, document: vscode.TextDocument): vscode.CodeLens[] {
  const found = workspace.taskOfPlan(document);
  if (!found) return [];
  const { root, task } = found;
  // The lenses are about the text on screen, saved or not.
  const shown = readTaskPlan(
    new Files({ read: (file) => (file === planFileOf(task) ? document.getText() : undefined) }),
    task,
  );
  const view = viewTask(root.catalog, task);
  const ref = root.refTo(task);
  const mayAct = vscode.workspace.isTrusted && isOpen(task);
  const mayVerify = mayAct && shown.standing === 'approved' && !view.run;
  return [
    ...(shown.standing === 'changed' ? [lens(1, `$(diff) ${t('Changed Since Approval')}`, 'showChanges', ref)] : []),
    ...(mayAct ? actionLenses(shown, view, ref) : [lens(1, withoutIcons(view.headline))]),
    ...(view.request && mayAct ? [lens(1, `$(comment-discussion) ${t('Answer')}`, 'answer', ref)] : []),
    ...(view.to_review && !view.run ? [lens(1, `$(git-compare) ${t('Review Changes')}`, 'reviewChanges', ref)] : []),
    lens(1, `$(eye) ${t('Review')}`, 'reviewPlan', ref),
    ...itemViews(shown, [...shown.plan.steps, ...shown.plan.criteria]).flatMap((item) =>
      itemLenses(item, view, mayVerify, ref),
    ),
  ];
}

function actionLenses({ standing }: TaskPlan, view: TaskView, ref: TaskRef): vscode.CodeLens[] {
  if (view.run) {
    return [
      lens(1, `$(sync~spin) ${view.headline}`, 'showTranscript', ref),
      lens(1, `$(debug-stop) ${t('Stop')}`, 'stop', ref),
    ];
  }
  if (standing === 'broken') return [];
  if (standing !== 'approved') {
    return [
      lens(1, `$(check) ${t('Approve')}`, 'approve', ref),
      lens(1, `$(play) ${t('Approve and Run')}`, 'approveAndRun', ref),
      lens(1, `$(sparkle) ${t('Request Changes')}`, 'revisePlan', ref),
    ];
  }
  return [lens(1, `$(verified) ${t('Approved')}`), lens(1, `$(play) ${runLabel(view.status)}`, 'run', ref)];
}

function itemLenses(item: ItemView, view: TaskView, mayVerify: boolean, ref: TaskRef): vscode.CodeLens[] {
  const { kind, number, line } = item;
  if (isCurrent(view, item)) {
    return [
      lens(
        line,
        `$(sync~spin) ${view.run?.phase === 'checking' ? t('checking') : t('working')}`,
        'showTranscript',
        ref,
      ),
    ];
  }
  if (item.checked_by) return [lens(line, `$(pass) ${remarkOn(item)}`, 'reviewPlan', ref)];
  if (!mayVerify || item.state === 'cancelled') return [];
  return [
    lens(line, kind === 'step' ? t('Verify Step') : t('Verify Criterion'), 'verify', {
      ...ref,
      item: { kind, number },
    }),
    ...(item.state === 'claimed' ? [lens(line, remarkOn(item))] : []),
  ];
}
