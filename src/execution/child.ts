import spawn from 'cross-spawn';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { startable } from '../platform/find-program';
import { killGroup } from './process-identity';

export interface Child {
  process: ChildProcessWithoutNullStreams;
  /** The exit code, or null after a signal. It settles once all the output is in, and rejects if nothing started. */
  ended: Promise<number | null>;
  kill(): void;
}

// How long output may trail a process that has left a daemon holding its pipes.
const DRAIN_MS = 500;

/** Starts a program in a process group of its own, so that whatever it leaves behind ends with it. */
export function startChild(command: string[], cwd: string, env: NodeJS.ProcessEnv): Child {
  const [program = '', ...args] = command;
  const isWindows = process.platform === 'win32';
  const child = spawn(startable(program), args, {
    cwd,
    env,
    detached: !isWindows,
    windowsHide: true,
    windowsVerbatimArguments: isWindows && program === windowsShell(),
  }) as ChildProcessWithoutNullStreams;
  let hasExited = false;
  const kill = (): void => {
    if (child.pid !== undefined && !hasExited) killGroup(child.pid);
  };
  // A program need not read its input.
  child.stdin.on('error', () => undefined);
  const ended = new Promise<number | null>((resolve, reject) => {
    child.once('error', reject);
    child.once('close', resolve);
    child.once('exit', () => {
      if (!isWindows) kill();
      hasExited = true;
      setTimeout(() => {
        child.stdout.destroy();
        child.stderr.destroy();
      }, DRAIN_MS).unref();
    });
  });
  return { process: child, ended, kill };
}

const windowsShell = (): string => process.env.ComSpec ?? 'cmd.exe';

export function shellCommand(command: string): string[] {
  return process.platform === 'win32' ? [windowsShell(), '/d', '/s', '/c', `"${command}"`] : ['/bin/sh', '-c', command];
}
