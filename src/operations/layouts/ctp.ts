/** Steers context-task-planning. Each edit goes to `state.json`, and the Markdown follows. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { placePhase } from '../../formats/layouts/ctp-mirrors';
import { findingsOf, progressOf, taskPlanOf } from '../../formats/layouts/ctp-papers';
import {
  KEBAB_CASE,
  newPhase,
  newTaskState,
  TASK_MODES,
  type StatePhase,
  type TaskState,
} from '../../formats/layouts/ctp-state';
import { isPass, latestResult } from '../../formats/layouts/ctp-verification';
import { addLogEntry } from '../../formats/memory-files';
import type { InPlacePlan } from '../../model/layouts';
import { DELEGATES_DIR, FINDINGS_FILE, PLANNING_DIR, TASK_PLAN_FILE } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { aFew } from '../../model/text';
import { utcSecondsOf } from '../../model/time';
import type { Catalog } from '../../store/catalog';
import { assertAbsent, exists } from '../../store/disk';
import { CTP, openDelegatesOf, readTaskState, stateFileOf } from '../../store/layouts/ctp-state';
import { planEntry, RESERVED_NAMES } from '../../store/layouts/discovery';
import { readMemory, statusFileOf } from '../../store/memory';
import { editMemory } from '../memory-edits';
import type { Context } from '../operation';
import { asciiSlug, assertPlanName, freeFolder, notInLayout, unfinishedPhases, type LayoutAdapter } from './adapter';
import { ctpBindings, describeSwitch, letGo, switchTo } from './ctp-bindings';
import { ctpRepoTask } from './ctp-repos';
import { editPaper, editState, progressFileOf } from './ctp-state';

/** Its scripts end every task in this phase. */
const LAST_PHASE = 'verify';
/** Git keeps no empty folder, and the validator wants this one. */
export const keeperOf = (dir: string): string => join(dir, DELEGATES_DIR, '.gitkeep');

function assertKebabCase(name: string): void {
  if (!KEBAB_CASE.test(name))
    throw new Refusal(t('"{0}" must be lower-case letters and digits, joined by single hyphens.', name));
}

function withPhase(phases: StatePhase[], title: string): StatePhase[] {
  const stem = asciiSlug(title) || 'phase';
  let id = stem;
  for (let number = 2; id === 'archive' || phases.some((phase) => phase.id === id); number++) id = `${stem}-${number}`;
  return [...phases, newPhase(id, title)];
}

/** The given ones take the place of "execute", so that there are always the four that its schema asks for. */
function firstPhases(titles: string[]): StatePhase[] {
  const own = titles.filter((title) => !['clarify', 'plan', LAST_PHASE].includes(asciiSlug(title)));
  return ['Clarify', 'Plan', ...(own.length > 0 ? own : ['Execute']), 'Verify'].reduce(withPhase, []);
}

/** What follows from the phases and blockers. `preferred` is a phase that was just begun. */
export function standingOf(state: TaskState, preferred?: string): Pick<TaskState, 'current_phase' | 'mode' | 'status'> {
  const open = state.phases.filter(({ status }) => status !== 'complete');
  const begun = open.filter(({ status }) => status !== 'pending');
  const current =
    begun.find(({ id }) => id === (preferred ?? state.current_phase)) ?? begun[0] ?? open[0] ?? state.phases.at(-1);
  const mode = TASK_MODES.find((name) => name === current?.id) ?? 'execute';
  const isBlocked = state.blockers.length > 0 || open.some(({ status }) => status === 'blocked');
  const working = isBlocked ? 'blocked' : mode === 'verify' ? 'verifying' : 'active';
  return { current_phase: current?.id ?? '', mode, status: state.status === 'paused' ? 'paused' : working };
}

function setPhases(
  context: Context,
  plan: InPlacePlan,
  checkpoint: string,
  phases: StatePhase[],
  begun?: string,
): void {
  editState(context, plan, checkpoint, (state) => ({ phases, ...standingOf({ ...state, phases }, begun) }));
}

