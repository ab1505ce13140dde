import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Editor, needsCodeServer } from '../support/editor';
import { CORPUS, DASHBOARD, TASK_PLAN } from '../support/planning';
import { until, World } from '../support/world';

describe('a folder with only planning files, in the editor', function () {
  let world: World;
  let editor: Editor;
  const planHolds = (text: string | RegExp) => new RegExp(text).test(world.read('task_plan.md'));
  /** VS Code forgets which row was clicked while the tree is being read again. So `act` must be safe to repeat. */
  const insist = (act: () => Promise<unknown>, isDone: () => unknown) =>
    until(
      `${act} takes effect`,
      async () => {
        await editor.page.keyboard.press('Escape');
        await act();
        return until('it is done', isDone, 3_000).then(
          () => true,
          () => false,
        );
      },
      60_000,
    );
  /** A click is lost, too, on a lens that is just being replaced. */
  const clickLens = (name: string | RegExp, isDone: () => unknown) =>
    insist(
      () =>
        editor
          .lens(name, 'a')
          .click({ timeout: 3_000 })
          .catch(() => undefined),
      isDone,
    );
  /** A tree that is being drawn gives a row's element to another row. */
  const openPlan = (row: RegExp, lens: string | RegExp) =>
    insist(
      () => editor.row(row).click(),
      () => editor.lens(lens).isVisible(),
    );
  const tick = (text: string) => {
    const box = editor.row(text).getByRole('checkbox');
    return insist(
      async () => (await box.isChecked()) || box.click(),
      () => planHolds(`\\[x\\] ${text}`),
    );
  };
  this.timeout(180_000);

  before(needsCodeServer);
  before(async () => {
    world = new World({ shared: true });
    world.write('task_plan.md', TASK_PLAN);
    world.write('findings.md', '# Findings\n\n- Dates are stored in UTC.\n');
    world.commitAll();
    editor = await Editor.open(world);
    // The tooltip of the activity bar's icon would cover the first row.
    await editor.page.mouse.move(0, 0);
  });
  after(() => world?.dispose());
  afterEach(async function () {
    await editor.tidy(this.currentTest);
  });

  it('shows the plan, creates no file, and follows an outside edit', async () => {
    await editor.row(/Next: Write the CSV encoder/).waitFor();
    await editor.row(/Quote commas/).waitFor();
    await editor.sidebar.getByText('agent-reported').waitFor();
    await openPlan(/^Export invoices, active · 1\/3/, /1 of 3 phases \(agent-reported\)/);
    await editor.screenshot('planning');
    await clickLens(/1 of 3 phases/, () => editor.page.getByRole('tab', { name: /Export invoices/ }).isVisible());
    await editor.webview.getByRole('cell', { name: 'Totals were rounded twice' }).waitFor();
    await editor.webview.getByText('Dates are stored in UTC.').waitFor();
    await editor.screenshot('planning panel');
    assert.equal(world.git('.', 'status', '--short', '--ignored'), '');

    world.edit('task_plan.md', 'Phase 3: Ship', 'Phase 3: Release $(alert)');
    await editor.row('Phase 3: Release $(alert), pending').waitFor();
    await editor.webview.getByRole('button', { name: 'Phase 3: Release $(alert)' }).waitFor();
  });

  it('ticks, adds and reorders from the tree, and sets a status from a lens', async () => {
    await tick('Stream large files');
    await editor
      .row(/Phase 2: Build/)
      .filter({ hasText: '2/4' })
      .waitFor();
    await editor.command('Plan Manager: Add Checkbox to Phase');
    await editor.pick('Phase 2: Build');
    await editor.answer('What to write', 'Name the file');
    await editor.row(/Name the file/).waitFor();
    await insist(
      () => editor.menu(editor.row(/Stream large files/), 'Move Down'),
      () => planHolds(/Quote commas\n- \[ \] Name the file\n- \[x\] Stream/),
    );

    await openPlan(/^Export invoices/, 'Mark Complete');
    await editor.command('Plan Manager: Add Finding');
    await editor.answer('What to write', 'Totals are in cents');
    await until('it is written down', () => world.read('findings.md').includes('- Totals are in cents'));
    await clickLens('Mark Complete', () => !planHolds('in_progress'));
    await editor.row(/^Export invoices, active · 2\/3/).waitFor();
  });

  it("offers to attest again after the user's own edit, and not after an agent's", async () => {
    const isAttested = () => world.cli('planning', 'attestation').status === 0;
    await editor.menu(editor.row(/^Export invoices/), 'Attest Plan');
    await editor.dialog('Attest');
    await editor.lens(/Attested/).waitFor();
    await editor.retype(TASK_PLAN);
    await editor.page.keyboard.press('ControlOrMeta+S');
    await editor.row(/Changed since it was attested/).waitFor();
    await editor.screenshot('planning attestation');
    await editor.toast('You changed task_plan.md').getByRole('button', { name: 'Attest Again' }).click();
    await editor.row(/Changed since it was attested/).waitFor({ state: 'detached' });
    assert.ok(isAttested());

    world.edit('task_plan.md', 'as CSV', 'and delete them');
    await editor.row(/Changed since it was attested/).waitFor();
    await tick('Stream large files');
    await editor
      .row(/Phase 2: Build/)
      .filter({ hasText: '2/4' })
      .waitFor();
    assert.equal(await editor.toast('You changed').count(), 0);
  });

  it('creates a plan, makes another active, and stashes and restores a dashboard', async () => {
    await editor.command('Plan Manager: New Plan in .planning');
    await editor.pick('planning-with-files');
    await editor.answer("The plan's title", 'Rotate keys');
    await editor.answer('A phase', '');
    await editor.row(/^Rotate keys, active · 0\/4/).waitFor();
    world.write('.planning/audit/task_plan.md', '# Audit the logs\n\nNot planned yet.\n');
    await editor.row(/^Audit the logs, No phases found/).waitFor();
    await editor.command('Plan Manager: Set as Active Plan');
    await editor.row(/^Audit the logs, active · No phases found/).waitFor();

    world.write('.planning/progress.md', DASHBOARD);
    world.write('.planning/design.md', '# Price cache\n');
    await editor.inline(editor.row(/^Price cache, 1\/2/), 'Stash Dashboard');
    await editor.answer("The entry's name", 'Cache');
    await editor.answer('Where it stands', '');
    await editor.row(/^Stashes/).click();
    await editor.command('Plan Manager: Show Overview');
    await editor.webview.getByRole('button', { name: 'Set Up This Folder' }).waitFor();
    await editor.screenshot('planning overview');
    await editor.inline(editor.row(/-cache/), 'Restore Stash');
    await editor.dialog('Restore');
    await editor.row(/^Price cache, 1\/2/).waitFor();
    assert.equal(world.read('.planning/progress.md'), DASHBOARD);
  });

  it('opens a real workspace of tasks with a state, with its delegate and bindings', async function () {
    if (!CORPUS) this.skip();
    for (const name of ['.planning', 'task_plan.md']) rmSync(world.path(name), { recursive: true });
    cpSync(join(CORPUS, '11-generated-task-workspace/.planning'), world.path('.planning'), { recursive: true });
    await editor.row(/^Add rate limiting, active · 0\/4/).waitFor();
    const folded = editor.sidebar.getByRole('treeitem', { name: /^Fix login redirect/, expanded: false });
    await folded.locator('.monaco-tl-twistie').click();
    for (const row of ['Writer: workspace:default', 'Observer: manual:reviewer', 'Writer: manual:second'])
      await editor.row(row).waitFor();
    await editor
      .row(/entry points/i)
      .filter({ hasText: 'running' })
      .waitFor();
    await insist(
      () => editor.inline(editor.row(/^Add rate limiting/), 'Show Details'),
      () => editor.page.getByRole('tab', { name: /Add rate limiting/ }).isVisible(),
    );
    await editor.webview.getByText('api (primary), web').waitFor();
    await editor.screenshot('planning tasks');

    const entries = () => JSON.parse(world.read('.planning/add-rate-limiting/state.json')).verify_commands;
    await editor.command('Plan Manager: Edit Blockers, Criteria and Verify Commands');
    await editor.pick('Add rate limiting');
    await editor.pick('Verify commands');
    await editor.answer('The entry', 'npm test');
    await until('the command is listed', () => entries().includes('npm test'));
    await editor.command('Plan Manager: Record Verification Result');
    await editor.pick('Add rate limiting');
    await editor.pick('passed');
    await editor.answer('What you saw', '');
    await editor.webview.getByRole('cell', { name: 'pass', exact: true }).waitFor();
  });

  it('leads from a command for tasks to setting the folder up, and keeps the plans', async () => {
    await editor.command('Plan Manager: New Task');
    await editor.toast('only planning files').getByRole('button', { name: 'Set Up This Folder' }).click();
    await editor.pick('One project');
    await editor.row(/^Planning files/).waitFor();
    await editor.command('Plan Manager: Show Overview');
    await editor.webview.getByRole('region', { name: /Planning files/ }).scrollIntoViewIfNeeded();
    await editor.screenshot('planning beside tasks');

    world.write('.planning/refunds/task_plan.md', '# Refunds\n\n### Phase 1: Ask\n');
    await openPlan(/^Refunds/, /0 of 1 phases/);
    await clickLens('Import as Task', () => editor.page.locator('.monaco-dialog-box').isVisible());
    await editor.dialog('Import');
    await editor.toast('Imported').waitFor();
  });
});
