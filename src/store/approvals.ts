import * as v from 'valibot';
import { formatRecord, formatVersion } from '../formats/json-file';
import { signedText } from '../formats/plan-file';
import { CHECKERS, type Approval } from '../model/approval';
import type { Task } from '../model/task';
import type { ChangeSet } from './change-set';
import { sha256 } from './disk';
import { jsonIn, type Files } from './files';
import { homeFile, recordNameOf } from './home';

export const APPROVALS_DIR = 'approvals';

const approvalSchema = v.object({
  version: formatVersion(),
  taskId: v.string(),
  digest: v.string(),
  text: v.string(),
  at: v.string(),
  allowed: v.array(v.string()),
  closedRepos: v.optional(v.array(v.string()), []),
  hasLapsed: v.optional(v.boolean(), false),
  taskIterationCap: v.number(),
  iterations: v.number(),
  passes: v.record(v.string(), v.object({ by: v.picklist(CHECKERS), at: v.string(), evidence: v.string() })),
});

export function digestOf(planText: string): string {
  return sha256(signedText(planText));
}

const approvalNameOf = (task: Pick<Task, 'dir'>): string => `${recordNameOf(task.dir)}.json`;

export function approvalFile(task: Pick<Task, 'dir'>): string {
  return homeFile(APPROVALS_DIR, approvalNameOf(task));
}

/** A later task that gets the same folder does not inherit the approval. */
export function readApproval(files: Files, task: Task): Approval | undefined {
  const names = files.recordsIn(APPROVALS_DIR);
  if (names.size === 0 || !names.has(approvalNameOf(task))) return undefined;
  const file = approvalFile(task);
  const approval = files.parsed(file, (text) => (text === undefined ? undefined : jsonIn(file, text, approvalSchema)));
  return approval?.taskId === task.id ? approval : undefined;
}

export function writeApproval(changes: ChangeSet, task: Task, approval: Approval): void {
  // `dir` is only for a person who looks into the folder.
  changes.write(approvalFile(task), formatRecord({ dir: task.dir, ...approval }));
}
