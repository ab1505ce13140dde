/** The commands that only planning-with-files has. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { MODES, type Mode } from '../../formats/layouts/pwf-files';
import { Refusal } from '../../model/problem';
import * as pwf from '../../operations/layouts/pwf-operations';
import { Files } from '../../store/files';
import { attachedSessions, modesOf } from '../../store/layouts/pwf';
import { act, actAfterPreview } from '../commands/act';
import { askFor } from '../commands/questions';
import type { Commands } from '../commands/register';
import { answered, pick, type Target } from '../commands/targets';
import { notify } from '../notify';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { planOf, type TargetPlan } from './targets';

export function pwfCommands(workspace: Workspace): Commands {
  const anyPlan = (target: Target): Promise<TargetPlan> => planOf(workspace, target, 'pwf');
  const projectOf = ({ root, plan }: TargetPlan): string | undefined =>
    plan.workspace === root ? undefined : workspace.rootAt(root)?.catalog.projectHolding(plan.workspace)?.name;
  return {
    async attestPlan(target) {
      const { root, plan } = await planOf(workspace, target, 'attestation-none', 'attestation-changed');
      await openFile(plan.file);
      await actAfterPreview(pwf.attestPlan, root, { id: plan.id }, t('Attest'));
    },

    async clearAttestation(target) {
      const { root, plan } = await planOf(workspace, target, 'attestation-attested', 'attestation-changed');
      await actAfterPreview(pwf.clearAttestation, root, { id: plan.id }, t('Remove'));
    },

    async setPlanModes(target) {
      const { root, plan } = await anyPlan(target);
      const meanings: Record<Mode, string> = {
        autonomous: t('For long runs; the plan must be attested'),
        gate: t('Also turns back a stop while a phase is in progress'),
        'inject-smart': t('Gives agents only the parts that matter now'),
        'plan-guard-off': t('No warning when progress goes backwards'),
      };
      const before = modesOf(new Files(), plan);
      const items = MODES.map((label) => ({ label, description: meanings[label], picked: before.includes(label) }));
      const chosen = answered(
        await vscode.window.showQuickPick(items, { canPickMany: true, placeHolder: pwf.setModes.describe() }),
      );
      const { details = [] } = await act(pwf.setModes, root, {
        id: plan.id,
        modes: chosen.map(({ label }) => label).join(),
      });
      for (const detail of details)
        notify('warning', detail, {
          [t('Attest')]: () => vscode.commands.executeCommand('planManager.attestPlan', { root, plan: plan.id }),
        });
    },

    async attachSession(target) {
      const found = await anyPlan(target);
      const session = await askFor(pwf.attachSession, 'session', pwf.attachSession.describe());
      await actAfterPreview(pwf.attachSession, found.root, { session, project: projectOf(found) }, t('Attach'));
    },

    async detachSession(target) {
      const found = await anyPlan(target);
      const attached = attachedSessions(found.plan.workspace);
      if (!attached) throw new Refusal(t('No session is attached, so every session has the plan.'));
      const session = await pick<string | undefined>(pwf.detachSession.describe(), [
        ...attached.map((value) => ({ value, label: value })),
        { value: undefined, label: t('All of them') },
      ]);
      await act(pwf.detachSession, found.root, { session, all: session === undefined, project: projectOf(found) });
    },
  };
}
