/** What a chat is offered: one tool for each noun. What it is allowed is decided by the operations. */
import { nextStep, pauseTask, resumeByHand } from '../operations/by-hand';
import { commentOnPlan, lookBack } from '../operations/comments';
import { catchUp } from '../operations/context';
import { doctor } from '../operations/doctor';
import { heldTasks, refusalFor } from '../operations/holds';
import { lintPlans } from '../operations/lint';
import { addError, addFinding, addProgress } from '../operations/memory';
import { removePanel, savePanel, writeDocmap } from '../operations/panels/operations';
import { createPlan, planTask } from '../operations/plan-creation';
import { listPlans, readPlan } from '../operations/plans';
import {
  archiveProject,
  createProject,
  deleteProject,
  listProjects,
  readProject,
  updateProject,
} from '../operations/projects';
import { listQueue } from '../operations/queue';
import { readRole, stopRuns, switchRole } from '../operations/run-control';
import { search } from '../operations/search';
import { leaveNote } from '../operations/steering';
import { addStep, cancelStep, deleteStep, editStep, orderSteps } from '../operations/steps';
import { editDependencies } from '../operations/task-dependencies';
import { moveTask, reorderTask } from '../operations/task-placement';
import { blockTask, cancelTask, completeTask, reopenTask, startTask } from '../operations/task-status';
import { readTask } from '../operations/task-view';
import { createTask, deleteTask, listTasks, updateTask } from '../operations/tasks';
import { listTrashed, restoreTrashed, showTrashed } from '../operations/trash';
import { diffText, listChanges, readChanges } from '../review/change-review';
import { Catalog } from '../store/catalog';
import { hasPlanningFiles } from '../store/layouts/discovery';
import { isPlanningOnly } from '../store/roots';
import { asJson, only, plain, reads, writes, type Action } from './action';
import { showsPanel } from './panels';
import { briefPlanningTool, wholePlanningTool } from './planning';
import { finishes, runs, transcribes, verifies } from './running';

export type Tool = Record<string, Action>;

/** A root pays only for the tools that it has a use for. */
export function toolsFor(root: string, language: string): Record<string, Tool> {
  const tools = toolsIn(language);
  if (isPlanningOnly(root)) return { panel: tools.panel ?? {}, planning: wholePlanningTool() };
  return hasPlanningFiles(new Catalog(root)) ? { ...tools, planning: briefPlanningTool() } : tools;
}

export function toolsIn(language: string): Record<string, Tool> {
  return {
    panel: {
      show: showsPanel(),
      search: reads(search),
      doctor: reads(doctor),
      save: plain(writes(savePanel)),
      remove: plain(writes(removePanel)),
      docmap: writes(writeDocmap),
    },
    project: {
      list: plain(reads(listProjects, only('name', 'status', 'priority', 'goal', 'tasks', 'completed_tasks'))),
      read: plain(reads(readProject)),
      create: writes(createProject),
      update: plain(writes(updateProject)),
      archive: writes(archiveProject),
      delete: writes(deleteProject),
    },
    task: {
      list: plain(reads(listTasks, only('id', 'project', 'status', 'priority', 'title'))),
      read: plain(reads(readTask)),
      catch_up: reads(catchUp, ({ text }) => text),
      finding: writes(addFinding),
      progress: writes(addProgress),
      error: plain(writes(addError)),
      create: plain(writes(createTask)),
      update: plain(writes(updateTask)),
      start: writes(startTask),
      pause: plain(writes(pauseTask)),
      resume: writes(resumeByHand),
      complete: writes(completeTask),
      block: plain(writes(blockTask)),
      cancel: plain(writes(cancelTask)),
      reopen: plain(writes(reopenTask)),
      delete: writes(deleteTask),
      deps: writes(editDependencies),
      reorder: writes(reorderTask),
      move: writes(moveTask),
    },
    plan: {
      list: reads(listPlans, only('id', 'project', 'headline', 'progress', 'title')),
      read: plain(reads(readPlan)),
      lint: reads(lintPlans),
      draft: writes(planTask),
      create: writes(createPlan),
      retro: writes(lookBack),
    },
    step: {
      add: plain(writes(addStep)),
      edit: plain(writes(editStep)),
      cancel: writes(cancelStep),
      delete: plain(writes(deleteStep)),
      reorder: writes(orderSteps),
      note: writes(commentOnPlan),
      next: writes(nextStep),
      done: finishes(),
      verify: verifies(),
    },
    run: {
      role: plain(reads(readRole)),
      switch_role: writes(switchRole),
      queue: reads(listQueue, (queue, catalog) =>
        [
          only<(typeof queue)[number]>('id', 'project', 'priority', 'approved', 'title')(queue),
          ...(queue.length > 0 ? [] : heldTasks(catalog).map(({ task, holds }) => refusalFor(task, holds).message)),
        ].join('\n'),
      ),
      start: runs(language, false),
      resume: runs(language, true),
      stop: writes(stopRuns),
      note: writes(leaveNote),
      transcript: transcribes(),
      to_review: reads(listChanges, only('id', 'project', 'headline', 'title')),
      changes: reads(
        readChanges,
        ({ files, ...review }) => `${asJson(review)}\n${diffText(files.filter(({ reverted }) => !reverted))}`,
      ),
    },
    trash: { list: plain(reads(listTrashed)), show: plain(reads(showTrashed)), restore: plain(writes(restoreTrashed)) },
  };
}
