import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { realClaude, say, shell, write } from '../support/scripted-model';
import { REPO, until, World } from '../support/world';

const planWith = (step: string) => `<plan>
# Plan: Greet by name

## Goal
greet() says hello to a named visitor.

## Success Criteria
- [ ] It compiles -> verify: \`node node_modules/typescript/bin/tsc --noEmit\`

## Steps
1. [ ] ${step} (write-exception: src/**) -> verify: \`grep Hello src/greet.ts\`
</plan>`;

describe('drafting in the editor, with the real Claude agent', function () {
  this.timeout(300_000);
  before(needsCodeServer);

  async function repository(script: Parameters<typeof realClaude>[1]) {
    const world = new World();
    world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    world.write('tsconfig.json', '{"compilerOptions": {"strict": true, "types": [], "lib": ["es5"]}}');
    world.write('src/index.ts', 'export const shop = "Corner shop";\n');
    world.write('.gitignore', 'node_modules\n');
    cpSync(join(REPO, 'node_modules/typescript'), world.path('node_modules/typescript'), { recursive: true });
    world.ok('init', '--apply');
    world.commitAll();
    world.settings({ agent: 'claude' });
    const asked = await realClaude(world, script);
    return { world, asked, editor: await Editor.open(world) };
  }

  it('goes from a sentence, through questions and a revision, to an accepted commit', async () => {
    const { world, asked, editor } = await repository(({ prompt, step, results }) => {
      if (step === 1) {
        if (results.length > 0) return say('Written.');
        const worktree = /(\/\S+), a worktree of your own/.exec(prompt)![1];
        return write(join(worktree, 'src/greet.ts'), 'export const greet = (name: string) => `Hello, ${name}`;\n');
      }
      if (prompt.includes('Export it by name')) return say(planWith('Add greet() as a named export'));
      if (prompt.includes('A: In English')) return say(planWith('Add greet()'));
      if (results.length === 0) return shell('cat src/index.ts');
      if (results.length === 1) return write(world.path('src/early.ts'), '');
      return say('{"questions": [{"question": "In which language?", "options": ["In French", "In English"]}]}');
    });

    await editor.command('Plan Manager: New Task from a Sentence');
    await editor.answer('What do you want done', 'Greet visitors by name');
    await editor.page.locator('.quick-input-message', { hasText: 'In which language?' }).waitFor();
    await editor.screenshot('question');
    await editor.answer('In which language?', '2');
    await editor.webview.locator('.plan', { hasText: 'Add greet()' }).waitFor();
    assert.ok(asked.some(({ results }) => results[0]?.includes('Corner shop')));
    assert.equal(world.has('src/early.ts'), false);

    await editor.webview.getByRole('button', { name: 'Edit Plan' }).click();
    await editor.startComment('Add greet()');
    await editor.page.locator('.review-widget .comment-form .monaco-editor').click();
    await editor.page.keyboard.insertText('Export it by name');
    await editor.page.locator('.review-widget').getByRole('button', { name: 'Add Comment' }).click();
    await editor.page.locator('.review-widget .comment-body').waitFor();
    await editor.page.locator('.part.editor .view-line', { hasText: '## Steps' }).click();
    await editor.page.keyboard.press('ControlOrMeta+Home');
    await editor.clickLens('Request Changes');
    await editor.answer('What should change', '');
    await editor.page.locator('.monaco-diff-editor .modified .view-line', { hasText: /named\sexport/ }).waitFor();
    await editor.screenshot('revision');

    await editor.command('View: Close All Editors');
    await editor.inline(editor.row(/Greet by name/), 'Review Plan');
    await editor.webview.locator('.plan', { hasText: 'as a named export' }).waitFor();
    await editor.webview.getByRole('button', { name: 'Approve and Run' }).click();
    await editor.toast('is completed').getByRole('button', { name: 'Review Changes' }).click();
    await editor.webview.getByRole('button', { name: 'Accept', exact: true }).click();
    await editor.dialog('Accept');
    await editor.toast('Done: Commit').waitFor();
    assert.match(world.git('.', 'show', '--stat', '--format=%s'), /^Greet by name\n[^]*src\/greet\.ts/);
  });

  it('splits a goal, and creates only the tasks that are picked', async () => {
    const proposals = [
      { kind: 'task', title: 'Store orders $(bug)' },
      { kind: 'task', title: 'Send a newsletter' },
      { kind: 'task', title: 'Refund orders', after: [1] },
    ];
    const { world, editor } = await repository(() => say(`Three parts.\n${JSON.stringify({ proposals })}`));
    await editor.command('Plan Manager: Split a Goal');
    await editor.answer('The goal', 'Take orders');
    await editor.pick('Store orders $(bug)');
    await editor.pick('Refund orders');
    await editor.screenshot('proposals');
    assert.deepEqual(world.json('task', 'list'), []);
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await until('they are created', () => world.json('task', 'list').length > 0);
    assert.deepEqual(
      world.json('task', 'list').map(({ title, depends_on }) => [title, depends_on.length]),
      [
        ['Store orders $(bug)', 0],
        ['Refund orders', 1],
      ],
    );
  });
});
