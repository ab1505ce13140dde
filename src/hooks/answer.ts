import type { AgentPreset } from '../formats/config-files';
import { PROBE_SESSION } from '../formats/hook-names';
import {
  answerEvent,
  statusLine,
  type Answer,
  type Conversation,
  type ConversationEvent,
} from '../operations/conversation-events';
import type { Finder } from '../operations/subject';
import type { momentOf } from './payload';
import { replyOf } from './reply';

export interface Call {
  agent: AgentPreset;
  conversation: Conversation;
  moment: ReturnType<typeof momentOf>;
  events: ConversationEvent[];
  wantsStatus: boolean;
}

/** A refusal wins. The answer to a binding already holds the context, which is then not said twice. */
function combined(answers: Answer[]): Answer {
  const [first = {}, { context: more } = {}] = answers;
  const contexts = [more && !first.context?.includes(more) && more, first.context].filter(Boolean);
  return answers.find(({ deny }) => deny) ?? { ...first, context: contexts.join('\n') };
}

/** What to print. */
export async function answerCall(
  { agent, conversation, moment, events, wantsStatus }: Call,
  find: Finder,
): Promise<string> {
  if (wantsStatus) return statusLine(conversation, find);
  if (!moment) return '';
  const answers: Answer[] = [];
  for (const event of events) answers.push(await answerEvent(conversation, event, find));
  const answer: Answer = conversation.sessionId === PROBE_SESSION ? { deny: PROBE_SESSION } : combined(answers);
  const reply = replyOf(agent, moment, answer);
  return reply ? JSON.stringify(reply) : '';
}
