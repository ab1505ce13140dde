import assert from 'node:assert/strict';
import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { planOf, World } from '../support/world';

const PLAN = planOf(['run: `true`']);

describe('management', () => {
  let world: World;
  const ids = (...args: string[]) => world.json(...args).map((task) => task.id);
  beforeEach(() => {
    world = new World();
    world.project();
  });

  it('adopts a folder with one new file, a goal from its README and its id prefix', () => {
    world.write(
      'project/viewer/README.md',
      '# Viewer\n[![ci](a.svg)](b)\n\nA **fast** [image](c) viewer,\nfor v1.2. It is small.\n',
    );
    assert.equal(world.json('project', 'read', 'viewer').status, 'unregistered');
    assert.match(
      world.ok('project', 'create', 'viewer', '--apply'),
      /Adopt the folder viewer as a project\nIts task ids start with VIE-/,
    );
    assert.equal(world.json('project', 'read', 'viewer').goal, 'A fast image viewer, for v1.2.');
    assert.deepEqual(Object.keys(world.files(world.path('project/viewer'))).sort(), ['.project', 'README.md']);
  });

  it('edits every field, and marks what is overdue', () => {
    world.task('APP-001');
    const fields = {
      title: 'CI/CD',
      priority: 'P3',
      order: 7,
      deadline: '2020-01-31',
      created: '2019-05-06',
      description: 'a\n\nb',
      notes: 'c',
      max_iterations: 4,
      plan_file: 'other.md',
    };
    world.ok(
      'task',
      'update',
      'APP-001',
      ...Object.entries(fields).map(([key, value]) => `--${key.replace('_', '-')}=${value}`),
      '--apply',
    );
    const task = world.json('task', 'read', 'APP-001');
    assert.deepEqual(task, { ...task, ...fields, overdue: true, holds: ['It has no plan yet.'] });
    assert.match(world.ok('task', 'list'), /pending, overdue/);
  });

  it('reorders a task by changing as few others as it can, and moves one between projects', () => {
    for (const [id, order] of [
      ['APP-001', 1],
      ['APP-002', 2],
      ['APP-003', 10],
      ['APP-004', 11],
    ] as const)
      world.task(id, { order });
    world.task('APP-005', { priority: 'P3' });
    assert.equal(world.json('task', 'reorder', 'APP-004', '--after', 'APP-002').changes.length, 1);
    assert.match(world.ok('task', 'reorder', 'APP-005', '--before', 'APP-002', '--apply'), /from P3 to P1/);
    assert.deepEqual(ids('task', 'list'), ['APP-001', 'APP-005', 'APP-002', 'APP-003', 'APP-004']);
    world.project('web');
    world.ok('task', 'move', 'APP-001', '--project', 'web', '--apply');
    assert.deepEqual(ids('task', 'list', '--project', 'web'), ['APP-001']);
  });

  it('changes one key of the config, checks it, and keeps the rest', () => {
    const file = world.write(join(world.configHome, 'config.json'), '{\n  "mine": 1\n}\n');
    world.ok('config', 'set', 'parallelism', '3', '--apply');
    world.ok('config', 'set', 'overnight', 'on', '--apply');
    world.refuses(/parallelism/, 'config', 'set', 'parallelism', 'many', '--apply');
    assert.deepEqual(JSON.parse(world.read(file)), { mine: 1, parallelism: 3, overnight: true });
    assert.match(world.ok('config'), /\| parallelism \| 3 \|/);
  });

  describe('on the way to executor, a task left unfinished', () => {
    beforeEach(() => {
      world.ready('APP-001', PLAN);
      world.ok('task', 'start', 'APP-001', '--apply');
      world.ok('role', 'strategist');
      assert.match(
        world.read('project/app/tasks/app-001/checkpoints/snapshot.md'),
        /Last action: role-switch-checkpoint/,
      );
    });

    for (const [fate, headline] of [
      ['resume', 'completed'],
      ['pause', 'paused'],
      ['cancel', 'cancelled'],
    ]) {
      it(`is ${headline} on ${fate}`, () => {
        world.ok('role', 'executor', '--orphans', fate);
        assert.equal(world.json('task', 'read', 'APP-001').headline, headline);
      });
    }
  });

  describe('trash', () => {
    it('keeps a task in the original layout, and restores it as it was', () => {
      world.task('APP-001', {}, PLAN);
      const before = world.files();
      world.ok('task', 'delete', 'APP-001', '--apply');
      assert.match(readdirSync(world.path('project/app/tasks/.trash')).join(), /^app-001-\d{14}$/);
      assert.deepEqual([ids('task', 'list'), ids('trash', 'list')], [[], ['APP-001']]);
      assert.deepEqual(world.json('trash', 'show', 'APP-001').files, ['.task', 'plan.md']);
      world.ok('trash', 'restore', 'APP-001', '--apply');
      assert.deepEqual(world.files(), before);
    });

    it('restores nothing over what is there', () => {
      world.ok('project', 'delete', 'app', '--apply');
      assert.match(readdirSync(world.path('.plan-manager/trash/projects')).join(), /^app-\d{14}$/);
      world.project();
      world.refuses(/already exists/, 'trash', 'restore', 'app', '--apply');
    });

    it('purges only by force, and never gives the id out again', () => {
      world.task('APP-041');
      world.task('APP-042');
      world.ok('task', 'delete', 'APP-042', '--apply');
      world.refuses(/cannot be undone/, 'trash', 'purge', 'APP-042', '--apply');
      world.ok('project', 'delete', 'app', '--force', '--apply');
      world.ok('trash', 'empty', '--force', '--apply');
      assert.deepEqual(ids('trash', 'list'), []);
      world.project();
      assert.equal(world.json('task', 'create', 'New', '--apply').id, 'APP-043');
    });

    it("purges a linked project's link, not its files, and brings back a repository's registration", () => {
      const repo = join(world.dir, 'repo');
      world.write(join(repo, '.project'), 'name: repo\n');
      symlinkSync(repo, world.path('project/linked'));
      world.ok('project', 'delete', 'linked', '--apply');
      world.ok('trash', 'purge', 'linked', '--force', '--apply');
      world.ok('project', 'delete', 'repo', '--apply', '--root', repo);
      world.ok('trash', 'restore', 'repo', '--apply', '--root', repo);
      assert.equal(world.read(join(repo, '.project')), 'name: repo\n');
    });
  });

  describe('doctor', () => {
    it('finds nothing in a sound root, and says how the agent and the sandbox stand', () => {
      world.ready('APP-001', PLAN);
      assert.match(
        world.ok('doctor'),
        /Agent: No agent is chosen.*\nSandbox: .+\nWorktrees: None\.\nNo problem was found/,
      );
    });

    it('finds each kind of problem', () => {
      world.write('project/app/tasks/bad/.task', 'status: maybe\nid: APP-000\n');
      world.task('APP-001', { depends_on: '[APP-404]' });
      world.task('APP-002', { depends_on: '[APP-003]' });
      world.task('APP-003', { depends_on: '[APP-002]' });
      world.task('APP-004', { status: 'ready' }, PLAN);
      world.task('APP-005', { status: 'in_progress' }, PLAN.replace('review', 'executing'));
      world.task('APP-001', { project: 'web' });
      world.settings({ agent: 'gemini' });
      const { status, stdout } = world.cli('doctor', '--json');
      assert.equal(status, 1);
      const { problems } = JSON.parse(stdout);
      assert.deepEqual(
        problems.map((problem) => problem.kind),
        ['file', 'duplicate-id', 'duplicate-id', 'dependency', 'cycle', 'status', 'orphan', 'agent'],
      );
      assert.match(problems[4].message, /APP-002 → APP-003 → APP-002/);
    });

    it('renumbers the younger twin, with the references that mean it and its approval', () => {
      world.task('APP-001', { created: '2026-01-01' });
      world.task('APP-002', { depends_on: '[APP-001]' });
      world.task('APP-003', { depends_on: '[apple/APP-001]' });
      const dir = world.task(
        'APP-001',
        { project: 'apple', created: '2026-02-02' },
        PLAN.replace('\n', '\nTask: APP-001 | Project: apple\n'),
      );
      world.task('APP-009', { project: 'apple', depends_on: '[APP-001]' });
      world.ok('plan', 'approve', 'apple/APP-001', '--apply');
      world.ok('doctor', 'renumber', '--apply');
      assert.deepEqual(
        ['APP-002', 'APP-003', 'APP-009'].map((id) => world.json('task', 'read', id).depends_on),
        [['APP-001'], ['APP-010'], ['APP-010']],
      );
      assert.match(world.read(`${dir}/plan.md`), /^Task: APP-010 \|/m);
      assert.equal(world.json('plan', 'read', 'APP-010').approved, true);
      world.ok('doctor');
    });
  });

  it('searches tasks, plans and findings, in Chinese too, with titles first', () => {
    world.task('APP-001', {}, planOf(['修复登录页面的跳转']));
    world.write(`${world.task('APP-002')}/findings.md`, 'Notes\nThe ＬＯＧＩＮ page needs a token.\n');
    world.task('APP-003', { title: 'Login 登录' });
    assert.deepEqual(
      [ids('search', '登录'), ids('search', 'login'), ids('search', 'token LOGIN'), ids('search', 'priority')],
      [['APP-003', 'APP-001'], ['APP-003', 'APP-002'], ['APP-002'], []],
    );
    assert.match(world.ok('search', 'token'), /app-002\/findings.md:2: The/);
  });
});