function setAside(
  context: Context,
  plan: InPlacePlan,
  event: string,
  note: string,
  edit: (state: TaskState) => Partial<TaskState>,
): void {
  editState(context, plan, `${event}.`, edit);
  const entry = `${utcSecondsOf(context.now)} ${event}${note === '' ? '.' : `: ${note}`}`;
  editPaper(context, progressFileOf(plan), (text) => addLogEntry(text, entry));
  letGo(context, plan);
}

function whyDelegated({ files }: Catalog, plan: InPlacePlan): string[] {
  return openDelegatesOf(files, plan).map((id) => t('The delegate {0} is still open', id));
}

/** What no one can force. */
function whyNotDone(catalog: Catalog, plan: InPlacePlan): string[] {
  const { blockers, phases, verify_commands } = readTaskState(catalog.files, plan);
  const commands = verify_commands.filter((command) => command.trim() !== '');
  const log = readMemory(catalog.files, progressFileOf(plan));
  return [
    ...(commands.length === 0 ? [t('It has no verify command')] : []),
    ...commands.flatMap((command) => {
      const result = latestResult(log, command);
      if (result === undefined) return [t('The verification log has no row for {0}', command)];
      return isPass(result) ? [] : [t('The latest result of {0} is "{1}"', command, result)];
    }),
    ...[...blockers, ...phases.flatMap(({ id, status }) => (status === 'blocked' ? [id] : []))].map((blocker) =>
      t('Blocked: {0}', blocker),
    ),
    ...whyDelegated(catalog, plan),
  ];
}

