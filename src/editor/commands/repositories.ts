/** Registered repositories, scopes and worktrees. Their operations are loaded when one is first used. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { InPlacePlan } from '../../model/layouts';
import { Refusal } from '../../model/problem';
import { isOpen } from '../../model/task';
import { ask } from '../../operations/operation';
import { planEntriesOf } from '../../store/layouts/discovery';
import { notify } from '../notify';
import { withoutIcons } from '../plain-text';
import type { RootView } from '../root-view';
import type { Workspace } from '../workspace';
import { act, actAfterPreview, actOrForce } from './act';
import { askFor } from './questions';
import type { Commands } from './register';
import { answered, pick, projectOf, rootOf, taskOf, type Target } from './targets';

const registry = (): Promise<typeof import('../../operations/repos/registry')> =>
  import('../../operations/repos/registry');
const scopes = (): Promise<typeof import('../../operations/repos/task-scope')> =>
  import('../../operations/repos/task-scope');
const worktrees = (): Promise<typeof import('../../operations/repos/worktrees')> =>
  import('../../operations/repos/worktrees');

interface TaskRepos {
  root: RootView;
  id: string;
  scope: ReturnType<Awaited<ReturnType<typeof scopes>>['readRepoScope']['read']>;
}

export function repositoryCommands(workspace: Workspace): Commands {
  /** The task with a state.json that is meant, unless one of our own is. */
  async function stateTaskOf(
    target: Target,
    ability: string,
  ): Promise<{ root: RootView; plan: InPlacePlan } | undefined> {
    if (target.plan === undefined) {
      const { roots } = workspace;
      if (!roots.some(hasStateTasks) || target.task !== undefined || target.project !== undefined) return undefined;
      const kinds = [
        { value: true, label: t('Tasks') },
        { value: false, label: 'context-task-planning' },
      ];
      if (roots.some(({ catalog }) => catalog.projects.length > 0) && (await pick(t('Which layout?'), kinds)))
        return undefined;
    }
    const { root, plan } = await (await import('../planning/targets')).planOf(workspace, target, ability);
    return { root: await rootOf(workspace, { root }), plan };
  }

  async function holderOf(target: Target): Promise<{ root: RootView; project?: string; planning: boolean }> {
    const [only, another] = workspace.roots;
    if (only && !another && only.catalog.projects.length === 0 && hasStateTasks(only))
      return { root: only, planning: true };
    const found = await stateTaskOf(target, 'state');
    if (found)
      return {
        root: found.root,
        project: found.root.catalog.projectHolding(found.plan.workspace)?.name,
        planning: true,
      };
    const { root, project } = await projectOf(workspace, target);
    return { root, project: project.name, planning: false };
  }

  async function reposOf(target: Target, isOpenOnly = true): Promise<TaskRepos> {
    const found =
      (await stateTaskOf(target, isOpenOnly ? 'state-open' : 'state')) ??
      (await taskOf(workspace, target, (candidate) => !isOpenOnly || isOpen(candidate)));
    const { dir: id } = 'plan' in found ? found.plan : found.task;
    const scope = ask((await scopes()).readRepoScope, found.root.catalog, { id });
    if (scope.repos.length === 0) throw noneRegistered();
    return { root: found.root, id, scope };
  }

  return {
    async registerRepository(target) {
      const { root, ...holder } = await holderOf(target);
      const { discoverRepos, registerRepo } = await registry();
      const found = await pick<string | undefined>(t('Which repository?'), [
        ...ask(discoverRepos, root.catalog, holder).map(({ id, path }) => ({
          value: path,
          label: id,
          description: path,
        })),
        { value: undefined, label: t('Another folder…') },
      ]);
      const path = found ?? (await askFor(registerRepo, 'path', registerRepo.describe()));
      reportDone(await act(registerRepo, root.dir, { path, ...holder }));
    },

    async unregisterRepository(target) {
      const { root, ...holder } = await holderOf(target);
      const { listRepos, unregisterRepo } = await registry();
      const repos = ask(listRepos, root.catalog, holder);
      if (repos.length === 0) throw noneRegistered();
      const repo = await pick(
        t('Which repository?'),
        repos.map(({ id, path, tasks }) => ({ value: id, label: id, description: path, detail: tasks.join(', ') })),
      );
      reportDone(await actAfterPreview(unregisterRepo, root.dir, { repo, ...holder }, t('Unregister')));
    },

    async setRepositoryScope(target) {
      const { root, id, scope } = await reposOf(target);
      const items = scope.repos.map((repo) => ({
        label: repo.id,
        description: withoutIcons(repo.checkout),
        picked: scope.repo_scope.includes(repo.id),
      }));
      const placeHolder = t('The repositories that it may write in. With none, the plan alone decides.');
      const repo = answered(await vscode.window.showQuickPick(items, { placeHolder, canPickMany: true })).map(
        ({ label }) => label,
      );
      const choices = repo.map((value) => ({ value, label: value }));
      const primary = repo.length > 1 ? await pick(t('Which is the primary one?'), choices) : undefined;
      reportDone(await act((await scopes()).setRepoScope, root.dir, { id, repo, primary, clear: repo.length === 0 }));
    },

    async addWorktree(target) {
      const { root, id, scope } = await reposOf(target);
      const repo = await pickRepo(scope.repos);
      reportDone(await actAfterPreview((await worktrees()).addWorktree, root.dir, { id, repo }, t('Add')));
    },

    async removeWorktree(target) {
      const { root, id, scope } = await reposOf(target, false);
      const inWorktrees = scope.repos.filter(({ mode }) => mode === 'worktree');
      if (inWorktrees.length === 0) throw new Refusal(t('{0} has no worktree.', scope.task));
      const repo = await pickRepo(inWorktrees);
      reportDone(await actOrForce((await worktrees()).removeTaskWorktree, root.dir, { id, repo }, t('Delete Them')));
    },
  };
}

function hasStateTasks({ catalog }: RootView): boolean {
  return planEntriesOf(catalog).some(({ layout }) => layout === 'context-task-planning');
}

function pickRepo(repos: TaskRepos['scope']['repos']): Promise<string> {
  return pick(
    t('Which repository?'),
    repos.map(({ id, checkout }) => ({ value: id, label: id, description: checkout })),
  );
}

function noneRegistered(): Refusal {
  return new Refusal(t('No repository is registered here. Use Register Repository first.'));
}

function reportDone({ summary }: { summary: string }): void {
  notify('info', t('Done: {0}', summary));
}
