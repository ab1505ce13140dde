import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { copyCase, CORPUS } from '../support/planning';
import { CLI, World } from '../support/world';

const DIR = '.planning/add-limits';

describe('a state.json task', () => {
  let world: World;
  const planning = (...args: string[]) => world.ok('planning', ...args, '--apply');
  const refuses = (reason: RegExp, ...args: string[]) => world.refuses(reason, 'planning', ...args, '--apply');
  const state = (dir = DIR) => JSON.parse(world.read(`${dir}/state.json`));
  const assertValid = (id = 'add-limits') => assert.deepEqual(world.json('planning', 'validate', id).problems, []);
  const as = (key: string) => (world.env.PLAN_SESSION_KEY = key);
  const sessions = () =>
    Object.values(world.files(world.path('.planning/.sessions')))
      .map((text) => JSON.parse(text))
      .map(({ session_key, role, task_slug }) => `${session_key} ${role} ${task_slug}`)
      .sort();

  /** The lines that an edit adds to a file, and the number that it takes away. */
  function changesTo(name: string, edit: () => void) {
    const before = world.read(`${DIR}/${name}`).split('\n');
    edit();
    const after = world.read(`${DIR}/${name}`).split('\n');
    return [after.filter((line) => !before.includes(line)), before.filter((line) => !after.includes(line)).length];
  }

  beforeEach(() => {
    world = new World();
    planning('create', 'Add limits', '--layout', 'ctp', '--goal', 'Limit each client.');
  });

  it('is created active, and each edit changes its state and only the lines that repeat it', () => {
    assert.deepEqual(readdirSync(world.root), ['.planning']);
    assert.deepEqual(sessions(), ['workspace:default writer add-limits']);
    assert.equal(world.read('.planning/.active_task'), 'add-limits\n');
    world.edit(`${DIR}/task_plan.md`, '- Next Action: Settle the goal,', '* **Next action**： Settle the goal,\n ');
    world.write(`${DIR}/task_plan.md`, `\uFEFF${world.read(`${DIR}/task_plan.md`).replaceAll('\n', '\r\n')}`);
    assertValid();

    assert.deepEqual(
      changesTo('task_plan.md', () => planning('next', 'Find the <!-- entry points')),
      [['* **Next action**： Find the `<!--` entry points\r'], 2],
    );
    planning('phase', 'clarify', 'complete');
    planning('add', 'Roll out');
    planning('move', '--phase', 'roll-out', '--to', '3');
    planning('phase', 'Roll out', 'in_progress');
    planning('add', 'Tell the users', '--phase', 'roll-out');
    planning('entry', 'blocker', 'No staging');
    planning('entry', 'criterion', 'The 101st request gets 429');
    planning('goal', 'Limit each token.');
    refuses(/cannot do this/, 'phase', 'plan', 'skipped');
    const { status, mode, current_phase, phases } = state();
    assert.deepEqual([status, mode, current_phase], ['blocked', 'execute', 'roll-out']);
    const order = ['clarify', 'plan', 'roll-out', 'execute', 'verify'];
    assert.deepEqual(
      phases.map(({ id }) => id),
      order,
    );
    assert.deepEqual(world.read(`${DIR}/task_plan.md`).match(/(?<=^### )[\w-]+/gm), order);
    assert.match(
      world.read(`${DIR}/task_plan.md`),
      /Blockers:\r\n {2}- No staging\r\n- V[^]*Goal\r\n\r\nLimit each token/,
    );
    assert.equal(world.json('planning', 'show').phases[2].boxes[0].text, 'Tell the users');
    assertValid();
    planning('entry', 'blocker', 'No staging', '--remove');
    assert.equal(state().status, 'active');
    assert.doesNotMatch(world.read(`${DIR}/task_plan.md`), /No staging|[^\r]\n/);
  });

  it('adds a box to the phase that is named, though the Markdown lacks an earlier one', () => {
    world.edit(`${DIR}/task_plan.md`, '### clarify\n\n- **Status:** in_progress\n\n', '');
    planning('add', 'Sketch it', '--phase', 'plan');
    assert.match(world.read(`${DIR}/task_plan.md`), /### plan\n\n- \[ \] Sketch it/);
    refuses(/has no phase "clarify"/, 'add', 'Ask', '--phase', 'clarify');
  });

  it('reads what was typed by hand: a null for nothing, and a role in capitals', () => {
    world.write(`${DIR}/state.json`, JSON.stringify({ ...state(), primary_repo: null, blockers: null }));
    world.write(
      '.planning/.sessions/a.json',
      JSON.stringify({ session_key: 'a', task_slug: 'add-limits', role: 'Observer' }),
    );
    const { writer, observers, problems } = world.json('planning', 'show');
    assert.deepEqual([writer, observers, problems], ['workspace:default', ['a'], []]);
  });

  it('stays valid with an entry that looks like a box', () => {
    planning('entry', 'criterion', '[x] marks the spot');
    assertValid();
  });

  it('is done only when the latest row of each verify command passes, even by force', () => {
    const log = (result: string) =>
      world.edit(`${DIR}/progress.md`, '|\n\n## Session', `|\n| | \`npm test\` | ${result} | |\n\n## Session`);
    refuses(/no verify command/, 'finish', '--force');
    planning('entry', 'verify-command', 'npm test');
    planning('entry', 'verify-command', 'cat log | grep -c ok');
    refuses(/no such entry/, 'record', 'npm t', 'pass');
    planning('record', 'cat log | grep -c ok', 'pass');
    refuses(/no row for npm test$/m, 'finish', '--force');
    log('pass');
    log('not ok');
    refuses(/latest result of npm test is "not ok"/, 'finish', '--force');
    log('12 passed, 0 failed');
    world.ok('delegate', 'create', 'Who calls it?', '--name', 'callers', '--apply');
    assert.deepEqual(state().delegation.active, ['callers']);
    refuses(/callers is still open/, 'finish', '--force');
    refuses(/callers is still open/, 'archive');
    world.ok('delegate', 'cancel', 'callers', '--apply');
    assert.deepEqual(state().delegation.active, []);
    refuses(/clarify \(in progress\)/, 'finish');
    for (const phase of ['clarify', 'plan', 'execute']) planning('phase', phase, 'complete');
    assert.equal(state().status, 'verifying');

    planning('finish');
    assert.deepEqual([state().status, state().phases[3].status], ['done', 'complete']);
    assert.deepEqual([sessions(), world.has('.planning/.active_task')], [[], false]);
    planning('archive', 'add-limits', '--note', 'Shipped');
    assert.deepEqual([state().status, state().mode, state().current_phase], ['archived', 'archive', 'archive']);
    assert.match(world.read(`${DIR}/progress.md`), /Archived: Shipped/);
    assertValid();
    refuses(/is archived/, 'next', 'More');
  });

  it('says where its files disagree with its state, and mends all but what only the Markdown has', () => {
    const rest = { ...state(), mode: undefined };
    const delegation = { ...rest.delegation, active: ['gone'] };
    world.write(`${DIR}/state.json`, JSON.stringify({ ...rest, status: 'paused', edge_cases: ['Empty'], delegation }));
    world.edit(`${DIR}/task_plan.md`, '## Acceptance Criteria\n', '## Acceptance Criteria\n\n- Mine\n');
    for (const name of ['delegates', 'progress.md']) rmSync(world.path(`${DIR}/${name}`), { recursive: true });
    const { status, stdout } = world.cli('planning', 'validate');
    assert.equal(status, 1);
    for (const said of [
      /key mode is missing/,
      /delegation.active/,
      /md:6: Task Status says "`active`"/,
      /progress.md:1/,
    ])
      assert.match(stdout, said);
    planning('fix');
    assert.match(world.ok('planning', 'validate'), /^! .*"Mine", which state.json lacks.\n$/);

    world.write(`${DIR}/state.json`, '{"slug": "add-limits", "phases": [');
    refuses(/state.json:1: This is not valid JSON/, 'fix');
    refuses(/state.json:1: This is not valid JSON/, 'next', 'More');
  });

  it('has one writer, any observers, and a steal; pausing frees them all', () => {
    as('claude:a/b');
    world.refuses(/already has a writer: workspace:default/, 'bind', 'add-limits');
    world.ok('bind', 'add-limits', '--observe');
    assert.ok(world.has('.planning/.sessions/workspace-default-d8b30bbeb53f.json'));
    refuses(/Only the writer/, 'next', 'Mine');
    world.ok('delegate', 'create', 'Look around', '--apply');
    world.refuses(/single hyphens/, 'delegate', 'create', 'Look', '--name', 'a_b', '--apply');
    world.ok('bind', 'add-limits', '--steal');
    assert.deepEqual(sessions(), ['claude:a/b writer add-limits', 'workspace:default observer add-limits']);

    // As if its own scripts had made the binding.
    rmSync(join(world.configHome, 'conversations'), { recursive: true });
    as('');
    assert.match(planning('activate', 'add-limits'), /only observe it/);
    as('claude:a/b');
    world.ok('unbind');
    assert.deepEqual(sessions(), ['workspace:default observer add-limits']);
    as('');
    planning('pause');
    assert.deepEqual([state().status, sessions()], ['paused', []]);
    planning('resume');
    assert.deepEqual([state().status, sessions()], ['active', ['workspace:default writer add-limits']]);
    assertValid();
  });

  it('has a scope and worktrees in its own files, from which its root is found', () => {
    for (const name of ['api', 'web']) {
      world.write(`${name}/a.txt`, 'old\n');
      world.commitAll(name);
      world.ok('repo', 'register', name, '--apply');
    }
    world.ok('repo', 'scope', 'add-limits', '--repo', 'api', '--repo', 'web', '--primary', 'web', '--apply');
    assert.match(world.read(`${DIR}/task_plan.md`), /^- Primary Repo: `web`\n- Repo Scope: api, web$/m);
    assertValid();

    world.write('api/a.txt', 'half done\n');
    assert.match(world.ok('catch-up'), /api:\n a.txt \| 2/);
    assert.match(planning('create', 'Fix login'), /not made the active one[^]*uncommitted work: api\/a.txt/);
    refuses(/uncommitted work: api\/a.txt/, 'activate', 'fix-login');
    world.ok('repo', 'scope', 'fix-login', '--repo', 'web', '--apply');
    as('manual:second');
    world.refuses(/would share the checkout web with add-limits/, 'bind', 'fix-login');
    world.ok('repo', 'worktree', 'add', 'fix-login', 'web', '--apply');
    world.ok('bind', 'fix-login');
    const [binding] = JSON.parse(world.read('.planning/.runtime/task_repo_bindings/fix-login.json')).bindings;
    assert.deepEqual([binding.checkout_path, binding.branch], ['.worktrees/fix-login/web', 'task/fix-login']);
    for (const dir of ['api', binding.checkout_path])
      assert.match(world.exec('node', [CLI, 'context'], world.path(dir)).stdout, /^Task: fix-login/);
    assert.equal(world.has(join(world.configHome, 'work')), false);
  });

  it('finds its spec, and never guesses among several', () => {
    const spec = () => world.json('planning', 'spec');
    assert.equal(spec().status, 'none');
    for (const name of ['openspec/changes/archive/old/proposal.md', 'openspec/changes/new-theme/proposal.md'])
      world.write(name, '');
    world.write('specs/002-billing/spec.md', '');
    assert.deepEqual([spec().status, spec().candidates.length], ['ambiguous', 2]);
    refuses(/Name one: openspec\/changes\/new-theme, specs\/002-billing/, 'link');
    refuses(/no spec at/, 'link', 'nowhere');
    world.write('specs/003-add-limits/spec.md', '');
    assert.deepEqual([spec().status, spec().ref], ['detected', 'specs/003-add-limits']);
    planning('link');
    assert.deepEqual(state().spec_context.artifact_refs, ['specs/003-add-limits/spec.md']);
    planning('link', 'new-theme');
    assert.deepEqual([spec().status, state().spec_context.provider], ['linked', 'openspec']);
    assert.match(world.read(`${DIR}/task_plan.md`), /Spec Context: openspec, openspec\/changes\/new-theme/);
    planning('unlink');
    assert.equal(spec().status, 'detected');
  });

  it('opens a workspace that the original scripts made', function () {
    if (!CORPUS) this.skip();
    rmSync(world.path('.planning'), { recursive: true });
    const expected = copyCase(world, '11-generated-task-workspace');
    const before = world.files();
    assert.deepEqual(
      world.json('repo', 'list').map(({ id }) => id),
      expected.repos,
    );
    for (const id of Object.keys(expected.tasks)) {
      const task = expected.tasks[id];
      const shown = world.json('planning', 'show', id);
      const { repo_scope, primary_repo, repos } = world.json('repo', 'show', id);
      const worktrees = repos.filter(({ mode }) => mode === 'worktree').map((repo) => [repo.id, repo.checkout]);
      assert.deepEqual(
        [shown.status, shown.completion.total, shown.boxes, shown.writer, shown.observers, repo_scope, primary_repo],
        [
          task.status,
          task.phases.total,
          task.checkboxes,
          task.writer,
          task.observers,
          task.repoScope,
          task.primaryRepo,
        ],
      );
      assert.deepEqual(Object.fromEntries(worktrees), task.worktrees);
      assert.deepEqual(
        Object.fromEntries(shown.delegates.map((lane) => [lane.id, { kind: lane.kind, status: lane.status }])),
        task.delegates,
      );
      assert.equal(world.cli('planning', 'validate', id).status, task.upstreamValidateExit);
    }
    assert.equal(world.json('context').task, expected.activeTask);
    as('manual:second');
    assert.equal(world.json('context').task, expected.resolvesTo['PLAN_SESSION_KEY=manual:second']);
    assert.deepEqual(world.files(), before);
  });
});
