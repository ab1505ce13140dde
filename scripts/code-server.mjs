import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'git.openRepositoryInParentFolders': 'never',
};

/** The arguments that give either kind of VS Code a profile of its own in `dir`. */
export function scratchProfile(dir, settings = {}) {
  mkdirSync(join(dir, 'data/User'), { recursive: true });
  writeFileSync(join(dir, 'data/User/settings.json'), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
  return ['--user-data-dir', join(dir, 'data'), '--extensions-dir', join(dir, 'extensions')];
}

/** Starts code-server on loopback. It asks for a password if `env.PASSWORD` is set. */
export async function startCodeServer({ command, dir, env, vsix, settings, trusted = true, locale, afterInstall }) {
  const [program, ...entry] = command;
  const base = [...entry, ...scratchProfile(dir, settings), '--config', join(dir, 'config.yaml')];
  // VSCODE_CLI keeps this environment, where VS Code would otherwise take a login shell's.
  const options = { env: { ...env, EXTENSIONS_GALLERY: '{}', VSCODE_CLI: '1' }, encoding: 'utf8' };
  if (vsix) {
    const { status, stdout, stderr } = spawnSync(program, [...base, '--install-extension', vsix], options);
    if (status !== 0) throw new Error(`Could not install ${vsix}:\n${stdout}${stderr}`);
  }
  afterInstall?.();
  const flags = [
    ...['--bind-addr', '127.0.0.1:0', '--auth', env.PASSWORD ? 'password' : 'none'],
    ...['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--disable-getting-started-override'],
    ...(locale ? ['--locale', locale] : []),
    ...(trusted ? ['--disable-workspace-trust'] : []),
  ];
  const server = spawn(program, [...base, ...flags], { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = new Promise((resolve) => server.once('exit', resolve));
  let log = '';
  const url = await new Promise((resolve, reject) => {
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (text) => {
        log = (log + text).slice(-10_000);
        const address = /listening on (http:\/\/127\S+)/.exec(log)?.[1];
        if (address) resolve(address);
      });
    }
    void exited.then(() => reject(new Error(`code-server did not start:\n${log}`)));
  });
  return {
    url,
    exited,
    async stop() {
      if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, 'SIGKILL');
      await exited;
    },
  };
}
