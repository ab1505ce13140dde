import assert from 'node:assert/strict';
import { lstatSync } from 'node:fs';
import { describeEachIsolation, PAUSE_COMMAND, ReviewProject, SEVEN_LINES } from '../../support/review-project';
import { until } from '../../support/world';

describeEachIsolation('rewind and discard', (isolation) => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject(isolation)));

  for (const args of [
    ['discard', 'APP-001'],
    ['rewind', 'APP-001', '2'],
  ])
    it(`${args[0]} names the files and the dependents, and verifies those again`, () => {
      const { world } = project;
      project.runTask('APP-001', ['touch src/first.txt', 'touch src/library.txt']);
      project.runTask('APP-002', 'touch src/client.txt', { dependsOn: 'APP-001', check: 'test -f src/library.txt' });
      project.runTask('APP-003', 'touch src/other.txt', { dependsOn: 'APP-001', check: 'test -f src/other.txt' });
      const preview = world.ok('review', ...args);
      assert.match(preview, /src\/library.txt[^]*will be verified again: APP-002, APP-003/);
      assert.equal(preview.includes('src/first.txt'), args[0] === 'discard');

      const { broken } = world.json('review', ...args, '--apply');
      // A rewound task leaves the integration commit, and takes every dependent with it.
      const removesDependents = isolation === 'auto' && args[0] === 'rewind';
      const reason = removesDependents
        ? /no longer apply without those of APP-001/
        : /test -f src\/library.txt.* fails since the changes of APP-001 were undone/;
      assert.deepEqual(
        broken.map((line) => line.split(':')[0]),
        removesDependents ? ['APP-002', 'APP-003'] : ['APP-002'],
      );
      assert.match(broken[0], reason);
      assert.match(world.json('review', 'APP-002').flags.join('\n'), reason);

      project.applyReview('restore', 'APP-001');
      assert.deepEqual(world.json('review', 'APP-002').flags, []);
      project.applyReview('accept', '--all');
      assert.deepEqual(project.listSubjects(), ['Start', 'Task APP-001', 'Task APP-002', 'Task APP-003']);
    });

  it('loses no file that the user saved in scope during a turn', async () => {
    project.addTask('APP-001', `${PAUSE_COMMAND}; touch src/new.txt`);
    const run = await project.runWithPause('APP-001', () => project.writeFile('src/user.txt', 'saved by the user\n'));
    assert.equal(run.status, 0, run.stderr);
    const output = project.applyReview('discard', 'APP-001');
    if (isolation === 'none') {
      assert.match(output, /remove src\/user.txt[^]*review restore APP-001/);
      project.applyReview('restore', 'APP-001');
    }
    assert.equal(project.readFile('src/user.txt'), 'saved by the user\n');
  });

  it('keeps the commits that the user pulled during a turn', async () => {
    project.runGit('switch', '-qc', 'upstream');
    project.commitFile('src/pulled.txt', 'pulled\n');
    project.commitFile('src/b.txt', 'pulled\n');
    project.runGit('switch', '-q', 'main');
    project.addTask('APP-001', `${PAUSE_COMMAND}; touch src/new.txt`);
    const run = await project.runWithPause('APP-001', () => project.runGit('merge', '-q', '--ff-only', 'upstream'));
    assert.equal(run.status, 0, run.stderr);
    assert.deepEqual(project.listChangedFiles('APP-001'), ['src/new.txt']);
    project.applyReview('discard', 'APP-001');
    assert.deepEqual([project.readFile('src/pulled.txt'), project.getGitStatus()], ['pulled\n', '']);
  });

  it('brings back a directory that the task replaced with a symlink', () => {
    project.commitFile('src/module/tracked.txt', 'committed\n');
    project.writeFile('src/module/tracked.txt', 'uncommitted\n');
    project.writeFile('src/module/untracked.txt', 'untracked\n');
    const filesBefore = project.world.files(project.resolvePath('src'));
    project.runTask('APP-001', 'mv src/module src/renamed && ln -s renamed src/module');
    project.applyReview('discard', 'APP-001');
    assert.ok(lstatSync(project.resolvePath('src/module')).isDirectory());
    assert.deepEqual(project.world.files(project.resolvePath('src')), filesBefore);
  });

  it('brings back a small ignored file that the task grew past the size limit', () => {
    project.commitFile('.gitignore', '*.sqlite\n');
    project.writeFile('src/local.sqlite', 'rows of the user\n');
    const grow = 'node -e "fs.truncateSync(process.argv[1], 65 * 2 ** 20)" src/local.sqlite';
    project.runTask('APP-001', `touch src/local.sqlite src/new.txt; ${grow}`);
    project.applyReview('discard', 'APP-001');
    assert.equal(project.readFile('src/local.sqlite'), 'rows of the user\n');
  });

  it('discards a task that changed many files with long paths in each of many steps', () => {
    const directory = `src/${'deeply-nested-directory/'.repeat(20)}`;
    for (let index = 0; index < 300; index++) project.writeFile(`${directory}${index}.txt`, SEVEN_LINES);
    project.runGit('add', 'src');
    project.runGit('commit', '-qm', 'Add files');
    const steps = [1, 2, 3, 4].map((step) => `for file in ${directory}*; do echo ${step} >> $file; done`);
    project.runTask('APP-001', steps);
    const records = Object.entries(project.world.files(project.world.configHome)).filter(
      ([name, content]) => name.endsWith('.json') && content.includes('"checkpoints"'),
    );
    assert.equal(records.length, 1);
    assert.ok(records[0][1].length < 300 * directory.length, 'the run record does not list the changed files');
    project.applyReview('discard', 'APP-001');
    assert.deepEqual([project.getGitStatus(), project.listPendingIds()], ['', []]);
  });
});

describe('rewind and discard of files in the checkout', () => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject('none')));

  it("change nothing while a file of the user's is in a directory that would become a file again", () => {
    project.runTask('APP-001', 'echo task > src/a.txt; rm src/b.txt; mkdir src/b.txt; touch src/b.txt/task');
    project.writeFile('src/b.txt/user', 'user\n');
    project.assertReviewRefused(/would delete src\/b.txt\/user/, 'discard', 'APP-001');
    assert.deepEqual([project.readFile('src/a.txt'), project.readFile('src/b.txt/user')], ['task\n', 'user\n']);
  });

  it('let a rewound task run again while its dependent is paused', async () => {
    const { world } = project;
    project.runTask('APP-001', 'touch src/library.txt');
    project.addTask('APP-002', PAUSE_COMMAND, { dependsOn: 'APP-001' });
    const run = world.start('run', 'APP-002');
    await until('APP-002 pauses', () => project.hasFile('tasks/app-002/paused'));
    world.ok('stop');
    await run.done;
    project.applyReview('rewind', 'APP-001', '1');
    world.ok('run', 'APP-001');
    assert.deepEqual([world.statusOf('APP-001'), world.statusOf('APP-002')], ['completed', 'in_progress']);
  });
});
