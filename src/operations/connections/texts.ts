/** The whole files that an agent is given. */
import { HOOK_NAMES, toolsAt } from '../../formats/hook-names';
import { launcherFile, OWN_MARK } from '../../store/launcher';

export const SKILL = `---
name: plan-manager
description: Work on a Plan Manager task. Use when the user names a task or its plan, when Plan Manager context appears in the conversation, or in a folder with .project, .task or plan.md files.
---

<!-- ${OWN_MARK}, which replaces any edits. -->

Plan Manager keeps projects, tasks and plans as files. Read and change them with the \`plan-manager\` MCP tools.

The user binds this conversation to a task by typing \`plan-manager bind ID\` as a prompt. Your shell does not
know of that, so name the task in each command:

- \`plan-manager context ID\` shows the goal, the step in hand and where you may write.
- \`plan-manager catch-up ID\` shows what has happened so far. Run it after a break or a compaction.
- \`plan-manager memory finding|error|progress TEXT --id ID --apply\` records what you learnt, what failed or what you did.
  Where your shell may not write, the \`task\` tool has the same three actions.
- \`plan-manager plan verify ID --step N\` has a step checked, and ticks it if it passes. Never tick a box yourself.

If a write is refused, do not work around it: tell the user which path you need, and why.

Only a person approves a plan or forces a task. Ask the user to do it.
`;

/** OpenCode has no command hooks, so this plugin calls ours. */
export function openCodePlugin(): string {
  const { events } = HOOK_NAMES.opencode;
  return `// ${OWN_MARK}, which replaces any edits.
import { execFile } from 'node:child_process';

const LAUNCHER = ${JSON.stringify(launcherFile())};
const BEFORE = ${JSON.stringify(toolsAt('opencode', 'before'))};
const AFTER = ${JSON.stringify(toolsAt('opencode', 'after'))};

export const PlanManager = async ({ directory }) => {
  // A subagent has a session of its own, and is held to the binding of the conversation that started it.
  const parents = new Map();
  const conversationOf = (id) => (parents.has(id) ? conversationOf(parents.get(id)) : id);
  const ask = (hook_event_name, id, fields) =>
    new Promise((resolve) => {
      const child = execFile(LAUNCHER, ['hook', 'opencode'], { timeout: 30000 }, (_error, stdout) => resolve(stdout));
      const payload = { hook_event_name, session_id: conversationOf(id), cwd: directory, ...fields };
      child.stdin.on('error', () => {}).end(JSON.stringify(payload));
    })
      .then(JSON.parse)
      .catch(() => ({}));
  // The system prompt is made anew for each request, so the latest context is kept by session.
  const contexts = new Map();
  const refresh = async (event, id, fields) => contexts.set(id, (await ask(event, id, fields)).additionalContext);
  return {
    event: async ({ event: { type, properties } }) => {
      if (type === 'session.created' && properties.info.parentID) parents.set(properties.info.id, properties.info.parentID);
      if (type === 'session.compacted') await refresh('${events.start}', properties.sessionID);
    },
    'chat.message': async ({ sessionID }, { parts }) => {
      const text = parts.flatMap((part) => (part.type === 'text' && !part.synthetic ? [part.text] : [])).join('\\n');
      // "opencode run" puts quotes around an argument that has spaces.
      const prompt = text.replace(/^"(.*)"$/s, '$1');
      // A subagent's prompt is not the user's.
      await refresh(parents.has(sessionID) ? '${events.start}' : '${events.prompt}', sessionID, { prompt });
    },
    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      if (contexts.get(sessionID)) system.push(contexts.get(sessionID));
    },
    'tool.execute.before': async ({ tool, sessionID }, { args }) => {
      if (!BEFORE.includes(tool)) return;
      const reply = await ask('${events.before}', sessionID, { tool_name: tool, tool_input: args });
      if (reply.permissionDecision === 'deny') throw new Error(reply.permissionDecisionReason);
    },
    'tool.execute.after': async ({ tool, sessionID, args }, result) => {
      if (!AFTER.includes(tool)) return;
      const { additionalContext } = await ask('${events.after}', sessionID, { tool_name: tool, tool_input: args });
      if (additionalContext) result.output += '\\n\\n' + additionalContext;
    },
  };
};
`;
}
