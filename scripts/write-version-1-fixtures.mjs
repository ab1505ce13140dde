/**
 * `node scripts/write-version-1-fixtures.mjs CLI_PATH` writes test/fixtures/version-1/*.json. CLI_PATH is the
 * `dist/cli.js` of a release that stores format version 1. It needs Linux with a working bubblewrap sandbox.
 * test/support/version-1-fixtures.ts describes the fixture format, and loads it.
 */
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as prettier from 'prettier';
import { fail, findProgram } from './tools.mjs';

const CLI_PATH = resolve(process.argv[2] ?? fail('Usage: node scripts/write-version-1-fixtures.mjs CLI_PATH'));
const OUTPUT_DIRECTORY = join(import.meta.dirname, '../test/fixtures/version-1');
const PROGRAMS = 'sh env git bwrap cat chmod grep ln mkdir mv rm sed setsid sleep test'.split(' ');
const TIMEOUT_MS = 60_000;
const GIT_DATE = '2027-01-01T00:00:00Z';
/** Above the maximum of Linux and macOS, so that it never identifies a process. */
const UNUSED_PID = 99_999_999;
/** Git's own storage, which the fast-export stream and the staged patches replace. */
const GIT_STORAGE =
  /\/\.git\/(worktrees\/[^/]+\/)?(objects|refs|logs|index|packed-refs|COMMIT_EDITMSG|ORIG_HEAD)(\/|$)/;

/** A temporary directory with the same layout as the tests' `World`. */
class Workspace {
  directory = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'plan-manager-fixture-')));
  root = join(this.directory, 'root');
  env = { HOME: join(this.directory, 'home'), PATH: join(this.directory, 'bin') };

  constructor() {
    for (const directory of [this.root, this.env.HOME, this.env.PATH]) fs.mkdirSync(directory);
    for (const name of PROGRAMS)
      fs.symlinkSync(findProgram(name) ?? fail(`${name} is not on the PATH.`), join(this.env.PATH, name));
    this.writeFile('../home/.gitconfig', '[user]\n\tname = Test\n\temail = test@example.com\n');
  }

  [Symbol.dispose]() {
    fs.rmSync(this.directory, { recursive: true });
  }

  readFile(path) {
    return fs.readFileSync(resolve(this.root, path), 'utf8');
  }

  writeFile(path, content) {
    fs.mkdirSync(dirname(resolve(this.root, path)), { recursive: true });
    fs.writeFileSync(resolve(this.root, path), content);
  }

  runProgram(program, args, { cwd = '.', env = {}, expectedCode = 0 } = {}) {
    const options = { cwd: resolve(this.root, cwd), env: { ...this.env, ...env }, timeout: TIMEOUT_MS };
    const { status, stdout, stderr } = spawnSync(program, args, { ...options, encoding: 'utf8' });
    assert.equal(status, expectedCode, `${args.join(' ')} exited with code ${status}:\n${stdout}${stderr}`);
    return stdout;
  }

  runGit(cwd, ...args) {
    return this.runProgram('git', args, { cwd, env: { GIT_AUTHOR_DATE: GIT_DATE, GIT_COMMITTER_DATE: GIT_DATE } });
  }

  runCli(...args) {
    return this.runProgram(process.execPath, [CLI_PATH, ...args]);
  }

  runTask(taskId, expectedStatus) {
    this.runProgram(process.execPath, [CLI_PATH, 'run', taskId], {
      expectedCode: expectedStatus === 'completed' ? 0 : 1,
    });
    assert.equal(JSON.parse(this.runCli('task', 'read', taskId, '--json')).status, expectedStatus);
  }

  initRepository(path = '.') {
    this.runGit(path, 'init', '--quiet', '--template=', '--initial-branch=main');
    this.runGit(path, 'add', '--all');
    this.runGit(path, 'commit', '--quiet', '--message=Start');
  }

  /** `turns` maps `<task directory name>/<step>` to the shell commands of that turn. */
  writeAgent(turns) {
    const cases = Object.entries(turns).map(([key, commands]) => `${key}) ${commands} ;;\n`);
    this.writeFile('../agent.sh', `case \${PLAN_MANAGER_TASK_DIR##*/}/$PLAN_MANAGER_STEP in\n${cases.join('')}esac\n`);
  }

  createProject(projectPath, settings = {}) {
    const agent = { protocol: 'command', command: ['sh', join(this.directory, 'agent.sh')] };
    this.writeFile('../home/.claude/plan-manager/settings.json', JSON.stringify({ agent, ...settings }));
    this.writeFile(join(projectPath, '.project'), 'name: app\nstatus: active\n');
  }

  /** `steps` maps each step's text to its check command. */
  createTask(projectPath, taskId, steps, scope = 'src/**') {
    const taskPath = join(projectPath, 'tasks', taskId.toLowerCase());
    const stepLines = Object.entries(steps).map(
      ([text, check], index) => `${index + 1}. [ ] ${text} -> verify: \`${check}\`\n`,
    );
    this.writeFile(join(taskPath, '.task'), `id: ${taskId}\ntitle: Task ${taskId}\nproject: app\nstatus: planned\n`);
    this.writeFile(
      join(taskPath, 'plan.md'),
      `# Plan: ${taskId}\n\n## Steps\n${stepLines.join('')}\n## Write Exceptions\n- ${scope}\n`,
    );
  }

  approveTasks(...taskIds) {
    for (const taskId of taskIds) this.runCli('plan', 'approve', taskId, '--apply');
    this.runCli('role', 'executor');
  }
}

