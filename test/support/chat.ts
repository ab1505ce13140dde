import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import assert from 'node:assert/strict';
import { CLI, type World } from './world';

/** The official MCP client, connected to a world's server. */
export class Chat {
  readonly client = new Client({ name: 'test', version: '1' });

  static async open(world: World, ...args: string[]) {
    const chat = new Chat();
    const errors: Error[] = [];
    chat.client.onerror = (error) => errors.push(error);
    // The transport adds variables of this process, unless they are given.
    const env = { LOGNAME: '', SHELL: '', TERM: '', USER: '', ...world.env };
    await chat.client.connect(
      new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...args], cwd: world.root, env }),
    );
    world.cleanups.push(async () => {
      await chat.client.close();
      assert.deepEqual(errors, []);
    });
    return chat;
  }

  private async call(name: string, input: object) {
    const { content, isError } = await this.client.callTool({ name, arguments: { ...input } });
    return { text: (content[0] as { text: string }).text, isError };
  }

  async ask(tool: string, input: object) {
    const { text, isError } = await this.call(tool, input);
    assert.ok(!isError, text);
    return text;
  }

  /** Gives the arguments for `apply`. */
  async preview(tool: string, input: object): Promise<{ token: string; summary: string }> {
    const text = await this.ask(tool, input);
    assert.match(text, /^This is a preview/);
    return JSON.parse(text.split('\n')[1]);
  }

  async write(tool: string, input: object) {
    return this.ask('apply', await this.preview(tool, input));
  }

  async refuses(reason: RegExp, tool: string, input: object) {
    const { text, isError } = await this.call(tool, input);
    assert.ok(isError, `${JSON.stringify(input)}\n${text}`);
    assert.match(text, reason);
  }
}
