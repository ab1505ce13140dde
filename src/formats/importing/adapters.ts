import { backlog } from './backlog';
import { chatNvim } from './chat-nvim';
import { anyChecklist, claudePlanMode, kiro, openSpec, ralphex, specKit } from './markdown-plans';
import { contextTaskPlanning, planningWithFiles, superpowerPlanning } from './planning-folders';
import type { Adapter } from './source';
import { taskMaster } from './task-master';

/** The first that knows the file reads it. */
export const ADAPTERS: Adapter[] = [
  contextTaskPlanning,
  planningWithFiles,
  superpowerPlanning,
  openSpec,
  specKit,
  kiro,
  backlog,
  ralphex,
  claudePlanMode,
  taskMaster,
  chatNvim,
  anyChecklist,
];

/** What to look for in a folder, in order. */
export const ENTRIES = [
  'task_plan.md',
  'state.json',
  'tasks.md',
  'proposal.md',
  'progress.md',
  'plan.md',
  'tasks.json',
  'tasks/tasks.json',
  'tasks',
  'plans.json',
];
