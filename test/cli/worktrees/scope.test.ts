import assert from 'node:assert/strict';
import { join } from 'node:path';
import { RepositoryWorld, requireSandbox } from '../../support/repository-world';

describe('the write scope in a worktree', () => {
  let world: RepositoryWorld;
  beforeEach(() => {
    world = new RepositoryWorld();
  });

  it('saves and reverts other changes before the check, and tells the agent and the review', () => {
    world.createRepository({ 'obsolete.txt': 'tracked\n', '.gitignore': '*.log\n' });
    const isReverted = 'test ! -e debug.js && test -f obsolete.txt && grep -q Sample README.md';
    world.addTask('APP-001', {
      work: `touch "step-$PLAN_MANAGER_STEP.txt"
        if [ "$PLAN_MANAGER_STEP" = 1 ]; then
          for name in debug.js README.md build.log; do echo debug > $name; done
          rm obsolete.txt
        fi`,
      steps: [1, 2].map((step) => `Step ${step} (write-exception: step-${step}.txt) -> verify: \`${isReverted}\``),
    });
    world.ok('run');
    assert.deepEqual(world.listTurns('APP-001'), ['work', 'work']);
    assert.match(
      world.readTaskFile('APP-001', 'work-prompt'),
      /Reverted after the last turn[^#]*README\.md\W+debug\.js\W+obsolete\.txt/,
    );
    const { files, flags } = world.json('review', 'APP-001');
    assert.deepEqual(flags, ['Reverted, as outside the write scope: README.md, debug.js, obsolete.txt']);
    assert.equal(files.find(({ name }) => name === 'debug.js').diff.at(-1), '+debug');
    world.ok('review', 'accept', 'APP-001', '--apply');
    assert.equal(world.runGit('diff', '--name-only', 'HEAD~', 'HEAD', '--', ':!tasks'), 'step-1.txt\nstep-2.txt\n');
  });

  it('reaches the task directory by its relative path', () => {
    world.createRepository();
    world.addTask('APP-001', { work: 'echo found > tasks/app-001/notes.md', check: 'test -f tasks/app-001/notes.md' });
    world.ok('run');
    assert.notEqual(world.getWorkingDirectory('APP-001'), world.checkout);
    assert.equal(world.readTaskFile('APP-001', 'notes.md'), 'found\n');
  });

  it("denies writes to the user's checkout and repository, and to the snapshot store", function () {
    requireSandbox(this);
    world.createRepository({ 'app-001.txt': 'base\n' });
    const paths = [
      ...['app-001.txt', 'new.txt', '.git/config', '.git/objects/new'].map((name) => join(world.checkout, name)),
      '"$(sed -n 2p .git/objects/info/alternates)/new"',
    ];
    world.addTask('APP-001', {
      work: `for path in ${paths.join(' ')}; do
        if (echo >> "$path"); then echo written; else echo denied; fi
      done > "$OUTPUT/results"`,
    });
    world.ok('run');
    assert.equal(world.readTaskFile('APP-001', 'results'), 'denied\n'.repeat(paths.length));
  });
});
