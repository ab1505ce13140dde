import * as acp from '@agentclientprotocol/sdk';
import { t } from '@vscode/l10n';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { errorInLog, errorInThought, resetTimeIn } from '../formats/provider-messages';
import { readVerdict } from '../formats/replies';
import { messageOf } from '../model/problem';
import { AUTH_REQUIRED, enterMode, initialize, streamOf } from './acp-session';
import { OutputTail } from './output-tail';
import { objectionsTo } from './permissions';
import { expiryOf } from './program';
import { troubleIn, type Turn, type TurnResult } from './turn';
import { Watchdog } from './watchdog';

const USAGE_LIMIT = -32003;
const PASSING_ERRORS = ['rate_limit', 'overloaded', 'server_error'];
const FROM_THE_MODEL = ['agent_message_chunk', 'agent_thought_chunk', 'tool_call'];
// Time for the agent to end its own commands after a cancel.
const CANCEL_GRACE_MS = 1_000;

const usageSchema = v.object({ usage: v.object({ totalTokens: v.number() }) });
const errorDataSchema = v.object({
  errorKind: v.optional(v.string()),
  resetsAt: v.optional(v.union([v.number(), v.string()])),
});
const codexErrorSchema = v.object({ codex: v.object({ error: v.object({ additionalDetails: v.string() }) }) });
const codexFailureSchema = v.object({
  codex: v.object({ threadStatus: v.object({ type: v.literal('systemError') }) }),
});

/** A fresh process and session for one prompt. No `fs/*` method is served: we would write with the user's rights. */
export async function takeAcpTurn(turn: Turn): Promise<TurnResult> {
  const watchdog = new Watchdog(turn.limits, turn.stop);
  const child = turn.confinement.start(turn.agent);
  const stderr = new OutputTail(2_000);
  const conversation = new Conversation(turn, watchdog);
  child.process.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr.add(text);
    conversation.complaint = errorInLog(text) ?? conversation.complaint;
  });
  watchdog.signal.addEventListener('abort', () => {
    void sleep(CANCEL_GRACE_MS, undefined, { ref: false }).then(() => child.kill());
  });

  let failure: unknown;
  const gone = child.ended.catch((error: unknown) => (failure = error));
  try {
    await conversation.hold(streamOf(child));
  } catch (error) {
    failure ??= error;
  }
  watchdog.dispose();
  child.kill();
  await gone;

  return outcomeOf(conversation, {
    failure,
    expiry: expiryOf(watchdog, turn.limits),
    stderr: stderr.text,
    wasStopped: turn.stop.aborted,
  });
}

interface Circumstances {
  failure: unknown;
  expiry: string | undefined;
  stderr: string;
  wasStopped: boolean;
}

function outcomeOf(conversation: Conversation, { failure, expiry, stderr, wasStopped }: Circumstances): TurnResult {
  const reply = conversation.reply.text;
  const cause = expiry ?? (failure === undefined ? describeStop(conversation.stopReason) : messageOf(failure));
  const ended: TurnResult = { kind: 'ended', reply, failure: cause, refusals: [...conversation.refusals] };
  if (wasStopped) return ended;
  if (!conversation.hasPrompted) {
    return (
      providerTrouble(failure) ?? {
        kind: 'unusable',
        message: t('The agent did not start: {0}', `${cause ?? ''}\n${stderr}`.trim()),
      }
    );
  }
  const { complaint } = conversation;
  const reported = complaint === undefined ? undefined : troubleIn(complaint);
  if (expiry !== undefined) {
    // Some agents meet a limit by retrying in silence for as long as it lasts.
    const silence: TurnResult = { kind: 'limited', message: complaint ?? expiry, resetsAt: undefined, isSilent: true };
    if (complaint !== undefined) return reported ?? silence;
    return conversation.hasActed || reply !== '' ? ended : (troubleIn(stderr) ?? silence);
  }
  if (failure !== undefined) return providerTrouble(failure) ?? reported ?? ended;
  // Others end the turn as usual, with the error as their words. A model that did answer is known by its usage.
  const isOnlyAnError = !conversation.hasUsage && !conversation.hasActed && !readVerdict(reply);
  return reported ?? (isOnlyAnError ? troubleIn(reply) : undefined) ?? ended;
}

/** Undefined for a turn that the agent saw through. */
function describeStop(reason: acp.StopReason | undefined): string | undefined {
  if (reason === 'refusal') return t('it refused to go on');
  if (reason === 'max_tokens') return t('it ran out of tokens');
  return reason === 'max_turn_requests' ? t('it reached its own cap on requests') : undefined;
}

function providerTrouble(error: unknown): TurnResult | undefined {
  if (!(error instanceof acp.RequestError)) return undefined;
  const data = v.is(errorDataSchema, error.data) ? error.data : {};
  if (error.code === AUTH_REQUIRED || error.code === 401 || data.errorKind === 'authentication_failed') {
    return { kind: 'unusable', message: t('The agent needs you to log in: {0}', error.message) };
  }
  if (error.code !== USAGE_LIMIT && error.code !== 429 && !PASSING_ERRORS.includes(data.errorKind ?? '')) {
    return troubleIn(`${error.message} ${JSON.stringify(error.data ?? '')}`);
  }
  return {
    kind: 'limited',
    message: error.message,
    resetsAt: timeOf(data.resetsAt) ?? resetTimeIn(error.message, new Date()),
  };
}

