import assert from 'node:assert/strict';
import { join } from 'node:path';
import { planOf, until, World } from '../support/world';

const SAVE_PROMPT = 'prompt=$(cat); echo "$prompt" > "$PLAN_MANAGER_TASK_DIR/prompt"';
const PASS = `if [ $PLAN_MANAGER_TURN = judge ]; then echo '{"verdict": "pass", "evidence": "Seen"}'; exit; fi`;

describe('steering a run', () => {
  let world: World;
  const task = (id = 'APP-001') => world.json('task', 'read', id);
  const config = (key: string, value: string) => world.ok('config', 'set', key, value, '--apply');
  const asks = (question: RegExp, id?: string) =>
    until(`it asks ${question}`, () => question.test(task(id).request?.shown ?? ''));

  beforeEach(() => {
    world = new World();
    world.settings({ allow_unsandboxed: true });
  });

  it('parks a task that asks a question overnight, goes on with the rest, and gives it the answer', () => {
    const dir = world.ready('APP-001', planOf(['Paint -> verify: `grep -q Bl[u]e tasks/app-001/prompt`']), {
      priority: 'P0',
    });
    world.ready('WEB-001', planOf(['run: `true`']), { project: 'web' });
    world.settings({ notify: ['sh', '-c', `echo "$PLAN_MANAGER_EVENT $0" >> ${world.dir}/notified`] });
    world.agent(`${SAVE_PROMPT}; case "$prompt" in *Blue*) ;; *) echo '{"question": "Which $(colour)?"}';; esac`);
    config('autonomy', 'plan-review');
    world.refuses(/APP-001 is paused\. The agent asks: Which/, 'run', '--overnight');
    assert.equal(task('WEB-001').status, 'completed');
    assert.match(world.read('OVERNIGHT-REPORT.md'), /Answer APP-001, then resume it/);
    assert.equal(
      world.read(join(world.dir, 'notified')),
      'asks Plan Manager: APP-001: The agent asks: Which $(colour)?\nended Plan Manager: Completed 1 of 2 tasks, for 0.00 USD.\n',
    );

    world.refuses(/The agent asks/, 'resume');
    world.ok('answer', 'APP-001', 'Blue', '--apply');
    world.ok('resume');
    assert.doesNotMatch(world.read(`${dir}/checkpoints/iterations.log`), /FAIL/);
  });

  it('grants a path that the agent asks for as an approved amendment, while the run waits', async () => {
    const dir = world.ready('APP-001', planOf(['Write -> verify: `test -f NOTES.md`', 'run: `! echo x >> NOTES.md`']));
    world.agent(`touch NOTES.md 2>/dev/null || echo '{"request_path": "NOTES.md", "reason": "It goes there"}'`);
    config('autonomy', 'plan-review');
    const run = world.start('run');
    await asks(/asks to write NOTES.md: It goes there/);
    world.ok('answer', 'APP-001', '--apply');
    assert.equal((await run.done).status, 0, run.output.stdout);
    assert.match(world.read(`${dir}/plan.md`), /1\. \[x\] Write \(write-exception: NOTES.md\)/);
  });

  it('grants a sensitive path only with its own yes, and the plan never', () => {
    world.ready('APP-001', planOf(['Write -> verify: `false`']));
    for (const [path, reason] of [
      ['.env', /needs its own yes/],
      ['tasks/app-001/plan.md', /never writable/],
    ] as const) {
      world.agent(`echo '{"request_path": "${path}", "reason": "Please"}'`);
      world.refuses(/asks to write/, 'run', 'APP-001');
      world.refuses(reason, 'answer', 'APP-001', '--apply');
      world.ok('answer', 'APP-001', '--no', '--apply');
    }
    assert.deepEqual(world.json('plan', 'read', 'APP-001').steps[0].write_exceptions, []);
  });

  it('asks before each further task and has the person judge, when supervised', async () => {
    world.ready('APP-001', planOf(['run: `true` -> verify: it looks right']), { order: 1 });
    world.ready('APP-002', planOf(['run: `true`']), { order: 2 });
    world.agent(PASS);
    config('autonomy', 'supervised');
    const run = world.start('run', '--auto');
    await asks(/Does this hold\? it looks right/);
    world.ok('answer', 'APP-001', 'I looked', '--apply');
    await asks(/Start "Task APP-002" now/, 'APP-002');
    world.ok('answer', 'APP-002', '--no', '--apply');
    assert.match((await run.done).stderr, /APP-002 is paused/);
    assert.deepEqual(
      world.json('plan', 'read', 'APP-001').steps.map((step) => [step.checked_by, step.evidence]),
      [['person', 'I looked']],
    );
  });

  it('escalates after the first failure if set to, and retries with a hint that every later turn gets', () => {
    const dir = world.ready(
      'APP-001',
      planOf(['One -> verify: `grep -q "Lo[o]k left" tasks/app-001/prompt`', 'Two -> verify: `true`']),
    );
    world.settings({ attempts_per_step: 1 });
    world.agent(SAVE_PROMPT);
    world.refuses(/did not pass in 1 attempts/, 'run');
    world.ok('task', 'retry', 'APP-001', '--hint', 'Look left', '--apply');
    world.ok('run');
    assert.match(world.read(`${dir}/prompt`), /Step 2 of 2[^]*answers and hints[^]*Look left/);
  });

  it('tells a stalling agent to change approach, and stops a stalled one whatever attempts are left', () => {
    const dir = world.ready(
      'APP-001',
      planOf(['One -> verify: `echo "took 0.$(wc -c < tasks/app-001/prompt) s"; false`']),
    );
    world.settings({ attempts_per_step: 9 });
    world.agent(`${SAVE_PROMPT}; echo $$ > "$PLAN_MANAGER_TASK_DIR/same-file"`);
    world.refuses(/did not pass in 3 attempts\. It stalled/, 'run');
    assert.match(world.read(`${dir}/prompt`), /You are stalling/);
    assert.deepEqual(world.read(`${dir}/checkpoints/iterations.log`).match(/(?<=velocity:)\w+/g), [
      'progressing',
      'stalling',
      'stalled',
    ]);
  });

  it('takes a note for the next turn, can be taken over and handed back, and stops one task of several', async () => {
    const dir = world.ready(
      'APP-001',
      planOf([
        'One -> verify: `test -f tasks/app-001/made`',
        'Two -> verify: `grep -q "M[i]nd me" tasks/app-001/prompt`',
      ]),
    );
    const other = world.ready('WEB-001', planOf(['run: `until test -f tasks/web-001/go; do sleep 0.05; done`']), {
      project: 'web',
    });
    world.agent(`${SAVE_PROMPT}; [ $PLAN_MANAGER_STEP = 2 ] || sleep 600`);
    const run = world.start('run', '--projects', '2');
    await until('the first turn runs', () => world.has(`${dir}/prompt`));
    world.ok('take-over', 'APP-001', '--apply');
    assert.deepEqual([task().activity, task('WEB-001').activity], ['by-hand', 'running']);
    world.write(`${other}/go`, '');
    await run.done;

    world.write(`${dir}/made`, '');
    world.ok('step', 'done', 'APP-001');
    world.ok('note', 'APP-001', 'Mind me', '--apply');
    world.ok('run', 'APP-001');
    assert.match(
      world.ok('transcript', 'APP-001'),
      /You took it over[^]*Step 2 passed, checked by command\. \(0:0\d\)/,
    );
  });
});
