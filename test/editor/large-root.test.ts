import assert from 'node:assert/strict';
import { linkSync, writeFileSync } from 'node:fs';
import { Editor, needsCodeServer } from '../support/editor';
import { until, World } from '../support/world';

describe('a window on a large root', function () {
  let world: World;
  let editor: Editor;
  const taskFile = (order: number) => `project/app/tasks/t${order}/.task`;
  const textOf = (order: number, title: string, status = 'pending') =>
    `id: APP-${order}\ntitle: ${title}\nstatus: ${status}\norder: ${order}\ndescription: |\n  About ${order}.\n`;
  this.timeout(180_000);

  before(needsCodeServer);
  before(async () => {
    world = new World({ shared: true });
    world.project('app');
    for (let order = 1; order <= 1_100; order++)
      world.write(taskFile(order), textOf(order, `Number ${order}`, order > 1_097 ? 'blocked' : 'pending'));
    editor = await Editor.open(world);
  });
  afterEach(function () {
    return editor.tidy(this.currentTest);
  });
  after(() => world?.dispose());

  it('counts what needs the user, and has a tooltip for a row', async () => {
    await editor.badge.filter({ hasText: /^3$/ }).waitFor();
    await until('the tooltip shows', async () => {
      await editor.page.mouse.move(0, 0);
      await editor.row(/^Number 4,/).hover();
      const tooltip = editor.page.locator('.monaco-hover', { hasText: 'About 4.' });
      return tooltip.waitFor({ timeout: 3_000 }).then(
        () => true,
        () => false,
      );
    });
    await editor.screenshot('row tooltip');
  });

  it('shows an edit on disk, and after it one that raised no event', async () => {
    linkSync(world.path(taskFile(2)), world.path('../backup'));
    writeFileSync(world.path('../backup'), textOf(2, 'Unheard'));
    world.write(taskFile(1), textOf(1, 'Heard'));
    await editor.row(/^Heard,/).waitFor();
    await editor.row(/^Unheard,/).waitFor();
  });

  it('shows the first rows of a long panel, and more when asked', async () => {
    await editor.menu(editor.row(/^app,/), 'Show Details');
    const row = (id: string) => editor.webview.getByRole('cell', { name: id, exact: true });
    await row('APP-200').waitFor();
    assert.equal(await row('APP-201').count(), 0);
    await editor.webview.getByRole('button', { name: 'Show More' }).click();
    await row('APP-400').waitFor();
    assert.equal(await row('APP-401').count(), 0);
    await editor.screenshot('long panel');
  });

  it('completes an id that is far down the list', async () => {
    await editor.row(/^Number 3,/).click();
    await editor.page.locator('.part.editor .view-line', { hasText: 'About 3.' }).click();
    await editor.page.keyboard.press('ControlOrMeta+End');
    await editor.page.keyboard.type('depends_on: APP-1099', { delay: 50 });
    await editor.page.locator('.suggest-widget .monaco-list-row', { hasText: 'Number 1099' }).waitFor();
    await editor.page.keyboard.press('Escape');
    await editor.command('File: Revert File');
  });

  it('pages a long list', async () => {
    await editor.sidebar.getByRole('tree').focus();
    await editor.page.keyboard.press('End');
    await editor.row('900 more').click();
    await until('the next page unfolds', async () => {
      await editor.page.keyboard.press('End');
      return editor.row('700 more').isVisible();
    });
    await editor.row(/^Number 400,/).waitFor();
    await editor.screenshot('long list');
  });

  it('gives a new task the next id', async () => {
    await editor.command('Plan Manager: New Task');
    await editor.answer('Title', 'One more');
    await editor.toast('Created APP-1101.').waitFor();
    assert.equal(world.json('task', 'read', 'One more').id, 'APP-1101');
  });
});
