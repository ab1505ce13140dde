import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { findLockFileCommand, isSetupInput } from '../../src/core/toolchains/manifests';
import { commandsIn, type Profile } from '../../src/model/profile';
import { Files } from '../../src/store/files';
import { detectedProfile, proposedProfile, readProfile } from '../../src/store/profiles';
import { workDirOf } from '../../src/store/work-records';
import { planOf, World } from '../support/world';

type FileTree = Record<string, string | object>;

const NPM_CI = 'npm ci --prefer-offline --no-audit --no-fund';
const NPM_INSTALL = 'npm install --no-save --prefer-offline --no-audit --no-fund';
const PNPM_INSTALL = 'pnpm install --frozen-lockfile --prefer-offline --config.confirmModulesPurge=false';
const PIP_INSTALL = '.venv/bin/python -m pip install --no-input --disable-pip-version-check';
const POETRY = 'env -u VIRTUAL_ENV -u CONDA_PREFIX POETRY_VIRTUALENVS_IN_PROJECT=true poetry';
const MANIFEST = { dependencies: { semver: '^7' }, scripts: { build: 'tsc', test: 'mocha' } };
const PYPROJECT = '[project]\nname = "app"\ndependencies = [\n  "requests",\n]\n';

function createRepository(files: FileTree): World {
  const world = new World();
  world.useConfigHome();
  fs.mkdirSync(world.path('.git'));
  for (const [name, content] of Object.entries(files))
    world.write(name, typeof content === 'string' ? content : JSON.stringify(content));
  return world;
}

