/** The tool for plans of other layouts. Attesting, modes and attached sessions are a person's, and are not here. */
import { catchUp } from '../operations/context';
import { checkInPlace, listInPlace, showInPlace } from '../operations/layouts/plans';
import { listStashes, restoreStash } from '../operations/layouts/sp-operations';
import * as steering from '../operations/layouts/steering';
import { addError, addFinding, addProgress } from '../operations/memory';
import { asJson, only, plain, reads, writes, type Action } from './action';

const terse = (action: Action): Action => ({
  ...plain(action),
  fields: action.fields.filter(({ key }) => key !== 'was'),
});

/** What fits beside the tools for tasks, whose working memory serves these plans too. */
export function briefPlanningTool(): Record<string, Action> {
  return {
    list: terse(reads(listInPlace, only('id', 'layout', 'status', 'active', 'completion', 'title'))),
    show: terse(
      reads(showInPlace, ({ phases, checkboxes, ...plan }) =>
        [
          asJson(plan),
          ...phases.map(({ position, label, title, status }) => asJson({ phase: position, label, title, status })),
          ...checkboxes.map(({ position, done, text }) => asJson({ box: position, done, text })),
        ].join('\n'),
      ),
    ),
    phase: terse(writes(steering.setPhase)),
    tick: terse(writes(steering.tickBox)),
    add: terse(writes(steering.addToPlan)),
  };
}

export function wholePlanningTool(): Record<string, Action> {
  return {
    ...briefPlanningTool(),
    check: reads(checkInPlace),
    catch_up: reads(catchUp, ({ text }) => text),
    finding: writes(addFinding),
    progress: writes(addProgress),
    error: writes(addError),
    create: writes(steering.createInPlace),
    activate: writes(steering.activateInPlace),
    move: terse(writes(steering.moveInPlan)),
    next: writes(steering.setNextStep),
    pause: writes(steering.pauseInPlace),
    resume: writes(steering.resumeInPlace),
    finish: writes(steering.finishInPlace),
    archive: writes(steering.archiveInPlace),
    stashes: reads(listStashes, only('name', 'about')),
    restore: writes(restoreStash),
  };
}
