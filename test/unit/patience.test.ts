import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { RemoteLookup } from '../../src/execution/remotes';
import { Catalog } from '../../src/store/catalog';
import { PatientCatalog } from '../../src/store/patient-catalog';
import { until, World } from '../support/world';

function rootOfThree() {
  const world = new World();
  for (const name of ['app', 'lib', 'web']) {
    world.project(name);
    for (let at = 1; at <= 120; at++) world.write(`project/${name}/tasks/t${at}/.task`, `id: ${name}-${at}\n`);
  }
  return world;
}

describe('a decision on a shared thread', () => {
  function decide<Result>(world: World, work: (catalog: Catalog) => Result) {
    const catalog = new PatientCatalog(world.root, { read: () => undefined, write: () => Promise.resolve() });
    const steps = catalog.patiently(() => work(catalog));
    for (let pauses = 0; ; pauses++) {
      const step = steps.next();
      if (step.done) return { result: step.value, pauses };
    }
  }

  it('reads no more than it needs, and pauses as it reads', () => {
    const world = rootOfThree();
    const one = decide(world, (catalog) => catalog.findTask(world.path('project/lib/tasks/t7')).id);
    const project = decide(world, (catalog) => catalog.tasksOf(catalog.findProject('lib')).length);
    const all = decide(world, (catalog) => catalog.findTask('web-7').id);
    assert.deepEqual([one.result, project.result, all.result], ['lib-7', 120, 'web-7']);
    assert.equal(one.pauses, 0);
    assert.ok(project.pauses > 1 && all.pauses >= 3 * project.pauses, `${project.pauses}, ${all.pauses}`);
  });

  it('is not misled by work that catches every error', () => {
    const count = (catalog: Catalog) => {
      try {
        return catalog.tasks.length;
      } catch {
        return 0;
      }
    };
    assert.equal(decide(rootOfThree(), count).result, 360);
  });

  it('passes a refusal on', () => {
    assert.throws(() => decide(rootOfThree(), (catalog) => catalog.findTask('web-999')), /There is no task "web-999"/);
  });
});

describe('a view that is built in slices', () => {
  it('is told of an answer that came in while it was being built', async () => {
    const world = new World();
    world.project('app');
    const remotes = new RemoteLookup();
    const status = () => remotes.statusOf(new Catalog(world.root).findProject('app'), '', false);
    assert.equal(status(), undefined);
    await until('git answers', () => sleep(10).then(status));
    assert.equal(await remotes.settled(), true);
    assert.notEqual(status(), undefined);
    assert.equal(await remotes.settled(), false);
  });
});
