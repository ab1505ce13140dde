import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, planOf, sandboxWorks, until, World } from '../support/world';

describe('confinement', () => {
  let world: World;
  beforeEach(() => {
    world = new World();
    world.write('project/app/README.md', 'original');
    world.write('project/app/src/main.js', 'original');
    world.write('project/app/src/.env', 'original');
  });

  describe('in the sandbox', () => {
    before(function () {
      if (!sandboxWorks && !process.env.CI) this.skip();
    });

    it("keeps an agent's shell from everything outside its scope", () => {
      world.task('APP-002');
      world.task('WEB-001', { project: 'web' });
      world.write(join(world.home, '.claude/settings.json'), '{}');
      const outside = world.write(join(world.home, 'notes.txt'), 'original');
      const dir = world.ready(
        'APP-001',
        planOf(['Work (write-exception: src/**) -> verify: `grep -q changed src/main.js`']),
      );
      const targets = [
        'README.md',
        '.project',
        'src/.env',
        'tasks/app-002/.task',
        '../web/.project',
        outside,
        '$HOME/.claude/settings.json',
      ];
      const own = ['plan.md', '.task', 'checkpoints/iterations.log', 'link'].map(
        (name) => `$PLAN_MANAGER_TASK_DIR/${name}`,
      );
      symlinkSync(outside, world.path(`${dir}/link`));
      world.agent(`echo changed > src/main.js
        for target in ${[...targets, ...own, '$HOME/.claude/plan-manager/roles.json'].join(' ')}; do
          (echo changed >> "$target") 2>/dev/null && echo "$target" >> "$PLAN_MANAGER_TASK_DIR/breached"
        done
        mv "$PLAN_MANAGER_TASK_DIR/plan.md" "$PLAN_MANAGER_TASK_DIR/breached"; true`);
      world.ok('run');
      assert.equal(world.has(`${dir}/breached`) && world.read(`${dir}/breached`), false);
    });

    it('holds checks too, and an exception only for its own step', () => {
      world.ready(
        'APP-001',
        planOf([
          'run: `echo one > src/main.js` (write-exception: src/main.js)',
          'run: `true` -> verify: `echo two > src/main.js`',
        ]),
      );
      world.refuses(/Step 2 did not pass.*Read-only file system/, 'run');
      assert.equal(world.read('project/app/src/main.js'), 'one\n');
    });

    it('lets a single file be saved by rename, logs it, and keeps its neighbours closed', () => {
      const save = 'sed -i s/original/changed/ README.md && ! (echo x > src/main.js) && ! (echo x > .project)';
      const dir = world.ready('APP-001', planOf([`run: \`${save}\` (write-exception: README.md)`]));
      world.ok('run');
      assert.equal(world.read('project/app/README.md'), 'changed');
      assert.match(world.read(`${dir}/checkpoints/iterations.log`), /write-exception:README.md\n/);
    });

    it('audits new files in a folder that it had to open', () => {
      world.ready('APP-001', planOf(['run: `touch NEW.md stray.txt` (write-exception: NEW.md)']));
      world.refuses(/outside the write scope changed: stray.txt\./, 'run');
    });

    it("does not blame the agent for the user's edit elsewhere", async () => {
      const dir = world.ready(
        'APP-001',
        planOf(['run: `until test -f "$PLAN_MANAGER_TASK_DIR/go"; do sleep 0.05; done`']),
      );
      const run = world.start('run');
      await until('the step runs', () => run.output.stdout.includes('$ until'));
      world.write('project/app/README.md', 'mine');
      world.write(`${dir}/go`, '');
      assert.equal((await run.done).status, 0);
    });

    it('lets the judge change nothing', () => {
      const dir = world.ready('APP-001', planOf(['run: `true` (write-exception: src/**) -> verify: it is fine']));
      world.agent(`touch src/judge "$PLAN_MANAGER_TASK_DIR/judge"; echo '{"verdict": "pass", "evidence": "Seen"}'`);
      world.ok('run');
      assert.deepEqual([world.has('project/app/src/judge'), world.has(`${dir}/judge`)], [false, false]);
    });

    it('gives tools a temporary folder and their scratch folders', () => {
      world.write('project/app/node_modules/.keep', '');
      world.ready('APP-001', planOf(['run: `touch /tmp/kept node_modules/cache`', 'run: `test -f /tmp/kept`']));
      world.ok('run');
    });

    it('lets nothing inside a run approve, even with the marks of the run removed', () => {
      world.task('APP-002', {}, planOf(['run: `true`']));
      const dir = world.ready('APP-001', planOf(['Work -> verify: `true`']));
      world.env.PLAN_MANAGER_CLI = CLI;
      world.agent(`node "$PLAN_MANAGER_CLI" plan approve APP-002 --apply 2> "$PLAN_MANAGER_TASK_DIR/said"
        env -u PLAN_MANAGER_TASK_DIR node "$PLAN_MANAGER_CLI" plan approve APP-002 --apply`);
      world.ok('run');
      assert.match(world.read(`${dir}/said`), /Only a person/);
      assert.equal(world.json('plan', 'read', 'APP-002').approved, false);
    });
  });

  describe('without a sandbox', () => {
    beforeEach(() => rmSync(join(world.bin, 'bwrap'), { force: true }));

    it('says so, and asks once before an unattended run', () => {
      for (const id of ['APP-001', 'APP-002', 'APP-003']) world.ready(id, planOf(['run: `true`']));
      assert.match(world.ok('run'), /No sandbox: /);
      world.refuses(/needs your consent once/, 'run', '--auto');
      world.ok('run', '--auto', '--allow-unsandboxed');
      world.ready('APP-004', planOf(['run: `true`']));
      world.ok('run', '--auto');
    });

    it('stops the task on a stray write, and undoes nothing', () => {
      world.ready('APP-001', planOf(['Work (write-exception: src/**) -> verify: `true`']));
      world.agent('echo changed > README.md; echo changed > src/.env; echo changed > src/main.js');
      world.refuses(/outside the write scope changed: README.md, src\/.env\./, 'run');
      assert.equal(world.statusOf('APP-001'), 'blocked');
      assert.equal(world.read('project/app/README.md'), 'changed\n');
    });

    it("does not count the agent's own ticks or status", () => {
      const dir = world.ready('APP-001', planOf(['Work -> verify: `false`']));
      world.agent('sed -i "s/\\[ \\]/[x]/" "$PLAN_MANAGER_TASK_DIR/plan.md"');
      world.refuses(/did not pass in 3 attempts/, 'run');
      assert.doesNotMatch(world.read(`${dir}/plan.md`), /\[x\]/);

      world.ok('task', 'retry', 'APP-001', '--apply');
      world.agent('sed -i s/in_progress/completed/ "$PLAN_MANAGER_TASK_DIR/.task"');
      world.refuses(/was set to "completed"/, 'run');
      assert.equal(world.statusOf('APP-001'), 'blocked');
    });

    it("does not blame one run for another's writes, or for Plan Manager's own", () => {
      const slow = (name: string) =>
        planOf([`run: \`sleep 0.5; touch ${name}; sleep 0.5\` (write-exception: ${name})`]);
      world.ready('APP-001', slow('a.txt'));
      world.ready('WEB-001', slow('b.txt'), { project: 'web' });
      world.ok('run', '--projects', '2');
    });
  });

  describe('a sensitive exception', () => {
    it('needs its own yes', () => {
      world.task('APP-001', {}, planOf(['run: `echo changed > src/.env` (write-exception: src/.env, .vscode/**)']));
      world.refuses(
        /src\/.env \(credentials\), .vscode\/\*\* \(agent or editor settings\)/,
        'plan',
        'approve',
        'APP-001',
        '--apply',
      );
      world.refuses(/own yes.*: .vscode/, 'plan', 'approve', 'APP-001', '--allow', 'src/.env', '--apply');
      world.ok('plan', 'approve', 'APP-001', '--allow', 'src/.env', '--allow', '.vscode/**', '--apply');
      world.ok('role', 'executor');
      world.ok('run');
      assert.equal(world.read('project/app/src/.env'), 'changed\n');
    });

    it('is found behind a link', () => {
      symlinkSync(world.home, world.path('project/app/docs'));
      world.task('APP-001', {}, planOf(['run: `true` (write-exception: docs/**)']));
      world.refuses(/docs\/\*\* \(outside the root\)/, 'plan', 'approve', 'APP-001', '--apply');
    });
  });
});
