/** The commands that only superpower-planning has. */
import { t } from '@vscode/l10n';
import * as sp from '../../operations/layouts/sp-operations';
import { shelvedOf } from '../../store/layouts/shelves';
import { act, actAfterPreview } from '../commands/act';
import { askFor } from '../commands/questions';
import type { Commands } from '../commands/register';
import { pickUnlessAlone, rootOf } from '../commands/targets';
import type { Workspace } from '../workspace';
import { planOf } from './targets';

export function spCommands(workspace: Workspace): Commands {
  return {
    async stashPlan(target) {
      const { root, plan } = await planOf(workspace, target, 'stash');
      const name = await askFor(sp.stashDashboard, 'name', sp.stashDashboard.describe(), plan.title);
      await act(sp.stashDashboard, root, { id: plan.id, name, note: await askFor(sp.stashDashboard, 'note', name) });
    },

    async restoreStash(target) {
      const { dir, catalog } = await rootOf(workspace, target);
      const choices = shelvedOf(catalog, 'stash').map(({ path, name, about }) => ({
        value: path,
        label: name,
        description: about,
      }));
      const name = target.name ?? (await pickUnlessAlone(t('Which stash?'), choices, t('There is no stash.')));
      await actAfterPreview(sp.restoreStash, dir, { name }, t('Restore'));
    },

    async resetPlan(target) {
      const { root, plan } = await planOf(workspace, target, 'stash');
      await actAfterPreview(sp.resetDashboard, root, { id: plan.id }, t('Reset'));
    },
  };
}
