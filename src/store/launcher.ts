/** The extension's folder changes with each version, so agents call a script in the config folder that knows where it is. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readText, realPath, replaceFile } from './disk';
import { configHome, homeFile } from './home';

/** In every whole file that `connect` writes. A file without it is someone else's. */
export const OWN_MARK = 'Written by plan-manager connect';

export function launcherFile(): string {
  return homeFile('bin', 'plan-manager');
}

export function shortcutFile(): string {
  return join(realPath(join(homedir(), '.local', 'bin')), 'plan-manager');
}

export function shellWord(text: string): string {
  return /^[\w/.-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The build puts every entry point in one folder. On desktop VS Code, `execPath` is Electron. */
export function launcherText(): string {
  return `#!/bin/sh
# ${OWN_MARK}, and again when the extension starts.
node=${shellWord(process.execPath)}
dist=${shellWord(__dirname)}
[ -x "$node" ] || node=$(command -v node)
[ -n "$PLAN_MANAGER_HOME" ] || export PLAN_MANAGER_HOME=${shellWord(configHome())}
${process.versions.electron ? 'export ELECTRON_RUN_AS_NODE=1\n' : ''}if [ ! -x "$node" ] || [ ! -f "$dist/hook.js" ]; then
  [ "$1" = hook ] && exit 0
  echo "plan-manager: $dist or Node is gone. Open the extension once, or connect again." >&2
  exit 1
fi
[ "$1" = hook ] && exec "$node" "$dist/hook.js" "$@"
exec "$node" "$dist/cli.js" "$@"
`;
}

export function shortcutText(): string {
  return `#!/bin/sh\n# ${OWN_MARK}.\nexec ${shellWord(launcherFile())} "$@"\n`;
}

/** Points the launcher, if there is one, at this copy of Plan Manager. */
export function refreshLauncher(): void {
  const text = readText(launcherFile());
  if (text !== undefined && text !== launcherText()) replaceFile(launcherFile(), launcherText());
}
