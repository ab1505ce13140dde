import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { planOf, World } from '../support/world';

const PLAN = planOf(['run: `true`']);

describe('tasks', () => {
  let world: World;
  const queue = () => world.json('queue').map((task) => task.id);
  beforeEach(() => {
    world = new World();
    world.project();
  });

  it('previews a write, and makes it with --apply', () => {
    const dir = world.task('APP-001');
    const before = world.files();
    assert.match(
      world.ok('task', 'update', 'APP-001', '--priority', 'p0'),
      /-priority: P1\n {2}\+priority: P0\nThis was a preview/,
    );
    assert.deepEqual(world.files(), before);
    world.ok('task', 'update', 'APP-001', '--priority', 'p0', '--apply');
    assert.deepEqual(world.files(), { ...before, [`${dir}/.task`]: before[`${dir}/.task`].replace('P1', 'P0') });
  });

  it('prints a list of any length as one JSON array', () => {
    for (const length of [0, 1, 50, 51, 101]) {
      for (let at = 1; at <= length; at++) world.write(`project/app/tasks/t${at}/.task`, `id: APP-${at}\n`);
      const printed = world.ok('task', 'list', '--json');
      assert.equal(JSON.parse(printed).length, length);
      assert.equal(printed, `${JSON.stringify(JSON.parse(printed), null, 2)}\n`);
    }
  });

  it('takes any ordinary title', () => {
    const titles = [
      'CI/CD',
      'C++',
      'C#',
      'Fix: login #12',
      '🎉',
      '修复登录',
      '"Quoted"',
      '../up',
      'null',
      '|',
      'x'.repeat(400),
    ];
    const created = titles.map((title) => world.json('task', 'create', '--title', title, '--apply'));
    assert.deepEqual(
      world.json('task', 'list').map((task) => task.title),
      titles,
    );
    assert.ok(created.every((task) => task.dir.startsWith(world.path('project/app/tasks/'))));
  });

  it('names the cause of bad input', () => {
    world.task('APP-001');
    world.refuses(/: title is required\.\nUsage: plan-manager task create /, 'task', 'create', '--apply');
    world.refuses(/title: It must be one line/, 'task', 'create', '--title', 'a\nstatus: completed', '--apply');
    world.refuses(
      /priority: It must be one of: P0, P1, P2, P3/,
      'task',
      'update',
      'APP-001',
      '--priority',
      'high',
      '--apply',
    );
    world.refuses(/deadline: It must be a date/, 'task', 'update', 'APP-001', '--deadline', '01/02/2027', '--apply');
    world.refuses(/no task "APP-404"/, 'task', 'read', 'APP-404');
    world.refuses(/cannot name a folder/, 'project', 'create', '--name', '../out', '--apply');
  });

  it('never sends an escape sequence from a file to the terminal', () => {
    world.task('APP-001', { title: 'a\x1b[2Kb' }, planOf(['run: `rm -r x \x1b[2K\x1b[1Gtrue`']));
    const shown = world.ok('task', 'list') + world.ok('plan', 'approve', 'APP-001');
    assert.ok(!shown.includes('\x1b'));
    assert.match(shown, /rm -r x \\u001b/);
  });

  it('issues ids that are new to the root, whatever was deleted', () => {
    const create = (project: string) =>
      world.json('task', 'create', '--project', project, '--title', 'Work', '--apply');
    world.project('planet');
    world.project('platform');
    assert.deepEqual([create('planet').id, create('platform').id], ['PLA-001', 'PLA-002']);
    rmSync(world.path('project/platform/tasks'), { recursive: true });
    assert.equal(create('platform').id, 'PLA-003');
    world.task('APP-007');
    world.ok('task', 'delete', 'APP-007', '--apply');
    assert.equal(create('app').id, 'APP-008');
  });

  it('reports a clash of ids, and never guesses', () => {
    world.task('APP-001');
    world.task('APP-001', { project: 'web' });
    assert.match(world.cli('task', 'list').stderr, /2 tasks have the id APP-001/);
    world.refuses(/could mean any of: app\/APP-001.*web\/APP-001/, 'task', 'read', 'APP-001');
    assert.equal(world.json('task', 'read', 'web/app-001').project, 'web');
  });

  it('finds a task by its id among large, empty and unusable files', () => {
    const write = (name: string, text: string) => world.write(`project/app/tasks/${name}/.task`, text);
    for (let at = 10; at < 22; at++) write(`t${at}`, `notes: ${'中'.repeat(40_000)}\nid: APP-${at}`);
    write('t13-digit', '5: x\nid: APP-135\n');
    write('t15-empty', '');
    write('t17-huge', 'x'.repeat(9_000_000));
    world.write('project/app/tasks/t19-none/plan.md', '');
    for (let at = 10; at < 22; at++)
      assert.equal(world.json('task', 'read', `app-${at}`).dir, world.path(`project/app/tasks/t${at}`));
    write('twin', 'id: APP-10\n');
    world.refuses(/could mean any of/, 'task', 'read', 'APP-10');
  });

  it('orders the queue by priority, order, created and project', () => {
    const tasks = {
      'AAA-5': { project: 'a', priority: 'P2', order: 1 },
      'AAA-4': { project: 'a' },
      'BBB-3': { project: 'b', order: 10, created: '2027-01-02' },
      'AAA-3': { project: 'a', order: 10, created: '2027-01-02' },
      'BBB-2': { project: 'b', order: 10, created: '2027/1/1' },
      'BBB-1': { project: 'b', order: 9 },
      'BBB-0': { project: 'b', priority: 'P0', order: 99 },
    };
    for (const [id, fields] of Object.entries(tasks))
      world.task(id, { status: 'ready', ...fields }, PLAN.replace('review', 'approved'));
    assert.deepEqual(queue(), Object.keys(tasks).reverse());
  });

  it('holds a task for its dependencies in any project, and refuses a cycle with its path', () => {
    world.ready('APP-001', PLAN, { depends_on_cross: '[WEB-001]' });
    world.ready('APP-002', PLAN);
    world.ready('WEB-001', PLAN, { project: 'web' });
    world.ok('task', 'deps', 'APP-002', '--add', 'app-001', '--apply');
    assert.deepEqual(queue(), ['WEB-001']);
    assert.deepEqual(world.json('task', 'read', 'APP-001').holds, ['It depends on WEB-001, which is ready.']);
    world.refuses(
      /cycle: WEB-001 → APP-002 → APP-001 → WEB-001/,
      'task',
      'deps',
      'WEB-001',
      '--add',
      'APP-002',
      '--apply',
    );
    world.refuses(/needed by APP-001/, 'task', 'delete', 'WEB-001', '--apply');
    world.ok('run');
    assert.deepEqual(queue(), ['APP-001']);
    world.ok('task', 'deps', 'APP-002', '--remove', 'APP-001', '--apply');
    assert.deepEqual(queue(), ['APP-001', 'APP-002']);
  });

  it("takes an archived project's tasks out of the queue", () => {
    world.ready('APP-001', PLAN);
    world.refuses(/Switch to strategist/, 'project', 'archive', 'app', '--apply');
    world.ok('role', 'strategist');
    world.ok('project', 'archive', '--name', 'app', '--apply');
    assert.deepEqual(queue(), []);
  });

  describe('lifecycle', () => {
    const to = (status: string, ...more: string[]) => [
      'task',
      'update',
      'APP-001',
      '--status',
      status,
      ...more,
      '--apply',
    ];

    it('cannot be skipped by setting a status', () => {
      const dir = world.task('APP-001');
      world.ok('role', 'executor');
      world.refuses(/no plan yet/, ...to('planned'));
      world.refuses(/no plan yet/, ...to('in_progress'));
      world.write(`${dir}/plan.md`, PLAN);
      world.ok(...to('planned'));
      world.refuses(/not approved/, ...to('ready'));
      world.refuses(/only from: in progress/, ...to('completed', '--force'));
      world.refuses(/Give a reason/, ...to('blocked'));
      world.ok('plan', 'approve', 'APP-001', '--apply');
      world.ok(...to('In Progress'));
      world.edit(`${dir}/plan.md`, '[ ]', '[x]');
      world.refuses(/Not passed yet: Step 1/, ...to('completed'));
      assert.equal(world.statusOf('APP-001'), 'in_progress');
    });

    it('shows a forced completion as unchecked, and lets no agent force', () => {
      world.ready('APP-001', PLAN);
      world.ok('task', 'start', 'APP-001', '--apply');
      world.env.PLAN_MANAGER_TASK_DIR = world.root;
      world.refuses(/Only a person/, 'task', 'complete', 'APP-001', '--force', '--apply');
      delete world.env.PLAN_MANAGER_TASK_DIR;
      world.ok('task', 'complete', 'APP-001', '--force', '--apply');
      assert.equal(world.json('task', 'read', 'APP-001').headline, 'completed, unchecked');
    });

    it('reopens to ready only while the approval holds', () => {
      const dir = world.ready('APP-001', PLAN);
      world.ok('task', 'block', 'APP-001', '--reason', 'No key', '--apply');
      assert.deepEqual(world.json('task', 'read', 'APP-001').holds, ['No key']);
      assert.equal(world.json('task', 'reopen', 'APP-001', '--apply').status, 'ready');
      world.ok('task', 'cancel', 'APP-001', '--reason', 'Later', '--apply');
      world.edit(`${dir}/plan.md`, 'true', 'false');
      world.refuses(/reopens as planned/, ...to('ready'));
      assert.equal(world.json('task', 'reopen', 'APP-001', '--apply').status, 'planned');
    });
  });

  describe('approval', () => {
    it('shows the commands and paths, and is of the digest that was seen', () => {
      const dir = world.task('APP-001', {}, planOf(['run: `make` (write-exception: dist/**) -> verify: `make test`']));
      assert.match(
        world.ok('plan', 'approve', 'APP-001'),
        /make {2}\(Step 1\)\n {2}make test {2}\(Step 1, check\)[^]*dist\/\*\* {2}\(Step 1\)/,
      );
      const { digest } = world.json('plan', 'read', 'APP-001');
      world.edit(`${dir}/plan.md`, 'make test', 'make clean');
      world.refuses(/changed after you saw it/, 'plan', 'approve', 'APP-001', '--digest', digest, '--apply');
    });

    it('is refused to the unfilled template, which only the strategist can start', () => {
      world.task('APP-001');
      world.ok('role', 'executor');
      world.refuses(/Switch to strategist/, 'plan', 'draft', 'APP-001', '--apply');
      world.ok('role', 'strategist');
      assert.equal(world.json('plan', 'draft', 'APP-001', '--apply').status, 'planned');
      world.refuses(/plan\.md:9: Criterion 1 has no text yet/, 'plan', 'approve', 'APP-001', '--apply');
      world.refuses(/already exists/, 'plan', 'draft', 'APP-001', '--apply');
    });

    it('keeps the passes of the steps that a revision leaves as they were', () => {
      const dir = world.ready('APP-001', planOf(['run: `true`', 'run: `false`']));
      world.refuses(/blocked/, 'run');
      world.edit(`${dir}/plan.md`, '1. [x]', '1. [ ] run: `echo new`\n2. [x]');
      world.ok('plan', 'approve', 'APP-001', '--apply');
      assert.deepEqual(
        world.json('plan', 'read', 'APP-001').steps.map((step) => step.state),
        ['open', 'passed', 'open'],
      );
    });
  });
});
