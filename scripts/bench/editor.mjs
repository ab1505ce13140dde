/** The packaged extension in code-server, timed by what a browser shows. */
import { setTimeout as sleep } from 'node:timers/promises';
import { timeCommands } from './editor-commands.mjs';
import { fill, SAMPLE, SHAPES } from './roots.mjs';
import { median, medianOf, printColumns, scratch } from './scratch.mjs';
import { openWindow, SETTLING_MS, timeUntil } from './window.mjs';

const STARTS = 3;
const ROWS = '.part.sidebar .monaco-list-row';

async function timeStart({ page, ask, run, visit }) {
  await visit();
  await ask('watch');
  let activation;
  const filled = await timeUntil(
    () => page.locator(ROWS, { hasText: 'p0' }).count(),
    async () => ([activation] = await Promise.all([ask('activate'), run('planManager.tasks.focus')])),
  );
  await sleep(SETTLING_MS);
  return [activation, filled, await ask('longestBlock')];
}

async function timeChanges(world, { page, ask }) {
  const firstRow = () => page.locator(ROWS).first().textContent();
  const edit = async (at) => {
    await sleep(500);
    const before = await firstRow();
    const status = at % 2 === 0 ? 'completed' : 'ready';
    return timeUntil(
      async () => (await firstRow()) !== before,
      () => world.write(`${SAMPLE.dir}/.task`, `id: ${SAMPLE.id}\nstatus: ${status}\ndepends_on: []\n`),
    );
  };
  await ask('watch');
  const figures = [
    ['From a change on disk to the tree', await medianOf(10, edit)],
    ['Longest block of the host, through those', await ask('longestBlock')],
  ];
  await sleep(SETTLING_MS);
  figures.push(['Our CPU time in ten idle seconds', await ask('ownTimeIn/10')]);
  const [inARefresh] = await Promise.all([ask('ownTimeIn/4'), edit(0)]);
  await edit(1);
  return [...figures, ['Our CPU time for one change on disk', inARefresh]];
}

async function measure(shape) {
  const world = scratch();
  fill(world, shape);
  const window = await openWindow(world);
  try {
    const first = await medianOf(STARTS, async () => {
      window.forgetCompiledCode();
      const [activation] = await timeStart(window);
      return activation;
    });
    const starts = [];
    while (starts.length < STARTS) starts.push(await timeStart(window));
    const ofStarts = (figure) => median(STARTS, (at) => starts[at][figure]);
    return {
      general: [
        ['Activation, the first after an install', first],
        ['Activation', ofStarts(0)],
        ['From activation to a filled tree', ofStarts(1)],
        ['Longest block of the host, while starting', ofStarts(2)],
        ...(await timeChanges(world, window)),
      ],
      commands: await timeCommands(world, window),
    };
  } finally {
    await window.close();
    world.remove();
  }
}

export async function benchEditor() {
  const columns = [];
  for (const shape of SHAPES) columns.push(await measure(shape));
  printColumns(
    'ms in the editor, by tasks',
    SHAPES,
    columns.map(({ general }) => general),
  );
  printColumns(
    'ms (longest block of the host), by tasks',
    SHAPES,
    columns.map(({ commands }) => commands),
  );
}
