import { t } from '@vscode/l10n';
import { basename, dirname, join } from 'node:path';
import { itemName, passKey } from '../model/approval';
import { itemsOfKind, liveItems, type PlanItem } from '../model/plan';
import type { Scope } from '../model/scope';
import type { WorktreePaths } from '../model/sensitivity';
import type { Task } from '../model/task';
import type { ItemRef } from '../model/work';
import { EXTRA_CHECK, MERGE_KEY } from '../operations/check-evidence';
import { approvedPlan } from '../operations/holds';
import { diffText, listFileChanges } from '../review/change-review';
import type { Catalog } from '../store/catalog';
import { exceptionsFor, scopeOf } from '../store/place';
import { commentsOn, readComments } from '../store/task-papers';
import type { Briefing } from './prompts';
import type { Workbench } from './workbench';

const MAX_REVIEWED_DIFF = 150_000;

/** One piece of work, within one scope. */
export interface Job extends Briefing {
  ref: ItemRef;
  /** Such as "Step 2". */
  name: string;
  /** Such as "Step 2/5". */
  position: string;
  /** It stands in the plan, and is not one of the checks that come after it. */
  isInPlan: boolean;
  exceptions: string[];
  scope: Scope;
}

export function jobFor(catalog: Catalog, task: Task, item: PlanItem, worktree: WorktreePaths | undefined): Job {
  const { plan, approval, text } = approvedPlan(catalog, task);
  const others = [...plan.steps, ...plan.criteria].filter((other) => other !== item);
  const comments = readComments(catalog.files, task, text)
    .filter((comment) => !comment.outdated && !others.some((other) => commentsOn(other, [comment]).length > 0))
    .map((comment) => comment.text);
  const exceptions = exceptionsFor(plan, [item]);
  return {
    project: catalog.projectOf(task),
    task,
    approvedText: approval.text,
    plan,
    item,
    comments,
    primaryRepo: catalog.workOf(task).repos.primary_repo,
    ref: { kind: item.kind, number: item.number, key: passKey(plan, item) },
    name: itemName(item),
    position: `${itemName(item)}/${itemsOfKind(plan, item.kind).length}`,
    isInPlan: true,
    exceptions,
    scope: scopeOf(catalog, task, exceptions, worktree),
  };
}

/** A check that follows the plan's own, and is treated like one more success criterion. */
function extraJob(
  bench: Workbench,
  key: string,
  name: string,
  check: Pick<PlanItem, 'text' | 'detail' | 'verify' | 'command'> & { writeExceptions?: string[] },
): Job {
  const { catalog, task } = bench.read();
  const item: PlanItem = {
    kind: 'criterion',
    number: 0,
    line: 0,
    lastLine: 0,
    ticked: false,
    cancelled: false,
    run: null,
    writeExceptions: [],
    ...check,
  };
  return {
    ...jobFor(catalog, task, item, bench.worktree?.paths),
    ref: { kind: 'criterion', number: 0, key },
    name,
    position: name,
    isInPlan: false,
  };
}

export const projectCheckKey = (command: string): string => `${EXTRA_CHECK}$ ${command}`;
export const REVIEW_KEY = `${EXTRA_CHECK}review`;

/** Returns the write exceptions of all steps and criteria. Repairing the task's whole result may need any of them. */
function listAllExceptions(bench: Workbench): string[] {
  const { catalog, task } = bench.read();
  return liveItems(approvedPlan(catalog, task).plan).flatMap((item) => item.writeExceptions);
}

export function projectCheckJob(bench: Workbench, command: string, isBaseline = false): Job {
  const check = {
    writeExceptions: isBaseline ? [] : listAllExceptions(bench),
    text: "The project's own check passes, as it did before this task.",
    detail: '',
    verify: command,
    command,
  };
  return extraJob(bench, projectCheckKey(command), command, check);
}

export async function reviewJob(bench: Workbench): Promise<Job> {
  const { catalog, task } = bench.read();
  const diff = diffText((await listFileChanges(catalog, task)).filter(({ stray }) => !stray));
  return extraJob(bench, REVIEW_KEY, t('Independent review'), {
    text: "An independent review of the task's whole diff, which follows.",
    detail:
      diff.length > MAX_REVIEWED_DIFF
        ? `${diff.slice(0, MAX_REVIEWED_DIFF)}\n[Cut here. Read the other files yourself.]`
        : diff,
    verify:
      "The diff does what the plan's goal asks and nothing else, has no evident bug, and weakens no test or check.",
    command: null,
  });
}

/** A merge turn may write what any step may, and the files that conflict. */
export function createMergeJob(bench: Workbench, conflictedPaths: string[]): Job {
  const writeExceptions = listAllExceptions(bench);
  const job = extraJob(bench, MERGE_KEY, t('Merge'), {
    text: '',
    detail: '',
    verify: null,
    command: null,
    writeExceptions,
  });
  // `go mod tidy`, which regenerates go.sum, also rewrites go.mod.
  const manifests = conflictedPaths
    .filter((path) => basename(path) === 'go.sum')
    .map((path) => join(dirname(path), 'go.mod'));
  return { ...job, scope: job.scope.withConflictedPaths([...conflictedPaths, ...manifests]) };
}
