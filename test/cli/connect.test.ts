import assert from 'node:assert/strict';
import { parse } from 'jsonc-parser';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { CLI, REPO, World } from '../support/world';

const SECRET = 'sk-do-not-print';
const SETTINGS = `{
\t// Mine.
\t"permissions": { "allow": ["Bash(ls)"] },
\t"hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }], "PreToolUse": [] },
\t"mcpServers": {},
\t"env": { "KEY": "${SECRET}" } // Keep this.
}`;
const CONFIGS: Record<string, Record<string, string>> = {
  claude: { '.claude/settings.json': SETTINGS, '.claude.json': `{"primaryApiKey":"${SECRET}"}` },
  codex: { '.codex/config.toml': `# Mine.\r\n[mcp_servers.other]\r\nkey = "${SECRET}"`, '.codex/hooks.json': '{}\n' },
  gemini: { '.gemini/settings.json': `\uFEFF${SETTINGS.replaceAll('\n', '\r\n')}` },
  opencode: { '.config/opencode/opencode.jsonc': `{\n  "mcp": {\n    // None yet.\n  },\n  "key": "${SECRET}",\n}\n` },
  copilot: { '.copilot/mcp-config.json': `{ "mcpServers": { "other": { "command": "${SECRET}" } } }` },
};

