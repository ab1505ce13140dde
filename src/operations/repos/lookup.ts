/** Finds the folder or task that a command on repositories is about. */
import { t } from '@vscode/l10n';
import { Refusal } from '../../model/problem';
import type { Catalog } from '../../store/catalog';
import { assertWriter, finder } from '../focus';
import { ctpTasksIn, planningHolder } from '../layouts/ctp-repos';
import { projectHolder, type RepoHolder, type RepoTask } from './holders';

export interface HolderChoice {
  project?: string | undefined;
  planning: boolean;
}

/** A folder may hold both kinds of task. Their registries are apart, since an agent may write the one in `.planning/`. */
export function findHolder(catalog: Catalog, { project, planning }: HolderChoice): RepoHolder {
  if (planning) return planningHolder(catalog, project === undefined ? catalog.root : catalog.findProject(project).dir);
  if (project !== undefined) return projectHolder(catalog, project);
  const [only, another] = catalog.projects;
  if (only && !another) return projectHolder(catalog, only.name);
  const ofPlanning = planningHolder(catalog, catalog.root);
  if (!only && ctpTasksIn(catalog, catalog.root).length + ofPlanning.registry.repos.length > 0) return ofPlanning;
  throw new Refusal(t('{0} is required.', only ? '--project' : '--planning'));
}

export function findRepoTask(catalog: Catalog, id: string): RepoTask {
  return finder.named(catalog, id).repoTask();
}

export function repoTaskToEdit(catalog: Catalog, id: string): RepoTask {
  const subject = finder.named(catalog, id);
  if (subject.plan) assertWriter(subject);
  return subject.repoTask();
}
