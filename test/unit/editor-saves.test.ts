import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { OwnWrites, recordOwnWrites, waitForEditorSaves } from '../../src/store/own-writes';
import { World } from '../support/world';

describe('the log of saves in an editor', () => {
  function createWorld() {
    const world = new World();
    world.useConfigHome();
    world.write(`${world.configHome}/settings.json`, '{}');
    return world;
  }

  it('makes an audit wait until each save that has begun is on record', async () => {
    const world = createWorld();
    const path = world.write('notes.md', 'text');
    const getState = (paths: string[]) =>
      Promise.race([waitForEditorSaves(new Set(paths)).then(() => 'done'), sleep(50, 'waiting')]);
    recordOwnWrites([{ path, kind: 'saving' }]);
    recordOwnWrites([{ path, kind: 'saving' }]);
    assert.equal(await getState([world.path('other.md')]), 'done');
    recordOwnWrites([{ path, kind: 'user' }]);
    assert.equal(await getState([path]), 'waiting');
    recordOwnWrites([{ path, kind: 'user' }]);
    assert.equal(await getState([path]), 'done');
  });

  it('attributes no change to a save that has only begun', () => {
    const world = createWorld();
    const path = world.write('notes.md', 'text');
    recordOwnWrites([{ path, kind: 'saving' }]);
    const writes = new OwnWrites(0);
    assert.equal(writes.countEditorEntries(new Set([path])), 1);
    assert.deepEqual(
      [writes.wasSavedByUser(path), writes.explain(path), writes.touched(world.root)],
      [false, false, false],
    );
  });
});