const formatQuestion = (question) => `echo '${JSON.stringify({ question })}'`;
const formatReplacement = (from, to, path) => `sed 's/^${from}$/${to}/' ${path} > src/tmp && mv src/tmp ${path}`;

const TWO_TURNS = {
  'app-001/1': 'echo "step 1" >> src/main.txt',
  'app-001/2': 'echo "step 2" > src/added.txt',
};

/** Creates and approves APP-001, with the steps of `TWO_TURNS`, in a git repository that is its own root. */
function createTwoStepRepository(workspace, settings) {
  workspace.createProject('.', settings);
  workspace.writeFile('src/main.txt', 'original\n');
  workspace.createTask('.', 'APP-001', {
    'Extend the main file': 'grep -qx "step 1" src/main.txt',
    'Add a file': 'grep -qx "step 2" src/added.txt',
  });
  workspace.initRepository();
  workspace.approveTasks('APP-001');
  workspace.writeAgent(TWO_TURNS);
}

function createPendingInPlace(workspace) {
  workspace.createProject('.');
  workspace.writeFile('.gitignore', '*.local\n');
  workspace.writeFile('README.md', 'original\n');
  workspace.writeFile('src/main.txt', Array.from({ length: 12 }, (_, index) => `line ${index + 1}\n`).join(''));
  workspace.writeFile('src/deleted.txt', 'deleted\n');
  workspace.createTask('.', 'APP-001', {
    'Edit line 1, add a file and delete a file': 'grep -q "^line 1 first" src/main.txt',
    'Edit line 6 and add special files': 'grep -qx "line 6 first" src/main.txt',
  });
  workspace.createTask('.', 'APP-002', {
    'Edit line 1 again': 'grep -qx "line 1 first second" src/main.txt',
    'Extend the added file': 'grep -qx second src/added.txt',
  });
  workspace.createTask('.', 'APP-003', { 'Add a third file': 'grep -qx third src/third.txt' });
  workspace.initRepository();
  workspace.approveTasks('APP-001', 'APP-002', 'APP-003');
  const turns = {
    'app-001/1': `${formatReplacement('line 1', 'line 1 first', 'src/main.txt')}; echo first > src/added.txt; rm src/deleted.txt`,
    'app-001/2': [
      formatReplacement('line 6', 'line 6 first', 'src/main.txt'),
      'echo "exit 0" > src/run.sh; chmod 755 src/run.sh',
      'ln -s main.txt src/link',
      'echo private > src/private.txt; chmod 600 src/private.txt',
      'echo ignored > src/ignored.local',
    ].join('; '),
    'app-002/1': formatReplacement('line 1 first', 'line 1 first second', 'src/main.txt'),
    'app-002/2': 'echo second >> src/added.txt',
    'app-003/1': 'echo third > src/third.txt',
  };
  // The question pauses the task, so that the user's edit falls between its two steps.
  workspace.writeAgent({ ...turns, 'app-001/2': formatQuestion('Continue?') });
  workspace.runTask('APP-001', 'in_progress');
  workspace.writeFile('src/main.txt', workspace.readFile('src/main.txt').replace('line 12', 'line 12 user'));
  workspace.writeAgent(turns);
  workspace.runCli('answer', 'APP-001', 'Yes.', '--apply');
  workspace.runTask('APP-001', 'completed');
  workspace.runTask('APP-002', 'completed');
  workspace.writeFile('README.md', 'original\nstaged by the user\n');
  workspace.runGit('.', 'add', 'README.md');
}

