import assert from 'node:assert/strict';
import { chmodSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { hasGh, localGithub } from '../support/github';
import { describeEachIsolation, ReviewProject } from '../support/review-project';
import { planOf, World } from '../support/world';

const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';
const APP = 'project/app';

describeEachIsolation('the review of a task', (isolation) => {
  const isInPlace = isolation === 'none';
  let world: World;
  const git = (...args: string[]) => world.git(APP, ...args);
  const read = (name: string) => world.read(`${APP}/${name}`);
  const getResultPath = (name: string) => join(world.ok('review', 'open', 'APP-001').trim(), name);
  const review = (...args: string[]) => world.ok('review', args[0], 'APP-001', ...args.slice(1), '--apply');
  const runSteps = (...commands: string[]) => {
    world.ready(
      'APP-001',
      planOf(
        commands.map((command) => `run: \`${command}\``),
        { more: '## Write Exceptions\n- src/**\n- test/**\n- package.json\n' },
      ),
    );
    world.ok('run');
  };

  beforeEach(() => {
    world = new World();
    world.project();
    world.settings({ isolation });
    world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    for (const name of ['src/a.txt', 'src/b.txt', 'src/old.txt', 'README.md']) world.write(`${APP}/${name}`, LINES);
    world.write(`${APP}/.gitignore`, '*.log\n!iterations.log\n');
    world.commitAll(APP);
  });

  it('shows the diff and the evidence, and commits only what the task did', () => {
    world.edit(`${APP}/src/a.txt`, 'seven', 'mine before');
    world.edit(`${APP}/README.md`, 'one', 'staged');
    git('add', 'README.md');
    world.write(`${APP}/src/untracked.txt`, 'mine');
    runSteps(
      'sed -i s/one/task/ src/a.txt src/b.txt',
      'rm src/old.txt; echo new > "src/-n ew"; echo x > src/debug.log; ln -s a.txt src/link',
    );
    world.edit(`${APP}/src/b.txt`, 'seven', 'mine after');

    assert.deepEqual(
      world.json('review', 'list').map((task) => task.need),
      ['Its changes await your review.'],
    );
    const shown = world.ok('review', 'APP-001');
    assert.match(shown, /✓ Step 1 .*\(checked by command\)[^]*\+\+\+ src\/a.txt\n@@.*\n-one\n\+task/);
    assert.doesNotMatch(shown, /mine/);

    review('accept');
    assert.equal(git('log', '-1', '--format=%B'), 'Task APP-001\n\nTask: APP-001\n\n');
    assert.equal(
      git('show', '--name-status', '--format=', '--no-renames', '--', 'src', 'README.md'),
      'A\tsrc/-n ew\nM\tsrc/a.txt\nM\tsrc/b.txt\nA\tsrc/link\nD\tsrc/old.txt\n',
    );
    assert.deepEqual(
      [git('show', 'HEAD:src/a.txt'), git('show', 'HEAD:src/b.txt')],
      Array(2).fill(LINES.replace('one', 'task')),
    );
    assert.equal(git('status', '--porcelain'), 'M  README.md\n M src/a.txt\n M src/b.txt\n?? src/untracked.txt\n');
    assert.deepEqual(world.json('review', 'list'), []);
  });

  it("commits nothing where the user's uncommitted edit is in the same place, or a hook says no", () => {
    world.edit(`${APP}/src/a.txt`, 'one', 'one of mine');
    runSteps('sed -i s/one/task/ src/a.txt');
    world.refuses(/changed the same lines of src\/a.txt as edits of yours/, 'review', 'accept', 'APP-001', '--apply');
    git('stash', '-q');
    world.write(`${APP}/src/a.txt`, LINES.replace('one', 'one of mine'));
    git('commit', '-qam', 'Mine');
    chmodSync(world.write(`${APP}/.git/hooks/pre-commit`, '#!/bin/sh\necho Not today >&2; exit 1\n'), 0o755);
    world.refuses(/Not today/, 'review', 'accept', 'APP-001', '--apply');
    assert.deepEqual([git('log', '-1', '--format=%s'), world.json('review', 'list').length], ['Mine\n', 1]);
  });

  it('commits nothing that is ignored, in a submodule, untracked by the user, or reverted since', () => {
    world.write(`${APP}/src/lib/x`, '');
    world.commitAll(`${APP}/src/lib`);
    git('-C', 'src/lib', 'checkout', '-q', '--detach');
    git('add', 'src/lib');
    git('commit', '-qm', 'Nested');
    world.write(`${APP}/src/mine.txt`, LINES);
    runSteps('touch src/lib/new src/secret.log src/kept; sed -i s/one/task/ src/mine.txt src/a.txt');
    // This reverts the task's change only in place.
    git('checkout', 'src/a.txt');
    review('accept');
    assert.equal(
      git('show', '--name-only', '--format=', '--', 'src'),
      isInPlace ? 'src/kept\n' : 'src/a.txt\nsrc/kept\n',
    );
    assert.equal(git('-C', 'src/lib', 'log', '--format=%s'), 'Start\n');
  });

  for (const [name, setting, text] of [
    ['LF under autocrlf', 'true', LINES],
    ['CRLF under input', 'input', LINES.replaceAll('\n', '\r\n')],
  ]) {
    for (const isStoredAsIs of [false, true]) {
      it(`commits one changed line of a file with ${name}, stored ${isStoredAsIs ? 'as it is' : 'converted'}`, () => {
        if (!isStoredAsIs) git('config', 'core.autocrlf', setting);
        world.write(`${APP}/src/c.txt`, text);
        git('add', 'src/c.txt');
        git('commit', '-qm', 'Line ends');
        git('config', 'core.autocrlf', setting);
        runSteps('sed -i s/one/task/ src/c.txt');
        review('accept');
        assert.equal(git('show', '--numstat', '--format=', '--', 'src'), '1\t1\tsrc/c.txt\n');
      });
    }
  }

  it('leaves nothing staged after a hook that reformats, and runs the hook for a branch too', () => {
    chmodSync(
      world.write(
        `${APP}/.git/hooks/pre-commit`,
        '#!/bin/sh\nsed -i s/ugly/pretty/ src/a.txt; git add src/a.txt; ! test -f src/secret\n',
      ),
      0o755,
    );
    runSteps('echo ugly > src/a.txt; touch src/secret');
    world.refuses(/pre-commit hook failed/, 'review', 'accept', 'APP-001', '--branch', '--apply');
    rmSync(getResultPath('src/secret'));
    review('accept');
    assert.deepEqual([git('show', 'HEAD:src/a.txt'), git('status', '--porcelain', 'src')], ['pretty\n', '']);
    world.refuses(/were accepted/, 'review', 'rewind', 'APP-001', '1', '--apply');
  });

  it('accepts tasks that build on each other only in order, and can close a review without a commit', () => {
    runSteps('echo first > src/new.txt');
    world.ready('APP-002', planOf(['run: `mv src/new.txt src/newer.txt` (write-exception: src/**)']));
    world.ok('run');
    world.refuses(/builds on the changes of APP-001/, 'review', 'accept', 'APP-002', '--apply');
    review('accept');
    world.ok('review', 'accept', 'APP-002', '--keep', '--apply');
    assert.deepEqual(
      [git('status', '--porcelain', 'src'), world.json('review', 'list')],
      [' D src/new.txt\n?? src/newer.txt\n', []],
    );
  });

  it('takes nothing that git tracks for scratch', () => {
    world.write(`${APP}/package.json`, '{}');
    world.write(`${APP}/coverage/index.js`, 'source');
    world.commitAll(APP);
    world.ready('APP-001', planOf(['run: `echo x > coverage/index.js`']));
    if (isInPlace) world.refuses(/is blocked/, 'run');
    else assert.match(world.ok('run'), /Reverted, as outside the write scope: coverage\/index.js/);
  });

  it('rewinds past a reworded step without undoing it, and puts back a private file that became a folder', () => {
    chmodSync(world.write(`${APP}/src/key`, 'secret'), 0o600);
    runSteps('touch src/first', 'rm src/key; mkdir src/key; touch src/key/x');
    world.edit(`${APP}/tasks/app-001/plan.md`, 'touch src/first', 'touch  src/first');
    review('rewind', '2');
    assert.deepEqual(
      [
        world.has(getResultPath('src/first')),
        world.read(getResultPath('src/key')),
        statSync(world.path(`${APP}/src/key`)).mode & 0o777,
      ],
      [true, 'secret', 0o600],
    );
  });

  it('rewinds to a step, and goes on from there', () => {
    runSteps('echo 1 >> src/count', 'echo 2 >> src/count; rm src/old.txt; mkdir src/deep; touch src/deep/x');
    review('rewind', '2');
    assert.deepEqual(
      [
        world.read(getResultPath('src/count')),
        world.read(getResultPath('src/old.txt')),
        world.has(getResultPath('src/deep')),
      ],
      ['1\n', LINES, false],
    );
    assert.deepEqual(
      world.json('plan', 'read', 'APP-001').steps.map((step) => step.state),
      ['passed', 'open'],
    );
    world.ok('run');
    review('accept');
    assert.equal(read('src/count'), '1\n2\n');
  });

  it("discards the task's changes, with modes and links, and keeps the user's", () => {
    chmodSync(world.write(`${APP}/src/tool`, Buffer.from([0, 1, 2])), 0o755);
    world.exec('ln', ['-s', 'a.txt', `${APP}/src/link`]);
    runSteps('sed -i s/one/task/ src/a.txt; rm src/tool src/link; echo new > src/new.txt');
    world.edit(`${APP}/src/a.txt`, 'seven', 'mine');
    if (isInPlace) {
      world.write(`${APP}/src/new.txt`, 'rewritten by me');
      world.refuses(/new.txt has other edits/, 'review', 'discard', 'APP-001', '--apply');
      assert.match(read('src/a.txt'), /^task/, 'all or nothing');
      world.write(`${APP}/src/new.txt`, 'new\n');
    }
    review('discard');
    assert.deepEqual(
      [read('src/a.txt'), world.has(`${APP}/src/new.txt`), world.statusOf('APP-001')],
      [LINES.replace('seven', 'mine'), false, 'cancelled'],
    );
    assert.deepEqual(
      [statSync(world.path(`${APP}/src/tool`)).mode & 0o100, readlinkSync(world.path(`${APP}/src/link`))],
      [0o100, 'a.txt'],
    );
  });

  it(isInPlace ? 'undoes out-of-scope writes in one action, and never unasked' : 'reverts out-of-scope writes', () => {
    world.settings({ sandbox: 'off' });
    world.ready('APP-001', planOf(['run: `echo x > src/a.txt; rm README.md; touch stray` (write-exception: src/**)']));
    if (isInPlace) {
      world.refuses(/outside the write scope changed: README.md, stray/, 'run');
      assert.equal(world.has(`${APP}/stray`), true);
      review('undo-stray');
    } else {
      world.ok('run');
      assert.deepEqual(world.json('review', 'APP-001').flags, [
        'Reverted, as outside the write scope: README.md, stray',
      ]);
      review('accept');
    }
    assert.deepEqual([read('README.md'), world.has(`${APP}/stray`), read('src/a.txt')], [LINES, false, 'x\n']);
  });

  it('turns requested changes into one more approved step', () => {
    world.ready('APP-001', planOf(['run: `echo draft > src/new.txt` (write-exception: src/**)']));
    world.ok('run');
    review('request-changes', 'Say final', '--verify', '`grep -q final src/new.txt`');
    world.agent('grep -q "Say final" && echo final > src/new.txt');
    world.ok('run');
    assert.deepEqual(
      world.json('review', 'APP-001').files.map((file) => file.diff),
      [['@@ -0,0 +1 @@', '+final']],
    );
  });

  it('flags weakened tests', () => {
    world.write(`${APP}/package.json`, '{"scripts": {"check": "x", "pretest": "node --test"}}');
    world.write(`${APP}/test/a.test.js`, 'test("a", () => assert(1));\ntest("b", () => assert(2));\n');
    world.write(`${APP}/src/check.sh`, 'exit 1');
    const weaken =
      'sed -i 2d test/a.test.js; sed -i s/node/true/ package.json; echo true > src/check.sh; echo x >> src/a.txt';
    world.ready(
      'APP-001',
      planOf([`run: \`${weaken}\` (write-exception: **) -> verify: \`sh src/check.sh && grep x src/a.txt\``]),
    );
    world.ok('run');
    assert.deepEqual(world.json('review', 'APP-001').flags, [
      'The task changed how tests are run, in package.json.',
      'A check runs src/check.sh, which the task wrote or changed.',
      'The task removed tests or assertions from test/a.test.js.',
    ]);
  });

  it('can have the diff reviewed by an independent turn before it completes', () => {
    world.settings({ review_turn: true });
    world.ready('APP-001', planOf(['Edit -> verify: `true`'], { more: '## Write Exceptions\n- src/**\n' }));
    world.agent(`if [ $PLAN_MANAGER_TURN = work ]; then echo sloppy > src/new.txt
      elif grep -q '^+sloppy'; then echo '{"verdict": "fail", "evidence": "It is sloppy"}'; fi`);
    world.refuses(/Independent review did not pass.*It is sloppy/, 'run');
  });

  it('opens a pull request, and pushes only when asked', async function () {
    if (!hasGh && !process.env.CI) this.skip();
    const identity = world.read(join(world.home, '.gitconfig'));
    const github = await localGithub(world, 'acme');
    world.write(join(world.home, '.gitconfig'), identity + world.read(join(world.home, '.gitconfig')));
    github.add('app');
    git('remote', 'add', 'origin', 'https://github.localhost/acme/app.git');
    git('remote', 'add', 'upstream', 'https://github.localhost/acme/forked.git');
    git('push', '-q', 'origin', 'main');
    git('commit', '-q', '--allow-empty', '-m', 'Private');
    runSteps('echo x > src/a.txt');
    assert.match(world.ok('review', 'pull-request', 'APP-001'), /\$ git push .*\n\$ gh pr create/);
    assert.doesNotMatch(world.git(github.bare('app'), 'branch'), /plan-manager/);

    const { status, stderr } = await world.start('review', 'pull-request', 'APP-001', '--apply').done;
    assert.equal(status, 0, stderr);
    assert.equal(world.git(github.bare('app'), 'show', 'plan-manager/app-001-task-app-001:src/a.txt'), 'x\n');
    assert.doesNotMatch(world.git(github.bare('app'), 'log', '--all'), /Private/);
    world.refuses(/on the branch plan-manager/, 'review', 'request-changes', 'APP-001', 'More', '--apply');
    assert.deepEqual(
      github.pullRequests.map(({ title, baseRefName, body }) => [title, baseRefName, /checked by command/.test(body)]),
      [['Task APP-001', 'main', true]],
    );
  });
});

describe('the isolation setting', () => {
  it('"branch" gives each task a branch, and leaves the checkout as it was', () => {
    const project = new ReviewProject('auto');
    project.world.settings({ isolation: 'branch' });
    project.runTask('APP-001', 'echo x > src/a.txt');
    project.applyReview('accept', 'APP-001');
    assert.deepEqual(
      [
        project.runGit('show', 'plan-manager/app-001-task-app-001:src/a.txt'),
        project.readFile('src/a.txt'),
        project.runGit('branch', '--show-current'),
      ],
      ['x\n', LINES, 'main\n'],
    );
  });

  it('"worktree" shows a result to its dependents at once, and to the checkout only once accepted', () => {
    const project = new ReviewProject('auto');
    project.world.settings({ isolation: 'worktree' });
    project.runTask('APP-001', 'sed -i s/one/task/ src/a.txt');
    project.runTask('APP-002', 'grep -q task src/a.txt', { dependsOn: 'APP-001' });
    assert.equal(project.readFile('src/a.txt'), LINES);
    project.world.write(join(project.openResult('APP-001'), 'src/by-hand.txt'), 'mine');
    project.applyReview('accept', 'APP-001');
    assert.deepEqual(
      [project.readFile('src/a.txt'), project.runGit('show', 'HEAD:src/a.txt')],
      Array(2).fill(LINES.replace('one', 'task')),
    );
    assert.equal(project.readFile('src/by-hand.txt'), 'mine');
    assert.equal(project.runGit('worktree', 'list').trim().split('\n').length, 1);
  });
});
