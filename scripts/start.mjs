/** Opens VS Code with the extension on a copy of the example root, with a config folder of its own. */
import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { scratchProfile, startCodeServer } from './code-server.mjs';
import { downloadDesktop, findCodeServer, findProgram } from './tools.mjs';

const dir = realpathSync(mkdtempSync(join(tmpdir(), 'plan-manager-example-')));
const root = join(dir, 'example');
const vsix = resolve('plan-manager.vsix');
const env = { ...process.env, PLAN_MANAGER_HOME: join(dir, 'config') };
cpSync('examples/root', root, { recursive: true });
console.log(`The example is a copy, in ${root}`);
console.log('Open the Plan Manager view, click the first task, and choose "Approve and Run" above its plan.');

const command = findCodeServer();
if (command) {
  const password = randomBytes(6).toString('hex');
  const server = await startCodeServer({ command, dir, vsix, env: { ...env, PASSWORD: password } });
  const url = `${server.url}?folder=${encodeURIComponent(root)}`;
  console.log(`\nVS Code is at ${url}\nIts password is ${password}\nCtrl+C stops it.`);
  const hasScreen = process.platform === 'darwin' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  const opener = hasScreen && findProgram(process.platform === 'darwin' ? 'open' : 'xdg-open');
  if (opener) spawn(opener, [url], { stdio: 'ignore', detached: true }).unref();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void server.stop());
  await server.exited;
} else {
  const flags = [`--extensionDevelopmentPath=${resolve('.')}`, '--disable-workspace-trust', '--disable-updates'];
  // The downloaded build's sandbox helper is not setuid root, which some systems require.
  if (process.platform === 'linux') flags.push('--no-sandbox');
  delete env.ELECTRON_RUN_AS_NODE;
  const { status } = spawnSync(await downloadDesktop(), [...scratchProfile(dir), ...flags, root], {
    env,
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}
