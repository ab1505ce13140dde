/** Offers to attest a plan again, but only where all that changed since it was attested is the user's own doing. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { PlanEntry } from '../../model/layouts';
import { attestPlan } from '../../operations/layouts/pwf-operations';
import { Files } from '../../store/files';
import { attestationOf } from '../../store/layouts/pwf';
import { act } from '../commands/act';
import { notify } from '../notify';

/** By plan file: its digest after the latest of an unbroken run of the user's edits. */
const ownEdits = new Map<string, string>();

/** Call it before an edit by the user, and what it gives once the edit is on disk. */
export function beforeOwnEdit(root: string, plan: PlanEntry): () => void {
  const before = attestationOf(new Files(), plan);
  const isOwn =
    before.state === 'attested' || (before.state === 'changed' && ownEdits.get(plan.file) === before.current);
  return () => {
    const after = attestationOf(new Files(), plan);
    if (!isOwn || after.state !== 'changed') return;
    ownEdits.set(plan.file, after.current);
    // One offer serves the whole run of edits.
    if (before.state === 'attested')
      notify('info', t('You changed {0}. Hooks withhold it from agents until you attest it again.', plan.id), {
        [t('Attest Again')]: () => act(attestPlan, root, { id: plan.id, digest: ownEdits.get(plan.file) }),
      });
  };
}

/** Saves that have begun. One that fails is forgotten at the next. */
const saves = new Map<string, vscode.Disposable>();

export function noteSave(root: string, plan: PlanEntry, document: vscode.TextDocument): void {
  const afterwards = beforeOwnEdit(root, plan);
  saves.get(plan.file)?.dispose();
  const listener = vscode.workspace.onDidSaveTextDocument((saved) => {
    if (saved !== document) return;
    listener.dispose();
    afterwards();
  });
  saves.set(plan.file, listener);
}
