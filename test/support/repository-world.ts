import assert from 'node:assert/strict';
import { chmodSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import which from 'which';
import { planOf, sandboxWorks, until, World } from './world';

const WAIT_TIMEOUT_MS = 90_000;

export interface TaskDefinition {
  /** The shell script of each work turn. By default it creates `<id in lower case>.txt`. */
  work?: string;
  /** The shell script of each merge turn. By default it changes nothing. */
  merge?: string;
  /** The write exceptions of the plan's only step. */
  scope?: string;
  /** The command check of the plan's only step. */
  check?: string;
  /** Replaces the step that `scope` and `check` define. */
  steps?: string[];
  /** Additional keys of the `.task` file. */
  fields?: Record<string, string>;
}

export const waitUntil = (description: string, condition: () => unknown) =>
  until(description, condition, WAIT_TIMEOUT_MS);

export function requireSandbox(context: Mocha.Context) {
  if (!sandboxWorks && !process.env.CI) context.skip();
}

/**
 * A root whose project `app` is in a git repository, with a command agent that runs one script per task and turn type.
 * Each turn records its type, prompt and working directory in the task directory.
 *
 * Scripts can use `$OUTPUT` (the task directory), `wait_for_signal NAME` and `wait_for_turn ID`.
 */
export class RepositoryWorld extends World {
  readonly checkout = this.path('project/app');
  private readonly taskDirectories = new Map<string, string>();

  constructor(options: { shared?: boolean } = {}) {
    super(options);
    this.project();
    this.write(join(this.home, '.gitconfig'), '[user]\n\tname = Test\n\temail = test@example.com\n');
    this.settings({ allow_unsandboxed: true });
    this.configure({ role: 'executor' });
    this.agent(`OUTPUT=$PLAN_MANAGER_TASK_DIR
wait_for_file() { until test -e "$1"; do sleep 0.05; done; }
wait_for_signal() { wait_for_file "${this.dir}/signals/$1"; }
wait_for_turn() { wait_for_file "$OUTPUT/../$(echo "$1" | tr A-Z a-z)/turns"; }
cat > "$OUTPUT/$PLAN_MANAGER_TURN-prompt"
pwd > "$OUTPUT/working-directory"
echo "$PLAN_MANAGER_TURN" >> "$OUTPUT/turns"
. "${this.dir}/scripts/\${OUTPUT##*/}-$PLAN_MANAGER_TURN.sh"`);
  }

  /** Merges `values` into `config.json`. */
  configure(values: object) {
    const file = join(this.configHome, 'config.json');
    this.write(file, JSON.stringify({ ...(this.has(file) ? JSON.parse(this.read(file)) : {}), ...values }));
  }

  /** Adds a program of the machine to the PATH, or skips the test if it is not installed. */
  linkProgram(context: Mocha.Context, name: string) {
    const program = which.sync(name, { nothrow: !process.env.CI });
    if (!program) context.skip();
    symlinkSync(program, join(this.bin, name));
  }

  /** Adds npm to the PATH, configured to contact no registry. */
  linkNpm(context: Mocha.Context) {
    this.linkProgram(context, 'npm');
    this.write(join(this.home, '.npmrc'), 'offline=true\nupdate-notifier=false\naudit=false\nfund=false\n');
  }

  writeExecutable(path: string, script: string) {
    chmodSync(this.write(path, `#!/bin/sh\n${script}\n`), 0o755);
  }

  /** Writes `files` below `directory`. An object is written as JSON. */
  writeFiles(files: Record<string, string | object>, directory = this.checkout) {
    for (const [name, content] of Object.entries(files))
      this.write(
        join(directory, name),
        typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`,
      );
  }

  /** Creates a repository in `directory`, with `files` in its first commit. */
  createRepository(files: Record<string, string | object> = {}, directory = this.checkout) {
    this.writeFiles({ 'README.md': '# Sample\n', ...files }, directory);
    this.commitAll(directory);
  }

  /** Commits only `files`, as the user. */
  commitFiles(files: Record<string, string | object>) {
    this.writeFiles(files);
    this.runGit('add', '--', ...Object.keys(files));
    this.runGit('commit', '-q', '-m', 'Edit by the user', '--', ...Object.keys(files));
  }

  runGit(...args: string[]) {
    return this.git(this.checkout, ...args);
  }

  /** Runs a shell command that must exit with 0, and returns its stdout. */
  runShell(command: string, directory = this.checkout) {
    const { status, stdout, stderr } = this.exec('sh', ['-c', command], directory);
    assert.equal(status, 0, `${command}\n${stdout}${stderr}`);
    return stdout;
  }

  readCheckoutFile(name: string) {
    return this.read(join(this.checkout, name));
  }

  readCommittedFile(name: string) {
    return this.runGit('show', `HEAD:./${name}`);
  }

  /** Returns the task id of each commit that `review accept` made, oldest first. */
  listAcceptedTaskIds() {
    return [...this.runGit('log', '--reverse', '--format=%B').matchAll(/^Task: (\S+)$/gm)].map(([, id]) => id);
  }

  /** Creates and approves a task. */
  addTask(id: string, definition: TaskDefinition = {}) {
    const file = `${id.toLowerCase()}.txt`;
    const { work = `echo ${id} > ${file}`, merge = ':', scope = file, check = `test -f ${file}` } = definition;
    const steps = definition.steps ?? [`Implement ${id} (write-exception: ${scope}) -> verify: \`${check}\``];
    this.taskDirectories.set(id, this.path(this.task(id, definition.fields, planOf(steps))));
    this.setScript(id, 'work', work);
    this.setScript(id, 'merge', merge);
    this.ok('plan', 'approve', id, '--apply');
  }

  /** Creates a task whose turn lasts until `sendSignal(id)`. */
  addWaitingTask(id: string, definition: TaskDefinition = {}) {
    this.addTask(id, { work: `wait_for_signal ${id}; echo ${id} > ${id.toLowerCase()}.txt`, ...definition });
  }

  setScript(id: string, turn: 'work' | 'merge', script: string) {
    this.write(join(this.dir, 'scripts', `${id.toLowerCase()}-${turn}.sh`), `${script}\n`);
  }

  sendSignal(...names: string[]) {
    for (const name of names) this.write(join(this.dir, 'signals', name), '');
  }

  getTaskFile(id: string, name: string) {
    return join(this.taskDirectories.get(id) ?? assert.fail(`addTask was not called for ${id}`), name);
  }

  readTaskFile(id: string, name: string) {
    return this.read(this.getTaskFile(id, name));
  }

  /** Returns the type of each turn that the task has started. */
  listTurns(id: string) {
    return this.has(this.getTaskFile(id, 'turns')) ? this.readTaskFile(id, 'turns').split('\n').filter(Boolean) : [];
  }

  /** Returns the working directory of the task's latest turn. */
  getWorkingDirectory(id: string) {
    return this.readTaskFile(id, 'working-directory').trim();
  }

  /** Reads the `.task` file, which is faster than `statusOf`. */
  readStatus(id: string) {
    return /^status: (.*)$/m.exec(this.readTaskFile(id, '.task'))?.[1];
  }

  /** Returns the status of each task, in the order of `addTask`. */
  listStatuses() {
    return [...this.taskDirectories.keys()].map((id) => this.readStatus(id));
  }

  /** Returns the files that the task's review lists, except those that were reverted or are in its task directory. */
  listChangedFiles(id: string): string[] {
    const { files } = this.json('review', id);
    return files.flatMap(({ name, reverted }) => (reverted || name.startsWith('tasks/') ? [] : [name]));
  }

  waitForTurns(...ids: string[]) {
    return waitUntil(`${ids.join(', ')} started a turn`, () => ids.every((id) => this.listTurns(id).length > 0));
  }

  waitForStatus(id: string, status: string) {
    return waitUntil(`${id} is ${status}`, () => this.readStatus(id) === status);
  }

  /** Waits for a process of `start` to exit with `expectedStatus`, and returns its stdout and stderr. */
  async waitForExit({ done }: ReturnType<World['start']>, expectedStatus = 0) {
    const { status, stdout, stderr } = await done;
    assert.equal(status, expectedStatus, stdout + stderr);
    return stdout + stderr;
  }

  /** Returns the command line of each process that inherited this world's HOME. Empty where there is no `/proc`. */
  listProcesses() {
    return (this.has('/proc/self') ? readdirSync('/proc') : []).flatMap((pid) => {
      try {
        return readFileSync(`/proc/${pid}/environ`, 'latin1').includes(basename(this.dir))
          ? [readFileSync(`/proc/${pid}/cmdline`, 'latin1').replaceAll('\0', ' ')]
          : [];
      } catch {
        // The entry is no process, or the process has exited or belongs to another user.
        return [];
      }
    });
  }
}
