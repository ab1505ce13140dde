import { t } from '@vscode/l10n';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { AGENT_PRESETS } from '../formats/config-files';
import { formatRecord } from '../formats/json-file';
import { idPrefix } from '../model/names';
import { OWN_DIR, PROJECTS_DIR } from '../model/paths';
import { exists, listFolder } from '../store/disk';
import { holdsProjectFile, ledgerOf } from '../store/roots';
import { choice, line } from './inputs';
import { defineOperation } from './operation';
import { projectFields, registerProject } from './projects';

const ROOT_KINDS = ['repository', 'management'] as const;
export type RootKind = (typeof ROOT_KINDS)[number];

/** A folder with things in it is a repository, unless it already holds projects. */
export function likelyKind(dir: string): RootKind {
  const projects = join(dir, PROJECTS_DIR);
  if (holdsProjectFile(dir)) return 'repository';
  if (listFolder(projects).some((entry) => holdsProjectFile(join(projects, entry.name)))) return 'management';
  const others = listFolder(dir).filter(({ name }) => ![OWN_DIR, PROJECTS_DIR, '.DS_Store'].includes(name));
  const wasSetUp = exists(projects) && exists(ledgerOf(dir));
  return others.length === 0 || wasSetUp ? 'management' : 'repository';
}

export const setUpRoot = defineOperation({
  describe: () => t('Set up a folder: a repository as one project, or an empty folder as a root for several'),
  input: () =>
    v.object({
      kind: v.optional(choice(t('What to make of it'), ROOT_KINDS)),
      name: v.optional(line(t("The project's name; by default, the folder's"))),
      ...projectFields(),
    }),
  propose(context, { kind: chosen, name, ...fields }) {
    const { catalog, changes } = context;
    const { root } = catalog;
    const kind = chosen ?? likelyKind(root);
    const result = { root, kind };
    catalog.user.rememberRoot(changes, root);
    if (kind === 'management') {
      changes.makeFolder(join(root, PROJECTS_DIR));
      // It also marks the folder as a root while there is no project in it.
      if (!exists(ledgerOf(root))) changes.write(ledgerOf(root), formatRecord({ highest: {} }));
      return { summary: t('Set up {0} as a root for several projects', root), result };
    }
    if (!holdsProjectFile(root)) registerProject(context, root, { ...fields, name: name ?? basename(root) });
    const details = [t('Its task ids start with {0}-.', idPrefix(name ?? basename(root)))];
    return { summary: t('Set up {0} as a project', root), details, result };
  },
});

export const chooseAgent = defineOperation({
  describe: () => t('Choose the agent that carries out plans'),
  input: () => v.object({ name: choice(t('The agent'), AGENT_PRESETS) }),
  propose({ catalog, changes }, { name }) {
    catalog.user.setSetting(changes, 'agent', name);
    return { summary: t('Use the agent {0}', name), result: { agent: name } };
  },
});

export const allowUnsandboxed = defineOperation({
  describe: () => t('Allow unattended runs where there is no sandbox'),
  input: () => v.object({}),
  propose({ catalog, changes }) {
    catalog.user.setSetting(changes, 'allow_unsandboxed', true);
    return { summary: t('Allow unattended runs where there is no sandbox'), result: { allow_unsandboxed: true } };
  },
});
