/** The icon and tone of each state, so that the tree and the panels show it alike. */
import type { ItemView, TaskView } from './task-view';

export type Tone = 'plain' | 'quiet' | 'active' | 'good' | 'caution' | 'bad';

export interface Look {
  /** The name of a codicon. */
  icon: string;
  tone: Tone;
}

const WORKING: Look = { icon: 'sync~spin', tone: 'active' };
const CANCELLED: Look = { icon: 'circle-slash', tone: 'quiet' };

export function taskLook(task: Omit<TaskView, 'look'>): Look {
  if (task.request) return { icon: 'comment-discussion', tone: 'caution' };
  if (task.run) return task.run.phase === 'waiting' ? { icon: 'watch', tone: 'active' } : WORKING;
  switch (task.status) {
    case 'completed':
      if (task.to_review) return { icon: 'git-compare', tone: 'good' };
      return task.unchecked ? { icon: 'pass', tone: 'plain' } : { icon: 'pass-filled', tone: 'good' };
    case 'cancelled':
      return CANCELLED;
    case 'blocked':
      return { icon: 'error', tone: 'bad' };
    case 'in_progress':
      return task.need ? { icon: 'debug-pause', tone: 'caution' } : { icon: 'record', tone: 'active' };
    case 'pending':
    case 'planned':
    case 'ready':
      if (task.need) return { icon: task.approval === 'changed' ? 'diff' : 'eye', tone: 'caution' };
      if (task.status !== 'ready') return { icon: 'circle-large-outline', tone: 'plain' };
      return task.holds.length > 0 ? { icon: 'history', tone: 'plain' } : { icon: 'play-circle', tone: 'active' };
  }
}

export function itemLook({ state, kind }: Pick<ItemView, 'state' | 'kind'>, isCurrent: boolean): Look {
  if (isCurrent) return WORKING;
  switch (state) {
    case 'passed':
      return { icon: kind === 'step' ? 'check' : 'target', tone: 'good' };
    case 'claimed':
      return { icon: 'question', tone: 'caution' };
    case 'cancelled':
      return CANCELLED;
    case 'open':
      return { icon: kind === 'step' ? 'circle' : 'target', tone: 'plain' };
  }
}
