import assert from 'node:assert/strict';
import { describeEachIsolation, PAUSE_COMMAND, ReviewProject, SEVEN_LINES } from '../../support/review-project';

describeEachIsolation('accepting several tasks', (isolation) => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject(isolation)));

  it('makes one commit for each completed task, dependencies first', () => {
    project.addTask('APP-002', 'echo library > src/library.txt');
    project.addTask('APP-001', 'cp src/library.txt src/client.txt', { dependsOn: 'APP-002' });
    project.addTask('APP-003', 'echo partial > src/partial.txt; false', { scope: ['src/partial.txt'] });
    for (const id of ['APP-002', 'APP-001']) project.world.ok('run', id);
    project.world.refuses(/APP-003 is blocked/, 'run', 'APP-003');

    const { accepted, left } = project.world.json('review', 'accept', '--all', '--apply');
    assert.deepEqual([accepted, left], [['APP-002', 'APP-001'], []]);
    assert.equal(
      project.runGit('log', '--reverse', '--format=%s', '--name-only', 'HEAD~2..', '--', 'src'),
      'Task APP-002\n\nsrc/library.txt\nTask APP-001\n\nsrc/client.txt\n',
    );
    assert.deepEqual(project.listPendingIds(), ['APP-003']);
    project.assertReviewRefused(/No completed task awaits review/, 'accept', '--all');
  });

  it('leaves a conflicting task and its dependent for review, and reports both', () => {
    // In place, only an edit from before the run can conflict with a task.
    if (isolation === 'none') project.editFile('src/a.txt', 'one', 'one user');
    project.runTask('APP-001', 'sed -i s/one/task/ src/a.txt');
    project.runTask('APP-002', 'touch src/dependent.txt', { dependsOn: 'APP-001' });
    project.runTask('APP-003', 'touch src/independent.txt');
    if (isolation === 'auto') project.commitFile('src/a.txt', SEVEN_LINES.replace('one', 'one user'));

    const output = project.applyReview('accept', '--all');
    assert.match(output, /Left for review: APP-001 .*src\/a.txt/);
    assert.match(output, /Left for review: APP-002 builds on the changes of APP-001/);
    assert.equal(
      project.runGit('show', '--format=%s', '--name-only', '--', 'src'),
      'Task APP-003\n\nsrc/independent.txt\n',
    );
    assert.deepEqual(project.listPendingIds(), ['APP-001', 'APP-002']);
    assert.match(project.readFile('src/a.txt'), / user\n/);
  });

  it('refuses a task before its dependency, even if they share no file', () => {
    project.runTask('APP-001', 'touch src/library.txt');
    project.runTask('APP-002', 'touch src/client.txt', { dependsOn: 'APP-001' });
    project.assertReviewRefused(/APP-001/, 'accept', 'APP-002');
    assert.deepEqual(project.listSubjects(), ['Start']);
    for (const id of ['APP-001', 'APP-002']) project.applyReview('accept', id);
    assert.deepEqual(project.listSubjects(), ['Start', 'Task APP-001', 'Task APP-002']);
  });

  it('accepts two tasks that insert adjacent lines', () => {
    project.runTask('APP-001', 'sed -i "1a first" src/a.txt');
    project.runTask('APP-002', 'sed -i "1a second" src/a.txt');
    for (const id of ['APP-001', 'APP-002']) project.applyReview('accept', id);
    assert.match(project.runGit('show', 'HEAD:src/a.txt'), /^one\nsecond\nfirst\ntwo\n/);
    assert.equal(project.getGitStatus(), '');
  });

  it('can close both reviews after changes were requested of the first of two tasks with adjacent lines', () => {
    project.runTask('APP-001', 'sed -i "1a first" src/a.txt');
    project.world.agent('true');
    project.runTask('APP-002', 'sed -i "1a second" src/a.txt', { hasAgentStep: true });
    project.applyReview('request-changes', 'APP-001', 'Capitalize the line', '--verify', '`grep -q FIRST src/a.txt`');
    const expected = SEVEN_LINES.replace('one\n', 'one\nsecond\nFIRST\n');
    project.world.agent(`if [ $PLAN_MANAGER_TURN = merge ]; then printf '${expected}' > src/a.txt
      else sed -i s/first/FIRST/ src/a.txt; fi`);
    project.world.ok('run', 'APP-001');

    assert.match(project.applyReview('accept', '--all'), /Left for review: APP-002/);
    // In place, the rework was made on top of the adjacent line, which is therefore in the first task's commit.
    if (isolation === 'auto') project.world.ok('run', 'APP-002');
    project.applyReview('accept', 'APP-002', ...(isolation === 'none' ? ['--keep'] : []));
    assert.deepEqual([project.runGit('show', 'HEAD:src/a.txt'), project.listPendingIds()], [expected, []]);
  });

  it(`${isolation === 'auto' ? 'accepts' : 'refuses'} a task while another one runs`, async () => {
    project.runTask('APP-001', 'touch src/first.txt');
    project.addTask('APP-002', `${PAUSE_COMMAND}; touch src/second.txt`);
    const { status, stderr } = await project.runWithPause('APP-002', () =>
      isolation === 'auto'
        ? project.applyReview('accept', 'APP-001')
        : project.assertReviewRefused(/APP-002 is running/, 'accept', 'APP-001'),
    );
    assert.equal(status, 0, stderr);
    assert.deepEqual(project.listChangedFiles('APP-002'), ['src/second.txt']);
    project.applyReview('accept', '--all');
    assert.deepEqual([project.listSubjects(), project.getGitStatus()], [['Start', 'Task APP-001', 'Task APP-002'], '']);
  });
});

describe('the arguments of review accept', () => {
  it('are a task or --all, and --message only with a task', () => {
    const project = new ReviewProject('auto');
    project.assertReviewRefused(/either a task or --all/, 'accept');
    project.assertReviewRefused(/either a task or --all/, 'accept', 'APP-001', '--all');
    project.assertReviewRefused(/--message applies to one task/, 'accept', '--all', '--message', 'Subject');
  });
});
