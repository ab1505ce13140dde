/** A temporary git repository that is also a project, for the parts that run agents. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '../tools.mjs';
import { CLI, scratch } from './scratch.mjs';

/** The only programs on the PATH, so that no agent installed on the machine can be found. */
const PROGRAMS = `
  awk basename bash bwrap cat chmod cp cut df dirname du env false find flock git grep head ip ln ls mkdir mktemp mv nice
  ps readlink rm sed seq setsid sh sleep socat sort tail tar test touch tr true uname unshare wc which xargs yes`;
const DIRECTORY_COUNT = 317;
const COMMAND_TIMEOUT_MS = 30 * 60_000;

export const getSourcePath = (index) => `src/${index % DIRECTORY_COUNT}/${index}.txt`;
export const getTaskId = (number) => `BEN-${String(number).padStart(3, '0')}`;
export const createRange = (count) => Array.from({ length: count }, (_, index) => index + 1);
export const getMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export class BenchRepository {
  #scratch = scratch();
  root = this.#scratch.root;
  binDirectory = join(this.root, '../bin');
  env = { HOME: this.#scratch.env.HOME, PATH: this.binDirectory };

  /** Creates the branch `main` with one commit of `fileCount` files. */
  constructor(fileCount) {
    for (const directory of [this.root, this.binDirectory]) mkdirSync(directory);
    this.linkProgram('node', process.execPath);
    for (const name of PROGRAMS.trim().split(/\s+/)) {
      const path = findProgram(name);
      if (path) this.linkProgram(name, path);
    }
    this.writeFile(join(this.env.HOME, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
    const files = Array.from({ length: fileCount }, (_, index) => {
      const content = `File ${index}\n`.repeat(40);
      return `M 100644 inline ${getSourcePath(index)}\ndata ${content.length}\n${content}\n`;
    });
    const header = 'commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 4\nInit\n';
    this.runGit('init', '--quiet', '--initial-branch=main');
    // fast-import writes a pack, as a clone has. Loose objects would start a background `git gc` during a measurement.
    this.runProgram('git', ['fast-import', '--quiet'], header + files.join(''));
    this.runGit('reset', '--quiet', '--hard');
  }

  [Symbol.dispose]() {
    this.#scratch.remove();
  }

  /** `path` is absolute, or relative to the repository. Returns the absolute path. */
  writeFile(path, content) {
    return this.#scratch.write(path, content);
  }

  linkProgram(name, target) {
    symlinkSync(target, join(this.binDirectory, name));
  }

  /** Returns the output and the wall time. Throws unless the exit code is 0. */
  runProgram(program, args, input = '') {
    const options = {
      cwd: this.root,
      env: this.env,
      encoding: 'utf8',
      maxBuffer: 2 ** 30,
      timeout: COMMAND_TIMEOUT_MS,
    };
    const startTime = performance.now();
    const { status, error, stdout, stderr } = spawnSync(program, args, { ...options, input });
    const durationMs = performance.now() - startTime;
    if (status !== 0) {
      const output = `${stdout}${stderr}`.slice(-4_000);
      throw new Error(`${program} ${args.join(' ')} exited with code ${status}:\n${output}`, { cause: error });
    }
    return { stdout, durationMs };
  }

  runGit(...args) {
    return this.runProgram('git', args).stdout;
  }

  runCli(...args) {
    return this.runProgram(process.execPath, [CLI, ...args]);
  }

  async commitAll() {
    // Git hashes again every file that is not older than the index. The delay lets `git add` clear that state.
    await sleep(1_100);
    this.runGit('add', '--all');
    this.runGit('commit', '--quiet', '--allow-empty', '--message=Add tasks');
  }

  /**
   * Writes, approves and commits `tasks`. Task number N has the directory `tasks/N`. `agentScript` is a shell script,
   * in which `$task` is that number.
   */
  async createProject({ tasks, agentScript, settings = {}, config = {} }) {
    const configDirectory = join(this.env.HOME, '.claude/plan-manager');
    const agent = { protocol: 'command', command: ['sh', '-c', `task=\${PLAN_MANAGER_TASK_DIR##*/}; ${agentScript}`] };
    this.writeFile(join(configDirectory, 'settings.json'), JSON.stringify({ agent, ...settings }));
    this.writeFile(join(configDirectory, 'config.json'), JSON.stringify(config));
    this.writeFile('.project', 'name: bench\nstatus: active\n');
    for (const [index, task] of tasks.entries()) {
      const number = index + 1;
      this.writeFile(`tasks/${number}/.task`, `id: ${getTaskId(number)}\ntitle: Task ${number}\nstatus: planned\n`);
      this.writeFile(`tasks/${number}/plan.md`, formatPlan(task));
      this.runCli('plan', 'approve', getTaskId(number), '--apply');
    }
    this.runCli('role', 'executor');
    await this.commitAll();
  }

  assertCompleted(expectedCount) {
    const tasks = JSON.parse(this.runCli('task', 'list', '--status', 'completed', '--json').stdout);
    if (tasks.length !== expectedCount)
      throw new Error(`Expected ${expectedCount} completed tasks, got ${tasks.length}.`);
  }
}

/** Each of `stepChecks` must fail before its step and pass from then on, or the runner asks for a judge turn. */
function formatPlan({ stepChecks, criterionCheck, scope }) {
  return [
    ...(criterionCheck ? ['## Success Criteria', `- [ ] All files exist -> verify: \`${criterionCheck}\``] : []),
    '## Steps',
    ...stepChecks.map((check, index) => `${index + 1}. [ ] Write part ${index + 1} -> verify: \`${check}\``),
    '## Write Exceptions',
    `- ${scope}`,
    '## Iteration Budget',
    `max_iterations: ${stepChecks.length + 5}\n`,
  ].join('\n');
}
