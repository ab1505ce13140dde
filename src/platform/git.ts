/** The one git client. Every call is asynchronous, and takes its paths on stdin where git allows it. */
import { t } from '@vscode/l10n';
import { tmpdir } from 'node:os';
import { Refusal } from '../model/problem';
import { runTool, type ToolResult } from './tool';

/** The first version that has `merge-tree --write-tree`. */
const MIN_VERSION = '2.38';

export interface GitOptions {
  env?: Record<string, string>;
  /** Overrides of the configuration, as `key=value`. */
  config?: string[];
}

export class Git {
  constructor(
    private readonly directory: string,
    private readonly options: GitOptions = {},
  ) {}

  withOptions({ env, config = [] }: GitOptions): Git {
    return new Git(this.directory, {
      env: { ...this.options.env, ...env },
      config: [...(this.options.config ?? []), ...config],
    });
  }

  /** Resolves whatever the exit code is. */
  tryRun(args: string[], input?: string): Promise<ToolResult> {
    const config = ['core.quotePath=false', ...(this.options.config ?? [])].flatMap((entry) => ['-c', entry]);
    return runTool({ command: ['git', ...config, ...args], cwd: this.directory, env: this.options.env, input });
  }

  /** Returns stdout. Throws git's stderr unless the exit code is 0 or one of `allowedCodes`. */
  async runForBytes(args: string[], input?: string, allowedCodes: number[] = []): Promise<Buffer> {
    const { ok, code, stdoutBytes, complaint } = await this.tryRun(args, input);
    if (!ok && !allowedCodes.includes(code ?? -1))
      throw new Refusal(`git ${args.find((arg) => !arg.startsWith('-')) ?? ''}: ${complaint}`);
    return stdoutBytes;
  }

  /** Returns stdout without its final newline. */
  async run(args: string[], input?: string): Promise<string> {
    return (await this.runForBytes(args, input)).toString().replace(/\r?\n$/, '');
  }

  /** Returns the fields of NUL-separated output. */
  async list(args: string[], input?: string, allowedCodes?: number[]): Promise<string[]> {
    return (await this.runForBytes(args, input, allowedCodes)).toString().split('\0').filter(Boolean);
  }

  /** Returns trimmed stdout, or an empty string if git fails. */
  async query(...args: string[]): Promise<string> {
    const { ok, stdout } = await this.tryRun(args);
    return ok ? stdout.trim() : '';
  }
}

export function joinWithNul(fields: Iterable<string>): string {
  return [...fields].map((field) => `${field}\0`).join('');
}

let installedVersion: Promise<string> | undefined;

export async function assertGitCanMerge(): Promise<void> {
  const output = await (installedVersion ??= new Git(tmpdir()).run(['version']));
  const version = /\d+\.\d+(\.\d+)?/.exec(output)?.[0] ?? output;
  if (version.localeCompare(MIN_VERSION, 'en', { numeric: true }) < 0)
    throw new Refusal(
      t('Worktrees and merges need git {0} or later, and this is git {1}. Upgrade git.', MIN_VERSION, version),
    );
}
