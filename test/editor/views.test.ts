import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { planOf, until, World } from '../support/world';

const MARKUP = '<img src=x> $(alert) [go](command:workbench.action.closeWindow)';

describe('the editor', function () {
  let world: World;
  let editor: Editor;
  this.timeout(180_000);

  before(needsCodeServer);
  before(async () => {
    world = new World({ shared: true });
    world.task(
      'APP-001',
      { title: 'Review me' },
      planOf([`run: \`make\` (write-exception: dist/**, .env) -> verify: \`make test\``, MARKUP]),
    );
    world.task('APP-002', { title: MARKUP });
    editor = await Editor.open(world);
    await editor.status.waitFor();
  });
  after(() => world?.dispose());
  afterEach(async function () {
    await editor.tidy(this.currentTest);
  });

  it('counts what needs the user, and follows edits on disk, even in new folders', async () => {
    await editor.badge.filter({ hasText: '1' }).waitFor();
    const dir = world.task('WEB-001', { project: 'web', title: 'Made outside' });
    await editor.row(/Made outside/).waitFor();
    world.edit(`${dir}/.task`, 'Made outside', 'Renamed outside');
    await editor.row(/Renamed outside/).waitFor();
    rmSync(world.path('project/web'), { recursive: true });
    await editor.row(/^web/).waitFor({ state: 'detached' });
  });

  it('shows a conflicted file as a problem with its line, beside the other tasks', async () => {
    world.write(
      'project/app/tasks/torn/.task',
      'id: APP-009\n<<<<<<< HEAD\ntitle: A\n=======\ntitle: B\n>>>>>>> other\n',
    );
    await editor.row(/tasks\/torn\/\.task:2: .*merge conflict/).waitFor();
    await editor.row(/Review me/).waitFor();
    await editor.command('Plan Manager: Show Overview');
    await editor.webview.getByRole('button', { name: 'project/app/tasks/torn/.task:2' }).waitFor();
    await editor.webview
      .getByRole('region', { name: /Needs you/ })
      .getByText('Review me')
      .waitFor();
    await editor.screenshot('overview');
    rmSync(world.path('project/app/tasks/torn'), { recursive: true });
    await editor.webview.getByRole('region', { name: /Problems/ }).waitFor({ state: 'detached' });
  });

  it('shows every command and path in the review before it approves', async () => {
    await editor.inline(editor.row(/Review me/), 'Review Plan');
    const { webview } = editor;
    const approve = webview.getByRole('button', { name: 'Approve', exact: true });
    await approve.waitFor();
    assert.deepEqual(await webview.locator('.terms code').allInnerTexts(), [
      'make',
      'make test',
      'tasks/app-001/',
      'dist/**',
      '.env',
    ]);
    assert.ok((await webview.getByRole('article').innerText()).includes(MARKUP));
    assert.equal(await webview.locator('img, a').count(), 0);
    assert.ok(await approve.isDisabled(), 'the sensitive exception has no yes yet');
    await editor.screenshot('review');

    await webview.getByRole('checkbox', { name: /\.env \(credentials\)/ }).check();
    await approve.click();
    await editor.row(/Review me.*ready/).waitFor();
    assert.equal(world.json('plan', 'read', 'APP-001').approved, true);
  });

  it('opens the diff of a plan that changed since approval', async () => {
    world.edit('project/app/tasks/app-001/plan.md', 'make test', 'make clean');
    await editor.inline(editor.row(/Review me/), 'Review Plan');
    await editor.webview.locator('.diff ins', { hasText: 'make clean' }).waitFor();
    await editor.row(/Review me/).click();
    await editor.clickLens('Changed Since Approval');
    const diff = editor.page.locator('.monaco-diff-editor');
    await diff.locator('.char-insert').first().waitFor();
    assert.match(await diff.innerText(), /make\stest[^]*make\sclean/);
    await editor.screenshot('changed');
  });

  it('switches role on a click, and with Approve and Run', async () => {
    await editor.status.click();
    await editor.status.filter({ hasText: 'Executor' }).waitFor();
    await editor.status.click();
    await editor.status.filter({ hasText: 'Strategist' }).waitFor();

    world.task('APP-003', { title: 'Quick one' }, planOf(['run: `true`']));
    await editor.row(/Quick one/).click();
    await editor.clickLens('Approve and Run');
    await editor.toast('APP-003 is completed').waitFor();
    assert.equal(world.json('role').role, 'executor');
  });

  it('verifies steps done by hand, and warns of an edit outside their scope', async () => {
    const dir = world.ready(
      'APP-004',
      planOf(['Make it (write-exception: src/**) -> verify: `test -f src/made`', 'Look at it']),
      { title: 'By hand' },
    );
    await editor.menu(editor.row(/By hand.*ready/), 'Start Task by Hand');
    await editor.row(/By hand.*in progress/).waitFor();

    mkdirSync(world.path('project/app/lib/deep/down'), { recursive: true });
    for (const allowed of ['src/made', 'node_modules/x/index.js', '.git/index', 'tasks/app-004/notes.md'])
      world.write(`project/app/${allowed}`, '');
    world.ok('task', 'update', 'APP-002', '--priority', 'P3', '--apply');
    await editor.row(/By hand/).click();
    await editor.clickLens('Verify Step');
    await editor.toast('Step 1 passed, checked by command').waitFor();

    world.write('project/app/lib/deep/down/stray.js', '');
    const warning = editor.toast('outside the write scope');
    assert.match(
      await warning.innerText(),
      /^Changed outside the write scope of APP-004: project\/app\/lib\/deep\/down\/stray\.js$/m,
    );
    await editor.screenshot('warning');

    await editor.lens('checked by command').waitFor();
    await editor.clickLens('Verify Step');
    await editor.pick('I checked it myself');
    await editor.answer('What you saw', 'It looks right');
    await editor.lens('checked by person').waitFor();
    await editor.menu(editor.row(/By hand/), 'Complete Task');
    await editor.row(/By hand, APP-004 · completed$/).waitFor();
    assert.match(world.read(`${dir}/plan.md`), /1\. \[x\][^]*2\. \[x\]/);
  });

  it('stops a run that another process started', async () => {
    world.ready('APP-005', planOf(['run: `sleep 600`']), { title: 'Slow one' });
    const run = world.start('run', 'APP-005');
    await editor.inline(editor.row(/Slow one.*Step 1\/1/), 'Stop');
    await editor.row(/Slow one.*paused/).waitFor();
    assert.match((await run.done).stderr, /Stopped on request/);
  });

  it('edits, blocks, cancels and deletes a task, keeping its title as text', async () => {
    const row = editor.row(/APP-002/);
    assert.ok((await row.innerText()).includes(MARKUP));
    await editor.menu(row, 'Edit Task');
    await editor.page.locator('.quick-input-list').getByText(MARKUP).waitFor();
    await editor.pick('Priority');
    await editor.pick(/^P0/);
    await until('the priority is written', () => world.json('task', 'read', 'APP-002').priority === 'P0');
    // A click that lands while the rows change places is for the other one.
    const topOf = async (id: RegExp) => (await editor.row(id).boundingBox())!.y;
    await until('the row has moved up', async () => (await topOf(/APP-002/)) < (await topOf(/APP-001/)));

    await editor.menu(row, 'Block Task');
    await editor.answer('Why it is blocked', 'No key');
    await editor.menu(editor.row(/APP-002 · blocked/), 'Cancel Task');
    await editor.answer('Why it is cancelled', 'Not needed');
    await editor.menu(editor.row(/APP-002 · cancelled/), 'Delete Task');
    await row.waitFor({ state: 'detached' });
  });

  it('edits and deletes a project, as the strategist', async () => {
    world.project('old');
    await editor.menu(editor.row(/^old/), 'Edit Project');
    await editor.pick('Goal');
    await editor.answer('What the project is for', 'Retire.');
    await editor.dialog('Switch');
    await until('the goal is written', () => world.json('project', 'read', 'old').goal === 'Retire.');
    await editor.menu(editor.row(/^old/), 'Delete Project');
    await editor.dialog('Delete');
    await editor.row(/^old/).waitFor({ state: 'detached' });
  });
});

