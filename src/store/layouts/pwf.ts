/** Reads planning-with-files: the plan, and the small files beside it. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { markedStatus, needsAttestation } from '../../formats/layouts/pwf-files';
import type { PlanEntry } from '../../model/layouts';
import { PLANNING_DIR } from '../../model/paths';
import { warningAt } from '../../model/problem';
import { isFolder, listFolder, sha256 } from '../disk';
import type { Files } from '../files';
import { readMemory } from '../memory';
import { orProblem } from '../scan';
import { SESSIONS_DIR } from './discovery';
import { readOutlined, readWord, type LayoutReader } from './reader';

const ACTIVE_PLAN_FILE = '.active_plan';
export const ATTACHED_SUFFIX = '.attached';

export interface Attestation {
  state: 'none' | 'attested' | 'changed';
  file: string;
  /** The digest that was attested, and that of the plan as it is now. */
  attested: string;
  current: string;
}

function attestationFileOf({ dir, workspace }: PlanEntry): string {
  return join(dir, dir === workspace ? '.plan-attestation' : '.attestation');
}

export function attestationOf(files: Files, plan: PlanEntry): Attestation {
  const file = attestationFileOf(plan);
  const attested = readWord(files, file).toLowerCase();
  const current = sha256(readMemory(files, plan.file));
  return { state: attested === '' ? 'none' : attested === current ? 'attested' : 'changed', file, attested, current };
}

export function attestationLabel(state: Attestation['state']): string {
  return { none: t('not attested'), attested: t('attested'), changed: t('changed since it was attested') }[state];
}

export const modeFileOf = ({ dir }: PlanEntry): string => join(dir, '.mode');

export function modesOf(files: Files, plan: PlanEntry): string[] {
  return readWord(files, modeFileOf(plan)).split(/\s+/).filter(Boolean);
}

export const sessionsDirOf = (workspace: string): string => join(workspace, PLANNING_DIR, SESSIONS_DIR);

/** Undefined while session isolation is off, when its hooks serve every session. */
export function attachedSessions(workspace: string): string[] | undefined {
  const dir = sessionsDirOf(workspace);
  if (!isFolder(dir)) return undefined;
  return (orProblem([], () => listFolder(dir)) ?? [])
    .filter(({ name }) => name.endsWith(ATTACHED_SUFFIX))
    .map(({ name }) => name.slice(0, -ATTACHED_SUFFIX.length))
    .sort();
}

export const pwfReader: LayoutReader = {
  pointerFile: ACTIVE_PLAN_FILE,
  statusOf: (files, { file }) => markedStatus(readMemory(files, file)),
  read(files, entry) {
    const plan = readOutlined(files, entry);
    const status = this.statusOf(files, entry);
    const { state } = attestationOf(files, entry);
    const modes = modesOf(files, entry);
    const attached = attachedSessions(entry.workspace);
    const facts = [
      { label: t('Attestation'), value: attestationLabel(state) },
      { label: t('Modes'), value: modes.join(', ') },
      { label: t('Attached sessions'), value: attached ? attached.join(', ') || t('none') : '' },
    ];
    const isWithheld = state === 'changed' || (state === 'none' && needsAttestation(modes));
    if (isWithheld && status === 'active') {
      const message =
        state === 'changed'
          ? t('Changed since it was attested, so hooks withhold it from agents.')
          : t('Not attested, so in its modes hooks withhold it from agents.');
      plan.problems.push({ file: entry.file, ...warningAt(1, message) });
    }
    return {
      ...plan,
      status,
      facts: facts.filter(({ value }) => value !== ''),
      traits: [...plan.traits, `attestation-${state}`, ...(isWithheld ? ['withheld'] : [])],
    };
  },
};
