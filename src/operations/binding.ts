/** Ties a conversation to a subject, as its one writer or as an observer. */
import { t } from '@vscode/l10n';
import { Refusal } from '../model/problem';
import { bindingOf, editTally, release, tallyOf } from '../store/bindings';
import { Catalog } from '../store/catalog';
import { assertClean, assertUnshared, whyShared } from './repos/checkouts';
import type { Finder, Subject } from './subject';

export function sessionKey(): string | undefined {
  return process.env.PLAN_SESSION_KEY || undefined;
}

export function pinned(): { by: 'PLAN_TASK' | 'PLAN_ID'; reference: string } | undefined {
  const by = (['PLAN_TASK', 'PLAN_ID'] as const).find((name) => process.env[name]);
  return by && { by, reference: process.env[by] ?? '' };
}

export interface BindRequest {
  id: string;
  observe: boolean;
  steal: boolean;
  allow_dirty: boolean;
}

/** Undefined where it is gone. */
function earlierSubject(find: Finder, key: string): Subject | undefined {
  const binding = bindingOf(key);
  try {
    return binding && find.bound(new Catalog(binding.root), binding);
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

export async function bindConversation(
  find: Finder,
  catalog: Catalog,
  key: string,
  { id, observe, steal, allow_dirty }: BindRequest,
): Promise<string> {
  const subject = find.named(catalog, id);
  subject.assertOpen();
  const earlier = earlierSubject(find, key) ?? find.boundByLayout?.(catalog, key);
  const isSwitch = earlier !== undefined && earlier.dir !== subject.dir;
  if (isSwitch && earlier.writer() === key && !allow_dirty) await assertClean(earlier.repoTask());
  if (!observe) assertUnshared(subject.repoTask(), key);
  if (!subject.bind(key, observe ? 'observe' : steal ? 'steal' : 'write'))
    throw new Refusal(
      t(
        '{0} already has a writer: {1}. If that conversation is over, take its place with: {2} --steal. To watch: {2} --observe',
        subject.id,
        subject.writer() ?? '',
        `plan-manager bind ${subject.id}`,
      ),
    );
  if (isSwitch) earlier.release(key);
  return observe
    ? t('This conversation observes {0}.', subject.id)
    : t('This conversation is the writer of {0}.', subject.id);
}

/** A session that has ended keeps its binding, but leaves the writer's place free. */
export function suspendWriting(subject: Subject, key: string): void {
  if (subject.writer() !== key) return;
  subject.bind(key, 'observe');
  editTally(key, () => ({ wasWriter: true }));
}

/** Whether it has its place back. If another took it meanwhile, it goes on as an observer. */
export function resumeWriting(subject: Subject, key: string): boolean {
  if (!tallyOf(key).wasWriter || bindingOf(key)?.task !== subject.dir) return false;
  editTally(key, () => ({ wasWriter: false }));
  return whyShared(subject.repoTask(), key) === undefined && subject.bind(key, 'write');
}

export function unbindConversation(find: Finder, key: string, catalog?: Catalog): string {
  (earlierSubject(find, key) ?? (catalog && find.boundByLayout?.(catalog, key)))?.release(key);
  const binding = bindingOf(key);
  if (binding) release(binding);
  return t('This conversation is bound to no task.');
}
