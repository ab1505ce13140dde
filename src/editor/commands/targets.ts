/** Works out what a command is about: its argument, else the open file, else the user's pick. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { isWithin } from '../../model/paths';
import { mapInSteps } from '../../model/pausing';
import type { PlanItem } from '../../model/plan';
import { Refusal } from '../../model/problem';
import type { Project } from '../../model/project';
import { byQueueOrder } from '../../model/readiness';
import { isOpen, statusLabel, type Task, type TaskStatus } from '../../model/task';
import type { PanelRequest } from '../../operations/panels/panel';
import { assertSetUp } from '../../store/roots';
import { inSlices } from '../../store/slices';
import { pathOf } from '../buffers';
import { withoutIcons } from '../plain-text';
import type { RootView } from '../root-view';
import type { Workspace } from '../workspace';

export interface Target {
  root?: string;
  project?: string;
  /** The task's folder. */
  task?: string;
  item?: Pick<PlanItem, 'kind' | 'number'>;
  /** A delegate, and the `id` by which operations find its task. */
  lane?: { id: string; name: string };
  status?: TaskStatus;
  /** The id of a plan of another layout. */
  plan?: string;
  /** What to import. */
  file?: string;
  /** A phase or box of that plan, with the text that it had when it was shown. */
  part?: { kind: 'phase' | 'box'; position: number; was: string };
  /** Of a saved panel, a setting or something in the trash. */
  name?: string;
  request?: PanelRequest;
  /** A run's question as it was shown, and whether the reply is no. */
  asked?: string;
  no?: boolean;
}

/** The user dismissed a question, which ends the command quietly. */
export class Dismissed extends Error {}

export function answered<Answer>(answer: Answer | undefined): Answer {
  if (answer === undefined) throw new Dismissed();
  return answer;
}

export interface Choice<Value> {
  value: Value;
  label: string;
  description?: string;
  detail?: string;
}

export async function pick<Value>(placeHolder: string, choices: Choice<Value>[]): Promise<Value> {
  const items = await inSlices(
    mapInSteps(choices, ({ value, label, description, detail }) => ({
      value,
      label: withoutIcons(label),
      description: description && withoutIcons(description),
      detail: detail && withoutIcons(detail),
    })),
  );
  return answered(await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true })).value;
}

export function pickUnlessAlone<Value>(
  placeHolder: string,
  choices: Choice<Value>[],
  whenNone: string,
): Value | Promise<Value> {
  const [first, second] = choices;
  if (!first) throw new Refusal(whenNone);
  return second ? pick(placeHolder, choices) : first.value;
}

export async function rootOf(workspace: Workspace, target: Target): Promise<RootView> {
  await workspace.settled();
  const given = target.root === undefined ? undefined : workspace.rootAt(target.root);
  const choices = workspace.roots.map((root) => ({ value: root, label: root.name, description: root.dir }));
  return given ?? pickUnlessAlone(t('Which root?'), choices, workspace.failure ?? t('This folder is not set up yet.'));
}

export async function projectOf(workspace: Workspace, target: Target): Promise<{ root: RootView; project: Project }> {
  const root = await rootOf(workspace, target);
  if (target.project !== undefined) return { root, project: root.catalog.findProject(target.project) };
  assertSetUp(root.dir);
  const choices = root.catalog.projects
    .filter((project) => project.status !== 'unregistered')
    .map((project) => ({ value: project, label: project.name, description: project.goal }));
  return { root, project: await pickUnlessAlone(t('Which project?'), choices, t('There is no project yet.')) };
}

export interface FoundTask {
  root: RootView;
  task: Task;
}

/** From the palette, the task of the open file comes first in the list, but nothing is assumed. */
export async function taskOf(
  workspace: Workspace,
  target: Target,
  fits: (task: Task, root: RootView) => boolean = () => true,
): Promise<FoundTask> {
  if (target.task !== undefined) {
    const root = await rootOf(workspace, target);
    return { root, task: root.catalog.findTask(target.task) };
  }
  const document = vscode.window.activeTextEditor?.document;
  const open = (document && pathOf(document)) ?? '';
  const isOpenHere = ({ task }: FoundTask): boolean => isWithin(task.dir, open);
  const found = workspace.roots
    .flatMap((root) => root.catalog.tasks.filter((task) => fits(task, root)).map((task) => ({ root, task })))
    .sort((a, b) => byQueueOrder(a.task, b.task));
  const choices = await inSlices(
    mapInSteps([...found.filter(isOpenHere), ...found.filter((one) => !isOpenHere(one))], (value) => ({
      value,
      label: value.task.title,
      description: `${value.task.id} · ${value.task.project} · ${statusLabel(value.task.status)}`,
    })),
  );
  if (choices.length === 0) throw new Refusal(t('There is no task that this applies to.'));
  return pick(t('Which task?'), choices);
}

/** The selected rows that a command fits, when the row that was clicked is one of several. */
export async function tasksOf(
  workspace: Workspace,
  target: Target,
  selection: Target[],
  fits: (task: Task) => boolean = () => true,
): Promise<FoundTask[]> {
  if (selection.length < 2) return [await taskOf(workspace, target, fits)];
  const rows = selection.filter((row) => row.task !== undefined && !row.item);
  return (await Promise.all(rows.map((row) => taskOf(workspace, row)))).filter(({ task }) => fits(task));
}

export function idListOf(found: FoundTask[]): string {
  return found.map(({ task }) => task.id).join(', ');
}

export function withPlan(task: Task, root: RootView): boolean {
  return isOpen(task) && root.catalog.planOf(task).standing !== 'missing';
}
