import { sep } from 'node:path';
import { parsePlan, sketchPlan } from '../formats/plan-file';
import { approvalState, type Approval } from '../model/approval';
import type { Plan } from '../model/plan';
import { firstError, type Fault, type Problem } from '../model/problem';
import type { PlanStanding } from '../model/readiness';
import type { Task } from '../model/task';
import { digestOf, readApproval } from './approvals';
import type { Files } from './files';
import { orProblem } from './scan';

/** A task's plan file and its approval, read together. A missing or unreadable file gives an empty plan. */
export interface TaskPlan {
  file: string;
  text: string;
  plan: Plan;
  approval: Approval | undefined;
  standing: PlanStanding;
  problems: Problem[];
}

type PlanReading = Pick<TaskPlan, 'text' | 'plan' | 'problems'> & { isMissing: boolean; digest?: string };

export function planFileOf(task: Task): string {
  return task.dir + sep + task.plan_file;
}

function planIn(file: string, found: string | undefined): PlanReading {
  const text = found ?? '';
  const { plan, faults } = parsePlan(text);
  return { text, plan, isMissing: found === undefined, problems: faults.map((fault) => ({ file, ...fault })) };
}

export function readTaskPlan(files: Files, task: Task): TaskPlan {
  const file = planFileOf(task);
  const problems: Problem[] = [];
  const read = orProblem(problems, () => files.parsed(file, (text) => planIn(file, text))) ?? planIn(file, undefined);
  const approval = orProblem(problems, () => readApproval(files, task));
  const { text, plan } = read;
  for (const problem of read.problems) problems.push(problem);
  const standing = standingOf(problems, read.isMissing, plan, approval, () => (read.digest ??= digestOf(text)));
  return { file, text, plan, approval, standing, problems };
}

/** Sooner than `readTaskPlan`, for one who needs no more. */
export function readStanding(files: Files, task: Task): PlanStanding {
  const faults: Problem[] = [];
  const text = orProblem(faults, () => files.readInPassing(planFileOf(task)));
  const approval = orProblem(faults, () => readApproval(files, task));
  const sketch = sketchPlan(text ?? '');
  return standingOf(sketch.faults.concat(faults), text === undefined, sketch, approval, () => digestOf(text ?? ''));
}

function standingOf(faults: Fault[], isMissing: boolean, ...state: Parameters<typeof approvalState>): PlanStanding {
  return firstError(faults) ? 'broken' : isMissing ? 'missing' : approvalState(...state);
}
