import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { assertNoConflict } from '../formats/lines';
import { parseOutline } from '../formats/outline/parse';
import { completionOf, currentPhase, tallyBoxes } from '../model/outline';
import { Refusal } from '../model/problem';
import { expandHome } from '../store/home';
import { line } from './inputs';
import { defineQuery } from './operation';

export const inspectPlan = defineQuery({
  describe: () => t('Show the phases and checkboxes of any Markdown plan'),
  input: () => v.object({ file: line(t('The Markdown file')) }),
  read(catalog, input) {
    const file = expandHome(input.file);
    const text = catalog.files.read(file);
    if (text === undefined) throw new Refusal(t('The file {0} does not exist.', file));
    assertNoConflict(file, text);
    const outline = parseOutline(text);
    const { title, goal, nextStep, declaredCurrentPhase, errors, phases } = outline;
    const completion = completionOf(outline);
    const current = currentPhase(outline);
    return {
      file,
      title,
      goal,
      state: completion.state,
      phases: {
        total: phases.length,
        complete: completion.state === 'no-phases' ? 0 : completion.complete,
        current: current ? { position: current.position, title: current.title, status: current.status } : null,
      },
      checkboxes: tallyBoxes(outline.checkboxes),
      declaredCurrentPhase,
      nextStep,
      errors,
      outline: phases.map(({ boxes, ...phase }) => ({ ...phase, checkboxes: tallyBoxes(boxes) })),
    };
  },
});

export type Inspection = ReturnType<typeof inspectPlan.read>;
