import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { discoverRepos, listRepos, registerRepo, unregisterRepo } from '../../operations/repos/registry';
import { readRepoScope, setRepoScope } from '../../operations/repos/task-scope';
import { addWorktree, removeTaskWorktree } from '../../operations/repos/worktrees';
import { bindOperation, bindQuery } from '../bind';
import { table } from '../table';

export function register(program: Command): void {
  const repo = program.command('repo').description(t("Register a project's repositories, and limit tasks to them"));
  const missing = ({ exists }: { exists: boolean }): string => (exists ? '' : ` (${t('missing')})`);
  bindQuery(repo.command('list'), listRepos, {
    show: (repos) =>
      table(
        repos.flatMap((found) => [
          [found.id, found.path + missing(found), found.tasks.join(', ')],
          ...found.worktrees.map((worktree) => ['', worktree.path + missing(worktree), worktree.branch]),
        ]),
      ) || t('None.'),
  });
  bindQuery(repo.command('discover'), discoverRepos, {
    show: (repos) => table(repos.map(({ id, path }) => [id, path])) || t('None.'),
  });
  bindOperation(repo.command('register'), registerRepo, { positionals: ['path'] });
  bindOperation(repo.command('unregister'), unregisterRepo, { positionals: ['repo'] });
  bindQuery(repo.command('show'), readRepoScope, {
    positionals: ['id'],
    show: ({ repos, primary_repo }) =>
      table(repos.map(({ id, mode, checkout }) => [id, mode, checkout, id === primary_repo ? t('primary') : ''])) ||
      t('None.'),
  });
  bindOperation(repo.command('scope'), setRepoScope, { positionals: ['id'] });

  const worktree = repo.command('worktree').description(t("Add or remove a task's worktree"));
  bindOperation(worktree.command('add'), addWorktree, { positionals: ['id', 'repo'] });
  bindOperation(worktree.command('remove'), removeTaskWorktree, { positionals: ['id', 'repo'] });
}
