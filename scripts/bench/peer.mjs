import { dirname, join } from 'node:path';
import { installPackage } from '../tools.mjs';
import { COMMANDS } from './commands.mjs';
import { fill, fillBacklog, SAMPLE, SHAPES } from './roots.mjs';
import { median, printColumns, scratch } from './scratch.mjs';

export const BACKLOG = 'backlog.md@1.52.0';

/** Its nearest command to each of ours. */
const PEER_COMMANDS = {
  'task list': () => ['task', 'list', '--plain'],
  queue: () => ['task', 'list', '--ready', '--status', 'To Do', '--plain'],
  'task read': () => ['task', SAMPLE.backlogId, '--plain'],
  'task update': (at) => ['task', 'edit', SAMPLE.backlogId, '--notes', `Note ${at}`, '--plain'],
  'task create': (at) => ['task', 'create', `New ${at}`, '--plain'],
  search: () => ['search', 'nowhere', '--plain'],
};

export function benchPeer() {
  const backlog = join(dirname(installPackage(BACKLOG)), 'backlog.md/cli.js');
  const shapes = SHAPES.slice(0, 3);
  const columns = shapes.map((shape) => {
    const [ours, theirs] = [scratch(), scratch()];
    fill(ours, shape);
    fillBacklog(theirs, shape);
    const figures = Object.entries(PEER_COMMANDS).map(([name, args]) => {
      const peer = median(shape.count > 1_000 ? 3 : 9, (at) => theirs.time([backlog, ...args(at)]));
      const own = median(9, (at) => ours.cli(...COMMANDS[name](at)));
      return [name, `${Math.round(peer).toLocaleString('en')} (${(peer / own).toFixed(1)}×)`];
    });
    for (const world of [ours, theirs]) world.remove();
    return figures;
  });
  printColumns(`${BACKLOG}: median ms, and as a multiple of ours`, shapes, columns);
}
