import { t } from '@vscode/l10n';
import type { ApprovalState } from './approval';
import { Refusal } from './problem';
import { statusLabel, type Task, type TaskStatus } from './task';

/** Each move, and the statuses it may start from. Every change of status goes through `assertMove`. */
const MOVES = {
  plan: ['pending'],
  approve: ['pending', 'planned'],
  start: ['ready'],
  complete: ['in_progress'],
  block: ['pending', 'planned', 'ready', 'in_progress'],
  cancel: ['pending', 'planned', 'ready', 'in_progress', 'blocked'],
  reopen: ['blocked', 'cancelled', 'completed'],
} as const satisfies Record<string, readonly TaskStatus[]>;

export type Move = keyof typeof MOVES;

const MOVE_INTO: Record<TaskStatus, Move> = {
  pending: 'reopen',
  planned: 'plan',
  ready: 'approve',
  in_progress: 'start',
  completed: 'complete',
  blocked: 'block',
  cancelled: 'cancel',
};

export function canMove(from: TaskStatus, move: Move): boolean {
  return MOVES[move].some((status) => status === from);
}

/** The move that asking for a status stands for. */
export function moveBetween(from: TaskStatus, to: TaskStatus): Move {
  const backToTheStart = to === 'pending' || to === 'planned' || to === 'ready';
  return backToTheStart && canMove(from, 'reopen') ? 'reopen' : MOVE_INTO[to];
}

export function assertMove(task: Task, move: Move, to: TaskStatus): void {
  if (canMove(task.status, move)) return;
  const sources = MOVES[move].map(statusLabel).join(', ');
  throw new Refusal(
    t(
      '{0} is {1}, and a task becomes {2} only from: {3}.',
      task.id,
      statusLabel(task.status),
      statusLabel(to),
      sources,
    ),
  );
}

/** `approval` is undefined for a task with no plan. */
export function statusAfterReopening(approval: ApprovalState | undefined): TaskStatus {
  if (approval === undefined) return 'pending';
  return approval === 'approved' ? 'ready' : 'planned';
}
