import assert from 'node:assert/strict';
import fs from 'node:fs';
import { mock } from 'node:test';
import { transact } from '../../src/store/transaction';
import { World } from '../support/world';

describe('a change to several files', () => {
  it('is finished by the next writer when the disk has no room even to undo it', async () => {
    const world = new World();
    const paths = ['a', 'b'].map((name) => world.write(name, 'old'));
    world.useConfigHome();
    const { renameSync } = fs;
    let room = 1;
    const renames = mock.method(fs, 'renameSync', (from: string, to: string) => {
      if (paths.includes(to) && room-- <= 0) throw Object.assign(new Error(), { code: 'ENOSPC', syscall: 'rename' });
      renameSync(from, to);
    });
    world.cleanups.push(() => renames.mock.restore());

    const change = transact(world.root, undefined, (_, changes) => paths.forEach((path) => changes.write(path, 'new')));
    await assert.rejects(change, /b: The disk is full\. A change is half made/);
    assert.deepEqual(world.files(), { a: 'new', b: 'old' });
    room = Infinity;
    await transact(world.root, undefined, () => undefined);
    assert.deepEqual(world.files(), { a: 'new', b: 'new' });
  });
});
