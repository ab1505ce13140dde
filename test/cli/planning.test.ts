import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { Chat } from '../support/chat';
import { copyCase, CORPUS, DASHBOARD, TASK_PLAN } from '../support/planning';
import { CLI, World } from '../support/world';

let world: World;
const apply = (...args: string[]) => world.ok('planning', ...args, '--apply');
const listed = () => world.json('planning', 'list').map(({ id, active }: Record<string, string>) => [id, active]);
const from = (cwd: string, ...args: string[]) => {
  mkdirSync(world.path(cwd), { recursive: true });
  return world.exec(process.execPath, [CLI, ...args], world.path(cwd));
};
const named = (name: string, text = TASK_PLAN) => world.write(`.planning/${name}/task_plan.md`, text);

describe('finding plans of other layouts', () => {
  beforeEach(() => void (world = new World()));

  it('tells them apart side by side, and never takes storage for a plan', () => {
    world.write('task_plan.md', TASK_PLAN);
    world.write('.planning/task_plan.md', TASK_PLAN);
    world.write('.planning/progress.md', DASHBOARD);
    for (const name of ['export', 'stash', 'archive', 'agents', 'sessions', '.hidden', 'stash/2027-01-01-old'])
      named(name);
    named('with-other-state');
    world.write('.planning/with-other-state/state.json', '{"theme": "dark"}');
    named('torn');
    world.write('.planning/torn/state.json', '{"slug": "torn", "pha');
    named('emptied');
    world.write('.planning/emptied/state.json', '');
    world.write('.planning/notes/readme.md', '# Notes\n');
    symlinkSync(world.path('.planning/export'), world.path('.planning/linked'));
    const before = world.files();
    const plans = world.json('planning', 'list').map(({ id, layout }: Record<string, string>) => `${id} ${layout}`);
    assert.deepEqual(plans.sort(), [
      '.planning superpower-planning',
      '.planning/task_plan.md planning-with-files',
      'emptied context-task-planning',
      'export planning-with-files',
      'task_plan.md planning-with-files',
      'torn context-task-planning',
      'with-other-state planning-with-files',
    ]);
    for (const command of ['panel', 'doctor', 'queue']) world.cli(command);
    assert.deepEqual(world.files(), before);
  });

  it('finds the root from a subfolder, a named plan, a worktree and a registered repository, and no other', () => {
    world.write('.gitignore', '.planning/\n');
    named('export');
    world.commitAll();
    world.git('.', 'worktree', 'add', '-q', '../linked');
    const finds = (cwd: string) => /export/.test(from(cwd, 'planning', 'list').stdout);
    assert.deepEqual(['src/deep', '.planning/export', '../linked/src'].map(finds), [true, true, true]);

    world.root = world.path('../workspace');
    named('export');
    for (const repository of ['api', 'libs/core', 'libs/other', '.worktrees/export/api']) {
      world.write(`${repository}/README.md`, 'x');
      world.commitAll(repository);
    }
    assert.deepEqual(['api', 'libs/core'].map(finds), [true, false]);
    world.write('.planning/.runtime/repos.json', JSON.stringify({ repos: [{ id: 'core', path: 'libs/core' }] }));
    assert.deepEqual(['libs/core/src', '.worktrees/export/api', 'libs/other', 'api'].map(finds), [
      true,
      true,
      false,
      false,
    ]);

    assert.match(from('../home', 'planning', 'list', '--root', world.root).stdout, /export/);
    world.env.PWF_PLAN_ROOT = world.root;
    assert.ok(finds('../home'));
    world.env.PWF_PLAN_ROOT = world.home;
    world.refuses(/is not set up/, 'planning', 'list');
  });

  it("leaves alone another tool's .planning folder", () => {
    world.write('.planning/ROADMAP.md', '# Roadmap\n');
    world.refuses(/No root here/, 'planning', 'list');
  });

  it('says which is active and why, and writes to no guess', () => {
    utimesSync(named('older'), 1, 1);
    assert.deepEqual(listed(), [['older', 'only']]);
    named('newer');
    assert.deepEqual(listed(), [
      ['newer', 'newest'],
      ['older', null],
    ]);
    assert.match(world.ok('planning', 'show'), /Plan: newer[^]*only a guess/);
    for (const command of [
      ['planning', 'tick', '3'],
      ['memory', 'finding', 'x'],
      ['planning', 'finish', '--force'],
    ])
      world.refuses(/Name the plan: newer, older/, ...command, '--apply');

    world.write('.planning/.active_plan', '\uFEFF older \r\n');
    assert.deepEqual(listed()[0], ['older', 'pointer']);
    apply('activate', 'newer');
    assert.equal(world.read('.planning/.active_plan'), 'newer\n');
    world.env.PLAN_ID = 'older';
    assert.deepEqual(listed()[0], ['older', 'PLAN_ID']);
    world.env.PLAN_ID = 'oldr';
    for (const command of [['planning', 'list'], ['planning', 'show'], ['planning', 'check'], ['context']])
      world.refuses(/There is no plan "oldr"/, ...command);

    delete world.env.PLAN_ID;
    world.write('.planning/.active_plan', 'gone\n');
    assert.match(world.cli('doctor').stdout, /\.active_plan:1: There is no plan "gone"/);
  });

  it('shows the plans of a root of our own, at its top and in its projects', () => {
    world.task('APP-001');
    world.write('task_plan.md', TASK_PLAN);
    world.write('project/app/.planning/export/task_plan.md', TASK_PLAN);
    assert.deepEqual(listed(), [
      ['task_plan.md', 'only'],
      ['app/export', 'only'],
    ]);
    world.refuses(/Name the plan/, 'planning', 'tick', '3', '--apply');
    apply('tick', '3', '--id', 'export');
    assert.match(world.read('project/app/.planning/export/task_plan.md'), /\[x\] Write the encoder/);
    assert.match(world.ok('context', 'APP-001'), /Task: APP-001/);
    assert.match(world.ok('panel'), /## Planning files[^]*Export invoices/);
    assert.deepEqual(
      world.json('search', 'rounded twice', '--project', 'app').map(({ id }: { id: string }) => id),
      ['app/export'],
    );
  });

  it('points from the commands for tasks to setting the folder up', () => {
    world.write('task_plan.md', TASK_PLAN);
    assert.match(world.cli('task', 'list').stderr, /only planning files/);
    for (const command of [['run'], ['project', 'create', 'app', '--apply']])
      world.refuses(/plan-manager init/, ...command);
    assert.deepEqual(readdirSync(world.root), ['task_plan.md']);
    world.ok('init', '--apply');
    assert.equal(world.cli('task', 'list').stderr, '');
    assert.deepEqual(listed(), [['task_plan.md', 'only']]);
  });

  it('opens each real folder with the counts that it is known to have', function () {
    if (!CORPUS) this.skip();
    for (const name of readdirSync(CORPUS).filter((entry) => /^(0\d|10)-/.test(entry))) {
      world = new World();
      const { phases, checkboxes } = copyCase(world, name);
      const [{ completion, boxes }, another] = world.json('planning', 'list');
      assert.deepEqual(
        [completion.total, completion.complete, boxes, another],
        [phases.total, phases.complete, checkboxes, undefined],
        name,
      );
    }
  });
});

describe('planning-with-files', () => {
  beforeEach(() => {
    world = new World();
    world.write('task_plan.md', TASK_PLAN);
  });

  it('changes only the lines that it means to, and makes no other file', () => {
    const saved = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
    world.write('task_plan.md', saved(TASK_PLAN));
    apply('tick', '3');
    apply('tick', '2', '--clear');
    apply('phase', 'ship', 'in_progress');
    apply('add', 'Write the notes', '--phase', '3');
    apply('next', '# Stream it');
    const expected = TASK_PLAN.replace('[ ] Write the encoder', '[x] Write the encoder')
      .replace('[x] Add the route', '[ ] Add the route')
      .replace('support\n- **Status:** pending', 'support\n- [ ] Write the notes\n- **Status:** in_progress')
      .replace('Write the CSV encoder.', '\\# Stream it');
    assert.equal(world.read('task_plan.md'), saved(expected));
    assert.deepEqual(readdirSync(world.root), ['task_plan.md']);
  });

  it('adds and reorders, and refuses what is not there or has changed', () => {
    apply('add', 'Measure');
    apply('move', '--phase', 'Measure', '--to', '3');
    apply('move', '--box', '5', '--to', '2');
    const { phases } = world.json('planning', 'show');
    assert.deepEqual(
      phases.map(({ title }: { title: string }) => title),
      ['Survey', 'Build', 'Measure', 'Ship'],
    );
    assert.equal(phases[1].boxes[0].text, 'Stream large files');
    const before = world.files();
    world.refuses(/no phase "9"/, 'planning', 'phase', '9', 'complete', '--apply');
    world.refuses(/no box 9/, 'planning', 'tick', '9', '--apply');
    world.refuses(/"Add the route" is no longer there/, 'planning', 'tick', '2', '--was', 'Add the route', '--apply');
    assert.deepEqual(world.files(), before);
    world.edit('task_plan.md', '## Goal', '<<<<<<< HEAD\n## Goal');
    world.refuses(/merge conflict/, 'planning', 'tick', '2', '--apply');
  });

  it('reports a plan that it cannot read, and neither checks nor attests it', () => {
    world.write('task_plan.md', Buffer.from(`\uFEFF${TASK_PLAN}`, 'utf16le'));
    for (const command of [['check'], ['attest', '--apply'], ['pause', '--apply']])
      world.refuses(/not UTF-8/, 'planning', ...command);
    for (const command of [['planning', 'list'], ['context']]) assert.match(world.ok(...command), /not UTF-8/);
  });

  it('pauses and resumes a plan however it ends, and gives back its bytes', () => {
    for (const text of [TASK_PLAN.trimEnd(), `${TASK_PLAN}\n\n`, `${TASK_PLAN}\n\`\`\`\nnever closed\n`]) {
      world.write('task_plan.md', text);
      apply('pause');
      assert.equal(world.json('planning', 'show').status, 'paused');
      apply('resume');
      assert.equal(world.read('task_plan.md'), text);
    }
  });

  it('checks completion with an exit code, and never takes no phases for complete', () => {
    const open = world.cli('planning', 'check');
    assert.deepEqual([open.status, open.stdout.split('\n')[1]], [1, '  Phase 2: Build (in progress)']);
    for (const phase of ['2', '3']) apply('phase', phase, 'complete');
    assert.match(world.ok('planning', 'check'), /complete, as its agent reports: 3 of 3/);
    world.write('task_plan.md', '# Thoughts\n\nNothing yet.\n');
    const none = world.cli('planning', 'check');
    assert.deepEqual([none.status, none.stdout], [1, 'task_plan.md: No phases found\n']);
  });

  it('owns up to the open boxes of a complete plan', () => {
    world.write('task_plan.md', '### Phase 1: A ✅\n### Wrap-up\n- [ ] Tell support\n');
    assert.match(world.ok('planning', 'check'), /is complete.*\nOpen boxes: 1/);
  });

  it('creates named plans, and pauses, resumes and finishes one', () => {
    const [first, second, chinese] = ['Café: menu', 'Café: menu', '重写插件'].map(
      (title) => world.json('planning', 'create', title, '--phases', 'Only', '--apply').id,
    );
    assert.match(first, /^\d{4}-\d\d-\d\d-cafe-menu$/);
    assert.equal(second, `${first}-2`);
    assert.match(chinese, /-untitled-[0-9a-f]{8}$/);
    for (const name of ['stash', '../out', first, 'task_plan.md'])
      world.refuses(/cannot name a plan|already exists/, 'planning', 'create', 'x', '--name', name, '--apply');
    world.refuses(/Only a plan in a folder of its own/, 'planning', 'activate', 'task_plan.md', '--apply');

    const file = `.planning/${chinese}/task_plan.md`;
    const before = world.read(file);
    apply('pause', '--note', 'Waiting for design');
    assert.deepEqual(
      [world.json('planning', 'show', chinese).status, world.has('.planning/.active_plan')],
      ['paused', false],
    );
    assert.match(world.read(`.planning/${chinese}/progress.md`), /Paused: Waiting for design/);
    apply('resume', chinese);
    assert.deepEqual([world.read(file), listed()[0]], [before, [chinese, 'pointer']]);
    world.refuses(/not complete: Phase 1: Only[^]*--force/, 'planning', 'finish', '--apply');
    apply('phase', '1', 'complete');
    apply('finish');
    assert.match(world.read(file), /<!-- pwf: closed -->\n$/);
    world.refuses(/is finished/, 'planning', 'add', 'More', '--id', chinese, '--apply');
  });

  it('attests the bytes of a plan, and withholds one that differs', () => {
    world.write('task_plan.md', `\uFEFF${TASK_PLAN}`);
    assert.equal(world.cli('planning', 'attestation').status, 1);
    apply('attest');
    assert.equal(
      world.read('.plan-attestation'),
      `${createHash('sha256').update(`\uFEFF${TASK_PLAN}`).digest('hex')}\n`,
    );
    const { current } = world.json('planning', 'attestation');
    assert.match(world.ok('context'), /download invoices/);

    assert.match(apply('tick', '3'), /Attest it again/);
    for (const command of ['context', 'catch-up']) assert.doesNotMatch(world.ok(command), /invoices|encoder|rounded/i);
    assert.match(world.cli('doctor').stdout, /Changed since it was attested/);
    world.refuses(/changed since you looked/, 'planning', 'attest', '--digest', current, '--apply');
    apply('unattest');
    assert.match(world.ok('context'), /download invoices/);

    named('export');
    apply('attest', 'export');
    assert.ok(world.has('.planning/export/.attestation'));
    world.env.PLAN_MANAGER_TASK_DIR = world.root;
    world.refuses(/Only a person/, 'planning', 'attest', 'task_plan.md', '--apply');
  });

  it('sets modes, and attaches sessions', () => {
    world.write('.mode', 'later-word\n');
    world.write('.stop_blocks', '7\n');
    assert.match(apply('mode', 'gate'), /until it is attested/);
    assert.deepEqual([world.read('.mode'), world.has('.stop_blocks')], ['autonomous gate later-word\n', false]);
    assert.match(world.read('.nonce'), /^[0-9a-f]{16}\n$/);
    assert.match(world.ok('context'), /withheld/);
    world.refuses(/must be one of/, 'planning', 'mode', 'gaet', '--apply');
    apply('mode', 'off');
    assert.equal(world.read('.mode'), 'later-word\n');

    assert.match(apply('attach', 'one'), /no plan to a session that is not attached/);
    apply('attach', 'two');
    world.refuses(/must be letters/, 'planning', 'attach', '../x', '--apply');
    apply('detach', 'one');
    assert.deepEqual(readdirSync(world.path('.planning/sessions')), ['two.attached']);
    apply('detach', '--all');
    assert.equal(world.has('.planning/sessions'), false);
  });
});

describe('superpower-planning', () => {
  const project = () =>
    Object.fromEntries(
      Object.entries(world.files(world.path('.planning'))).filter(([name]) => !/^(stash|archive|\.kept)\//.test(name)),
    );
  const state = () => world.ok('planning', 'state').trim();

  beforeEach(() => {
    world = new World();
    world.write('.planning/progress.md', DASHBOARD);
    world.write('.planning/design.md', '# Price cache\r\n');
    world.write('.planning/agents/tester/findings.md', '- It is slow\n');
  });

  it('does not take a dashboard with a pending row, or a failed review, for complete', () => {
    assert.deepEqual([state(), world.cli('planning', 'check').status], ['active', 1]);
    apply('phase', '2', 'in_progress');
    assert.equal(world.read('.planning/progress.md'), DASHBOARD.replace('⏳ pending', 'in_progress'));
    apply('phase', '2', 'complete');
    assert.deepEqual([state(), world.cli('planning', 'check').status], ['complete', 0]);
    world.edit('.planning/progress.md', 'PASS', 'FAIL (round 2/3)');
    assert.match(world.cli('planning', 'check').stdout, /a review of it failed/);
  });

  it('takes the tasks of plan.md until there is a dashboard, and never those of the log', () => {
    world.write('.planning/progress.md', '# Progress Log\n\n### Phase 1: Think\n- **Status:** complete\n');
    assert.equal(world.json('planning', 'show').completion.state, 'no-phases');
    world.write(
      '.planning/plan.md',
      '# Cache\n\n### Task 1: Sketch\n\n- [ ] Draw it\n\n### Task 2: Build\n\n- [ ] Code it\n',
    );
    apply('tick', '1');
    assert.deepEqual(world.json('planning', 'show').completion, { state: 'incomplete', total: 2, complete: 1 });
  });

  it('swaps projects through stashes, and loses no byte of either', () => {
    const first = project();
    world.refuses(/Stash or archive it first/, 'planning', 'create', 'Other', '--layout', 'sp', '--apply');
    apply('stash', '--note', 'Before the build');
    assert.equal(state(), 'empty');
    world.refuses(/nothing in/, 'planning', 'stash', '--apply');
    assert.match(world.ok('planning', 'stashes'), /-price-cache +Price cache/);

    apply('create', 'Other work', '--layout', 'sp', '--phases', 'a | b');
    world.ok('memory', 'finding', 'Mine', '--role', 'tester', '--apply');
    const second = project();
    apply('restore', 'price-cache');
    assert.deepEqual(project(), first);
    assert.match(Object.values(world.files(world.path('.planning/.kept'))).join(), /Before the build/);
    apply('restore', 'other-work');
    assert.deepEqual(project(), second);
    assert.deepEqual(world.json('planning', 'show').phases[0].title, 'a | b');
    world.refuses(/no stash "other-work"/, 'planning', 'restore', 'other-work', '--apply');
  });

  it('finds a stash by the name that it was given, in any script', () => {
    for (const name of ['价格缓存', 'Price Cache']) {
      world.write('.planning/progress.md', DASHBOARD);
      apply('stash', name);
      apply('restore', name);
      assert.equal(world.read('.planning/progress.md'), DASHBOARD);
    }
  });

  it('knows a dashboard by a heading in Chinese, or with no-break spaces', () => {
    for (const heading of ['任务状态看板', 'Task\u00A0Status\u00A0Dashboard']) {
      world.write('.planning/progress.md', DASHBOARD.replace('Task Status Dashboard', heading));
      assert.equal(world.json('planning', 'show').completion.total, 2);
    }
  });

  it('lets no old reminder outweigh a pending row', () => {
    world.write('.planning/progress.md', `${DASHBOARD}\nARCHIVE REMINDER\n`);
    assert.equal(world.json('planning', 'state').state, 'active');
  });

  it('restores an old one-file stash', () => {
    world.write('.planning/stash/2026-01-01-old.md', '# Stash: old\n\n## Current Goal\nFinish the parser\n');
    apply('restore', 'old');
    assert.equal(world.json('planning', 'show').goal, 'Finish the parser');
    assert.match(world.read('.planning/findings.md'), /# Stash: old/);
    assert.equal(world.json('planning', 'stashes').length, 1);
  });

  it('archives with a summary that can be searched', () => {
    world.refuses(/not complete/, 'planning', 'archive', '--apply');
    apply('phase', '2', 'complete');
    apply('archive', '--note', 'Prices are cached', '--lessons', '## Expire by version');
    const [{ path, about }] = world.json('planning', 'archives', 'EXPIRE version');
    assert.equal(about, 'Prices are cached');
    assert.match(world.read(`${path}/summary.md`), /## Lessons Learned\n\n\\## Expire by version/);
    assert.ok(world.has(`${path}/agents/tester/findings.md`));
    assert.deepEqual([state(), world.json('planning', 'archives', 'absent')], ['empty', []]);
    assert.equal(world.json('search', 'expire')[0].status, 'archived');
  });

  it('keeps what a reset clears, and leaves alone files that another plan shares', () => {
    const before = project();
    world.write('.planning/task_plan.md', TASK_PLAN);
    world.refuses(/shares these files/, 'planning', 'reset', '--apply');
    world.exec('rm', ['.planning/task_plan.md']);
    const { kept } = world.json('planning', 'reset', '--apply');
    assert.deepEqual([world.files(kept), state()], [before, 'empty']);
    assert.deepEqual(Object.keys(project()), ['progress.md']);
    assert.match(apply('reset'), /Nothing to change/);
  });

  it('starts in a plain repository, which it tells to ignore the folder', () => {
    world.root = world.path('../fresh');
    world.write('.gitignore', 'dist');
    world.commitAll();
    assert.equal(state(), 'missing');
    apply('create', 'Cache', '--layout', 'superpower-planning');
    apply('add', 'Sketch');
    assert.match(world.read('.planning/progress.md'), /\| Sketch \| pending \|/);
    assert.equal(world.git('.', 'status', '--short'), ' M .gitignore\n');
  });

  it("logs an error under the template's own columns", () => {
    world.ok('memory', 'error', 'Timed out', '--attempt', '2', '--resolution', 'Retried', '--apply');
    assert.match(world.read('.planning/progress.md'), /\| +\| Timed out \| 2 \| Retried \|/);
    assert.match(world.ok('catch-up'), /- Timed out · 2 · Retried/);
  });
});

describe('working memory of an in-place plan', () => {
  const hook = (session: string, event: object) => {
    const input = JSON.stringify({ session_id: session, cwd: world.root, ...event });
    world.write('../payload.json', input);
    return world.exec('sh', ['-c', `node "${CLI}" hook claude < ../payload.json`]).stdout;
  };
  const prompt = (session: string, text: string) =>
    hook(session, { hook_event_name: 'UserPromptSubmit', prompt: text });
  const start = (session: string) => hook(session, { hook_event_name: 'SessionStart' });
  const write = (session: string, path: string) =>
    hook(session, { hook_event_name: 'PreToolUse', tool_name: 'Write', tool_input: { file_path: world.path(path) } });

  beforeEach(() => {
    world = new World();
    named('export');
  });

  it('keeps findings, ledgers and delegates beside it, and catches up', () => {
    world.write('src/a.js', 'a\n');
    world.commitAll();
    world.write('src/a.js', 'b\n');
    world.ok('memory', 'finding', 'Dates are local', '--apply');
    for (const worker of ['one', 'two']) world.ok('memory', 'ledger', `Did ${worker}`, '--worker', worker, '--apply');
    world.ok(
      'delegate',
      'create',
      'Where is tax added?',
      '--name',
      'tax',
      '--id',
      world.path('.planning/export'),
      '--apply',
    );
    assert.equal(
      JSON.parse(world.read('.planning/export/delegates/tax/status.json')).brief_path,
      '.planning/export/delegates/tax/brief.md',
    );
    assert.deepEqual(
      world.json('memory', 'events').map(({ tick }: { tick: number }) => tick),
      [1, 2],
    );
    assert.match(
      world.ok('catch-up'),
      /agent-reported: 2 of 3[^]*Write the CSV encoder[^]*Phase 3: Ship[^]*Dates are local[^]*rounded twice[^]*Did two[^]*tax \(pending\)[^]*src\/a\.js/,
    );
    assert.equal(world.json('drift', 'make the encoder quote commas').drift, 'related');
    assert.equal(world.json('history').conversations, 0);

    world.agent('cat > /dev/null; echo "## Summary"; echo "In totals.js"');
    world.ok('delegate', 'run', 'tax');
    world.ok('delegate', 'promote', 'tax', '--apply');
    assert.match(world.read('.planning/export/findings.md'), /> In totals\.js/);
  });

  it('wakes the hooks only in a conversation that was bound through us', () => {
    named('other', '# Other\n\n## Goal\nPaint the shed.\n');
    world.write('.planning/.active_plan', 'export\n');
    assert.equal(start('a'), '');
    for (const selector of ['export', 'mistyped']) {
      world.env.PLAN_ID = selector;
      assert.equal(start('a'), '');
    }
    delete world.env.PLAN_ID;

    prompt('a', 'plan-manager bind export');
    prompt('b', 'plan-manager bind other');
    assert.match(start('a'), /download invoices/);
    assert.doesNotMatch(start('b'), /invoices/);
    assert.match(prompt('c', 'plan-manager bind export'), /already has a writer/);
    prompt('c', 'plan-manager bind export --observe');

    assert.deepEqual([write('a', 'src/a.js'), write('c', '.planning/export/delegates/x/result.md')], ['', '']);
    assert.match(write('c', '.planning/export/task_plan.md'), /only observes/);
    assert.match(write('a', '.planning/export/.attestation'), /only a person attests/);
    const command = 'plan-manager planning attest --apply';
    assert.match(
      hook('a', { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } }),
      /Only a person/,
    );
    world.settings({ stop_gate: 1 });
    assert.match(hook('a', { hook_event_name: 'Stop' }), /export is not finished/);

    world.env.PLAN_SESSION_KEY = 'claude:c';
    world.refuses(/Only the writer/, 'planning', 'tick', '3', '--apply');
    delete world.env.PLAN_SESSION_KEY;
    prompt('a', 'plan-manager unbind');
    assert.equal(start('a'), '');
  });

  it("gives no conversation another plan's memory, by default or once its own plan is gone", () => {
    named('other', '# Other\n\n## Goal\nPaint the shed.\n');
    world.write('.planning/.active_plan', 'export\n');
    prompt('b', 'plan-manager bind other');
    world.refuses(/Name the plan/, 'catch-up');
    hook('b', { hook_event_name: 'SessionEnd' });
    assert.match(world.ok('catch-up'), /download invoices/);
    assert.match(start('b'), /Keep what you learn[^]*Paint the shed/);
    world.exec('rm', ['-r', '.planning/other']);
    named('third', '# Other\n\n## Goal\nMow the lawn.\n');
    assert.match(start('b'), /There is no plan/);
  });

  it('is steered from a chat, which cannot force it, within the size of a tool list', async () => {
    const chat = await Chat.open(world);
    await chat.write('planning', { action: 'tick', box: 3 });
    assert.match(await chat.ask('planning', { action: 'show' }), /"box":3,"done":true/);
    await chat.write('planning', { action: 'finding', text: 'From a chat' });
    assert.match(await chat.ask('planning', { action: 'catch_up' }), /From a chat/);
    await chat.refuses(/A chat cannot/, 'planning', { action: 'finish', force: true });

    for (const setUp of [() => undefined, () => world.ok('init', '--apply')]) {
      setUp();
      for (const locale of ['en', 'zh-cn']) {
        const { tools } = await (await Chat.open(world, '--locale', locale)).client.listTools();
        const size = Buffer.byteLength(JSON.stringify(tools));
        assert.ok(tools.some(({ name }) => name === 'planning') && size < 9000, `${locale}: ${size} bytes`);
        assert.ok(tools.every(({ description }) => description!.length < 2048));
      }
    }
  });
});
