import assert from 'node:assert/strict';
import { assertHooksHold, assertToolsWork, conversation, GOAL } from '../support/conversation';
import { call, say } from '../support/scripted-model';
import { codexCommand, copilot, gemini, opencode, type RealAgent } from './real-agents';

const CODEX = 'codex exec --skip-git-repo-check --sandbox danger-full-access --dangerously-bypass-hook-trust';

/** Claude Code is in `cli/hooks.test.ts`. */
const CONVERSATIONS: [RealAgent, string, Parameters<typeof assertHooksHold>[2]?][] = [
  [codexCommand, CODEX],
  [gemini, 'env GEMINI_CLI_TRUST_WORKSPACE=true gemini --approval-mode yolo -p'],
  [opencode, 'opencode run', { stops: false, records: false, ends: false }],
  [copilot, 'copilot --allow-all-tools -p'],
];

for (const [agent, command, expected] of CONVERSATIONS) {
  describe(`${agent.preset}, connected`, () => {
    it('is bound by a prompt, gets the context, is denied a stray write, and is reminded after two looks', () =>
      assertHooksHold(agent, command.split(' '), expected));

    it('calls the MCP tools, which know its binding', () => assertToolsWork(agent, command.split(' ')));
  });
}

describe('a subagent of opencode', () => {
  it("is held to its conversation's scope", async () => {
    const { world, asked, send } = await conversation(opencode, ['opencode', 'run'], (scratch, { prompt, results }) => {
      if (results.length > 0) return say('Done.');
      return prompt.includes('Write the file')
        ? opencode.write(scratch.path('project/app/stray.txt'), 'x')
        : call('task', { description: 'Write', prompt: 'Write the file', subagent_type: 'general' });
    });
    const output = await send('plan-manager bind APP-001');
    assert.equal(world.has('project/app/stray.txt'), false);
    assert.ok(
      asked.some(({ results }) => results[0]?.includes('outside the write scope')),
      output,
    );
  });
});

describe('codex, compacting in the middle of a turn', () => {
  it('gets the context again', async () => {
    let turns = 0;
    const command = `${CODEX} -c model_auto_compact_token_limit=50000`.split(' ');
    const { bodies, send } = await conversation(codexCommand, command, () =>
      turns++ === 0
        ? { ...codexCommand.shell('true'), usage: { input_tokens: 60_000, output_tokens: 1 } }
        : say('Done.'),
    );
    const output = await send('plan-manager bind APP-001');
    assert.equal(bodies.at(-1)!.includes('has already done what the user typed'), false, output);
    assert.ok(GOAL.test(bodies.at(-1)!), output);
  });
});
