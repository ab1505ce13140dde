import { configSchema, rolesSchema, settingsSchema, type Config, type Settings } from '../formats/config-files';
import { editJson, FORMAT_VERSION } from '../formats/json-file';
import type { Role } from '../model/roles';
import type { ChangeSet } from './change-set';
import { realPath } from './disk';
import type { Files } from './files';
import { expandHome, homeFile } from './home';

export const CONFIG_FILE = 'config.json';
export const SETTINGS_FILE = 'settings.json';
const ROLES_FILE = 'roles.json';

/** What the user's config folder says. A broken file throws `UnusableFile`, so it is never written over. */
export class UserConfig {
  private parsedConfig: Config | undefined;
  private parsedSettings: Settings | undefined;

  constructor(private readonly files: Files) {}

  get config(): Config {
    return (this.parsedConfig ??= this.files.readJson(homeFile(CONFIG_FILE), configSchema));
  }

  get settings(): Settings {
    return (this.parsedSettings ??= this.files.readJson(homeFile(SETTINGS_FILE), settingsSchema));
  }

  roleOf(root: string): Role {
    const own = this.isOwnRoot(root) ? undefined : this.files.readJson(homeFile(ROLES_FILE), rolesSchema).roles[root];
    return own ?? this.config.role;
  }

  setRole(changes: ChangeSet, root: string, role: Role): void {
    if (this.roleOf(root) === role) return;
    if (this.isOwnRoot(root)) changes.edit(homeFile(CONFIG_FILE), (text) => editJson(text, ['role'], role));
    else editVersioned(changes, ROLES_FILE, ['roles', root], role);
  }

  setSetting<Key extends keyof Settings>(changes: ChangeSet, key: Key, value: Settings[Key]): void {
    if (JSON.stringify(this.settings[key]) !== JSON.stringify(value))
      editVersioned(changes, SETTINGS_FILE, [key], value);
  }

  rememberRoot(changes: ChangeSet, root: string): void {
    this.setSetting(changes, 'roots', [...new Set([...this.settings.roots, root])]);
  }

  private isOwnRoot(root: string): boolean {
    return Boolean(this.config.root) && realPath(expandHome(this.config.root ?? '')) === root;
  }
}

function editVersioned(changes: ChangeSet, name: string, path: string[], value: unknown): void {
  changes.edit(homeFile(name), (text) => editJson(editJson(text, ['version'], FORMAT_VERSION), path, value));
}
