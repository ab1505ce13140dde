import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { describeEachIsolation, ReviewProject, SEVEN_LINES } from '../../support/review-project';

const BRANCH = 'plan-manager/app-001-task-app-001';
const FORMAT_STAGED_FILES =
  'for file in $(git diff --cached --name-only -- src); do sed -i s/ugly/pretty/ $file; git add $file; done';

describeEachIsolation("accept and the user's hooks", (isolation) => {
  let project: ReviewProject;
  const readSources = () => project.world.files(project.resolvePath('src'));
  beforeEach(() => void (project = new ReviewProject(isolation)));

  it('leaves the checkout, the index and the refs as they were if a hook rejects the changes', () => {
    project.runTask('APP-001', 'sed -i s/one/task/ src/a.txt; rm src/b.txt; mkdir src/new; touch src/new/secret');
    project.editFile('src/a.txt', 'seven', 'user');
    const readState = () => [readSources(), project.runGit('ls-files', '--stage'), project.runGit('for-each-ref')];
    const stateBefore = readState();
    const hook = project.installHook(
      'pre-commit',
      'if test -f src/new/secret; then echo Found a secret >&2; exit 1; fi',
    );
    for (const options of [[], ['--branch']]) {
      project.assertReviewRefused(/pre-commit hook failed.*Found a secret/, 'accept', 'APP-001', ...options);
      assert.deepEqual(readState(), stateBefore);
    }
    rmSync(hook);
    project.applyReview('accept', 'APP-001');
    assert.equal(project.getGitStatus(), ' M src/a.txt\n');
  });

  it('commits none of the tasks if a hook rejects a later one', () => {
    for (const id of ['APP-001', 'APP-002']) project.runTask(id, `echo ${id} >> src/a.txt`);
    const sourcesBefore = readSources();
    project.installHook('commit-msg', '! grep -q APP-002 "$1"');
    project.assertReviewRefused(/commit-msg hook failed/, 'accept', '--all');
    assert.deepEqual([project.listSubjects(), readSources()], [['Start'], sourcesBefore]);
    assert.deepEqual(project.listPendingIds(), ['APP-001', 'APP-002']);
  });

  it('commits what a hook reformats, with the message that a hook extends', () => {
    project.runTask('APP-001', 'sed -i s/one/ugly/ src/a.txt');
    project.runTask('APP-002', 'sed -i s/seven/ugly/ src/a.txt');
    project.installHook('pre-commit', FORMAT_STAGED_FILES);
    project.installHook('commit-msg', 'echo "Hook: ran" >> "$1"');
    project.applyReview('accept', '--all');
    const first = SEVEN_LINES.replace('one', 'pretty');
    assert.equal(project.runGit('show', 'HEAD:src/a.txt'), first.replace('seven', 'pretty'));
    assert.equal(project.runGit('log', '-1', '--format=%B'), 'Task APP-002\n\nTask: APP-002\nHook: ran\n\n');
    assert.equal(project.getGitStatus(), '');
  });

  it('finishes a branch although a changed line is edited while the hook runs', () => {
    project.runTask('APP-001', 'sed -i s/one/task/ src/a.txt');
    project.installHook('pre-commit', 'sed -i s/task/edited/ src/a.txt');
    project.applyReview('accept', 'APP-001', '--branch');
    assert.equal(project.runGit('show', `${BRANCH}:src/a.txt`), SEVEN_LINES.replace('one', 'task'));
    assert.deepEqual(
      [project.readFile('src/a.txt'), project.listPendingIds()],
      [isolation === 'none' ? SEVEN_LINES.replace('one', 'edited') : SEVEN_LINES, []],
    );
  });

  it("puts the task's reformatted files on a branch, and not those of the checkout", () => {
    project.runTask('APP-001', 'sed -i s/one/ugly/ src/a.txt; echo ugly > src/new.txt');
    project.installHook('pre-commit', FORMAT_STAGED_FILES);
    project.applyReview('accept', 'APP-001', '--branch');
    assert.equal(
      project.runGit('show', `${BRANCH}:src/a.txt`, `${BRANCH}:src/new.txt`),
      `${SEVEN_LINES.replace('one', 'pretty')}pretty\n`,
    );
    assert.deepEqual([project.getGitStatus(), project.listPendingIds()], ['', []]);
  });
});
