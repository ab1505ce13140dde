import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { claudeCommand } from '../agents/real-agents';
import { assertHooksHold, assertToolsWork, boundTask, conversation, GOAL } from '../support/conversation';
import { say } from '../support/scripted-model';
import { CLI, REPO, World } from '../support/world';

const HOOK = join(REPO, 'dist/hook.js');
const patch = (...lines: string[]) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');
const before = (tool_name: string, tool_input: object) => ({ hook_event_name: 'PreToolUse', tool_name, tool_input });

describe('hooks', () => {
  let world: World;
  beforeEach(() => {
    world = new World();
    boundTask(world);
  });

  function run(args: string[], input: string) {
    const { status, stdout } = spawnSync(process.execPath, args, { cwd: world.home, env: world.env, input });
    assert.equal(status, 0);
    return String(stdout);
  }
  const payload = (fields: object) => JSON.stringify({ cwd: world.path('project/app'), session_id: 's', ...fields });
  const hook = (agent: string, fields: object) => JSON.parse(run([HOOK, agent], payload(fields)) || 'null');

  const NESTED = /^{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",.*stray/;
  const FLAT = /^{"permissionDecision":"deny","permissionDecisionReason":".*stray/;
  const WRITES: [string, string, (path: string) => object, RegExp][] = [
    ['claude', 'an edit', (file_path) => before('Edit', { file_path }), NESTED],
    ['claude', 'a notebook', (notebook_path) => before('NotebookEdit', { notebook_path }), NESTED],
    [
      'codex',
      'a move in a patch',
      (path) => before('apply_patch', { command: patch('*** Update File: NOTES.md', `*** Move to: ${path}`) }),
      NESTED,
    ],
    [
      'codex',
      'a patch through the shell',
      (path) =>
        before('Bash', { command: `cd '..' && apply_patch <<'E'\n${patch(`*** Delete File: app/${path}`)}\nE` }),
      NESTED,
    ],
    [
      'gemini',
      'a replacement',
      (file_path) => ({ ...before('replace', { file_path }), hook_event_name: 'BeforeTool' }),
      /^{"decision":"deny","reason":".*stray/,
    ],
    ['copilot', 'arguments as text', (path) => ({ toolName: 'create', toolArgs: JSON.stringify({ path }) }), FLAT],
    [
      'copilot',
      'a bare patch',
      (path) => ({ toolName: 'apply_patch', toolArgs: patch(`*** Add File: ${path}`) }),
      FLAT,
    ],
    ['opencode', 'a patch', (path) => before('apply_patch', { patchText: patch(`*** Add File: ${path}`) }), FLAT],
  ];
  for (const [agent, what, write, denial] of WRITES) {
    it(`denies ${agent} ${what} outside the scope, and says nothing inside it`, () => {
      assert.match(JSON.stringify(hook(agent, write('stray.txt'))), denial);
      assert.equal(hook(agent, write('NOTES.md')), null);
    });
  }

  it('gives the context at the start, also through the command line', () => {
    const start = { hook_event_name: 'SessionStart', source: 'compact' };
    const { hookSpecificOutput } = JSON.parse(run([CLI, 'hook', 'claude'], payload(start)));
    assert.equal(hookSpecificOutput.hookEventName, 'SessionStart');
    assert.match(hookSpecificOutput.additionalContext, GOAL);
    assert.match(hook('copilot', { source: 'new' }).additionalContext, GOAL);
  });

  it('gives the context with each prompt only to agents that tell of no compaction', () => {
    const prompt = 'Take notes';
    assert.match(hook('copilot', { prompt }).additionalContext, GOAL);
    assert.match(hook('gemini', { hook_event_name: 'BeforeAgent', prompt }).hookSpecificOutput.additionalContext, GOAL);
    assert.equal(hook('claude', { hook_event_name: 'UserPromptSubmit', prompt }), null);
  });

  it('counts a shell command that reads as a look, and no other', () => {
    const after = (command: string) =>
      hook('codex', { ...before('Bash', { command }), hook_event_name: 'PostToolUse' });
    assert.deepEqual(['rg -n cache', 'npm test', 'cat > a', 'catalog x'].map(after), [null, null, null, null]);
    assert.match(after("cd src && sed -n '1,9p' a").hookSpecificOutput.additionalContext, /findings\.md/);
  });

  it('refuses an agent the approval of a plan', () => {
    const reply = hook('claude', before('Bash', { command: 'plan-manager plan approve APP-001 --apply' }));
    assert.equal(reply.hookSpecificOutput.permissionDecision, 'deny');
  });

  it('prints a status line', () => {
    assert.match(run([CLI, 'hook', 'claude', '--status'], payload({})), /^.*APP-001.*\n$/);
  });

  it('says nothing to a conversation that is not bound', () => {
    delete world.env.PLAN_TASK;
    assert.equal(hook('claude', before('Write', { file_path: 'stray.txt' })), null);
  });

  it('exits 0 in silence on bad input', () => {
    for (const input of ['', '{', 'null', '[]', '{"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":7}'])
      assert.equal(run([HOOK, 'claude'], input), '');
    assert.equal(run([CLI, 'hook', 'nobody', '--what'], payload({ hook_event_name: 'SessionStart' })), '');
  });
});

describe('Claude Code, connected', () => {
  const command = ['claude', '--permission-mode', 'acceptEdits', '--allowedTools', 'mcp__plan-manager', '-p'];

  it('is bound by a prompt, gets the context, is denied a stray write, and is reminded after two looks', () =>
    assertHooksHold(claudeCommand, command));

  it('calls the MCP tools, which know its binding', () => assertToolsWork(claudeCommand, command));

  it('gets the context again after a compaction', async () => {
    const { world, bodies, send } = await conversation(claudeCommand, command, () =>
      say('<summary>We began.</summary>'),
    );
    await send('plan-manager bind APP-001');
    await send('--continue', '/compact');
    // Each resumption is a start too, and would give the context anew.
    world.env.PLAN_MANAGER_HOOKS = 'off';
    const output = await send('--continue', 'Go on');
    assert.doesNotMatch(bodies.at(-1)!, /has already done what the user typed/, output);
    assert.match(bodies.at(-1)!, /We began[^]*bound to a Plan Manager task[^]*Make the sample work/);
  });
});