describe('profile detection', () => {
  const cases: [title: string, files: FileTree, expected: Partial<Profile['commands']>, projectPath?: string][] = [
    [
      'npm',
      { 'package.json': MANIFEST, 'package-lock.json': '' },
      { setup: NPM_CI, build: 'npm run build', test: 'npm test' },
    ],
    ['npm without a lock file', { 'package.json': MANIFEST }, { setup: NPM_INSTALL }],
    [
      'an ignored lock file',
      { 'package.json': MANIFEST, 'package-lock.json': '', '.gitignore': '*-lock.json' },
      { setup: NPM_INSTALL },
    ],
    [
      'a lock file that is unignored again',
      { 'package.json': MANIFEST, 'package-lock.json': '', '.gitignore': '*.json\n!/package*.json' },
      { setup: NPM_CI },
    ],
    [
      'a package without dependencies',
      { 'package.json': { scripts: { test: 'node --test' } } },
      { setup: '', test: 'npm test' },
    ],
    [
      'the test script of npm init',
      { 'package.json': { scripts: { test: 'echo "Error: no test specified"' } } },
      { test: '' },
    ],
    ['invalid JSON', { 'package.json': '{"scripts": ' }, { setup: '', test: '' }],
    ['a malformed field', { 'package.json': { ...MANIFEST, workspaces: 3 } }, { test: 'npm test' }],
    [
      'BOM and CRLF in package.json',
      { 'package.json': `\uFEFF${JSON.stringify(MANIFEST)}\r\n` },
      { setup: NPM_INSTALL },
    ],
    ['pnpm', { 'package.json': MANIFEST, 'pnpm-lock.yaml': '' }, { setup: PNPM_INSTALL, test: 'pnpm test' }],
    [
      'Yarn classic',
      { 'package.json': MANIFEST, 'yarn.lock': '# yarn lockfile v1' },
      { setup: 'yarn install --frozen-lockfile --prefer-offline --non-interactive' },
    ],
    [
      'Yarn Berry',
      { 'package.json': MANIFEST, 'yarn.lock': '__metadata:\n  version: 8' },
      { setup: 'yarn install --immutable' },
    ],
    [
      'Bun',
      { 'package.json': MANIFEST, 'bun.lock': '' },
      { setup: 'bun install --frozen-lockfile', test: 'bun run test' },
    ],
    [
      'packageManager over a stray lock file',
      { 'package.json': { ...MANIFEST, packageManager: 'yarn@4.1.0' }, 'yarn.lock': '', 'pnpm-lock.yaml': '' },
      { setup: 'yarn install --immutable' },
    ],
    [
      'a pnpm workspace member',
      {
        'package.json': {},
        'pnpm-lock.yaml': '',
        'pnpm-workspace.yaml': 'packages:\r\n  - packages/*\r\n',
        'packages/a/package.json': { dependencies: { b: 'workspace:*' } },
      },
      { setup: `(cd '../..' && ${PNPM_INSTALL})`, build: 'pnpm --filter "{.}..." run --if-present build' },
      'packages/a',
    ],
    [
      'an npm workspace member',
      { 'package.json': { workspaces: { packages: ['./a'] } }, 'package-lock.json': '', 'a/package.json': MANIFEST },
      { setup: `(cd '..' && ${NPM_CI})`, build: 'npm run build' },
      'a',
    ],
    [
      'a package that the workspace excludes',
      { 'package.json': { workspaces: ['*', '!a'] }, 'yarn.lock': '', 'a/package.json': MANIFEST },
      { setup: NPM_INSTALL },
      'a',
    ],
    [
      'a workspace above the repository top',
      { 'package.json': { workspaces: ['*'] }, 'yarn.lock': '', 'a/.git': '', 'a/package.json': MANIFEST },
      { setup: NPM_INSTALL },
      'a',
    ],
    [
      'uv',
      {
        'pyproject.toml': `${PYPROJECT}[project.optional-dependencies]\ntest = ["pytest"]\ngpu = ["torch"]\n`,
        'uv.lock': '',
      },
      { setup: 'uv sync --locked --extra test', test: 'pytest' },
    ],
    [
      'uv without a lock file',
      { 'pyproject.toml': `${PYPROJECT}[tool.uv]\n` },
      { setup: 'uv venv --clear .venv && uv pip install --python .venv -e .' },
    ],
    [
      'a uv workspace member',
      {
        'pyproject.toml': '\uFEFF[tool.uv.workspace]\r\nmembers = ["libs/*"]\r\n',
        'uv.lock': '',
        'libs/a/pyproject.toml': PYPROJECT,
      },
      { setup: "(cd '../..' && uv sync --locked --all-packages)" },
      'libs/a',
    ],
    [
      'Poetry 2',
      { 'pyproject.toml': PYPROJECT, 'poetry.lock': 'lock-version = "2.1"' },
      { setup: `${POETRY} sync --no-interaction` },
    ],
    [
      'Poetry 1',
      {
        'pyproject.toml': '[tool.poetry.dependencies]\npython = "^3.9"\nrequests = "*"',
        'poetry.lock': 'lock-version = "2.0"',
      },
      { setup: `${POETRY} install --no-interaction` },
    ],
    [
      'Poetry without dependencies',
      { 'pyproject.toml': '[tool.poetry.dependencies]\npython = "^3.9"\n' },
      { setup: '' },
    ],
    [
      'pip with an undeclared pytest',
      { 'requirements.txt': 'requests', 'conftest.py': '', '.gitignore': '.venv/' },
      { setup: `python3 -m venv --clear .venv && ${PIP_INSTALL} -r requirements.txt pytest` },
    ],
    [
      'pip where .venv is not ignored',
      { 'pyproject.toml': PYPROJECT },
      { setup: `python3 -m venv --clear .venv && echo '*' > .venv/.gitignore && ${PIP_INSTALL} -e .` },
    ],
    [
      'Python without dependencies',
      { 'pyproject.toml': '[project]\ndependencies = []\n[tool.ruff]\n[tool.mypy]', 'requirements.txt': '# none\n' },
      { setup: '', lint: 'ruff check --no-fix', typecheck: 'mypy .' },
    ],
    [
      'a Cargo workspace member',
      { 'Cargo.toml': '[workspace]', 'Cargo.lock': 'source = "registry+x"', 'a/Cargo.toml': '' },
      { setup: 'cargo fetch --locked', build: 'cargo build', test: 'cargo test' },
      'a',
    ],
    ['Cargo without a lock file', { 'Cargo.toml': '[dependencies]\nserde = "1"' }, { setup: '' }],
    [
      'Go',
      { 'go.mod': 'module a\nrequire b v1.0.0' },
      { setup: 'go mod download', build: 'go build -o /dev/null ./...' },
    ],
    ['vendored Go', { 'go.mod': 'require b v1.0.0', 'vendor/modules.txt': '# b' }, { setup: '' }],
    ['a Go workspace', { 'go.work': 'use ./a\nuse (\n\t./b // comment\n)\n' }, { test: 'go test ./a/... ./b/...' }],
    ['a Go package in a module', { 'go.mod': 'module a', 'b/b.go': '' }, { test: 'go test ./...' }, 'b'],
    ['Maven', { 'pom.xml': '' }, { setup: '', build: 'mvn --batch-mode -DskipTests clean package' }],
    [
      'a Maven module with a wrapper',
      { 'pom.xml': '<module>a</module>', mvnw: '', 'a/pom.xml': '' },
      { test: "(cd '..' && ./mvnw --batch-mode -pl 'a' -am test)" },
      'a',
    ],
    [
      'a Gradle subproject with a wrapper',
      { gradlew: '', 'a/build.gradle.kts': '' },
      { build: '../gradlew --no-daemon --console=plain assemble' },
      'a',
    ],
    [
      'CMake',
      { 'CMakeLists.txt': 'project(a)', Makefile: 'test:', '.gitignore': '/build/' },
      { build: 'cmake -S . -B build && cmake --build build', test: '' },
    ],
    [
      'Make',
      { Makefile: 'test := 1\r\napp: app.c\r\ncheck lint: app\r\n' },
      { build: 'make', test: 'make check', lint: 'make lint' },
    ],
    ['a Makefile that only lists tasks', { Makefile: 'deploy:\n\t./deploy.sh\n' }, { build: '' }],
    [
      'two languages',
      { 'package.json': MANIFEST, 'go.mod': 'require b v1.0.0', Makefile: 'build:' },
      { setup: `${NPM_INSTALL} && go mod download`, build: 'npm run build' },
    ],
  ];
  for (const [title, files, expected, projectPath = '.'] of cases)
    it(`handles ${title}`, () => {
      const { commands } = detectedProfile(new Files(), createRepository(files).path(projectPath));
      assert.deepEqual(commands, { ...commands, ...expected });
    });

  it('composes the commands of registered repositories, with quoted paths', () => {
    const world = new World();
    world.project();
    const projectDirectory = world.path('project/app');
    for (const [id, name] of Object.entries({ api: "it's $HOME", web: 'web' })) {
      world.write(join(projectDirectory, name, 'package.json'), JSON.stringify(MANIFEST));
      world.commitAll(join(projectDirectory, name));
      world.ok('repo', 'register', join(projectDirectory, name), '--id', id, '--project', 'app', '--apply');
    }
    world.useConfigHome();
    const { setup, build } = detectedProfile(new Files(), projectDirectory).commands;
    assert.equal(setup, `(cd 'it'\\''s $HOME' && ${NPM_INSTALL}) && (cd 'web' && ${NPM_INSTALL})`);
    const output = execFileSync('/bin/sh', ['-c', `npm() { pwd -P; }; ${build}`], { cwd: projectDirectory });
    assert.equal(String(output), `${projectDirectory}/it's $HOME\n${projectDirectory}/web\n`);
  });
});

