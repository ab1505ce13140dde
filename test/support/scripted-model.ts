import { LLMock } from '@copilotkit/aimock';
import { delimiter } from 'node:path';
import { tools, type World } from './world';

export interface Asked {
  /** The prompt that Plan Manager sent. */
  prompt: string;
  isJudge: boolean;
  /** The number of the step, or 0 for a criterion. */
  step: number;
  /** What the tools that were called so far in this turn gave back. */
  results: string[];
}

export type Reply = Record<string, unknown>;

export const say = (content: string): Reply => ({ content });
export const call = (name: string, input: object): Reply => ({
  toolCalls: [{ name, arguments: JSON.stringify(input) }],
});
export const write = (file_path: string, content: string) => call('Write', { file_path, content });
export const shell = (command: string) => call('Bash', { command, description: 'Run a command' });
export const verdict = (passes: boolean, evidence: string) =>
  say(JSON.stringify({ verdict: passes ? 'pass' : 'fail', evidence }));

function textOf(content: unknown): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : String(content ?? '');
}

/** Serves a scripted model on loopback, and gives its address and the questions that it gets. */
export async function scriptedModel(world: World, script: (asked: Asked) => Reply | Promise<Reply>) {
  const model = new LLMock({ port: 0, host: '127.0.0.1' });
  const asked: Asked[] = [];
  model.addFixture({
    match: { predicate: () => true },
    response: (request) => {
      // Agents also ask for titles and the like, with no tools on offer.
      if (!request.tools?.length) return { content: 'Task' };
      const by = (role: string) =>
        request.messages.filter((message) => message.role === role).map((message) => textOf(message.content));
      const prompt = by('user').join('\n');
      const step = Number(/^## Step (\d+) of/m.exec(prompt)?.[1] ?? 0);
      const question = { prompt, step, isJudge: prompt.includes('You are the independent judge'), results: by('tool') };
      asked.push(question);
      return script(question) as never;
    },
  });
  const url = await model.start();
  world.cleanups.push(() => model.stop());
  return { url, asked };
}

/** Puts the real Claude agent on the world's PATH, talking to a scripted model. */
export async function realClaude(world: World, script: Parameters<typeof scriptedModel>[1]) {
  const { url, asked } = await scriptedModel(world, script);
  Object.assign(world.env, {
    PATH: world.env.PATH + delimiter + tools.claudeBin,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'scripted',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
  });
  return asked;
}
