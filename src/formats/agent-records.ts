/** The JSON lines in which agents record their conversations. Only words are read: no tool call, output or thought. */
import * as v from 'valibot';
import { parseJson } from './json-file';
import { oneLine, splitLines } from './lines';

/** OpenCode keeps a database instead. */
export const RECORDING_AGENTS = ['claude', 'codex', 'gemini', 'copilot'] as const;
export type RecordingAgent = (typeof RECORDING_AGENTS)[number];

export interface Message {
  role: 'user' | 'assistant';
  words: string;
  /** Where the record gives it for each message. */
  cwd?: string;
}

/** What an agent or a hook adds to a conversation in the user's name. */
const INJECTED = /^\s*(?:<[a-z]+[_-][\w-]+[\s>]|# AGENTS\.md instructions)/;

const role = v.picklist(['user', 'assistant']);
const content = v.pipe(
  v.union([v.string(), v.array(v.object({ text: v.optional(v.string(), '') }))]),
  v.transform((parts) => (typeof parts === 'string' ? [parts] : parts.map(({ text }) => text))),
  v.transform((texts) => oneLine(texts.filter((text) => !INJECTED.test(text)).join(' '))),
);

const MESSAGES: Record<RecordingAgent, v.GenericSchema<unknown, Message>> = {
  claude: v.pipe(
    v.object({ type: role, cwd: v.string(), message: v.object({ content }) }),
    v.transform(({ type, cwd, message }) => ({ role: type, words: message.content, cwd })),
  ),
  codex: v.pipe(
    v.object({ type: v.literal('response_item'), payload: v.object({ role, content }) }),
    v.transform(({ payload }) => ({ role: payload.role, words: payload.content })),
  ),
  gemini: v.pipe(
    v.object({ type: v.picklist(['user', 'gemini']), content }),
    v.transform((entry): Message => ({ role: entry.type === 'user' ? 'user' : 'assistant', words: entry.content })),
  ),
  copilot: v.pipe(
    v.object({ type: v.picklist(['user.message', 'assistant.message']), data: v.object({ content }) }),
    v.transform(({ type, data }): Message => ({
      role: type === 'user.message' ? 'user' : 'assistant',
      words: data.content,
    })),
  ),
};

/** Gemini writes a message again at each change to it, so a repeat is dropped. */
export function messagesIn(agent: RecordingAgent, record: string): Message[] {
  return splitLines(record)
    .flatMap((line) => parseJson(line, MESSAGES[agent]).value ?? [])
    .filter(({ words }) => words !== '')
    .filter((message, at, all) => message.role !== all[at - 1]?.role || message.words !== all[at - 1]?.words);
}

/** Codex and Copilot name the folder early in their first line, which can be long. */
export function opensIn(head: string, dir: string): boolean {
  return splitLines(head)[0]?.includes(`"cwd":${JSON.stringify(dir)}`) ?? false;
}

/** Gemini's `projects.json`, which gives each folder a short name. */
export const geminiProjectsSchema = v.object({ projects: v.optional(v.record(v.string(), v.string()), {}) });
