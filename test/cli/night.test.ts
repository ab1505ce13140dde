import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { planOf, sandboxWorks, until, World } from '../support/world';

const WORK = planOf(['Work -> verify: `true`']);

describe('a run left alone', () => {
  let world: World;
  const task = () => world.json('task', 'read', 'APP-001');
  const log = () => world.read('project/app/tasks/app-001/checkpoints/iterations.log');
  const killedWhen = async (file: string, ...args: string[]) => {
    const run = world.start('run', ...args);
    await until(`${file} appears`, () => world.has(`project/app/${file}`));
    run.child.kill('SIGKILL');
    await run.done;
  };

  beforeEach(() => {
    world = new World();
    world.settings({ allow_unsandboxed: true, backoff_seconds: 0.1 });
  });

  describe('on a limit', () => {
    const limitedOnce = (message: string) =>
      `cd "$PLAN_MANAGER_TASK_DIR"; echo x >> turns; [ $(wc -l < turns) -gt 4 ] || { echo "${message}"; exit 1; }`;

    it('backs off, using no attempt and no iteration', () => {
      world.ready('APP-001', WORK);
      world.agent(limitedOnce('Error: usage limit reached'));
      assert.equal(world.ok('run').match(/Waiting until/g)?.length, 4);
      assert.match(log(), /^\S+ iter:1 step:1\/1 action:agent result:OK/);
    });

    it('keeps its waiting time through a crash', async () => {
      const dir = world.ready('APP-001', WORK);
      world.agent(limitedOnce('Rate limit. Try again in 2 hours'));
      for (const command of ['run', 'resume']) {
        const run = world.start(command);
        await until('it waits', () => run.output.stdout.includes('Waiting until'));
        assert.ok(Math.abs(task().run.waitingUntil - Date.now() - 7_200_000) < 60_000);
        run.child.kill('SIGKILL');
        await run.done;
      }
      assert.equal(world.read(`${dir}/turns`), 'x\n');
    });

    it('stops at once if the limit outlasts the run', () => {
      world.ready('APP-001', WORK);
      world.agent(limitedOnce('Weekly limit. Try again in 3 days'));
      world.refuses(/paused\. The agent is limited until .* after this run must end/, 'run');
    });

    it('goes on with the fallback agent', () => {
      world.ready('APP-001', WORK);
      world.agent(limitedOnce('Rate limit. Try again in 2 hours'));
      world.settings({ fallback_agent: { protocol: 'command', command: ['true'] } });
      assert.match(world.ok('run'), /Going on with the agent true/);
    });

    it('is not fooled by a turn that only talks about one, nor by one that fails and does nothing', () => {
      world.ready('APP-001', WORK);
      world.agent('echo "I handled the usage limit: error 429, try again in 2 hours"');
      assert.doesNotMatch(world.ok('run'), /Waiting/);
      world.ready('APP-002', WORK);
      world.agent('echo "Invalid API key. Please run /login"; exit 1');
      world.refuses(/APP-002 is paused\. The agent needs you to log in/, 'run');
      world.agent('exit 3');
      world.refuses(/APP-002 is blocked.*exit code 3/, 'run');
    });
  });

  it('ends at the time that it was given', () => {
    world.ready('APP-001', WORK);
    world.agent('true');
    world.refuses(/--until|until: It must be a time/, 'run', '--until', '25:00');
    const soon = new Date(Date.now() + 3_600_000).toISOString().slice(11, 16);
    world.env.TZ = 'UTC';
    assert.match(world.ok('preflight', '--until', soon), new RegExp(`Ends by \\S+ ${soon},`));
    world.agent('echo "Usage limit. Try again in 2 hours"; exit 1');
    world.refuses(/after this run must end/, 'run', '--until', soon);
  });

  describe('after a crash', () => {
    it('asks before it runs an interrupted command again', async () => {
      const dir = world.ready('APP-001', planOf(['run: `cd tasks/app-001; echo x >> runs; test -f go || sleep 600`']));
      await killedWhen('tasks/app-001/runs');
      world.write(`${dir}/go`, '');
      world.refuses(/This command was interrupted/, 'resume');
      assert.equal(world.read(`${dir}/runs`), 'x\n');
      world.ok('answer', 'APP-001', '--apply');
      world.ok('resume');
      assert.equal(world.read(`${dir}/runs`), 'x\nx\n');
    });

    it('audits what the dead run wrote', async () => {
      world.ready('APP-001', planOf(['Work (write-exception: NEW.md) -> verify: `true`']));
      world.agent('touch NEW.md stray; sleep 600');
      await killedWhen('stray');
      world.agent('true');
      world.refuses(/outside the write scope changed: stray\./, 'resume');
      assert.deepEqual(
        world.json('review', 'APP-001').files.map((file) => [file.name, file.stray]),
        [
          ['NEW.md', false],
          ['stray', true],
        ],
      );
    });

    it('records its edits when the task is cancelled, and leaves alone what the user did later', async () => {
      world.settings({ sandbox: 'off' });
      world.ready('APP-001', planOf(['Work (write-exception: src/**) -> verify: `true`']));
      world.agent('mkdir src; touch src/half; sleep 600');
      await killedWhen('src/half');
      await sleep(3_500);
      world.write('project/app/src/mine', '');
      world.ok('task', 'cancel', 'APP-001', '--reason', 'Enough', '--apply');
      world.ok('review', 'discard', 'APP-001', '--apply');
      assert.deepEqual(
        ['half', 'mine'].map((name) => world.has(`project/app/src/${name}`)),
        [false, true],
      );
    });

    it('goes on by the plan when there is no checkpoint, and blocks when there is no plan either', async () => {
      const dir = world.ready('APP-001', planOf(['run: `true`', 'Two -> verify: `true`']));
      world.agent('touch "$PLAN_MANAGER_TASK_DIR/began"; sleep 600');
      await killedWhen('tasks/app-001/began');
      rmSync(world.path(`${dir}/checkpoints`), { recursive: true });
      world.agent('true');
      assert.doesNotMatch(world.ok('resume'), /Step 1/);

      world.task('APP-002', { status: 'in_progress' });
      world.refuses(/APP-002 is blocked\. session-ended-no-plan/, 'resume');
    });
  });

  describe('preflight', () => {
    it('names the caps, approvals, layers, dirty files and failing tests, and changes nothing', () => {
      world.write('project/app/go.mod', '');
      world.ready('APP-001', WORK);
      world.ready('APP-002', WORK);
      world.edit('project/app/tasks/app-002/plan.md', 'Work', 'Play');
      world.commitAll('project/app');
      world.write('project/app/mine.txt', '');
      world.agent('true');
      const before = world.files();
      const said = world.ok('preflight', '--overnight');
      for (const line of [
        /60 iterations for APP-001/,
        /Approved: APP-001\n! APP-002: Its plan changed/,
        /Confined by /,
        /leaves out: mine.txt/,
        /go test .* already fails/,
      ])
        assert.match(said, line);
      assert.deepEqual(world.files(), before);
    });

    it('keeps an inherited API key from an agent that has a subscription, unless told to use it', () => {
      const dir = world.ready('APP-001', WORK);
      chmodSync(
        world.write(
          join(world.bin, 'claude'),
          '#!/bin/sh\necho "key=$ANTHROPIC_API_KEY" > "$PLAN_MANAGER_TASK_DIR/saw"\n',
        ),
        0o755,
      );
      world.settings({ agent: 'claude' });
      world.env.ANTHROPIC_API_KEY = 'scripted';
      assert.match(world.ok('preflight'), /! Billing: The API key in ANTHROPIC_API_KEY may be billed/);
      world.write(join(world.home, '.claude/.credentials.json'), '{"claudeAiOauth": {}}');
      world.settings({ billing: 'api-key' });
      assert.match(world.ok('preflight'), /! Billing: The API key/);
      world.settings({ billing: 'auto' });
      assert.match(world.ok('run', '--auto'), /✓ Billing: Your subscription/);
      assert.equal(world.read(`${dir}/saw`), 'key=\n');
    });

    it('asks the system to stay awake for as long as the run lasts', async function () {
      if (process.platform !== 'linux') this.skip();
      const awake = join(world.dir, 'awake');
      chmodSync(
        world.write(join(world.bin, 'systemd-inhibit'), `#!/bin/sh\ntouch ${awake}; cat; rm ${awake}\n`),
        0o755,
      );
      const dir = world.ready('APP-001', planOf(['run: `until test -f tasks/app-001/go; do sleep 0.05; done`']));
      world.start('run');
      await until('it is held awake', () => world.has(awake));
      world.write(`${dir}/go`, '');
      await until('it may sleep again', () => !world.has(awake));
    });
  });

  describe("with the project's own checks", () => {
    beforeEach(() => {
      world.project();
      world.write('project/app/src/state', 'good');
    });

    it('does not complete a task that breaks one, and ignores one that already failed', () => {
      world.ok(
        'project',
        'set-profile',
        'app',
        '--test',
        'mkdir -p reports; touch reports/out; grep -q good src/state',
        '--lint',
        'false',
        '--apply',
      );
      world.task('APP-001', {}, planOf(['run: `echo bad > src/state` (write-exception: src/**, NEW.md)']));
      assert.match(
        world.ok('plan', 'approve', 'APP-001', '--apply'),
        /grep -q good src\/state {2}\(Project, before and after\)/,
      );
      world.write('project/app/go.mod', '');
      world.ok('role', 'executor');
      world.refuses(/blocked\. mkdir .* does not hold/, 'run');
      world.write('project/app/src/state', 'good');
      world.ok('task', 'retry', 'APP-001', '--apply');
      world.ok('run');
    });

    it('lets a build remake its output folder', function () {
      if (!sandboxWorks && !process.env.CI) this.skip();
      world.write('project/app/dist/old', '');
      world.write('project/app/lib/a/x', '');
      world.ready(
        'APP-001',
        planOf(['run: `rm -r dist && mkdir dist && mv lib/a lib/b` (write-exception: dist/**, lib/a/**, lib/b/**)']),
      );
      world.ok('run');
    });
  });
});
