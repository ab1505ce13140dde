import type { Approval } from './approval';
import type { Plan } from './plan';
import type { Task } from './task';

export interface Caps {
  turn_minutes: number;
  idle_minutes: number;
  check_minutes: number;
  run_hours: number;
  run_usd: number;
  /** Counts only the turns whose cost the agent does not report. */
  run_tokens: number;
}

export const DEFAULT_CAPS: Caps = {
  turn_minutes: 30,
  idle_minutes: 10,
  check_minutes: 10,
  run_hours: 12,
  run_usd: 50,
  run_tokens: 50_000_000,
};

/** The plan's number, else the task's, else the config's. `.task` is outside the digest, so it cannot raise the cap. */
export function iterationCap(plan: Plan, task: Task, approval: Approval | undefined, configured: number): number {
  if (plan.maxIterations !== null) return plan.maxIterations;
  if (task.max_iterations <= 0) return configured;
  return Math.min(task.max_iterations, Math.max(configured, approval?.taskIterationCap ?? Infinity));
}
