import * as vscode from 'vscode';
import { planEntriesOf } from '../../store/layouts/discovery';
import { pathOf } from '../buffers';
import type { Workspace } from '../workspace';

/** The user's own save of an attested plan is followed by the offer to attest it again. */
export function registerAttestationOffers(workspace: Workspace): vscode.Disposable {
  return vscode.workspace.onWillSaveTextDocument((event) => {
    const file = pathOf(event.document);
    const root = file === undefined ? undefined : workspace.rootHolding(file);
    const entry = root && planEntriesOf(root.catalog).find((plan) => plan.file === file);
    if (root && entry?.layout === 'planning-with-files')
      event.waitUntil(import('./attesting').then(({ noteSave }) => noteSave(root.dir, entry, event.document)));
  });
}
