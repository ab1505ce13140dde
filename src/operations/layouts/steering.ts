/** What can be done to an in-place plan of any layout. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { addBox, moveBox, setBox } from '../../formats/outline/edits';
import { parseOutline } from '../../formats/outline/parse';
import {
  isFinished,
  isLive,
  LAYOUTS,
  phaseName,
  phaseStatusLabel,
  planStatusLabel,
  type InPlacePlan,
  type Layout,
} from '../../model/layouts';
import { PHASE_STATUSES, type Checkbox, type Phase } from '../../model/outline';
import { Refusal } from '../../model/problem';
import { onlyOne, type Catalog } from '../../store/catalog';
import { planEntriesOf, planEntry } from '../../store/layouts/discovery';
import { planInFocus, planToEdit } from '../focus';
import { choice, count, flag, line, list, projectReference, text, type Flags, type Input } from '../inputs';
import { defineOperation, type Context, type Proposal } from '../operation';
import { assertNoneLeft, editPlanFile, notInLayout, type LayoutAdapter, type Switching } from './adapter';
import { ADAPTERS } from './adapters';
import { assertUnfinished } from './plan-subject';
import { planReference } from './plans';

const SHORT_NAMES: Record<string, Layout> = {
  pwf: 'planning-with-files',
  sp: 'superpower-planning',
  ctp: 'context-task-planning',
};

export interface Edited {
  id: string;
  file: string;
}

function edit(
  context: Context,
  id: string | undefined,
  change: (plan: InPlacePlan, adapter: LayoutAdapter) => string,
): Proposal<Edited> {
  const plan = planToEdit(context.catalog, id);
  const adapter = ADAPTERS[plan.layout];
  const summary = change(plan, adapter);
  return { summary, details: adapter.afterEdit?.(context, plan), result: { id: plan.id, file: plan.file } };
}

const editOpen: typeof edit = (context, id, change) =>
  edit(context, id, (plan, adapter) => {
    assertUnfinished(plan);
    return change(plan, adapter);
  });

const phaseReference = (): Input<string> => line(t('The phase: its place in the file, counted from 1, or its name'));
const boxNumber = (): Input<number> => count(t('The box: its place in the file, counted from 1'), 1);
/** An agent may change the file at any time, and a place then means something else. */
const expected = (): v.OptionalSchema<Input<string>, undefined> =>
  v.optional(v.pipe(v.string(), v.description(t('Refuse unless it still has this text'))));

function assertStill(found: string, was: string | undefined): void {
  if (was !== undefined && was !== found) throw new Refusal(t('The plan has changed: "{0}" is no longer there.', was));
}

function findPhase(plan: InPlacePlan, reference: string, was?: string): Phase {
  const wanted = reference.toLowerCase();
  const matches = plan.phases.filter((phase) =>
    /^\d+$/.test(reference)
      ? phase.position === Number(reference)
      : [phase.label, phase.title, phaseName(phase)].some((name) => name.toLowerCase() === wanted),
  );
  const phase = onlyOne(
    matches,
    reference,
    ({ position }) => String(position),
    t('{0} has no phase "{1}".', plan.id, reference),
  );
  assertStill(phaseName(phase), was);
  return phase;
}

/** A `state.json` may have its phases in another order than the Markdown, or have more of them. */
function placeInFile({ file }: InPlacePlan, text: string, phase: Phase): number {
  const found = parseOutline(text).phases.find(({ line: at }) => at === phase.line);
  if (!found) throw new Refusal(t('{0} has no phase "{1}".', file, phaseName(phase)));
  return found.position;
}

function findBox(plan: InPlacePlan, position: number, was?: string): Checkbox {
  const box = plan.checkboxes[position - 1];
  if (!box) throw new Refusal(t('{0} has no box {1}.', plan.id, position));
  assertStill(box.text, was);
  return box;
}

/** Without a project, the root's own folder. */
export function workspaceOf(catalog: Catalog, project: string | undefined): string {
  return project === undefined ? catalog.root : catalog.findProject(project).dir;
}

