import assert from 'node:assert/strict';
import { join } from 'node:path';
import { RepositoryWorld, waitUntil } from '../../support/repository-world';

/** Asks a question until the prompt contains the answer "Turquoise". */
const ASKING_SCRIPT = `if grep -q Turquoise "$OUTPUT/work-prompt"; then echo done > app-001.txt
else echo '{"question": "Which colour?"}'; fi`;

describe('scheduling the tasks of one repository', () => {
  let world: RepositoryWorld;
  beforeEach(() => {
    world = new RepositoryWorld();
    world.createRepository();
  });

  it('runs `parallelism` tasks at once, each in its own worktree', async () => {
    for (const id of ['APP-001', 'APP-002', 'APP-003']) world.addWaitingTask(id);
    const run = world.start('run', '--auto');
    await world.waitForTurns('APP-001', 'APP-002');
    assert.deepEqual(world.listStatuses(), ['in_progress', 'in_progress', 'ready']);
    const directories = ['APP-001', 'APP-002'].map((id) => world.getWorkingDirectory(id));
    assert.equal(new Set([...directories, world.checkout]).size, 3);

    world.sendSignal('APP-002', 'APP-003');
    await world.waitForStatus('APP-003', 'completed');
    world.sendSignal('APP-001');
    await world.waitForExit(run);
    assert.deepEqual(world.listStatuses(), ['completed', 'completed', 'completed']);
  });

  it('frees the slot of a blocked or asking task, and skips only its dependents', async () => {
    world.configure({ parallelism: 1 });
    world.settings({ attempts_per_step: 1 });
    world.addTask('APP-001', { work: ASKING_SCRIPT });
    world.addTask('APP-002', { work: 'echo partial > shared.txt', scope: 'shared.txt' });
    world.addTask('APP-003', { fields: { depends_on: '[APP-002]' } });
    world.addTask('APP-004', { work: 'echo whole >> shared.txt', scope: 'shared.txt', check: 'test -f shared.txt' });
    await world.waitForExit(world.start('run', '--overnight'), 1);
    assert.deepEqual(world.listStatuses(), ['in_progress', 'blocked', 'ready', 'completed']);
    world.ok('review', 'accept', '--all', '--apply');
    assert.equal(world.readCommittedFile('shared.txt'), 'whole\n');
  });

  it('frees the slot of a task while the run waits for its answer (autonomy plan-review)', async () => {
    world.configure({ parallelism: 1, autonomy: 'plan-review' });
    world.addTask('APP-001', { work: ASKING_SCRIPT });
    world.addTask('APP-002');
    const run = world.start('run', '--auto');
    await world.waitForStatus('APP-002', 'completed');
    assert.equal(world.json('task', 'read', 'APP-001').run.phase, 'asking');
    world.ok('answer', 'APP-001', 'Turquoise', '--apply');
    await world.waitForExit(run);
    assert.deepEqual(world.listStatuses(), ['completed', 'completed']);
  });

  it('continues a task that is answered during an overnight run', async () => {
    world.addTask('APP-001', { work: ASKING_SCRIPT });
    world.addWaitingTask('APP-002');
    const run = world.start('run', '--overnight');
    await waitUntil('APP-001 is paused', () => run.output.stdout.includes('APP-001 is paused'));
    world.ok('answer', 'APP-001', 'Turquoise', '--apply');
    await world.waitForStatus('APP-001', 'completed');
    world.sendSignal('APP-002');
    await world.waitForExit(run);
  });

  it('prefers a task whose scope overlaps no running task, but leaves no slot idle', async () => {
    world.addWaitingTask('APP-001', { scope: 'app-001.txt, src/**' });
    world.addWaitingTask('APP-002', { scope: 'app-002.txt, src/util/**' });
    world.addWaitingTask('APP-003', { scope: 'app-003.txt, docs/**' });
    const run = world.start('run', '--auto');
    await world.waitForTurns('APP-001', 'APP-003');
    assert.equal(world.readStatus('APP-002'), 'ready');
    world.sendSignal('APP-003');
    await world.waitForTurns('APP-002');
    world.sendSignal('APP-001', 'APP-002');
    await world.waitForExit(run);
  });

  it('limits concurrent checks to caps.parallel_checks, and not concurrent turns', () => {
    // Without the sandbox, the checks can share a lock directory.
    world.settings({ sandbox: 'off', caps: { parallel_checks: 1 } });
    world.configure({ parallelism: 3 });
    const ids = ['APP-001', 'APP-002', 'APP-003'];
    const [lock, log] = ['lock', 'log'].map((name) => join(world.dir, name));
    // The sleep only widens the critical section.
    const check = `if mkdir ${lock}; then sleep 0.2; rm -r ${lock}; echo exclusive; else echo concurrent; fi >> ${log}`;
    const barrier = ids.map((id) => `wait_for_turn ${id}`).join('; ');
    for (const id of ids) world.addTask(id, { work: `${barrier}; touch ${id.toLowerCase()}.txt`, check });
    world.ok('run', '--auto');
    assert.deepEqual([...new Set(world.read(log).trim().split('\n'))], ['exclusive']);
  });

  it('holds every task on one usage limit, and backs off once', async () => {
    const backoffMs = 400_000;
    world.settings({ backoff_seconds: backoffMs / 1000 });
    world.configure({ parallelism: 3 });
    const work = 'wait_for_turn APP-001; wait_for_turn APP-002; echo "Error: usage limit reached"; exit 1';
    world.addTask('APP-001', { work });
    world.addTask('APP-002', { work });
    const gate = `until test -e ${world.dir}/signals/limited; do sleep 0.05; done`;
    world.addTask('APP-003', { steps: [`run: \`${gate}\``, 'Implement it -> verify: `true`'] });
    const run = world.start('run', '--auto');
    const countWaitingTasks = () => run.output.stdout.match(/Waiting until/g)?.length ?? 0;
    await waitUntil('two tasks wait', () => countWaitingTasks() === 2);
    world.sendSignal('limited');
    await waitUntil('three tasks wait', () => countWaitingTasks() === 3);

    const ids = ['APP-001', 'APP-002', 'APP-003'];
    const deadlines = new Set<number>(ids.map((id) => world.json('task', 'read', id).run.waitingUntil));
    assert.equal(deadlines.size, 1);
    assert.ok(Math.max(...deadlines) <= Date.now() + backoffMs, 'the backoff was doubled');
    assert.deepEqual(
      ids.map((id) => world.listTurns(id)),
      [['work'], ['work'], []],
    );
  });

  it('lets two runs work side by side, and merges their results', async () => {
    const createDefinition = (id: string) => ({
      work: `wait_for_signal start; echo ${id} > shared.txt`,
      merge: 'echo APP-001 APP-002 > shared.txt',
      scope: 'shared.txt',
      check: `grep -q ${id} shared.txt`,
    });
    const ids = ['APP-001', 'APP-002'];
    for (const id of ids) world.addTask(id, createDefinition(id));
    const runs = ids.map((id) => world.start('run', id));
    await world.waitForTurns(...ids);
    assert.notEqual(world.getWorkingDirectory('APP-001'), world.getWorkingDirectory('APP-002'));
    world.refuses(/already working/, 'run', 'APP-001');
    world.sendSignal('start');
    for (const run of runs) await world.waitForExit(run);
    world.ok('review', 'accept', '--all', '--apply');
    assert.equal(world.readCommittedFile('shared.txt'), 'APP-001 APP-002\n');
  });
});
