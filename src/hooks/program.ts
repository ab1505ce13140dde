/** `hook AGENT [--status]`. It runs on every tool call, so it is a program of its own that loads little. */
import { createRequire } from 'node:module';
import type { AgentPreset } from '../formats/config-files';
import { HOOK_NAMES } from '../formats/hook-names';
import { mayConcernPlan } from '../operations/conversation-events';
import { taskFinder } from '../operations/subject';
import { answerCall } from './answer';
import { conversationOf, eventsOf, momentOf, type Payload } from './payload';

function isAgent(name: string): name is AgentPreset {
  return Object.hasOwn(HOOK_NAMES, name);
}

/** As a stream, because a plain read fails on a pipe that does not block. */
async function readInput(): Promise<string> {
  let text = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) text += chunk as string;
  return text;
}

async function respond(args: string[]): Promise<string> {
  const agent = args.find(isAgent);
  if (!agent) return '';
  const payload = JSON.parse(await readInput()) as Payload;
  const conversation = conversationOf(agent, payload);
  const moment = momentOf(agent, payload);
  const events = moment ? eventsOf(agent, moment, payload) : [];
  const call = { agent, conversation, moment, events, wantsStatus: args.includes('--status') };
  if (!mayConcernPlan(conversation, events)) return answerCall(call, taskFinder);
  const other = createRequire(__filename)('./hook-layouts.js') as typeof import('./with-layouts');
  return other.answerWithLayouts(call);
}

// Whatever goes wrong, the exit code is 0: some agents take any other for a refusal.
process.stdout.on('error', () => undefined);
respond(process.argv.slice(2)).then(
  (output) => output && process.stdout.write(`${output}\n`),
  (error: unknown) => process.stderr.write(`plan-manager: ${String(error)}\n`),
);