function createBlockedStray(workspace) {
  workspace.createProject('project/app', { sandbox: 'off', allow_unsandboxed: true });
  workspace.writeFile('project/app/src/main.txt', 'original\n');
  workspace.writeFile('project/app/notes.txt', 'original\n');
  workspace.createTask('project/app', 'APP-001', { 'Extend the main file': 'grep -qx "step 1" src/main.txt' });
  workspace.approveTasks('APP-001');
  workspace.writeAgent({ 'app-001/1': `${TWO_TURNS['app-001/1']}; echo stray >> notes.txt; echo stray > stray.txt` });
  workspace.runTask('APP-001', 'blocked');
  workspace.writeAgent({ 'app-001/1': `grep -qx "step 1" src/main.txt || ${TWO_TURNS['app-001/1']}` });
}

function createPaused(workspace) {
  createTwoStepRepository(workspace);
  workspace.writeAgent({ ...TWO_TURNS, 'app-001/2': formatQuestion('Which name should the file have?') });
  workspace.runTask('APP-001', 'in_progress');
  workspace.writeAgent(TWO_TURNS);
}

async function createInterrupted(workspace) {
  createTwoStepRepository(workspace);
  workspace.writeAgent({ ...TWO_TURNS, 'app-001/2': 'echo partial > src/partial.txt; sleep 30' });
  const runner = spawn(process.execPath, [CLI_PATH, 'run', 'APP-001'], {
    cwd: workspace.root,
    env: workspace.env,
    stdio: 'ignore',
  });
  const exit = once(runner, 'exit');
  const path = join(workspace.root, 'src/partial.txt');
  try {
    const deadline = Date.now() + TIMEOUT_MS;
    while (!fs.statSync(path, { throwIfNoEntry: false })?.size) {
      assert.ok(Date.now() < deadline, `${path} was not written within ${TIMEOUT_MS} ms.`);
      await sleep(100);
    }
  } finally {
    runner.kill('SIGKILL');
    await exit;
  }
  workspace.writeAgent(TWO_TURNS);
}

function createPendingWorktree(workspace) {
  createTwoStepRepository(workspace, { isolation: 'worktree' });
  workspace.runTask('APP-001', 'completed');
  const [worktreePath] = fs.globSync(join(workspace.env.HOME, '.local/state/plan-manager/worktrees/*'));
  workspace.writeFile(join(worktreePath, 'src/manual.txt'), 'added by the user\n');
}

function createRegisteredWorktree(workspace) {
  workspace.createProject('.');
  workspace.writeFile('services/api/src/main.txt', 'original\n');
  workspace.initRepository('services/api');
  const steps = {
    'Extend the main file': 'grep -qx "step 1" services/api/src/main.txt',
    'Add a file': 'grep -qx "step 2" services/api/src/added.txt',
  };
  workspace.createTask('.', 'APP-001', steps, 'services/api/src/**');
  workspace.runCli('repo', 'register', 'services/api', '--apply');
  workspace.runCli('repo', 'worktree', 'add', 'APP-001', 'api', '--apply');
  workspace.approveTasks('APP-001');
  workspace.writeAgent(
    Object.fromEntries(Object.entries(TWO_TURNS).map(([key, turn]) => [key, `cd services/api && ${turn}`])),
  );
  workspace.runTask('APP-001', 'completed');
}

const SCENARIOS = {
  'pending-in-place': createPendingInPlace,
  'blocked-stray': createBlockedStray,
  paused: createPaused,
  interrupted: createInterrupted,
  'pending-worktree': createPendingWorktree,
  'registered-worktree': createRegisteredWorktree,
};

