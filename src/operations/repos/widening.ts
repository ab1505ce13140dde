/** A plan is approved with some repositories closed, so opening one of them takes a new approval. */
import { t } from '@vscode/l10n';
import type { RegisteredRepo } from '../../formats/repo-files';
import { readApproval, writeApproval } from '../../store/approvals';
import type { Context } from '../operation';
import { assertNotRunning } from '../task-edits';
import type { RepoTask } from './holders';

/** Gives a line that says so, if the task's approval lapses. Its passes stay. */
export function lapseApproval({ catalog, changes }: Context, { own }: RepoTask, opened: RegisteredRepo[]): string[] {
  const approval = own && own.status !== 'completed' ? readApproval(catalog.files, own) : undefined;
  const ids = opened.map(({ id }) => id).filter((id) => approval?.closedRepos.includes(id));
  if (!own || !approval || ids.length === 0) return [];
  assertNotRunning(catalog, own);
  writeApproval(changes, own, { ...approval, hasLapsed: true });
  return [t('{0} was approved with {1} closed, so its plan will need approving again.', own.id, ids.join(', '))];
}
