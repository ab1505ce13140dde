/**
 * Runs the tests, given the build and the package. With `--agents` it runs those of the five real agents instead.
 * Other arguments go to mocha, so they can name files or `--grep`.
 */
import { spawnSync } from 'node:child_process';
import {
  AGENTS,
  downloadDesktop,
  fail,
  findChromium,
  findCodeServer,
  findNode,
  findProgram,
  installPackage,
  offlineWrapper,
} from './tools.mjs';

const forAgents = process.argv.includes('--agents');
const given = process.argv.slice(2).filter((arg) => arg !== '--agents');

if (process.platform === 'linux' && !findProgram('bwrap')) {
  fail('The sandbox tests need bubblewrap. On Debian or Ubuntu: apt-get install bubblewrap');
}

async function mainTools() {
  const codeServer = findCodeServer();
  const chromium = findChromium();
  if (codeServer && !chromium)
    fail('The editor tests need Chromium or Chrome: put it on the PATH, or name it in CHROMIUM.');
  return {
    codeServer,
    chromium,
    desktop: codeServer ? undefined : await downloadDesktop(),
    claudeBin: installPackage(AGENTS.claude),
  };
}

function agentTools() {
  const node22 = findNode(22) ?? fail('codex-acp needs Node 22. Run this with it, or put micromamba on the PATH.');
  const bins = Object.entries(AGENTS).map(([preset, specifier]) => [preset, installPackage(specifier)]);
  return { node22, agentBins: Object.fromEntries(bins) };
}

const tools = forAgents ? agentTools() : await mainTools();

const all = forAgents ? 'test/agents/**/*.test.ts' : 'test/{unit,cli,editor}/**/*.test.ts';
const files = given.some((arg) => arg.startsWith('test/')) ? [] : [all];
const wrapper = tools.desktop ? [] : offlineWrapper();
const [program, ...args] = [...wrapper, process.execPath, 'node_modules/mocha/bin/mocha.js', ...files, ...given];
const { status } = spawnSync(program, args, {
  stdio: 'inherit',
  env: { ...process.env, PLAN_MANAGER_TEST_TOOLS: JSON.stringify({ ...tools, mayMount: wrapper.length > 0 }) },
});
process.exit(status ?? 1);
