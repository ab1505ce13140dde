import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { realClaude, say, write } from '../support/scripted-model';
import { planOf, until, World } from '../support/world';

const REPOSITORIES = {
  shop: ['Show the cart total', 'Send the receipt'],
  api: ['Add the orders endpoint', 'Validate the body'],
  docs: ['Describe checkout'],
};

describe('a night, with the real Claude agent', function () {
  this.timeout(300_000);
  before(needsCodeServer);

  it('runs five tasks in three repositories with VS Code closed, waits out a limit, and is accepted in the morning', async () => {
    const world = new World();
    const folderOf = (name: string) => join(world.dir, name);
    world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    world.settings({ agent: 'claude', backoff_seconds: 2 });
    const tasks = Object.entries(REPOSITORIES).flatMap(([name, titles]) => {
      const inRoot = ['--root', folderOf(name), '--apply'];
      world.write(join(folderOf(name), 'src/index.js'), '');
      world.ok('init', ...inRoot);
      world.commitAll(folderOf(name));
      const created = titles.map((title, at) => {
        const { id, dir } = world.json('task', 'create', title, ...inRoot);
        const file = `src/part-${at}.js`;
        world.write(
          join(dir, 'plan.md'),
          planOf([`Write ${file} (write-exception: src/**) -> verify: \`node --check ${file}\``]),
        );
        world.ok('plan', 'approve', id, ...inRoot);
        return { id, name, title };
      });
      world.ok('role', 'executor', '--root', folderOf(name));
      return created;
    });
    world.root = folderOf('shop');
    world.ok('config', 'set', 'parallelism', '3', '--apply');
    world.write('NOTES.md', 'my own, uncommitted');

    let closeWindow = () => {};
    const windowClosed = new Promise<void>((resolve) => (closeWindow = resolve));
    let limitEnds = 0;
    let turns = 0;
    await realClaude(world, async ({ prompt, results }) => {
      await windowClosed;
      if (results.length > 0) return say('Done.');
      if (++turns === 3) limitEnds = Date.now() + 3_000;
      if (Date.now() < limitEnds)
        return { status: 429, error: { type: 'rate_limit_error', message: 'Usage limit reached' } };
      const worktree = /(\/\S+), a worktree of your own/.exec(prompt)![1];
      return {
        ...write(join(worktree, /Write (src\/part-\d\.js)/.exec(prompt)![1]), 'const ready = true;\n'),
        usage: { input_tokens: 40_000, output_tokens: 900 },
      };
    });
    world.cleanups.push(closeWindow, () =>
      Object.keys(REPOSITORIES).map((name) => world.cli('stop', '--root', folderOf(name))),
    );

    const evening = await Editor.open(world);
    await evening.command('Plan Manager: Run Queue');
    await evening.pick('Overnight, in every root');
    await evening.answer('Pause at this time', new Date(Date.now() + 3_600_000).toTimeString().slice(0, 5));
    await evening.page
      .locator('.monaco-dialog-box')
      .getByText(/Billing: The API key/)
      .waitFor();
    await evening.screenshot('preflight');
    await evening.dialog('Run');
    await evening.status.filter({ hasText: 'Step 1/1' }).waitFor();
    await evening.close();
    closeWindow();

    await until('the report is written', () => world.has('OVERNIGHT-REPORT.md'), 120_000);
    const report = world.read('OVERNIGHT-REPORT.md');
    const completed = /## Completed([^]*?)##/.exec(report)![1];
    assert.deepEqual(
      tasks.filter(({ id }) => !completed.includes(id)),
      [],
      report,
    );
    assert.match(report, /Cost\*\*: 0\.[1-9]\d USD|Cost\*\*: [1-9]/);
    assert.match(world.ok('panel', 'night'), /rate_limit|limit/i);
    assert.doesNotMatch(world.ok('panel', 'night'), /failed/);

    const morning = await Editor.open(world);
    await morning.badge.filter({ hasText: '2' }).waitFor();
    await morning.command('Plan Manager: Show Overview');
    // A hover fails where the attempt that waited is drawn over its wait.
    await morning.webview.locator('.track .waited').first().hover();
    await morning.screenshot('morning');
    await morning.webview.getByRole('button', { name: 'Review Changes' }).first().click();
    await morning.webview.locator('.diff ins', { hasText: 'const ready' }).waitFor();
    await morning.screenshot('changes');
    await morning.webview.getByRole('button', { name: 'Open in Diff Editor' }).click();
    await morning.page.locator('.multiDiffEditor .view-line', { hasText: 'ready' }).waitFor();
    await morning.command('View: Close Editor');
    await morning.webview.getByRole('button', { name: 'Accept', exact: true }).click();
    await morning.dialog('Accept');
    await morning.toast('Done: Commit the changes of SHO-001').waitFor();

    for (const { id, name } of tasks.slice(1)) world.ok('review', 'accept', id, '--root', folderOf(name), '--apply');
    for (const [name, titles] of Object.entries(REPOSITORIES)) {
      assert.equal(world.git(folderOf(name), 'log', '--reverse', '--format=%s'), ['Start', ...titles, ''].join('\n'));
      assert.equal(world.git(folderOf(name), 'status', '--porcelain', 'src', 'tasks'), '');
    }
    assert.match(world.git('.', 'status', '--porcelain'), /\?\? NOTES.md/);
  });
});

