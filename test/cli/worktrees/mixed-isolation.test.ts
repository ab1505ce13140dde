import assert from 'node:assert/strict';
import { RepositoryWorld } from '../../support/repository-world';

describe('accepting a task that ran in place together with a later task', () => {
  for (const isolation of ['none', 'auto']) {
    it(`runs its checks on the tree that only the later task verified (isolation ${isolation})`, () => {
      const world = new RepositoryWorld();
      world.createRepository();
      world.settings({ isolation: 'none' });
      world.addTask('APP-001', { check: 'test -f app-001.txt && test ! -e app-002.txt' });
      world.ok('run');
      world.settings({ isolation });
      world.addTask('APP-002');
      world.ok('run');
      world.refuses(/Nothing was committed, because Step 1 of APP-001/, 'review', 'accept', '--all', '--apply');
      assert.deepEqual(world.listAcceptedTaskIds(), []);
    });
  }
});
