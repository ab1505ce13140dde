/** Reads what an agent sends to a hook. Every field is optional, since agents change and borrow each other's hooks. */
import { isAbsolute } from 'node:path';
import type { AgentPreset } from '../formats/config-files';
import { HOOK_NAMES, MOMENTS, type Moment } from '../formats/hook-names';
import type { Conversation, ConversationEvent } from '../operations/conversation-events';

export type Payload = Record<string, unknown>;

const PATH_KEYS = ['file_path', 'filePath', 'notebook_path', 'path'];
const PATCH_KEYS = ['command', 'patchText', 'input', 'patch'];
const PATCHED_FILE = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;
const PATCH_COMMAND = /^[ \t]*(?:cd +("[^"]+"|'[^']+'|[^\s"'&]+) *&& *)?apply_?patch\b/m;
const READING_COMMAND =
  /^\s*(?:cd +\S+ *&& *)?(?:cat|head|tail|nl|sed +-n|rg|grep|find|git +(?:grep|log|show|diff)) +[^\s<>]/;

function textAt(payload: Payload, ...keys: string[]): string | undefined {
  return keys.map((key) => payload[key]).find((value): value is string => typeof value === 'string' && value !== '');
}

export function conversationOf(agent: AgentPreset, payload: Payload): Conversation {
  return { agent, cwd: textAt(payload, 'cwd') ?? process.cwd(), sessionId: textAt(payload, 'session_id', 'sessionId') };
}

export function momentOf(agent: AgentPreset, payload: Payload): Moment | undefined {
  if (agent !== 'copilot')
    return MOMENTS.find((moment) => HOOK_NAMES[agent].events[moment] === payload.hook_event_name);
  // Copilot does not name the event.
  if ('toolName' in payload) return 'toolResult' in payload ? 'after' : 'before';
  if ('stopReason' in payload) return 'stop';
  if ('reason' in payload) return 'end';
  if ('source' in payload) return 'start';
  return 'prompt' in payload ? 'prompt' : undefined;
}

/** A shell command that applies a patch is two events, and a tool that is none of our business is none. */
export function eventsOf(agent: AgentPreset, moment: Moment, payload: Payload): ConversationEvent[] {
  if (moment === 'start' || moment === 'stop' || moment === 'end') return [{ kind: moment }];
  const { write, shell, look, forgets } = HOOK_NAMES[agent];
  if (moment === 'prompt') {
    const prompt: ConversationEvent = { kind: 'prompt', text: textAt(payload, 'prompt') ?? '' };
    return forgets ? [prompt, { kind: 'start' }] : [prompt];
  }
  const tool = textAt(payload, 'tool_name', 'toolName') ?? '';
  const input = inputOf(payload.tool_input ?? payload.toolArgs);
  const command = shell.includes(tool) ? textAt(input, 'command') : undefined;
  if (moment === 'after')
    return look.includes(tool) || READING_COMMAND.test(command ?? '') ? [{ kind: 'after-look' }] : [];
  const paths = write.includes(tool) ? pathsWrittenBy(input) : pathsPatchedBy(command ?? '');
  const events: ConversationEvent[] = paths.length > 0 ? [{ kind: 'before-write', paths }] : [];
  return command ? [...events, { kind: 'before-shell', command }] : events;
}

/** Copilot may send the arguments as JSON text, or a patch as bare text. */
function inputOf(input: unknown): Payload {
  if (typeof input !== 'string') return (input ?? {}) as Payload;
  return input.trimStart().startsWith('{') ? (JSON.parse(input) as Payload) : { patch: input };
}

function pathsWrittenBy(input: Payload): string[] {
  const path = textAt(input, ...PATH_KEYS);
  return path ? [path] : pathsInPatch(textAt(input, ...PATCH_KEYS) ?? '');
}

function pathsPatchedBy(command: string): string[] {
  const call = PATCH_COMMAND.exec(command);
  if (!call) return [];
  const folder = call[1]?.replace(/^["']|["']$/g, '');
  return pathsInPatch(command).map((path) => (folder && !isAbsolute(path) ? `${folder}/${path}` : path));
}

function pathsInPatch(patch: string): string[] {
  return [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => path.trim());
}
