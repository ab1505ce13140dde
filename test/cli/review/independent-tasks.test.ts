import assert from 'node:assert/strict';
import { describeEachIsolation, PAUSE_COMMAND, ReviewProject } from '../../support/review-project';
import { planOf } from '../../support/world';

describeEachIsolation('an independent task of an overnight run', (isolation) => {
  let project: ReviewProject;
  const listStatuses = () => ['APP-001', 'APP-002'].map((id) => project.world.statusOf(id));
  beforeEach(() => {
    project = new ReviewProject(isolation);
    project.world.ok('config', 'set', 'parallelism', '1', '--apply');
    project.addTask('APP-002', 'echo task >> src/b.txt', { scope: ['src/b.txt'] });
  });

  it('completes after a task that fails halfway', () => {
    project.addTask('APP-001', 'echo partial >> src/a.txt; false', { scope: ['src/a.txt'] });
    project.world.refuses(/APP-001 is blocked/, 'run', '--overnight');
    assert.deepEqual([listStatuses(), project.listChangedFiles('APP-002')], [['blocked', 'completed'], ['src/b.txt']]);
  });

  it(`${isolation === 'auto' ? 'completes after' : 'is reported as held by'} a task that asks a question`, () => {
    project.world.ready('APP-001', planOf(['Choose (write-exception: src/a.txt) -> verify: `false`']), { order: 1 });
    project.world.agent(`echo '{"question": "Tabs or spaces?"}'`);
    project.world.refuses(/The agent asks: Tabs or spaces/, 'run', '--overnight');
    assert.equal(project.world.statusOf('APP-002'), isolation === 'auto' ? 'completed' : 'ready');
    // In place, one task is in progress at a time.
    if (isolation === 'none')
      assert.match(project.world.read('OVERNIGHT-REPORT.md'), /## Not run[^]*APP-002 \| .*APP-001/);
  });

  it('completes although the user creates a file during an earlier turn', async () => {
    project.addTask('APP-001', `${PAUSE_COMMAND}; echo task >> README.md`, { scope: ['README.md'] });
    await project.runWithPause('APP-001', () => project.writeFile('TODO.md', 'user\n'), ['--overnight']);
    assert.deepEqual(listStatuses(), [isolation === 'auto' ? 'completed' : 'blocked', 'completed']);
    assert.equal(project.readFile('TODO.md'), 'user\n');
  });
});