export const createInPlace = defineOperation({
  chat: true,
  describe: () => t('Create a plan in the files of another layout'),
  input: () =>
    v.object({
      title: line(t("The plan's title")),
      layout: v.optional(
        v.pipe(
          v.string(),
          v.transform((name) => SHORT_NAMES[name.toLowerCase()] ?? name),
          v.picklist(LAYOUTS, t('It must be one of: {0}.', LAYOUTS.join(', '))),
          v.description(t('pwf, sp or ctp; by default, that of the named plans already here, else pwf')),
        ),
      ),
      goal: v.optional(text(t('What is to be achieved')), ''),
      phases: list(t('A phase; repeat it for each')),
      name: v.optional(line(t("Its folder's name, or task_plan.md for a plan at the top"))),
      project: v.optional(projectReference()),
    }),
  async propose(context, { layout: chosen, project, ...draft }): Promise<Proposal<Edited & { layout: Layout }>> {
    const { catalog } = context;
    const workspace = workspaceOf(catalog, project);
    const usesStates = planEntriesOf(catalog).some(
      (entry) => entry.workspace === workspace && entry.layout === 'context-task-planning',
    );
    const layout = chosen ?? (usesStates ? 'context-task-planning' : 'planning-with-files');
    const { notes, ...found } = await ADAPTERS[layout].create(context, workspace, draft);
    const { id, file } = planEntry(catalog, found);
    return { summary: t('Create the {0} plan {1}', layout, id), details: notes, result: { id, file, layout } };
  },
});

export const setPhase = defineOperation({
  chat: true,
  describe: () => t("Set a phase's status"),
  input: () =>
    v.object({
      phase: phaseReference(),
      status: choice(t('The new status'), PHASE_STATUSES),
      was: expected(),
      id: planReference(),
    }),
  propose: (context, { id, phase: reference, status, was }) =>
    editOpen(context, id, (plan, adapter) => {
      const phase = findPhase(plan, reference, was);
      adapter.setPhaseStatus(context, plan, phase, status);
      return t('Mark {0} as {1}', phaseName(phase), phaseStatusLabel(status));
    }),
});

export const tickBox = defineOperation({
  chat: true,
  describe: () => t('Tick a box, or clear it'),
  input: () => v.object({ box: boxNumber(), clear: flag(t('Clear it instead')), was: expected(), id: planReference() }),
  propose: (context, { id, box: position, clear, was }) =>
    editOpen(context, id, (plan) => {
      const box = findBox(plan, position, was);
      editPlanFile(context, plan, (before) => setBox(before, position, !clear));
      return clear ? t('Clear "{0}"', box.text) : t('Tick "{0}"', box.text);
    }),
});

export const addToPlan = defineOperation({
  chat: true,
  describe: () => t('Add a phase, or a box to a phase'),
  input: () =>
    v.object({
      text: line(t('What to write')),
      phase: v.optional(line(t('Add a box to this phase, instead of a phase'))),
      was: expected(),
      id: planReference(),
    }),
  propose: (context, { id, text: added, phase: reference, was }) =>
    editOpen(context, id, (plan, adapter) => {
      const phase = reference === undefined ? undefined : findPhase(plan, reference, was);
      if (phase) editPlanFile(context, plan, (before) => addBox(before, placeInFile(plan, before, phase), added));
      else adapter.addPhase(context, plan, added);
      return t('Add "{0}" to {1}', added, phase ? phaseName(phase) : plan.id);
    }),
});

export const moveInPlan = defineOperation({
  chat: true,
  describe: () => t('Move a phase or a box to another place'),
  input: () =>
    v.object({
      phase: v.optional(phaseReference()),
      box: v.optional(boxNumber()),
      to: count(t('Its new place, counted from 1'), 1),
      was: expected(),
      id: planReference(),
    }),
  propose: (context, { id, phase: reference, box: position, to, was }) =>
    editOpen(context, id, (plan, adapter) => {
      if (reference !== undefined && position === undefined) {
        const phase = findPhase(plan, reference, was);
        adapter.movePhase(context, plan, phase, findPhase(plan, String(to)).position);
        return t('Move "{0}" to place {1}', phaseName(phase), to);
      }
      if (position === undefined || reference !== undefined) throw new Refusal(t('Give either --phase or --box.'));
      const box = findBox(plan, position, was);
      editPlanFile(context, plan, (before) => moveBox(before, position, findBox(plan, to).position));
      return t('Move "{0}" to place {1}', box.text, to);
    }),
});

