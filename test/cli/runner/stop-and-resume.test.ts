import assert from 'node:assert/strict';
import { RepositoryWorld, waitUntil } from '../../support/repository-world';

describe('stopping and resuming a queue of parallel tasks', () => {
  let world: RepositoryWorld;
  let run: ReturnType<RepositoryWorld['start']>;

  beforeEach(async () => {
    world = new RepositoryWorld();
    world.createRepository();
    world.settings({ attempts_per_step: 1 });
    world.addWaitingTask('APP-001');
    world.addWaitingTask('APP-002');
    world.addTask('APP-003', { fields: { depends_on: '[APP-002]' } });
    run = world.start('run', '--overnight');
    await world.waitForTurns('APP-001', 'APP-002');
  });

  /** Makes APP-001 fail before APP-002 completes, so that only an overnight run starts APP-003. */
  async function assertResumesOvernight(...args: string[]) {
    world.setScript('APP-001', 'work', ':');
    const resumed = world.start(...args);
    await world.waitForStatus('APP-001', 'blocked');
    world.sendSignal('APP-002');
    await resumed.done;
    await waitUntil('the run has exited', () => world.listProcesses().length === 0);
    await world.waitForStatus('APP-003', 'completed');
    assert.deepEqual(world.listStatuses(), ['blocked', 'completed', 'completed']);
  }

  it('`resume` continues the whole queue in its mode', async () => {
    world.ok('stop');
    await world.waitForExit(run, 1);
    assert.deepEqual(world.listStatuses(), ['in_progress', 'in_progress', 'ready']);
    await assertResumesOvernight('resume');
  });

  it('`role executor --orphans resume` continues the whole queue in its mode', async () => {
    assert.match(world.ok('role', 'strategist'), /Paused at a checkpoint: APP-001, APP-002/);
    await world.waitForExit(run, 1);
    await assertResumesOvernight('role', 'executor', '--orphans', 'resume');
  });

  it('`role strategist --keep-running` lets the run finish its queue, and admits no new run', async () => {
    assert.match(world.ok('role', 'strategist', '--keep-running'), /Still running: APP-001, APP-002/);
    world.refuses(/executor/, 'run', '--auto');
    world.sendSignal('APP-001', 'APP-002');
    await world.waitForExit(run);
    assert.deepEqual(world.listStatuses(), ['completed', 'completed', 'completed']);
  });

  it('`stop ID` pauses that task alone', async () => {
    world.ok('stop', 'APP-001');
    assert.equal(world.json('task', 'read', 'APP-001').activity, 'paused');
    world.sendSignal('APP-002');
    await world.waitForExit(run, 1);
    assert.deepEqual(world.listStatuses(), ['in_progress', 'completed', 'completed']);
    assert.deepEqual(world.listTurns('APP-001'), ['work']);
  });
});
