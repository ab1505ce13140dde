import assert from 'node:assert/strict';
import { renameSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describeEachIsolation, PAUSE_COMMAND, ReviewProject } from '../../support/review-project';

describeEachIsolation("the user's files during a run", (isolation) => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject(isolation, { '.gitignore': 'out\nlocal.ini\n' })));

  it('are not overwritten unnoticed after the user has saved them by rename', async () => {
    const names = ['README.md', 'local.ini'];
    project.writeFile('local.ini', 'original\n');
    // A new file in the project's directory makes the sandbox mount each existing one read-only.
    project.addTask('APP-001', `${PAUSE_COMMAND}; for file in ${names.join(' ')}; do echo task > $file; done; true`, {
      scope: ['NEW.md'],
    });
    const { status, stderr } = await project.runWithPause('APP-001', () => {
      for (const name of names) renameSync(project.writeFile(`${name}.tmp`, 'user\n'), project.resolvePath(name));
    });
    if (isolation === 'auto')
      assert.deepEqual([status, ...names.map((name) => project.readFile(name))], [0, 'user\n', 'user\n']);
    else assert.match(stderr, /APP-001 is blocked.*outside the write scope changed: README.md, local.ini/);
  });

  it('survive the deletion of an ignored output directory', () => {
    project.writeFile('out/measurements.csv', 'measured by the user\n');
    project.runTask('APP-001', 'touch src/new.txt; rm -rf out; true');
    project.applyReview('discard', 'APP-001');
    assert.equal(project.readFile('out/measurements.csv'), 'measured by the user\n');
  });

  it('are named before the run if a discard could not restore them', () => {
    const size = 65 * 2 ** 20;
    project.commitFile('.gitignore', '*.bin\n');
    for (const name of ['src/large.bin', 'out-of-scope.bin']) truncateSync(project.writeFile(name, ''), size);
    project.addTask('APP-001', 'echo task > src/large.bin; touch src/new.txt');
    const warning = /too large to be restored if it changes them: src\/large.bin$/m;
    const [preflight, run] = [project.world.cli('preflight').stdout, project.world.ok('run')];
    const discard = project.applyReview('discard', 'APP-001');
    if (isolation === 'auto') {
      assert.doesNotMatch(preflight + run + discard, /too large/);
      assert.equal(statSync(project.resolvePath('src/large.bin')).size, size);
    } else {
      assert.match(preflight, warning);
      assert.match(run.slice(0, run.indexOf('Step 1/1')), warning);
      assert.match(discard, /src\/large.bin stays as it is/);
    }
  });
});

describe("the user's files that git does not track, on accept", () => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject('auto', { '.gitignore': '.env\n', 'src/config/app.ini': '' })));

  for (const mode of [[], ['--keep']]) {
    const suffix = mode.length > 0 ? ', with --keep' : '';

    it(`are not deleted with a directory that becomes a symlink${suffix}`, () => {
      project.writeFile('src/config/.env', 'dummy\n');
      project.runTask('APP-001', 'mv src/config src/shared; ln -s shared src/config');
      project.assertReviewRefused(/would delete src\/config\/.env/, 'accept', 'APP-001', ...mode);
      assert.equal(project.readFile('src/config/.env'), 'dummy\n');

      renameSync(project.resolvePath('src/config/.env'), project.resolvePath('.env'));
      project.applyReview('accept', 'APP-001', ...mode);
      assert.ok(project.hasFile('src/shared/app.ini'));
    });

    it(`are copied before the task's change or deletion is applied${suffix}`, () => {
      for (const name of ['notes', 'draft']) project.writeFile(`src/config/${name}`, `${name}\n`);
      project.runTask('APP-001', 'rm src/config/notes src/config/app.ini; echo task > src/config/draft');
      const [, directory] = /Their copies are in (.+)\.$/m.exec(project.applyReview('accept', 'APP-001', ...mode));
      assert.deepEqual(project.world.files(join(directory, 'src/config')), { notes: 'notes\n', draft: 'draft\n' });
      assert.deepEqual([project.hasFile('src/config/notes'), project.readFile('src/config/draft')], [false, 'task\n']);
    });
  }

  it('are not replaced by a directory', () => {
    project.runTask('APP-001', 'mkdir src/cache; touch src/cache/index.txt');
    project.writeFile('.git/info/exclude', 'cache\n');
    project.writeFile('src/cache', 'user\n');
    project.assertReviewRefused(/would delete src\/cache\./, 'accept', 'APP-001');
    assert.equal(project.readFile('src/cache'), 'user\n');
  });
});

describe('accept in a sparse checkout', () => {
  it('commits a change of a file that the checkout leaves out', () => {
    const project = new ReviewProject('auto', { 'lib/changed.txt': 'base\n', 'lib/other.txt': 'base\n' });
    project.runGit('sparse-checkout', 'set', 'src', 'tasks');
    project.runTask('APP-001', 'echo task >> lib/changed.txt', { scope: ['lib/**'] });
    project.applyReview('accept', 'APP-001');
    assert.equal(project.runGit('show', 'HEAD:lib/changed.txt', 'HEAD:lib/other.txt'), 'base\ntask\nbase\n');
    assert.deepEqual([project.getGitStatus(), project.hasFile('lib/other.txt')], ['', false]);
  });
});
