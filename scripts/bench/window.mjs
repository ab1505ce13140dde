/** A code-server window with the packaged extension, and the probe beside it. */
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { startCodeServer } from '../code-server.mjs';
import { fail, findChromium, findCodeServer } from '../tools.mjs';

/** For VS Code's own start and its watcher's first walk, which are not ours. */
export const SETTLING_MS = 5_000;
const PATIENCE_MS = 30_000;

export async function openWindow(world) {
  const [dir, socketPath] = ['vscode', 'probe'].map((name) => join(world.env.HOME, name));
  const server = await startCodeServer({
    command: findCodeServer() ?? fail('This needs micromamba or code-server on the PATH.'),
    dir,
    env: { ...world.env, PROBE_SOCKET: socketPath },
    vsix: resolve('plan-manager.vsix'),
    // The folder that is open does not wake the extension, so that the probe can.
    settings: { 'planManager.root': world.root },
  });
  const browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu'], env: world.env });
  const page = await browser.newPage({ viewport: { width: 1400, height: 860 } });
  const url = new URL(server.url);
  const probe = `vscode-remote://${url.host}${resolve('scripts/bench/probe')}`;
  url.searchParams.set('payload', JSON.stringify([['extensionDevelopmentPath', probe]]));
  let visits = 0;
  /** Each visit has an extension host of its own, and a new folder, in which no view of ours is restored. */
  async function visit() {
    await page.goto('about:blank');
    await sleep(1_000);
    rmSync(socketPath, { force: true });
    const empty = join(world.env.HOME, `empty-${++visits}`);
    mkdirSync(empty);
    url.searchParams.set('folder', empty);
    await page.goto(url.href);
    await timeUntil(() => existsSync(socketPath));
    await sleep(SETTLING_MS);
  }
  async function ask(path) {
    const request = get({ socketPath, path: `/${path}`, agent: false, signal: AbortSignal.timeout(PATIENCE_MS) });
    const { answer, error } = await json((await once(request, 'response'))[0]);
    if (error) throw new Error(`${decodeURIComponent(path)}: ${error}`);
    return answer;
  }
  const run = (command, ...args) => ask(`run/${encodeURIComponent(JSON.stringify([command, ...args]))}`);
  const webview = page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame');
  const pageHas = (selector) =>
    webview
      .locator(selector)
      .count()
      .catch(() => 0);
  function forgetCompiledCode() {
    const extensions = join(dir, 'extensions');
    for (const name of readdirSync(extensions).filter((entry) => entry.startsWith('plan-manager')))
      rmSync(join(extensions, name, 'dist/.compiled'), { recursive: true, force: true });
  }
  return { page, pageHas, forgetCompiledCode, ask, run, visit, close: () => browser.close().then(server.stop) };
}

/** The milliseconds from the start of `act` until `isDone`. */
export async function timeUntil(isDone, act = () => undefined) {
  const began = performance.now();
  await act();
  while (!(await isDone())) {
    if (performance.now() - began > PATIENCE_MS) throw new Error(`Gave up waiting for ${isDone}`);
    await sleep(5);
  }
  return performance.now() - began;
}
