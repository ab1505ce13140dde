import assert from 'node:assert/strict';
import { Editor, needsCodeServer } from '../support/editor';
import { hasGh, localGithub } from '../support/github';
import { showcase } from '../support/showcase';
import { until, World } from '../support/world';

const MARKUP = '<img src=x> $(alert) [go](command:workbench.action.closeWindow)';

describe('managing in the editor', function () {
  let world: World;
  let editor: Editor;
  let github: Awaited<ReturnType<typeof localGithub>> | undefined;
  const task = (id: string) => world.json('task', 'read', id);
  this.timeout(180_000);

  before(needsCodeServer);
  before(async () => {
    world = new World({ shared: true });
    showcase(world);
    github = hasGh ? await localGithub(world, 'acme') : undefined;
    editor = await Editor.open(world, { settings: { 'planManager.warnOutsideScope': false } });
    await editor.status.waitFor();
  });
  after(() => world?.dispose());
  afterEach(async function () {
    await editor.tidy(this.currentTest);
  });

  it('moves cards on the board only as the lifecycle allows, by mouse and by keyboard', async () => {
    await editor.command('Plan Manager: Show Board');
    const lane = (name: string) => editor.webview.getByRole('region', { name, exact: true });
    const card = editor.webview.locator('.card', { hasText: 'SHO-001 ·' });
    await editor.drag(card, lane('completed'));
    await editor.drag(card, lane('in progress'));
    await lane('in progress').getByText('Show the cart total').waitFor();
    assert.equal(task('SHO-001').status, 'in_progress');

    await card.getByRole('button', { name: 'Move SHO-001' }).press('Enter');
    assert.deepEqual(await card.locator('.actions button').allInnerTexts(), ['blocked', 'completed', 'cancelled']);
    await card.getByRole('button', { name: 'completed' }).press('Enter');
    await editor.page.locator('.monaco-dialog-box').getByText('Not passed yet').waitFor();
    await editor.dialog('Cancel');
    await editor.drag(card, lane('blocked'));
    await editor.answer('Why it is blocked', 'Later');
    await editor.drag(lane('blocked').locator(card), lane('ready'));
    await lane('ready').getByText('Show the cart total').waitFor();
  });

  it('draws the critical path, and keeps its focus through a change on disk', async () => {
    await editor.command('Plan Manager: Show Overview');
    await editor.webview.getByRole('tab', { name: 'Now' }).press('ArrowLeft');
    await editor.webview.getByText('Critical path: API-002 → SHO-002 → SHO-003').waitFor();
    await editor.webview.getByRole('button', { name: /Show the cart total/ }).focus();
    world.ok('task', 'update', 'API-003', '--title', 'Throttle the public API', '--apply');
    await editor.webview.getByText('Throttle the public API').waitFor();
    assert.match(await editor.webview.locator(':focus').innerText(), /Show the cart total/);
  });

  it('filters, groups, reorders by dragging, and acts on several rows with one Undo', async () => {
    await editor.command('Plan Manager: Filter Tasks');
    await editor.answer('Words in', 'overdue');
    await editor.row(/Show the cart total/).waitFor({ state: 'detached' });
    await editor.row(/saved card.*overdue/).waitFor();
    await editor.command('Plan Manager: Clear Filter');
    await editor.command('Plan Manager: Group by Status');
    await editor.row(/^blocked/).waitFor();
    await editor.screenshot('by status');
    await editor.command('Plan Manager: Group by Project');

    await editor.drag(editor.row(/SHO-004 · blocked/), editor.row(/SHO-003 · pending/));
    await until('the order is written', () => task('SHO-004').order < task('SHO-003').order);

    await editor.row(/SHO-003/).click();
    await editor.row(/SHO-004/).click({ modifiers: ['ControlOrMeta'] });
    await editor.menu(editor.row(/SHO-004/), 'Delete Task');
    await editor.row(/SHO-003/).waitFor({ state: 'detached' });
    await editor
      .toast(/Deleted SHO-00., SHO-00./)
      .getByRole('button', { name: 'Undo' })
      .click();
    for (const id of [/SHO-003/, /SHO-004/]) await editor.row(id).waitFor();
  });

  it('edits steps from the tree', async () => {
    const texts = () =>
      world
        .json('plan', 'read', 'SHO-004')
        .steps.map((step) => step.text)
        .join();
    await editor.menu(editor.row(/SHO-004/), 'Add Step');
    await editor.answer('What to do', 'Index the titles');
    await editor.answer('Its check', '`npm test`');
    await editor
      .row(/SHO-004.*0\/2/)
      .locator('.monaco-tl-twistie')
      .click();
    await editor.menu(editor.row(/Step 2, Index the titles/), 'Move Up');
    await until('the steps are swapped', () => texts() === 'Index the titles,接入分词');
  });

  it('keeps comments with the task, and shows them with the lint findings in the review', async () => {
    await editor.row(/SHO-002/).click();
    await editor.startComment('one click');
    await editor.page.locator('.review-widget .comment-form .monaco-editor').click();
    await editor.page.keyboard.insertText(MARKUP);
    await editor.page.locator('.review-widget').getByRole('button', { name: 'Add Comment' }).click();
    await editor.page.locator('.review-widget .comment-body', { hasText: MARKUP }).waitFor();
    assert.deepEqual(
      world.json('plan', 'read', 'SHO-002').comments.map(({ line, text }) => [line, text]),
      [[5, MARKUP]],
    );
    await editor.screenshot('comment');

    await editor.clickLens('Review');
    await editor.webview.locator('.note.comment', { hasText: MARKUP }).waitFor();
    await editor.webview.locator('li', { hasText: 'Charge the chosen card' }).getByText('cannot fail').waitFor();
  });

  it('searches in a quick pick, in Chinese too', async () => {
    await editor.command('Plan Manager: Search');
    await editor.page.getByPlaceholder('Search tasks').fill('分词');
    await editor.pick('支持中文商品搜索');
    await editor.page.locator('.view-line', { hasText: '接入分词' }).waitFor();
  });

  it('goes from panel to panel, saves one, and restores from the trash', async () => {
    world.task('SHO-009', { project: 'shop', title: MARKUP, notes: MARKUP });
    await editor.menu(editor.row(/^shop/), 'Show Details');
    await editor.webview.getByRole('button', { name: 'SHO-009', exact: true }).click();
    await editor.webview.getByRole('heading', { name: `SHO-009 ${MARKUP}` }).waitFor();
    assert.equal(await editor.webview.locator('img, a').count(), 0);
    await editor.row(/SHO-009/).hover();
    await editor.page.locator('.monaco-hover', { hasText: MARKUP }).waitFor();
    assert.equal(await editor.page.locator('.monaco-hover :is(img, a, .codicon-alert)').count(), 0);

    await editor.webview.getByRole('button', { name: 'Back' }).click();
    await editor.webview.getByRole('heading', { name: 'shop', exact: true }).waitFor();
    await editor.webview.getByRole('button', { name: 'Save Panel' }).click();
    await editor.answer("The saved panel's name", 'mine');
    await until('the panel is saved', () => world.cli('panel', 'mine').stdout.includes('Let people buy'));

    world.ok('task', 'delete', 'SHO-009', '--apply');
    await editor.command('Plan Manager: Show Trash');
    await editor.webview.getByRole('button', { name: 'Restore' }).click();
    await editor.webview.getByText('The trash is empty.').waitFor();
  });

  it('shows GitHub status without waiting for it, and confirms a change', async function () {
    if (!github) return this.skip();
    world.commitAll('project/api');
    github.add('api');
    await editor.command('Plan Manager: GitHub: Add Origin');
    await editor.pick(/^api/);
    await editor.answer('Its value', 'acme');
    await editor.page.locator('.monaco-dialog-box').getByText('$ git remote add origin').waitFor();
    await editor.dialog('Run');
    await editor.toast('Done: Add the origin').waitFor();

    github.state.delayMs = 3_000;
    await editor.command('Plan Manager: GitHub: Show Status');
    const row = editor.webview.getByRole('row', { name: /^api/ });
    await row.getByText('checking').waitFor();
    await row.getByText('ok', { exact: true }).waitFor();
  });

  it('asks what becomes of unfinished work on the way to executor', async () => {
    await editor.status.click();
    await editor.row(/API-002 · paused/).waitFor();
    await editor.status.click();
    await editor.pick('Cancel Task');
    await editor.row(/API-002 · cancelled/).waitFor();
  });

  it('highlights a task file, and has a walkthrough', async () => {
    await editor.row(/SHO-003/).click();
    const line = editor.page.locator('.view-line', { hasText: 'status:' });
    await until('key and value differ in colour', async () => (await line.locator('span > span').count()) > 2);
    await editor.screenshot('task file');
    await editor.command('Welcome: Open Walkthrough');
    await editor.pick('Get Started with Plan Manager');
    await editor.page.getByText('Review and approve').first().waitFor();
    await editor.screenshot('walkthrough');
  });
});

describe('a window with several folders', function () {
  this.timeout(180_000);
  before(needsCodeServer);

  it('shows each root with its own role', async () => {
    const world = new World();
    world.task('APP-001', { title: 'In the first' });
    world.write('../second/.project', 'name: second\n');
    world.write('../second/tasks/a/.task', 'id: SEC-001\ntitle: In the second\n');
    const workspace = world.write(
      '../both.code-workspace',
      JSON.stringify({ folders: [{ path: 'root' }, { path: 'second' }] }),
    );
    const editor = await Editor.open(world, { workspace });
    for (const title of [/In the first/, /In the second/]) await editor.row(title).waitFor();
    await editor.menu(editor.row(/^second/).first(), 'Switch Role');
    await editor.status.filter({ hasText: 'Strategist / Executor' }).waitFor();
  });
});
