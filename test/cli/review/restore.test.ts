import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describeEachIsolation, ReviewProject, SEVEN_LINES } from '../../support/review-project';

const DAY_MS = 24 * 60 * 60 * 1000;
const NOTHING_TO_RESTORE = /has no discard, rewind or undo-stray of the last 30 days/;

describeEachIsolation('review restore', (isolation) => {
  let project: ReviewProject;
  const listStepStates = () => project.world.json('plan', 'read', 'APP-001').steps.map(({ state }) => state);
  beforeEach(() => {
    project = new ReviewProject(isolation);
    project.runTask('APP-001', ['sed -i s/one/task/ src/a.txt', 'rm src/b.txt; echo new > src/new.txt']);
  });

  it('leaves the task open if its plan has gained a step', () => {
    project.applyReview('rewind', 'APP-001', '1');
    project.editFile(
      'tasks/app-001/plan.md',
      '\n\n## Write Exceptions',
      '\n3. [ ] run: `false`\n\n## Write Exceptions',
    );
    project.world.ok('plan', 'approve', 'APP-001', '--apply');
    assert.match(project.applyReview('restore', 'APP-001'), /not completed again/);
    assert.deepEqual([project.world.statusOf('APP-001'), listStepStates()], ['ready', ['passed', 'passed', 'open']]);
    project.assertReviewRefused(/No completed task/, 'accept', '--all');
  });

  it("undoes a discard and then a rewind, around the user's later edits", () => {
    project.applyReview('rewind', 'APP-001', '2');
    project.applyReview('discard', 'APP-001');
    project.editFile('src/a.txt', 'seven', 'user');
    project.runGit('gc', '-q', '--prune=now');

    assert.match(project.applyReview('restore', 'APP-001'), /before the discard/);
    assert.deepEqual([project.listChangedFiles('APP-001'), listStepStates()], [['src/a.txt'], ['passed', 'open']]);
    assert.match(project.applyReview('restore', 'APP-001'), /before the rewind/);
    assert.deepEqual([project.world.statusOf('APP-001'), listStepStates()], ['completed', ['passed', 'passed']]);
    project.assertReviewRefused(NOTHING_TO_RESTORE, 'restore', 'APP-001');

    project.applyReview('accept', 'APP-001');
    assert.equal(
      project.runGit('show', '--format=', '--name-status', '--', 'src'),
      'M\tsrc/a.txt\nD\tsrc/b.txt\nA\tsrc/new.txt\n',
    );
    assert.equal(project.readFile('src/a.txt'), SEVEN_LINES.replace('one', 'task').replace('seven', 'user'));
  });

  it('is available for 30 days', () => {
    const { world } = project;
    const advanceClock = (dayCount: number) => {
      const script = `const getTime = Date.now; Date.now = () => getTime() + ${dayCount * DAY_MS};`;
      world.env.NODE_OPTIONS = `--require ${world.write(join(world.dir, 'clock.cjs'), script)}`;
    };
    project.applyReview('discard', 'APP-001');
    advanceClock(31);
    world.refuses(NOTHING_TO_RESTORE, 'review', 'restore', 'APP-001');
    advanceClock(29);
    project.applyReview('restore', 'APP-001');
    assert.deepEqual(project.listChangedFiles('APP-001'), ['src/a.txt', 'src/b.txt', 'src/new.txt']);
  });
});

describe('review restore of in-place changes', () => {
  it('undoes an undo-stray', () => {
    const project = new ReviewProject('none');
    project.world.settings({ sandbox: 'off' });
    project.addTask('APP-001', 'echo outside > README.md; echo outside > notes.txt');
    project.world.refuses(/outside the write scope/, 'run');
    project.applyReview('undo-stray', 'APP-001');
    assert.equal(project.getGitStatus(), '');
    project.applyReview('restore', 'APP-001');
    assert.deepEqual([project.readFile('README.md'), project.readFile('notes.txt')], ['outside\n', 'outside\n']);
  });

  it('overwrites no file that the user has written since', () => {
    const project = new ReviewProject('none');
    project.runTask('APP-001', 'echo task > src/new.txt; rm src/b.txt');
    project.applyReview('discard', 'APP-001');
    project.writeFile('src/new.txt', 'user\n');
    project.assertReviewRefused(/src\/new.txt has other edits/, 'restore', 'APP-001');
    assert.deepEqual([project.readFile('src/new.txt'), project.hasFile('src/b.txt')], ['user\n', true]);
  });
});
