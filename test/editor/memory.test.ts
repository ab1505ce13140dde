import assert from 'node:assert/strict';
import { Editor, needsCodeServer } from '../support/editor';
import { planOf, until, World } from '../support/world';

const AGENT = `case $(cat) in
  *'Analyse the project'*) echo 'It has no tests. {"proposals": [{"kind": "task", "title": "Add tests"}]}';;
  *'Should we sell'*) echo 'Sell. {"proposals": [{"kind": "goal", "text": "Sell more."}]}';;
  *'Where is the cache'*) printf '## Summary\\nIn cache.ts\\n';;
  *) echo 'Out of my depth'; exit 3;;
esac`;

describe('working memory and advice in the editor', function () {
  this.timeout(120_000);
  let world: World;
  let editor: Editor;
  let dir: string;
  const holds = (name: string, text: RegExp) =>
    until(`${name} holds ${text}`, () => world.has(`${dir}/${name}`) && text.test(world.read(`${dir}/${name}`)));
  const shown = (text: RegExp) => editor.page.locator('.part.editor .view-line', { hasText: text }).first().waitFor();
  const fromOutside = (...args: string[]) => world.ok(...args, '--id', 'APP-001', '--apply');

  before(async function () {
    needsCodeServer.call(this);
    world = new World({ shared: true });
    dir = world.task('APP-001', { title: 'Cache the prices' }, planOf(['Add a cache -> verify: `test -f cache.ts`']));
    world.agent(AGENT);
    editor = await Editor.open(world);
  });
  afterEach(function () {
    return editor?.tidy(this.currentTest);
  });
  after(() => world?.dispose());

  it('adds to each file, gathers critical items, and shows the catch-up', async () => {
    const onTask = async (title: string) => {
      await editor.command(`Plan Manager: ${title}`);
      await editor.pick('Cache the prices');
    };
    await editor.row(/Cache the prices/).click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: 'Working Memory' }).hover();
    const entry = editor.page.getByRole('menuitem', { name: 'Add Finding' });
    await entry.hover();
    await editor.screenshot('memory menu');
    await entry.press('Enter');
    await editor.answer('What to write', 'Prices change <b>hourly</b>');
    await holds('findings.md', /^- Prices change/m);
    await onTask('Log Progress');
    await editor.answer('What to write', 'Read the pricing code');
    await holds('progress.md', /Read the pricing code/);
    await onTask('Log Error');
    await editor.answer('What to write', 'The feed timed out');
    await editor.answer('Which attempt', '2');
    await editor.answer('What resolved it', 'A longer wait');
    await holds('progress.md', /\| The feed timed out \| 2 \| A longer wait \|/);
    await onTask('Add to Design');
    await editor.answer('What to write', 'One entry for each currency.');
    await holds('design.md', /each currency/);
    fromOutside('memory', 'finding', 'The feed is rate limited', '--role', 'scout', '--critical');
    await onTask('Gather Critical Items');
    await editor.toast('New critical items in the findings: 1').waitFor();
    await onTask('Show Catch-up');
    await shown(/rate\slimited/);
    await editor.screenshot('catch-up');
  });

  it('runs, moves and promotes delegates, and follows changes made elsewhere', async () => {
    await editor.command('Plan Manager: New Delegate');
    await editor.pick('Cache the prices');
    await editor.answer('What the delegate is to find out', 'Where is the cache?');
    await editor.toast('Open the delegate').getByRole('button', { name: 'Run' }).click();
    await shown(/In\scache\.ts/);
    await editor
      .row(/Cache the prices/)
      .locator('.monaco-tl-twistie')
      .click();
    await editor.menu(editor.row(/Where is the cache/), 'Promote Delegate to Findings');
    await holds('findings.md', /> In cache\.ts/);

    fromOutside('delegate', 'create', 'Is it safe?', '--name', 'safe');
    const safe = (status: string) => editor.row(/Is it safe/).filter({ hasText: status });
    await safe('not begun').waitFor();
    await editor.command('Plan Manager: Run Pending Delegates');
    await editor.pick('Cache the prices');
    await editor.toast('safe: The agent failed').waitFor();
    await editor.menu(safe('blocked'), 'Resume Delegate');
    await editor.menu(safe('running'), 'Block Delegate');
    await editor.answer('What came of it', 'It needs an expert');
    await safe('blocked').waitFor();
    await editor.command('Plan Manager: Complete Delegate');
    await editor.pick('Is it safe');
    await editor.answer('What came of it', 'It is');
    await safe('complete').waitFor();

    fromOutside('delegate', 'create', 'Is it fast?', '--name', 'fast');
    await editor.menu(editor.row(/Is it fast/), 'Cancel Delegate');
    await editor.answer('What came of it', '');
    await editor
      .row(/Is it fast/)
      .filter({ hasText: 'cancelled' })
      .waitFor();

    await editor.command('Notifications: Clear All Notifications');
    await editor.command('View: Toggle Panel Visibility');
    await editor.menu(editor.row(/Cache the prices/), 'Show Details');
    for (const entry of [/^Critical for Orchestrator: The feed/, /^In cache\.ts$/, /Read the pricing code/])
      await editor.webview.getByRole('listitem').filter({ hasText: entry }).waitFor();
    await editor.webview.getByRole('cell', { name: 'Is it fast?' }).scrollIntoViewIfNeeded();
    await editor.screenshot('memory');
  });

  it('analyses a project and discusses its direction, changing only what is picked', async () => {
    const take = async (proposal: string) => {
      await editor.pick(proposal);
      await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    };
    await editor.menu(editor.row(/^app/), 'Analyse Project');
    await shown(/It\shas\sno\stests/);
    assert.equal(world.json('task', 'list').length, 1);
    await take('New task: Add tests');
    await editor.row(/Add tests/).waitFor();

    await editor.command('Plan Manager: Discuss Direction');
    await editor.answer('What is on your mind', 'Should we sell?');
    await shown(/^Sell\.$/);
    await take("Change the project's goal");
    await until('the goal is changed', () => world.json('project', 'read', 'app').goal === 'Sell more.');
    assert.equal(await editor.page.locator('.tab.dirty').count(), 0, 'a report is nothing to save');
  });
});
