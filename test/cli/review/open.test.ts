import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describeEachIsolation, ReviewProject } from '../../support/review-project';
import { until } from '../../support/world';

describeEachIsolation('review open and take-over', (isolation) => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject(isolation)));

  it('prints a directory with the result, which follows a rewind', () => {
    project.addTask('APP-001', ['touch src/first.txt', 'touch src/second.txt']);
    project.world.refuses(/has no changes to review/, 'review', 'open', 'APP-001');
    project.world.ok('run');
    const directory = project.openResult('APP-001');
    assert.equal(directory === project.resolvePath('.'), isolation === 'none');
    const listFiles = () => readdirSync(join(directory, 'src')).sort();
    assert.deepEqual(listFiles(), ['a.txt', 'b.txt', 'first.txt', 'second.txt']);
    project.applyReview('rewind', 'APP-001', '2');
    assert.deepEqual(listFiles(), ['a.txt', 'b.txt', 'first.txt']);
  });

  it('lets the user finish the interrupted step by hand, and hand the task back', async () => {
    const { world } = project;
    project.addTask('APP-001', [
      'echo partial > src/new.txt; touch "$PLAN_MANAGER_TASK_DIR/started"; sleep 600` -> verify: `grep -q manual src/new.txt',
      'cp src/new.txt src/copy.txt',
    ]);
    const run = world.start('run');
    await until('step 1 has started', () => project.hasFile('tasks/app-001/started'));
    const { worktree } = world.json('take-over', 'APP-001', '--apply');
    await run.done;
    assert.equal(worktree === null, isolation === 'none');
    const file = join(worktree ?? project.resolvePath('.'), 'src/new.txt');
    assert.equal(world.read(file), 'partial\n');

    world.write(file, 'manual\n');
    world.ok('plan', 'verify', 'APP-001', '--step', '1');
    world.ok('run', 'APP-001');
    // In place, an edit by hand is the user's own, and the task's changes alone do not pass.
    if (isolation === 'none') project.assertReviewRefused(/fails on the tree to commit/, 'accept', 'APP-001');
    project.applyReview('accept', 'APP-001', ...(isolation === 'none' ? ['--keep'] : []));
    assert.equal(project.readFile('src/new.txt') + project.readFile('src/copy.txt'), 'manual\nmanual\n');
  });
});

describe('edits by hand in an opened worktree', () => {
  let project: ReviewProject;
  let directory: string;
  beforeEach(() => {
    project = new ReviewProject('auto');
    project.runTask('APP-001', 'echo task > src/new.txt', { check: 'grep -q task src/new.txt' });
    directory = project.openResult('APP-001');
  });

  it('survive the run of another task, and are committed with the task', () => {
    project.world.write(join(directory, 'README.md'), 'manual\n');
    project.runTask('APP-002', 'touch src/other.txt');
    assert.deepEqual(project.listChangedFiles('APP-001'), ['README.md', 'src/new.txt']);
    project.applyReview('accept', '--all');
    assert.equal(project.runGit('show', 'HEAD:README.md'), 'manual\n');
  });

  it('are verified before they are committed', () => {
    project.world.write(join(directory, 'src/new.txt'), 'manual\n');
    project.assertReviewRefused(/fails on the tree to commit/, 'accept', 'APP-001');
  });

  it('are restored after a discard', () => {
    project.world.write(join(directory, 'src/manual.txt'), 'manual\n');
    assert.match(project.applyReview('discard', 'APP-001'), /src\/manual.txt/);
    project.applyReview('restore', 'APP-001');
    assert.equal(project.world.read(join(project.openResult('APP-001'), 'src/manual.txt')), 'manual\n');
  });

  it('survive in a stash when the result is opened again, and after the task is accepted', () => {
    const { world } = project;
    world.write(join(directory, 'README.md'), 'stashed\n');
    world.git(directory, 'stash', 'push', 'README.md');
    assert.equal(project.openResult('APP-001'), directory);
    project.applyReview('accept', 'APP-001');
    for (const id of ['APP-002', 'APP-003']) project.runTask(id, `touch src/${id}`);
    assert.equal(world.git(directory, 'show', 'stash:README.md'), 'stashed\n');
  });

  it('do not include the deletion of the whole worktree', () => {
    rmSync(directory, { recursive: true });
    assert.deepEqual(project.listChangedFiles('APP-001'), ['src/new.txt']);
    assert.equal(project.world.read(join(project.openResult('APP-001'), 'src/new.txt')), 'task\n');
  });
});
