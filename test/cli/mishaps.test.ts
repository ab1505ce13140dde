import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Chat } from '../support/chat';
import { readOnly, smallDisk } from '../support/disks';
import { planOf, REPO, until, World } from '../support/world';

const TASK = 'project/app/tasks/app-001';
const STEP = 'Write it (write-exception: src/**) -> verify: `test -s src/new.txt`';
const NOT_WRITABLE = /: (The disk is read-only|Permission is denied)\./;
const UPDATE = { action: 'update', id: 'APP-001', priority: 'P0' };

let world: World;

/** What Claude Code is told by a hook. */
function hook(fields: object) {
  const input = JSON.stringify({ cwd: world.path('project/app'), session_id: 's', ...fields });
  const options = { cwd: world.dir, env: world.env, input, encoding: 'utf8' } as const;
  const { status, stdout } = spawnSync(process.execPath, [join(REPO, 'dist/hook.js'), 'claude'], options);
  assert.equal(status, 0);
  return stdout;
}
const bind = () => hook({ hook_event_name: 'UserPromptSubmit', prompt: 'plan-manager bind APP-001' });
const edit = (path: string) =>
  hook({ hook_event_name: 'PreToolUse', tool_name: 'Edit', tool_input: { file_path: world.path(path) } });

/** Starts a run whose agent writes a file, waits until `go` is called, and then says more than a disk block holds. */
async function runInMidTurn() {
  const signal = join(world.dir, 'go');
  world.agent(`echo new > src/new.txt; until test -e '${signal}'; do echo Working; sleep 0.05; done; yes | head -9000`);
  const run = world.start('run');
  await until('the agent works', () => run.output.stdout.includes('Working') || run.child.exitCode !== null);
  const go = () => world.write(signal, '');
  async function fails(reason: RegExp) {
    const { status, stdout, stderr } = await run.done;
    assert.equal(status, 1, stdout + stderr);
    assert.match(stdout + stderr, reason);
    assert.doesNotMatch(stderr, /^\s+at .*:\d+/m, 'it did not crash');
  }
  return { ...run, go, fails };
}

function setUp() {
  world.write('project/app/src/old.txt', 'old\n');
  world.agent('true');
  world.ready('APP-001', planOf([STEP]));
}

function assertResumes() {
  world.ok('resume');
  assert.equal(world.statusOf('APP-001'), 'completed');
  assert.deepEqual(
    world.json('review', 'APP-001').files.map(({ path }) => path),
    [world.path('project/app/src/new.txt')],
  );
}

