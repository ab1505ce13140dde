/** Steers planning-with-files. */
import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { EMPTY_FINDINGS, taskPlanText, withMark } from '../../formats/layouts/pwf-files';
import { addLogEntry } from '../../formats/memory-files';
import { isNamed, type InPlacePlan } from '../../model/layouts';
import { FINDINGS_FILE, PLANNING_DIR, PROGRESS_FILE, TASK_PLAN_FILE } from '../../model/paths';
import { dateOf, dateAndTimeOf } from '../../model/time';
import { assertAbsent, exists, sha256 } from '../../store/disk';
import { attestationOf } from '../../store/layouts/pwf';
import { editMemory } from '../memory-edits';
import type { Context } from '../operation';
import {
  activateByPointer,
  asciiSlug,
  assertPlanName,
  editPlanFile,
  freeFolder,
  outlineEdits,
  pointAt,
  stopPointingAt,
  unfinishedPhases,
  type LayoutAdapter,
} from './adapter';

/** Only the missing ones: another plan in the same folder may have begun them. */
function startMemory(context: Context, dir: string): void {
  for (const [name, text] of [
    [FINDINGS_FILE, EMPTY_FINDINGS],
    [PROGRESS_FILE, '# Progress\n'],
  ] as const)
    if (!exists(join(dir, name))) editMemory(context, join(dir, name), () => text);
}

function setAside(context: Context, plan: InPlacePlan, status: 'paused' | 'done', note: string): void {
  editPlanFile(context, plan, (text) => withMark(text, status));
  stopPointingAt(context, plan);
  const entry = `${dateAndTimeOf(context.now)} ${status === 'done' ? 'Finished' : 'Paused'}: ${note}`;
  if (note !== '') editMemory(context, join(plan.dir, PROGRESS_FILE), (text) => addLogEntry(text, entry));
}

export const pwfAdapter: LayoutAdapter = {
  ...outlineEdits,
  create(context, workspace, { name, ...draft }) {
    const planning = join(workspace, PLANNING_DIR);
    const isInRoot = name === TASK_PLAN_FILE;
    if (name !== undefined && !isInRoot) assertPlanName(name);
    const slug = asciiSlug(draft.title) || `untitled-${sha256(draft.title).slice(0, 8)}`;
    const chosen = name ?? freeFolder(planning, `${dateOf(context.now)}-${slug}`);
    const dir = isInRoot ? workspace : join(planning, chosen);
    const plan = {
      layout: 'planning-with-files',
      name: chosen,
      workspace,
      dir,
      file: join(dir, TASK_PLAN_FILE),
    } as const;
    assertAbsent(isInRoot ? plan.file : dir);
    editMemory(context, plan.file, () => taskPlanText(draft));
    startMemory(context, dir);
    if (!isInRoot) pointAt(context, plan);
    return plan;
  },
  pause: (context, plan, note) => setAside(context, plan, 'paused', note),
  finish: (context, plan, note) => setAside(context, plan, 'done', note),
  resume(context, plan) {
    editPlanFile(context, plan, (text) => withMark(text, 'active'));
    if (isNamed(plan)) pointAt(context, plan);
  },
  activate: activateByPointer,
  unfinished: (_catalog, plan) => unfinishedPhases(plan),
  afterEdit({ catalog, changes }, plan) {
    const { state, attested } = attestationOf(catalog.files, plan);
    return state === 'none' || attested === sha256(changes.textOf(plan.file) ?? '')
      ? []
      : [t('After this, the plan is not as it was attested. Attest it again, or hooks withhold it from agents.')];
  },
};
