/** `panels.json`. An entry names one of the original skill's scripts, or `plan-manager`; neither is ever executed. */
import { t } from '@vscode/l10n';
import { basename } from 'node:path';
import { parseArgs } from 'node:util';
import { panelsSchema, type SavedPanel } from '../../formats/config-files';
import { normalStatus } from '../../formats/fields';
import { Refusal } from '../../model/problem';
import { TASK_STATUSES } from '../../model/task';
import type { Files } from '../../store/files';
import { homeFile } from '../../store/home';
import type { PanelRequest } from './panel';

export const PANELS_FILE = 'panels.json';
export const OWN_SCRIPT = 'plan-manager';

export function readSavedPanels(files: Files): { fixed: Map<string, SavedPanel>; saved: Map<string, SavedPanel> } {
  const { fixed, saved } = files.readJson(homeFile(PANELS_FILE), panelsSchema);
  return { fixed: new Map(Object.entries(fixed)), saved: new Map(Object.entries(saved)) };
}

type Translation = (words: string[]) => Pick<PanelRequest, 'name' | 'target'> | undefined;

/** The panel that each subcommand shows. Those that write have none. */
function bySubcommand(panels: Record<string, string>): Translation {
  return ([subcommand = '', target]) =>
    Object.hasOwn(panels, subcommand) ? { name: panels[subcommand] ?? '', target } : undefined;
}

const SCRIPTS = new Map<string, Translation>([
  [OWN_SCRIPT, ([name = 'overview', target]) => ({ name, target })],
  ['help-panel.py', () => ({ name: 'help' })],
  ['config-panel.py', () => ({ name: 'config' })],
  ['configure-plan-manager.sh', () => ({ name: 'config' })],
  ['project-overview.py', ([target]) => (target === undefined ? { name: 'overview' } : { name: 'about', target })],
  ['project-manage.py', bySubcommand({ list: 'projects', read: 'project' })],
  ['task-manage.py', bySubcommand({ list: 'tasks', read: 'task' })],
  ['trash-manage.py', bySubcommand({ list: 'trash', show: 'trash' })],
  ['ready-queue.py', () => ({ name: 'ready-queue' })],
  ['github-verify.py', () => ({ name: 'remote' })],
  ['github-manage.sh', bySubcommand({ status: 'github-status', list: 'repositories' })],
  ['update-docmap.sh', () => ({ name: 'docmap' })],
  ['verify-panels.sh', () => ({ name: 'panels' })],
  ['verify-installation.sh', () => ({ name: 'health' })],
  [
    'panel-manage.py',
    ([subcommand, name]) => {
      if (subcommand === 'list') return { name: 'panels' };
      return subcommand === 'run' && name ? { name } : undefined;
    },
  ],
]);

const VALUE = { type: 'string' } as const;
const OPTIONS = {
  root: VALUE,
  lang: VALUE,
  owner: VALUE,
  project: VALUE,
  task: VALUE,
  name: VALUE,
  status: VALUE,
  limit: VALUE,
};

/** `root` is set where the entry names a root of its own. */
export function requestOf({ script, args }: Pick<SavedPanel, 'script' | 'args'>): PanelRequest & { root?: string } {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, strict: false });
  // `$ROOT` and its like stand for what a panel uses anyway.
  const given = (name: keyof typeof OPTIONS): string | undefined => {
    const value = values[name];
    return typeof value === 'string' && !/^\$[A-Z_]+$/.test(value) ? value : undefined;
  };
  const shown = SCRIPTS.get(basename(script))?.(positionals);
  if (!shown) throw new Refusal(t('"{0}" is not something that a panel can show.', [script, ...args].join(' ')));
  const status = TASK_STATUSES.find((known) => known === normalStatus(given('status') ?? ''));
  if (given('status') !== undefined && !status)
    throw new Refusal(t('Unknown status "{0}". Use one of: {1}.', given('status') ?? '', TASK_STATUSES.join(', ')));
  return {
    name: given('task') === undefined ? shown.name : 'task',
    target: given('task') ?? shown.target ?? given('name'),
    project: given('project'),
    status,
    limit: Number(given('limit')) || undefined,
    owner: given('owner'),
    root: given('root'),
  };
}

export function argumentsOf({ name, target, ...options }: PanelRequest): string[] {
  const flags = Object.entries<string | number | undefined>(options).flatMap(([key, value]) =>
    value === undefined ? [] : [`--${key}=${value}`],
  );
  return [...flags, '--', name, ...(target === undefined ? [] : [target])];
}
