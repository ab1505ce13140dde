/** Records how far a task has come: the pass, its tick, the log line, the snapshot and the state, in one change set. */
import { join } from 'node:path';
import { formatLogEntry, formatSnapshot, type LogEntry, type Snapshot } from '../formats/checkpoint-files';
import { parsePlan, setTick } from '../formats/plan-file';
import { passesFor, passKey, passOf, type Approval, type Checker } from '../model/approval';
import { iterationCap } from '../model/caps';
import { itemsOfKind, liveItems, type PlanItem } from '../model/plan';
import type { Task } from '../model/task';
import { timestampOf } from '../model/time';
import type { Velocity } from '../model/velocity';
import { writeApproval } from '../store/approvals';
import type { Catalog } from '../store/catalog';
import { approvedPlan, type ApprovedPlan } from './holds';
import { logCheck } from './check-log';
import type { Context } from './operation';
import { logEvent, logFileOf, mirrorState, SNAPSHOT_PATH } from './task-edits';
import { setWork } from './work-edits';

const MAX_EVIDENCE = 2_000;

export interface CheckResult {
  passed: boolean;
  by: Checker;
  evidence: string;
}

/** What came before a check. */
export type Lead = Pick<LogEntry, 'action' | 'velocity' | 'exceptions'>;

export function capOf(catalog: Catalog, task: Task): number {
  const { plan, approval } = catalog.planOf(task);
  return iterationCap(plan, task, approval, catalog.user.config.max_iterations_per_task);
}

function writeSnapshot(
  { catalog, changes, now }: Context,
  task: Task,
  last: Pick<Snapshot, 'approval' | 'lastAction' | 'lastResult'>,
): void {
  const { file, plan, standing } = catalog.planOf(task);
  const current = standing === 'broken' ? plan : parsePlan(changes.textOf(file) ?? '').plan;
  const snapshot = {
    time: timestampOf(now),
    taskId: task.id,
    plan: current,
    iterationCap: capOf(catalog, task),
    ...last,
  };
  changes.write(join(task.dir, SNAPSHOT_PATH), formatSnapshot(snapshot));
}

/** New work may undo what a criterion was found to hold for, so each must be checked again. */
function withoutCriteria({ changes }: Context, { plan, approval, file }: ApprovedPlan): Approval {
  for (const criterion of plan.criteria.filter((met) => !met.cancelled && passOf(plan, met, approval))) {
    changes.edit(file, (text) => setTick(text, criterion, false));
  }
  return { ...approval, passes: passesFor(plan, plan.steps, approval) };
}

/** Counts an iteration before its work starts, so that a crash cannot buy more of them. */
export function beginIteration(context: Context, task: Task, item: PlanItem, action: string): void {
  const approved = approvedPlan(context.catalog, task);
  const before = withoutCriteria(context, approved);
  const approval = { ...before, iterations: before.iterations + 1 };
  writeApproval(context.changes, task, approval);
  writeSnapshot(context, task, { approval, lastAction: action, lastResult: 'PENDING' });
  mirrorProgress(context, task, item, approval, 'progressing', action);
}

/** `key` is the item's pass key, which finds it even if the plan was approved anew while its check ran. */
export function recordCheck(context: Context, task: Task, key: string, result: CheckResult, work: Lead): void {
  const { changes, now } = context;
  const approved = approvedPlan(context.catalog, task);
  const { plan, file } = approved;
  const item = liveItems(plan).find((candidate) => passKey(plan, candidate) === key);
  if (!item) return;
  const before = item.kind === 'step' ? withoutCriteria(context, approved) : approved.approval;
  const passes = passesFor(
    plan,
    liveItems(plan).filter((other) => other !== item),
    before,
  );
  if (result.passed)
    passes[key] = { by: result.by, at: timestampOf(now), evidence: result.evidence.slice(-MAX_EVIDENCE) };
  const approval = { ...before, passes };
  writeApproval(changes, task, approval);
  changes.edit(file, (text) => setTick(text, item, result.passed));

  const total = itemsOfKind(plan, item.kind).length;
  const entry = { ...work, iteration: approval.iterations, item, total, passed: result.passed, checker: result.by };
  changes.append(logFileOf(task), formatLogEntry(timestampOf(now), entry));
  logCheck(context, task.dir, item, result, work.action !== 'verify');
  const action = `checked ${item.kind} ${item.number}`;
  writeSnapshot(context, task, { approval, lastAction: action, lastResult: result.passed ? 'OK' : 'FAIL' });
  if (task.status === 'in_progress') mirrorProgress(context, task, item, approval, work.velocity, action);
}

function mirrorProgress(
  context: Context,
  task: Task,
  item: PlanItem,
  approval: Approval,
  velocity: Velocity,
  action: string,
): void {
  const current_step = item.kind === 'step' ? item.number : context.catalog.planOf(task).plan.steps.length;
  mirrorState(context, task, { current_step, iterations: approval.iterations, velocity, last_action: action });
}

/** The task stays in progress, so that it can be resumed. */
export function pause(context: Context, task: Task, reason: string): void {
  const { approval } = context.catalog.planOf(task);
  writeSnapshot(context, task, { approval, lastAction: reason, lastResult: 'PENDING' });
  mirrorState(context, task, { velocity: 'paused', last_action: reason });
  // Whoever resumes it may have lifted the limit.
  setWork(context, task, { waitingUntil: null });
  logEvent(context, task, `PAUSED ${reason}`);
}
