import assert from 'node:assert/strict';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { planOf, until, World } from '../support/world';

const PROJECT = 'project/app';
const PAGE_COUNT = 25;

/** The tests are the stages of one run and its review, and so depend on their order. */
describe('parallel tasks in worktrees, in the editor', function () {
  let world: World;
  let editor: Editor;
  const getGateFile = (name: string) => join(world.dir, 'gates', name);
  const openGate = (name: string) => world.write(getGateFile(name), '');
  const getRow = (id: string, state = '') => editor.row(new RegExp(`${id} · ${state}`));
  const getButton = (name: string) => editor.webview.getByRole('button', { name, exact: true });
  const listCommitSubjects = () => world.git(PROJECT, 'log', '--reverse', '--format=%s').trim().split('\n');
  this.timeout(180_000);

  before(needsCodeServer);
  before(async () => {
    world = new World({ shared: true });
    world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    world.write(`${PROJECT}/src/title.txt`, 'Shop\n');
    openGate('APP-004');
    const addTask = (id: string, title: string, check: string) =>
      world.ready(id, planOf([`${title} (write-exception: src/**) -> verify: \`${check}\``]), { title });
    addTask('APP-001', 'Add the pages', 'test -d src/pages');
    // Only the merged tree has src/pages, so this check waits in the merge queue and nowhere else.
    addTask(
      'APP-002',
      'Add the cart',
      `while test -d src/pages -a ! -f ${getGateFile('merge')}; do sleep 0.05; done; test -f src/cart.txt`,
    );
    addTask('APP-003', 'Add the search', 'test -f src/search.txt');
    addTask('APP-004', 'Change the title', 'grep Store src/title.txt');
    world.commitAll(PROJECT);
    world.ok('config', 'set', 'parallelism', '3', '--apply');
    world.settings({ allow_unsandboxed: true });
    world.agent(`task=$(sed -n "s/^id: //p" "$PLAN_MANAGER_TASK_DIR/.task")
      until test -f "${getGateFile('')}/$task"; do sleep 0.05; done
      case "$task $PLAN_MANAGER_TURN" in
        *merge) echo 'My Store' > src/title.txt;;
        APP-001*) mkdir src/pages; echo debug > debug.js
          for name in ${Array.from({ length: PAGE_COUNT }, (_, index) => index + 10).join(' ')}; do echo "page $name" > src/pages/$name.txt; done;;
        APP-002*) echo cart > src/cart.txt;;
        APP-003*) echo search > src/search.txt;;
        APP-004*) echo Store > src/title.txt;;
      esac`);
    editor = await Editor.open(world);
  });
  after(() => world?.dispose());
  afterEach(async function () {
    await editor.tidy(this.currentTest);
  });

  it("shows several tasks running and one in the merge queue, and does not warn of the user's own work", async () => {
    await editor.command('Plan Manager: Run Queue');
    await editor.page.getByText('up to 3 tasks at a time').first().waitFor();
    await editor.screenshot('run queue');
    await editor.pick(/^Auto/);
    await editor.dialog('Run');
    for (const id of ['APP-001', 'APP-002', 'APP-003']) await getRow(id, 'Step 1/1').waitFor();
    await editor.status.filter({ hasText: 'APP-001 Step 1/1 +2' }).waitFor();
    world.write(`${PROJECT}/NOTES.md`, 'mine\n');

    await editor.status.click();
    await editor.pick('Keep Running');
    await editor.status.filter({ hasText: 'Strategist · APP-001 Step 1/1 +2' }).waitFor();
    await editor.status.click();
    await editor.status.filter({ hasText: 'Executor · APP-001 Step 1/1 +2' }).waitFor();
    world.write(`${PROJECT}/NOTES.md`, 'still mine\n');

    openGate('APP-001');
    await getRow('APP-001', 'completed').waitFor();
    await getRow('APP-004', 'completed').waitFor();
    openGate('APP-002');
    await getRow('APP-002', 'in the merge queue').waitFor();
    await editor.command('Notifications: Show Notifications');
    const notifications = await editor.page.locator('.notifications-center').innerText();
    assert.match(notifications, /APP-001 is completed/);
    assert.doesNotMatch(notifications, /outside the write scope/);
    await editor.command('Notifications: Clear All Notifications');
    await editor.command('View: Toggle Panel Visibility');
    await editor.command('Plan Manager: Show Overview');
    await editor.webview.getByText(/APP-002 · .* in the merge queue/).waitFor();
    await editor.status.filter({ hasText: 'APP-002 in the merge queue +1' }).waitFor();
    await editor.screenshot('parallel');
    openGate('merge');
    await getRow('APP-002', 'completed').waitFor();
  });

  it('shows reverted files, lists every file to commit, and accepts while another task runs', async () => {
    await editor.inline(getRow('APP-001'), 'Review Changes');
    await editor.webview.locator('section', { hasText: 'not part of the result' }).getByText('debug.js').waitFor();
    await editor.screenshot('reverted');
    await getButton('Accept').click();
    await editor.page
      .locator('.monaco-dialog-box')
      .getByText(/and \d+ more/)
      .waitFor();
    await editor.screenshot('accept dialog');
    await editor.dialog('Show All');
    await editor.page.getByPlaceholder('Type to filter').waitFor();
    await editor.screenshot('accept file list');
    await editor.page.getByPlaceholder('Type to filter').fill('34');
    await editor.pick('src/pages/34.txt');
    assert.deepEqual(listCommitSubjects(), ['Start']);
    await editor.dialog('Accept');
    await editor.toast('Done: Commit the changes of APP-001').waitFor();
    assert.equal(world.git(PROJECT, 'ls-tree', 'HEAD:src/pages').trim().split('\n').length, PAGE_COUNT);
    assert.equal(world.has(`${PROJECT}/debug.js`), false);
    assert.equal(world.json('task', 'read', 'APP-003').activity, 'running');
    openGate('APP-003');
    await getRow('APP-003', 'completed').waitFor();
  });

  it('undoes a discard from its notification, and from the tree', async () => {
    const discard = async () => {
      await editor.menu(getRow('APP-003', 'completed'), 'Discard Changes');
      await editor.dialog('Discard');
      await getRow('APP-003', 'cancelled').waitFor();
    };
    const confirmRestore = async () => {
      await editor.dialog('Restore');
      await editor.toast('Done: Restore APP-003').waitFor();
      const { status, to_review } = world.json('task', 'read', 'APP-003');
      assert.deepEqual({ status, to_review }, { status: 'completed', to_review: true });
      await editor.command('Notifications: Clear All Notifications');
    };
    await discard();
    await editor.toast('Done: Discard').waitFor();
    await editor.screenshot('discarded');
    await editor.toast('Done: Discard').getByRole('button', { name: 'Undo' }).click();
    await confirmRestore();
    await discard();
    await editor.menu(getRow('APP-003', 'cancelled'), 'Restore Undone Changes');
    await confirmRestore();
  });

  it('keeps the review of a renamed task directory, and adds to it what is edited in the opened result', async () => {
    renameSync(world.path(`${PROJECT}/tasks/app-002`), world.path(`${PROJECT}/tasks/cart`));
    await editor.openFile(world.path(`${PROJECT}/tasks/cart/plan.md`));
    await editor.clickLens('Review Changes');
    await getButton('Open Result').click();
    const worktree = await editor.readOfferedWorktree();
    await editor.pick('In a Terminal');
    await editor.page.locator('.part.panel .xterm').waitFor();
    await editor.page.locator('.part.panel .xterm').click();
    await editor.page.keyboard.type('echo checkout >> src/cart.txt\n');
    await until('the terminal has written', () => world.read(join(worktree, 'src/cart.txt')) === 'cart\ncheckout\n');
    await editor.inline(getRow('APP-002'), 'Review Changes');
    await editor.webview.locator('.diff ins', { hasText: 'checkout' }).waitFor();
    await editor.screenshot('open result');
    await editor.command('Terminal: Kill All Terminals');

    await editor.command('View: Close All Editors');
    await editor.command('Plan Manager: Run Doctor');
    await editor.webview.getByText(`Kept for APP-002, since it may hold unsaved work: ${worktree}`).waitFor();
    await editor.screenshot('worktree pool');
  });

  it('runs a task again that conflicts with the branch, and accepts all completed tasks', async () => {
    world.write(`${PROJECT}/src/title.txt`, 'My Shop\n');
    world.git(PROJECT, 'commit', '-qm', 'Rename the shop', 'src/title.txt');
    await editor.inline(getRow('APP-004'), 'Review Changes');
    await getButton('Accept').click();
    await editor.toast('APP-004 conflicts with your branch').getByRole('button', { name: 'Run Again' }).waitFor();
    await editor.screenshot('conflict');
    await editor.command('Notifications: Clear All Notifications');
    await getButton('Run Again').click();
    await editor.toast('APP-004 is completed').waitFor();
    await editor.webview.locator('.diff ins', { hasText: 'My Store' }).waitFor();

    await editor.command('View: Close All Editors');
    await editor.command('Plan Manager: Show Overview');
    await getButton('Accept All 3 Completed Tasks').click();
    await editor.page.locator('.monaco-dialog-box').getByText('src/search.txt').waitFor();
    await editor.screenshot('accept all');
    await editor.dialog('Accept');
    await editor.toast('Done: Commit the changes of').waitFor();
    assert.deepEqual(listCommitSubjects().slice(3).sort(), ['Add the cart', 'Add the search', 'Change the title']);
    assert.deepEqual(
      ['src/title.txt', 'src/cart.txt', 'NOTES.md'].map((name) => world.read(`${PROJECT}/${name}`)),
      ['My Store\n', 'cart\ncheckout\n', 'still mine\n'],
    );
  });

  it('edits the setup and build commands of the profile, and the files to copy', async () => {
    for (const [key, prompt, value] of [
      ['setup', 'installs dependencies', 'make deps'],
      ['build', 'The build command', 'make'],
      ['copy', 'gitignore syntax', '.env.test'],
    ] as const) {
      await editor.menu(editor.row(/^app/), 'Edit Project Profile');
      await editor.pick(new RegExp(`^${key}`));
      await editor.answer(prompt, value);
      await until(`the profile has ${key}`, () =>
        world.ok('project', 'profile', 'app', '--json').includes(`"${value}"`),
      );
    }
    const { commands, copy } = world.json('project', 'profile', 'app');
    assert.deepEqual([commands.setup, commands.build, copy], ['make deps', 'make', ['.env.test']]);
  });
});