export const setNextStep = defineOperation({
  chat: true,
  describe: () => t("Set a plan's next step"),
  input: () => v.object({ text: line(t('What to write')), id: planReference() }),
  propose: (context, { id, text: step }) =>
    editOpen(context, id, (plan, adapter) => {
      adapter.setNextStep(context, plan, step);
      return t('Set the next step of {0}', plan.id);
    }),
});

export const note = (): v.OptionalSchema<Input<string>, ''> =>
  v.optional(text(t('Where it stands, or what came of it')), '');

export const pauseInPlace = defineOperation({
  chat: true,
  describe: () => t('Pause a plan; a dashboard is stashed'),
  input: () => v.object({ id: planReference(), note: note() }),
  propose: (context, input) =>
    editOpen(context, input.id, (plan, adapter) => {
      if (plan.status !== 'paused') adapter.pause(context, plan, input.note);
      return t('Pause {0}', plan.id);
    }),
});

const switching = (): Flags<keyof Switching> => ({
  steal: flag(t('Take over from its writer, who becomes an observer')),
  allow_dirty: flag(t('Switch even with uncommitted work')),
});

export const resumeInPlace = defineOperation({
  chat: { except: ['steal', 'allow_dirty'] },
  describe: () => t('Resume a paused or finished plan, and make it the active one'),
  input: () => v.object({ id: planReference(), ...switching() }),
  async propose(context, { id, ...how }) {
    const plan = planToEdit(context.catalog, id);
    await ADAPTERS[plan.layout].resume(context, plan, how);
    return edit(context, id, () => t('Resume {0}', plan.id));
  },
});

export const finishInPlace = defineOperation({
  chat: { except: ['force'] },
  describe: () => t('Finish a complete plan; a dashboard is archived'),
  input: () => v.object({ id: planReference(), note: note(), force: flag(t('Even if it is not complete')) }),
  propose: (context, { id, note: summary, force }) =>
    edit(context, id, (plan, adapter) => {
      if (!isFinished(plan)) {
        if (!force) assertNoneLeft(plan, adapter.unfinished(context.catalog, plan));
        adapter.finish(context, plan, summary, force);
      }
      return t('Finish {0}', plan.id);
    }),
});

export const archiveInPlace = defineOperation({
  chat: { except: ['force'] },
  describe: () => t('Archive a plan, with a summary'),
  input: () =>
    v.object({
      id: planReference(),
      note: note(),
      name: v.optional(line(t("The entry's name; by default, the plan's title"))),
      decisions: v.optional(text(t('The decisions that mattered'))),
      lessons: v.optional(text(t('What was learned'))),
      files: v.optional(text(t('The files and branches that matter'))),
      force: flag(t('Even if it is not complete')),
    }),
  propose: (context, { id, force, ...cover }) =>
    edit(context, id, (plan, adapter) => {
      if (!adapter.archive) throw notInLayout(plan);
      adapter.archive(context, plan, cover, force);
      return t('Archive {0}', plan.id);
    }),
});

export const activateInPlace = defineOperation({
  chat: { except: ['steal', 'allow_dirty'] },
  describe: () => t('Make a plan the active one, for every session that names no other'),
  input: () => v.object({ id: line(t('The plan: its id, title or path')), ...switching() }),
  async propose(context, { id, ...how }): Promise<Proposal<Edited>> {
    const plan = (how.steal ? planInFocus : planToEdit)(context.catalog, id);
    if (!isLive(plan)) throw new Refusal(t('{0} is {1}. Resume it first.', plan.id, planStatusLabel(plan.status)));
    await ADAPTERS[plan.layout].activate(context, plan, how);
    const details = ADAPTERS[plan.layout].afterSwitch?.(context, plan);
    return { summary: t('Make {0} the active plan', plan.id), details, result: { id: plan.id, file: plan.file } };
  },
});
