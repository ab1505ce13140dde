import { t } from '@vscode/l10n';
import { Refusal } from './problem';

export const TASK_STATUSES = [
  'pending',
  'planned',
  'ready',
  'in_progress',
  'blocked',
  'completed',
  'cancelled',
] as const;
export type TaskStatus = (typeof TASK_STATUSES)[number];

export const PRIORITIES = ['P0', 'P1', 'P2', 'P3'] as const;
export const DEFAULT_PRIORITY = 'P1';

/** The keys of a `.task` file, under the names they have there. */
export interface TaskFields {
  id: string;
  title: string;
  project: string;
  status: TaskStatus;
  priority: string;
  order: number | null;
  created: string;
  deadline: string;
  completed: string;
  depends_on: string[];
  depends_on_cross: string[];
  description: string;
  notes: string;
  plan_file: string;
  max_iterations: number;
}

/** `project` names the project whose folder holds the task, whatever the file says. */
export interface Task extends TaskFields {
  /** The real path of the task's folder, which is also its identity. */
  dir: string;
}

export function isOpen(task: Task): boolean {
  return task.status !== 'completed' && task.status !== 'cancelled';
}

/** Names one task even when another project uses the same id. */
export function qualifiedId(task: Task): string {
  return `${task.project}/${task.id}`;
}

/** The reason goes in the notes under a fixed English word, as the original skill writes it. */
export const REASON_PREFIX = { blocked: 'Blocked: ', cancelled: 'Cancelled: ' } as const;

/** Why a blocked or cancelled task stopped. */
export function stopReason(task: Task): string | undefined {
  if (task.status !== 'blocked' && task.status !== 'cancelled') return undefined;
  const prefix = REASON_PREFIX[task.status];
  return task.notes
    .split('\n')
    .findLast((line) => line.startsWith(prefix))
    ?.slice(prefix.length);
}

export function statusLabel(status: TaskStatus): string {
  switch (status) {
    case 'pending':
      return t('pending');
    case 'planned':
      return t('planned');
    case 'ready':
      return t('ready');
    case 'in_progress':
      return t('in progress');
    case 'blocked':
      return t('blocked');
    case 'completed':
      return t('completed');
    case 'cancelled':
      return t('cancelled');
  }
}

export function assertOpen(task: Task): void {
  if (!isOpen(task)) throw new Refusal(t('{0} is {1}. Reopen it first.', task.id, statusLabel(task.status)));
}

export function isOverdue(task: Task, today: string): boolean {
  return task.deadline !== '' && isOpen(task) && /^\d{4}-/.test(task.deadline) && task.deadline < today;
}

/** What running a task is called, from where it stands. */
export function runLabel(status: TaskStatus): string {
  if (status === 'blocked') return t('Retry');
  return status === 'in_progress' ? t('Resume') : t('Run');
}
