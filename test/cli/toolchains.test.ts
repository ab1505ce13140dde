import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { planOf, World } from '../support/world';

const APP = 'project/app';

describe('ordinary toolchains, under default settings and with no exception for their output', () => {
  let world: World;
  const changed = () => world.json('review', 'APP-001').files.map((file) => file.name);

  /** Twice, since a tool that finds its old output removes or rewrites it. */
  function passesTwice(command: string) {
    world.ready('APP-001', planOf([`run: \`${command}\``, `run: \`${command}\` -> verify: \`${command}\``]));
    return world.ok('run');
  }

  function lend(context: Mocha.Context, ...programs: (string | null | undefined)[]) {
    if (programs.some((program) => !program) && !process.env.CI) context.skip();
    for (const program of programs) symlinkSync(program!, join(world.bin, program!.split('/').at(-1)!));
  }

  beforeEach(() => {
    world = new World();
    world.project();
  });

  it('npm install, then npm test with coverage', function () {
    lend(this, which.sync('npm', { nothrow: true }));
    const test = 'rm -rf coverage && NODE_V8_COVERAGE=coverage node --test test.js';
    world.write(
      `${APP}/package.json`,
      JSON.stringify({ name: 'app', scripts: { test }, dependencies: { local: 'file:vendor/local' } }),
    );
    world.write(`${APP}/vendor/local/package.json`, '{"name": "local", "version": "1.0.0"}');
    world.write(`${APP}/vendor/local/index.js`, 'module.exports = 1;');
    world.write(
      `${APP}/test.js`,
      'require("node:test")("it", () => require("node:assert").equal(require("local"), 1));',
    );
    passesTwice('npm install --offline --no-audit && npm test');
    assert.deepEqual([world.has(`${APP}/coverage`), changed()], [true, ['package-lock.json']]);
  });

  it('cargo test', function () {
    const sysroot = spawnSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).stdout?.trim();
    const linker = which.sync('cc', { nothrow: true });
    lend(
      this,
      sysroot && join(sysroot, 'bin/cargo'),
      sysroot && join(sysroot, 'bin/rustc'),
      sysroot && join(sysroot, 'bin/rustdoc'),
      linker,
      which.sync('ld', { nothrow: true }),
    );
    world.write(`${APP}/Cargo.toml`, '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n');
    world.write(`${APP}/src/lib.rs`, '#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n');
    assert.match(passesTwice('cargo test'), /Before the task, cargo test passes/);
    assert.deepEqual([world.has(`${APP}/target`), changed()], [true, ['Cargo.lock']]);
  });

  it('pytest with coverage', function () {
    lend(this, which.sync('pytest', { nothrow: true, path: '/usr/bin:/usr/local/bin' }));
    world.write(`${APP}/pyproject.toml`, '[tool.pytest.ini_options]\npythonpath = ["src"]\n');
    world.write(`${APP}/src/app.py`, 'ONE = 1\n');
    world.write(
      `${APP}/tests/test_app.py`,
      'import app\n\ndef test_one(tmp_path):\n    (tmp_path / "x").write_text("x")\n    assert app.ONE == 1\n',
    );
    assert.match(passesTwice('pytest --cov=app --cov-report=xml'), /Before the task, pytest passes/);
    assert.deepEqual([world.has(`${APP}/.coverage`), changed()], [true, []]);
  });
});