describe('connecting an agent', () => {
  let world: World;
  const home = (name: string) => join(world.home, name);
  const jsonAt = (name: string) => parse(world.read(home(name)));
  const launcher = () => join(world.configHome, 'bin/plan-manager');
  const usersFiles = () =>
    Object.entries(world.files(world.home)).filter(([name]) => !name.startsWith('.claude/plan-manager/'));

  beforeEach(() => {
    world = new World();
    world.task('APP-001');
  });

  for (const [agent, files] of Object.entries(CONFIGS)) {
    it(`previews, repeats and undoes ${agent} to the byte, and prints no secret`, () => {
      for (const [name, text] of Object.entries(files)) world.write(home(name), text);
      const before = usersFiles();
      const previews = world.ok('connect', agent) + world.ok('connect', agent, '--json');
      assert.deepEqual(usersFiles(), before);
      const said = world.ok('connect', agent, '--apply');
      for (const name of Object.keys(files)) {
        assert.ok(previews.includes(home(name)), name);
        assert.ok(world.read(home(name)).includes(launcher()), name);
      }
      assert.match(world.ok('connect', agent, '--apply'), /Nothing to change/);
      assert.match(world.ok('doctor'), new RegExp(`The hook of ${agent} answered in \\d+ ms`));
      const undone = world.ok('disconnect', agent, '--json') + world.ok('disconnect', agent, '--apply');
      assert.deepEqual(usersFiles(), before);
      assert.ok(!(previews + said + undone).includes(SECRET));
    });
  }

  it('leaves no file in an empty home, and keeps the launcher until the last agent goes', () => {
    const agents = Object.keys(CONFIGS);
    for (const agent of agents) world.ok('connect', agent, '--apply');
    for (const agent of agents) {
      assert.equal(world.exec(home('.local/bin/plan-manager'), ['task', 'list']).stdout, world.ok('task', 'list'));
      world.ok('disconnect', agent, '--apply');
    }
    assert.deepEqual(usersFiles(), []);
    assert.equal(world.has(launcher()), false);
  });

  it("keeps the user's own hooks, status line, skill and program, and what they add later", () => {
    world.write(home('.claude/settings.json'), SETTINGS.replace('"env"', '"statusLine": { "command": "mine" }, "env"'));
    const own = ['.claude/skills/plan-manager/SKILL.md', '.local/bin/plan-manager'].map((name) =>
      world.write(home(name), 'Mine.'),
    );
    const said = world.ok('connect', 'claude', '--apply');
    assert.equal(said.match(/You have your own/g)?.length, 3);
    assert.match(said, /is not on your PATH/);
    assert.equal(jsonAt('.claude/settings.json').hooks.Stop.length, 2);
    world.edit(home('.claude/settings.json'), '"SessionStart": [', '"SessionStart": [{ "matcher": "later" },');
    world.ok('disconnect', 'claude', '--apply');
    const { statusLine, hooks } = jsonAt('.claude/settings.json');
    assert.equal(statusLine.command, 'mine');
    assert.deepEqual(hooks, { ...parse(SETTINGS).hooks, SessionStart: [{ matcher: 'later' }] });
    for (const file of own) assert.equal(world.read(file), 'Mine.');
  });

  it('knows its hook in a group to which the user has added one', () => {
    const mine = { type: 'command', command: 'say hello' };
    world.ok('connect', 'claude', '--apply');
    world.edit(home('.claude/settings.json'), /"SessionStart": \[[^[]*\[/, `$&${JSON.stringify(mine)},`);
    assert.match(world.ok('connect', 'claude', '--apply'), /Nothing to change/);
    world.ok('doctor');
    world.ok('disconnect', 'claude', '--apply');
    assert.deepEqual(jsonAt('.claude/settings.json'), { hooks: { SessionStart: [{ hooks: [mine] }] } });
  });

  it('has the doctor say when the agent is set to run no hooks', () => {
    world.write(home('.claude/settings.json'), '{"disableAllHooks": true}');
    world.write(home('.gemini/settings.json'), '{"hooksConfig": {"enabled": false}}');
    for (const agent of ['claude', 'gemini']) world.ok('connect', agent, '--apply');
    assert.match(
      world.cli('doctor').stdout,
      /turned off in .*: disableAllHooks[^]*turned off in .*: hooksConfig.enabled/,
    );
  });

  it("keeps OpenCode's context current from prompt to prompt", () => {
    world.ok('connect', 'opencode', '--apply');
    const plugin = world.write('plugin.mjs', world.read(home('.config/opencode/plugins/plan-manager.js')));
    const script = `const hooks = await (await import(${JSON.stringify(plugin)})).PlanManager({ directory: '.' });
      for (const text of process.argv.slice(1)) {
        const system = [];
        await hooks['chat.message']({ sessionID: 's' }, { parts: [{ type: 'text', text }] });
        await hooks['experimental.chat.system.transform']({ sessionID: 's' }, { system });
        console.log(system.join().match(/Task: APP-001|seems unrelated/g)?.join() ?? 'none');
      }`;
    const prompts = ['plan-manager bind APP-001', 'Separately, upgrade the billing database', 'Go on with APP-001'];
    assert.equal(
      world.exec('node', ['--input-type=module', '-e', script, ...prompts, 'plan-manager unbind']).stdout,
      'Task: APP-001\nTask: APP-001,seems unrelated\nTask: APP-001\nnone\n',
    );
  });

  it('keeps a table that Codex puts between our marks', () => {
    world.ok('connect', 'codex', '--apply');
    world.edit(home('.codex/config.toml'), '# End', '[projects."/a"]\ntrust_level = "trusted"\n# End');
    world.ok('disconnect', 'codex', '--apply');
    assert.equal(world.read(home('.codex/config.toml')), '[projects."/a"]\ntrust_level = "trusted"\n');
  });

  it('follows the variables that move a config, and links to dotfiles', () => {
    Object.assign(world.env, { CLAUDE_CONFIG_DIR: home('c'), CODEX_HOME: home('x'), XDG_CONFIG_HOME: home('xdg') });
    world.env.PLAN_MANAGER_HOME = home("it's mine");
    fs.mkdirSync(home('c'));
    fs.symlinkSync(world.write(home('dotfiles/claude.json'), '{}'), home('c/settings.json'));
    for (const agent of ['claude', 'codex', 'opencode']) world.ok('connect', agent, '--apply');
    assert.deepEqual(jsonAt('c/.claude.json').mcpServers['plan-manager'].args, ['mcp']);
    assert.match(jsonAt('dotfiles/claude.json').statusLine.command, /hook claude --status/);
    assert.ok(world.has(home('x/hooks.json')) && world.has(home('xdg/opencode/plugins/plan-manager.js')));
    assert.equal(world.json('doctor').hooks.length, 3);
    delete world.env.CLAUDE_CONFIG_DIR;
    world.ok('disconnect', 'claude', '--apply');
    assert.equal(world.read(home('c/settings.json')), '{}');
  });

  for (const [agent, name, text, reason] of [
    ['claude', '.claude/settings.json', '{\n"a": }', /settings.json:2: This is not valid JSON/],
    ['copilot', '.copilot/mcp-config.json', 'null', /must hold a JSON object/],
    ['gemini', '.gemini/settings.json', '{"hooks": []}', /"hooks" is not in the form/],
    ['codex', '.codex/config.toml', 'a = 1\n[mcp_servers."plan-manager"]\n', /config.toml:2: This clashes/],
    ['codex', '.codex/config.toml', 'mcp_servers = {}\n', /config.toml:1: This clashes/],
  ] as const) {
    it(`writes nothing where ${name} holds ${JSON.stringify(text)}`, () => {
      world.write(home(name), text);
      world.refuses(reason, 'connect', agent, '--apply');
      assert.deepEqual(usersFiles(), [[name, text]]);
    });
  }

  it('is for a person only', () => {
    world.env.PLAN_MANAGER_TASK_DIR = world.root;
    world.refuses(/Only a person/, 'connect', 'claude', '--apply');
  });

  it('stays silent once its copy of Plan Manager is gone, which the doctor finds and connecting mends', () => {
    const old = join(world.dir, 'old/dist');
    fs.cpSync(join(REPO, 'dist'), old, { recursive: true });
    assert.equal(
      world.exec(process.execPath, [CLI.replace(REPO, join(old, '..')), 'connect', 'claude', '--apply']).status,
      0,
    );
    fs.rmSync(old, { recursive: true });
    assert.deepEqual(world.exec(launcher(), ['hook', 'claude']), { status: 0, stdout: '', stderr: '' });
    assert.match(world.cli('doctor').stdout, /The hook of claude did not answer/);
    world.ok('connect', 'claude', '--apply');
    world.ok('doctor');
    world.write(home('.claude/settings.json'), '{}');
    assert.match(world.cli('doctor').stdout, /settings.json has lost a part of the connection/);
  });
});
