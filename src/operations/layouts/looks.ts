/** The icon and tone of each state of an in-place plan. A complete one is never filled in, since nobody checked it. */
import type { InPlaceStatus } from '../../model/layouts';
import type { PhaseStatus } from '../../model/outline';
import type { Look } from '../looks';
import type { PlanSummary } from './plans';

export const PHASE_LOOKS: Record<PhaseStatus, Look> = {
  pending: { icon: 'circle-large-outline', tone: 'plain' },
  in_progress: { icon: 'record', tone: 'active' },
  complete: { icon: 'pass', tone: 'good' },
  blocked: { icon: 'error', tone: 'bad' },
  skipped: { icon: 'circle-slash', tone: 'quiet' },
};

const STATUS_LOOKS: Partial<Record<InPlaceStatus, Look>> = {
  paused: { icon: 'debug-pause', tone: 'quiet' },
  blocked: PHASE_LOOKS.blocked,
  done: PHASE_LOOKS.complete,
  archived: { icon: 'archive', tone: 'quiet' },
};

export function planLook({ status, active, problems }: PlanSummary): Look {
  if (problems.some(({ severity }) => severity === 'error')) return PHASE_LOOKS.blocked;
  const look = active ? ({ icon: 'target', tone: 'active' } as const) : ({ icon: 'checklist', tone: 'plain' } as const);
  return STATUS_LOOKS[status] ?? (problems.length > 0 ? { ...look, tone: 'caution' } : look);
}