export const ctpAdapter: LayoutAdapter = {
  async create(context, workspace, { name: given, title, goal, phases }) {
    const planning = join(workspace, PLANNING_DIR);
    if (given !== undefined) for (const check of [assertPlanName, assertKebabCase]) check(given);
    const stem = asciiSlug(title) || `task-${utcSecondsOf(context.now).replace(/[-:Z]/g, '').replace('T', '-')}`;
    const name = given ?? freeFolder(planning, RESERVED_NAMES.includes(stem) ? `${stem}-task` : stem);
    const dir = join(planning, name);
    assertAbsent(dir);
    const plan = planEntry(context.catalog, { layout: CTP, name, workspace, dir, file: join(dir, TASK_PLAN_FILE) });
    const state = newTaskState(
      {
        slug: name,
        title,
        goal,
        source_path: workspace,
        planning_path: `${PLANNING_DIR}/${name}`,
        phases: firstPhases(phases),
      },
      context.now,
    );
    editMemory(context, stateFileOf(plan), () => `${JSON.stringify(state, null, 2)}\n`);
    editMemory(context, plan.file, () => taskPlanOf(state));
    editMemory(context, progressFileOf(plan), () => progressOf(state));
    editMemory(context, join(dir, FINDINGS_FILE), () => findingsOf(state));
    context.changes.write(keeperOf(dir), '');
    try {
      await switchTo(context, plan, { steal: false, allow_dirty: false });
      return { ...plan, notes: describeSwitch(context, plan) };
    } catch (error) {
      // The task is worth having all the same, and may be what a worktree is then made for.
      if (!(error instanceof Refusal)) throw error;
      return { ...plan, notes: [t('It is not made the active one, which "planning activate" does.'), error.message] };
    }
  },

  setPhaseStatus(context, plan, { label }, status) {
    if (status === 'skipped') throw notInLayout(plan);
    const { phases } = readTaskState(context.catalog.files, plan);
    const changed = phases.map((phase) => (phase.id === label ? { ...phase, status } : phase));
    setPhases(context, plan, `The phase ${label} is ${status}.`, changed, status === 'in_progress' ? label : undefined);
  },

  /** Before the verification, while that comes last. */
  addPhase(context, plan, title) {
    const { phases } = readTaskState(context.catalog.files, plan);
    const added = withPhase(phases, title).slice(-1);
    const at = phases.length - Number(phases.at(-1)?.id === LAST_PHASE);
    for (const phase of added) editPaper(context, plan.file, (text) => placePhase(text, phase, phases[at]));
    setPhases(context, plan, 'A phase was added.', phases.toSpliced(at, 0, ...added));
  },

  movePhase(context, plan, { position }, to) {
    const { phases } = readTaskState(context.catalog.files, plan);
    const moved = phases.slice(position - 1, position);
    const rest = phases.toSpliced(position - 1, 1);
    if (position === to) return;
    for (const phase of moved) editPaper(context, plan.file, (text) => placePhase(text, phase, rest[to - 1]));
    setPhases(context, plan, 'A phase was moved.', rest.toSpliced(to - 1, 0, ...moved));
  },

  setNextStep: (context, plan, next_action) =>
    editState(context, plan, 'The next action changed.', () => ({ next_action })),

  pause: (context, plan, note) => setAside(context, plan, 'Paused', note, () => ({ status: 'paused' })),

  resume(context, plan, how) {
    editState(context, plan, 'Resumed.', (state) => {
      if (state.status === 'paused') return { status: standingOf({ ...state, status: 'active' }).status };
      const isReopened = state.status === 'done' || state.status === 'archived';
      return isReopened ? { ...standingOf(state), next_action: 'Decide what is left to do.' } : {};
    });
    return switchTo(context, plan, how);
  },

  /** Force waives unfinished phases, and nothing else. */
  finish(context, plan, note) {
    const reasons = whyNotDone(context.catalog, plan);
    if (reasons.length > 0) throw new Refusal(t('{0} is not complete: {1}', plan.id, aFew(reasons, 5, '; ')));
    setAside(context, plan, 'Done', note, ({ phases, delegation }) => ({
      status: 'done',
      mode: 'verify',
      current_phase: (phases.find(({ id }) => id === LAST_PHASE) ?? phases.at(-1))?.id ?? '',
      next_action: 'Nothing is left. Archive the task when it is no longer wanted.',
      phases: phases.map((phase) => ({ ...phase, status: 'complete' })),
      delegation: { ...delegation, active: [] },
    }));
  },

  activate: switchTo,
  afterSwitch: describeSwitch,

  /** Its folder stays where it is, finished or not. */
  archive(context, plan, { note, decisions, lessons, files }) {
    const open = whyDelegated(context.catalog, plan);
    if (open.length > 0) throw new Refusal(t('{0} cannot be archived: {1}', plan.id, aFew(open, 5, '; ')));
    if (plan.status === 'archived') return;
    setAside(context, plan, 'Archived', [note, decisions, lessons, files].filter(Boolean).join('; '), () => ({
      status: 'archived',
      mode: 'archive',
      current_phase: 'archive',
      next_action: 'Nothing: it is archived.',
    }));
  },

  /** The log answers for the last phase. */
  unfinished(catalog, plan) {
    const phases = plan.phases.filter(({ label, status }) => label !== LAST_PHASE && status !== 'blocked');
    return [...whyNotDone(catalog, plan), ...(phases.length > 0 ? unfinishedPhases({ ...plan, phases }) : [])];
  },

  afterDelegateChange(context, plan, { id, status }) {
    if (!exists(statusFileOf(join(plan.dir, DELEGATES_DIR, id)))) assertKebabCase(id);
    editState(context, plan, `The delegate ${id} is ${status}.`, ({ delegation }) => {
      const others = delegation.active.filter((other) => other !== id);
      const isOpen = status !== 'complete' && status !== 'cancelled';
      return { delegation: { ...delegation, active: isOpen ? [...new Set([...delegation.active, id])] : others } };
    });
  },

  repoTask: ctpRepoTask,
  bindings: ctpBindings,
};