describe('mishaps', () => {
  beforeEach(() => void (world = new World()));

  for (const place of ['root', 'configHome'] as const) {
    describe(`a full disk under the ${place === 'root' ? 'root' : 'config folder'}`, () => {
      let disk: NonNullable<ReturnType<typeof smallDisk>>;
      beforeEach(function () {
        disk = smallDisk(world, world[place]) ?? this.skip();
        setUp();
      });

      it('refuses a write from the command line or a chat by name, changes no file, and still reads', async () => {
        const chat = await Chat.open(world);
        disk.fill();
        const before = [world.files(), world.files(world.configHome)];
        world.refuses(/pm-test-.*: The disk is full\./, 'task', 'start', 'APP-001', '--apply');
        await chat.refuses(/The disk is full/, 'apply', await chat.preview('task', { action: 'start', id: 'APP-001' }));
        assert.deepEqual([world.files(), world.files(world.configHome)], before);
        world.refuses(/The disk is full/, 'run');
        assert.equal(world.json('queue').length, 1);
        disk.free();
        world.ok('task', 'start', 'APP-001', '--apply');
      });

      it('pauses a run, which goes on once there is room', async () => {
        const run = await runInMidTurn();
        disk.fill();
        run.go();
        await run.fails(/APP-001 is paused.*The disk is full/);
        disk.free();
        assertResumes();
      });

      it("leaves the hooks' guard standing, and says why a conversation cannot be bound", () => {
        world.ok('task', 'start', 'APP-001', '--apply');
        assert.match(bind(), /is bound/);
        disk.fill();
        assert.match(edit('project/app/stray.txt'), /"deny"/);
        assert.match(bind(), place === 'root' ? /is bound/ : /The disk is full/);
      });
    });
  }

  describe('a read-only folder', () => {
    beforeEach(setUp);

    it('is read as usual when it is the root, and each write says why it fails', async function () {
      const before = world.files();
      if (!readOnly(world, world.root)) this.skip();
      assert.equal(world.json('queue').length, 1);
      world.ok('panel', 'overview');
      world.refuses(NOT_WRITABLE, 'task', 'update', 'APP-001', '--priority', 'P0', '--apply');
      world.refuses(NOT_WRITABLE, 'run');
      world.refuses(NOT_WRITABLE, 'run', '--detach');
      const chat = await Chat.open(world);
      await chat.refuses(NOT_WRITABLE, 'apply', await chat.preview('task', UPDATE));
      assert.match(bind(), /is bound/);
      assert.match(edit('project/app/stray.txt'), /"deny"/);
      assert.deepEqual(world.files(), before);
    });

    it('takes back the rest of a change when it holds only one of its files', function () {
      mkdirSync(world.path(`${TASK}/checkpoints`));
      world.ok('task', 'start', 'APP-001', '--apply');
      const before = world.files();
      const restore = readOnly(world, world.path(`${TASK}/checkpoints`)) ?? this.skip();
      assert.match(
        world.refuses(NOT_WRITABLE, 'task', 'block', 'APP-001', '--reason', 'x', '--apply'),
        /iterations\.log/,
      );
      assert.deepEqual(world.files(), before);
      restore();
      world.ok('task', 'block', 'APP-001', '--reason', 'x', '--apply');
    });

    it('is named when it is the config folder', function () {
      if (!readOnly(world, world.configHome)) this.skip();
      assert.equal(world.json('queue').length, 1);
      assert.match(world.refuses(NOT_WRITABLE, 'task', 'create', '--title', 'Two', '--apply'), /\.claude/);
      assert.match(bind(), NOT_WRITABLE);
    });
  });

  describe('a root that is moved away', () => {
    beforeEach(setUp);
    const away = () => renameSync(world.root, `${world.root}-moved`);
    const back = () => renameSync(`${world.root}-moved`, world.root);

    it('ends a run at once, is not made again, and is resumed when it is back', async () => {
      const run = await runInMidTurn();
      away();
      await run.fails(/root is gone\. Put it back/);
      assert.equal(world.has('.'), false);
      back();
      run.go();
      assertResumes();
    });

    it('is an error to a chat, not an empty list, and holds up no conversation', async () => {
      const chat = await Chat.open(world);
      const offer = await chat.preview('task', UPDATE);
      bind();
      away();
      await chat.refuses(/root does not exist/, 'task', { action: 'list' });
      await chat.refuses(/root does not exist/, 'apply', offer);
      assert.equal(edit('project/app/stray.txt'), '');
      assert.equal(world.has('.'), false);
      back();
      assert.match(await chat.ask('task', { action: 'list' }), /APP-001/);
      assert.match(edit('project/app/stray.txt'), /"deny"/);
    });

    it('is not made again to finish an interrupted change', () => {
      const gone = join(world.dir, 'gone');
      const changes = [{ kind: 'write', path: join(gone, 'a'), before: null, after: 'x' }];
      world.write(join(world.configHome, 'journal.json'), JSON.stringify({ version: 1, root: gone, changes }));
      world.ok('task', 'create', '--title', 'Two', '--apply');
      assert.equal(world.has(gone), false);
    });
  });

  describe('a switch of branches during a run', () => {
    const git = (...args: string[]) => world.git('.', ...args);
    beforeEach(() => {
      world.settings({ isolation: 'none' });
      world.write('project/app/README.md', 'main\n');
      setUp();
      world.commitAll();
      git('switch', '-q', '-c', 'other');
      for (const name of ['README.md', 'src/old.txt']) world.write(`project/app/${name}`, 'other\n');
      git('commit', '-q', '-a', '-m', 'Other');
      git('switch', '-q', 'main');
    });

    for (const sandbox of ['auto', 'off']) {
      it(`pauses it, and counts none of the other branch's files as the task's (sandbox ${sandbox})`, async () => {
        world.settings({ sandbox, allow_unsandboxed: true });
        const run = await runInMidTurn();
        git('switch', '-q', 'other');
        await run.fails(/APP-001 is paused.*went from main to other/);
        git('switch', '-q', 'main');
        run.go();
        assertResumes();
      });
    }

    it("writes nothing on the other branch when the task's own changes were stashed", async () => {
      const run = await runInMidTurn();
      run.child.kill('SIGSTOP');
      git('stash', '-q', '--include-untracked');
      git('switch', '-q', 'other');
      run.child.kill('SIGCONT');
      await run.fails(/went from main to other/);
      assert.equal(git('status', '--porcelain'), '');
      git('switch', '-q', 'main');
      git('stash', 'pop', '-q');
      run.go();
      world.ok('resume');
    });

    it('does not concern a run in a worktree', async () => {
      world.settings({ isolation: 'auto' });
      const run = await runInMidTurn();
      git('switch', '-q', 'other');
      run.go();
      assert.equal((await run.done).status, 0, run.output.stderr);
      assert.deepEqual(
        world.json('review', 'APP-001').files.map(({ name }) => name),
        ['src/new.txt'],
      );
      assert.equal(git('status', '--porcelain', 'project/app/src', 'project/app/README.md'), '');
    });

    it('goes on when the new branch is only a name for the same commit', async () => {
      const run = await runInMidTurn();
      git('switch', '-q', '-c', 'new');
      run.go();
      assert.equal((await run.done).status, 0);
    });
  });

  describe('a loop of links', () => {
    const loop = (name: string) => {
      rmSync(world.path(name), { force: true, recursive: true });
      symlinkSync(world.path(name), world.path(name));
    };
    beforeEach(setUp);

    it('is named where it stands for a task or its files, and hides nothing else', async () => {
      const dirs = [world.task('APP-002'), world.task('APP-003'), world.task('APP-004', { status: 'ready' })];
      for (const name of [dirs[0], `${dirs[1]}/.task`, `${dirs[2]}/plan.md`, 'project/ring']) loop(name);
      const { stdout, stderr } = world.cli('queue');
      assert.match(stdout, /APP-001/);
      assert.equal(stderr.match(/app-00[234]\/.*Its links form a loop/g)?.length, 3, stderr);
      assert.match(await (await Chat.open(world)).ask('task', { action: 'list' }), /form a loop[^]*APP-001/);
      world.refuses(/form a loop/, 'task', 'update', 'app-003', '--priority', 'P0', '--apply');
    });

    it('does not trouble a run or a hook when it is in the project', async () => {
      loop('project/app/src/ring');
      symlinkSync('..', world.path('project/app/src/up'));
      const run = await runInMidTurn();
      run.go();
      assert.equal((await run.done).status, 0);
      world.ready('APP-002', planOf([STEP]));
      world.ok('task', 'start', 'APP-002', '--apply');
      world.env.PLAN_TASK = 'APP-002';
      assert.equal(edit('project/app/src/ring/a'), '');
      assert.match(edit('project/app/src/up/src/up/stray.txt'), /"deny"/);
    });
  });

  it('works from plan to commit in folders named with spaces, quotes and Chinese', async () => {
    world.root = join(world.dir, `我的 "根" $目录's`);
    world.env.PLAN_MANAGER_HOME = join(world.home, '配置 文件');
    world.write('project/app/源 码/旧 文件.txt', 'old\n');
    world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    world.project();
    world.commitAll();
    const { id, dir } = world.json('task', 'create', '--title', '修复 登录', '--apply');
    world.write(join(dir, 'plan.md'), planOf(['run: `echo 新 > "源 码/旧 文件.txt"` (write-exception: `源 码/**`)']));
    world.ok('plan', 'approve', id, '--apply');
    world.ok('role', 'executor');
    assert.match(bind(), /修复-登录/);
    assert.match(edit('project/app/别的 文件'), /"deny".*别的 文件/);
    world.ok('run');
    assert.match(world.ok('catch-up', id), /源 码\/旧 文件\.txt +\|/);
    assert.match(await (await Chat.open(world)).ask('task', { action: 'list' }), /修复 登录/);
    world.ok('review', 'accept', id, '--apply');
    assert.equal(world.git('.', 'show', 'HEAD:project/app/源 码/旧 文件.txt'), '新\n');
  });
});
