/** `snapshot.md` and `iterations.log`. Their fixed words stay in English, as the original skill reads them. */
import { itemState, type Approval, type Checker } from '../model/approval';
import type { Plan, PlanItem } from '../model/plan';
import { aFew } from '../model/text';
import type { Velocity } from '../model/velocity';
import { oneLine } from './lines';

export interface Snapshot {
  time: string;
  taskId: string;
  plan: Plan;
  approval: Approval | undefined;
  iterationCap: number;
  lastAction: string;
  lastResult: 'OK' | 'FAIL' | 'PENDING';
}

export function formatSnapshot({
  time,
  taskId,
  plan,
  approval,
  iterationCap,
  lastAction,
  lastResult,
}: Snapshot): string {
  const hasPassed = (step: PlanItem): boolean => itemState(plan, step, approval) === 'passed';
  const markOf = (step: PlanItem): string => (step.cancelled ? '-' : hasPassed(step) ? 'x' : ' ');
  return [
    `# Checkpoint — ${time}`,
    `Task: ${taskId} | Iteration: ${approval?.iterations ?? 0}/${iterationCap}`,
    `Last completed step: ${plan.steps.findLast(hasPassed)?.number ?? 0}`,
    'Plan step status:',
    ...plan.steps.map((step) => `- [${markOf(step)}] step ${step.number}: ${step.text}`),
    `Last action: ${oneLine(lastAction)}`,
    `Last result: ${lastResult}`,
    '',
  ].join('\n');
}

export interface LogEntry {
  iteration: number;
  item: PlanItem;
  total: number;
  /** Who did the work; `verify` is a check with no work before it. */
  action: 'agent' | 'run' | 'verify';
  passed: boolean;
  checker: Checker;
  velocity: Velocity;
  /** Files written outside the task's folder under an exception. */
  exceptions: string[];
}

const MAX_LOGGED_PATHS = 20;

export function formatLogEntry(time: string, entry: LogEntry): string {
  const { iteration, item, total, action, passed, checker, velocity, exceptions } = entry;
  const listed = aFew(exceptions, MAX_LOGGED_PATHS, ',');
  return formatLogEvent(
    time,
    `iter:${iteration} ${item.kind}:${item.number}/${total} action:${action} result:${passed ? 'OK' : 'FAIL'}` +
      ` checked-by:${checker} velocity:${velocity}${listed && ` write-exception:${listed}`}`,
  );
}

export function formatLogEvent(time: string, event: string): string {
  return `[${time}] ${oneLine(event)}\n`;
}
