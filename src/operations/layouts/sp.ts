/** Steers superpower-planning. It has room for one project, so a pause is a stash and a finish is an archive. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { dashboardLines, withCountedStatus } from '../../formats/layouts/sp-files';
import { spliceLines, splitLines } from '../../formats/lines';
import { appendLines } from '../../formats/memory-files';
import { PLANNING_DIR, PROGRESS_FILE } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { exists } from '../../store/disk';
import { holdsDashboard } from '../../store/layouts/discovery';
import { failedReviewsOf } from '../../store/layouts/sp';
import { editMemory } from '../memory-edits';
import type { Context } from '../operation';
import {
  activateByPointer,
  assertNoneLeft,
  editPlanFile,
  outlineEdits,
  unfinishedPhases,
  type LayoutAdapter,
} from './adapter';
import { clearOut, dashboardIn, isBlank, shelve, startAfresh } from './sp-shelves';

/** This layout's files are a scratch pad, which it keeps out of git. */
function ignoreInGit(context: Context, workspace: string): void {
  editMemory(context, join(workspace, '.gitignore'), (text) => {
    const lines = splitLines(text);
    if (lines.some((line) => /^!?\/?\.planning\b/.test(line))) return text;
    return spliceLines(text, lines.length - Number(lines.at(-1) === ''), 0, [`${PLANNING_DIR}/`]);
  });
}

export const spAdapter: LayoutAdapter = {
  ...outlineEdits,
  create(context, workspace, { name, ...draft }) {
    if (name !== undefined) throw new Refusal(t('A plan of {0} takes no name.', 'superpower-planning'));
    const dir = join(workspace, PLANNING_DIR);
    const present = dashboardIn(context.catalog, workspace);
    if (present && !isBlank(context.catalog, present))
      throw new Refusal(t('"{0}" is in {1}. Stash or archive it first.', present.title, dir));
    if (!exists(dir) && exists(join(workspace, '.git'))) ignoreInGit(context, workspace);
    clearOut(context, dir);
    startAfresh(context, dir, draft);
    return { layout: 'superpower-planning', name: PLANNING_DIR, workspace, dir, file: join(dir, PROGRESS_FILE) };
  },
  setPhaseStatus(context, plan, phase, status) {
    outlineEdits.setPhaseStatus(context, plan, phase, status);
    if (phase.shape === 'row') editPlanFile(context, plan, (text) => withCountedStatus(text, phase.line));
  },
  addPhase(context, plan, title) {
    if (plan.phases.length > 0 || holdsDashboard(context.changes.textOf(plan.file) ?? ''))
      outlineEdits.addPhase(context, plan, title);
    else editPlanFile(context, plan, (text) => appendLines(text, 'Progress Log', ['', ...dashboardLines([title])]));
  },
  pause: (context, plan, note) => void shelve(context, plan, 'stash', { note }),
  finish: (context, plan, note) => void shelve(context, plan, 'archive', { note }),
  archive(context, plan, cover, force) {
    if (!force) assertNoneLeft(plan, this.unfinished(context.catalog, plan));
    shelve(context, plan, 'archive', cover);
  },
  resume() {
    throw new Refusal(t('This project is not paused. To go back to one that is, restore its stash.'));
  },
  activate: activateByPointer,
  unfinished: (_catalog, plan) => [...unfinishedPhases(plan), ...failedReviewsOf(plan).map(({ message }) => message)],
};
