/**
 * `npm run bench [PART...]` prints the tables of docs/performance.md.
 * `PLAN_MANAGER_BENCH_CLI` selects another build's `cli.js` for every part except `editor`.
 */
import { spawnSync } from 'node:child_process';
import { benchCommands } from './bench/commands.mjs';
import { benchEditor } from './bench/editor.mjs';
import { benchMcp } from './bench/mcp.mjs';
import { benchNight } from './bench/night.mjs';
import { BACKLOG, benchPeer } from './bench/peer.mjs';
import { benchPlanning } from './bench/planning.mjs';
import { benchQueue } from './bench/queue.mjs';
import { benchReview } from './bench/review.mjs';
import { installRivals } from './bench/rivals.mjs';
import { benchRunner } from './bench/runner.mjs';
import { findCodeServer, installPackage, offlineWrapper } from './tools.mjs';

const PARTS = {
  commands: benchCommands,
  peer: benchPeer,
  planning: benchPlanning,
  mcp: benchMcp,
  editor: benchEditor,
  runner: benchRunner,
  review: benchReview,
  queue: benchQueue,
  night: benchNight,
};
const named = process.argv.slice(2).filter((name) => name in PARTS);
const parts = named.length > 0 ? named : Object.keys(PARTS);

if (process.argv.includes('--installed')) {
  for (const name of parts) await PARTS[name]();
} else {
  // What needs the network comes first, since the measuring is done without it.
  if (parts.includes('peer')) installPackage(BACKLOG);
  if (parts.includes('night')) installRivals();
  if (parts.includes('editor')) findCodeServer();
  const [program, ...args] = [...offlineWrapper(), ...process.argv, '--installed'];
  process.exit(spawnSync(program, args, { stdio: 'inherit' }).status ?? 1);
}
