import { t } from '@vscode/l10n';
import {
  clearDeadLease,
  getLeaseKey,
  prepareRunDir,
  readLiveLease,
  releaseLease,
  takeLease,
  type Lease,
} from '../execution/lease';
import { identify } from '../execution/process-identity';
import { Refusal } from '../model/problem';
import type { Task } from '../model/task';
import { Catalog } from '../store/catalog';
import { owningRoot } from '../store/roots';
import { recordLocation } from '../worktrees/relocation';
import { change, type Context, type Session } from './operation';

export function assertUnleased(catalog: Catalog, task: Task): void {
  const lease = readLiveLease(getLeaseKey(catalog, task));
  if (lease) throw new Refusal(t('Process {0} is already working on {1}.', lease.runner.pid, task.id));
}

/** Takes a task's lease, first killing whatever a dead run left running for it. */
export function claimTask({ catalog, changes }: Context, task: Task, phase: Lease['phase'], sandboxed: boolean): Lease {
  assertUnleased(catalog, task);
  const key = getLeaseKey(catalog, task);
  clearDeadLease(changes, key);
  prepareRunDir(owningRoot(key.projectDirectory));
  recordLocation(changes, key.projectDirectory);
  const lease: Lease = {
    runner: identify(process.pid),
    since: Date.now(),
    root: catalog.root,
    task: task.dir,
    phase,
    sandboxed,
    usd: 0,
  };
  takeLease(changes, key, lease);
  return lease;
}

/** Holds the leases of `tasks` while `use` works on their changes outside the lock. `check` may refuse under the lock. */
export async function withTaskLeases<Result>(
  session: Session,
  tasks: Task[],
  use: (catalog: Catalog, leases: Lease[]) => Promise<Result>,
  check: (context: Context) => void = () => undefined,
): Promise<Result> {
  const claims = await change(session, (context) => {
    check(context);
    return tasks.map((task) => ({
      key: getLeaseKey(context.catalog, task),
      lease: claimTask(context, task, 'reviewing', false),
    }));
  });
  try {
    return await use(
      new Catalog(session.root, session.buffers),
      claims.map(({ lease }) => lease),
    );
  } finally {
    for (const { key } of claims) releaseLease(key);
  }
}
