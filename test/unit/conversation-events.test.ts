import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { answerEvent, statusLine, type ConversationEvent } from '../../src/operations/conversation-events';
import { planOf, World } from '../support/world';

async function filterAsync<Item>(items: Item[], predicate: (item: Item) => Promise<boolean>) {
  const results = await Array.fromAsync(items, predicate);
  return items.filter((_, index) => results[index]);
}

describe('what hooks answer', () => {
  const environment = { ...process.env };
  let world: World;
  let dir: string;
  const conversation = (sessionId: string) => ({ cwd: world.path('project/app'), agent: 'claude', sessionId });
  const on = (sessionId: string, event: ConversationEvent) => answerEvent(conversation(sessionId), event);
  const types = async (sessionId: string, text: string) =>
    (await on(sessionId, { kind: 'prompt', text })).context ?? '';
  const mayWrite = async (sessionId: string, path: string) =>
    !(await on(sessionId, { kind: 'before-write', paths: [path] })).deny;
  const isDenied = async (command: string) => Boolean((await on('one', { kind: 'before-shell', command })).deny);

  beforeEach(async () => {
    world = new World();
    process.env.HOME = world.home;
    const steps = [
      'Add the login form (write-exception: src/**) -> verify: `test -d src`',
      'Describe it (write-exception: README.md) -> verify: README.md has it',
    ];
    dir = world.ready('APP-001', planOf(steps));
    world.task('APP-002', { title: 'Send invoices' });
    await types('one', 'plan-manager bind APP-001');
  });
  afterEach(() => {
    for (const name of ['PLAN_TASK', 'PLAN_ID', 'PWF_PLAN_ROOT', 'PLAN_MANAGER_HOOKS']) delete process.env[name];
    Object.assign(process.env, environment);
  });

  it('keeps two conversations apart, and says nothing to a third', async () => {
    assert.match(await types('two', 'plan-manager bind APP-002'), /writer of APP-002/);
    const [one, two] = [(await on('one', { kind: 'start' })).context!, (await on('two', { kind: 'start' })).context!];
    assert.deepEqual(
      [/login/.test(one), /invoices/.test(one), /login/.test(two), /invoices/.test(two)],
      [true, false, false, true],
    );
    assert.deepEqual(
      [await on('three', { kind: 'start' }), await mayWrite('three', 'any'), statusLine(conversation('three'))],
      [{}, true, ''],
    );
    assert.equal(statusLine(conversation('one')), 'APP-001 · 1/2 Add the login form');
  });

  it('holds edits to the step in hand, on real paths', async () => {
    const paths = ['src/a.js', 'README.md', 'tasks/app-001/findings.md', 'tasks/app-001/plan.md', 'src/out/a'];
    const allowed = () => filterAsync(paths, (path) => mayWrite('one', path));
    world.write('project/app/src/keep', '');
    symlinkSync('..', world.path('project/app/src/out'));
    assert.deepEqual(await allowed(), ['tasks/app-001/findings.md', 'tasks/app-001/plan.md']);
    world.ok('task', 'start', 'APP-001', '--apply');
    assert.deepEqual(await allowed(), ['src/a.js', 'tasks/app-001/findings.md']);
    world.ok('step', 'done', 'APP-001');
    assert.deepEqual(await allowed(), ['README.md', 'tasks/app-001/findings.md']);
    assert.equal(await mayWrite('one', `${world.configHome}/settings.json`), false);
  });

  it('keeps an observer to the lanes', async () => {
    assert.match(await types('two', 'plan-manager bind APP-001'), /already has a writer/);
    await types('two', 'plan-manager bind APP-001 --steal');
    assert.deepEqual(
      await Array.fromAsync(['findings.md', 'delegates/a/result.md'], (name) =>
        mayWrite('one', world.path(`${dir}/${name}`)),
      ),
      [false, true],
    );
  });

  it("denies the commands that stand for a person's yes", async () => {
    const commands = [
      'plan approve APP-001 --apply',
      '--json task complete APP-001 --force',
      'unbind',
      'step done APP-001',
      'catch-up',
      'task list && git push --force',
    ];
    assert.deepEqual(await Array.fromAsync(commands, (command) => isDenied(`cd . && plan-manager ${command}`)), [
      true,
      true,
      true,
      true,
      false,
      false,
    ]);
  });

  it('judges the command that would run, and not the words in its arguments', async () => {
    const denied = [
      `bash -c 'cd x; plan-manager plan approve APP-001'`,
      `sudo sh -lc "plan-manager 'plan' approve"`,
      'npx -y plan-manager@1.0.0 review accept APP-001',
      'npm exec plan-manager -- unbind',
      'A=b ~/.local/bin/plan-manager --root "my root" plan --json attest APP-001',
      'node /opt/plan-manager-1.0.0/dist/cli.js --root=. repo register web',
      "ls # it's here\nplan-manager \\\n  answer APP-001 yes",
      'echo "$(plan-manager unbind)"',
      'if true; then plan-manager task complete APP-001 2>&1 --force; fi',
      "bash <<'E'\nplan-manager unbind\nE",
      "cat > a <<E\nit's\nE\neval plan-manager unbind",
      'plan-manager resume --replay',
      'npx plan-manager plan approve APP-001 --allow bin/sh',
      'plan-manager planning activate other --steal',
      'plan-manager plan approve APP-001 --apply --allow --help',
    ];
    const allowed = [
      `plan-manager memory finding 'the answer is in auth.ts'`,
      'plan-manager memory finding "we bind late; never use --force here" --apply',
      'plan-manager memory finding -- --force',
      'plan-manager search answer',
      'plan-manager context APP-001\ngit push --force',
      'plan-manager plan approve --help',
      'plan-manager history --replay',
      'git commit -m "Run plan-manager plan approve first"',
      'echo "Please run \\`plan-manager unbind\\`"',
      'grep -r plan-manager answer',
      `plan-manager memory design "$(cat <<'E'\nIt's so:\nplan-manager bind X\nE\n)"`,
      'plan-manager constructor',
    ];
    assert.deepEqual(
      [await filterAsync(denied, async (command) => !(await isDenied(command))), await filterAsync(allowed, isDenied)],
      [[], []],
    );
  });

  it('has decided on every command that there is', async () => {
    const open = `config show; project list read create update archive delete profile; queue;
      task list read create update start complete block cancel reopen delete deps pause resume reorder move;
      plan read draft revise list create import inspect lint comment uncomment retro verify;
      planning list show check create activate phase tick add move next pause resume finish archive attestation state
        stash stashes restore archives reset goal entry record validate fix spec link unlink;
      advise analyse discuss review split show pick; context; catch-up; drift; history;
      memory finding progress error design ledger events gather;
      delegate list create start block resume cancel complete promote run; repo list discover show;
      step add edit cancel delete reorder note next; panel show add remove; docmap; search; doctor check;
      trash list show restore; github status list; mcp; review list show open; role; run; resume; preflight; transcript;
      note; stop`;
    const below = (...names: string[]) =>
      [...(world.ok(...names, '--help').split('Commands:')[1] ?? '').matchAll(/^ {2}([a-z-]+)/gm)].map(
        ([, name]) => name,
      );
    const spelled = (name: string, subs: string[]) => (subs.length > 0 ? subs.map((sub) => `${name} ${sub}`) : [name]);
    const all = below().flatMap((name) => spelled(name, below(name)));
    const expected = open.split(';').flatMap((entry) => {
      const [name, ...subs] = entry.trim().split(/\s+/);
      return spelled(name, subs);
    });
    assert.deepEqual(
      (await filterAsync(all, async (command) => !(await isDenied(`plan-manager ${command}`)))).sort(),
      expected.sort(),
    );
  });

  it('takes a binding as people type it, and says so when it does not', async () => {
    for (const prompt of [
      'plan-manager bind APP-002\r\nThen send the invoices.',
      '\n Plan-Manager Bind app-002.',
      '`plan-manager bind "Send invoices"`',
      '```sh\n$ plan-manager bind APP-002 —steal\n```',
    ]) {
      assert.match(await types('two', prompt), /writer of APP-002/, prompt);
      assert.match(await types('two', 'Plan-manager unbind.\nThanks'), /bound to no task/);
    }
    for (const prompt of [
      'Hello\nplan-manager bind APP-002',
      'plan-manager bind APP-002 --obsrve',
      'plan-manager bind',
      'plan-manager unbind does what?',
    ])
      assert.match(await types('one', prompt), /^Tell the user.*No binding was changed/, prompt);
    assert.match(statusLine(conversation('one')), /^APP-001 ·/);
    assert.equal(await types('three', 'What does plan-manager bind do?'), '');
  });

  it('does not claim a binding that PLAN_TASK would outrank', async () => {
    process.env.PLAN_TASK = 'APP-001';
    for (const prompt of ['plan-manager bind APP-002', 'plan-manager unbind'])
      assert.match(await types('two', prompt), /^Tell the user.*PLAN_TASK holds this conversation to APP-001/);
  });

  it("frees the writer's place when a session ends, and gives it back on resuming unless it was taken", async () => {
    assert.match(await types('two', 'plan-manager bind APP-001'), /plan-manager bind APP-001 --steal/);
    await on('one', { kind: 'end' });
    assert.match((await on('one', { kind: 'start' })).context!, /Keep what you learn/);
    assert.match(await types('two', 'plan-manager bind APP-001'), /already has a writer/);
    await on('one', { kind: 'end' });
    assert.match(await types('two', 'plan-manager bind APP-001'), /is the writer/);
    assert.match((await on('one', { kind: 'start' })).context!, /only observe/);
    await on('two', { kind: 'end' });
    assert.match((await on('one', { kind: 'start' })).context!, /only observe/);
  });

  it('reminds after two looks, until something is saved', async () => {
    const look = async () => Boolean((await on('one', { kind: 'after-look' })).context);
    assert.deepEqual([await look(), await look(), await look()], [false, true, false]);
    world.write(`${dir}/findings.md`, '- Learned');
    assert.deepEqual([await look(), await look()], [false, true]);
  });

  it('warns of drift', async () => {
    assert.deepEqual(
      [
        await types('one', 'Make the login form blue'),
        /seems unrelated/.test(await types('one', 'By the way, fix my shell')),
      ],
      ['', true],
    );
  });

  it('turns back a stop only when set to, and only so often', async () => {
    const stop = async () => Boolean((await on('one', { kind: 'stop' })).keepGoing);
    world.ok('task', 'start', 'APP-001', '--apply');
    assert.equal(await stop(), false);
    world.settings({ stop_gate: 2 });
    assert.deepEqual([await stop(), await stop(), await stop(), await stop()], [true, true, false, false]);
  });

  it('reports a mistyped selector, and falls back to nothing', async () => {
    process.env.PLAN_TASK = 'APP-01';
    assert.match((await on('one', { kind: 'start' })).context!, /no task "APP-01"\.$/);
  });

  it("says nothing where the selectors are another tool's", async () => {
    Object.assign(process.env, { PLAN_ID: '2027-01-02-refactor', PWF_PLAN_ROOT: world.home });
    assert.deepEqual(await on('three', { kind: 'start' }), {});
  });

  it('honours the opt-out, and lets go after unbind', async () => {
    process.env.PLAN_MANAGER_HOOKS = 'off';
    assert.equal(await mayWrite('one', 'any'), true);
    process.env.PLAN_MANAGER_HOOKS = '';
    assert.equal(await mayWrite('one', 'any'), false);
    await types('one', 'plan-manager unbind');
    assert.equal(await mayWrite('one', 'any'), true);
  });
});
