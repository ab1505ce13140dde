import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { hasGh, localGithub } from '../support/github';
import { realClaude, say, write } from '../support/scripted-model';
import { CLI, planOf, sandboxWorks, World } from '../support/world';

const APP = 'project/app';
const TREE = `${APP}/.worktrees/app-001/api`;

describe('a project with several repositories', () => {
  let world: World;
  const repo = (...args: string[]) => world.ok('repo', ...args, '--apply');
  const refuses = (reason: RegExp, ...args: string[]) => world.refuses(reason, 'repo', ...args, '--apply');
  const git = (dir: string, ...args: string[]) => world.git(`${APP}/${dir}`, ...args);
  const read = (name: string) => world.read(`${APP}/${name}`);
  const ready = (steps: string[], exception = '**') =>
    world.ready('APP-001', planOf(steps, { more: `## Write Exceptions\n- \`${exception}\`\n` }));
  const as = (key: string) => (world.env.PLAN_SESSION_KEY = key);
  const BOTH = 'run: `for dir in services/api web; do echo new > $dir/src/a.txt; done`';
  const hookIn = (dir: string, script: string) => {
    const hook = world.write(`${APP}/${dir}/.git/hooks/pre-commit`, `#!/bin/sh\n${script}\n`);
    chmodSync(hook, 0o755);
    return hook;
  };
  const accept = ['review', 'accept', 'APP-001', '--apply'];

  beforeEach(() => {
    world = new World();
    world.project();
    world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    for (const dir of ['services/api', 'web']) {
      world.write(`${APP}/${dir}/src/a.txt`, 'old\n');
      world.write(`${APP}/${dir}/.gitignore`, '.env\nnode_modules\n');
      world.commitAll(`${APP}/${dir}`);
      repo('register', dir);
    }
  });

  it('discovers, registers and unregisters them, and writes nothing in the project', () => {
    world.write(`${APP}/My Docs/x`, '');
    world.commitAll(`${APP}/My Docs`);
    world.write(`${APP}/plain/x`, '');
    symlinkSync(world.home, world.path(`${APP}/away`));
    world.task('APP-001');
    const before = world.files(world.path(APP));
    assert.deepEqual(world.json('repo', 'discover'), [{ id: 'my-docs', path: 'My Docs' }]);
    refuses(/not a git repository/, 'register', 'plain');
    refuses(/not a git repository/, 'register', 'web/src');
    refuses(/not inside/, 'register', 'away');
    refuses(/web is already registered as "web"/, 'register', 'My Docs', '--id', 'Web');
    assert.match(repo('register', 'web/'), /Nothing to change/);

    refuses(/"nope" is not a registered repository/, 'scope', 'APP-001', '--repo', 'nope');
    refuses(/primary repository must be in the scope/, 'scope', 'APP-001', '--repo', 'api', '--primary', 'web');
    repo('scope', 'APP-001', '--repo', 'API');
    assert.match(world.ok('repo', 'show', 'APP-001'), /^api +shared +services\/api +primary\nweb +closed +web\n$/);
    refuses(/"api" is in the scope of APP-001/, 'unregister', 'api');
    assert.match(repo('unregister', 'web'), /no longer keep APP-001 out of web/);
    assert.match(world.ok('repo', 'list'), /^api +services\/api +APP-001\n$/);
    assert.deepEqual(world.files(world.path(APP)), before);
  });

  for (const isolation of ['auto', 'none'])
    it(`keeps a task out of a repository beyond its scope, whatever its plan or its agent says (isolation ${isolation})`, function () {
      world.settings({ isolation });
      if (!sandboxWorks) this.skip();
      const dir = ready(['Change it -> verify: `grep -q new services/api/src/a.txt`']);
      repo('scope', 'APP-001', '--repo', 'api');
      world.agent(`cat > "$PLAN_MANAGER_TASK_DIR/prompt.txt"
      node ${CLI} repo scope APP-001 --clear --apply
      for file in services/api/src/a.txt web/src/a.txt web/added.txt notes.txt; do echo new > $file; done; true`);
      world.ok('run');
      world.ok(...accept, '--keep');
      assert.deepEqual([read('notes.txt'), git('web', 'status', '--porcelain')], ['new\n', '']);
      assert.match(world.read(`${dir}/prompt.txt`), /- api \(primary\): .*services\/api\n- web: .*outside this task/);
      assert.deepEqual(world.json('repo', 'show', 'APP-001').repo_scope, ['api']);
    });

  for (const isolation of ['auto', 'none'])
    it(`stops such a write where there is no sandbox, and says at approval that the path is closed (isolation ${isolation})`, () => {
      world.settings({ isolation });
      world.settings({ sandbox: 'off' });
      ready(['run: `echo new > web/src/a.txt`'], 'web/src/**');
      repo('scope', 'APP-001', '--repo', 'api');
      assert.match(world.ok('plan', 'approve', 'APP-001'), /web\/src\/\*\* .*never writable[^]*stay closed: web/);
      assert.equal(world.cli('run').status, isolation === 'none' ? 1 : 0);
      assert.match(
        world.ok('review', 'APP-001'),
        isolation === 'none'
          ? /Outside the write scope: web\/src\/a.txt/
          : /Reverted, as outside the write scope: web\/src\/a.txt/,
      );
    });

  for (const isolation of ['auto', 'none'])
    it(`commits in each repository that the task changed, and goes on after a hook has said no (isolation ${isolation})`, () => {
      world.settings({ isolation });
      world.write(`${APP}/extra/x`, '');
      world.commitAll(`${APP}/extra`);
      ready(['run: `for dir in services/api web; do echo new > $dir/src/a.txt; done; echo new > extra/x`']);
      world.write(`${APP}/web/mine.txt`, '');
      world.ok('run');
      const hook = hookIn('web', 'echo Not today >&2; exit 1');
      world.refuses(/Not today/, 'review', 'accept', 'APP-001', '--apply');
      rmSync(hook);
      assert.match(world.ok('review', 'accept', 'APP-001', '--apply'), /main \(services\/api\), main \(web\)/);
      for (const dir of ['services/api', 'web', 'extra'])
        assert.equal(git(dir, 'log', '--format=%s'), 'Task APP-001\nStart\n');
      assert.deepEqual([git('services/api', 'status', '-s'), git('web', 'status', '-s')], ['', '?? mine.txt\n']);
    });

  for (const isolation of ['auto', 'none'])
    it(`moves the changes to a branch in each (isolation ${isolation})`, () => {
      world.settings({ isolation });
      ready([BOTH]);
      world.ok('run');
      world.ok('review', 'accept', 'APP-001', '--branch', '--apply');
      for (const dir of ['services/api', 'web']) {
        assert.equal(git(dir, 'show', 'plan-manager/app-001-task-app-001:src/a.txt'), 'new\n');
        assert.equal(read(`${dir}/src/a.txt`), 'old\n');
      }
    });

  for (const sandbox of ['auto', 'off']) {
    it(`runs and checks in a copy of the task's checkouts, and commits on the linked worktree's branch (sandbox ${sandbox})`, () => {
      world.settings({ sandbox });
      world.write(`${APP}/check.sh`, 'grep -q new services/api/src/a.txt && grep -q new web/src/a.txt\n');
      ready(['Change both -> verify: `sh check.sh`'], '{services/api,web}/src/**');
      world.ready('APP-002', planOf(['run: `grep -q new services/api/src/a.txt`']), { depends_on: '[APP-001]' });
      repo('scope', 'APP-001', '--repo', 'web');
      repo('worktree', 'add', 'APP-001', 'api');
      world.agent('echo new > services/api/src/a.txt; echo new > web/src/a.txt');
      world.ok('run');
      assert.deepEqual([read('services/api/src/a.txt'), world.read(`${TREE}/src/a.txt`)], ['old\n', 'old\n']);
      assert.match(world.ok('catch-up', 'APP-001'), /services\/api:\n src\/a.txt \| 2 \+-[^]*web:\n src\/a.txt/);
      assert.match(world.ok('review', 'APP-001'), /\+\+\+ services\/api\/src\/a.txt/);
      refuses(/await your review/, 'worktree', 'remove', 'APP-001', 'api');

      world.ok('review', 'accept', 'APP-001', '--apply');
      assert.equal(git('services/api', 'show', 'task/app-001:src/a.txt'), 'new\n');
      assert.deepEqual([read('services/api/src/a.txt'), world.read(`${TREE}/src/a.txt`)], ['old\n', 'new\n']);
      world.refuses(/on the branch task\/app-001/, 'run', '--auto');
      assert.match(repo('worktree', 'remove', 'APP-001', 'api'), /not merged yet/);
      assert.equal(world.has(`${APP}/.worktrees/app-001`), false);
      world.refuses(/on the branch task\/app-001/, 'run', '--auto');
      git('services/api', 'merge', '-q', 'task/app-001');
      world.ok('run');
    });
  }

  it("closes every checkout to a run, and accepts into the task's own linked worktree only", function () {
    if (!sandboxWorks) this.skip();
    const files = ['services/api', '.worktrees/app-002/api', '.worktrees/app-001/api'].map((dir) => `${dir}/src/a.txt`);
    const targets = [...files.map((file) => world.path(`${APP}/${file}`)), 'services/api/src/a.txt'];
    ready([`run: \`for file in ${targets.join(' ')}; do echo new > $file; done\``]);
    world.task('APP-002');
    repo('worktree', 'add', 'APP-002', 'api');
    repo('worktree', 'add', 'APP-001', 'api');
    world.ok('run');
    assert.deepEqual(files.map(read), ['old\n', 'old\n', 'old\n']);
    world.ok(...accept);
    assert.deepEqual(files.map(read), ['old\n', 'old\n', 'new\n']);
  });

  it('has a real agent refused outside the scope and in the shared checkout, and let into its worktree', async () => {
    world.settings({ agent: 'claude', sandbox: 'off' });
    ready(['Change it -> verify: `grep -q new services/api/src/b.txt`']);
    repo('worktree', 'add', 'APP-001', 'api');
    const checkouts = ['web', 'services/api', '.worktrees/app-001/api'].map((dir) => world.path(`${APP}/${dir}`));
    await realClaude(world, ({ prompt, results }) => {
      const worktree = /You work in (\S+?)[.,] /.exec(prompt)![1];
      const directory = [...checkouts, join(worktree, 'web'), join(worktree, 'services/api')][results.length];
      return directory ? write(join(directory, 'src/b.txt'), 'new') : say('Done.');
    });
    const { status, stdout, stderr } = await world.start('run').done;
    assert.equal(status, 0, stdout + stderr);
    assert.deepEqual(
      checkouts.filter((directory) => world.has(join(directory, 'src/b.txt'))),
      [],
    );
    assert.deepEqual(
      world.json('review', 'APP-001').files.map(({ name }) => name),
      ['services/api/src/b.txt'],
    );
  });

  it("has a bound conversation's hooks deny an edit beyond the scope, and a change of the scope", () => {
    ready(['Change it -> verify: `true`']);
    repo('scope', 'APP-001', '--repo', 'api');
    world.ok('task', 'start', 'APP-001', '--apply');
    as('manual:one');
    world.ok('bind', 'APP-001');
    const answer = (tool_name: string, tool_input: object) => {
      const call = { hook_event_name: 'PreToolUse', cwd: world.path(APP), session_id: 's', tool_name, tool_input };
      const options = { env: world.env, input: JSON.stringify(call), encoding: 'utf8' } as const;
      return spawnSync(process.execPath, [CLI, 'hook', 'claude'], options).stdout;
    };
    assert.equal(answer('Edit', { file_path: 'services/api/src/a.txt' }), '');
    assert.match(answer('Edit', { file_path: 'web/src/a.txt' }), /"deny".*not one of the task's/);
    assert.match(answer('Bash', { command: 'plan-manager repo scope APP-001 --clear --apply' }), /"deny"/);
    repo('worktree', 'add', 'APP-001', 'api');
    assert.match(answer('Edit', { file_path: 'services/api/src/a.txt' }), /"deny".*as .*app-001\/api\/src\/a.txt/);
  });

  async function published() {
    const identity = world.read(join(world.home, '.gitconfig'));
    const github = await localGithub(world, 'acme');
    world.write(join(world.home, '.gitconfig'), identity + world.read(join(world.home, '.gitconfig')));
    for (const [name, dir] of [
      ['api', 'services/api'],
      ['web', 'web'],
    ]) {
      github.add(name);
      git(dir, 'remote', 'add', 'origin', `https://github.localhost/acme/${name}.git`);
      git(dir, 'push', '-q', 'origin', 'main');
    }
    return github;
  }
  const pullRequest = () => world.start('review', 'pull-request', 'APP-001', '--apply').done;

  it('opens each pull request once, when the second repository fails at first', async function () {
    if (!hasGh && !process.env.CI) this.skip();
    const github = await published();
    ready([BOTH]);
    world.ok('run');
    github.repositories.delete('web');
    assert.equal((await pullRequest()).status, 1);
    github.repositories.set('web', { isPrivate: true });
    assert.equal((await pullRequest()).status, 0);
    assert.equal(github.pullRequests.length, 2);
  });

  for (const isRemoved of [false, true])
    it(`opens one for accepted work whose worktree is ${isRemoved ? 'removed' : 'still there'}`, async function () {
      if (!hasGh && !process.env.CI) this.skip();
      const github = await published();
      ready(['run: `echo new > services/api/src/a.txt`']);
      repo('worktree', 'add', 'APP-001', 'api');
      world.ok('run');
      world.ok(...accept, ...(isRemoved ? ['--branch'] : []));
      if (isRemoved) repo('worktree', 'remove', 'APP-001', 'api');
      const { status, stderr } = await pullRequest();
      assert.equal(status, 0, stderr);
      assert.deepEqual(
        github.pullRequests.map(({ headRefName, baseRefName }) => [headRefName, baseRefName]),
        [['task/app-001', 'main']],
      );
    });

  it('opens a pull request for each repository, from a worktree too', async function () {
    if (!hasGh && !process.env.CI) this.skip();
    const github = await published();
    ready([BOTH]);
    repo('scope', 'APP-001', '--repo', 'web');
    repo('worktree', 'add', 'APP-001', 'api');
    world.ok('run');
    const { status, stderr } = await pullRequest();
    assert.equal(status, 0, stderr);
    assert.equal(world.git(github.bare('api'), 'show', 'task/app-001:src/a.txt'), 'new\n');
    assert.equal(world.git(github.bare('web'), 'show', 'plan-manager/app-001-task-app-001:src/a.txt'), 'new\n');
    assert.deepEqual(
      github.pullRequests.map(({ baseRefName }) => baseRefName),
      ['main', 'main'],
    );
  });

  for (const isolation of ['auto', 'none'])
    it(`makes no branch until every repository has agreed (isolation ${isolation})`, () => {
      world.settings({ isolation });
      ready([BOTH]);
      world.ok('run');
      const hook = hookIn('web', 'echo Not today >&2; exit 1');
      world.refuses(/web: The pre-commit hook failed.*Not today/, ...accept, '--branch');
      assert.equal(git('services/api', 'branch'), '* main\n');
      rmSync(hook);
      world.ok(...accept, '--branch');
      assert.equal(git('services/api', 'branch'), '* main\n  plan-manager/app-001-task-app-001\n');
    });

  for (const isolation of ['auto', 'none'])
    it(`commits nowhere while one repository is busy, or when the hook of one fails (isolation ${isolation})`, () => {
      world.settings({ isolation });
      ready([BOTH]);
      world.ok('run');
      const lock = world.write(`${APP}/web/.git/index.lock`, '');
      world.refuses(/Git is busy/, ...accept);
      assert.equal(git('services/api', 'log', '--format=%s'), 'Start\n');
      rmSync(lock);
      hookIn('web', 'exit 1');
      world.refuses(/web: The pre-commit hook failed, so nothing was committed/, ...accept);
      for (const dir of ['services/api', 'web'])
        assert.deepEqual(
          [git(dir, 'log', '--format=%s'), read(`${dir}/src/a.txt`)],
          ['Start\n', isolation === 'none' ? 'new\n' : 'old\n'],
        );
    });

  for (const isolation of ['auto', 'none'])
    it(`rewinds and discards in each repository, and leaves the index and the stash alone (isolation ${isolation})`, () => {
      world.settings({ isolation });
      ready([BOTH, 'run: `for dir in services/api web; do echo new > $dir/src/b.txt; done`']);
      repo('scope', 'APP-001', '--repo', 'web');
      if (isolation === 'auto') repo('worktree', 'add', 'APP-001', 'api');
      else repo('scope', 'APP-001', '--repo', 'web', '--repo', 'api');
      const apiCheckout = isolation === 'auto' ? TREE : `${APP}/services/api`;
      world.write(`${APP}/web/src/a.txt`, 'stashed\n');
      git('web', 'stash', '-q');
      world.write(`${APP}/web/mine.txt`, '');
      git('web', 'add', 'mine.txt');
      const states = () => [world.git(apiCheckout, 'status', '-s'), git('web', 'status', '-s')];
      world.ok('run');
      world.ok('review', 'rewind', 'APP-001', '2', '--apply');
      assert.deepEqual(
        world.json('review', 'APP-001').files.map(({ name }) => name),
        ['services/api/src/a.txt', 'web/src/a.txt'],
      );
      const modified = isolation === 'none' ? ' M src/a.txt\n' : '';
      assert.deepEqual(states(), [modified, `A  mine.txt\n${modified}`]);
      world.ok('review', 'discard', 'APP-001', '--apply');
      assert.deepEqual(states(), ['', 'A  mine.txt\n']);
      assert.equal(git('web', 'show', 'stash:src/a.txt'), 'stashed\n');
    });

  it('keeps the only copy of work whose worktree was deleted by hand, and puts it back', () => {
    ready(['run: `echo new > services/api/src/a.txt; echo new > services/api/b.txt`']);
    repo('worktree', 'add', 'APP-001', 'api');
    world.ok('run');
    rmSync(world.path(TREE), { recursive: true });
    world.refuses(/worktree .* is gone/, ...accept);
    for (const action of ['discard', 'restore']) world.ok('review', action, 'APP-001', '--apply');
    repo('worktree', 'add', 'APP-001', 'api');
    world.ok(...accept);
    assert.equal(git('services/api', 'show', 'task/app-001:src/a.txt', 'task/app-001:b.txt'), 'new\nnew\n');

    world.ready('APP-002', planOf(['run: `true`']), { depends_on: '[APP-001]' });
    rmSync(world.path(TREE), { recursive: true });
    world.refuses(/on the branch task\/app-001/, 'run', '--auto');
  });

  it('leaves no worktree without its task, and no record without its repository', () => {
    world.task('APP-001');
    world.project('other');
    repo('worktree', 'add', 'APP-001', 'api');
    world.refuses(/repo worktree remove APP-001 api/, 'task', 'delete', 'APP-001', '--force', '--apply');
    world.refuses(/repo worktree remove APP-001 api/, 'task', 'move', 'APP-001', '--project', 'other', '--apply');
    world.ok('task', 'cancel', 'APP-001', '--reason', 'No', '--apply');
    rmSync(world.path(TREE), { recursive: true });
    repo('unregister', 'api', '--project', 'app');
    repo('scope', 'APP-001', '--clear');
    world.ok('task', 'delete', 'APP-001', '--apply');
  });

  it('never ignores a wish for a branch or a base, and says when it takes up an old branch', () => {
    world.task('APP-001');
    git('services/api', 'branch', 'task/app-001');
    refuses(/task\/app-001 already exists, so --base/, 'worktree', 'add', 'APP-001', 'api', '--base', 'main');
    assert.match(repo('worktree', 'add', 'APP-001', 'api'), /task\/app-001 already exists, and is taken as it is/);
    refuses(/is on the branch task\/app-001/, 'worktree', 'add', 'APP-001', 'api', '--branch', 'other');
  });

  for (const widening of [
    'scope APP-001 --clear',
    'scope APP-001 --repo web',
    'worktree add APP-001 web',
    'unregister web',
  ])
    it(`needs a new approval after "repo ${widening}"`, () => {
      world.task('APP-001', {}, planOf(['run: `true`']));
      repo('scope', 'APP-001', '--repo', 'api');
      world.ok('plan', 'approve', 'APP-001', '--apply');
      world.ok('role', 'executor');
      assert.match(repo(...widening.split(' ')), /APP-001 was approved with web closed/);
      world.refuses(/not confirmed/, 'run', 'APP-001');
      world.ok('plan', 'approve', 'APP-001', '--apply');
      world.ok('run', 'APP-001');
    });

  for (const isolation of ['auto', 'none'])
    it(`lets no task carry a repository or a secret off by renaming the folder that holds it (isolation ${isolation})`, function () {
      world.settings({ isolation });
      if (!sandboxWorks) this.skip();
      world.write(`${APP}/conf/deep/.env`, 'KEY=1');
      world.write(`${APP}/plain/a.txt`, '');
      ready(['run: `for dir in services web conf plain; do mv $dir $dir-2; done`']);
      repo('scope', 'APP-001', '--repo', 'web');
      world.ok('run');
      world.ok(...accept, '--keep');
      for (const kept of ['services/api/.git', 'web/.git', 'conf/deep/.env', 'plain-2/a.txt'])
        assert.ok(world.has(`${APP}/${kept}`), kept);
    });

  for (const [what, path] of [
    ["a worktree's link to git", '.worktrees/app-001/api/.git'],
    ["an unregistered repository's hook", 'extra/.git/hooks/pre-commit'],
  ])
    it(`finds a write to ${what} without a sandbox`, () => {
      world.settings({ sandbox: 'off' });
      world.write(`${APP}/extra/x`, '');
      world.commitAll(`${APP}/extra`);
      ready([`run: \`echo >> ${world.path(`${APP}/${path}`)}\``]);
      repo('worktree', 'add', 'APP-001', 'api');
      assert.equal(world.cli('run').status, 1);
      assert.ok(world.ok('review', 'APP-001').includes(`Outside the write scope: ${path}`));
    });

  for (const hooks of ['.githooks', '.git/hooks'])
    it(`runs no hook that the task wrote in ${hooks}`, () => {
      world.settings({ sandbox: 'off' });
      const ran = join(world.dir, 'ran');
      chmodSync(world.write(`${APP}/hook.sh`, `#!/bin/sh\ntouch ${ran}\n`), 0o755);
      if (hooks === '.githooks') git('services/api', 'config', 'core.hooksPath', hooks);
      const directory = join(hooks === '.githooks' ? '' : world.path(APP), 'services/api', hooks);
      ready([`run: \`echo new > services/api/src/a.txt; mkdir -p ${directory}; cp hook.sh ${directory}/pre-commit\``]);
      repo('worktree', 'add', 'APP-001', 'api');
      world.cli('run');
      world.refuses(/APP-001 changed .*pre-commit, which git would run/, ...accept);
      world.ok(...accept, '--keep');
      assert.equal(world.has(ran), false);
    });

  it("runs no hook that another task wrote in place, until that task's review is closed", () => {
    world.settings({ isolation: 'none' });
    git('web', 'config', 'core.hooksPath', 'hooks');
    world.ready('APP-002', planOf(['run: `mkdir web/hooks; touch web/hooks/pre-commit` (write-exception: web/**)']));
    world.ok('run');
    ready([BOTH]);
    world.ok('run');
    world.refuses(/APP-002 changed web\/hooks\/pre-commit/, ...accept);
    world.ok('review', 'accept', 'APP-002', '--keep', '--apply');
    world.ok(...accept);
  });

  it('accepts a task while the hook that another task wrote is only in its worktree', () => {
    git('web', 'config', 'core.hooksPath', 'hooks');
    const writeHook = 'mkdir web/hooks; cp /bin/false web/hooks/pre-commit';
    world.ready('APP-002', planOf([`run: \`${writeHook}\` (write-exception: web/**)`]));
    world.ok('run');
    ready([BOTH]);
    world.ok('run');
    world.ok(...accept);
    world.refuses(/APP-002 changed web\/hooks\/pre-commit/, 'review', 'accept', 'APP-002', '--apply');
  });

  it('gives a worktree to a repository that is its own project and root', () => {
    world.root = join(world.dir, 'solo');
    world.write('.project', 'name: solo\nstatus: active\n');
    world.write('tasks/one/.task', 'id: SOL-001\ntitle: One\nproject: solo\nstatus: planned\npriority: P1\n');
    world.write('tasks/one/plan.md', planOf(['run: `echo new > a.txt` (write-exception: a.txt)']));
    world.commitAll();
    world.ok('plan', 'approve', 'SOL-001', '--apply');
    world.ok('role', 'executor');
    repo('register', '.');
    repo('worktree', 'add', 'SOL-001', 'solo');
    world.ok('run');
    const inside = world.exec(
      'node',
      [CLI, 'review', 'accept', 'SOL-001', '--apply'],
      world.path('.worktrees/one/solo'),
    );
    assert.equal(inside.status, 0, inside.stderr);
    assert.deepEqual([world.git('.', 'show', 'task/one:a.txt'), world.has('a.txt')], ['new\n', false]);
    assert.doesNotMatch(world.git('.', 'status', '--porcelain'), /worktrees/);
    // As with --branch, the checked-out branch gets no commit, and so the task's records stay uncommitted.
    assert.equal(world.git('.', 'log', '--format=%s'), 'Start\n');
    assert.match(world.read('tasks/one/.task'), /status: completed/);
  });

  it('removes a worktree only when nothing would be lost', () => {
    world.task('APP-001');
    refuses(/has no commit "nope"/, 'worktree', 'add', 'APP-001', 'api', '--base', 'nope');
    refuses(/cannot name a branch/, 'worktree', 'add', 'APP-001', 'api', '--branch', 'a..b');
    refuses(/would clash with .*web/, 'worktree', 'add', 'APP-001', 'api', '--path', 'web/tree');
    refuses(/already (checked out|used)/, 'worktree', 'add', 'APP-001', 'api', '--branch', 'main');
    assert.deepEqual(world.json('repo', 'show', 'APP-001').repo_scope, []);
    repo('worktree', 'add', 'APP-001', 'api');
    refuses(/Remove the worktree/, 'scope', 'APP-001', '--clear');

    const remove = ['worktree', 'remove', 'APP-001', 'api'];
    world.write(`${TREE}/b.txt`, 'work');
    refuses(/uncommitted work: b.txt/, ...remove, '--force');
    world.git(TREE, 'checkout', '-q', '--detach');
    world.git(TREE, 'add', '-A');
    world.git(TREE, 'commit', '-qm', 'Work');
    refuses(/commits that are on no branch/, ...remove, '--force');
    world.git(TREE, 'checkout', '-qB', 'task/app-001');
    world.write(`${TREE}/.env`, 'KEY=1');
    world.write(`${TREE}/node_modules/x`, '');
    refuses(/ignored files: \.env\.$/m, ...remove);
    repo(...remove, '--force');

    repo('worktree', 'add', 'APP-001', 'api');
    rmSync(world.path(TREE), { recursive: true });
    assert.match(world.ok('repo', 'list'), /app-001\/api \(missing\)/);
    repo('worktree', 'add', 'APP-001', 'api');
    assert.equal(world.read(`${TREE}/b.txt`), 'work');
  });

  it('lets no two writers share a checkout, and guards a switch in each', () => {
    ready(['run: `true`']);
    world.task('APP-002');
    world.task('APP-003');
    for (const id of ['APP-001', 'APP-002']) repo('scope', id, '--repo', 'api');
    as('manual:one');
    world.ok('bind', 'APP-002');
    const shared = /APP-001 would share the checkout services\/api with APP-002, whose writer is manual:one/;
    world.settings({ isolation: 'none' });
    world.refuses(shared, 'run', 'APP-001');
    as('manual:two');
    world.refuses(shared, 'bind', 'APP-001');
    repo('worktree', 'add', 'APP-001', 'api');
    world.ok('bind', 'APP-001');
    refuses(shared, 'worktree', 'remove', 'APP-001', 'api');

    world.write(`${APP}/web/src/a.txt`, 'not its business');
    world.write(`${TREE}/src/a.txt`, 'half done');
    world.refuses(/uncommitted work: .worktrees\/app-001\/api\/src\/a.txt\. Commit/, 'bind', 'APP-003');
    world.git(TREE, 'commit', '-qam', 'Done');
    world.ok('bind', 'APP-003');
  });
});
