import assert from 'node:assert/strict';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { describeEachIsolation, ReviewProject, SEVEN_LINES } from '../../support/review-project';

describeEachIsolation("accept and the user's repository", (isolation) => {
  let project: ReviewProject;
  beforeEach(() => void (project = new ReviewProject(isolation)));

  it('refuses during a rebase, merge, cherry-pick, revert or bisect', () => {
    project.runGit('switch', '-qc', 'topic');
    project.commitFile('README.md', 'topic\n');
    project.runGit('switch', '-q', 'main');
    project.commitFile('README.md', 'first\n');
    project.commitFile('README.md', 'second\n');
    project.runTask('APP-001', 'touch src/new.txt');
    const head = project.runGit('rev-parse', 'HEAD');

    for (const [operation, start, abort] of [
      ['rebase', ['topic'], '--abort'],
      ['merge', ['topic'], '--abort'],
      ['cherry-pick', ['topic'], '--abort'],
      ['revert', ['HEAD~1'], '--abort'],
      ['bisect', ['start'], 'reset'],
    ] as const) {
      project.world.exec('git', [operation, ...start], project.resolvePath('.'));
      const reason = new RegExp(`in the middle of a ${operation}\\.`);
      project.assertReviewRefused(reason, 'accept', 'APP-001');
      if (operation === 'rebase') project.assertReviewRefused(reason, 'accept', '--all');
      project.runGit(operation, abort);
    }
    assert.equal(project.runGit('rev-parse', 'HEAD'), head);
    project.applyReview('accept', 'APP-001');
    assert.equal(project.runGit('show', '--format=', '--name-only', '--', 'src'), 'src/new.txt\n');
  });

  it('commits through the clean filter, and checks out through the smudge filter', () => {
    project.runGit('config', 'filter.case.clean', 'tr a-z A-Z');
    project.runGit('config', 'filter.case.smudge', 'tr A-Z a-z');
    project.commitFile('.gitattributes', '*.case filter=case\n');
    project.commitFile('src/old.case', 'old\n');
    project.runTask('APP-001', 'grep -q old src/old.case && echo added >> src/old.case; echo new > src/new.case');
    project.applyReview('accept', 'APP-001');
    assert.equal(project.runGit('show', 'HEAD:src/old.case', 'HEAD:src/new.case'), 'OLD\nADDED\nNEW\n');
    assert.deepEqual([project.readFile('src/old.case'), project.getGitStatus()], ['old\nadded\n', '']);
  });

  it('commits a Git LFS file as a pointer, and stores its content', function () {
    const program = which.sync('git-lfs', { nothrow: true });
    if (!program && !process.env.CI) this.skip();
    symlinkSync(program!, join(project.world.bin, 'git-lfs'));
    project.runGit('lfs', 'install', '--local');
    project.commitFile('.gitattributes', '*.bin filter=lfs diff=lfs merge=lfs -text\n');
    project.commitFile('src/old.bin', 'old payload\n');
    project.runTask('APP-001', 'sed s/old/new/ src/old.bin > src/new.bin; echo more >> src/old.bin', {
      check: 'grep -q "new payload" src/new.bin',
    });
    project.applyReview('accept', 'APP-001');

    assert.match(project.runGit('show', 'HEAD:src/new.bin'), /^version .*\noid sha256:\w{64}\nsize 12\n$/);
    assert.deepEqual([project.readFile('src/new.bin'), project.getGitStatus()], ['new payload\n', '']);
    for (const name of ['src/old.bin', 'src/new.bin']) rmSync(project.resolvePath(name));
    project.runGit('checkout', '--', 'src');
    assert.equal(project.readFile('src/old.bin') + project.readFile('src/new.bin'), 'old payload\nmore\nnew payload\n');
  });

  it('keeps the committed modes if core.fileMode is false', () => {
    project.runGit('config', 'core.fileMode', 'false');
    project.runGit('update-index', '--chmod=+x', 'src/b.txt');
    project.runGit('commit', '-qm', 'Make b.txt executable');
    chmodSync(project.resolvePath('src/a.txt'), 0o755);
    project.runTask('APP-001', 'echo eight >> src/a.txt; echo eight >> src/b.txt');
    project.applyReview('accept', 'APP-001');
    assert.equal(
      project.runGit('ls-tree', '-r', '--format=%(objectmode) %(path)', 'HEAD', 'src'),
      '100644 src/a.txt\n100755 src/b.txt\n',
    );
    assert.equal(project.runGit('show', '--numstat', '--format=', '--', 'src'), '1\t0\tsrc/a.txt\n1\t0\tsrc/b.txt\n');
    assert.equal(project.getGitStatus(), '');
  });

  it("updates the index to the commit, and keeps the user's staged and unstaged edits apart", () => {
    project.runTask('APP-001', 'sed -i s/one/task/ src/a.txt; rm src/b.txt; touch src/new.txt');
    const staged = project.world.write(join(project.world.dir, 'staged'), SEVEN_LINES.replace('four', 'staged'));
    const blob = project.runGit('hash-object', '-w', staged).trim();
    project.runGit('update-index', '--cacheinfo', `100644,${blob},src/a.txt`);
    project.editFile('src/a.txt', 'four', 'staged');
    project.editFile('src/a.txt', 'seven', 'unstaged');
    project.writeFile('intent.txt', 'intent to add\n');
    project.runGit('add', '--intent-to-add', 'intent.txt');

    project.applyReview('accept', 'APP-001');
    const committed = SEVEN_LINES.replace('one', 'task');
    assert.deepEqual(
      [project.runGit('show', 'HEAD:src/a.txt'), project.runGit('show', ':src/a.txt'), project.readFile('src/a.txt')],
      [
        committed,
        committed.replace('four', 'staged'),
        committed.replace('four', 'staged').replace('seven', 'unstaged'),
      ],
    );
    assert.equal(project.runGit('status', '--porcelain'), ' A intent.txt\nMM src/a.txt\n');
    project.runGit('fsck', '--no-dangling');
  });

  it('previews every file of the commit, and writes nothing', () => {
    const { world } = project;
    project.editFile('src/a.txt', 'seven', 'user');
    project.runTask('APP-001', [
      'i=0; while [ $i -lt 60 ]; do i=$((i + 1)); echo $i > src/file-$i.txt; done',
      'sed -i s/one/task/ src/a.txt; rm src/b.txt; echo note > "$PLAN_MANAGER_TASK_DIR/findings.md"',
    ]);
    project.writeFile('untracked.txt', 'written after the run\n');
    const filesBefore = world.files(world.dir);
    const preview = world.ok('review', 'accept', 'APP-001').split('\n');
    for (const args of [['--all'], ['APP-001', '--branch'], ['APP-001', '--keep']])
      world.ok('review', 'accept', ...args);
    world.ok('review', 'discard', 'APP-001');
    world.ok('review', 'rewind', 'APP-001', '2');
    assert.deepEqual(world.files(world.dir), filesBefore);

    project.applyReview('accept', 'APP-001');
    const committed = project.runGit('show', '--format=', '--name-only', '--no-renames').trim().split('\n');
    assert.ok(committed.includes('tasks/app-001/findings.md'));
    assert.deepEqual(preview.filter((line) => /^(src|tasks)\//.test(line)).sort(), committed.sort());
  });

  it("delivers an ignored write exception, which never enters the user's object store", () => {
    project.commitFile('.gitignore', 'generated/\n');
    project.writeFile('generated/data.txt', 'private input\n');
    project.runTask('APP-001', 'echo private output >> generated/data.txt; touch src/new.txt', {
      scope: ['src/**', 'generated/**'],
      check: 'grep -q input generated/data.txt && grep -q output generated/data.txt',
    });
    project.commitFile('README.md', 'The branch moved.\n');
    assert.match(project.applyReview('accept', 'APP-001'), /generated\/data.txt \(not committed: ignored/);
    assert.equal(project.readFile('generated/data.txt'), 'private input\nprivate output\n');
    assert.doesNotMatch(project.runGit('cat-file', '--batch-all-objects', '--batch'), /^private (in|out)put$/m);
  });

  it('starts as many git processes for 200 files as for 5', () => {
    const [few, many] = [5, 200].map((fileCount) => {
      const files = Array.from({ length: fileCount }, (_, index) => [`src/many/${index}.txt`, `${index}\n`]);
      const counted = new ReviewProject(isolation, Object.fromEntries(files));
      counted.runTask('APP-001', 'for file in src/many/*; do echo changed >> $file; done');
      const { world } = counted;
      const log = join(world.dir, 'git-calls');
      const wrapper = `#!/bin/sh\necho call >> '${log}'\nexec '${which.sync('git')}' "$@"\n`;
      rmSync(join(world.bin, 'git'));
      chmodSync(world.write(join(world.bin, 'git'), wrapper), 0o755);
      counted.applyReview('accept', 'APP-001');
      const processCount = world.read(log).split('\n').length - 1;
      assert.match(counted.runGit('show', '--shortstat', '--format=', '--', 'src'), new RegExp(`^ ${fileCount} files`));
      return processCount;
    });
    assert.equal(many, few);
  });
});
