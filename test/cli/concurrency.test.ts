import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { planOf, World } from '../support/world';

const twenty = Array.from({ length: 20 }, (_, at) => at + 1);

describe('many writers at once', () => {
  let world: World;
  const together = (commands: string[][]) => Promise.all(commands.map((args) => world.start(...args).done));
  const assertAllSucceed = async (commands: string[][]) =>
    assert.deepEqual(
      (await together(commands)).filter(({ status }) => status !== 0),
      [],
    );
  const creates = twenty.map(() => ['task', 'create', '--project', 'app', '--title', 'Same title', '--apply']);
  const assertTwentyTasks = () => assert.equal(new Set(world.json('task', 'list').map((task) => task.id)).size, 20);

  beforeEach(() => {
    world = new World();
    world.project();
  });

  it('each create their task, with an id of its own', async () => {
    await assertAllSucceed(creates);
    assertTwentyTasks();
  });

  it('each land their edit of one task', async () => {
    world.task('APP-000');
    for (const number of twenty) world.task(`DEP-${number}`);
    await assertAllSucceed(twenty.map((number) => ['task', 'deps', 'APP-000', '--add', `DEP-${number}`, '--apply']));
    assert.deepEqual(
      world.json('task', 'read', 'APP-000').depends_on.sort(),
      twenty.map((number) => `DEP-${number}`).sort(),
    );
  });

  it('leave one winner among starts in a project, by whichever root they reach it', async () => {
    const other = join(world.dir, 'other');
    mkdirSync(join(other, 'project'), { recursive: true });
    symlinkSync(world.path('project/app'), join(other, 'project/app'));
    const ids = twenty.slice(0, 6).map((number) => `APP-00${number}`);
    for (const id of ids) world.ready(id, planOf(['run: `true`']));
    world.ok('role', 'executor', '--root', other);

    const results = await together(
      ids.map((id, at) => ['task', 'start', id, '--apply', '--root', at % 2 ? other : world.root]),
    );
    assert.equal(results.filter(({ status }) => status === 0).length, 1);
    assert.equal(results.filter(({ stderr }) => /in progress in the same project/.test(stderr)).length, 5);
    assert.equal(world.json('task', 'list', '--status', 'in_progress').length, 1);
  });

  it('do the work once when several runs ask for one task', async () => {
    const dir = world.ready('APP-001', planOf(['run: `echo ran >> "$PLAN_MANAGER_TASK_DIR/runs"`']));
    const results = await together(Array(5).fill(['run', 'APP-001']));
    assert.equal(results.filter(({ status }) => status === 0).length, 1);
    assert.equal(world.read(`${dir}/runs`), 'ran\n');
  });

  it("clear a dead holder's locks and lose nothing", async () => {
    for (const lock of [join(world.configHome, 'lock'), world.path('.plan-manager/run/lock')]) {
      mkdirSync(lock, { recursive: true });
      utimesSync(lock, 0, 0);
    }
    await assertAllSucceed(creates);
    assertTwentyTasks();
  });

  it('finish a change to several files that a kill cut short', () => {
    const [done, undone, overtaken] = ['a', 'b', 'c'].map((name) => world.write(name, 'old'));
    const changes = [done, undone, overtaken].map((path) => ({ kind: 'write', path, before: 'old', after: 'new' }));
    world.write(join(world.configHome, 'journal.json'), JSON.stringify({ version: 1, root: world.root, changes }));
    world.write(done, 'new');
    world.write(overtaken, "the user's");
    world.ok(...creates[0]);
    assert.deepEqual(
      [done, undone, overtaken].map((path) => world.read(path)),
      ['new', 'new', "the user's"],
    );
  });
});