describe('steering in the editor', function () {
  this.timeout(180_000);
  before(needsCodeServer);

  it("offers an orphan at start-up, grants a path in one click, and does not blame the user's save on the agent", async () => {
    const world = new World();
    world.write('project/app/MINE.md', 'mine\n\nshared\n');
    symlinkSync(world.write('project/app/target.txt', 'target\n'), world.path('project/app/link.txt'));
    const largeText = `${'x'.repeat(99)}\n`.repeat(20_000);
    world.write('project/app/large.txt', largeText);
    const dir = world.ready('APP-001', planOf(['Write (write-exception: MINE.md) -> verify: `test -f NOTES.md`']));
    world.settings({ sandbox: 'off', allow_unsandboxed: true });
    world.agent(`cd "$PLAN_MANAGER_TASK_DIR"; echo turn >> began; until test -f go; do sleep 0.05; done
      if grep -q 'user said yes'; then touch ../../NOTES.md; else sed -i s/shared/agent/ ../../MINE.md; echo '{"request_path": "NOTES.md", "reason": "It goes there"}'; fi`);
    const run = world.start('run');
    await until('the turn begins', () => world.has(`${dir}/began`));
    run.child.kill('SIGKILL');

    const editor = await Editor.open(world, { settings: { 'planManager.warnOutsideScope': false } });
    await editor.toast('Its run was interrupted').getByRole('button', { name: 'Resume' }).click();
    await until('the turn begins again', () => world.read(`${dir}/began`) === 'turn\nturn\n');
    await editor.command('Notifications: Clear All Notifications');
    // Types and saves each text, from the top of the file. It does not wait for the extension to record the save.
    const typeAndSave = async (name: string, ...texts: string[]) => {
      await editor.openFile(world.path(`project/app/${name}`));
      for (const [index, text] of texts.entries()) {
        await editor.page.keyboard.insertText(text);
        await editor.page.keyboard.press('ControlOrMeta+S');
        const expectedPrefix = texts.slice(0, index + 1).join('');
        await until(`${name} is written`, () => world.read(`project/app/${name}`).startsWith(expectedPrefix));
      }
    };
    await typeAndSave('link.txt', 'my ');
    await typeAndSave('large.txt', 'my ');
    await typeAndSave('MINE.md', 'still', ' ');
    // The turn ends before the editor can have stored the last save.
    world.write(`${dir}/go`, '');

    await editor.toast('asks to write NOTES.md').getByRole('button', { name: 'Allow' }).click();
    await editor.toast('APP-001 is completed').getByRole('button', { name: 'Review Changes' }).click();
    await editor.webview.getByRole('button', { name: 'Discard' }).click();
    await editor.dialog('Discard');
    await editor.row(/APP-001 · cancelled/).waitFor();
    assert.deepEqual(
      [world.has('project/app/NOTES.md'), world.read('project/app/MINE.md'), world.read('project/app/target.txt')],
      [false, 'still mine\n\nshared\n', 'my target\n'],
    );
    assert.ok(world.read('project/app/large.txt') === `my ${largeText}`, 'large.txt has lost the saved text');
  });
});
