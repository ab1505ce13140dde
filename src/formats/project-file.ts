import { t } from '@vscode/l10n';
import { errorAt, type Fault } from '../model/problem';
import { PROJECT_STATUSES, type ProjectFields } from '../model/project';
import { editFields, FieldReader, formatFields, type FieldStyles } from './fields';
import { valuesReader } from './key-values';

const STYLES: FieldStyles<ProjectFields> = {
  name: 'line',
  slug: 'line',
  status: 'word',
  priority: 'word',
  created: 'word',
  goal: 'block',
  description: 'block',
  notes: 'block',
};

/** Eclipse keeps XML in a file of the same name. */
export function isEclipseProject(text: string): boolean {
  return /^\s*<(?:\?xml|projectDescription)/.test(text) || /^[ \t]*<projectDescription>/m.test(text);
}

export function parseProject(text: string): { fields: ProjectFields; faults: Fault[] } {
  const read = new FieldReader(text, readValues);
  const fields: ProjectFields = {
    name: read.text('name'),
    slug: read.text('slug'),
    status: read.status(PROJECT_STATUSES, 'active'),
    priority: read.priority(),
    created: read.date('created'),
    goal: read.text('goal'),
    description: read.text('description'),
    notes: read.text('notes'),
  };
  if (!PROJECT_KEYS.some((key) => read.has(key))) {
    read.faults.push(errorAt(1, t('This file has none of the keys of a project, such as "name:".')));
  }
  return { fields, faults: read.faults };
}

export function formatProject(fields: ProjectFields): string {
  return formatFields(STYLES, fields);
}

export function editProject(text: string, changes: Partial<ProjectFields>): string {
  return editFields(STYLES, text, parseProject(text).fields, changes);
}

export const PROJECT_KEYS = Object.keys(STYLES);
const readValues = valuesReader(PROJECT_KEYS);
