/** What only planning-with-files has: attestation, modes and attached sessions. Each stands for a person's word. */
import { t } from '@vscode/l10n';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import * as v from 'valibot';
import { MODES, needsAttestation } from '../../formats/layouts/pwf-files';
import type { InPlacePlan } from '../../model/layouts';
import { Refusal } from '../../model/problem';
import type { Catalog } from '../../store/catalog';
import { exists, listFolder } from '../../store/disk';
import {
  ATTACHED_SUFFIX,
  attachedSessions,
  attestationOf,
  modeFileOf,
  modesOf,
  sessionsDirOf,
} from '../../store/layouts/pwf';
import { planInFocus, planToEdit } from '../focus';
import { flag, line, projectReference, type Input } from '../inputs';
import { assertPlain, assertSaved, editMemory } from '../memory-edits';
import { defineOperation, defineQuery } from '../operation';
import { assertReadable } from './adapter';
import { planReference } from './plans';
import { workspaceOf } from './steering';

const NONCE_BYTES = 8;

const pwfPlan = (catalog: Catalog, id: string | undefined): InPlacePlan =>
  planToEdit(catalog, id, 'planning-with-files');

export const readAttestation = defineQuery({
  describe: () => t('Say whether a plan is still as it was attested'),
  input: () => v.object({ id: planReference() }),
  read(catalog, { id }) {
    const plan = planInFocus(catalog, id, 'planning-with-files');
    return { id: plan.id, ...attestationOf(catalog.files, plan), modes: modesOf(catalog.files, plan) };
  },
});

export const attestPlan = defineOperation({
  describe: () => t('Vouch for a plan as it is now; hooks withhold it from agents once it differs'),
  input: () =>
    v.object({ id: planReference(), digest: v.optional(line(t('Refuse unless the plan has this SHA-256'))) }),
  propose(context, { id, digest }) {
    const plan = pwfPlan(context.catalog, id);
    assertReadable(plan);
    assertSaved(context.catalog, plan.file);
    const { file, current } = attestationOf(context.catalog.files, plan);
    if (digest !== undefined && digest !== current)
      throw new Refusal(t('{0} has changed since you looked at it, so it was not attested.', plan.id));
    editMemory(context, file, () => `${current}\n`);
    return { summary: t('Attest {0}', plan.id), pinned: { digest: current }, result: { id: plan.id, digest: current } };
  },
});

export const clearAttestation = defineOperation({
  describe: () => t("Remove a plan's attestation"),
  input: () => v.object({ id: planReference() }),
  propose({ catalog, changes }, { id }) {
    const plan = pwfPlan(catalog, id);
    const { file } = attestationOf(catalog.files, plan);
    assertPlain(file);
    changes.write(file, null);
    return {
      summary: t('Remove the attestation of {0}', plan.id),
      details: needsAttestation(modesOf(catalog.files, plan)) ? [attestFirst()] : [],
      result: { id: plan.id },
    };
  },
});

const attestFirst = (): string => t('In these modes, hooks withhold the plan from agents until it is attested.');

export const setModes = defineOperation({
  describe: () => t("Set the modes that the layout's own hooks obey"),
  input: () =>
    v.object({
      modes: v.pipe(
        v.string(),
        v.transform((words) =>
          words
            .toLowerCase()
            .split(/[\s,，]+/)
            .filter((word) => word !== '' && word !== 'off'),
        ),
        v.array(v.picklist(MODES, t('It must be one of: {0}.', [...MODES, 'off'].join(', ')))),
        v.description(t('Any of {0}, with commas between; or off', MODES.join(', '))),
      ),
      id: planReference(),
    }),
  propose(context, { modes: chosen, id }) {
    const { catalog, changes } = context;
    const plan = pwfPlan(catalog, id);
    const before = modesOf(catalog.files, plan);
    // A gate is a kind of autonomous mode. A word that we do not know may be a later version's.
    const modes = [
      ...MODES.filter((mode) => chosen.includes(mode) || (mode === 'autonomous' && chosen.includes('gate'))),
      ...before.filter((word) => !MODES.some((mode) => mode === word)),
    ];
    assertPlain(modeFileOf(plan));
    changes.write(modeFileOf(plan), modes.length === 0 ? null : `${modes.join(' ')}\n`);
    const nonce = join(plan.dir, '.nonce');
    if (needsAttestation(modes) && !exists(nonce))
      changes.write(nonce, `${randomBytes(NONCE_BYTES).toString('hex')}\n`);
    if (modes.includes('gate') && !before.includes('gate'))
      for (const counter of ['.stop_blocks', '.gate_last_ledger']) changes.write(join(plan.dir, counter), null);
    const isWithheld = needsAttestation(modes) && attestationOf(catalog.files, plan).state !== 'attested';
    return {
      summary: t('Set the modes of {0}: {1}', plan.id, modes.join(', ') || t('none')),
      details: isWithheld ? [attestFirst()] : [],
      result: { id: plan.id, modes },
    };
  },
});

const sessionId = (): Input<string> =>
  v.pipe(
    line(t("The session's PWF_SESSION_ID")),
    v.regex(/^\w[\w.:@-]{0,199}$/, t('It must be letters, digits, dots and hyphens.')),
  );

const markerOf = (workspace: string, session: string): string =>
  join(sessionsDirOf(workspace), session + ATTACHED_SUFFIX);

export const attachSession = defineOperation({
  describe: () => t("Let a session have the plan from the layout's own hooks"),
  input: () => v.object({ session: sessionId(), project: v.optional(projectReference()) }),
  propose(context, { session, project }) {
    const workspace = workspaceOf(context.catalog, project);
    editMemory(context, markerOf(workspace, session), (text) => text);
    return {
      summary: t('Attach the session {0}', session),
      details: attachedSessions(workspace)
        ? []
        : [t('From then on, its hooks give no plan to a session that is not attached.')],
      result: { session },
    };
  },
});

export const detachSession = defineOperation({
  describe: () => t('Detach a session; or all of them, so that every session has the plan again'),
  input: () =>
    v.object({
      session: v.optional(sessionId()),
      all: flag(t('All of them')),
      project: v.optional(projectReference()),
    }),
  propose({ catalog, changes }, { session, all, project }) {
    const workspace = workspaceOf(catalog, project);
    const attached = attachedSessions(workspace);
    if (all) {
      const dir = sessionsDirOf(workspace);
      const other = listFolder(dir).find((entry) => !entry.isFile() || !entry.name.endsWith(ATTACHED_SUFFIX));
      if (other) throw new Refusal(t('{0} is no marker, so its folder is left alone.', join(dir, other.name)));
      if (attached) changes.erase(dir);
      return { summary: t('Detach every session'), result: { detached: attached ?? [] } };
    }
    if (session === undefined) throw new Refusal(t('Name the session, or add --all.'));
    if (!attached?.includes(session)) throw new Refusal(t('The session {0} is not attached.', session));
    changes.write(markerOf(workspace, session), null);
    return { summary: t('Detach the session {0}', session), result: { detached: [session] } };
  },
});
