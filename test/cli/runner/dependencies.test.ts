import assert from 'node:assert/strict';
import { RepositoryWorld, requireSandbox } from '../../support/repository-world';

describe('a task with a dependency that awaits review', () => {
  let world: RepositoryWorld;
  beforeEach(() => {
    world = new RepositoryWorld();
    world.createRepository();
  });

  it('starts from its result, without waiting for unrelated tasks', async () => {
    world.addWaitingTask('APP-001');
    world.addTask('APP-002');
    world.addTask('APP-003', { work: 'cp app-002.txt app-003.txt', fields: { depends_on: '[APP-002]' } });
    const run = world.start('run', '--auto');
    await world.waitForStatus('APP-003', 'completed');
    world.sendSignal('APP-001');
    await world.waitForExit(run);
    assert.deepEqual(world.listChangedFiles('APP-003'), ['app-003.txt']);
    world.ok('review', 'accept', '--all', '--apply');
    assert.deepEqual(world.listAcceptedTaskIds(), ['APP-002', 'APP-003', 'APP-001']);
    assert.equal(world.readCommittedFile('app-003.txt'), 'APP-002\n');
  });

  for (const sandbox of ['auto', 'off']) {
    it(`reads its result in another repository (sandbox ${sandbox})`, function () {
      if (sandbox === 'auto') requireSandbox(this);
      world.settings({ sandbox });
      const library = world.path(world.project('lib'));
      world.createRepository({}, library);
      world.addTask('LIB-001', { fields: { project: 'lib' } });
      // Only the sandbox can mount the result over the real path.
      const directories = ['../lib', '"$PLAN_MANAGER_DEPENDENCY_DIRS"', ...(sandbox === 'auto' ? [library] : [])];
      world.addTask('APP-001', {
        work: `cat ${directories.map((directory) => `${directory}/lib-001.txt`).join(' ')} > app-001.txt`,
        check: 'test -f app-001.txt && test -f ../lib/lib-001.txt',
        fields: { depends_on_cross: '[LIB-001]' },
      });
      world.ok('run', '--auto');
      assert.equal(world.has(`${library}/lib-001.txt`), false);
      assert.deepEqual(world.json('review', 'APP-001').flags, []);
      world.ok('review', 'accept', '--all', '--apply');
      assert.equal(world.readCommittedFile('app-001.txt'), 'LIB-001\n'.repeat(directories.length));
      assert.equal(world.git(library, 'show', 'HEAD:lib-001.txt'), 'LIB-001\n');
    });
  }
});
