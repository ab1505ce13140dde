import assert from 'node:assert/strict';
import { Editor, needsCodeServer } from '../support/editor';
import { until, World } from '../support/world';

describe('repositories in the editor', function () {
  let world: World;
  let editor: Editor;
  const scopeOf = (id: string) => world.json('repo', 'show', id);
  const done = (summary: string) => editor.toast(`Done: ${summary}`).waitFor();
  this.timeout(180_000);

  /** The folder holds both kinds of task, so each command first asks which is meant. */
  async function begin(command: string, layout: string | RegExp, subject?: string) {
    await editor.command(`Plan Manager: ${command}`);
    await editor.page.getByPlaceholder('Which layout?').waitFor();
    await editor.pick(layout);
    if (subject) await editor.pick(subject);
  }

  before(needsCodeServer);
  before(async () => {
    world = new World({ shared: true });
    world.write('.project', 'name: shop\nstatus: active\n');
    world.write('tasks/cart/.task', 'id: SHO-001\ntitle: Cart total\nproject: shop\nstatus: pending\npriority: P1\n');
    for (const name of ['api', 'web']) {
      world.write(`${name}/.gitignore`, '.env\n');
      world.commitAll(name);
    }
    world.ok('repo', 'register', 'web', '--apply');
    world.ok('planning', 'create', 'Add limits', '--layout', 'ctp', '--apply');
    editor = await Editor.open(world);
    await editor.row(/^Cart total/).waitFor();
  });
  after(() => world?.dispose());
  afterEach(async function () {
    await editor.tidy(this.currentTest);
  });

  it('registers one, limits a task to it, and adds and removes its worktree', async () => {
    await begin('Register Repository', /^Tasks/, 'api');
    await done('Register api');
    await begin('Set Repository Scope', /^Tasks/, 'Cart total');
    await editor.page.getByPlaceholder('The repositories that it may write in').waitFor();
    await editor.pick('api');
    await editor.screenshot('repository scope');
    await editor.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await done('Limit SHO-001 to api');

    await begin('Add Worktree', /^Tasks/, 'Cart total');
    await editor.pick('api');
    await editor.dialog('Add');
    await done('Have SHO-001 work');
    assert.deepEqual(scopeOf('SHO-001').repos[0], { id: 'api', mode: 'worktree', checkout: '.worktrees/cart/api' });

    world.write('.worktrees/cart/api/.env', 'KEY=1');
    await begin('Remove Worktree', /^Tasks/, 'Cart total');
    await editor.pick('.worktrees/cart/api');
    await editor.dialog('Delete Them');
    await done('Remove the worktree');
    assert.equal(world.has('.worktrees/cart'), false);
  });

  it('does the same for a task with a state, takes it over, and mends its files', async () => {
    const isValid = () => world.cli('planning', 'validate', 'add-limits').status === 0;
    await begin('Register Repository', 'context-task-planning', 'web');
    await done('Register web');
    await begin('Add Worktree', 'context-task-planning', 'web');
    await editor.dialog('Add');
    await done('Have add-limits work');
    assert.deepEqual(JSON.parse(world.read('.planning/add-limits/state.json')).repo_scope, ['web']);

    world.env.PLAN_SESSION_KEY = 'manual:other';
    world.ok('bind', 'add-limits', '--steal');
    delete world.env.PLAN_SESSION_KEY;
    await editor.row('Writer: manual:other').waitFor();
    await editor.command('Plan Manager: Take Over as Writer');
    await editor.row('Observer: manual:other').waitFor();

    world.edit('.planning/add-limits/task_plan.md', '`active`', '`done`');
    assert.equal(isValid(), false);
    await editor.command('Plan Manager: Validate Plan Files');
    await editor.toast('Task Status says').getByRole('button', { name: 'Fix' }).click();
    await until('its files agree', isValid);
  });
});
