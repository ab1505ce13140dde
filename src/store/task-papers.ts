/** The files that a task keeps beside its plan. */
import { join } from 'node:path';
import { commentsSchema, placeComments, quoteOf, type PlanComment, type StoredComment } from '../formats/comments-file';
import { editJson, FORMAT_VERSION } from '../formats/json-file';
import { splitLines } from '../formats/lines';
import { formatRetrospective, parseRetrospective, type Retrospective } from '../formats/retrospective-file';
import { COMMENTS_FILE, RETROSPECTIVE_FILE } from '../model/paths';
import type { PlanItem } from '../model/plan';
import type { Task } from '../model/task';
import { dateOf, timestampOf } from '../model/time';
import type { ChangeSet } from './change-set';
import type { Files } from './files';

function commentsFileOf(task: Task): string {
  return join(task.dir, COMMENTS_FILE);
}

export function readComments(files: Files, task: Task, planText: string): PlanComment[] {
  const file = commentsFileOf(task);
  return files.readRare(file) === undefined
    ? []
    : placeComments(planText, files.readJson(file, commentsSchema).comments);
}

export function commentsOn(item: PlanItem, comments: PlanComment[]): string[] {
  return comments
    .filter(({ line, outdated }) => !outdated && line >= item.line && line <= item.lastLine)
    .map(({ text }) => text);
}

export function editComments(
  changes: ChangeSet,
  task: Task,
  edit: (comments: StoredComment[]) => StoredComment[],
): void {
  const file = commentsFileOf(task);
  const comments = edit(changes.jsonOf(file, commentsSchema).comments);
  if (comments.length === 0) changes.write(file, null);
  else changes.edit(file, (text) => editJson(editJson(text, ['version'], FORMAT_VERSION), ['comments'], comments));
}

export function addComment(
  changes: ChangeSet,
  task: Task,
  planText: string,
  line: number,
  text: string,
  now: Date,
): void {
  const quote = quoteOf(splitLines(planText)[line - 1] ?? '');
  editComments(changes, task, (comments) => [
    ...comments,
    { id: Math.max(0, ...comments.map(({ id }) => id)) + 1, line, quote, text, at: timestampOf(now) },
  ]);
}

export function readRetrospective(files: Files, task: Task): Retrospective | null {
  const text = files.read(join(task.dir, RETROSPECTIVE_FILE));
  return text === undefined ? null : parseRetrospective(text);
}

export function addRetrospective(changes: ChangeSet, task: Task, retrospective: Retrospective, when: Date): void {
  changes.edit(
    join(task.dir, RETROSPECTIVE_FILE),
    (text) => (text && `${text}\n`) + formatRetrospective(retrospective, dateOf(when)),
  );
}
