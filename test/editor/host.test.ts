import { runTests } from '@vscode/test-electron';
import { buildSync } from 'esbuild';
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { scratchProfile } from '../../scripts/code-server.mjs';
import { launchBrowser } from '../support/editor';
import { REPO, tools, World } from '../support/world';

const SUITE = join(REPO, 'out/host-suite.js');

async function inCodeServer(world: World) {
  const { page, url } = await launchBrowser(world, {});
  const remote = (path: string) => `vscode-remote://${url.host}${path}`;
  url.searchParams.set(
    'payload',
    JSON.stringify([
      ['extensionDevelopmentPath', remote(REPO)],
      ['extensionTestsPath', remote(SUITE)],
    ]),
  );
  let finish = (code: number): unknown => code;
  const finished = new Promise((resolve) => (finish = resolve));
  await page.exposeFunction('codeAutomationLog', () => undefined);
  await page.exposeFunction('codeAutomationExit', finish);
  await page.goto(url.href);
  return finished;
}

function inDesktop(world: World) {
  return runTests({
    vscodeExecutablePath: tools.desktop,
    extensionDevelopmentPath: REPO,
    extensionTestsPath: SUITE,
    extensionTestsEnv: { PLAN_MANAGER_HOME: world.configHome, HOST_SUITE_REPORT: world.env.HOST_SUITE_REPORT },
    launchArgs: [world.root, ...scratchProfile(join(world.dir, 'vscode'))],
  }).catch(() => 1);
}

describe('inside the extension host', () => {
  it('passes the suite in test/host', async () => {
    const world = new World();
    cpSync(join(REPO, 'examples/root'), world.root, { recursive: true });
    const report = (world.env.HOST_SUITE_REPORT = join(world.dir, 'report.txt'));
    buildSync({
      entryPoints: [join(REPO, 'test/host/index.ts')],
      outfile: SUITE,
      bundle: true,
      platform: 'node',
      external: ['vscode', 'mocha'],
    });

    const code = await (tools.codeServer ? inCodeServer : inDesktop)(world);
    console.log(world.read(report).replace(/^/gm, '      '));
    assert.equal(code, 0);
    assert.match(world.read(report), /✔/);
  });
});
