import { t } from '@vscode/l10n';
import * as v from 'valibot';
import {
  clearDeadLease,
  getLeaseKey,
  listLiveLeases,
  requestStop,
  type Lease,
  type LeaseKey,
  type StopRequest,
} from '../execution/lease';
import { ROLE_SWITCH, setTaskState, stampState, stateSchema } from '../formats/state-file';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { roleLabel, ROLES, type Role } from '../model/roles';
import type { Task } from '../model/task';
import { timestampOf } from '../model/time';
import type { Catalog } from '../store/catalog';
import { editRunModes } from '../store/run-modes';
import { pause } from './checkpoints';
import { readyQueue } from './holds';
import { choice, flag, taskReference } from './inputs';
import { halt } from './moves';
import { defineOperation, defineQuery, type Context } from './operation';
import { staleStateIds, whyOrphaned } from './orphans';
import { activityOf } from './task-view';

export const readRole = defineQuery({
  describe: () => t('Show the role'),
  input: () => v.object({}),
  read: (catalog) => ({ role: catalog.role, root: catalog.root }),
});

export const ORPHAN_FATES = ['resume', 'pause', 'cancel'] as const;

interface RoleSwitch {
  role: Role;
  /** The ids of the tasks that this switch paused, or that it found with no run. */
  tasks: string[];
  /** The front end should now start a run that resumes them. */
  resume: boolean;
}

/** Tasks in progress that no run has and no person has taken up. */
export function orphansOf(catalog: Catalog): Task[] {
  return catalog.tasks.filter((task) => activityOf(catalog, task).activity === 'paused' || whyOrphaned(catalog, task));
}

export const switchRole = defineOperation({
  describe: () => t('Switch role. Switching to strategist pauses the runs of this root'),
  chat: { except: ['orphans', 'keep_running'] },
  input: () =>
    v.object({
      role: choice(t('The role'), ROLES),
      orphans: v.optional(choice(t('On the way to executor, what becomes of unfinished tasks'), ORPHAN_FATES)),
      keep_running: flag(t('When switching to strategist, do not pause the runs in progress')),
    }),
  propose(context, { role, orphans, keep_running: keepsRunning }) {
    const { catalog, changes, now } = context;
    if (keepsRunning && role !== 'strategist')
      throw new Refusal(t('--keep-running applies only to the role strategist.'));
    catalog.user.setRole(changes, catalog.root, role);
    const { details, stopping, ...outcome } =
      role === 'strategist' ? checkpointAll(context, keepsRunning) : settleOrphans(context, orphans);
    if (role !== catalog.role && catalog.state && changes.textOf(catalog.stateFile)) {
      changes.edit(catalog.stateFile, (text) => stampState(text, role, timestampOf(now)));
    }
    return {
      summary: t('Role: {0}', roleLabel(role)),
      details,
      stopping,
      result: { role, ...outcome } satisfies RoleSwitch,
    };
  },
});

type Protocol = Omit<RoleSwitch, 'role'> & { details: string[]; stopping: LeaseKey[] };

function checkpointAll(context: Context, keepsRunning: boolean): Protocol {
  const { catalog } = context;
  const active = catalog.tasks.filter((task) => task.status === 'in_progress');
  for (const task of active) {
    const { activity } = activityOf(catalog, task);
    if (activity === 'by-hand' || activity === 'interrupted') pause(context, task, ROLE_SWITCH);
  }
  const runs = listRuns(catalog).filter(({ lease }) => lease.root === catalog.root);
  const kept = keepsRunning ? runs : [];
  editRunModes(catalog, context.changes, { keptRunners: [...new Set(kept.map(({ lease }) => lease.runner.pid))] });
  const { running = [], paused = [] } = Object.groupBy(active, (task) =>
    kept.some(({ lease }) => lease.task === task.dir) ? 'running' : 'paused',
  );
  const tasks = paused.map((task) => task.id);
  const details = [
    ...(tasks.length > 0 ? [t('Paused at a checkpoint: {0}', tasks.join(', '))] : []),
    ...(running.length > 0 ? [t('Still running: {0}', running.map((task) => task.id).join(', '))] : []),
  ];
  return {
    stopping: stop(context, keepsRunning ? [] : runs, { reason: ROLE_SWITCH, wholeRun: false }),
    tasks,
    resume: false,
    details,
  };
}

interface RunningTask {
  project: Project;
  lease: Lease;
}

/** A review holds leases too, but is no run, and is not stopped halfway. */
function listRuns(catalog: Catalog): RunningTask[] {
  return catalog.projects.flatMap((project) =>
    listLiveLeases(project.dir).flatMap((lease) => (lease.phase === 'reviewing' ? [] : [{ project, lease }])),
  );
}

function settleOrphans(context: Context, fate: (typeof ORPHAN_FATES)[number] | undefined): Protocol {
  const { catalog, changes } = context;
  const orphans = orphansOf(catalog);
  editRunModes(catalog, changes, { keptRunners: [], ...(fate === 'cancel' ? { queue: undefined } : {}) });
  for (const task of fate === 'pause' || fate === 'cancel' ? orphans : []) {
    clearDeadLease(changes, getLeaseKey(catalog, task));
    if (fate === 'pause') pause(context, task, t('Kept for you to review.'));
    else halt(context, task, 'cancelled', t('Its run was left unfinished.'));
  }
  for (const id of staleStateIds(catalog)) {
    changes.edit(catalog.stateFile, (text) =>
      setTaskState(text, changes.jsonOf(catalog.stateFile, stateSchema), id, undefined),
    );
  }
  const tasks = orphans.map((task) => task.id);
  const names = tasks.join(', ');
  const report =
    fate === 'cancel' ? t('Cancelled: {0}', names) : t('In progress, and waiting to be resumed: {0}', names);
  const details = [
    ...(tasks.length > 0 ? [report] : []),
    t('Tasks in the ready queue: {0}', readyQueue(catalog).length),
  ];
  return { stopping: [], tasks, resume: fate === 'resume' && tasks.length > 0, details };
}

export const stopRuns = defineOperation({
  describe: () => t('Stop the runs of this root, or of one task. What was running can be resumed'),
  chat: true,
  input: () => v.object({ id: v.optional(taskReference()) }),
  propose(context, { id }) {
    const { catalog } = context;
    const task = id === undefined ? undefined : catalog.findTask(id);
    const running = listRuns(catalog).filter(({ lease }) => !task || lease.task === task.dir);
    const names = [...new Set(running.map(({ project }) => project.name))];
    return {
      summary: running.length > 0 ? t('Stop the run in {0}', names.join(', ')) : t('Nothing is running.'),
      stopping: stop(context, running, { reason: t('Stopped on request.'), wholeRun: task === undefined }),
      result: { stopped: names },
    };
  },
});

function stop({ changes }: Context, runs: RunningTask[], request: StopRequest): LeaseKey[] {
  const keys = runs.map(({ project, lease }) => ({ projectDirectory: project.dir, taskDirectory: lease.task }));
  for (const key of keys) requestStop(changes, key, request);
  return keys;
}
