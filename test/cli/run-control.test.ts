import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { planOf, until, World } from '../support/world';

describe('controlling a run', () => {
  let world: World;
  let dir: string;
  const activity = () => world.json('task', 'read', 'APP-001').activity;
  const agentsAlive = () =>
    spawnSync('ps', ['-eo', 'args'], { encoding: 'utf8' }).stdout.includes(`${world.dir}/agent.sh`);
  const inStepTwo = () =>
    until('step 2 runs', () => world.has(`${dir}/turns`) && world.read(`${dir}/turns`) === '1\n2\n');
  const finish = () => {
    world.write(`${dir}/go`, '');
    world.ok('resume');
    assert.equal(world.read(`${dir}/turns`), '1\n2\n2\n', 'the step that had passed is not done again');
    assert.equal(world.statusOf('APP-001'), 'completed');
  };

  beforeEach(() => {
    world = new World();
    world.settings({ allow_unsandboxed: true });
    dir = world.ready('APP-001', planOf(['One -> verify: `true`', 'Two -> verify: `true`']));
    world.agent(`cd "$PLAN_MANAGER_TASK_DIR"; echo $PLAN_MANAGER_STEP >> turns
      while [ $PLAN_MANAGER_STEP = 2 ] && [ ! -f go ]; do sleep 0.05; done`);
  });

  it('goes on in the background, admits no second run, and stops at a checkpoint', async () => {
    world.ok('run', '--detach');
    await inStepTwo();
    assert.equal(activity(), 'running');
    assert.equal(JSON.parse(world.read('STATE.json')).task_states['APP-001'].current_step, 2);
    world.refuses(/already working on APP-001/, 'run', 'APP-001');
    world.refuses(/is running/, 'task', 'delete', 'APP-001', '--apply');

    world.ok('stop');
    assert.equal(activity(), 'paused');
    await until('the agent is gone', () => !agentsAlive());
    finish();
  });

  it('pauses on a switch to strategist', async () => {
    const run = world.start('run');
    await inStepTwo();
    assert.match(world.ok('role', 'strategist'), /Paused at a checkpoint: APP-001/);
    assert.equal((await run.done).status, 1);
    const { mode, task_states } = JSON.parse(world.read('STATE.json'));
    assert.deepEqual(
      [mode, task_states['APP-001'].velocity, task_states['APP-001'].last_action],
      ['strategist', 'paused', 'role-switch-checkpoint'],
    );
    assert.match(world.ok('role', 'executor'), /waiting to be resumed: APP-001/);
    finish();
  });

  it('pauses on Ctrl+C', async () => {
    const run = world.start('run');
    await inStepTwo();
    run.child.kill('SIGINT');
    assert.match((await run.done).stderr, /paused\. The run was interrupted/);
    finish();
  });

  it('ends when its task is cancelled', async () => {
    const run = world.start('run');
    await inStepTwo();
    world.ok('task', 'cancel', 'APP-001', '--reason', 'Not needed', '--apply');
    assert.match((await run.done).stderr, /APP-001 is cancelled\. Not needed/);
    assert.equal(world.statusOf('APP-001'), 'cancelled');
  });

  for (const sandbox of ['auto', 'off']) {
    it(`resumes after a kill, leaving no agent behind (sandbox ${sandbox})`, async () => {
      world.settings({ sandbox });
      const run = world.start('run');
      await inStepTwo();
      run.child.kill('SIGKILL');
      await run.done;
      assert.equal(activity(), 'interrupted');
      world.agent('echo $PLAN_MANAGER_STEP >> "$PLAN_MANAGER_TASK_DIR/turns"');
      world.ok('resume');
      assert.equal(world.read(`${dir}/turns`), '1\n2\n2\n');
      await until('the old agent is gone', () => !agentsAlive());
    });
  }

  it('keeps its runtime files out of git', () => {
    world.commitAll();
    world.write(`${dir}/go`, '');
    world.ok('run');
    assert.doesNotMatch(world.git('.', 'status', '--porcelain', '-uall'), /\.plan-manager/);
  });
});
