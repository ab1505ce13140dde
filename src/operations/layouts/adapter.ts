/** What each layout supplies in order to be steered. What only one layout can do is an ordinary operation of its own. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import type { PlanDraft } from '../../formats/layouts/pwf-files';
import { addPhase, movePhase, setNextStep, setPhaseStatus } from '../../formats/outline/edits';
import { isNamed, phaseName, phaseStatusLabel, type InPlacePlan } from '../../model/layouts';
import type { Phase, PhaseStatus } from '../../model/outline';
import { PLANNING_DIR } from '../../model/paths';
import { firstError, Refusal, UnusableFile } from '../../model/problem';
import { aFew } from '../../model/text';
import type { BindMode } from '../../store/bindings';
import type { Catalog } from '../../store/catalog';
import { exists } from '../../store/disk';
import { RESERVED_NAMES, type FoundPlan } from '../../store/layouts/discovery';
import { contendersIn, pointersIn, READERS } from '../../store/layouts/plans';
import type { Delegate } from '../../store/memory';
import { editMemory } from '../memory-edits';
import type { Context } from '../operation';
import type { RepoTask } from '../repos/holders';

export const MAX_SLUG_LENGTH = 40;

/** What the user says of a plan that is put away. Any of it may be empty. */
export interface Cover {
  name?: string;
  /** Where the work stopped, or what came of it. */
  note: string;
  decisions?: string;
  lessons?: string;
  files?: string;
}

/** What making a plan the active one may override, in a layout that has writers. */
export interface Switching {
  steal: boolean;
  allow_dirty: boolean;
}

type CreatedPlan = FoundPlan & { notes?: string[] };

/** Each member that takes a `Context` only collects changes, and throws a `Refusal` for what the layout does not allow. */
export interface LayoutAdapter {
  /** Without `name`, the layout names it after its title. */
  create(context: Context, workspace: string, draft: PlanDraft & { name?: string }): CreatedPlan | Promise<CreatedPlan>;
  setPhaseStatus(context: Context, plan: InPlacePlan, phase: Phase, status: PhaseStatus): void;
  addPhase(context: Context, plan: InPlacePlan, title: string): void;
  /** `to` is a position, counted from 1. */
  movePhase(context: Context, plan: InPlacePlan, phase: Phase, to: number): void;
  setNextStep(context: Context, plan: InPlacePlan, text: string): void;
  /** `note` is the user's reason or summary, and may be empty. */
  pause(context: Context, plan: InPlacePlan, note: string): void;
  resume(context: Context, plan: InPlacePlan, how: Switching): void | Promise<void>;
  /** Called when nothing is unfinished, or with `force`. */
  finish(context: Context, plan: InPlacePlan, note: string, force: boolean): void;
  activate(context: Context, plan: InPlacePlan, how: Switching): void | Promise<void>;
  /** Called after `activate`. It gives what the user should be told. */
  afterSwitch?(context: Context, plan: InPlacePlan): string[];
  /** For a layout that has an archive. */
  archive?(context: Context, plan: InPlacePlan, cover: Cover, force: boolean): void;
  /** Why it is not complete, a sentence for each reason. Empty when it is. */
  unfinished(catalog: Catalog, plan: InPlacePlan): string[];
  /** Called after any of the above but `create`, and after a box is edited. It gives what the user should be told. */
  afterEdit?(context: Context, plan: InPlacePlan): string[];
  /** Called after a delegate lane is opened, changes status or is promoted. */
  afterDelegateChange?(context: Context, plan: InPlacePlan, lane: Pick<Delegate, 'id' | 'status'>): void;
  /** For a layout whose plans have a scope of repositories. */
  repoTask?(catalog: Catalog, plan: InPlacePlan): RepoTask;
  /** For a layout that keeps writers and observers in its own files. Hooks call these, so they write at once. */
  bindings?: {
    /** False, with nothing changed, if the plan has another writer and `mode` is `write`. */
    bind(catalog: Catalog, plan: InPlacePlan, key: string, mode: BindMode): boolean;
    release(catalog: Catalog, plan: InPlacePlan, key: string): void;
  };
}

