import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { configSchema } from '../formats/config-files';
import { editJson, parseJson } from '../formats/json-file';
import { Refusal } from '../model/problem';
import type { Catalog } from '../store/catalog';
import { CONFIG_FILE } from '../store/config';
import { homeFile } from '../store/home';
import { chosenRoot } from '../store/roots';
import { choice, text } from './inputs';
import { defineOperation } from './operation';

/** The role is left out, because switching it has a protocol of its own. */
export const CONFIG_KEYS = [
  'root',
  'language',
  'parallelism',
  'autonomy',
  'max_iterations_per_task',
  'overnight',
  'github.enabled',
  'github.owner',
  'github.repo_match',
  'github.check_remote',
] as const;
export type ConfigKey = (typeof CONFIG_KEYS)[number];
type ConfigValue = string | number | boolean | undefined;

export function configValue({ user }: Catalog, key: ConfigKey): ConfigValue {
  const { github, ...plain } = user.config;
  const values: Record<string, ConfigValue> = {
    ...plain,
    ...Object.fromEntries(Object.entries(github).map(([name, value]) => [`github.${name}`, value])),
  };
  return values[key];
}

const SWITCHES = new Map([
  ['true', true],
  ['on', true],
  ['false', false],
  ['off', false],
]);

/** Text that does not fit the key's type stays text, so that the schema says what is wrong with it. */
function parseValue(catalog: Catalog, key: ConfigKey, written: string): ConfigValue {
  if (written === '') return undefined;
  if (key === 'root') return chosenRoot(written).dir;
  const type = typeof configValue(catalog, key);
  if (type === 'number' && !Number.isNaN(Number(written))) return Number(written);
  if (type === 'boolean') return SWITCHES.get(written.toLowerCase()) ?? written;
  return written;
}

export const setConfig = defineOperation({
  describe: () => t('Change one key of config.json, and keep the rest'),
  input: () => v.object({ key: choice(t('The key'), CONFIG_KEYS), value: text(t('Its value; empty for the default')) }),
  propose({ catalog, changes }, { key, value: written }) {
    const value = parseValue(catalog, key, written);
    const edited = editJson(changes.textOf(homeFile(CONFIG_FILE)), key.split('.'), value);
    const { fault } = parseJson(edited, configSchema);
    if (fault) throw new Refusal(fault.message);
    changes.write(homeFile(CONFIG_FILE), edited);
    return { summary: `${key}: ${String(value ?? t('default'))}`, result: { key, value: value ?? null } };
  },
});
