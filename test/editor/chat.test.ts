import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { planOf, World } from '../support/world';

/** VS Code's chat sends no request without a model, and takes its default from one vendor. This one fails if asked. */
function idleModel(world: World) {
  const manifest = {
    name: 'idle',
    publisher: 'test',
    version: '1.0.0',
    engines: { vscode: '^1.110.0' },
    main: 'main.js',
    enabledApiProposals: ['chatProvider'],
    activationEvents: ['*'],
    contributes: { languageModelChatProviders: [{ vendor: 'copilot', displayName: 'Idle' }] },
  };
  const model = {
    id: 'idle',
    name: 'Idle',
    family: 'idle',
    version: '1',
    maxInputTokens: 1e5,
    maxOutputTokens: 1e3,
    isUserSelectable: true,
    isDefault: true,
    capabilities: { toolCalling: true },
  };
  world.write(join(world.dir, 'idle/package.json'), JSON.stringify(manifest));
  world.write(
    join(world.dir, 'idle/main.js'),
    `const { lm } = require('vscode');
    exports.activate = () => {
      lm.registerLanguageModelChatProvider('copilot', {
        provideLanguageModelChatInformation: () => [${JSON.stringify(model)}],
        provideLanguageModelChatResponse() { throw new Error('The model was asked.'); },
        provideTokenCount: async () => 1,
      });
      lm.selectChatModels({});
    };`,
  );
  return join(world.dir, 'idle');
}

describe('@plan in the chat view', function () {
  this.timeout(120_000);
  before(needsCodeServer);

  it("shows panels with users' text as text, and buttons that run the editor's commands", async () => {
    const world = new World();
    const title = '<b>[Click](command:workbench.action.quit) $(bug)';
    world.task('APP-001', { title }, planOf(['Look -> verify: `true`']));
    for (let number = 100; number < 152; number++) world.task(`APP-${number}`, { priority: 'P3' });
    world.ready('WEB-001', planOf(['Look -> verify: `true`']), { project: 'web' });
    world.ok('task', 'block', 'WEB-001', '--reason', 'No time', '--apply');
    const editor = await Editor.open(world, { beside: idleModel(world) });
    const { page } = editor;
    const say = async (text: string) => {
      // The chat view ignores Enter until the previous response is complete.
      await page.locator('.chat-response-loading').first().waitFor({ state: 'detached' });
      await page.locator('.interactive-input-part .monaco-editor').click();
      await page.keyboard.insertText(text);
      await page.keyboard.press('Enter');
      return page.locator('.interactive-response').last();
    };
    await editor
      .row(/APP-001|app/)
      .first()
      .waitFor();
    await editor.command('Chat: Open Chat');

    const tasks = await say('@plan /tasks app ');
    await tasks.getByRole('cell', { name: title, exact: true }).waitFor();
    await tasks.getByText('3 more are not shown.').waitFor();
    assert.equal(await tasks.locator('table a').count(), 0);

    const task = await say('@plan APP-001 ');
    await task.getByRole('button', { name: 'Review', exact: true }).waitFor();
    assert.deepEqual(await task.locator('th').allInnerTexts(), ['#', 'What to do', 'Check']);
    await editor.screenshot('chat');
    await task.getByRole('button', { name: 'Review', exact: true }).click();
    await page.getByRole('tab', { name: /Review APP-001/ }).waitFor();
    await (await say('@plan WEB-001 ')).getByRole('button', { name: 'Retry' }).waitFor();
    await (await say('@plan web ')).getByRole('button', { name: 'New Task' }).click();
    await page.locator('.quick-input-title', { hasText: 'New Task in web' }).waitFor();
    await page.keyboard.press('Escape');
    await (await say('@plan nothing ')).getByText('There is no panel, project or task').waitFor();
  });
});
