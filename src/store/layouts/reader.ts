/** What each layout supplies in order to be read. */
import { join } from 'node:path';
import { findMergeConflict, withoutBom } from '../../formats/lines';
import { parseOutline } from '../../formats/outline/parse';
import { errorsLoggedIn } from '../../formats/outline/summary';
import { isNamed, phaseName, type InPlacePlan, type PlanEntry, type InPlaceStatus } from '../../model/layouts';
import { PROGRESS_FILE } from '../../model/paths';
import type { Problem } from '../../model/problem';
import { exists } from '../disk';
import type { Files } from '../files';
import { readMemory } from '../memory';
import { orProblem } from '../scan';

export interface LayoutReader {
  /** It never throws: what is wrong goes into `problems`. */
  read(files: Files, entry: PlanEntry): InPlacePlan;
  /** The status that `read` gives, at far less cost. */
  statusOf(files: Files, entry: PlanEntry): InPlaceStatus;
  /** The file in `.planning/` that names the active plan. */
  pointerFile?: string;
  /** The name of the plan that the layout's own bindings give a conversation. */
  boundName?(files: Files, workspace: string, key: string): string | undefined;
}

/** A long-lived process parses a file again only when its text has changed. */
function parsedOnce<Value>({ keeper }: Files, file: string, text: string, parse: (text: string) => Value): Value {
  return keeper ? keeper.madeFrom(`planning ${file}`, [text, parse], () => parse(text)) : parse(text);
}

/** A plan as its Markdown alone describes it. A layout adds or replaces what it knows better. */
export function readOutlined(files: Files, entry: PlanEntry, parse = parseOutline): InPlacePlan {
  const problems: Problem[] = [];
  const text = orProblem(problems, () => files.read(entry.file)) ?? '';
  const conflict = findMergeConflict(text);
  if (conflict) problems.push({ file: entry.file, ...conflict });
  const outline = parsedOnce(files, entry.file, text, parse);
  const progress = join(entry.dir, PROGRESS_FILE);
  const logged =
    progress === entry.file ? [] : parsedOnce(files, progress, readMemory(files, progress), errorsLoggedIn);
  return {
    ...entry,
    title: outline.title ?? entry.name,
    goal: outline.goal ?? '',
    status: 'active',
    phases: outline.phases,
    checkboxes: outline.checkboxes,
    nextStep: outline.nextStep ?? '',
    check: '',
    blockers: outline.phases.filter(({ status }) => status === 'blocked').map(phaseName),
    errors: [
      ...outline.errors.map((error) => ({ ...error, file: entry.file })),
      ...logged.map((error) => ({ ...error, file: progress })),
    ],
    facts: [],
    traits: isNamed(entry) ? ['named'] : [],
    problems,
  };
}

/** A control file's one value. Empty where there is none. */
export function readWord(files: Files, file: string): string {
  return exists(file) ? withoutBom(readMemory(files, file)).trim() : '';
}
