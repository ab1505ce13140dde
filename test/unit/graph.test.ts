import assert from 'node:assert/strict';
import { parseTask } from '../../src/formats/task-file';
import { TaskIndex } from '../../src/model/dependencies';
import { criticalPath, cyclesAmong } from '../../src/model/graph';

function graphOf(needs: Record<string, string>) {
  const tasks = Object.entries(needs).map(([id, list]) => ({
    ...parseTask(`id: ${id}\ndepends_on: [${list}]`).fields,
    dir: id,
  }));
  return [new TaskIndex(tasks), tasks] as const;
}

describe('the dependency graph', () => {
  it('has as its critical path the chain with the most work left, not the most tasks', () => {
    const graph = graphOf({ a: '', b: 'a', c: 'b', heavy: '', end: 'c, heavy', alone: '' });
    const pathWith = (work: Record<string, number>) =>
      criticalPath(...graph, ({ id }) => work[id] ?? 1).map(({ id }) => id);
    assert.deepEqual(
      [pathWith({}), pathWith({ heavy: 5, alone: 99 })],
      [
        ['a', 'b', 'c', 'end'],
        ['heavy', 'end'],
      ],
    );
  });

  it('follows a chain of any length, even behind a cycle', () => {
    const chain = Object.fromEntries(Array.from({ length: 50_000 }, (_, at) => [`t${at + 1}`, `t${at}`]));
    assert.equal(criticalPath(...graphOf(chain), () => 1).length, 50_000);
    assert.equal(cyclesAmong(...graphOf({ ...chain, t0: 't1' })).length, 1);
  });

  it('names each cycle once, and not the tasks behind it', () => {
    const cycles = cyclesAmong(...graphOf({ behind: 'a', a: 'b', b: 'a', self: 'self', free: '' }));
    assert.deepEqual(
      cycles.map((cycle) => cycle.map(({ id }) => id).join(' ')),
      ['a b a', 'self self'],
    );
  });
});
