import { t } from '@vscode/l10n';

export const PROJECT_STATUSES = ['active', 'idle', 'completed', 'archived'] as const;
type ProjectStatus = (typeof PROJECT_STATUSES)[number];

/** The keys of a `.project` file. */
export interface ProjectFields {
  name: string;
  slug: string;
  status: ProjectStatus;
  priority: string;
  created: string;
  goal: string;
  description: string;
  notes: string;
}

/** Under `project/`, `name` is the folder's name, whatever the file says. */
export interface Project extends Omit<ProjectFields, 'status'> {
  /** `unregistered` has no `.project` of ours; `unreadable` has one with an error. */
  status: ProjectStatus | 'unregistered' | 'unreadable';
  /** The real path of the project's folder. */
  dir: string;
  /** Where the root lists it; differs from `dir` for a symlinked project. */
  entry: string;
}

export function projectStatusLabel(status: Project['status']): string {
  switch (status) {
    case 'active':
      return t('active');
    case 'idle':
      return t('idle');
    case 'completed':
      return t('completed');
    case 'archived':
      return t('archived');
    case 'unregistered':
      return t('unregistered');
    case 'unreadable':
      return t('unreadable');
  }
}
