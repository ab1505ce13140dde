import assert from 'node:assert/strict';
import { ReviewProject, SEVEN_LINES } from '../../support/review-project';
import { until } from '../../support/world';

describe("a task's git commands", () => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject('auto')));

  for (const [description, command] of Object.entries({
    'a branch from another commit': 'git checkout -q -b fix earlier; sed -i s/one/task/ src/a.txt',
    'a commit on another branch': 'git checkout -q earlier; sed -i s/one/task/ src/a.txt; git commit -qam Fix',
    'a hard reset': 'git reset -q --hard earlier; sed -i s/one/task/ src/a.txt',
    'an amended start commit': 'sed -i s/one/task/ src/a.txt; git commit -qa --amend -m Fix',
  }))
    it(`do not revert the user's work after ${description}`, () => {
      project.runGit('branch', 'earlier');
      project.commitFile('src/a.txt', SEVEN_LINES.replace('seven', 'user'));
      project.commitFile('src/committed.txt', 'user\n');
      project.writeFile('src/untracked.txt', 'user\n');
      project.runTask('APP-001', [command, 'test -f src/committed.txt && test -f src/untracked.txt']);
      assert.deepEqual(project.listChangedFiles('APP-001'), ['src/a.txt']);
      project.applyReview('accept', 'APP-001');
      assert.equal(
        project.runGit('show', 'HEAD:src/a.txt'),
        SEVEN_LINES.replace('one', 'task').replace('seven', 'user'),
      );
    });

  const FIRST_STEP = 'echo first > src/a.txt; echo first > src/new.txt';

  it("do not lose an earlier step's work in a stash", () => {
    project.runTask('APP-001', [FIRST_STEP, 'git stash -qu; echo second > src/b.txt']);
    assert.deepEqual(project.listChangedFiles('APP-001'), ['src/a.txt', 'src/b.txt', 'src/new.txt']);
  });

  it("do not lose an earlier step's work when the runner is killed before the stash is popped", async () => {
    const marker = '"$PLAN_MANAGER_TASK_DIR/stashed"';
    project.addTask('APP-001', [FIRST_STEP, `test -e ${marker} || { git stash -qu; touch ${marker}; sleep 600; }`]);
    const run = project.world.start('run', 'APP-001');
    await until('step 2 has stashed', () => project.hasFile('tasks/app-001/stashed'));
    run.child.kill('SIGKILL');
    await run.done;
    project.world.ok('run', 'APP-001', '--replay');
    assert.deepEqual(project.listChangedFiles('APP-001'), ['src/a.txt', 'src/new.txt', 'tasks/app-001/stashed']);
  });
});
