import spawn from 'cross-spawn';
import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { REPO, World } from '../support/world';

const EXAMPLE = join(REPO, 'examples/root/project/greeter');

describe('the npm package', () => {
  it('holds only the build, and does the main job outside the checkout', () => {
    const world = new World();
    const run = (cwd: string, env: NodeJS.ProcessEnv, program: string, ...args: string[]) => {
      const { status, stdout, stderr } = spawn.sync(program, args, { cwd, env, encoding: 'utf8' });
      assert.equal(status, 0, `${args.join(' ')}\n${stdout}${stderr}`);
      return stdout;
    };
    const npm = (cwd: string, ...args: string[]) =>
      run(cwd, { ...world.env, PATH: process.env.PATH }, 'npm', '--offline', '--ignore-scripts', ...args);
    const tarball = npm(REPO, 'pack', '--pack-destination', world.home).trim().split('\n').at(-1);
    world.write(join(world.home, 'package.json'), '{}');
    npm(world.home, 'install', `./${tarball}`);
    const shipped = readdirSync(join(world.home, 'node_modules/plan-manager'));
    assert.deepEqual(shipped.filter((name) => !name.startsWith('README')).sort(), [
      'LICENSE',
      'dist',
      'l10n',
      'package.json',
    ]);

    // Windows finds no program without its extension, as the scratch PATH has them.
    const PATH = process.platform === 'win32' ? [world.bin, dirname(process.execPath)].join(delimiter) : world.bin;
    const env = { ...world.env, PATH, PLAN_MANAGER_HOME: world.configHome };
    const cli = (...args: string[]) =>
      run(world.root, env, join(world.home, 'node_modules/.bin/plan-manager'), ...args);
    for (const name of ['scripts', 'src', 'test']) cpSync(join(EXAMPLE, name), world.path(name), { recursive: true });
    cli('init', '--apply');
    const { id, dir } = JSON.parse(cli('task', 'create', '--title', 'Sample', '--apply', '--json'));
    cpSync(join(EXAMPLE, 'tasks/publish-a-sample-page/plan.md'), join(dir, 'plan.md'));
    cli('plan', 'approve', id, '--apply');
    cli('role', 'executor');
    assert.match(cli('run', '--allow-unsandboxed'), /is completed: every check passed/);
    cli('config', 'set', 'language', 'zh', '--apply');
    assert.match(cli('task', 'list'), /已完成/);
  });
});