export function assertReadable({ problems }: InPlacePlan): void {
  const broken = firstError(problems);
  if (broken) throw new UnusableFile(broken);
}

export function editPlanFile(context: Context, plan: InPlacePlan, edit: (before: string) => string): void {
  assertReadable(plan);
  editMemory(context, plan.file, edit);
}

/** For a layout whose Markdown is the truth. */
export const outlineEdits: Pick<LayoutAdapter, 'setPhaseStatus' | 'addPhase' | 'movePhase' | 'setNextStep'> = {
  setPhaseStatus: (context, plan, { position }, status) =>
    editPlanFile(context, plan, (text) => setPhaseStatus(text, position, status)),
  addPhase: (context, plan, title) => editPlanFile(context, plan, (text) => addPhase(text, title)),
  movePhase: (context, plan, { position }, to) => editPlanFile(context, plan, (text) => movePhase(text, position, to)),
  setNextStep: (context, plan, step) => editPlanFile(context, plan, (text) => setNextStep(text, step)),
};

export function unfinishedPhases({ phases }: InPlacePlan): string[] {
  if (phases.length === 0) return [t('No phases found')];
  return phases
    .filter(({ status }) => status !== 'complete')
    .map((phase) => `${phaseName(phase)} (${phaseStatusLabel(phase.status)})`);
}

/** One plan is active in a workspace, so the pointers of other layouts give way. */
export function pointAt(context: Context, plan: FoundPlan): void {
  const { pointerFile } = READERS[plan.layout];
  const file = pointerFile && isNamed(plan) && join(plan.workspace, PLANNING_DIR, pointerFile);
  for (const other of pointersIn(context.catalog, plan.workspace))
    if (other.file !== file) context.changes.write(other.file, null);
  if (file) editMemory(context, file, () => `${plan.name}\n`);
}

/** A plan that no pointer can name is active only while it has no rival. */
export function activateByPointer(context: Context, plan: InPlacePlan): void {
  const rivals = contendersIn(context.catalog, plan.workspace).filter(({ id }) => id !== plan.id);
  if (!isNamed(plan) && rivals.length > 0)
    throw new Refusal(
      t(
        'Only a plan in a folder of its own can be set as active. Name {0} in each command, or pause these: {1}.',
        plan.id,
        aFew(rivals.map(({ id }) => id)),
      ),
    );
  pointAt(context, plan);
}

export function stopPointingAt({ catalog, changes }: Context, plan: InPlacePlan): void {
  for (const { file, name } of pointersIn(catalog, plan.workspace)) if (name === plan.name) changes.write(file, null);
}

export function assertNoneLeft({ id }: InPlacePlan, unfinished: string[]): void {
  if (unfinished.length > 0) throw new Refusal(t('{0} is not complete: {1}', id, aFew(unfinished, 5, '; ')), 'force');
}

export function notInLayout({ layout }: Pick<InPlacePlan, 'layout'>): Refusal {
  return new Refusal(t('A plan of {0} cannot do this.', layout));
}

/** Empty where the title has no Latin letter or digit. */
export function asciiSlug(title: string): string {
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, MAX_SLUG_LENGTH).replace(/-$/, '');
}

/** `stem`, or the first of `stem-2`, `stem-3` and so on that is not in `dir`. */
export function freeFolder(dir: string, stem: string): string {
  let name = stem;
  for (let number = 2; exists(join(dir, name)); number++) name = `${stem}-${number}`;
  return name;
}

export function assertPlanName(name: string): void {
  if (!/^\w[\w.-]{0,99}$/.test(name) || RESERVED_NAMES.includes(name.toLowerCase()))
    throw new Refusal(
      t(
        '"{0}" cannot name a plan. Use letters, digits, dots and hyphens, and none of: {1}.',
        name,
        RESERVED_NAMES.join(', '),
      ),
    );
}
