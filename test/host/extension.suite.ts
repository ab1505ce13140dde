import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';

const root = realpathSync(vscode.workspace.workspaceFolders![0].uri.fsPath);
const taskDir = (name: string) => join(root, 'project/greeter/tasks', name);
const first = { root, task: taskDir('publish-a-sample-page') };
const second = { root, task: taskDir('greet-in-three-languages') };
const extension = vscode.extensions.getExtension('plan-manager.plan-manager')!;
const run = (command: string, target: object) => vscode.commands.executeCommand(`planManager.${command}`, target);

async function eventually(check: () => unknown) {
  for (let tries = 400; ; tries--) {
    try {
      return await check();
    } catch (error) {
      if (tries === 0) throw error;
      await sleep(50);
    }
  }
}

async function lensesOf({ uri }: vscode.TextDocument) {
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uri);
  return lenses.map((lens) => lens.command!.title.replace(/^\$\(\S+\) /, ''));
}

describe('the extension', () => {
  before(() => extension.activate());

  it('has the code of exactly the commands that it contributes', async () => {
    await assert.doesNotReject(async () => vscode.commands.executeCommand('planManager.refresh'));
  });

  it('approves and runs the example from its CodeLens', async () => {
    const { document } = await vscode.window.showTextDocument(vscode.Uri.file(join(first.task, 'plan.md')));
    assert.deepEqual(await lensesOf(document), ['Approve', 'Approve and Run', 'Request Changes', 'Review']);
    await run('approveAndRun', first);
    await eventually(() => assert.match(readFileSync(join(first.task, '.task'), 'utf8'), /^status: completed$/m));
    await eventually(async () =>
      assert.deepEqual(await lensesOf(document), [
        'completed',
        'Review Changes',
        'Review',
        ...Array(3).fill('checked by command'),
      ]),
    );
  });

  it('approves no plan that is not on screen', async () => {
    await run('approve', second);
    assert.match(readFileSync(join(second.task, 'plan.md'), 'utf8'), /Plan Status: review/);
    await eventually(() => assert.equal(vscode.window.tabGroups.activeTabGroup.activeTab?.label, 'Review GRE-002'));
  });

  it('changes an open document through its buffer, keeping what was typed', async () => {
    const task = await vscode.workspace.openTextDocument(join(second.task, '.task'));
    const plan = await vscode.window.showTextDocument(vscode.Uri.file(join(second.task, 'plan.md')));
    const edit = new vscode.WorkspaceEdit();
    edit.insert(task.uri, new vscode.Position(0, 0), '# typed, not saved\n');
    await vscode.workspace.applyEdit(edit);
    await run('approve', second);
    assert.match(task.getText(), /^# typed, not saved\n[^]*^status: ready$/m);
    assert.equal(readFileSync(task.uri.fsPath, 'utf8'), task.getText());

    await eventually(() => assert.match(plan.document.getText(), /Plan Status: approved/));
    await plan.edit((builder) => builder.insert(new vscode.Position(5, 0), 'And French. '));
    assert.ok((await lensesOf(plan.document)).includes('Changed Since Approval'), 'even before it is saved');
    await vscode.commands.executeCommand('workbench.action.files.revert');
  });

  it('lints an open plan as it is typed, with a quick fix', async () => {
    const editor = await vscode.window.showTextDocument(vscode.Uri.file(join(second.task, 'plan.md')));
    const { document } = editor;
    const sound = document.getText();
    const at = document.positionAt(sound.indexOf('--test`') + '--test'.length);
    await editor.edit((builder) => builder.insert(at, ' || true'));
    await eventually(() =>
      assert.deepEqual(
        vscode.languages.getDiagnostics(document.uri).map(({ code }) => code),
        ['cannot-fail'],
      ),
    );
    const [fix] = await vscode.commands.executeCommand<vscode.CodeAction[]>(
      'vscode.executeCodeActionProvider',
      document.uri,
      new vscode.Range(at, at),
      'quickfix',
    );
    await vscode.workspace.applyEdit(fix.edit!);
    assert.equal(document.getText(), sound);
    await vscode.commands.executeCommand('workbench.action.files.revert');
  });

  it('completes statuses and ids, and knows the task behind an id', async () => {
    const document = await vscode.workspace.openTextDocument(join(second.task, '.task'));
    const after = (text: string) => document.positionAt(document.getText().indexOf(text) + text.length);
    const ask = <Answer>(provider: string, text: string) =>
      vscode.commands.executeCommand<Answer>(`vscode.execute${provider}Provider`, document.uri, after(text));
    const labels = async (text: string) =>
      (await ask<vscode.CompletionList>('CompletionItem', text)).items.map(({ label }) =>
        typeof label === 'string' ? label : label.label,
      );
    assert.ok((await labels('status: ')).includes('in_progress'));
    assert.deepEqual(await labels('depends_on: ['), ['GRE-001']);
    const [hover] = await ask<vscode.Hover[]>('Hover', '[GRE');
    assert.match((hover.contents[0] as vscode.MarkdownString).value, /Publish a sample page[^]*completed/);
    const [definition] = await ask<vscode.Location[]>('Definition', '[GRE');
    assert.equal(definition.uri.fsPath, join(first.task, '.task'));
    const project = await vscode.workspace.openTextDocument(join(root, 'project/greeter/.project'));
    await eventually(() => assert.equal(project.languageId, 'plan-manager'));
  });

  it("lets the editor's own MCP client take a task through its life, but for the approval", async () => {
    const named = (name: string) => vscode.lm.tools.find((tool) => new RegExp(`^mcp_plan.*_${name}$`).test(tool.name));
    await eventually(async () => {
      await vscode.commands.executeCommand('workbench.mcp.startServer', '*', { waitForLiveTools: true });
      assert.ok(named('task') && named('apply'), vscode.lm.tools.map(({ name }) => name).join());
    });
    // VS Code asks before `apply`, and shows no dialog to a test. These are its own switches for that.
    await vscode.commands.executeCommand('setContext', 'vscode.chat.tools.global.autoApprove.testMode', true);
    await vscode.workspace.getConfiguration('chat').update('tools.global.autoApprove', true, true);
    const call = async (tool: string, input: object) => {
      const { content } = await vscode.lm.invokeTool(named(tool)!.name, { input, toolInvocationToken: undefined });
      return (content[0] as vscode.LanguageModelTextPart).value;
    };
    const write = async (tool: string, input: object) => {
      const preview = await call(tool, input);
      assert.match(preview, /^This is a preview/);
      return call('apply', JSON.parse(preview.split('\n')[1]));
    };
    const id = 'NOT-001';
    const read = async () => JSON.parse(await call('task', { action: 'read', id }));

    await write('run', { action: 'switch_role', role: 'strategist' });
    await write('project', { action: 'create', name: 'notes' });
    await write('task', { action: 'create', project: 'notes', title: 'Keep a note' });
    const step = ['run: `echo hello > note.txt` (write-exception: note.txt) -> verify: `grep hello note.txt`'];
    await write('plan', { action: 'draft', id, step });
    await write('task', { action: 'finding', id, text: 'Notes are short' });
    await write('run', { action: 'switch_role', role: 'executor' });
    assert.match(await call('run', { action: 'start', id }), /Only a person can settle this/);

    const { dir } = await read();
    await vscode.window.showTextDocument(vscode.Uri.file(join(dir, 'plan.md')));
    // The window learns of the new task from the disk.
    await eventually(async () => {
      await run('approve', { root, task: dir });
      assert.equal((await read()).status, 'ready');
    });
    assert.match(await write('run', { action: 'start', id }), /running in the background/);
    await eventually(async () => {
      const task = await read();
      assert.deepEqual([task.status, task.run], ['completed', null]);
    });
    assert.match(await call('run', { action: 'changes', id }), /note\.txt[^]*\+ ?hello/);
    assert.match(await call('task', { action: 'catch_up', id }), /Notes are short[^]*· pass/);
    await write('plan', { action: 'retro', id, lesson: ['Keep it short.'] });
    assert.match(await call('plan', { action: 'read', id }), /Keep it short/);
    assert.match(await call('task', { action: 'delete', id }), /await your review[^]*Only a person/);
  });

  it('reports a broken file as a diagnostic on its line', async () => {
    mkdirSync(taskDir('broken'));
    writeFileSync(join(taskDir('broken'), '.task'), 'id: GRE-009\nstatus: maybe\n');
    await eventually(() => {
      const [diagnostic] = vscode.languages.getDiagnostics(vscode.Uri.file(join(taskDir('broken'), '.task')));
      assert.deepEqual([diagnostic.range.start.line, diagnostic.message.startsWith('Unknown status')], [1, true]);
    });
  });
});
