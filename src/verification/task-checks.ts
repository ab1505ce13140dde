/** The command checks that a tree must pass for a task to count as verified in it. */
import { t } from '@vscode/l10n';
import { parsePlan } from '../formats/plan-file';
import { itemName, passOf } from '../model/approval';
import { liveItems, type PlanItem } from '../model/plan';
import { commandsIn } from '../model/profile';
import type { Project } from '../model/project';
import type { Task } from '../model/task';
import type { SkippedCheck } from '../model/work';
import type { Catalog } from '../store/catalog';
import { readProfile } from '../store/profiles';

export interface TreeCheck {
  kind: 'setup' | 'build' | 'plan' | 'project';
  command: string;
  task: Task;
  project: Project;
  /** Set for a check of the plan. */
  item?: PlanItem;
}

interface CheckSelection {
  /** Also lists the profile's commands that failed before the task. */
  includesFailedBaseline?: boolean;
}

/** Returns the checks in the order in which they run. They come from the approved plan, never from its file. */
export function listTaskChecks(
  catalog: Catalog,
  task: Task,
  { includesFailedBaseline = false }: CheckSelection = {},
): TreeCheck[] {
  const project = catalog.projectOf(task);
  const { approval, standing, plan: current } = catalog.planOf(task);
  const plan = standing === 'approved' ? current : parsePlan(approval?.text ?? '').plan;
  const { baseline } = catalog.workOf(task);
  const profile = readProfile(catalog.files, project.dir);
  const select = (kind: TreeCheck['kind'], commands: (string | undefined)[]): TreeCheck[] =>
    commands.flatMap((command) =>
      command && (baseline?.[command] || (includesFailedBaseline && baseline?.[command] === false))
        ? [{ kind, command, task, project }]
        : [],
    );
  return [
    ...select('setup', [profile?.commands.setup]),
    ...select('build', [profile?.commands.build]),
    ...liveItems(plan).flatMap((item): TreeCheck[] =>
      item.command !== null && passOf(plan, item, approval)
        ? [{ kind: 'plan', command: item.command, task, project, item }]
        : [],
    ),
    ...select('project', commandsIn(profile)),
  ];
}

const KIND_ORDER: TreeCheck['kind'][] = ['setup', 'build', 'plan', 'project'];

/** Returns the checks of several tasks without the skipped ones. Project checks go last, since they may rewrite files. */
export function combineChecks(checks: TreeCheck[], skipped: SkippedCheck[]): TreeCheck[] {
  const keys = new Set(skipped.map(({ taskId, command }) => `${taskId} ${command}`));
  return checks
    .filter(({ kind, task, command }) => kind !== 'plan' || !keys.has(`${task.id} ${command}`))
    .sort((a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
}

export function listCombinedChecks(catalog: Catalog, tasks: Task[], selection?: CheckSelection): TreeCheck[] {
  return combineChecks(
    tasks.flatMap((task) => listTaskChecks(catalog, task, selection)),
    tasks.flatMap((task) => catalog.workOf(task).skippedChecks),
  );
}

/** Equal for checks that give one result on one tree. */
export function getCheckKey({ project, command, task, item }: Omit<TreeCheck, 'kind'>): string {
  return JSON.stringify([project.dir, command, ...(command.includes('PLAN_MANAGER_') ? [task.dir, item?.line] : [])]);
}

export function describeCheck({ task, item, command }: TreeCheck): string {
  return item ? t('{0} of {1} ({2})', itemName(item), task.id, command) : command;
}

/**
 * Whether a plan gives a reason for its check to fail on the task's result in a clean worktree: a later step may undo what
 * a step's check looks for, and a `run:` step may have made ignored files that the check needs.
 * The reason must hold for every item with that command.
 */
export function mayHoldOnlyLocally(catalog: Catalog, { task, command }: TreeCheck): boolean {
  const { plan } = catalog.planOf(task);
  const steps = plan.steps.filter((step) => !step.cancelled);
  return liveItems(plan)
    .filter((item) => item.command === command)
    .every((item) => steps.some((step) => step.run !== null || (item.kind === 'step' && step.number > item.number)));
}
