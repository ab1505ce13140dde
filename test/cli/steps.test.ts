import assert from 'node:assert/strict';
import { join } from 'node:path';
import { planOf, World } from '../support/world';

describe('plans and their steps', () => {
  let world: World;
  const steps = () => world.json('plan', 'read', 'APP-001').steps;
  const step = (...args: string[]) => world.ok('step', args[0], 'APP-001', ...args.slice(1), '--apply');
  beforeEach(() => {
    world = new World();
    world.project();
  });

  it('creates a plan with steps, then adds, edits, reorders, cancels and deletes them', () => {
    world.ok('plan', 'create', 'Ship it', '--step', 'Design', '--step', 'Build -> verify: `make`', '--apply');
    step('add', 'Test <!-- all', '--verify', '`grep "a  b" x`', '--write-exception', 'my tests/**', '--at', '2');
    step('note', '1', 'Keep it small');
    step('edit', '1', '--text', 'Sketch');
    step('reorder', '3,1,2');
    step('cancel', '1', '--notes', 'Not needed');
    assert.deepEqual(
      steps().map((item) => [item.text, item.command, item.write_exceptions, item.state]),
      [
        ['Build', 'make', [], 'cancelled'],
        ['Sketch', null, [], 'open'],
        ['Test <\\!-- all', 'grep "a  b" x', ['my tests/**'], 'open'],
      ],
    );
    assert.match(world.ok('panel', 'APP-001'), /Build .* cancelled \| Not needed \|\n.*Sketch .* Keep it small \|/);
    step('delete', '1');
    assert.match(world.read('project/app/tasks/ship-it/plan.md'), /## Steps\n1\. \[ \] Sketch\n2\. \[ \] Test/);
    world.refuses(/each of the 2 steps exactly once/, 'step', 'reorder', 'APP-001', '1,1', '--apply');
  });

  it('touches only the lines of the step that it edits', () => {
    const before =
      '# Plan\r\n## Steps\r\n* [x] One\r\n\r\n### Later\r\n* [ ] Two\r\n  - mind this\r\n  - verify: old\r\n  ```\r\n  code\r\n  ```\r\n## Mine\r\ntext';
    const dir = world.task('APP-001', {}, before);
    step('edit', '2', '--verify', '`new`');
    assert.equal(
      world.read(`${dir}/plan.md`),
      before.replace('Two', 'Two -> verify: `new`').replace('  - verify: old\r\n', ''),
    );
  });

  it('needs approval again after an edit, but not after a note or a new title', () => {
    world.ready('APP-001', planOf(['One', 'Two']));
    step('note', '1', 'A hint');
    world.ok('task', 'update', 'APP-001', '--title', 'Renamed', '--apply');
    assert.equal(world.json('plan', 'read', 'APP-001').approved, true);
    step('cancel', '2');
    assert.match(
      world.ok('plan', 'approve', 'APP-001'),
      /Changed Since Approval\n {2}-2\. \[ \] Two\n {2}\+2\. \[-\] Two/,
    );
  });

  it('gives the agent the comments on its step', () => {
    const dir = world.ready('APP-001', planOf(['One -> verify: `true`', 'Two -> verify: `true`']));
    step('note', '2', 'Use the blue one');
    world.agent('cat > "$PLAN_MANAGER_TASK_DIR/prompt-$PLAN_MANAGER_STEP"');
    world.ok('run');
    assert.deepEqual(
      [1, 2].map((number) => world.read(`${dir}/prompt-${number}`).includes('Use the blue one')),
      [false, true],
    );
  });

  it('goes through next, pause, resume and done by hand, then takes a retrospective', () => {
    const dir = world.ready('APP-001', planOf(['Think', 'Make -> verify: `test -f tasks/app-001/made`']));
    assert.match(step('next'), /^Step 1: Think/);
    world.ok('task', 'pause', 'APP-001', '--reason', 'Waiting for the API', '--apply');
    assert.deepEqual(
      world.json('plan', 'list', '--status', 'paused').map((task) => task.need),
      ['Paused. Waiting for the API'],
    );
    world.refuses(/is paused/, 'step', 'done', 'APP-001');
    world.ok('task', 'resume', 'APP-001', '--apply');
    world.ok('step', 'done', 'APP-001', '--notes', 'Thought');
    world.refuses(/comes after it is completed/, 'plan', 'retro', 'APP-001', '--summary', 'Early', '--apply');
    assert.equal(world.cli('step', 'done', 'APP-001').status, 1, 'done is only a request to check');
    world.write(`${dir}/made`, '');
    assert.match(world.ok('step', 'done', 'APP-001'), /APP-001 is completed/);
    assert.deepEqual(
      steps().map((item) => item.checked_by),
      ['person', 'command'],
    );

    world.ok(
      'plan',
      'retro',
      'APP-001',
      '--summary',
      'Went well',
      '--lesson',
      'Start early',
      '--issue',
      'Slow API',
      '--apply',
    );
    world.ok('plan', 'retro', 'APP-001', '--lesson', 'Ask sooner', '--apply');
    assert.deepEqual(world.json('plan', 'read', 'APP-001').retrospective, {
      summary: 'Went well',
      lessons: ['Start early', 'Ask sooner'],
      issues: ['Slow API'],
    });
  });

  it('checks a criterion again after later work, and everything again after reopening', () => {
    const dir = world.ready(
      'APP-001',
      planOf(['run: `true`'], { criteria: ['Holds -> verify: `test ! -f tasks/app-001/broken`'] }),
    );
    world.ok('plan', 'verify', 'APP-001', '--criterion', '1');
    world.ok('plan', 'verify', 'APP-001', '--step', '1');
    world.refuses(/Not passed yet: Criterion 1/, 'task', 'complete', 'APP-001', '--apply');
    world.ok('run', 'APP-001');
    world.ok('task', 'reopen', 'APP-001', '--apply');
    assert.equal(steps()[0].state, 'claimed');
    world.edit(`${dir}/.task`, 'priority', 'depends_on: [APP-404]\npriority');
    world.refuses(/depends on APP-404/, 'plan', 'verify', 'APP-001', '--step', '1');
  });

  it("imports chat.nvim's plans once, each into its project, and leaves the file alone", () => {
    const plan = (id: string, status: string, more: object) => ({
      id,
      title: `Plan ${id}`,
      status,
      created_at: 1_750_000_000,
      steps: {},
      context: { working_dir: world.path('project/app/src') },
      ...more,
    });
    const source = JSON.stringify([
      plan('a', 'paused', {
        pause_reason: 'Later',
        steps: [
          { id: 1, content: 'One\nline', status: 'completed', notes: 'Easy' },
          { id: 3, content: 'Two', status: 'cancelled' },
        ],
      }),
      plan('b', 'completed', { review: { summary: 'Fine', lessons_learned: ['Test'], issues_encountered: {} } }),
      plan('c', 'abandoned', { pause_reason: 'Obsolete', context: { working_dir: '/elsewhere' } }),
    ]);
    const file = world.write(join(world.home, 'plans.json'), source);
    assert.match(world.ok('plan', 'import', file, '--apply'), /Skipped "Plan c"/);
    world.ok('plan', 'import', file, '--project', 'app', '--apply');
    assert.deepEqual(
      world.json('plan', 'list').map((task) => [task.title, task.headline]),
      [
        ['Plan a', 'planned'],
        ['Plan b', 'completed, unchecked'],
        ['Plan c', 'cancelled'],
      ],
    );
    assert.deepEqual(
      steps().map((item) => [item.text, item.state]),
      [
        ['One line', 'claimed'],
        ['Two', 'cancelled'],
      ],
    );
    assert.equal(world.json('plan', 'read', 'APP-001').comments[0].text, 'Easy');
    assert.deepEqual(world.json('plan', 'read', 'APP-002').retrospective.lessons, ['Test']);
    assert.deepEqual(world.json('task', 'read', 'APP-003').holds, ['Obsolete']);
    assert.equal(world.read(file), source);
  });

  it('lints with a score and an exit code', () => {
    world.task('APP-001', {}, planOf(['Build -> verify: `make`'], { criteria: ['It passes -> verify: `make test`'] }));
    world.task(
      'APP-002',
      {},
      planOf(['Build', 'Test -> verify: `make test || true`'], { criteria: ['It works correctly'] }),
    );
    assert.deepEqual([world.json('plan', 'lint', 'APP-001').score, world.cli('plan', 'lint').status], [100, 1]);
    const { status, stdout } = world.cli('plan', 'lint', 'APP-002');
    assert.equal(status, 1);
    assert.match(stdout, /APP-002: 53\/100\n.*plan.md:8: warning: .*\(vague\)\n.*\(missing-check\)\n.*\(cannot-fail\)/);
  });
});
