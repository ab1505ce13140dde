import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { RepositoryWorld, waitUntil } from '../../support/repository-world';

const TWO_STEPS = [1, 2].map((step) => `Step ${step} (write-exception: *.txt) -> verify: \`test -f ${step}.txt\``);
/** Step 2 lasts until the signal `continue`. */
const TWO_STEP_SCRIPT = `if [ "$PLAN_MANAGER_STEP" = 2 ]; then touch "$OUTPUT/waiting"; wait_for_signal continue; fi
touch "$PLAN_MANAGER_STEP.txt"`;

describe('the worktree pool', () => {
  let world: RepositoryWorld;
  const readPoolUsage = () => JSON.parse(world.cli('doctor', '--json').stdout).worktrees;

  beforeEach(() => {
    world = new RepositoryWorld();
    world.createRepository({ '.gitignore': 'ignored/\n' });
  });

  async function startUntilSecondStep(work = TWO_STEP_SCRIPT) {
    world.addTask('APP-001', { steps: TWO_STEPS, work });
    const run = world.start('run');
    await waitUntil('step 2 has started', () => world.has(world.getTaskFile('APP-001', 'waiting')));
    return run;
  }

  it('reuses a worktree with nothing left of the previous task, and shows the pool in doctor', () => {
    world.settings({ attempts_per_step: 1 });
    world.addTask('APP-001', {
      work: `echo stashed > README.md; git stash -q; git branch leftover
        mkdir ignored empty; touch ignored/file app-001.txt; git init -q ignored/nested; git init -q nested`,
      check: 'false',
    });
    world.refuses(/APP-001 is blocked/, 'run');
    world.addTask('APP-002', {
      work: '{ LC_ALL=C ls -A . tasks; git stash list; git branch --list leftover; } > "$OUTPUT/listing"; touch app-002.txt',
    });
    world.ok('run');
    assert.equal(world.getWorkingDirectory('APP-002'), world.getWorkingDirectory('APP-001'));
    assert.equal(
      world.readTaskFile('APP-002', 'listing'),
      '.:\n.git\n.gitignore\n.project\nREADME.md\ntasks\n\ntasks:\napp-002\n',
    );
    const { worktree_count: worktreeCount, bytes, reserved, directory } = readPoolUsage();
    assert.deepEqual([worktreeCount, bytes > 0, reserved], [2, true, []]);
    assert.ok(world.cli('doctor').stdout.includes(`2 in ${directory}, using 1 MB`));
  });

  it('removes idle worktrees over caps.worktree_gigabytes, but none with unsaved work', async () => {
    world.settings({ caps: { worktree_gigabytes: 1e-9 } });
    const run = await startUntilSecondStep(`echo "$PLAN_MANAGER_STEP" >> progress.txt\n${TWO_STEP_SCRIPT}`);
    run.child.kill('SIGKILL');
    await run.done;
    world.addTask('APP-002');
    world.ok('run', 'APP-002');
    assert.equal(world.has(world.getWorkingDirectory('APP-002')), false);

    const opened = world.ok('review', 'open', 'APP-002').trim();
    world.write(join(opened, 'app-002.txt'), 'manual edit\n');
    world.addTask('APP-003');
    world.ok('run', 'APP-003');
    assert.equal(world.read(join(opened, 'app-002.txt')), 'manual edit\n');

    world.sendSignal('continue');
    world.ok('resume');
    world.ok('review', 'accept', '--all', '--apply');
    assert.equal(world.readCommittedFile('progress.txt'), '1\n2\n2\n');
    assert.equal(world.readCommittedFile('app-002.txt'), 'manual edit\n');
  });

  it('recreates an idle worktree that was deleted', () => {
    world.addTask('APP-001');
    world.ok('run');
    rmSync(world.getWorkingDirectory('APP-001'), { recursive: true });
    world.addTask('APP-002', { check: 'test -f README.md && test -f app-001.txt' });
    world.ok('run');
    assert.equal(readPoolUsage().worktree_count, 2);
  });

  it('recreates the deleted worktree of a paused task', async () => {
    const run = await startUntilSecondStep();
    world.ok('stop');
    await run.done;
    rmSync(world.getWorkingDirectory('APP-001'), { recursive: true });
    world.sendSignal('continue');
    world.ok('resume');
    assert.deepEqual(world.listChangedFiles('APP-001'), ['1.txt', '2.txt']);
  });

  for (const target of ['worktree', 'pool']) {
    it(`pauses a task whose ${target} is deleted during a turn, and recreates it on resume`, async () => {
      const run = await startUntilSecondStep();
      const directory = target === 'pool' ? readPoolUsage().directory : world.getWorkingDirectory('APP-001');
      rmSync(directory, { recursive: true });
      world.sendSignal('continue');
      assert.match(await world.waitForExit(run, 1), /APP-001 is paused\. The worktree .* was deleted/);
      world.ok('resume');
      assert.deepEqual(world.listChangedFiles('APP-001'), ['1.txt', '2.txt']);
    });
  }
});
