import assert from 'node:assert/strict';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { copyDependencies } from '../../src/worktrees/dependency-copy';
import {
  collectEntryNames,
  getToolchainEnvironment,
  listPackageCacheDirectories,
} from '../../src/worktrees/toolchain-environment';
import { World } from '../support/world';

const formatNpmLock = (version: string, otherPackages = {}) =>
  JSON.stringify({ packages: { 'node_modules/dep': { version, integrity: `sha512-${version}` }, ...otherPackages } });
const MANIFEST = JSON.stringify({ dependencies: { dep: '*' } });

/** Replaces `process.env` variables until the test ends. An undefined value unsets the variable. */
function setEnvironment(world: World, variables: Record<string, string | undefined>): void {
  const entries = Object.entries(variables).map(([name, value]) => [name, value, process.env[name]] as const);
  const assign = (name: string, value: string | undefined) => {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  };
  for (const [name, value] of entries) assign(name, value);
  world.cleanups.push(() => entries.forEach(([name, , previous]) => assign(name, previous)));
}

describe('copyDependencies', () => {
  let world: World;
  const copy = (directories = ['node_modules']) =>
    copyDependencies(world.path('source'), world.path('target'), directories);
  const listTarget = () => fs.readdirSync(world.path('target')).sort();

  function createSymlink(name: string, target: string): void {
    fs.mkdirSync(dirname(world.path(name)), { recursive: true });
    fs.symlinkSync(target, world.path(name));
  }

  beforeEach(() => {
    world = new World();
    setEnvironment(world, { HOME: world.home });
    world.write('source/node_modules/dep/index.js', 'original');
    world.write('source/node_modules/.package-lock.json', formatNpmLock('1.0.0'));
    world.write('target/package.json', MANIFEST);
    world.write(
      'target/package-lock.json',
      formatNpmLock('1.0.0', { '': {}, 'node_modules/fsevents': { optional: true } }),
    );
  });

  it('makes an independent copy with file modes, without caches or other ignored directories', async () => {
    fs.chmodSync(world.path('source/node_modules/dep/index.js'), 0o755);
    world.write('source/node_modules/.cache/entry', '');
    world.write('source/.venv/pyvenv.cfg', '');
    assert.equal(await copy(['.venv', 'node_modules']), true);
    assert.equal(fs.statSync(world.path('target/node_modules/dep/index.js')).mode & 0o777, 0o755);
    world.write('target/node_modules/dep/index.js', 'changed');
    assert.equal(world.read('source/node_modules/dep/index.js'), 'original');
    assert.deepEqual(listTarget(), ['node_modules', 'package-lock.json', 'package.json']);
    assert.equal(world.has('target/node_modules/.cache'), false);
  });

  it('resolves relative, absolute and aliased links inside the target', async () => {
    for (const root of ['source', 'target']) world.write(`${root}/lib/index.js`, '');
    createSymlink('alias', world.path('source'));
    const links = {
      relative: '../lib',
      absolute: world.path('source/lib'),
      reentrant: '../../source/lib',
      aliased: world.path('alias/lib'),
    };
    for (const [name, target] of Object.entries(links)) createSymlink(`source/node_modules/${name}`, target);
    assert.equal(await copy(), true);
    for (const name of Object.keys(links))
      assert.equal(fs.realpathSync(world.path(`target/node_modules/${name}`)), world.path('target/lib'), name);
  });

  it('keeps a link to a system program', async () => {
    createSymlink('source/node_modules/dep/node', process.execPath);
    assert.equal(await copy(), true);
    assert.equal(fs.realpathSync(world.path('target/node_modules/dep/node')), fs.realpathSync(process.execPath));
  });

  it('copies nothing if a package links outside the repository', async () => {
    createSymlink('source/node_modules/linked', world.home);
    assert.equal(await copy(), false);
    assert.deepEqual(listTarget(), ['package-lock.json', 'package.json']);
  });

  it('does not write through a symlink in the target', async () => {
    world.write('source/a/node_modules/dep/index.js', '');
    createSymlink('target/a', world.home);
    await copy(['a/node_modules']);
    assert.deepEqual(fs.readdirSync(world.home), []);
  });

  it('leaves an existing node_modules unchanged', async () => {
    world.write('target/node_modules/dep/index.js', 'existing');
    assert.equal(await copy(), false);
    assert.equal(world.read('target/node_modules/dep/index.js'), 'existing');
  });

  it('discards the partial copy of a killed process', async () => {
    world.write('target/.plan-manager-dependencies/node_modules/partial/index.js', '');
    assert.equal(await copy(), true);
    assert.deepEqual(fs.readdirSync(world.path('target/node_modules')).sort(), ['.package-lock.json', 'dep']);
    assert.deepEqual(listTarget(), ['node_modules', 'package-lock.json', 'package.json']);
  });

  it("relocates pnpm's shims and store, and compares its lock file", async () => {
    const formatShim = (root: string) => `NODE_PATH="${world.path(root)}/node_modules:${world.path('source-2')}"`;
    fs.rmSync(world.path('target/package-lock.json'));
    world.write('target/pnpm-lock.yaml', '---\r\npnpm: 12\r\n---\r\ndep: 1\r\n');
    world.write('source/node_modules/.pnpm/lock.yaml', 'dep: 1\n');
    world.write('source/node_modules/.bin/dep', formatShim('source'));
    world.write('source/node_modules/.modules.yaml', 'storeDir: /mnt/.pnpm-store/v10\n');
    assert.equal(await copy(), true);
    assert.equal(world.read('target/node_modules/.bin/dep'), formatShim('target'));
    const store = getToolchainEnvironment(world.path('target')).pnpm_config_store_dir;
    assert.equal(world.read('target/node_modules/.modules.yaml'), `storeDir: "${store}/v10"\n`);
  });

  for (const [url, expected] of [
    ['dep-1.tgz', true],
    ['dep-2.tgz', false],
  ] as const)
    it(`returns ${expected} if yarn.lock resolves ${url} and dep-1.tgz is installed`, async () => {
      fs.rmSync(world.path('target/package-lock.json'));
      world.write('target/yarn.lock', `# yarn lockfile v1\n\n"dep@*", dep@^1:\n  resolved "${url}"\n`);
      const lockfileEntries = { 'dep@*': 'dep-1.tgz', 'dep@^1': 'dep-1.tgz' };
      world.write('source/node_modules/.yarn-integrity', JSON.stringify({ flags: [], lockfileEntries }));
      assert.equal(await copy(), expected);
    });

  const incompleteCases = {
    'another locked version': ['package-lock.json', formatNpmLock('2.0.0')],
    'a locked package that is not installed': ['package-lock.json', formatNpmLock('1.0.0', { 'node_modules/b': {} })],
    'a dependency that is not locked': ['package.json', JSON.stringify({ devDependencies: { other: '*' } })],
    'an install script': ['package.json', JSON.stringify({ scripts: { postinstall: 'generate' } })],
    'a nested project that is not installed': ['web/package-lock.json', formatNpmLock('1.0.0')],
    'a Python manifest': ['api/pyproject.toml', ''],
    'a lock file without an install record': ['bun.lock', ''],
  };
  for (const [title, [name, content]] of Object.entries(incompleteCases))
    it(`copies, but returns false, if the target has ${title}`, async () => {
      world.write(`target/${name}`, content);
      assert.equal(await copy(), false);
      assert.equal(world.read('target/node_modules/dep/index.js'), 'original');
    });
});

