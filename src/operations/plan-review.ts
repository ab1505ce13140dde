import type { PlanComment } from '../formats/comments-file';
import { changedLines } from '../formats/diff';
import { withMarksOf } from '../formats/plan-file';
import { gapsIn } from '../model/approval';
import { isOpen, type Task } from '../model/task';
import { visible } from '../model/text';
import { digestOf } from '../store/approvals';
import type { Catalog } from '../store/catalog';
import { orProblem } from '../store/scan';
import { readComments } from '../store/task-papers';
import { checksOf, type CheckEvidence } from './check-evidence';
import { lintReportOf, type LintFinding } from './lint';
import { termsOf, type PlanTerms } from './plan-terms';
import { viewTask, type TaskView } from './task-view';

/** All that a person sees before approving. `digest` ties the approval to exactly this. */
export interface PlanReview {
  task: TaskView;
  file: string;
  text: string;
  digest: string;
  checks: CheckEvidence[];
  terms: PlanTerms;
  findings: LintFinding[];
  score: number;
  comments: PlanComment[];
  /** The lines that differ from the approved text. */
  changes: string[];
  canApprove: boolean;
}

export function reviewOf(catalog: Catalog, task: Task): PlanReview {
  const found = catalog.planOf(task);
  const { file, text, plan, approval, standing } = found;
  const { findings, score } = lintReportOf(catalog, task);
  const view = viewTask(catalog, task);
  return {
    task: view,
    file,
    text,
    digest: digestOf(text),
    checks: checksOf(catalog, task),
    terms: termsOf(catalog, task, plan, approval),
    findings,
    score,
    comments: orProblem([], () => readComments(catalog.files, task, text)) ?? [],
    changes:
      approval && standing === 'changed' ? changedLines(withMarksOf(approval.text, plan), text).map(visible) : [],
    canApprove: isOpen(task) && standing !== 'broken' && gapsIn(plan).length === 0,
  };
}
