/** Runs the user's own programs, such as git and gh: by argument list, never through a shell, and never prompting. */
import { t } from '@vscode/l10n';
import spawn from 'cross-spawn';
import type { SpawnOptions } from 'node:child_process';
import { errorCode, Refusal } from '../model/problem';
import { isFolder } from '../store/disk';
import { startable } from './find-program';

export interface ToolCall {
  command: string[];
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  timeoutMs?: number;
}

export interface ToolResult {
  ok: boolean;
  code: number | null;
  stdout: string;
  stdoutBytes: Buffer;
  /** What it said on stderr, or why it did not run. */
  complaint: string;
}

interface Exit {
  code: number | null;
  error?: unknown;
  stdout: Buffer[];
  stderr: Buffer[];
}

const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: '0',
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GIT_OPTIONAL_LOCKS: '0',
};

/** Git sets these for its hooks, and each would send a command to another repository than that of its folder. */
const OTHER_REPOSITORY =
  /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)|GH_REPO)$/;

function optionsOf({ cwd, env, timeoutMs = 600_000 }: ToolCall): SpawnOptions {
  const inherited = Object.entries(process.env).filter(([name]) => !OTHER_REPOSITORY.test(name));
  return {
    cwd,
    env: { ...Object.fromEntries(inherited), ...NO_PROMPTS, ...env },
    timeout: timeoutMs,
    windowsHide: true,
  };
}

function resultOf({ command: [program = ''], cwd }: ToolCall, { code, error, stdout, stderr }: Exit): ToolResult {
  const stdoutBytes = Buffer.concat(stdout);
  let complaint =
    Buffer.concat(stderr).toString().trim() ||
    (code === null
      ? t('{0} timed out or was ended by a signal.', program)
      : t('{0} exited with code {1}.', program, code));
  // The system gives one error for both.
  if (errorCode(error) === 'ENOENT')
    complaint = isFolder(cwd) ? t('{0} was not found on the PATH.', program) : t('The folder {0} does not exist.', cwd);
  return {
    ok: code === 0,
    code,
    get stdout() {
      return stdoutBytes.toString();
    },
    stdoutBytes,
    complaint: code === 0 ? '' : complaint,
  };
}

export function runTool(call: ToolCall): Promise<ToolResult> {
  const [program = '', ...args] = call.command;
  return new Promise((resolve) => {
    const child = spawn(startable(program), args, optionsOf(call));
    const exit: Exit = { code: null, stdout: [], stderr: [] };
    for (const name of ['stdout', 'stderr'] as const)
      child[name]?.on('data', (chunk: Buffer) => exit[name].push(chunk));
    child.once('error', (error) => resolve(resultOf(call, { ...exit, error })));
    child.once('close', (code) => resolve(resultOf(call, { ...exit, code })));
    // After a timeout, what it started may still hold the pipes.
    child.once('exit', () => child.killed && [child.stdout, child.stderr].map((pipe) => pipe?.destroy()));
    child.stdin?.on('error', () => undefined).end(call.input);
  });
}

export function outputOf({ ok, stdout, complaint }: ToolResult): string {
  if (!ok) throw new Refusal(complaint);
  return stdout;
}
