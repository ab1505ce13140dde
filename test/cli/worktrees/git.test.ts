import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { RepositoryWorld, requireSandbox } from '../../support/repository-world';

describe('git in a worktree', () => {
  let world: RepositoryWorld;
  beforeEach(() => {
    world = new RepositoryWorld();
    world.createRepository({ 'old.txt': 'content\n', 'notes.txt': 'notes\n' });
  });

  for (const sandbox of ['auto', 'off']) {
    it(`lets the agent move, stash and commit, and writes nothing in the user's .git (sandbox ${sandbox})`, () => {
      world.settings({ sandbox });
      world.commitFiles({ 'second.txt': '' });
      world.runShell(`echo stashed > notes.txt && git stash -q && echo staged > notes.txt && git add notes.txt
        echo unstaged >> notes.txt; echo untracked > untracked.txt`);
      world.addTask('APP-001', {
        work: `set -e
          git log --format=%s > "$OUTPUT/history"
          git status --porcelain > "$OUTPUT/status"
          cat notes.txt untracked.txt > "$OUTPUT/base"
          git mv old.txt new.txt
          git stash -q; test -f old.txt; git stash pop -q
          git checkout -q -b feature; git commit -q -a -m Rename; git branch -q -f main HEAD
          echo more >> new.txt`,
        scope: 'old.txt, new.txt',
        check: 'grep -q more new.txt',
      });
      const gitFiles = world.files(join(world.checkout, '.git'));
      world.ok('run');
      assert.match(world.readTaskFile('APP-001', 'history'), /Edit by the user\nStart\n$/);
      assert.equal(world.readTaskFile('APP-001', 'status'), '');
      assert.equal(world.readTaskFile('APP-001', 'base'), 'staged\nunstaged\nuntracked\n');
      assert.deepEqual(world.listChangedFiles('APP-001'), ['new.txt', 'old.txt']);
      assert.deepEqual(world.files(join(world.checkout, '.git')), gitFiles);
      assert.equal(world.readCheckoutFile('old.txt'), 'content\n');
    });
  }

  it('never runs a hook, fsmonitor or filter of the agent outside the sandbox', function () {
    requireSandbox(this);
    // The sandbox denies this write, so the marker exists only if the program ran outside it.
    const marker = join(world.dir, 'marker');
    const program = join(world.dir, 'program');
    world.writeExecutable(program, `touch ${marker}; exit 1`);
    const configure = world.write(
      join(world.dir, 'configure.sh'),
      `set -e
      mkdir -p .git/hooks
      for hook in pre-commit post-checkout post-index-change reference-transaction; do cp ${program} .git/hooks/$hook; done
      for key in core.fsmonitor filter.agent.clean filter.agent.smudge diff.agent.textconv merge.agent.driver; do
        git config $key ${program}
      done
      echo '* filter=agent diff=agent merge=agent' > .gitattributes`,
    );
    world.addTask('APP-001', {
      work: `sh ${configure}; echo changed > old.txt`,
      scope: 'old.txt, .gitattributes',
      check: `sh ${configure}`,
    });
    world.ok('run');
    assert.deepEqual(world.listChangedFiles('APP-001'), ['.gitattributes', 'old.txt']);
    world.git(world.getWorkingDirectory('APP-001'), 'status');
    world.git(world.ok('review', 'open', 'APP-001').trim(), 'diff');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.equal(world.readCommittedFile('old.txt'), 'changed\n');
    assert.equal(world.has(marker), false);
  });

  it('keeps the snapshots when the user rewrites history and prunes it', () => {
    world.addTask('APP-001', { work: 'echo more >> old.txt', scope: 'old.txt, notes.txt', check: 'grep more old.txt' });
    world.ok('run');
    const [oldCommit, oldBlob] = world.runGit('rev-parse', 'HEAD', 'HEAD:notes.txt').trim().split('\n');
    world.runShell(`echo rewritten > notes.txt && git commit -q -a --amend -m Rewritten
      git reflog expire --expire=now --all && git gc -q --prune=now`);
    for (const id of [oldCommit, oldBlob])
      assert.equal(world.exec('git', ['cat-file', '-e', id], world.checkout).status, 1);
    rmSync(world.json('doctor').worktrees.directory, { recursive: true });

    assert.deepEqual(world.listChangedFiles('APP-001'), ['old.txt']);
    assert.equal(world.read(join(world.ok('review', 'open', 'APP-001').trim(), 'old.txt')), 'content\nmore\n');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.deepEqual(
      ['old.txt', 'notes.txt'].map((name) => world.readCommittedFile(name)),
      ['content\nmore\n', 'rewritten\n'],
    );
    world.runGit('fsck', '--full');
  });

  it('names the installed and the required version if git is older than 2.38', () => {
    world.addTask('APP-001');
    const wrapper = join(world.bin, 'git');
    rmSync(wrapper);
    world.writeExecutable(
      wrapper,
      `for argument; do case $argument in version|--version) echo "git version 2.34.1"; exit;; esac; done
      exec ${which.sync('git')} "$@"`,
    );
    world.refuses(/need git 2\.38.* or later, and this is git 2\.34\.1/, 'run');
    assert.equal(world.readStatus('APP-001'), 'ready');
  });
});
