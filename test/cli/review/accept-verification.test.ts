import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { describeEachIsolation, ReviewProject } from '../../support/review-project';
import { until } from '../../support/world';

const VERIFICATION_NOTICE = /has not been verified yet/;
const VERIFICATION_FAILURE = /Nothing was committed, because .* fails on the tree to commit/;

describeEachIsolation('the verification before a commit', (isolation) => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject(isolation)));

  it('runs when the branch has moved', () => {
    project.runTask('APP-001', 'touch src/new.txt', { check: 'test -f src/new.txt && grep -q one README.md' });
    project.commitFile('README.md', 'breaks the check\n');
    assert.match(project.world.ok('review', 'accept', 'APP-001'), VERIFICATION_NOTICE);
    project.assertReviewRefused(VERIFICATION_FAILURE, 'accept', 'APP-001');
    assert.deepEqual(
      [project.listSubjects().at(-1), project.hasFile('src/new.txt')],
      ['User commit', isolation === 'none'],
    );

    project.commitFile('README.md', 'one line that repairs it\n');
    project.applyReview('accept', 'APP-001');
    assert.equal(project.listSubjects().at(-1), 'Task APP-001');
  });

  it('runs when a task that the result was built on is left out', () => {
    project.runTask('APP-001', 'touch src/library.txt');
    project.runTask('APP-002', 'touch src/client.txt', { check: 'test -f src/library.txt' });
    project.assertReviewRefused(VERIFICATION_FAILURE, 'accept', 'APP-002');
    assert.deepEqual(project.listSubjects(), ['Start']);
    project.applyReview('accept', '--all');
    assert.deepEqual(project.listSubjects(), ['Start', 'Task APP-001', 'Task APP-002']);
  });

  it('runs when the base had uncommitted files', () => {
    project.writeFile('settings.txt', 'uncommitted\n');
    project.runTask('APP-001', 'touch src/new.txt', { check: 'test -f settings.txt' });
    project.assertReviewRefused(VERIFICATION_FAILURE, 'accept', 'APP-001');
    project.commitFile('settings.txt', 'uncommitted\n');
    project.applyReview('accept', 'APP-001');
    assert.deepEqual(project.listSubjects(), ['Start', 'User commit', 'Task APP-001']);
  });

  it("runs a project check that failed before the task only for the user's uncommitted edit", () => {
    project.world.ok('project', 'set-profile', '--test', 'grep -q one src/a.txt && grep -q one src/b.txt', '--apply');
    project.writeFile('src/b.txt', 'unfinished\n');
    project.runTask('APP-001', 'echo broken > src/a.txt');
    project.assertReviewRefused(VERIFICATION_FAILURE, 'accept', 'APP-001');
    assert.deepEqual(project.listSubjects(), ['Start']);
  });

  it('runs again on what a hook has rewritten', () => {
    project.runTask('APP-001', 'echo valid > src/new.txt', { check: 'grep -qx valid src/new.txt' });
    project.installHook('pre-commit', 'echo corrupted > src/new.txt; git add src/new.txt');
    project.assertReviewRefused(VERIFICATION_FAILURE, 'accept', 'APP-001');
    assert.deepEqual([project.listSubjects(), project.listPendingIds()], [['Start'], ['APP-001']]);
  });
});

describe('a tree that the merge queue has verified', () => {
  it('is committed without running a check again', () => {
    const project = new ReviewProject('auto');
    const { world } = project;
    // The marker is in no snapshot, so it fails any later check without changing the tree.
    const marker = world.path('checks-fail');
    for (const id of ['APP-001', 'APP-002']) project.runTask(id, `touch src/${id}`, { check: `test ! -e ${marker}` });
    world.write(marker, '');
    project.assertReviewRefused(VERIFICATION_FAILURE, 'accept', 'APP-002');
    assert.doesNotMatch(project.applyReview('accept', '--all'), VERIFICATION_NOTICE);
    assert.deepEqual(project.listSubjects(), ['Start', 'Task APP-001', 'Task APP-002']);
  });
});

describe('an edit during the verification', () => {
  it('stops the acceptance of all tasks, and stays in the index and the file', async () => {
    const project = new ReviewProject('auto');
    const { world } = project;
    const gate = world.path('gate');
    const check = `while test -e ${gate}; do touch "$PLAN_MANAGER_TASK_DIR/checking"; sleep 0.05; done`;
    project.runTask('APP-001', 'echo task > src/a.txt', { check });
    project.runTask('APP-002', 'echo task > src/b.txt');
    project.commitFile('README.md', 'moves the branch\n');
    world.write(gate, '');
    const accept = world.start('review', 'accept', '--all', '--apply');
    await until('the check runs', () => project.hasFile('tasks/app-001/checking'));
    project.writeFile('src/b.txt', 'staged\n');
    project.runGit('add', 'src/b.txt');
    project.writeFile('src/b.txt', 'saved\n');
    rmSync(gate);

    assert.match((await accept.done).stderr, /Your uncommitted edits of src\/b.txt conflict/);
    assert.deepEqual([project.runGit('show', ':src/b.txt'), project.readFile('src/b.txt')], ['staged\n', 'saved\n']);
    assert.deepEqual(project.listSubjects(), ['Start', 'User commit']);
  });
});