describe('the editor in an untrusted workspace', function () {
  this.timeout(180_000);
  before(needsCodeServer);

  it('reads, and offers nothing that writes or runs', async () => {
    const world = new World();
    world.ready('APP-001', planOf(['run: `touch "$PLAN_MANAGER_TASK_DIR/ran"`']), { title: 'Tempting' });
    world.ready('APP-002', planOf(['run: `touch result.txt` (write-exception: result.txt)']), { title: 'Finished' });
    world.commitAll('project/app');
    world.settings({ allow_unsandboxed: true });
    world.ok('run', 'APP-002');
    const gitLog = join(world.dir, 'git.log');
    rmSync(join(world.bin, 'git'));
    chmodSync(world.write(join(world.bin, 'git'), `#!/bin/sh\necho "$@" >> '${gitLog}'\n`), 0o755);
    const before = world.files();
    const editor = await Editor.open(world, { trusted: false });
    await editor.inline(editor.row(/Finished.*completed/), 'Review Changes');
    await editor.webview.getByText('needs a trusted workspace').waitFor();
    await editor.command('Plan Manager: Run Doctor');
    await editor.webview.getByText('Worktrees', { exact: true }).waitFor();
    await editor.command('View: Close All Editors');
    await editor.row(/Tempting.*ready/).click();
    await editor.clickLens('Review');
    assert.ok(await editor.webview.getByRole('button', { name: 'Run' }).isDisabled());
    // The status item's command can still be reached, as a key binding could reach any other.
    await editor.status.click();
    await editor.toast('not trusted').waitFor();
    assert.equal(await editor.lens(/Run|Approve|Verify/).count(), 0);
    assert.equal(world.json('role').role, 'executor');
    assert.deepEqual(world.files(), before);
    assert.equal(world.has(gitLog) ? world.read(gitLog) : '', '');
  });
});
