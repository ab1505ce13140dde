/** Performs operations from the editor, and offers the way past a refusal where there is one. */
import { t } from '@vscode/l10n';
import type * as v from 'valibot';
import * as vscode from 'vscode';
import { listLiveLeases } from '../../execution/lease';
import { AGENT_PRESETS } from '../../formats/config-files';
import { Refusal } from '../../model/problem';
import type { Role } from '../../model/roles';
import { setConfig } from '../../operations/config';
import {
  commandLinesOf,
  perform,
  preview,
  type InputSchema,
  type Operation,
  type Outcome,
  type Session,
} from '../../operations/operation';
import { switchRole } from '../../operations/run-control';
import { allowUnsandboxed, chooseAgent } from '../../operations/setup';
import { Catalog } from '../../store/catalog';
import { PatientCatalog } from '../../store/patient-catalog';
import { inSlices } from '../../store/slices';
import { unsavedBuffers } from '../buffers';
import { confirm, notify, showDialog } from '../notify';
import { withoutIcons } from '../plain-text';
import { askFor } from './questions';
import { answered, Dismissed, pick } from './targets';

/** A dialog does not scroll. */
const MAX_DETAILS = 20;

export function assertTrusted(): void {
  if (!vscode.workspace.isTrusted) throw new Refusal(t('In a workspace that is not trusted, Plan Manager only reads.'));
}

export function sessionFor(root: string): Session {
  assertTrusted();
  return { root, actor: 'person', buffers: unsavedBuffers() };
}

export async function assertConfirmed(question: string, detail: string, yes: string): Promise<void> {
  if (!(await confirm(question, detail, yes))) throw new Dismissed();
}

export function act<Schema extends InputSchema, Result>(
  operation: Operation<Schema, Result>,
  root: string,
  input: v.InferInput<Schema>,
): Promise<Outcome<Result>> {
  return withRemedies(root, () => perform(operation, sessionFor(root), input));
}

export async function previewOf<Schema extends InputSchema, Result>(
  operation: Operation<Schema, Result>,
  root: string,
  input: v.InferInput<Schema>,
): Promise<Outcome<Result>> {
  const session = sessionFor(root);
  await operation.prepare?.(session);
  const catalog = new PatientCatalog(root, session.buffers);
  return inSlices(catalog.patiently(() => preview(operation, session, input, catalog)));
}

/** Shows what an operation would do and run, and performs exactly that on a yes. */
export async function actAfterPreview<Schema extends InputSchema, Result>(
  operation: Operation<Schema, Result>,
  root: string,
  input: v.InferInput<Schema>,
  yes: string,
): Promise<Outcome<Result>> {
  const shown = await withRemedies(root, () => previewOf(operation, root, input));
  await assertPreviewConfirmed(shown, yes);
  return act(operation, root, { ...input, ...shown.pinned });
}

async function assertPreviewConfirmed(outcome: Outcome<unknown>, yes: string): Promise<void> {
  const { summary, details = [] } = outcome;
  const hiddenCount = Math.max(0, details.length - MAX_DETAILS);
  const text = [
    // A dialog collapses ordinary spaces, and so would lose the indentation of each task's files.
    ...details.slice(0, MAX_DETAILS).map((line) => line.replace(/^ +/, '\u2003')),
    ...(hiddenCount > 0 ? [t('… and {0} more', hiddenCount)] : []),
    ...commandLinesOf(outcome),
  ].join('\n');
  const buttons = hiddenCount > 0 ? [yes, t('Show All')] : [yes];
  while (answered(await showDialog(summary, text, buttons)) !== yes) {
    await vscode.window.showQuickPick(details.map(withoutIcons), {
      title: withoutIcons(summary),
      placeHolder: t('Type to filter. Press Escape to return to the dialog.'),
      ignoreFocusOut: true,
    });
  }
}

/** For an operation that can be forced: where it refuses for want of that, the user decides. */
export async function actOrForce<Schema extends InputSchema, Result>(
  operation: Operation<Schema, Result>,
  root: string,
  input: v.InferInput<Schema>,
  yes: string,
): Promise<Outcome<Result>> {
  try {
    return await act(operation, root, input);
  } catch (error) {
    if (!(error instanceof Refusal) || error.remedy !== 'force') throw error;
    await assertConfirmed(error.message, '', yes);
    return act(operation, root, { ...input, force: true });
  }
}

export async function withRemedies<Result>(root: string, attempt: () => Promise<Result>): Promise<Result> {
  const tried = new Set<string>();
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Refusal) || !error.remedy || tried.has(error.remedy)) throw error;
      tried.add(error.remedy);
      await remedy(root, error);
    }
  }
}

async function remedy(root: string, refusal: Refusal): Promise<void> {
  switch (refusal.remedy) {
    case 'switch-to-executor':
      await assertConfirmed(
        t('Switch to executor?'),
        t('The strategist plans, and only the executor runs.'),
        t('Switch'),
      );
      return setRole(root, 'executor');
    case 'switch-to-strategist':
      return switchToStrategist(root);
    case 'choose-agent':
      return pickAgent(root, refusal.message);
    case 'consent':
      await assertConfirmed(t('Run without a sandbox?'), refusal.message, t('Allow from Now On'));
      await perform(allowUnsandboxed, sessionFor(root), {});
      return;
    case 'set-owner':
      await perform(setConfig, sessionFor(root), {
        key: 'github.owner',
        value: await askFor(setConfig, 'value', 'github.owner'),
      });
      return;
    case 'set-up':
    case 'approve':
    case 'force':
    case undefined:
      throw refusal;
  }
}

async function switchToStrategist(root: string): Promise<void> {
  const hasRun = new Catalog(root).projects.some(({ dir }) => listLiveLeases(dir).length > 0);
  const keepRunning = t('Switch and Keep Running');
  const button = await showDialog(
    t('Switch to strategist?'),
    t('Only the strategist drafts plans and edits projects. Switching pauses the runs of this root.'),
    hasRun ? [t('Switch'), keepRunning] : [t('Switch')],
  );
  await perform(switchRole, sessionFor(root), { role: 'strategist', keep_running: answered(button) === keepRunning });
}

export async function setRole(root: string, role: Role): Promise<void> {
  await perform(switchRole, sessionFor(root), { role });
}

export async function pickAgent(root: string, question: string): Promise<void> {
  const { installedLauncher } = await import('../../execution/agents');
  const choices = AGENT_PRESETS.map((name) => ({ name, program: installedLauncher(name)?.command[0] }))
    .sort((a, b) => Number(Boolean(b.program)) - Number(Boolean(a.program)))
    .map(({ name, program }) => ({ value: name, label: name, description: program ?? t('not found on the PATH') }));
  await perform(chooseAgent, sessionFor(root), { name: await pick(question, choices) });
}

export function offerUndo(message: string, trashed: { root: string; name: string }[]): void {
  notify('info', message, {
    [t('Undo')]: async () => {
      for (const target of trashed) await vscode.commands.executeCommand('planManager.restoreTrashed', target);
    },
  });
}