/** Agents give it in seconds, in milliseconds or as a date. */
function timeOf(value: number | string | undefined): number | undefined {
  if (typeof value === 'number') return value < 1e11 ? value * 1000 : value;
  return Date.parse(value ?? '') || undefined;
}

class Conversation {
  readonly reply = new OutputTail(100_000);
  readonly refusals = new Set<string>();
  hasPrompted = false;
  /** It called a tool. */
  hasActed = false;
  hasUsage = false;
  stopReason: acp.StopReason | undefined;
  /** The provider's error as the agent itself reported it, unless the model has been heard from since. */
  complaint: string | undefined;
  /** Codex has marked the turn as failed, so what it says next is the error. */
  private hasFailed = false;
  private usd = 0;
  /** A permission request may give only what changed since the tool call was announced. */
  private readonly calls = new Map<string, acp.ToolCallUpdate>();

  constructor(
    private readonly turn: Turn,
    private readonly watchdog: Watchdog,
  ) {}

  hold(stream: acp.Stream): Promise<void> {
    return acp
      .client({ name: 'plan-manager' })
      .onRequest('session/request_permission', ({ params }) => this.answer(params))
      .onNotification('session/update', ({ params }) => {
        this.follow(params.update);
      })
      .connectWith(stream, (agent) => this.prompt(agent));
  }

  private async prompt(agent: acp.ClientContext): Promise<void> {
    const { turn, watchdog } = this;
    await initialize(agent);
    const cwd = turn.confinement.scope.place.workDir;
    const session = await agent.request('session/new', { cwd, mcpServers: [] });
    const { sessionId } = session;
    await enterMode(agent, session, turn.agent.modes ?? []);

    watchdog.signal.throwIfAborted();
    watchdog.signal.addEventListener('abort', () => {
      // If the agent is already gone, so much the better.
      agent.notify('session/cancel', { sessionId }).catch(() => undefined);
    });
    this.hasPrompted = true;
    const response = await agent.request('session/prompt', {
      sessionId,
      prompt: [{ type: 'text', text: turn.prompt }],
    });
    this.stopReason = response.stopReason;
    const tokens = v.is(usageSchema, response) ? response.usage.totalTokens : 0;
    this.hasUsage = tokens > 0 || this.usd > 0;
    if (this.usd === 0) turn.onSpend({ usd: 0, tokens });
  }

  private answer({ toolCall, options }: acp.RequestPermissionRequest): acp.RequestPermissionResponse {
    const objections = objectionsTo(this.remember(toolCall), this.turn.confinement.scope);
    if (objections.length > 0) {
      const refusal = t('Refused, as outside what this turn may write: {0}', objections.join(', '));
      this.refusals.add(refusal);
      this.turn.onOutput(`\n✗ ${refusal}\n`);
    }
    // Never "always": the agent would save that in the user's settings.
    const option = options.find(({ kind }) => kind === (objections.length > 0 ? 'reject_once' : 'allow_once'));
    const isAnswerable = option !== undefined && !this.watchdog.signal.aborted;
    return { outcome: isAnswerable ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }

  private follow(update: acp.SessionUpdate): void {
    const complaint = this.complaintOf(update);
    // A retry is no progress, so it does not put off the idle cap.
    if (complaint === undefined) this.watchdog.heard();
    if (complaint !== undefined || FROM_THE_MODEL.includes(update.sessionUpdate)) this.complaint = complaint;
    this.hasFailed ||= v.is(codexFailureSchema, update._meta);

    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      this.reply.add(update.content.text);
      this.turn.onOutput(update.content.text);
    } else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      // Or what the agent says next would go on in the middle of a line, where no heading or tag counts.
      if (update.sessionUpdate === 'tool_call') this.reply.add('\n\n');
      const { title, status, toolCallId } = this.remember(update);
      if (status !== 'completed' && status !== 'failed') return;
      this.turn.onOutput(`\n${status === 'completed' ? '•' : '✗'} ${title ?? toolCallId}\n`);
      this.calls.delete(toolCallId);
    } else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD') {
      // The amount is the session's total so far.
      this.turn.onSpend({ usd: Math.max(update.cost.amount - this.usd, 0), tokens: 0 });
      this.usd = Math.max(update.cost.amount, this.usd);
    }
  }

  /** The protocol has no message for it, so each agent has its own way. */
  private complaintOf(update: acp.SessionUpdate): string | undefined {
    if (v.is(codexErrorSchema, update._meta)) return update._meta.codex.error.additionalDetails;
    if (update.sessionUpdate !== 'agent_message_chunk' && update.sessionUpdate !== 'agent_thought_chunk')
      return undefined;
    if (update.content.type !== 'text') return undefined;
    const { text } = update.content;
    if (update.sessionUpdate === 'agent_thought_chunk') return errorInThought(text);
    const { errorPrefix } = this.turn.agent;
    return this.hasFailed || (errorPrefix !== undefined && text.startsWith(errorPrefix)) ? text : undefined;
  }

  private remember(update: acp.ToolCallUpdate): acp.ToolCallUpdate {
    this.hasActed = true;
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = { ...this.calls.get(update.toolCallId), ...Object.fromEntries(given), toolCallId: update.toolCallId };
    this.calls.set(update.toolCallId, call);
    return call;
  }
}
