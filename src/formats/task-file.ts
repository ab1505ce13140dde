import { t } from '@vscode/l10n';
import { PLAN_FILE } from '../model/paths';
import { errorAt, type Fault } from '../model/problem';
import { TASK_STATUSES, type TaskFields } from '../model/task';
import { editFields, FieldReader, formatFields, type FieldStyles } from './fields';
import { valuesReader } from './key-values';

const STYLES: FieldStyles<TaskFields> = {
  id: 'word',
  title: 'line',
  project: 'line',
  status: 'word',
  priority: 'word',
  order: 'word',
  created: 'word',
  deadline: 'word',
  completed: 'word',
  depends_on: 'word',
  depends_on_cross: 'word',
  description: 'block',
  notes: 'block',
  plan_file: 'word',
  max_iterations: 'word',
};

/** With an error among the faults, `fields` is only what could be salvaged. */
export function parseTask(text: string): { fields: TaskFields; faults: Fault[] } {
  const read = new FieldReader(text, readValues);
  const fields: TaskFields = {
    id: read.word('id'),
    title: read.text('title'),
    project: read.text('project'),
    status: read.status(TASK_STATUSES, 'pending'),
    priority: read.priority(),
    order: read.number('order'),
    created: read.date('created'),
    deadline: read.date('deadline'),
    completed: read.date('completed'),
    depends_on: read.list('depends_on'),
    depends_on_cross: read.list('depends_on_cross'),
    description: read.text('description'),
    notes: read.text('notes'),
    plan_file: read.word('plan_file').replace(/^\.\//, '') || PLAN_FILE,
    max_iterations: read.number('max_iterations') ?? 0,
  };
  if (fields.id === '') read.faults.push(errorAt(read.lineOf('id'), t('This task has no id.')));
  if (/[\\/]|^\./.test(fields.plan_file)) {
    read.faults.push(errorAt(read.lineOf('plan_file'), t("plan_file must name a file in the task's own folder.")));
  }
  return { fields, faults: read.faults };
}

export function formatTask(fields: TaskFields): string {
  return formatFields(STYLES, fields);
}

export function editTask(text: string, changes: Partial<TaskFields>): string {
  return editFields(STYLES, text, parseTask(text).fields, changes);
}

export const TASK_KEYS = Object.keys(STYLES);
const readValues = valuesReader(TASK_KEYS);
