import { t } from '@vscode/l10n';
import type * as v from 'valibot';
import * as vscode from 'vscode';
import { completionLabel, phaseStatusLabel, type Layout } from '../../model/layouts';
import { PHASE_STATUSES, type PhaseStatus } from '../../model/outline';
import { Refusal } from '../../model/problem';
import { aFew } from '../../model/text';
import { PHASE_LOOKS } from '../../operations/layouts/looks';
import { checkInPlace } from '../../operations/layouts/plans';
import * as steering from '../../operations/layouts/steering';
import { ask, type InputSchema, type Operation } from '../../operations/operation';
import { Catalog } from '../../store/catalog';
import { realPath } from '../../store/disk';
import { act, actOrForce, assertConfirmed, previewOf } from '../commands/act';
import { askFor, askForMany } from '../commands/questions';
import type { Commands } from '../commands/register';
import { answered, pick, rootOf, type Target } from '../commands/targets';
import { notify } from '../notify';
import type { Drop } from '../tree/drag-and-drop';
import { openFile } from '../uris';
import { localFolders, type Workspace } from '../workspace';
import { beforeOwnEdit } from './attesting';
import { pwfCommands } from './pwf-commands';
import { spCommands } from './sp-commands';
import { stateCommands } from './state-commands';
import { phaseOf, planOf, type TargetPlan } from './targets';

async function edit<Schema extends InputSchema>(
  operation: Operation<Schema>,
  { root, plan }: TargetPlan,
  input: v.InferInput<Schema>,
): Promise<void> {
  const afterwards = beforeOwnEdit(root, plan);
  await act(operation, root, { ...input, id: plan.id });
  afterwards();
}

/** Where all that is in the way is uncommitted work, the user decides. */
async function switchTo(operation: Operation, { root, plan }: TargetPlan, steal = false): Promise<void> {
  const input = { id: plan.id, steal };
  const dirty = { ...input, allow_dirty: true };
  const { details = [] } = await act(operation, root, input).catch(async (error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    await previewOf(operation, root, dirty);
    await assertConfirmed(error.message, '', t('Switch Anyway'));
    return act(operation, root, dirty);
  });
  for (const detail of details) notify('info', detail);
}

