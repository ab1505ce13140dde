/** The trash, clashing ids, the document map and the configuration. */
import { t } from '@vscode/l10n';
import { Refusal } from '../../model/problem';
import { CONFIG_KEYS, configValue, setConfig } from '../../operations/config';
import { writeDocmap } from '../../operations/panels/operations';
import { renumberTasks } from '../../operations/task-placement';
import { emptyTrash, purgeTrashed, restoreTrashed, trashedItems } from '../../operations/trash';
import { SETTINGS_FILE } from '../../store/config';
import { exists } from '../../store/disk';
import { homeFile } from '../../store/home';
import { notify } from '../notify';
import { openFile } from '../uris';
import type { Workspace } from '../workspace';
import { act, actAfterPreview, actOrForce, pickAgent } from './act';
import { askFor } from './questions';
import type { Commands } from './register';
import { pick, rootOf, type Target } from './targets';

export function housekeepingCommands(workspace: Workspace): Commands {
  async function trashedFor(target: Target): Promise<{ root: string; name: string }> {
    // Undo names both, and must work even when the deleted project was the root itself.
    if (target.root !== undefined && target.name !== undefined) return { root: target.root, name: target.name };
    const root = await rootOf(workspace, target);
    const choices = trashedItems(root.catalog).map((item) => ({
      value: item.path,
      label: item.title,
      description: `${item.id || item.project} · ${item.deleted}`,
    }));
    if (choices.length === 0) throw new Refusal(t('The trash is empty.'));
    return { root: root.dir, name: await pick(t('Trash'), choices) };
  }

  return {
    async restoreTrashed(target) {
      const { root, name } = await trashedFor(target);
      const { details = [] } = await act(restoreTrashed, root, { name });
      if (details.length > 0) notify('warning', details.join(' '));
    },

    async purgeTrashed(target) {
      const { root, name } = await trashedFor(target);
      await actOrForce(purgeTrashed, root, { name }, t('Delete'));
    },

    async emptyTrash(target) {
      await actOrForce(emptyTrash, (await rootOf(workspace, target)).dir, {}, t('Delete'));
    },

    async renumberTasks(target) {
      await actAfterPreview(renumberTasks, (await rootOf(workspace, target)).dir, { id: target.task }, t('Renumber'));
    },

    async writeDocmap(target) {
      await openFile((await act(writeDocmap, (await rootOf(workspace, target)).dir, {})).result.file);
    },

    async changeSetting(target) {
      const { dir, catalog } = await rootOf(workspace, target);
      const choices = CONFIG_KEYS.map((value) => ({
        value,
        label: value,
        description: String(configValue(catalog, value) ?? ''),
      }));
      const key = CONFIG_KEYS.find((known) => known === target.name) ?? (await pick(setConfig.describe(), choices));
      await act(setConfig, dir, {
        key,
        value: await askFor(setConfig, 'value', key, String(configValue(catalog, key) ?? '')),
      });
    },

    async openSettings(target) {
      // Choosing an agent makes the file.
      if (!exists(homeFile(SETTINGS_FILE)))
        await pickAgent((await rootOf(workspace, target)).dir, t('Choose the agent that carries out plans'));
      await openFile(homeFile(SETTINGS_FILE));
    },
  };
}
