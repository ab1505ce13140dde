import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, planOf, World } from '../support/world';

describe('roots', () => {
  let world: World;
  const rootFrom = (cwd: string) => JSON.parse(world.exec('node', [CLI, 'role', '--json'], cwd).stdout).root;
  beforeEach(() => (world = new World()));

  it('sets up an empty folder for several projects', () => {
    world.refuses(/No root here/, 'task', 'list');
    world.ok('init');
    assert.deepEqual(readdirSync(world.root), [], 'a preview writes nothing');
    assert.equal(world.json('init', '--apply').kind, 'management');
    world.ok('project', 'create', '--name', 'My App', '--goal', 'Ship it', '--apply');
    const task = world.json('task', 'create', '--project', 'my-app', '--title', 'First', '--apply');
    assert.deepEqual([task.id, task.dir], ['MYA-001', world.path('project/My App/tasks/first')]);
    assert.equal(rootFrom(task.dir), world.root);
    assert.match(world.ok('init', '--apply'), /Set up/);
    assert.deepEqual(JSON.parse(world.read(join(world.configHome, 'settings.json'))).roots, [world.root]);
  });

  it('makes a repository its own project, runs in it, and only unregisters it on delete', () => {
    world.write('src/main.js', 'code');
    world.write('project/build.sbt', 'code');
    world.commitAll();
    world.ok('init', '--apply');
    assert.equal(world.git('.', 'status', '--porcelain'), '?? .project\n');
    assert.equal(rootFrom(world.path('src')), world.root);

    const { id, dir } = world.json('task', 'create', '--title', 'Edit', '--apply');
    world.write(join(dir, 'plan.md'), planOf(['run: `echo new > project/build.sbt` (write-exception: project/**)']));
    world.ok('plan', 'approve', id, '--apply');
    world.ok('role', 'executor');
    world.ok('run');

    world.ok('role', 'strategist');
    world.refuses(/still has tasks/, 'project', 'delete', 'root', '--apply');
    world.ok('project', 'delete', 'root', '--force', '--apply');
    assert.deepEqual(
      ['.project', 'src/main.js', 'tasks/edit/.task'].map((name) => world.has(name)),
      [false, true, true],
    );
  });

  it('follows a linked project, with one approval for both ways to it', () => {
    const repo = join(world.dir, 'repo');
    world.write(join(repo, '.project'), 'name: repo\n');
    world.write(join(repo, 'tasks/one/.task'), 'id: REP-001\ntitle: One\nstatus: planned\n');
    world.write(join(repo, 'tasks/one/plan.md'), planOf(['run: `touch made` (write-exception: made)']));
    mkdirSync(world.path('project'));
    symlinkSync(repo, world.path('project/linked'));

    world.ok('plan', 'approve', 'REP-001', '--apply', '--root', repo);
    assert.deepEqual(
      world.json('queue').map((task) => [task.project, task.approved]),
      [['linked', true]],
    );
    world.ok('role', 'executor');
    world.ok('run');
    assert.ok(world.has(join(repo, 'made')));

    world.ok('role', 'strategist');
    world.ok('project', 'delete', 'linked', '--force', '--apply');
    assert.deepEqual([world.has('project/linked'), world.has(join(repo, '.project'))], [false, true]);
  });

  it("falls back on the config's root, but never from an explicit choice", () => {
    world.project();
    world.write(join(world.configHome, 'config.json'), JSON.stringify({ root: world.root }));
    assert.equal(rootFrom(world.bin), world.root);
    world.refuses(/does not exist/, 'queue', '--root', join(world.dir, 'missing'));
    world.refuses(/is not set up/, 'queue', '--root', world.bin);
  });

  it("keeps a role for each root, and the config's own in the config", () => {
    const other = join(world.dir, 'other');
    world.project();
    world.write(join(other, '.project'), 'name: other\n');
    const config = `{\n    "root": ${JSON.stringify(world.root)},\n    "role": "strategist",\n    "mine": [1,2]\n}\n`;
    world.write(join(world.configHome, 'config.json'), config);
    world.ok('role', 'executor');
    assert.equal(world.read(join(world.configHome, 'config.json')), config.replace('strategist', 'executor'));
    assert.equal(world.json('role', '--root', other).role, 'executor');
    world.ok('role', 'strategist', '--root', other);
    assert.deepEqual([world.json('role').role, world.json('role', '--root', other).role], ['executor', 'strategist']);
  });

  it('creates no file by reading', () => {
    world.task('APP-001', {}, planOf(['run: `true`']));
    const before = readdirSync(world.dir, { recursive: true });
    for (const args of [
      ['task', 'list'],
      ['queue'],
      ['plan', 'read', 'APP-001'],
      ['role'],
      ['plan', 'approve', 'APP-001'],
    ])
      world.ok(...args);
    assert.deepEqual(readdirSync(world.dir, { recursive: true }), before);
  });

  it('keeps its config where PLAN_MANAGER_HOME says', () => {
    world.project();
    world.env.PLAN_MANAGER_HOME = join(world.dir, 'elsewhere');
    world.ok('role', 'executor');
    assert.deepEqual([world.has(join(world.dir, 'elsewhere/roles.json')), world.has(world.configHome)], [true, false]);
  });
});