/** Lists the absolute paths below `directory` in sorted order, without following symlinks. */
function listPaths(directory) {
  return fs
    .readdirSync(directory)
    .toSorted()
    .map((name) => join(directory, name))
    .flatMap((path) => [path, ...(fs.lstatSync(path).isDirectory() ? listPaths(path) : [])]);
}

/** Replaces the values that depend on a process or an inode. */
function normalizeContent(directory, path, text) {
  const getStats = (filePath) => fs.lstatSync(filePath, { throwIfNoEntry: false });
  if (path.endsWith('.lease.json'))
    return text.replaceAll(/"pid": \d+/g, `"pid": ${UNUSED_PID}`).replaceAll(/"started": "\d+"/g, '"started": "0"');
  if (basename(path) === 'baseline') {
    return text.replaceAll(/\["([^"]+)",\["((\d+):[\d.]+:\d+)"/g, (_, filePath, signature, size) => {
      const stats = getStats(filePath);
      const isCurrent = stats && signature === `${stats.size}:${stats.ctimeMs}:${stats.ino}`;
      return `["${filePath}",["${isCurrent ? `{{signature:${relative(directory, filePath)}}}` : `${size}:0:0`}"`;
    });
  }
  if (basename(path) === 'recent-writes.log') {
    return text.replaceAll(/^\[([\d.]+),"([^"]+)"/gm, (entry, time, filePath) =>
      getStats(filePath)?.ctimeMs === Number(time)
        ? `[{{ctime:${relative(directory, filePath)}}},"${filePath}"`
        : entry,
    );
  }
  return text;
}

function captureEntry(directory, path) {
  const stats = fs.lstatSync(path);
  const mode = (stats.mode & 0o777).toString(8);
  if (stats.isSymbolicLink()) return { target: fs.readlinkSync(path) };
  if (stats.isDirectory())
    return mode !== '755' || fs.readdirSync(path).length === 0 ? { isDirectory: true, mode } : undefined;
  const text = new TextDecoder('utf-8', { fatal: true }).decode(fs.readFileSync(path));
  const content = normalizeContent(directory, path, text);
  return mode === '644' ? content : { content, mode };
}

/** Returns the workspace as JSON text, with placeholders for everything that depends on its location. */
function captureFixture(workspace) {
  const { directory, env } = workspace;
  const paths = listPaths(directory).filter((path) => !path.startsWith(env.PATH) && !GIT_STORAGE.test(path));
  const fixture = { repositories: {}, stagedPatches: {}, files: {} };
  for (const path of paths) {
    fixture.files[relative(directory, path)] = captureEntry(directory, path);
    if (basename(path) !== '.git') continue;
    const checkout = dirname(path);
    fixture.stagedPatches[relative(directory, checkout)] = workspace.runGit(checkout, 'diff', '--cached', '--binary');
    if (fs.statSync(path).isDirectory())
      fixture.repositories[relative(directory, checkout)] = workspace.runGit(checkout, 'fast-export', '--all');
  }
  let json = JSON.stringify(fixture, null, 2);
  for (const path of paths) {
    const hash = createHash('sha256').update(path).digest('hex');
    for (const length of [64, 32])
      json = json.replaceAll(hash.slice(0, length), `{{hash${length}:${relative(directory, path)}}}`);
  }
  // The name of a worktree is a hash of the time at which it was created.
  json = json.replaceAll(/(?<=worktrees\/)[\da-f]{16}/g, '0123456789abcdef').replaceAll(directory, '{{directory}}');
  assert.ok(!json.includes(basename(directory)), `The fixture still contains ${basename(directory)}.`);
  return json;
}

process.umask(0o022);
fs.mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
for (const [name, createScenario] of Object.entries(SCENARIOS)) {
  using workspace = new Workspace();
  await createScenario(workspace);
  const filepath = join(OUTPUT_DIRECTORY, `${name}.json`);
  const options = { ...(await prettier.resolveConfig(filepath)), filepath };
  fs.writeFileSync(filepath, await prettier.format(captureFixture(workspace), options));
  console.log(`Wrote ${relative('.', filepath)}`);
}
