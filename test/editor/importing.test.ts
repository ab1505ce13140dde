import assert from 'node:assert/strict';
import { Editor, needsCodeServer } from '../support/editor';
import { World } from '../support/world';

const PLAN = `# Plan: Guard the admin pages

## Overview
Only signed-in staff may open them.

## Validation Commands
- \`npm test\`

### Task 1: Add the guard
- [x] Read the session cookie
- [ ] Send strangers to the login page
  - Keep the address that they asked for

### Task 2: Cover it
- [ ] Test both kinds of visitor
`;

describe('importing in the editor', function () {
  let world: World;
  let editor: Editor;
  const dialog = () => editor.page.locator('.monaco-dialog-box');
  this.timeout(180_000);

  before(needsCodeServer);
  before(async () => {
    world = new World({ shared: true });
    world.write('guard.md', PLAN);
    world.write('TODO.md', '- [ ] Water the plants\n');
    editor = await Editor.open(world);
    await editor.command('View: Show Explorer');
  });
  after(() => world?.dispose());
  afterEach(async function () {
    await editor.tidy(this.currentTest);
  });

  it('sets the folder up, previews, and opens the plan, from the explorer', async () => {
    await editor.menu(editor.row('guard.md'), 'Import as Task');
    await editor.dialog('Set Up');
    await editor.pick('One project');
    await dialog().getByText('Check, once approved: npm test').waitFor();
    assert.deepEqual(world.json('task', 'list'), []);
    await editor.screenshot('import preview');
    await editor.dialog('Import');
    await editor.toast('Imported ROO-001').waitFor();
    await editor.page.locator('.part.editor .view-line', { hasText: 'Read the session cookie' }).waitFor();
    await editor
      .row(/Guard the admin pages/)
      .first()
      .waitFor();
    await editor.screenshot('imported plan');
    assert.equal(world.json('plan', 'read', 'ROO-001').approved, false);
    assert.equal(world.read('guard.md'), PLAN);
  });

  it('offers the open file from the palette', async () => {
    await editor.command('View: Show Explorer');
    await editor.row('TODO.md').click();
    await editor.page.locator('.part.editor .view-line', { hasText: 'Water the plants' }).waitFor();
    await editor.command('Plan Manager: Import as Task');
    await editor.pick('The open file');
    await editor.dialog('Import');
    await editor.toast('Imported ROO-002').waitFor();
    assert.equal(world.json('plan', 'read', 'ROO-002').steps[0].text, 'Water the plants');
  });
});
