import assert from 'node:assert/strict';
import { Editor, needsCodeServer } from '../support/editor';
import { realClaude, say, shell, verdict, write } from '../support/scripted-model';
import { until, World } from '../support/world';

const PLAN = `# Plan: Add a greeting
Task: SHO-001 | Project: shop
Plan Status: draft | Created: 2027-01-02 | Updated: 2027-01-02

## Goal
The shop greets its visitors by name.

## Success Criteria
- [ ] It prints the greeting -> verify: \`node src/greet.js World | grep "Hello, World"\`

## Steps
1. [ ] Write the greeting (write-exception: src/**) -> verify: \`node --check src/greet.js\`
2. [ ] Document it (write-exception: USAGE.md) -> verify: USAGE.md shows how to run it
`;

describe('the main job, in VS Code with the packaged extension and the real Claude agent', function () {
  this.timeout(300_000);
  before(needsCodeServer);

  it('goes from an empty folder to a task completed by its checks', async () => {
    const world = new World();
    const inShop = (name: string) => world.path(`project/shop/${name}`);
    let letStepTwoGo = () => {};
    const stepTwoMayGo = new Promise<void>((resolve) => (letStepTwoGo = resolve));
    await realClaude(world, async ({ step, isJudge, results }) => {
      if (isJudge)
        return results[0]
          ? verdict(results[0].includes('node src/greet.js'), 'USAGE.md gives the command.')
          : shell('cat USAGE.md');
      if (results.length > 0) return say(step === 1 ? 'The greeting is written.' : 'The usage is documented.');
      if (step === 1) return write(inShop('src/greet.js'), 'console.log(`Hello, ${process.argv[2]}`);\n');
      await stepTwoMayGo;
      return write(inShop('USAGE.md'), 'Run `node src/greet.js NAME`.\n');
    });
    world.cleanups.push(letStepTwoGo);
    const editor = await Editor.open(world, { settings: { 'workbench.colorTheme': 'Dark Modern' } });

    await editor.sidebar.getByRole('button', { name: 'Set Up This Folder' }).waitFor();
    await editor.screenshot('welcome');
    await editor.sidebar.getByRole('button', { name: 'Set Up This Folder' }).click();
    await editor.pick('Several projects');
    await editor.sidebar.getByRole('button', { name: 'New Project' }).click();
    await editor.answer("The project's name", 'shop');
    await editor.answer('What the project is for', 'Sell things.');
    await editor.inline(editor.row(/^shop/), 'New Task');
    await editor.answer('Title', 'Add a greeting');
    await editor.inline(editor.row(/Add a greeting.*pending/), 'Write Plan');
    await editor.pick('from the template');

    await editor.clickLens('Approve');
    await editor.toast('Criterion 1 has no text yet').waitFor();
    await editor.screenshot('template');
    await editor.command('Notifications: Clear All Notifications');
    await editor.retype(PLAN);
    await editor.clickLens('Approve');
    await editor.row(/Add a greeting.*ready/).waitFor();

    await editor.clickLens('Run');
    await editor.dialog('Switch');
    await editor.pick('claude-agent-acp');
    await editor.status.filter({ hasText: 'Executor · SHO-001 Step 2/2' }).waitFor();
    await editor.row(/Step 1.*checked by command/).waitFor();
    await editor.row(/Step 2.*working/).waitFor();
    await editor.lens('checked by command').waitFor();
    await editor.page.locator('.part.panel').getByText('The greeting is written.').waitFor();
    await editor.screenshot('running');

    letStepTwoGo();
    await editor.toast('SHO-001 is completed: every check passed').waitFor();
    await editor.row(/Add a greeting, SHO-001 · completed$/).waitFor();
    await editor.lens('checked by model').waitFor();
    await until('the status bar is at rest', async () => (await editor.status.innerText()).trim() === 'Executor');
    await editor.lens('Stop').waitFor({ state: 'hidden' });
    await editor.lens('Review Changes').waitFor();
    await editor.screenshot('completed');

    assert.equal(
      world.read(inShop('tasks/add-a-greeting/plan.md')),
      PLAN.replaceAll('[ ]', '[x]').replace('draft', 'done'),
    );
    assert.equal(await editor.toast('outside the write scope').count(), 0);
  });
});
