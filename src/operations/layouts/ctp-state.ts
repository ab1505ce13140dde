/** The one way in which a task's `state.json` changes: the Markdown that repeats it follows. */
import { join } from 'node:path';
import {
  LIST_MIRRORS,
  planMirrors,
  progressMirrors,
  setGoal,
  setList,
  setMirror,
  type Mirror,
} from '../../formats/layouts/ctp-mirrors';
import { withValue, type TaskState } from '../../formats/layouts/ctp-state';
import { assertNoConflict } from '../../formats/lines';
import type { PlanEntry } from '../../model/layouts';
import { PROGRESS_FILE } from '../../model/paths';
import { utcSecondsOf } from '../../model/time';
import { Files } from '../../store/files';
import { readTaskState, stateFileOf } from '../../store/layouts/ctp-state';
import { editMemory } from '../memory-edits';
import type { Context } from '../operation';

export const progressFileOf = ({ dir }: Pick<PlanEntry, 'dir'>): string => join(dir, PROGRESS_FILE);

/** The disk as it will be after the changes so far. */
export function filesAfter({ changes }: Context): Files {
  return new Files({ read: (path) => changes.textOf(path) });
}

/** A missing file stays missing, and is for validation to report. */
export function editPaper(context: Context, file: string, edit: (text: string) => string): void {
  const text = context.changes.textOf(file);
  if (text === undefined) return;
  assertNoConflict(file, text);
  editMemory(context, file, edit);
}

export function editState(
  context: Context,
  plan: PlanEntry,
  checkpoint: string,
  edit: (state: TaskState) => Partial<TaskState>,
): void {
  const before = readTaskState(filesAfter(context), plan);
  const changed = Object.entries(edit(before)).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key as keyof TaskState]),
  );
  if (changed.length === 0) return;
  const values = {
    ...Object.fromEntries(changed),
    latest_checkpoint: checkpoint,
    updated_at: utcSecondsOf(context.now),
  };
  editMemory(context, stateFileOf(plan), (text) =>
    Object.entries(values).reduce((json, [key, value]) => withValue(json, key, value), text),
  );
  const after: TaskState = { ...before, ...values };
  editPaper(context, plan.file, (text) =>
    LIST_MIRRORS.filter(({ key }) => before[key] !== after[key]).reduce(
      (edited, list) => setList(edited, list, before[list.key], after[list.key]),
      follow(before.goal === after.goal ? text : setGoal(text, before.goal, after.goal), planMirrors, before, after),
    ),
  );
  editPaper(context, progressFileOf(plan), (text) => follow(text, progressMirrors, before, after));
}

/** Only what changed: a line that someone rewrote may say more than the state does, until they ask for a fix. */
function follow(text: string, mirrorsOf: (state: TaskState) => Mirror[], before: TaskState, after: TaskState): string {
  const keyOf = ({ heading, label, value }: Mirror): string => JSON.stringify([heading, label, value]);
  const unchanged = new Set(mirrorsOf(before).map(keyOf));
  return mirrorsOf(after)
    .filter((mirror) => !unchanged.has(keyOf(mirror)))
    .reduce(setMirror, text);
}
