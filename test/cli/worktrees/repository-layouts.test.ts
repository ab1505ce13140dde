import assert from 'node:assert/strict';
import { join } from 'node:path';
import { RepositoryWorld } from '../../support/repository-world';

describe('worktrees of repositories with special layouts', () => {
  let world: RepositoryWorld;
  beforeEach(() => {
    world = new RepositoryWorld();
  });

  it("works in the project's directory of a larger repository", () => {
    world.createRepository({ 'library/value.txt': 'value\n', 'project/app/main.txt': '' }, world.root);
    world.addTask('APP-001', { work: 'cp ../../library/value.txt app-001.txt; echo edit > ../../library/value.txt' });
    world.ok('run');
    assert.match(world.getWorkingDirectory('APP-001'), /worktrees\/.*\/project\/app$/);
    assert.match(world.json('review', 'APP-001').flags.join(), /Reverted.*library\/value\.txt/);
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.equal(world.readCommittedFile('app-001.txt'), 'value\n');
    assert.equal(world.read('library/value.txt'), 'value\n');
  });

  it('checks out submodules, and commits a change inside one there', () => {
    const origin = join(world.dir, 'library');
    world.createRepository({ 'value.txt': 'value\n' }, origin);
    world.createRepository();
    world.runGit('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', origin, 'library');
    world.runGit('commit', '-q', '-m', 'Add a submodule');
    world.addTask('APP-001', {
      work: 'cp library/value.txt app-001.txt; echo more >> library/value.txt',
      scope: 'app-001.txt, library/value.txt',
      check: 'grep -q value app-001.txt && grep -q more library/value.txt',
    });
    world.ok('run');
    assert.equal(world.readCheckoutFile('library/value.txt'), 'value\n');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.equal(world.runGit('-C', 'library', 'show', 'HEAD:value.txt'), 'value\nmore\n');
    assert.equal(world.runGit('rev-parse', 'HEAD:library'), world.runGit('-C', 'library', 'rev-parse', 'HEAD'));
    assert.equal(world.runGit('status', '--porcelain', '--', ':!tasks'), '');
  });

  it('checks out the content of Git LFS files, and commits pointers', function () {
    world.linkProgram(this, 'git-lfs');
    world.createRepository();
    world.runGit('lfs', 'install', '--local');
    world.commitFiles({ '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n', 'old.bin': 'payload\n' });
    world.addTask('APP-001', {
      work: 'git status --porcelain > "$OUTPUT/status"; cat old.bin old.bin > new.bin',
      scope: 'new.bin',
      check: 'grep -q payload old.bin && grep -q payload new.bin',
    });
    world.ok('run');
    assert.equal(world.readTaskFile('APP-001', 'status'), '');
    assert.deepEqual(world.listChangedFiles('APP-001'), ['new.bin']);
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.match(world.readCommittedFile('new.bin'), /^version .*\noid sha256:\w+\nsize 16\n$/);
    assert.equal(world.readCheckoutFile('new.bin'), 'payload\npayload\n');
    world.runGit('lfs', 'fsck');
  });
});
