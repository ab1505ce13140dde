/** Which of the registered repositories a task may write in. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { shownFrom } from '../../model/paths';
import { Refusal } from '../../model/problem';
import { hasWorktree, repoIdOf } from '../../model/repos';
import { worktreeInTheWay } from '../../store/repos';
import { flag, line, list, taskReference } from '../inputs';
import { defineOperation, defineQuery } from '../operation';
import { assertUnshared, reposOf } from './checkouts';
import { findRepoTask, repoTaskToEdit } from './lookup';
import { findRepo } from './registry';
import { lapseApproval } from './widening';

export const readRepoScope = defineQuery({
  describe: () => t("Show a task's repositories, and where it works on each"),
  input: () => v.object({ id: taskReference() }),
  read(catalog, { id }) {
    const task = findRepoTask(catalog, id);
    const { registry } = task.holder;
    const scoped = reposOf(task);
    return {
      task: task.name,
      ...task.scope,
      repos: registry.repos.map((repo) => {
        const found = scoped.find((candidate) => candidate.id === repo.id);
        return {
          id: repo.id,
          mode: !found ? 'closed' : hasWorktree(found) ? 'worktree' : 'shared',
          checkout: found ? shownFrom(registry.dir, found.checkout) : repo.path,
        };
      }),
    };
  },
});

export const setRepoScope = defineOperation({
  describe: () => t('Set the repositories that a task may write in'),
  input: () =>
    v.object({
      id: taskReference(),
      repo: list(t('A registered repository')),
      primary: v.optional(line(t('The main one; by default, the first'))),
      clear: flag(t('Remove the scope, so that the plan alone decides')),
    }),
  propose(context, { id, repo, primary, clear }) {
    const task = repoTaskToEdit(context.catalog, id);
    const { holder, scope: earlier } = task;
    if (clear === (repo.length > 0 || primary !== undefined)) throw new Refusal(t('Give either --repo or --clear.'));
    task.assertMayLeave();
    const named = repo.length > 0 || clear ? repo : earlier.repo_scope;
    const ids = [...new Set(named.map((name) => findRepo(holder, name).id))];
    if (primary !== undefined && !ids.includes(repoIdOf(primary)))
      throw new Refusal(t('The primary repository must be in the scope.'));
    const wanted = repoIdOf(primary ?? earlier.primary_repo);
    const scope = { repo_scope: ids, primary_repo: ids.includes(wanted) ? wanted : (ids[0] ?? '') };
    const abandoned = holder.registry.worktreesOf(task.slug).find(({ repo_id }) => !ids.includes(repo_id));
    if (abandoned) throw worktreeInTheWay(task.name, abandoned);
    if (task.writer() !== undefined) assertUnshared({ ...task, scope });
    if (JSON.stringify(scope) !== JSON.stringify(earlier)) task.setScope(context, scope);
    const open = holder.registry.repos.filter((other) => clear || ids.includes(other.id));
    const closed = holder.registry.repos.map((other) => other.id).filter((other) => !ids.includes(other));
    return {
      summary: clear
        ? t('Remove the repository scope of {0}', task.name)
        : t('Limit {0} to {1}', task.name, ids.join(', ')),
      details: [
        ...(clear || closed.length === 0 ? [] : [t('Repositories that stay closed: {0}', closed.join(', '))]),
        ...lapseApproval(context, task, open),
      ],
      result: { task: task.name, ...scope },
    };
  },
});
