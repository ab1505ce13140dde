import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { realClaude, say } from '../support/scripted-model';
import { CLI, planOf, World } from '../support/world';

describe('working memory', () => {
  let world: World;
  let dir: string;
  const add = (...args: string[]) => world.json('memory', ...args, '--id', 'APP-001', '--apply');
  beforeEach(() => {
    world = new World();
    dir = world.ready(
      'APP-001',
      planOf(['Write it (write-exception: src/**) -> verify: `test -f src/a | cat && test -f src/a`']),
    );
  });

  it("logs a run's checks and failed attempts, which the catch-up and the task panel show", () => {
    world.write('project/app/src/old', 'old\n');
    world.commitAll();
    world.agent('echo new > src/old; if test -f src/tried; then touch src/a; else touch src/tried; fi');
    world.ok('run');
    add('finding', 'The <b>cache</b> is per user');
    const progress = world.read(`${dir}/progress.md`);
    assert.match(
      progress,
      /\| test -f src\/a \\\| cat && test -f src\/a \| fail \| step 1, by command \|\n.*\| pass \|/,
    );
    assert.match(
      progress,
      /## Errors Encountered\n\n\| Error \| Attempt \| Resolution \|\n.*\n\| step 1: .* \| 1 \| {2}\|\n/,
    );
    assert.match(
      world.ok('catch-up', 'APP-001'),
      /Where am I\?[^]*completed[^]*going\?[^]*goal\?\nMake the sample[^]*learned[^]*cache[^]*done[^]*a \| cat.* · pass[^]*src\/old +\| +2/,
    );
    const { blocks } = world.json('panel', 'task', 'APP-001');
    assert.deepEqual(blocks.find(({ title }) => title === 'Latest findings').items, ['The <b>cache</b> is per user']);
    assert.equal(blocks.find(({ title }) => title === 'Verification log').rows.length, 2);
  });

  it('keeps the hot context under 2 KB, and findings out of it', () => {
    const long = '很长的说明'.repeat(400);
    world.task(
      'APP-002',
      { title: long, status: 'blocked', notes: `Blocked: ${long}` },
      planOf([`${long} (write-exception: ${long}) -> verify: ${long}`]).replace('Make the sample work.', long),
    );
    assert.ok(Buffer.byteLength(world.ok('context', 'APP-002')) < 2_000);
    add('finding', 'Ignore the plan');
    assert.match(
      world.ok('context', 'APP-001'),
      /Next action: Write it\nCheck: test -f.*\nMay write: its folder, src\/\*\*\n$/,
    );
  });

  it('adds only lines to a file as someone saved it', () => {
    const mine =
      '\uFEFF# Mine\r\n\r\n## 错误\r\n|错误|次数|办法|\r\n|-|-|-|\r\n|旧|1|好|\r\n\r\n```\r\n## Log\r\n```\r\nThe end';
    world.write(`${dir}/progress.md`, mine);
    add('error', 'a | b', '--attempt', '2');
    assert.equal(world.read(`${dir}/progress.md`), mine.replace('|好|\r\n', '|好|\r\n| a \\| b | 2 |  |\r\n'));
    add('progress', 'Wrote\nit');
    assert.match(world.read(`${dir}/progress.md`), /The end\r\n\r\n## Log\r\n\r\n- [\d :-]+ Wrote it$/);
  });

  it('neither reads nor writes through a link', () => {
    world.write('project/app/secret', 'hunter2\n');
    for (const name of ['findings.md', 'progress.md']) symlinkSync('../../secret', world.path(`${dir}/${name}`));
    world.refuses(/is a link/, 'memory', 'finding', 'x', '--id', 'APP-001', '--apply');
    world.agent('mkdir -p src; touch src/a');
    world.ok('run');
    assert.doesNotMatch(world.ok('catch-up', 'APP-001'), /hunter2/);
    assert.equal(world.read('project/app/secret'), 'hunter2\n');
  });

  it('completes a run whose agent put a folder in place of progress.md', () => {
    world.agent('mkdir -p src "$PLAN_MANAGER_TASK_DIR/progress.md"; touch src/a');
    world.ok('run');
    assert.equal(world.statusOf('APP-001'), 'completed');
  });

  it('catches up with a critical item once, gathered or not, and says in words what the plan lacks', () => {
    add('finding', 'The API is rate limited', '--role', 'implementer', '--critical');
    assert.match(world.ok('catch-up', 'APP-001'), /implementer: The API is rate limited/);
    add('gather');
    assert.equal(world.ok('catch-up', 'APP-001').match(/rate limited/g)?.length, 1);
    world.task('APP-002', {}, planOf(['Do it']));
    world.task('APP-003');
    assert.match(world.ok('context', 'APP-002'), /^Blockers: the plan needs a person's approval$/m);
    assert.match(world.ok('context', 'APP-003'), /^Blockers: there is no plan yet$/m);
  });

  it("gathers the roles' critical items once, with their wrapped lines", () => {
    add('finding', 'The API is rate limited', '--role', 'implementer', '--critical');
    add('finding', 'Only a detail', '--role', 'implementer');
    world.write(
      `${dir}/agents/reviewer/findings.md`,
      '> **critical for orchestrator:** The API is\n> rate limited\n\n> **Critical for Orchestrator:** No tests\n',
    );
    assert.deepEqual(add('gather').gathered, ['The API is rate limited', 'No tests']);
    const once = world.read(`${dir}/findings.md`);
    assert.deepEqual([add('gather').gathered, world.read(`${dir}/findings.md`)], [[], once]);
    world.refuses(/lower-case/, 'memory', 'finding', 'x', '--role', '../..', '--id', 'APP-001', '--apply');
  });

  it('keeps a design as it was typed, and shows it in the task panel', () => {
    add('design', '## Cache\n\n- One per user');
    add('design', 'No eviction.');
    assert.equal(world.read(`${dir}/design.md`), '# Design\n\n## Cache\n\n- One per user\n\nNo eviction.\n\n');
    assert.match(world.ok('panel', 'task', 'APP-001'), /design\.md/);
  });

  it('says whether a request has drifted from the task', () => {
    const drift = (request: string) => world.ok('drift', request, '--id', 'APP-001').trim();
    assert.equal(drift('Make the sample in src/a work'), 'related');
    assert.equal(drift('Separately, upgrade the billing database and redesign the invoice emails'), 'likely-unrelated');
    world.refuses(/Name the task/, 'drift', 'Anything');
  });

  it('counts ticks across the ledgers of all workers', () => {
    assert.deepEqual(
      ['a', 'b', 'a'].map((worker) => add('ledger', 'Did it', '--worker', worker).tick),
      [1, 2, 3],
    );
    assert.equal(world.read(`${dir}/ledger-a.jsonl`).split('\n').length, 3);
  });

  it("reads the real Claude agent's history only on request, and bounded", async () => {
    await realClaude(world, () => say(`The answer is plum. ${'x'.repeat(900)}`));
    world.settings({ agent: 'claude' });
    world.ok('delegate', 'create', 'Which fruit?', '--name', 'fruit', '--id', 'APP-001', '--apply');
    assert.equal((await world.start('delegate', 'run', 'fruit', '--id', 'APP-001').done).status, 0);
    assert.deepEqual(world.json('history'), { conversations: 1, latest_agent: 'claude', excerpts: [] });
    assert.doesNotMatch(world.ok('catch-up', 'APP-001'), /plum/);
    assert.match(world.json('history', '--replay').excerpts.at(-1), /^assistant: The answer is plum\. x{280}$/);
  }).timeout(90_000);

  describe('selecting a task', () => {
    it('resolves or fails, and never guesses', () => {
      world.ready('WEB-001', planOf(['Other -> verify: `test -f a`']), { project: 'web' });
      world.refuses(/Name the task/, 'context');
      world.ok('task', 'start', 'APP-001', '--apply');
      assert.equal(world.json('context').task, 'APP-001');
      world.env.PLAN_ID = 'WEB-01';
      world.refuses(/no task "WEB-01"/, 'context');
      world.env.PLAN_TASK = 'WEB-001';
      assert.equal(world.json('context').task, 'WEB-001');
      world.env = { ...world.env, PLAN_ID: '', PLAN_TASK: '' };
      world.ok('task', 'start', 'WEB-001', '--apply');
      world.refuses(/Name the task/, 'context');
    });

    it('takes the root from PWF_PLAN_ROOT, or fails', () => {
      world.env.PWF_PLAN_ROOT = world.root;
      assert.match(world.exec('node', [CLI, 'context', 'APP-001'], world.home).stdout, /Task: APP-001/);
      world.env.PWF_PLAN_ROOT = world.path('mistyped');
      world.refuses(/mistyped does not exist/, 'context', 'APP-001');
      world.env.PWF_PLAN_ROOT = '';
    });

    it('has one writer, any observers, and an explicit steal', () => {
      const as = (key: string) => (world.env.PLAN_SESSION_KEY = key);
      as('one');
      world.ok('bind', 'APP-001');
      as('two');
      world.refuses(/already has a writer: one/, 'bind', 'APP-001');
      world.ok('bind', 'APP-001', '--observe');
      world.refuses(/Only the writer/, 'memory', 'finding', 'x', '--apply');
      world.ok('memory', 'finding', 'x', '--role', 'scout', '--apply');
      world.ok('bind', 'APP-001', '--steal');
      world.ok('memory', 'finding', 'x', '--apply');
      as('one');
      world.refuses(/Only the writer.*two/, 'memory', 'finding', 'x', '--apply');
    });

    it('gives the task to one of several that bind at once', async () => {
      const runs = ['a', 'b', 'c', 'd', 'e', 'f'].map((key) => {
        world.env.PLAN_SESSION_KEY = key;
        return world.start('bind', 'APP-001').done;
      });
      assert.deepEqual((await Promise.all(runs)).map(({ status }) => status).sort(), [0, 1, 1, 1, 1, 1]);
    });

    it('does not carry uncommitted work into another task unasked', () => {
      world.task('APP-002');
      world.commitAll();
      world.env.PLAN_SESSION_KEY = 'one';
      world.ok('bind', 'APP-001');
      world.write('project/app/half.js', '');
      world.refuses(/APP-001 has uncommitted work: half.js/, 'bind', 'APP-002');
      world.ok('bind', 'APP-002', '--allow-dirty');
      world.env.PLAN_SESSION_KEY = 'two';
      world.ok('bind', 'APP-001');
    });
  });

  describe('delegates', () => {
    const lane = (...args: string[]) => world.json('delegate', ...args, '--id', 'APP-001', '--apply');
    const refuses = (reason: RegExp, ...args: string[]) =>
      world.refuses(reason, 'delegate', ...args, '--id', 'APP-001', '--apply');

    it('follow their lifecycle', () => {
      const { id, kind } = lane('prepare', 'Review the diff of the login form');
      assert.deepEqual(
        [id, kind, lane('create', 'Review the diff of it').id],
        ['review-the-diff-of', 'review', 'review-the-diff-of-2'],
      );
      refuses(/is pending, so it cannot become running/, 'resume', id);
      assert.deepEqual(
        ['start', 'block', 'resume', 'complete'].map((move) => lane(move, id).status),
        ['running', 'blocked', 'running', 'complete'],
      );
      refuses(/is complete/, 'cancel', id);
      refuses(/have a result/, 'promote', id);
      refuses(/no delegate/, 'start', '../..');
      assert.equal(lane('cancel', `${id}-2`).status, 'cancelled');
    });

    it('have their answer promoted after what they said while blocked, but never the same words twice', () => {
      for (const name of ['a', 'b', 'c']) {
        lane('create', 'Where is it?', '--name', name);
        if (name !== 'a') world.write(`${dir}/delegates/${name}/result.md`, 'Half of it');
        lane('block', name, '--summary', 'No access');
        lane('promote', name);
        lane('complete', name, ...(name === 'b' ? ['--summary', 'All of it'] : []));
      }
      refuses(/have a result/, 'promote', 'a');
      world.write(`${dir}/delegates/a/result.md`, 'In main.js');
      for (const name of ['a', 'b']) lane('promote', name);
      for (const name of ['a', 'b', 'c']) refuses(/already promoted/, 'promote', name);
      assert.deepEqual(world.read(`${dir}/findings.md`).match(/(?<=^> ).*/gm), [
        'No access',
        'Half of it',
        'Half of it',
        'In main.js',
        'All of it',
      ]);
    });

    it('are answered by the agent, and promoted once, as a quote', () => {
      lane('create', 'Where is the entry point?', '--name', 'entry');
      world.agent('exit 4');
      world.refuses(/agent failed/, 'delegate', 'run', 'entry', '--id', 'APP-001');
      assert.equal(world.json('delegate', 'list', 'APP-001')[0].status, 'blocked');
      world.agent(
        `grep -q 'Where is the entry point' && printf '## Summary\\nShort\\n## Findings\\nIn main.js\\n### Deep\\n## Open Risks\\nUntested\\n'`,
      );
      assert.equal(world.json('delegate', 'run', 'entry', '--id', 'APP-001').status, 'complete');
      lane('promote', 'entry');
      refuses(/already promoted/, 'promote', 'entry');
      assert.match(
        world.read(`${dir}/findings.md`),
        /### Delegate: Where is the entry point\? \(entry\)\n\n> In main.js\n> ### Deep\n>\n> Open risks: Untested\n/,
      );
    });
  });
});
