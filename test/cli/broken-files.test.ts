import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { planOf, World } from '../support/world';

const CONFLICT = '<<<<<<< HEAD\nstatus: ready\n=======\nstatus: blocked\n>>>>>>> other\n';

describe('a file that cannot be read', () => {
  let world: World;
  beforeEach(() => {
    world = new World();
    world.task('APP-001');
  });

  for (const [name, content, report] of [
    ['a merge conflict', `id: APP-002\ntitle: Two\n${CONFLICT}`, /bad\/\.task:3: .*merge conflict/],
    ['an unknown status', 'id: APP-002\nstatus: maybe\n', /bad\/\.task:2: Unknown status "maybe"/],
    ['no id', 'title: Two\n', /bad\/\.task:1: .*no id/],
    ['another encoding', Buffer.from('id: APP-002\ntitle: caf\xe9\n', 'latin1'), /bad\/\.task:1: .*not UTF-8/],
    ['too many bytes', `id: APP-002\nnotes: ${'x'.repeat(9_000_000)}\n`, /bad\/\.task:1: .*larger than 8 MB/],
  ] as const) {
    it(`with ${name} is reported by path and line, hides no other task, and is left alone`, () => {
      world.write('project/app/tasks/bad/.task', content);
      const before = world.files();
      const { status, stdout, stderr } = world.cli('task', 'list', '--json');
      assert.equal(status, 0);
      assert.deepEqual(
        JSON.parse(stdout).map((task) => task.id),
        ['APP-001'],
      );
      assert.match(stderr, report);
      world.refuses(report, 'task', 'update', 'bad', '--priority', 'P0', '--apply');
      assert.deepEqual(world.files(), before);
    });
  }

  it('is named, and not waited for, when it is a pipe or a device', () => {
    execFileSync('mkfifo', [world.path('project/app/tasks/app-001/plan.md')]);
    world.refuses(/plan\.md:1: .*a pipe or a device/, 'plan', 'read', 'APP-001');
    rmSync(world.path('project/app/tasks/app-001/.task'));
    symlinkSync('/dev/zero', world.path('project/app/tasks/app-001/.task'));
    assert.match(world.cli('task', 'list').stderr, /\.task:1: .*larger than 8 MB/);
  });

  it('is never made by an edit that would pass the size limit', () => {
    const findings = world.write('project/app/tasks/app-001/findings.md', 'x'.repeat(8 * 2 ** 20 - 3));
    world.refuses(/findings\.md:1: .*would grow larger/, 'memory', 'finding', 'More', '--id', 'APP-001', '--apply');
    assert.equal(world.read(findings).length, 8 * 2 ** 20 - 3);
  });

  it('does not pass for empty when it is a memory file', () => {
    world.write('project/app/tasks/app-001/findings.md', Buffer.from('\uFEFF- Learned', 'utf16le'));
    assert.match(world.ok('catch-up', 'APP-001'), /findings\.md:1: .*not UTF-8/);
  });

  it("does not restart a ledger's count when another program has rewritten its lines", () => {
    world.write('project/app/tasks/app-001/ledger-a.jsonl', '\uFEFF{"agent": "a", "tick" : 7}\r\n');
    assert.equal(world.json('memory', 'ledger', 'Next', '--worker', 'b', '--id', 'APP-001', '--apply').tick, 8);
  });

  it('is named when it is the journal of an interrupted change', () => {
    world.write(join(world.configHome, 'journal.json'), '');
    world.refuses(/journal\.json:1: .*damaged/, 'task', 'create', '--title', 'Two', '--apply');
  });

  it('keeps its id and its folder from a new task', () => {
    world.write('project/app/tasks/two/.task', `id: APP-002\n${CONFLICT}`);
    const created = world.json('task', 'create', '--title', 'Two', '--apply');
    assert.deepEqual([created.id, created.dir], ['APP-003', world.path('project/app/tasks/two-app-003')]);
  });

  it("still shows a project's tasks, and holds them", () => {
    world.ready('APP-002', planOf(['run: `true`']));
    world.write('project/app/.project', `name: app\n${CONFLICT}`);
    assert.equal(world.json('task', 'list').length, 2);
    world.refuses(/project is unreadable/, 'run');
    world.ok('role', 'strategist');
    world.refuses(/\.project:2: .*merge conflict/, 'project', 'update', 'app', '--goal', 'New', '--apply');
  });

  it('is never approved as a plan', () => {
    const dir = world.task('APP-002', {}, planOf(['run: `true`']) + CONFLICT);
    const before = world.read(`${dir}/plan.md`);
    world.refuses(/plan\.md:12: .*merge conflict/, 'plan', 'approve', 'APP-002', '--apply');
    assert.equal(world.read(`${dir}/plan.md`), before);
  });

  it('does not stop a run when it is STATE.json', () => {
    world.write('STATE.json', '{\n  "active_tasks": [\n');
    world.ready('APP-002', planOf(['run: `true`']));
    assert.match(world.cli('queue').stderr, /STATE\.json:3: This is not valid JSON/);
    world.ok('run');
    assert.equal(world.read('STATE.json'), '{\n  "active_tasks": [\n');
  });

  it("is left alone when it is another program's STATE.json", () => {
    world.write('STATE.json', '{"mode": "production"}');
    world.ready('APP-002', planOf(['run: `true`']));
    world.ok('run');
    assert.equal(world.read('STATE.json'), '{"mode": "production"}');
  });

  it('holds its project if it may be in progress', () => {
    world.write('project/app/tasks/bad/.task', `id: APP-009\n${CONFLICT.replace('ready', 'in_progress')}`);
    world.ready('APP-002', planOf(['run: `true`']));
    world.refuses(/APP-009 is in progress/, 'run');
  });

  it('stops what depends on it when it is the config', () => {
    world.ready('APP-002', planOf(['run: `true`']));
    world.write(join(world.configHome, 'settings.json'), '{\n  "caps": {\n    "run_dollars": 5\n  }\n}');
    world.refuses(/settings\.json:3: caps\.run_dollars/, 'run');
    world.write(join(world.configHome, 'settings.json'), '{"version": 2}');
    world.refuses(/later version/, 'agent', 'claude', '--apply');
  });

  it("is not ours when it is Eclipse's .project or Taskfile's .task folder", () => {
    const xml = '<?xml version="1.0"?>\n<projectDescription><name>java</name></projectDescription>\n';
    world.write('project/java/.project', xml);
    world.write('project/app/tasks/build/.task/checksum', 'abc');
    assert.equal(world.cli('task', 'list').stderr, '');
    assert.equal(world.json('project', 'read', 'java').status, 'unregistered');
    world.refuses(/already exists, and is left alone/, 'project', 'create', '--name', 'java', '--apply');
    assert.equal(world.read('project/java/.project'), xml);
  });

  it('is not written through when it links out of the root', () => {
    const outside = world.write(join(world.home, '.profile'), 'mine\n');
    const dir = world.ready('APP-002', planOf(['run: `true`']));
    world.write(`${dir}/checkpoints/snapshot.md`, '');
    symlinkSync(outside, world.path(`${dir}/checkpoints/iterations.log`));
    world.refuses(/is a link to/, 'run');
    assert.equal(world.read(outside), 'mine\n');
  });
});
