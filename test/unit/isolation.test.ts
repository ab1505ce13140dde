import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { strayEdits } from '../../src/operations/isolation';
import { Catalog } from '../../src/store/catalog';
import { planOf, World } from '../support/world';

describe('the warning of an edit outside the scope', () => {
  it('passes over the temporary sibling of a file that may be written, and of no other', () => {
    const world = new World();
    world.ready('APP-001', planOf(['Describe it (write-exception: USAGE.md)']));
    world.ok('task', 'start', 'APP-001', '--apply');
    world.useConfigHome();
    const paths = ['USAGE.md.tmp.17.f2f8', 'OTHER.md.tmp.17.f2f8'].map((name) => world.path(`project/app/${name}`));
    assert.deepEqual(
      strayEdits(new Catalog(world.root), paths).map(({ path }) => basename(path)),
      ['OTHER.md.tmp.17.f2f8'],
    );
  });
});
