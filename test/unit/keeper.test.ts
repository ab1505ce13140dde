import fc from 'fast-check';
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { atOnce } from '../../src/model/pausing';
import { Catalog } from '../../src/store/catalog';
import { Keeper } from '../../src/store/keeper';
import { WatchingKeeper } from '../../src/store/watching-keeper';
import { PROPERTY_RUNS } from '../support/arbitraries';
import { planOf, until, World } from '../support/world';

const [A, B] = ['project/app/tasks/a', 'project/lib/tasks/b'];
const task = (title: string) => `id: APP-001\ntitle: ${title}\n`;

function swap(world: World, one: string, other: string) {
  for (const [from, to] of [
    [one, 'aside'],
    [other, one],
    ['aside', other],
  ])
    fs.renameSync(world.path(from), world.path(to));
}

/** Each way that a root changes under a reader. Those that do not apply at the moment throw, and are passed over. */
const EDITS: Record<string, (world: World, mark: string) => unknown> = {
  'write in place': (world, mark) => world.write(`${A}/.task`, task(mark)),
  'replace by renaming': (world, mark) => fs.renameSync(world.write(`${A}/new`, task(mark)), world.path(`${A}/.task`)),
  'write a twin': (world, mark) => world.write(`${B}/.task`, task(mark)),
  'break a task': (world) => world.write(`${B}/.task`, Buffer.from([0xff, 0xfe])),
  'remove a file': (world) => fs.rmSync(world.path(`${A}/.task`)),
  'remove a task': (world) => fs.rmSync(world.path(A), { recursive: true }),
  'remove all tasks': (world) => fs.rmSync(world.path('project/app/tasks'), { recursive: true }),
  'swap tasks': (world) => swap(world, A, B),
  'swap projects': (world) => swap(world, 'project/app', 'project/lib'),
  'write a plan': (world, mark) => world.write(`${A}/plan.md`, planOf([mark])),
  'write a project': (world, mark) => world.write('project/app/.project', `name: app\ngoal: ${mark}\n`),
  'link a file': (world) => fs.symlinkSync(world.path('../far/.task'), world.path(`${A}/.task`)),
  'link a file twice': (world) => fs.linkSync(world.path('../far/.task'), world.path(`${A}/.task`)),
  'link a task': (world) => fs.symlinkSync(world.path('../far'), world.path(A)),
  'write what is linked': (world, mark) => world.write('../far/.task', task(mark)),
};

function allOf(catalog: Catalog) {
  const plans = catalog.tasks.map((found) => catalog.planOf(found));
  return [catalog.projects, catalog.tasks, plans, catalog.problems(), catalog.resolve('APP-001')];
}

const KEEPERS: Record<string, () => [Keeper, () => unknown]> = {
  sweeps() {
    const keeper = new Keeper();
    return [keeper, () => atOnce(keeper.sweep())];
  },
  watches() {
    const keeper = new WatchingKeeper();
    return [keeper, () => keeper.catchUp()];
  },
};

for (const [kind, make] of Object.entries(KEEPERS)) {
  describe(`a keeper that ${kind}`, () => {
    function start() {
      const world = new World();
      for (const name of ['app', 'lib']) world.project(name);
      for (const dir of [A, B, '../far']) world.write(`${dir}/.task`, task(dir));
      const [keeper, catchUp] = make();
      const before = process.env.PLAN_MANAGER_HOME;
      process.env.PLAN_MANAGER_HOME = world.configHome;
      world.cleanups.push(() => {
        keeper.clear();
        mock.restoreAll();
        process.env.PLAN_MANAGER_HOME = before ?? '';
      });
      return { world, read: async () => (await catchUp(), Catalog.toShow(world.root, keeper)) };
    }

    it('gives what a fresh reading gives, after any edits', async () => {
      const rounds = fc.array(fc.array(fc.constantFrom(...Object.keys(EDITS)), { maxLength: 3 }), { minLength: 6 });
      const holds = fc.asyncProperty(rounds, async (edits) => {
        const { world, read } = start();
        let count = 100;
        for (const names of edits) {
          for (const name of names) {
            try {
              EDITS[name](world, String(count++));
            } catch (error) {
              if (!['ENOENT', 'EEXIST', 'ELOOP'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
              fs.rmSync(world.path('aside'), { recursive: true, force: true });
            }
          }
          assert.deepEqual(allOf(await read()), allOf(new Catalog(world.root)));
        }
      });
      await fc.assert(holds, { ...PROPERTY_RUNS, numRuns: Math.ceil(PROPERTY_RUNS.numRuns / 10) });
    });

    it('reads again only what changed, once files have settled', async () => {
      const { world, read } = start();
      const later = Date.now() + 60_000;
      mock.method(Date, 'now', () => later);
      const [first, second] = (await read()).tasks;
      world.write(`${A}/.task`, task('Another title'));
      const { tasks } = await read();
      assert.deepEqual([first.title, tasks[0].title], [A, 'Another title']);
      assert.equal(tasks[1], second);
    });

    it('comes to see a write that raises no event', async () => {
      const { world, read } = start();
      assert.equal((await read()).tasks[0].title, A);
      fs.linkSync(world.path(`${A}/.task`), world.path('../backup'));
      fs.writeFileSync(world.path('../backup'), task('Unheard'));
      await until('the write is seen', async () => {
        await sleep(700);
        return (await read()).tasks[0].title === 'Unheard';
      });
    });

    it('keeps nothing of a slow reading that an edit has overtaken', async () => {
      const { world, read } = start();
      for (let at = 0; at < 60; at++) world.write(`project/app/tasks/z${at}/.task`, `id: Z-${at}\n`);
      const slow = (await read()).readAhead();
      slow.next();
      slow.next();
      const edited = fs.readdirSync(world.path('project/app/tasks'));
      for (const name of edited) world.write(`project/app/tasks/${name}/.task`, `id: ${name}\ntitle: Edited\n`);
      await read();
      atOnce(slow);
      const titles = (await read()).tasks.filter(({ project }) => project === 'app').map(({ title }) => title);
      assert.deepEqual(new Set(titles), new Set(['Edited']));
    });

    it('misses no edit behind more events than the kernel holds', async () => {
      const { world, read } = start();
      assert.equal((await read()).tasks[0].title, A);
      const files = ['x', 'y'].map((name) => fs.openSync(world.path(`${B}/${name}`), 'w'));
      for (let at = 0; at < 20_000; at++) fs.writeSync(files[at % 2], '.');
      for (const file of files) fs.closeSync(file);
      world.write(`${A}/.task`, task('Last'));
      assert.equal((await read()).tasks[0].title, 'Last');
    });
  });
}
