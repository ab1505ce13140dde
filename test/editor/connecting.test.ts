import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { REPO, until, World } from '../support/world';

describe('connecting in the editor', function () {
  this.timeout(180_000);
  before(needsCodeServer);

  it('points the launcher at itself on starting, and connects and disconnects after a preview', async () => {
    const world = new World();
    world.task('APP-001');
    world.ok('connect', 'codex', '--apply');
    const editor = await Editor.open(world);
    const launcher = join(world.configHome, 'bin/plan-manager');
    await until('the launcher is refreshed', () => !world.read(launcher).includes(join(REPO, 'dist')));

    const settings = join(world.home, '.gemini/settings.json');
    await editor.command('Plan Manager: Connect an Agent');
    await editor.pick('gemini');
    await editor.page.locator('.monaco-dialog-box').getByText('hooks.BeforeTool').waitFor();
    assert.equal(world.has(settings), false);
    await editor.dialog('Connect');
    await editor.page.getByText('plan-manager bind ID').first().waitFor();
    assert.match(world.ok('doctor'), /The hook of codex answered[^]*The hook of gemini answered/);

    await editor.command('Plan Manager: Disconnect an Agent');
    await editor.pick('gemini');
    await editor.dialog('Disconnect');
    await until('the settings are gone', () => !world.has(settings));
  });
});
