/** Finds or installs the programs that `npm start` and `npm test` need beyond npm's dependencies. */
import spawn from 'cross-spawn';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';

const CODE_SERVER_VERSION = '4.114.0';
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'plan-manager');

/** The versions that the tests run, and that docs/agents.md reports on. */
export const AGENTS = {
  claude: '@agentclientprotocol/claude-agent-acp@0.117.1',
  codex: '@agentclientprotocol/codex-acp@2.14.1',
  gemini: '@google/gemini-cli@0.72.0',
  opencode: 'opencode-ai@1.19.5',
  copilot: '@github/copilot@1.0.102',
};

export function fail(message) {
  console.error(message);
  process.exit(1);
}

export function findProgram(...names) {
  return names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
}

/** An install that was cut short is done again. */
function installOnce(dir, what, command) {
  const marker = join(dir, '.installed');
  if (existsSync(marker)) return;
  console.log(`Installing ${what} in ${dir}…`);
  mkdirSync(CACHE, { recursive: true });
  if (spawn.sync(command[0], command.slice(1), { stdio: 'inherit' }).status !== 0) fail(`Could not install ${what}.`);
  writeFileSync(marker, '');
}

/** The command that starts code-server, or undefined where desktop VS Code is to be used. */
export function findCodeServer() {
  if (process.env.PLAN_MANAGER_VSCODE === 'desktop') return undefined;
  const micromamba = process.platform === 'win32' ? undefined : findProgram('micromamba');
  if (!micromamba) {
    const installed = findProgram('code-server');
    return installed && [installed];
  }
  const prefix = join(CACHE, `code-server-${CODE_SERVER_VERSION}`);
  const create = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
  installOnce(prefix, 'code-server', [micromamba, ...create, `code-server=${CODE_SERVER_VERSION}`]);
  // Its launcher would take `node` from the PATH, and split arguments at spaces.
  return [join(prefix, 'bin/node'), join(prefix, 'share/code-server/out/node/entry.js')];
}

/** A Node of at least this major version: the one that is running, or else code-server's own. */
export function findNode(major) {
  if (parseInt(process.versions.node) >= major) return process.execPath;
  const [node, entry] = findCodeServer() ?? [];
  const version = entry && spawn.sync(node, ['--print', 'process.versions.node'], { encoding: 'utf8' }).stdout;
  return parseInt(version) >= major ? node : undefined;
}

export async function downloadDesktop() {
  const { downloadAndUnzipVSCode } = await import('@vscode/test-electron');
  return downloadAndUnzipVSCode().catch((error) =>
    fail(`Could not download VS Code (${error.message}). Put micromamba or code-server on the PATH instead.`),
  );
}

/** Installs an agent or a peer from npm, apart from our dependencies, and gives the folder of its programs. */
export function installPackage(specifier, { ignoreScripts = false } = {}) {
  const prefix = join(CACHE, 'agents', specifier.replace(/\W+/g, '-'));
  const options = ['--prefix', prefix, '--loglevel=error', ...(ignoreScripts ? ['--ignore-scripts'] : [])];
  installOnce(prefix, specifier, ['npm', 'install', ...options, specifier]);
  return join(prefix, 'node_modules', '.bin');
}

export function findChromium() {
  return process.env.CHROMIUM ?? findProgram('chromium', 'chromium-browser', 'google-chrome');
}

/** What to put before a command so that, where the system allows it, it sees no network but loopback, and has its own mounts. */
export function offlineWrapper() {
  const wrapper = ['unshare', '--net', '--mount', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  return process.platform === 'linux' && spawn.sync(wrapper[0], [...wrapper.slice(1), 'true']).status === 0
    ? wrapper
    : [];
}
