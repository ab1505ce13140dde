import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { errorCode } from '../model/problem';

/** A process id is reused sooner or later; with the start time it names one process. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** Undefined once the process is gone. */
function startTimeOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
    if (process.platform === 'win32') return '';
    if (process.platform === 'linux') {
      const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      return fields[0] === 'Z' ? undefined : fields[19];
    }
    return execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], {
      encoding: 'utf8',
      env: { TZ: 'UTC' },
    }).trim();
  } catch (error) {
    // Another user's process: it is there, though we cannot look at it.
    return errorCode(error) === 'EPERM' ? UNKNOWN : undefined;
  }
}

const UNKNOWN = 'unknown';

export function identify(pid: number): ProcessIdentity {
  return { pid, started: startTimeOf(pid) ?? UNKNOWN };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  const now = startTimeOf(pid);
  return now === started || now === UNKNOWN;
}

/** Whether the id is known to name the same process still. Windows gives no start time, and reuses ids within minutes. */
export function isSurelyAlive({ pid, started }: ProcessIdentity): boolean {
  return started !== '' && started !== UNKNOWN && startTimeOf(pid) === started;
}

export function killGroup(pid: number): void {
  if (process.platform === 'win32') {
    const taskkill = `${process.env.SystemRoot ?? 'C:\\Windows'}\\System32\\taskkill.exe`;
    spawnSync(taskkill, ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    return;
  }
  try {
    process.kill(-pid, 'SIGKILL');
  } catch (error) {
    // macOS answers EPERM for a group that holds only zombies.
    if (errorCode(error) !== 'ESRCH' && errorCode(error) !== 'EPERM') throw error;
  }
}
