import assert from 'node:assert/strict';
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { RepositoryWorld } from '../../support/repository-world';

describe('provisioning a worktree', () => {
  let world: RepositoryWorld;
  beforeEach(() => {
    world = new RepositoryWorld();
  });

  it('copies only the ignored files that .worktreeinclude or the profile lists, and commits none', () => {
    world.createRepository({
      '.gitignore': '*.local\n',
      '.worktreeinclude': 'included.local\n',
      'included.local': 'included\n',
      'config/copied.local': 'copied\n',
      'other.local': 'other\n',
    });
    world.ok('project', 'set-profile', 'app', '--copy', 'config/*.local', '--apply');
    world.addTask('APP-001', {
      work: 'cat *.local config/*.local > "$OUTPUT/content"; echo edited >> included.local; touch app-001.txt',
      check: 'test -f included.local && test -f config/copied.local && test ! -e other.local',
    });
    world.ok('run');
    assert.equal(world.readTaskFile('APP-001', 'content'), 'included\ncopied\n');
    assert.deepEqual(world.json('review', 'APP-001').flags, []);
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.equal(world.runGit('ls-files', '*.local'), '');
    assert.equal(world.readCheckoutFile('included.local'), 'included\n');
  });

  it('runs setup before the baseline checks, once per slot, and again when the lock file changes', () => {
    world.createRepository({ '.gitignore': 'node_modules\n', 'package-lock.json': 'first\n' });
    const setup = 'mkdir -p node_modules && cat package-lock.json >> node_modules/installs';
    world.ok('project', 'set-profile', 'app', '--setup', setup, '--test', 'test -f node_modules/installs', '--apply');
    const runTask = (id: string) => {
      world.addTask(id, { work: `cp node_modules/installs "$OUTPUT"; touch ${id.toLowerCase()}.txt` });
      assert.match(world.ok('run'), /Before the task, test -f node_modules\/installs passes/);
      return world.readTaskFile(id, 'installs');
    };
    assert.equal(runTask('APP-001'), 'first\n');
    assert.equal(runTask('APP-002'), 'first\n');
    world.commitFiles({ 'package-lock.json': 'second\n' });
    assert.equal(runTask('APP-003'), 'first\nsecond\n');
  });

  it('copies a node_modules that matches the lock file, and never links it', function () {
    world.linkNpm(this);
    // Without the sandbox, a write through a link would reach the checkout.
    world.settings({ sandbox: 'off' });
    world.writeFiles(
      { 'package.json': { name: 'local', version: '1.0.0' }, 'index.js': '// original\n' },
      world.dir + '/local',
    );
    world.writeFiles({ 'package.json': { name: 'app' }, '.gitignore': 'node_modules\n' });
    world.runShell(`npm pack ${world.dir}/local && npm install ./local-1.0.0.tgz`);
    world.createRepository();
    world.addTask('APP-001', {
      work: 'echo "// edited" >> node_modules/local/index.js; touch app-001.txt',
      check: 'grep -q original node_modules/local/index.js',
    });
    assert.doesNotMatch(world.ok('run'), /\$ npm ci/);
    const copy = join(world.getWorkingDirectory('APP-001'), 'node_modules');
    assert.equal(lstatSync(copy).isDirectory(), true);
    assert.equal(world.read(join(copy, 'local/index.js')), '// original\n// edited\n');
    assert.equal(world.readCheckoutFile('node_modules/local/index.js'), '// original\n');
  });
});
