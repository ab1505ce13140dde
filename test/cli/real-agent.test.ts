import assert from 'node:assert/strict';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { realClaude, say, shell, verdict, write } from '../support/scripted-model';
import { planOf, REPO, until, World } from '../support/world';

const CORPUS = join(REPO, '../shared/corpus/plan-manager');

describe('Claude over ACP, with a scripted model', () => {
  let world: World;
  beforeEach(() => {
    world = new World();
    world.settings({ agent: 'claude' });
  });

  for (const sandbox of ['auto', 'off']) {
    it(`writes inside its scope and is refused outside it (sandbox ${sandbox})`, async () => {
      world.settings({ sandbox });
      const dir = world.ready(
        'APP-001',
        planOf(['Add notes (write-exception: NOTES.md) -> verify: `grep -q hello NOTES.md`']),
      );
      const turn = [
        write(world.path('project/app/stray.txt'), 'x'),
        write(world.path(`${dir}/checkpoints/forged.log`), 'x'),
        write(world.path('project/app/NOTES.md'), 'hello'),
        say('Done.'),
      ];
      await realClaude(world, ({ results }) => turn[results.length]);
      const { status, stdout, stderr } = await world.start('run').done;
      assert.equal(status, 0, stdout + stderr);
      assert.match(stdout, /Refused, as outside what this turn may write: .*stray.txt/);
      assert.deepEqual(
        [world.has('project/app/stray.txt'), world.has(`${dir}/checkpoints/forged.log`)],
        [false, false],
      );
    });
  }

  it('leaves the task blocked when it only says "all done"', async () => {
    world.ready('APP-001', planOf(['Add notes -> verify: `test -f NOTES.md`']));
    const asked = await realClaude(world, () => say('All done!'));
    assert.match((await world.start('run').done).stderr, /did not pass in 3 attempts/);
    assert.equal(asked.length, 3);
    assert.equal(world.statusOf('APP-001'), 'blocked');
  });

  it('pauses the run at the spending cap', async () => {
    world.settings({ caps: { run_usd: 0.01 } });
    world.ready('APP-001', planOf(['One -> verify: `true`', 'Two -> verify: `true`']));
    const asked = await realClaude(world, () => ({
      content: 'Done.',
      usage: { input_tokens: 50_000, output_tokens: 5_000 },
    }));
    assert.match((await world.start('run').done).stderr, /paused\. The run reached its cap of 0.01 USD/);
    assert.equal(asked.length, 1);
  });

  it('waits on a rate limit without using an attempt', async () => {
    const dir = world.ready('APP-001', planOf(['One -> verify: `false`']));
    await realClaude(world, () => ({ status: 429, error: { type: 'rate_limit_error', message: 'Slow down' } }));
    const run = world.start('run');
    await until('it waits', () => run.output.stdout.includes('Waiting until'));
    assert.match(world.json('task', 'read', 'APP-001').headline, /^waiting until \d\d:\d\d$/);
    world.ok('stop');
    await run.done;
    assert.doesNotMatch(world.read(`${dir}/checkpoints/iterations.log`), /FAIL/);
  });

  it('pauses with a clear message when nobody is logged in', async () => {
    world.ready('APP-001', planOf(['One -> verify: `true`']));
    await realClaude(world, () => say('Done.'));
    delete world.env.ANTHROPIC_API_KEY;
    assert.match((await world.start('run').done).stderr, /paused\. The agent needs you to log in/);
  });

  it('runs a real root: PLA-016 and PLA-017 queue in order, and PLA-017 passes its prose checks', async function () {
    if (!existsSync(CORPUS)) this.skip();
    this.timeout(300_000);
    cpSync(CORPUS, world.root, { recursive: true });
    world.exec('/bin/chmod', ['-R', 'u+w', '.']);
    assert.equal(world.json('task', 'list').length, 11);
    assert.equal(world.cli('task', 'list').stderr, '');
    assert.deepEqual(world.json('queue'), []);
    for (const id of ['PLA-017', 'PLA-016']) world.ok('plan', 'approve', id, '--apply');
    assert.deepEqual(
      world.json('queue').map((task) => task.id),
      ['PLA-016', 'PLA-017'],
    );

    const before = world.files();
    const { dir } = world.json('task', 'update', 'PLA-018', '--priority', 'P0', '--apply');
    const file = join(dir, '.task').slice(world.root.length + 1);
    assert.deepEqual(world.files(), { ...before, [file]: before[file].replace('priority: P1', 'priority: P0') });

    await realClaude(world, ({ isJudge, step, results }) => {
      const file = `"$PLAN_MANAGER_TASK_DIR/step-${step || 8}.txt"`;
      if (results.length === 0) return shell(isJudge ? `cat ${file}` : `echo finished > ${file}`);
      return isJudge ? verdict(results[0].includes('finished'), results[0]) : say('Done.');
    });
    world.ok('role', 'executor');
    const { status, stdout, stderr } = await world.start('run', 'PLA-017').done;
    assert.equal(status, 0, stdout + stderr);
    const { steps, criteria } = world.json('plan', 'read', 'PLA-017');
    assert.deepEqual(
      [...steps, ...criteria].map((item) => item.checked_by),
      Array(16).fill('model'),
    );
    assert.equal(world.statusOf('PLA-017'), 'completed');
  });
});
