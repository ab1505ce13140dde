import assert from 'node:assert/strict';
import { describeEachIsolation, ReviewProject, SEVEN_LINES } from '../../support/review-project';

const BRANCH = 'plan-manager/app-001-task-app-001';
const TASK_VERSION = SEVEN_LINES.replace('one', 'task');

describeEachIsolation('accept --keep and --branch', (isolation) => {
  let project: ReviewProject;
  beforeEach(() => {
    project = new ReviewProject(isolation);
    project.runTask('APP-001', 'sed -i s/one/task/ src/a.txt; rm src/b.txt; touch src/new.txt');
    project.editFile('src/a.txt', 'seven', 'user');
  });

  it("--keep merges the changes into the user's files, and stages and commits nothing", () => {
    project.applyReview('accept', 'APP-001', '--keep');
    assert.equal(project.readFile('src/a.txt'), TASK_VERSION.replace('seven', 'user'));
    assert.equal(project.getGitStatus(), ' M src/a.txt\n D src/b.txt\n?? src/new.txt\n');
    assert.deepEqual([project.listSubjects(), project.listPendingIds()], [['Start'], []]);
  });

  it("--branch commits on a free branch name, and leaves only the user's edits in the checkout", () => {
    project.runGit('branch', BRANCH);
    project.applyReview('accept', 'APP-001', '--branch', '--message', 'Custom subject');
    assert.deepEqual(project.listSubjects(`${BRANCH}-2`), ['Start', 'Custom subject']);
    assert.equal(project.runGit('show', `${BRANCH}-2:src/a.txt`), TASK_VERSION);
    assert.deepEqual(
      [project.readFile('src/a.txt'), project.getGitStatus(), project.listSubjects()],
      [SEVEN_LINES.replace('seven', 'user'), ' M src/a.txt\n', ['Start']],
    );
  });
});

describe('a result that conflicts with the checkout', () => {
  const USER_VERSION = SEVEN_LINES.replace('one', 'user');
  let project: ReviewProject;
  beforeEach(() => {
    project = new ReviewProject('auto');
    project.world.agent('true');
    project.runTask('APP-001', 'sed -i s/one/task/ src/a.txt; echo task > src/new.txt', {
      check: 'grep -q task src/a.txt',
      hasAgentStep: true,
    });
  });

  it('goes on a branch from the commit at which the task started', () => {
    project.commitFile('src/a.txt', USER_VERSION);
    project.assertReviewRefused(
      /conflicts with your branch in src\/a.txt.*plan-manager run APP-001/,
      'accept',
      'APP-001',
    );
    project.applyReview('accept', 'APP-001', '--branch');
    assert.deepEqual(project.listSubjects(BRANCH), ['Start', 'Task APP-001']);
    assert.deepEqual([project.runGit('show', `${BRANCH}:src/a.txt`), project.getGitStatus()], [TASK_VERSION, '']);
  });

  it('is accepted after a run has resolved the conflict', () => {
    project.commitFile('src/a.txt', USER_VERSION);
    project.world.agent('test $PLAN_MANAGER_TURN = merge && echo "user and task" > src/a.txt');
    project.world.ok('run', 'APP-001');
    project.applyReview('accept', 'APP-001');
    assert.equal(project.runGit('show', 'HEAD:src/a.txt', 'HEAD:src/new.txt'), 'user and task\ntask\n');
  });

  for (const [description, name, content] of [
    ['an uncommitted edit', 'src/a.txt', USER_VERSION],
    ['an untracked file', 'src/new.txt', 'user\n'],
  ])
    it(`never overwrites ${description}`, () => {
      project.writeFile(name, content);
      const statusBefore = project.getGitStatus();
      for (const options of [[], ['--keep']])
        project.assertReviewRefused(
          new RegExp(`uncommitted edits of ${name} conflict`),
          'accept',
          'APP-001',
          ...options,
        );
      project.installHook('pre-commit', `grep -q task ${name}`);
      project.applyReview('accept', 'APP-001', '--branch');
      assert.deepEqual([project.readFile(name), project.getGitStatus()], [content, statusBefore]);
    });
});
