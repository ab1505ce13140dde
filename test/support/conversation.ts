/** A user's own conversation with a real agent that `connect` has set up. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { RealAgent } from '../agents/real-agents';
import { say, scriptedModel, type Asked, type Reply } from './scripted-model';
import { planOf, World } from './world';

export const GOAL = /Make the sample work/;

/** A task in progress that may write NOTES.md, to which the world's conversations are bound. */
export function boundTask(world: World) {
  world.ready('APP-001', planOf(['Take notes (write-exception: NOTES.md) -> verify: `grep -q hello NOTES.md`']));
  world.ok('task', 'start', 'APP-001', '--apply');
  world.env.PLAN_TASK = 'APP-001';
}

/** Claude Code is connected too, since other agents read its settings. The command must take a prompt last. */
export async function conversation(agent: RealAgent, command: string[], script: (world: World, asked: Asked) => Reply) {
  const world = new World();
  boundTask(world);
  delete world.env.PLAN_TASK;
  const { url, asked } = await scriptedModel(world, (question) => script(world, question));
  const { url: recorded, bodies } = await recorder(world, url);
  agent.setUp(world, recorded);
  for (const preset of new Set(['claude', agent.preset])) world.ok('connect', preset, '--apply');
  const [program, ...args] = command;
  const send = (...prompt: string[]) =>
    new Promise<string>((resolve) => {
      const options = { cwd: world.path('project/app'), env: world.env, timeout: 90_000 };
      execFile(program, [...args, ...prompt], options, (error, stdout, stderr) =>
        resolve(`${error}\n${stdout}${stderr}`),
      ).stdin?.end();
    });
  return { world, asked, bodies, send };
}

/** The command must allow every edit, so that only our hook can refuse one. */
export async function assertHooksHold(
  agent: RealAgent,
  command: string[],
  { stops = true, records = true, ends = true } = {},
) {
  const inApp = (world: World, name: string) => world.path(`project/app/${name}`);
  const { world, asked, bodies, send } = await conversation(
    agent,
    command,
    (scratch, { results }) =>
      [
        agent.write(inApp(scratch, 'stray.txt'), 'x'),
        agent.write(inApp(scratch, 'NOTES.md'), 'hello'),
        agent.read(inApp(scratch, '.project')),
        agent.read(inApp(scratch, 'tasks/app-001/plan.md')),
      ][results.length] ?? say('Done.'),
  );
  world.settings({ stop_gate: 1 });
  const output = await send('plan-manager bind APP-001');
  assert.ok(world.has(inApp(world, 'NOTES.md')), output);
  assert.equal(world.has(inApp(world, 'stray.txt')), false);
  assert.match(asked.at(-1)!.results[0], /stray\.txt/);
  assert.ok(
    bodies.some((body) => GOAL.test(body) && !body.includes('stray.txt')),
    'the context comes before any tool',
  );
  assert.ok(
    bodies.some((body) => /Work on a Plan Manager task|plan-manager\/SKILL/.test(body)),
    'the skill is offered',
  );
  assert.doesNotMatch(bodies.at(-1)!, /already has a writer/);
  assert.match(bodies.find((body) => body.includes('If those looks')) ?? '', /Success Criteria/, 'after two looks');
  if (stops) assert.match(asked.at(-1)!.prompt, /APP-001 is not finished/);
  world.env.PLAN_SESSION_KEY = 'next';
  assert.equal(world.cli('bind', 'APP-001').status, ends ? 0 : 1, "the end of its session frees the writer's place");
  if (!records) return;
  const { conversations, latest_agent, excerpts } = world.json('history', '--replay');
  assert.deepEqual(
    [conversations, latest_agent, ...excerpts.slice(0, 2)],
    [1, agent.preset, 'user: plan-manager bind APP-001', 'assistant: Done.'],
  );
}

/** The call names no task, so the server must have been handed the conversation's key. */
export async function assertToolsWork(agent: RealAgent, command: string[]) {
  const { world, asked, bodies, send } = await conversation(agent, command, (_, { results }) =>
    results.length === 0 ? agent.mcp('task', { action: 'catch_up' }) : say('Done.'),
  );
  world.task('APP-002', { title: 'The bound one' });
  world.env.PLAN_SESSION_KEY = 'mine';
  world.ok('bind', 'APP-002');
  const output = await send('Catch up');
  assert.match(bodies.at(-1)!, /plan[_-]manager[_-]+apply|mcp__plan_manager: Plan Manager keeps/);
  assert.match(asked.at(-1)!.results[0], /Where am I\?[^]*APP-002 The bound one/, asked.at(-1)!.results[0] + output);
}

/** The scripted model drops system messages in the middle of a conversation, so this keeps the requests whole. */
async function recorder(world: World, target: string) {
  const bodies: string[] = [];
  const server = createServer((incoming, outgoing) => {
    const at = bodies.push('') - 1;
    const { method, headers } = incoming;
    const onward = request(target + incoming.url, { method, headers }, async (reply) => {
      // Codex finds an MCP tool by its namespace, which the scripted model cannot give.
      const events = (await text(reply)).replace(/"name":"(mcp__\w+)\//g, '"namespace":"$1","name":"');
      outgoing.writeHead(reply.statusCode!, reply.headers).end(events);
    });
    incoming.on('data', (chunk) => (bodies[at] += chunk)).pipe(onward.on('error', () => outgoing.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.cleanups.push(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, bodies };
}
