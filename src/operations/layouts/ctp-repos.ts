/** Context-task-planning's tasks, as the operations on repositories see them. */
import { basename, join } from 'node:path';
import { isFinished, type PlanEntry } from '../../model/layouts';
import type { Catalog } from '../../store/catalog';
import { exists } from '../../store/disk';
import { writerIn } from '../../store/layouts/ctp-sessions';
import { CTP, planningRegistry, readTaskState } from '../../store/layouts/ctp-state';
import { planEntriesOf } from '../../store/layouts/discovery';
import { orProblem } from '../../store/scan';
import type { RepoHolder, RepoTask } from '../repos/holders';
import { editState } from './ctp-state';

const SCOPE_CONSTRAINT = /^(Primary repo|Repo scope):/;

export function ctpTasksIn(catalog: Catalog, workspace: string): PlanEntry[] {
  return planEntriesOf(catalog).filter((entry) => entry.workspace === workspace && entry.layout === CTP);
}

export function planningHolder(catalog: Catalog, workspace: string): RepoHolder {
  return {
    name: basename(workspace),
    registry: planningRegistry(catalog.files, workspace),
    tasks: () => ctpTasksIn(catalog, workspace).map((entry) => ctpRepoTask(catalog, entry)),
  };
}

export function ctpRepoTask(catalog: Catalog, plan: PlanEntry): RepoTask {
  const { id, name, workspace } = plan;
  const state = orProblem([], () => readTaskState(catalog.files, plan));
  return {
    name: id,
    slug: name,
    holder: planningHolder(catalog, workspace),
    isOpen: !state || !isFinished(state),
    scope: { repo_scope: state?.repo_scope ?? [], primary_repo: state?.primary_repo ?? '' },
    ...(exists(join(workspace, '.git')) && { unscopedCheckout: workspace }),
    writer: () => writerIn(catalog.files, workspace, name),
    setScope(context, scope) {
      const said: Record<string, string> = {
        'Primary repo': scope.primary_repo,
        'Repo scope': scope.repo_scope.join(', '),
      };
      editState(context, plan, 'The repository scope changed.', ({ constraints }) => ({
        ...scope,
        constraints: constraints.map((constraint) => {
          const label = SCOPE_CONSTRAINT.exec(constraint)?.[1];
          return label === undefined ? constraint : `${label}: ${said[label] || '(unset)'}`;
        }),
      }));
    },
    // It has no run and no review. Reading refuses a state that is broken.
    assertMayLeave: () => void readTaskState(catalog.files, plan),
  };
}