export function planningCommands(workspace: Workspace): Commands {
  const editable = (target: Target): Promise<TargetPlan> => planOf(workspace, target, 'edit');

  const marking = (fixed?: PhaseStatus) => async (target: Target) => {
    const found = await editable(target);
    const phase = await phaseOf(target, found.plan);
    await edit(steering.setPhase, found, { ...phase, status: fixed ?? (await pickStatus(phase.was)) });
  };

  async function move(target: Target, to: (from: number, found: TargetPlan) => number | undefined): Promise<void> {
    const { part } = target;
    const found = await editable(target);
    const place = part && to(part.position, found);
    if (!part || place === undefined || place === part.position) return;
    const moved = part.kind === 'box' ? { box: part.position } : { phase: String(part.position) };
    await edit(steering.moveInPlan, found, { ...moved, was: part.was, to: place });
  }

  /** A box changes places with the next at its own depth, and takes what is nested in it along. */
  const shifting = (by: 1 | -1) => (target: Target) =>
    move(target, (from, { plan }) => {
      const depth = plan.checkboxes[from - 1]?.depth;
      const beside = plan.phases.find(({ boxes }) => boxes.some(({ position }) => position === from))?.boxes;
      const peers =
        target.part?.kind === 'box' ? (beside ?? plan.checkboxes).filter((box) => box.depth === depth) : plan.phases;
      return peers[peers.findIndex(({ position }) => position === from) + by]?.position;
    });

  return {
    createInPlace: (target) => create(workspace, target),
    ...pwfCommands(workspace),
    ...spCommands(workspace),
    ...stateCommands(workspace),

    activatePlan: async (target) => switchTo(steering.activateInPlace, await planOf(workspace, target, 'activate')),
    takeOverPlan: async (target) =>
      switchTo(steering.activateInPlace, await planOf(workspace, target, 'other-writer'), true),
    pausePlan: async (target) => edit(steering.pauseInPlace, await planOf(workspace, target, 'pause'), {}),
    resumePlan: async (target) => switchTo(steering.resumeInPlace, await planOf(workspace, target, 'resume')),

    async finishPlan(target) {
      const { root, plan } = await planOf(workspace, target, 'finish');
      await actOrForce(steering.finishInPlace, root, { id: plan.id }, t('Finish Anyway'));
    },

    async archivePlan(target) {
      const { root, plan } = await planOf(workspace, target, 'archive');
      const about = (key: string): Promise<string> =>
        askFor(steering.archiveInPlace, key, t('Archive {0}', plan.title));
      const cover =
        plan.layout === 'superpower-planning' ? { note: await about('note'), lessons: await about('lessons') } : {};
      await actOrForce(steering.archiveInPlace, root, { id: plan.id, ...cover }, t('Archive Anyway'));
    },

    async checkPlan(target) {
      const { root, plan } = await planOf(workspace, target, 'row');
      const { complete, completion, unfinished, open_boxes } = ask(checkInPlace, new Catalog(root), { id: plan.id });
      const left = open_boxes > 0 ? ` ${t('Open boxes')}: ${open_boxes}` : '';
      if (complete)
        notify(
          'info',
          t('{0} is complete, as its agent reports: {1}.', plan.title, completionLabel(completion)) + left,
        );
      else notify('warning', t('{0} is not complete: {1}', plan.title, aFew(unfinished, 5, '; ')));
    },

    async setNextStep(target) {
      const found = await editable(target);
      const text = await askFor(steering.setNextStep, 'text', t('Next step'), found.plan.nextStep);
      await edit(steering.setNextStep, found, { text });
    },

    async addPhase(target) {
      const found = await editable(target);
      await edit(steering.addToPlan, found, { text: await askFor(steering.addToPlan, 'text', t('New phase')) });
    },

    async addBox(target) {
      const found = await editable(target);
      const phase = await phaseOf(target, found.plan);
      await edit(steering.addToPlan, found, { ...phase, text: await askFor(steering.addToPlan, 'text', phase.was) });
    },

    setPhaseStatus: marking(),
    startPhase: marking('in_progress'),
    completePhase: marking('complete'),

    async setBox(target) {
      const { part, no } = target;
      if (part) await edit(steering.tickBox, await editable(target), { box: part.position, was: part.was, clear: no });
    },

    movePartUp: shifting(-1),
    movePartDown: shifting(1),

    async dropPart(onto) {
      const [dragged] = (onto as Drop).dragged;
      if (dragged && dragged.root === onto.root && dragged.plan === onto.plan && dragged.part?.kind === onto.part?.kind)
        await move(dragged, () => onto.part?.position);
    },
  };
}

async function pickStatus(placeHolder: string): Promise<PhaseStatus> {
  const items = PHASE_STATUSES.map((status) => ({
    status,
    label: `$(${PHASE_LOOKS[status].icon}) ${phaseStatusLabel(status)}`,
  }));
  return answered(await vscode.window.showQuickPick(items, { placeHolder })).status;
}

/** It needs no root: the open folder becomes one. */
async function create(workspace: Workspace, target: Target): Promise<void> {
  const [folder] = localFolders();
  const isRootless = workspace.roots.every(({ found }) => found.source === 'config');
  const root = isRootless && folder !== undefined ? realPath(folder) : (await rootOf(workspace, target)).dir;
  const layout = await pick<Layout>(t('Which layout?'), [
    {
      value: 'planning-with-files',
      label: 'planning-with-files',
      detail: t('Phases and boxes in a task_plan.md, in a folder for each plan'),
    },
    {
      value: 'superpower-planning',
      label: 'superpower-planning',
      detail: t('One project at a time, with a dashboard in progress.md'),
    },
    {
      value: 'context-task-planning',
      label: 'context-task-planning',
      detail: t('A state.json for each task, with one writer and its observers'),
    },
  ]);
  const { createInPlace } = steering;
  const title = await askFor(createInPlace, 'title', layout);
  const phases = layout === 'context-task-planning' ? [] : await askForMany(createInPlace, 'phases', t('Phase'));
  const { result } = await act(createInPlace, root, { title, layout, phases, project: target.project });
  await openFile(result.file);
}
