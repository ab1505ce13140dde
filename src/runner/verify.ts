import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { CHECKPOINTS_DIR, isWithin } from '../model/paths';
import { checkOf } from '../model/plan';
import { isNonEmpty } from '../model/work';
import type { CheckResult } from '../operations/checkpoints';
import { change, type Session } from '../operations/operation';
import { updateRecords } from '../operations/recovery';
import { itemToVerify, type ItemChoice } from '../operations/verify-by-person';
import { Catalog } from '../store/catalog';
import { listLinkedCheckouts } from '../worktrees/source';
import { equip } from './equipment';
import { jobFor } from './job';
import { announce, describeResult, recordResult } from './results';
import { recoverUnsavedChanges } from './shift';
import { dropToolOutput, provisionWorktree } from './task-provisioning';
import { claimForWork } from './task-run';
import { check } from './turns';
import { Workbench } from './workbench';

/** Runs one item's check for someone who did the work outside a run, under the same confinement. */
export async function verify(
  session: Session,
  choice: ItemChoice,
  interrupt?: AbortSignal,
): Promise<CheckResult & { summary: string }> {
  await updateRecords(session);
  const catalog = new Catalog(session.root);
  const named = catalog.findTask(choice.id);
  const { changes, worktree } = catalog.workOf(named);
  const hasWorktree = isNonEmpty(changes.worktree) || Boolean(worktree?.isOpened);
  // Work by hand is in the user's checkouts, unless the task has its own.
  const isolation = hasWorktree || listLinkedCheckouts(catalog, named).size > 0 ? 'worktree' : 'in-place';
  const equipment = equip(catalog.user.settings);
  interrupt?.addEventListener('abort', () => equipment.budget.stop(t('The run was interrupted.')));
  let bench: Workbench | undefined;
  try {
    const { held, item } = await change(session, (context) => {
      const { task, item: found } = itemToVerify(context, choice);
      if (checkOf(found).by === 'judgement') equipment.agents.next();
      context.changes.makeFolder(join(task.dir, CHECKPOINTS_DIR));
      return { held: claimForWork(session, context, task, isolation, equipment.sandbox !== undefined), item: found };
    });
    bench = new Workbench(equipment, held);
    await recoverUnsavedChanges(bench);
    if (isolation === 'worktree') await attachCurrentFiles(bench, hasWorktree);
    const job = jobFor(bench.read().catalog, held.task, item, bench.worktree?.paths);
    const began = announce(bench, job, 1, t('checking'));
    const { result, written } = await check(bench, job);
    await recordResult(bench, job, result, { action: 'verify', velocity: 'progressing', written, began });
    // A task that was only checked in place can still be run in a worktree.
    if (isolation === 'in-place' && !written.some((path) => !isWithin(held.task.dir, path)))
      await bench.setWork({ isolation: catalog.workOf(named).isolation });
    return { ...result, summary: describeResult(job, result) };
  } finally {
    equipment.budget.dispose();
    bench?.dispose();
  }
}

/** Gives the check the task's own worktree, or else a copy of its linked checkouts as they are now. */
async function attachCurrentFiles(bench: Workbench, hasWorktree: boolean): Promise<void> {
  let range = hasWorktree ? bench.read().work.changes.worktree : null;
  if (!range) {
    const tree = await bench.mergeQueue.integration.source.snapshot();
    range = { base: tree, head: tree, ignoredPaths: [] };
  }
  const worktree = await bench.attachWorktree(range);
  // Whoever has opened the worktree installs and builds there, as in a checkout.
  if (worktree.slot.record.isReserved) return;
  const tooling = await dropToolOutput(
    bench,
    worktree,
    range,
    Object.keys(await provisionWorktree(bench, worktree)).length > 0,
  );
  await bench.setWork(({ changes }) => ({ changes: { ...changes, worktree: range }, tooling }));
}
