import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { hasGh, localGithub } from '../support/github';
import { planOf, until, World } from '../support/world';

/** It waits for `go`, and then writes its step's file only if the user has said the word for that step. */
const AGENT = `prompt=$(cat); touch "$PLAN_MANAGER_TASK_DIR/began"
until test -f "$PLAN_MANAGER_TASK_DIR/go"; do sleep 0.05; done
case "$PLAN_MANAGER_STEP $prompt" in 1*'Use plum'*) echo plum > src/1.txt;; 2*'Use pear'*) echo pear > src/2.txt;; esac`;

describe('steering a task from the editor', function () {
  this.timeout(180_000);
  before(needsCodeServer);

  it('takes over, leaves a note, retries with a hint, rewinds, and opens a pull request', async () => {
    const world = new World();
    const github = hasGh || process.env.CI ? await localGithub(world, 'acme') : undefined;
    const gitconfig = join(world.home, '.gitconfig');
    world.write(gitconfig, `[user]\nname = Test\nemail = test@example.com\n${github ? world.read(gitconfig) : ''}`);
    world.write('project/app/src/keep', '');
    const steps = [1, 2].map(
      (step) => `Write ${step} (write-exception: src/**) -> verify: \`test -f src/${step}.txt\``,
    );
    const dir = world.ready('APP-001', planOf(steps));
    world.commitAll('project/app');
    world.settings({ allow_unsandboxed: true, attempts_per_step: 1 });
    world.agent(AGENT);
    const listResultFiles = () =>
      world
        .json('review', 'show', 'APP-001')
        .files.map(({ name }: { name: string }) => name)
        .filter((name: string) => name.startsWith('src/'));
    const editor = await Editor.open(world);
    const row = (state: RegExp) => editor.row(new RegExp(`APP-001 · ${state.source}`));

    await editor.inline(row(/ready/), 'Run Task');
    await until('the turn begins', () => world.has(`${dir}/began`));
    await editor.menu(row(/Step 1/), 'Take Over');
    const worktree = await editor.readOfferedWorktree();
    await editor.screenshot('take over');
    const worktreeWindow = await editor.waitForNewWindow(() => editor.pick('In a New Window'));
    assert.equal(world.json('task', 'read', 'APP-001').activity, 'by-hand');
    assert.equal(new URL(worktreeWindow.page.url()).searchParams.get('folder'), worktree);
    await worktreeWindow.row(/APP-001 · in progress/).waitFor();

    // Only the last of these is both in the worktree and outside the scope.
    world.write('project/app/MINE.md', 'mine');
    world.write(join(worktree, 'src/manual.txt'), 'by hand');
    const outOfScopeFile = world.write(join(worktree, 'debug.js'), '');
    for (const window of [editor, worktreeWindow])
      assert.match(
        await window.toast('outside the write scope').innerText(),
        /^Changed outside the write scope of APP-001: debug\.js \(in the worktree\)$/m,
      );
    await worktreeWindow.screenshot('worktree window');
    await worktreeWindow.close();
    rmSync(outOfScopeFile);
    await editor.command('Notifications: Clear All Notifications');

    await editor.menu(row(/in progress/), 'Leave a Note for the Next Turn');
    await editor.answer(/./, 'Use plum');
    await until('the note is kept', () => Object.values(world.files(world.configHome)).join().includes('Use plum'));
    world.write(`${dir}/go`, '');
    await editor.inline(row(/in progress/), 'Run Task');
    await editor.toast('APP-001 is blocked').waitFor();
    assert.deepEqual(listResultFiles(), ['src/1.txt', 'src/manual.txt']);
    assert.equal(world.has('project/app/src/1.txt'), false);

    await editor.menu(row(/blocked/), 'Retry with a Hint');
    await editor.answer(/./, 'Use pear');
    await editor.toast('APP-001 is completed').waitFor();

    await editor.command('Plan Manager: Rewind to a Step');
    await editor.pick('APP-001');
    await editor.pick('Write 2');
    await editor.dialog('Rewind');
    await editor.toast('Done: Rewind APP-001').waitFor();
    await row(/(ready|paused)/).waitFor();
    assert.deepEqual(listResultFiles(), ['src/1.txt', 'src/manual.txt']);
    if (!github) return;

    world.agent('echo fig > src/2.txt');
    world.ok('run');
    github.add('app');
    world.git('project/app', 'remote', 'add', 'origin', 'https://github.localhost/acme/app.git');
    world.git('project/app', 'push', '-q', 'origin', 'main');
    await row(/completed/).waitFor();
    await editor.command('Plan Manager: Open Pull Request');
    await editor.pick('APP-001');
    await editor.page
      .locator('.monaco-dialog-box')
      .getByText(/gh pr create/)
      .waitFor();
    assert.equal(github.pullRequests.length, 0);
    await editor.dialog('Run');
    await editor.toast(/Done: (?!Rewind)/).waitFor();
    assert.equal(github.pullRequests.length, 1);
    assert.equal(world.git(github.bare('app'), 'show', 'plan-manager/app-001-task-app-001:src/2.txt'), 'fig\n');
  });
});
