import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';

export const REPO = resolve(__dirname, '../..');
export const CLI = join(REPO, 'dist/cli.js');
export const tools = JSON.parse(process.env.PLAN_MANAGER_TEST_TOOLS ?? '{}');
export const sandboxWorks = spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-user', 'true']).status === 0;

/** All that is on a test's PATH, so that no agent of the machine's own can be found. */
const PROGRAMS =
  'sh bash env git bwrap cat cp grep head ln ls mkdir mv rm sed setsid sleep test touch tr true false uname wc which yes dirname';

const worlds: World[] = [];

afterEach(async () => {
  for (const world of worlds.splice(0)) await world.dispose();
});

export async function until(what: string, condition: () => unknown, patience = 30_000) {
  const deadline = Date.now() + patience;
  while (!(await condition())) {
    assert.ok(Date.now() < deadline, `Gave up waiting until ${what}`);
    await sleep(25);
  }
}

export function planOf(steps: string[], { criteria = [] as string[], more = '', status = 'review' } = {}) {
  return [
    '# Plan: Sample',
    `Plan Status: ${status} | Created: 2027-01-01 | Updated: 2027-01-01`,
    '',
    '## Goal',
    'Make the sample work.',
    '',
    '## Success Criteria',
    ...criteria.map((criterion) => `- [ ] ${criterion}`),
    '',
    '## Steps',
    ...steps.map((step, at) => `${at + 1}. [ ] ${step}`),
    '',
    more,
  ].join('\n');
}

/** A scratch root, home and PATH, with an otherwise empty environment. It is removed after each test. */
export class World {
  readonly dir = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), 'pm-test-')));
  readonly home = join(this.dir, 'home');
  readonly configHome = join(this.home, '.claude/plan-manager');
  readonly bin = join(this.dir, 'bin');
  root = join(this.dir, 'root');
  env: Record<string, string> = { HOME: this.home, PATH: this.bin };
  readonly cleanups: (() => unknown)[] = [];

  constructor({ shared = false } = {}) {
    for (const dir of [this.home, this.bin, this.root]) fs.mkdirSync(dir);
    fs.symlinkSync(process.execPath, join(this.bin, 'node'));
    for (const name of PROGRAMS.split(' ')) {
      const program = which.sync(name, { nothrow: true });
      if (program) fs.symlinkSync(program, join(this.bin, name));
    }
    if (!shared) worlds.push(this);
  }

  path(name: string) {
    return resolve(this.root, name);
  }

  write(name: string, content: string | Buffer) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
    return this.path(name);
  }

  read(name: string) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  has(name: string) {
    return fs.existsSync(this.path(name));
  }

  edit(name: string, from: string | RegExp, to: string) {
    const before = this.read(name);
    assert.notEqual(before.replace(from, to), before, `${name} does not hold ${from}`);
    this.write(name, before.replace(from, to));
  }

  /** Returns the content of every file below `directory` by relative path. Symlinks are not followed. */
  files(directory = this.root) {
    const listFiles = (parent: string): string[] =>
      fs.readdirSync(parent, { withFileTypes: true }).flatMap((entry) => {
        const path = join(parent, entry.name);
        return entry.isDirectory() ? listFiles(path) : entry.isFile() ? [path] : [];
      });
    return Object.fromEntries(
      listFiles(directory).map((path) => [relative(directory, path), fs.readFileSync(path, 'latin1')]),
    );
  }

  project(name = 'app', status = 'active') {
    this.write(`project/${name}/.project`, `name: ${name}\nstatus: ${status}\ngoal: |\n  Be useful.\n`);
    return `project/${name}`;
  }

  /** Writes a task by hand, in a folder named after its id, and gives that folder. */
  task(id: string, fields: Record<string, string | number> = {}, plan?: string) {
    const all = {
      id,
      title: `Task ${id}`,
      project: 'app',
      status: plan ? 'planned' : 'pending',
      priority: 'P1',
      ...fields,
    };
    if (!this.has(`project/${all.project}/.project`)) this.project(all.project);
    const dir = `project/${all.project}/tasks/${id.toLowerCase()}`;
    this.write(
      `${dir}/.task`,
      Object.entries(all)
        .map(([key, value]) => `${key}: ${value}\n`)
        .join(''),
    );
    if (plan) this.write(`${dir}/plan.md`, plan);
    return dir;
  }

  /** A task that is approved, in a root whose role is executor. */
  ready(id: string, plan: string, fields: Record<string, string | number> = {}) {
    const dir = this.task(id, fields, plan);
    this.ok('plan', 'approve', id, '--apply');
    this.ok('role', 'executor');
    return dir;
  }

  settings(values: object) {
    const file = join(this.configHome, 'settings.json');
    this.write(file, JSON.stringify({ ...(this.has(file) ? JSON.parse(this.read(file)) : {}), ...values }));
  }

  /** For code that runs in the test's own process. */
  useConfigHome() {
    const before = process.env.PLAN_MANAGER_HOME;
    process.env.PLAN_MANAGER_HOME = this.configHome;
    this.cleanups.push(() =>
      before === undefined ? delete process.env.PLAN_MANAGER_HOME : (process.env.PLAN_MANAGER_HOME = before),
    );
  }

  /** Makes a shell script the agent. */
  agent(script: string) {
    this.settings({ agent: { protocol: 'command', command: ['sh', this.write(join(this.dir, 'agent.sh'), script)] } });
  }

  exec(program: string, args: string[], cwd = this.root) {
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd,
      env: this.env,
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
    return { status, stdout, stderr };
  }

  cli(...args: string[]) {
    return this.exec(process.execPath, [CLI, ...args]);
  }

  ok(...args: string[]) {
    const { status, stdout, stderr } = this.cli(...args);
    assert.equal(status, 0, `${args.join(' ')}\n${stdout}${stderr}`);
    return stdout;
  }

  json(...args: string[]) {
    return JSON.parse(this.ok(...args, '--json'));
  }

  refuses(reason: RegExp, ...args: string[]) {
    const { status, stdout, stderr } = this.cli(...args);
    assert.equal(status, 1, `${args.join(' ')}\n${stdout}${stderr}`);
    assert.match(stderr, reason);
    assert.doesNotMatch(stderr, /^\s+at .*:\d+/m, 'a refusal is not a crash');
    return stderr;
  }

  /** Starts the command without blocking, as a scripted model in this process needs. */
  start(...args: string[]) {
    const child = spawn(process.execPath, [CLI, ...args], { cwd: this.root, env: this.env });
    const output = { stdout: '', stderr: '' };
    child.stdout.on('data', (text) => (output.stdout += text));
    child.stderr.on('data', (text) => (output.stderr += text));
    const done = new Promise<typeof output & { status: number | null }>((finish) =>
      child.on('close', (status) => finish({ status, ...output })),
    );
    this.cleanups.push(() => child.kill('SIGKILL'));
    return { child, done, output };
  }

  git(cwd: string, ...args: string[]) {
    const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    const { status, stdout, stderr } = this.exec('git', [...identity, ...args], this.path(cwd));
    assert.equal(status, 0, stderr);
    return stdout;
  }

  commitAll(cwd = '.') {
    this.git(cwd, 'init', '-q', '-b', 'main');
    this.git(cwd, 'add', '-A');
    this.git(cwd, 'commit', '-q', '--allow-empty', '-m', 'Start');
  }

  statusOf(id: string) {
    return this.json('task', 'read', id).status;
  }

  async dispose() {
    // A detached run would outlive the test.
    if (this.has('.plan-manager/run')) this.cli('stop');
    for (const cleanup of this.cleanups.reverse()) await cleanup();
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
