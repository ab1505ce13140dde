import { isAbsolute, resolve, sep } from 'node:path';

/** Whether `path` is `dir` or lies below it. Both are absolute and normalised. */
export function isWithin(dir: string, path: string): boolean {
  return path.startsWith(dir) && (path.length === dir.length || path[dir.length] === sep || dir.endsWith(sep));
}

/** The names that lead from `dir` down to `path`, which is within it. */
export function segmentsBelow(dir: string, path: string): string[] {
  return path.slice(dir.length).split(sep).filter(Boolean);
}

/** A path as short as it can be shown from `dir` without `..`. */
export function shownFrom(dir: string, path: string): string {
  return isWithin(dir, path) ? segmentsBelow(dir, path).join('/') || '.' : path;
}

/** `link/..` is one place to the kernel and another to a program that tidies the path first. A guard must allow both. */
export function readingsOf(dir: string, path: string): string[] {
  return [resolve(dir, path), isAbsolute(path) ? path : dir + sep + path];
}

export const TASK_FILE = '.task';
export const PROJECT_FILE = '.project';
export const PLAN_FILE = 'plan.md';
export const STATE_FILE = 'STATE.json';
export const TASKS_DIR = 'tasks';
export const PROJECTS_DIR = 'project';
export const CHECKPOINTS_DIR = 'checkpoints';
export const TASK_TRASH_DIR = '.trash';
export const OWN_DIR = '.plan-manager';
export const FINDINGS_FILE = 'findings.md';
export const PROGRESS_FILE = 'progress.md';
export const DESIGN_FILE = 'design.md';
export const DELEGATES_DIR = 'delegates';
export const ROLES_DIR = 'agents';
export const COMMENTS_FILE = 'comments.json';
export const RETROSPECTIVE_FILE = 'retrospective.md';
export const REPORT_FILE = 'OVERNIGHT-REPORT.md';
export const PLANNING_DIR = '.planning';
export const TASK_PLAN_FILE = 'task_plan.md';
