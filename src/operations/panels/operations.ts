import { t } from '@vscode/l10n';
import { join } from 'node:path';
import * as v from 'valibot';
import { RemoteLookup } from '../../execution/remotes';
import type { SavedPanel } from '../../formats/config-files';
import { editJson, parseJson } from '../../formats/json-file';
import { atOnce } from '../../model/pausing';
import { Refusal } from '../../model/problem';
import { alreadyExists } from '../../store/disk';
import { TASK_STATUSES, type TaskStatus } from '../../model/task';
import { timestampOf } from '../../model/time';
import type { Catalog } from '../../store/catalog';
import { homeFile } from '../../store/home';
import { inSlices } from '../../store/slices';
import { ownerInput } from '../github';
import { choice, count, line, projectReference, text, type Input, type Optional } from '../inputs';
import { defineOperation } from '../operation';
import { panelAsMarkdown } from './markdown';
import type { Panel, PanelRequest } from './panel';
import { buildPanel, builtInPanels } from './registry';
import { argumentsOf, OWN_SCRIPT, PANELS_FILE, readSavedPanels, requestOf } from './saved';

export const panelFilters = (): Optional<{ target: string; project: string; limit: number; owner: string }> & {
  status: v.OptionalSchema<Input<string, TaskStatus>, undefined>;
} => ({
  target: v.optional(line(t('The project or task that it is about'))),
  project: v.optional(projectReference()),
  status: v.optional(choice(t('Only this status'), TASK_STATUSES)),
  limit: v.optional(count(t('Show at most this many'), 1)),
  owner: v.optional(ownerInput()),
});

export const scriptInput = (): Optional<{ script: string; args: string; title: string }> => ({
  script: v.optional(line(t("One of the original skill's scripts, in place of a panel's name"))),
  args: v.optional(line(t("The script's arguments, as a JSON array"))),
  title: v.optional(line(t('Title'))),
});

export function scriptArguments(json: string | undefined): string[] {
  const { value } = parseJson(json ?? '[]', v.array(v.string()));
  if (!value) throw new Refusal(t('args must be a JSON array of strings.'));
  return value;
}

/** With every answer from GitHub in. Where nothing may be run, it asks for none. */
export async function settledPanel(catalog: Catalog, request: PanelRequest, mayRun = true): Promise<Panel> {
  const remotes = mayRun ? new RemoteLookup() : undefined;
  const build = (): Promise<Panel> => inSlices(buildPanel({ catalog, request, remotes }));
  const first = await build();
  return (await remotes?.settled()) ? build() : first;
}

const panelName = (): Input<string> => line(t("The saved panel's name"));

export const savePanel = defineOperation({
  describe: () => t('Save a panel under a name'),
  chat: { except: ['script', 'args'] },
  input: () =>
    v.object({
      name: panelName(),
      panel: v.optional(line(t('The panel that it shows'))),
      ...panelFilters(),
      ...scriptInput(),
      description: v.optional(text(t('Description')), ''),
    }),
  propose({ catalog, changes }, { name, panel, script, args, title, description, ...filters }) {
    if (builtInPanels().has(name) || ['about', 'add', 'remove'].includes(name))
      throw new Refusal(t('"{0}" is built in. Choose another name.', name));
    if ((panel === undefined) === (script === undefined)) throw new Refusal(t('Name either a panel or a script.'));
    const shown =
      panel === undefined
        ? { script: script ?? '', args: scriptArguments(args) }
        : { script: OWN_SCRIPT, args: argumentsOf({ name: panel, ...filters }) };
    const entry: SavedPanel = { title: title ?? name, ...shown, description };
    // So that what is saved is known to work.
    atOnce(buildPanel({ catalog, request: requestOf(entry), remotes: undefined }));
    changes.edit(homeFile(PANELS_FILE), (current) =>
      editJson(current || editJson('', ['version'], '1.0.0'), ['saved', name], entry),
    );
    return { summary: t('Save the panel {0}', name), result: { name, ...entry } };
  },
});

export const removePanel = defineOperation({
  describe: () => t('Remove a saved panel'),
  chat: true,
  input: () => v.object({ name: panelName() }),
  propose({ catalog, changes }, { name }) {
    if (!readSavedPanels(catalog.files).saved.has(name)) throw new Refusal(t('There is no saved panel "{0}".', name));
    changes.edit(homeFile(PANELS_FILE), (current) => editJson(current, ['saved', name], undefined));
    return { summary: t('Remove the panel {0}', name), result: { name } };
  },
});

export const writeDocmap = defineOperation({
  describe: () => t('Write DOCMAP.md, an index of the projects and tasks'),
  chat: true,
  input: () => v.object({}),
  propose({ catalog, changes, now }) {
    const file = join(catalog.root, 'DOCMAP.md');
    const existing = changes.textOf(file);
    if (existing && !/^Generated: /m.test(existing)) throw alreadyExists(file);
    const { title, blocks } = atOnce(buildPanel({ catalog, request: { name: 'docmap' }, remotes: undefined }));
    changes.write(
      file,
      `${panelAsMarkdown({ title, blocks: [{ kind: 'text', title: '', text: `Generated: ${timestampOf(now)}` }, ...blocks] })}\n`,
    );
    return { summary: t('Write {0}', file), result: { file } };
  },
});
