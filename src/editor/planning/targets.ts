/** Works out which in-place plan, and which of its phases, a command is about. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { phaseName, phaseStatusLabel, type InPlacePlan } from '../../model/layouts';
import { abilitiesOf, headlineOf, summariesOf } from '../../operations/layouts/plans';
import { findPlan } from '../../store/layouts/plans';
import { pathOf } from '../buffers';
import { pickUnlessAlone, rootOf, type Target } from '../commands/targets';
import type { Workspace } from '../workspace';

export interface TargetPlan {
  root: string;
  plan: InPlacePlan;
}

/** From the palette: the plans that have one of the abilities, that of the open file first. */
export async function planOf(workspace: Workspace, target: Target, ...abilities: string[]): Promise<TargetPlan> {
  if (target.plan !== undefined) {
    const { dir, catalog } = await rootOf(workspace, target);
    return { root: dir, plan: findPlan(catalog, target.plan) };
  }
  const document = vscode.window.activeTextEditor?.document;
  const isOpenHere = ({ value }: { value: TargetPlan }): number =>
    Number(document && value.plan.file === pathOf(document));
  const choices = workspace.roots.flatMap(({ dir: root, catalog }) =>
    summariesOf(catalog).flatMap((summary) => {
      const plan = findPlan(catalog, summary.id);
      return abilitiesOf(plan, summary.active).some((ability) => abilities.includes(ability))
        ? { value: { root, plan }, label: plan.title, description: `${plan.id} · ${headlineOf(summary)}` }
        : [];
    }),
  );
  choices.sort((a, b) => isOpenHere(b) - isOpenHere(a));
  return pickUnlessAlone(t('Which plan?'), choices, t('There is no plan that this applies to.'));
}

/** As the operations take it: its place, and the name that it had when the user saw it. */
export async function phaseOf({ part }: Target, plan: InPlacePlan): Promise<{ phase: string; was: string }> {
  if (part?.kind === 'phase') return { phase: String(part.position), was: part.was };
  const choices = plan.phases.map((phase) => ({
    value: { phase: String(phase.position), was: phaseName(phase) },
    label: phaseName(phase),
    description: phaseStatusLabel(phase.status),
  }));
  return pickUnlessAlone(t('Which phase?'), choices, t('No phases found'));
}