describe('the toolchain environment', () => {
  let world: World;

  beforeEach(() => {
    world = new World();
    fs.mkdirSync(world.path('.git'));
    const unset = { XDG_CACHE_HOME: undefined, CARGO_TARGET_DIR: undefined, PYTHONPATH: undefined };
    setEnvironment(world, {
      ...unset,
      HOME: world.home,
      PATH: '/user/.venv/bin:/usr/bin',
      VIRTUAL_ENV: '/user/.venv',
      CARGO_HOME: join(world.dir, 'cargo'),
    });
  });

  it('is empty for a directory without manifests', () => {
    assert.deepEqual(getToolchainEnvironment(world.root), {});
  });

  it("replaces the activated virtual environment with the workspace's", () => {
    world.write('.venv/pyvenv.cfg', '');
    world.write('member/pyproject.toml', '');
    const { PATH, VIRTUAL_ENV } = getToolchainEnvironment(world.path('member'));
    assert.equal(VIRTUAL_ENV, world.path('.venv'));
    assert.equal(PATH, `${world.path('.venv/bin')}:/usr/bin`);
  });

  it("imports the worktree's sources first if it has no virtual environment", () => {
    world.write('pyproject.toml', '');
    world.write('src/app/__init__.py', '');
    assert.equal(getToolchainEnvironment(world.root).PYTHONPATH, world.path('src'));
  });

  it('selects a pnpm store that is among the caches to create', () => {
    world.write('package.json', JSON.stringify({ packageManager: 'pnpm@10.0.0' }));
    const environment = getToolchainEnvironment(world.root);
    assert.equal(environment.npm_config_store_dir, environment.pnpm_config_store_dir);
    assert.ok(listPackageCacheDirectories(collectEntryNames(world.root)).includes(environment.pnpm_config_store_dir));
  });

  it('lists only the caches of the toolchains in use, at their configured location', () => {
    world.write('repos/engine/Cargo.toml', '');
    assert.deepEqual(
      listPackageCacheDirectories(collectEntryNames(world.root)).filter((path) => !path.includes('/Library/')),
      ['home/.npm', 'home/.cache', 'cargo/registry', 'cargo/git'].map((path) => join(world.dir, path)),
    );
  });
});
