/** A project that is a git repository, for the tests of runs and reviews in each isolation. */
import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { planOf, until, World } from './world';

export type Isolation = 'auto' | 'none';

export const SEVEN_LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\n';

/** Blocks a step until the action of `runWithPause` has returned. It leaves no file behind. */
export const PAUSE_COMMAND =
  '(cd "$PLAN_MANAGER_TASK_DIR"; touch paused; until test -e released; do sleep 0.05; done; rm paused released)';

/** Defines the same suite for the default isolation, which is a worktree, and for `isolation: none`. */
export function describeEachIsolation(title: string, defineSuite: (isolation: Isolation) => void) {
  describe(`${title}, in a worktree`, () => defineSuite('auto'));
  describe(`${title}, in place`, () => defineSuite('none'));
}

interface TaskOptions {
  /** The write exceptions of the plan. */
  scope?: string[];
  /** The command of the task's success criterion. */
  check?: string;
  dependsOn?: string;
  /** Adds a last step for the agent. A plan without one gets no merge turn. */
  hasAgentStep?: boolean;
}

/** File names are relative to the project's directory, which is the root of the repository. */
export class ReviewProject {
  readonly world = new World();

  /** Commits `files`, `README.md`, `src/a.txt` and `src/b.txt`. */
  constructor(isolation: Isolation, files: Record<string, string> = {}) {
    const { world } = this;
    world.project();
    world.write(join(world.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    world.write(join(world.configHome, 'config.json'), '{"role": "executor"}');
    world.settings({ allow_unsandboxed: true, ...(isolation === 'none' && { isolation }) });
    const defaults = { 'README.md': SEVEN_LINES, 'src/a.txt': SEVEN_LINES, 'src/b.txt': SEVEN_LINES };
    for (const [name, content] of Object.entries({ ...defaults, ...files })) this.writeFile(name, content);
    world.commitAll(this.resolvePath('.'));
  }

  resolvePath(name: string) {
    return join(this.world.path('project/app'), name);
  }

  readFile(name: string) {
    return this.world.read(this.resolvePath(name));
  }

  writeFile(name: string, content: string | Buffer) {
    return this.world.write(this.resolvePath(name), content);
  }

  editFile(name: string, from: string, to: string) {
    this.world.edit(this.resolvePath(name), from, to);
  }

  hasFile(name: string) {
    return this.world.has(this.resolvePath(name));
  }

  runGit(...args: string[]) {
    return this.world.git(this.resolvePath('.'), ...args);
  }

  commitFile(name: string, content: string, subject = 'User commit') {
    this.writeFile(name, content);
    this.runGit('add', name);
    this.runGit('commit', '-qm', subject, '--', name);
  }

  installHook(name: string, script: string) {
    const hook = this.writeFile(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`);
    chmodSync(hook, 0o755);
    return hook;
  }

  /** Returns the commit subjects of `revision`, oldest first. */
  listSubjects(revision = 'HEAD') {
    return this.runGit('log', '--reverse', '--format=%s', revision).trim().split('\n');
  }

  /** Returns the short status, without the task directories. */
  getGitStatus() {
    return this.runGit('status', '--porcelain', '-uall', '--', '.', ':!tasks');
  }

  /** Approves a task with one `run:` step for each of `commands`. */
  addTask(
    id: string,
    commands: string | string[],
    { scope = ['src/**'], check, dependsOn, hasAgentStep }: TaskOptions = {},
  ) {
    const plan = planOf(
      [
        ...[commands].flat().map((command) => `run: \`${command}\``),
        ...(hasAgentStep ? ['Tidy up -> verify: `true`'] : []),
      ],
      {
        criteria: check ? [`The check passes -> verify: \`${check}\``] : [],
        more: `## Write Exceptions\n${scope.map((pattern) => `- \`${pattern}\`\n`).join('')}`,
      },
    );
    this.world.task(id, { order: Number(id.slice(-3)), ...(dependsOn && { depends_on: `[${dependsOn}]` }) }, plan);
    this.world.ok('plan', 'approve', id, '--apply');
  }

  /** Approves a task as `addTask` does, and runs it to completion. */
  runTask(...args: Parameters<ReviewProject['addTask']>) {
    this.addTask(...args);
    return this.world.ok('run', args[0]);
  }

  /** Calls `action` while task `id` is at its `PAUSE_COMMAND`, and returns the result of the run. */
  async runWithPause(id: string, action: () => void, runArguments = [id]) {
    const directory = `tasks/${id.toLowerCase()}`;
    const run = this.world.start('run', ...runArguments);
    await until(`${id} pauses`, () => this.hasFile(`${directory}/paused`) || run.child.exitCode !== null);
    assert.equal(run.child.exitCode, null, run.output.stdout + run.output.stderr);
    action();
    this.writeFile(`${directory}/released`, '');
    return run.done;
  }

  applyReview(...args: string[]) {
    return this.world.ok('review', ...args, '--apply');
  }

  assertReviewRefused(reason: RegExp, ...args: string[]) {
    return this.world.refuses(reason, 'review', ...args, '--apply');
  }

  listPendingIds(): string[] {
    return this.world.json('review', 'list').map(({ id }) => id);
  }

  listChangedFiles(id: string): string[] {
    return this.world.json('review', id).files.map(({ name }) => name);
  }

  /** Returns the project's directory in a checkout of the result of task `id`. */
  openResult(id: string) {
    return this.world.ok('review', 'open', id).trim();
  }
}