describe('a stored profile', () => {
  const checks = { test: 'make test', lint: '', typecheck: '' };

  function storeProfile(commands: object): string {
    const world = createRepository({ 'package.json': MANIFEST });
    const record = { version: 1, commands, scratch: [], custom: true };
    world.write(join(workDirOf(world.root), 'profile.json'), JSON.stringify(record));
    return world.root;
  }

  it('from an earlier release approves no setup or build, and proposes the detected ones', () => {
    const projectDirectory = storeProfile(checks);
    const expected = { commands: { setup: '', build: '', ...checks }, copy: [], scratch: [], custom: true };
    assert.deepEqual(readProfile(new Files(), projectDirectory), expected);
    const proposed = proposedProfile(new Files(), projectDirectory);
    assert.deepEqual(proposed.commands, { setup: NPM_INSTALL, build: 'npm run build', ...checks });
    assert.deepEqual(commandsIn(proposed), ['make test']);
  });

  it('keeps a setup command that the user cleared', () => {
    const commands = { setup: '', build: '', ...checks };
    assert.deepEqual(proposedProfile(new Files(), storeProfile(commands)).commands, commands);
  });

  it('is set on the command line, and listed in the terms of an approval', () => {
    const world = new World();
    world.project();
    world.task('APP-001', { status: 'planned' }, planOf(['Do it -> verify: `true`']));
    world.ok(
      'project',
      'set-profile',
      'app',
      '--setup',
      './install',
      '--build',
      './compile',
      '--copy',
      '*.local',
      '--apply',
    );
    world.refuses(/--copy "..\/a" is invalid/, 'project', 'set-profile', 'app', '--copy', '../a');
    const output = world.ok('plan', 'approve', 'APP-001');
    assert.match(output, /\.\/install {2}\(Project, setup\)\s+\.\/compile {2}\(Project, build\)/);
    assert.match(output, /Ignored files copied into the worktree: \*\.local/);
  });
});

describe('manifest names', () => {
  it('identify the inputs of setup', () => {
    const inputs = ['package.json', '.npmrc', 'requirements-dev.txt', 'app.gradle.kts', 'go.sum'];
    assert.deepEqual([...inputs, 'index.ts', 'package_json', 'README.txt'].filter(isSetupInput), inputs);
  });

  it('select the lock file command by name and content', () => {
    assert.match(findLockFileCommand('yarn.lock', '# yarn lockfile v1\n') ?? '', /--ignore-scripts/);
    assert.match(findLockFileCommand('yarn.lock', '\r\n__metadata:\r\n') ?? '', /--mode=update-lockfile/);
    assert.match(findLockFileCommand('poetry.lock', 'lock-version = "2.0"') ?? '', /--no-update/);
    assert.equal(findLockFileCommand('poetry.lock', 'lock-version = "2.1"'), 'poetry lock --no-interaction');
    assert.equal(findLockFileCommand('package.json', '{}'), undefined);
  });
});
