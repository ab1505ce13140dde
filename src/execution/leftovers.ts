import { readdirSync, readFileSync } from 'node:fs';
import { isSurelyAlive, killGroup, type ProcessIdentity } from './process-identity';

const MARK = 'PLAN_MANAGER_RUN';

/** Set for everything that one lease starts, so that even a process that left its group can be found again. */
export function markOf(runner: ProcessIdentity, leaseId: string): Record<string, string> {
  return { [MARK]: `${runner.pid}-${runner.started}-${leaseId}` };
}

/** Ends what a lease's run has left running. Only processes that carry its mark, or its recorded child, are touched. */
export function endLeftovers(runner: ProcessIdentity, leaseId: string, child: ProcessIdentity | undefined): void {
  if (child && isSurelyAlive(child)) killGroup(child.pid);
  if (process.platform !== 'linux') return;
  const mark = `${MARK}=${markOf(runner, leaseId)[MARK] ?? ''}\0`;
  for (const pid of readdirSync('/proc')
    .map(Number)
    .filter((number) => number > 1 && number !== process.pid)) {
    try {
      if (readFileSync(`/proc/${pid}/environ`, 'latin1').includes(mark)) process.kill(pid, 'SIGKILL');
    } catch {
      // It is gone already, or it is another user's.
    }
  }
}
