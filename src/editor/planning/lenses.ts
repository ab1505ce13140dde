/** CodeLens in the file of an in-place plan. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { completionLabel, isFinished, phaseName, phaseStatusLabel } from '../../model/layouts';
import { currentPhase, type Phase } from '../../model/outline';
import { PHASE_LOOKS, planLook } from '../../operations/layouts/looks';
import { abilitiesOf, headlineOf, summariesOf, summaryOf } from '../../operations/layouts/plans';
import { Files } from '../../store/files';
import { findPlan, READERS } from '../../store/layouts/plans';
import { lens } from '../lens';
import type { Target } from '../commands/targets';
import type { RootView } from '../root-view';

export function planningLenses(root: RootView, file: string, document: vscode.TextDocument): vscode.CodeLens[] {
  const saved = summariesOf(root.catalog).find((summary) => summary.file === file);
  if (!saved) return [];
  // The lenses are about the text on screen, saved or not.
  const entry = findPlan(root.catalog, saved.id);
  const onScreen = new Files({ read: (path) => (path === file && document.isDirty ? document.getText() : undefined) });
  const plan = READERS[entry.layout].read(onScreen, entry);
  const summary = summaryOf(plan, saved.active ?? undefined);
  const ref = { root: root.dir, plan: plan.id, file };
  const mayAct = vscode.workspace.isTrusted;
  const abilities = mayAct ? abilitiesOf(plan, saved.active) : [];
  const offer = (ability: string, title: string, command: string): vscode.CodeLens[] =>
    abilities.includes(ability) ? [lens(1, title, command, ref)] : [];
  const standing = [headlineOf(summary), `${completionLabel(summary.completion)} (${t('agent-reported')})`].join(' · ');
  // Lenses between the rows of a table would tear it apart.
  const phases = plan.phases.filter((phase) => phase.shape !== 'row' || phase === currentPhase(plan));
  return [
    lens(1, `$(${planLook(summary).icon}) ${standing}`, 'showDetails', ref),
    ...offer('activate', t('Set as Active'), 'activatePlan'),
    ...offer('attestation-attested', `$(verified) ${t('Attested')}`, 'clearAttestation'),
    ...offer('attestation-changed', `$(unverified) ${t('Changed: Attest Again')}`, 'attestPlan'),
    ...offer('attestation-none', t('Attest'), 'attestPlan'),
    ...offer('resume', t('Resume'), 'resumePlan'),
    ...offer('finish', t('Import as Task'), 'importPlans'),
    ...offer('complete', t('Finish'), 'finishPlan'),
    ...(mayAct && !isFinished(plan) ? phases.flatMap((phase) => phaseLenses(phase, ref)) : []),
  ];
}

function phaseLenses(phase: Phase, ref: Target): vscode.CodeLens[] {
  const { line, position, status } = phase;
  const target: Target = { ...ref, part: { kind: 'phase', position, was: phaseName(phase) } };
  return [
    lens(line, `$(${PHASE_LOOKS[status].icon}) ${phaseStatusLabel(status)}`, 'setPhaseStatus', target),
    ...(status === 'pending' ? [lens(line, t('Start'), 'startPhase', target)] : []),
    ...(status === 'in_progress' ? [lens(line, t('Mark Complete'), 'completePhase', target)] : []),
  ];
}
