import type { AgentPreset } from '../formats/config-files';
import { HOOK_NAMES, type Moment } from '../formats/hook-names';
import type { Answer } from '../operations/conversation-events';

/** An answer in the agent's own format. It never says "allow", which would override the agent's permission rules. */
export function replyOf(agent: AgentPreset, moment: Moment, { context, deny, keepGoing }: Answer): object | undefined {
  const isFlat = agent === 'copilot' || agent === 'opencode';
  const wrap = (fields: object): object =>
    isFlat ? fields : { hookSpecificOutput: { hookEventName: HOOK_NAMES[agent].events[moment], ...fields } };
  if (moment === 'stop') return keepGoing ? { decision: 'block', reason: keepGoing } : undefined;
  if (moment === 'before' && deny) {
    return agent === 'gemini'
      ? { decision: 'deny', reason: deny }
      : wrap({ permissionDecision: 'deny', permissionDecisionReason: deny });
  }
  return context ? wrap({ additionalContext: context }) : undefined;
}
