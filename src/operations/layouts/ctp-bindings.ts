/** Who writes for a context-task-planning task, and which task is the active one. */
import { t } from '@vscode/l10n';
import { rmSync } from 'node:fs';
import type { InPlacePlan, PlanEntry } from '../../model/layouts';
import { Refusal } from '../../model/problem';
import type { Catalog } from '../../store/catalog';
import { replaceFile } from '../../store/disk';
import { Files } from '../../store/files';
import { bindingFiles, DEFAULT_SESSION, sessionsIn, writerIn } from '../../store/layouts/ctp-sessions';
import { pointersIn } from '../../store/layouts/plans';
import { sessionKey } from '../binding';
import { assertPlain, editMemory } from '../memory-edits';
import type { Context } from '../operation';
import { assertClean, whyShared } from '../repos/checkouts';
import { pointAt, stopPointingAt, type LayoutAdapter, type Switching } from './adapter';
import { ctpRepoTask, ctpTasksIn } from './ctp-repos';

/** The task that a session would stop writing for. Sessions without a key follow the pointer. */
function writtenBy(catalog: Catalog, workspace: string, key: string): PlanEntry | undefined {
  const session = sessionsIn(catalog.files, workspace).find((candidate) => candidate.key === key);
  const names = session
    ? [session.isWriter && session.slug]
    : pointersIn(catalog, workspace).map(({ name }) => key === DEFAULT_SESSION && name);
  return ctpTasksIn(catalog, workspace).find(({ name }) => names.includes(name));
}

/** Why this session could not be the task's writer. */
function obstacleTo(catalog: Catalog, plan: PlanEntry, key: string, steal: boolean): string | undefined {
  const task = ctpRepoTask(catalog, plan);
  const writer = task.writer() ?? key;
  return whyShared(task, key) ?? (writer === key || steal ? undefined : otherWriter(plan.id, writer));
}

/**
 * Binds this session to the task, and without a key, moves the pointer too. A session that cannot be the writer is
 * refused; the shared default then only observes, since a person may well want to look.
 */
export async function switchTo(context: Context, plan: PlanEntry, { steal, allow_dirty }: Switching): Promise<void> {
  const { catalog, now } = context;
  const key = sessionKey() ?? DEFAULT_SESSION;
  const left = writtenBy(catalog, plan.workspace, key);
  if (left && left.name !== plan.name && !allow_dirty) await assertClean(ctpRepoTask(catalog, left));
  const obstacle = obstacleTo(catalog, plan, key, steal);
  if (obstacle !== undefined && (steal || key !== DEFAULT_SESSION)) throw new Refusal(obstacle);
  for (const [file, text] of bindingFiles(catalog.files, plan, key, obstacle ? 'observe' : 'steal', now) ?? [])
    editMemory(context, file, () => text);
  if (key === DEFAULT_SESSION) pointAt(context, plan);
}

/** What became of the writers in a switch. */
export function describeSwitch(context: Context, plan: PlanEntry): string[] {
  const { catalog, changes } = context;
  const key = sessionKey() ?? DEFAULT_SESSION;
  const writer = writerIn(catalog.files, plan.workspace, plan.name);
  const session = sessionsIn(catalog.files, plan.workspace).find((other) => other.key === writer);
  if (session && writer !== key && changes.textOf(session.file) !== catalog.files.read(session.file))
    return [t('{0} becomes an observer.', session.key)];
  const obstacle = obstacleTo(catalog, plan, key, false);
  return obstacle === undefined ? [] : [obstacle, t('Until then, sessions without a key only observe it.')];
}

function otherWriter(id: string, writer: string): string {
  return t('{0} already has a writer: {1}. Add --steal to take over.', id, writer);
}

/** For a task that is set aside: nothing points at it any more. */
export function letGo(context: Context, plan: InPlacePlan): void {
  stopPointingAt(context, plan);
  for (const { file, slug } of sessionsIn(context.catalog.files, plan.workspace))
    if (slug === plan.name) context.changes.write(file, null);
}

export const ctpBindings: NonNullable<LayoutAdapter['bindings']> = {
  bind(_catalog, plan, key, mode) {
    const before = new Files();
    const writes = bindingFiles(before, plan, key, mode, new Date());
    if (!writes) return false;
    for (const [file] of writes) assertPlain(file);
    const earlier = writes.map(([file]) => [file, before.read(file)] as const);
    for (const [file, text] of writes) replaceFile(file, text);
    // No lock is shared with its scripts, so of two that bind at once, whoever then sees the other steps back.
    if (mode !== 'write' || bindingFiles(new Files(), plan, key, mode, new Date())) return true;
    for (const [file, text] of earlier) {
      if (text === undefined) rmSync(file);
      else replaceFile(file, text);
    }
    return false;
  },
  release(_catalog, { workspace, name }, key) {
    // Afresh, since the session may have been bound to another task by now.
    for (const session of sessionsIn(new Files(), workspace))
      if (session.key === key && session.slug === name) rmSync(session.file, { force: true });
  },
};
