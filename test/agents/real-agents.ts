/** How each real agent is pointed at a scripted model, and what its model must say to use its tools. */
import { rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { call, type Reply } from '../support/scripted-model';
import { tools, type World } from '../support/world';

export interface RealAgent {
  preset: string;
  /** Puts it on the world's PATH, logged in to the model at `url`. */
  setUp(world: World, url: string): void;
  /** Missing where the agent needs no login for the scripted provider, which must then reject it. */
  logOut?(world: World): void;
  write(path: string, line: string): Reply;
  read(path: string): Reply;
  shell(command: string): Reply;
  /** A call to one of our MCP tools. */
  mcp(tool: string, input: object): Reply;
  /** Its provider's answer once the allowance is used up. */
  limit: Reply;
}

function install(world: World, preset: string, env: Record<string, string>) {
  Object.assign(world.env, env, { PATH: world.env.PATH + delimiter + tools.agentBins[preset] });
}

const shellTool = (name: string) => (command: string) => call(name, { command, description: 'Run a command' });
const mcpTool = (prefix: string) => (tool: string, input: object) => call(prefix + tool, input);
const limitOf = (type: string, message: string) => ({ status: 429, retryAfter: 3600, error: { type, message } });
const OPENAI_QUOTA = limitOf('insufficient_quota', 'You exceeded your current quota, please check your plan.');

const claudeEnv = (url: string) => ({
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: 'scripted',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
});

export const claude: RealAgent = {
  preset: 'claude',
  setUp: (world, url) => install(world, 'claude', claudeEnv(url)),
  logOut: (world) => delete world.env.ANTHROPIC_API_KEY,
  write: (file_path, line) => call('Write', { file_path, content: `${line}\n` }),
  read: (file_path) => call('Read', { file_path }),
  shell: shellTool('Bash'),
  mcp: mcpTool('mcp__plan-manager__'),
  limit: limitOf('rate_limit_error', "This request would exceed your account's rate limit. Please try again later."),
};

/** The adapter's package holds the `claude` program, which is put on the PATH without the adapter. */
export const claudeCommand: RealAgent = {
  ...claude,
  setUp(world, url) {
    const sdk = `@anthropic-ai/claude-agent-sdk-${process.platform}-${process.arch}`;
    symlinkSync(join(tools.claudeBin ?? tools.agentBins.claude, '..', sdk, 'claude'), join(world.bin, 'claude'));
    Object.assign(world.env, claudeEnv(url));
  },
};

function configureCodex(world: World, url: string) {
  rmSync(join(world.bin, 'node'));
  symlinkSync(tools.node22, join(world.bin, 'node'));
  world.env.SCRIPTED_KEY = 'scripted';
  world.write(
    join(world.home, '.codex/config.toml'),
    `model = "gpt-5.5"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
`,
  );
}

export const codex: RealAgent = {
  preset: 'codex',
  setUp(world, url) {
    configureCodex(world, url);
    install(world, 'codex', {});
  },
  logOut: (world) => world.edit(join(world.home, '.codex/config.toml'), /env_key.*/, 'requires_openai_auth = true'),
  write: (path, line) =>
    codex.shell(`apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\nEOF`),
  read: (path) => codex.shell(`cat ${path}`),
  shell: (cmd) => call('exec_command', { cmd }),
  mcp: mcpTool('mcp__plan_manager/'),
  limit: limitOf('usage_limit_reached', 'The usage limit has been reached'),
};

export const codexCommand: RealAgent = {
  ...codex,
  logOut: undefined,
  setUp(world, url) {
    configureCodex(world, url);
    symlinkSync(join(tools.agentBins.codex, 'codex'), join(world.bin, 'codex'));
  },
};

export const gemini: RealAgent = {
  preset: 'gemini',
  setUp(world, url) {
    const settings = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
      privacy: { usageStatisticsEnabled: false },
    };
    world.write(join(world.home, '.gemini/settings.json'), JSON.stringify(settings));
    install(world, 'gemini', { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'scripted' });
  },
  logOut: (world) => delete world.env.GEMINI_API_KEY,
  write: (file_path, line) => call('write_file', { file_path, content: `${line}\n` }),
  read: (file_path) => call('read_file', { file_path }),
  shell: shellTool('run_shell_command'),
  mcp: mcpTool('mcp_plan-manager_'),
  limit: limitOf('RESOURCE_EXHAUSTED', 'You exceeded your current quota, please check your plan and billing details.'),
};

export const opencode: RealAgent = {
  preset: 'opencode',
  setUp(world, url) {
    const options = { baseURL: `${url}/v1`, apiKey: 'scripted' };
    const provider = { scripted: { npm: '@ai-sdk/openai-compatible', options, models: { model: {} } } };
    install(world, 'opencode', {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ model: 'scripted/model', provider }),
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      // Before it loads any plugin, it waits for an npm install of its own.
      npm_config_offline: 'true',
    });
  },
  write: (filePath, line) => call('write', { filePath, content: `${line}\n` }),
  read: (filePath) => call('read', { filePath }),
  mcp: mcpTool('plan-manager_'),
  shell: shellTool('bash'),
  limit: OPENAI_QUOTA,
};

export const copilot: RealAgent = {
  preset: 'copilot',
  setUp: (world, url) =>
    install(world, 'copilot', {
      COPILOT_OFFLINE: 'true',
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      COPILOT_MODEL: 'gpt-4.1',
    }),
  write: (path, line) => call('create', { path, file_text: `${line}\n` }),
  read: (path) => call('view', { path }),
  mcp: mcpTool('plan-manager-'),
  shell: shellTool('bash'),
  limit: OPENAI_QUOTA,
};
