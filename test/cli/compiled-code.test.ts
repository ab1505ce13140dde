import assert from 'node:assert/strict';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { REPO, World } from '../support/world';

describe('the compiled code that is kept', () => {
  it('changes no result, is not kept for a mistyped command, and does not outlive its program', () => {
    const world = new World();
    world.project();
    const dist = join(world.dir, 'dist');
    cpSync(join(REPO, 'dist'), dist, { recursive: true, filter: (path) => !path.includes('.compiled') });
    const run = (...args: string[]) => world.exec(process.execPath, [join(dist, 'cli.js'), ...args]).stdout;
    const list = () => run('task', 'list');

    assert.deepEqual([list(), list()], ['There are no tasks.\n', 'There are no tasks.\n']);
    run('task', 'lsit');
    assert.equal(readdirSync(join(dist, '.compiled')).length, 1);

    world.edit(join(dist, 'cli-tasks.js'), 'There are no tasks.', 'There are NO tasks.');
    assert.equal(list(), 'There are NO tasks.\n');

    rmSync(join(dist, '.compiled'), { recursive: true });
    world.write(join(dist, '.compiled'), 'A file is in the way.');
    assert.equal(list(), 'There are NO tasks.\n');
  });
});
