/** Task Master's `tasks.json`: lists of tasks by tag, or in older files one list. */
import { t } from '@vscode/l10n';
import { dirname, join } from 'node:path';
import * as v from 'valibot';
import { Refusal } from '../../model/problem';
import { parseJson } from '../json-file';
import { boxMark } from '../plan-edits';
import { neededFirst } from './order';
import { priorityNamed, recordAsPaper, type Adapter, type ImportedItem, type ImportedTask } from './source';

const id = v.union([v.string(), v.number()]);
const words = v.nullish(v.string(), '');
const fields = {
  id,
  title: v.string(),
  description: words,
  details: words,
  testStrategy: words,
  status: v.pipe(words, v.trim(), v.toLowerCase()),
  dependencies: v.nullish(v.array(id), []),
};
const subtaskSchema = v.looseObject(fields);
const taskSchema = v.looseObject({ ...fields, priority: words, subtasks: v.nullish(v.array(subtaskSchema), []) });
const listSchema = v.object({ tasks: v.array(taskSchema) });
const anyList = v.object({ tasks: v.array(v.unknown()) });
type Subtask = v.InferOutput<typeof subtaskSchema>;

const STATUS_OF = new Map<string, ImportedTask['status']>([
  ['done', 'completed'],
  ['completed', 'completed'],
  ['cancelled', 'cancelled'],
  ['blocked', 'blocked'],
  ['deferred', 'blocked'],
]);

function asStep({ title, description, details, testStrategy, status }: Subtask): ImportedItem {
  const ending = STATUS_OF.get(status);
  const mark = boxMark(ending === 'completed', ending === 'cancelled');
  return { text: title, mark, claim: testStrategy, detail: `${description}\n\n${details}` };
}

function inOrder(task: Subtask, subtasks: Subtask[]): Subtask[] {
  return neededFirst(subtasks, ({ dependencies }) => {
    const needed = dependencies.map(String);
    return subtasks.filter((other) => needed.includes(String(other.id)) || needed.includes(`${task.id}.${other.id}`));
  });
}

function asTask(path: string, tag: string, task: v.InferOutput<typeof taskSchema>): ImportedTask {
  const { subtasks, testStrategy } = task;
  const status = STATUS_OF.get(task.status);
  // `4.2` is a subtask of task 4, which is a step of it here.
  const outside = subtasks.flatMap(({ dependencies }) => dependencies.filter((need) => String(need).includes('.')));
  const needs = [...task.dependencies, ...outside].map((need) => String(need).replace(/\..*/, ''));
  return {
    id: `${tag}/${task.id}`,
    home: path,
    title: task.title,
    goal: task.description,
    background: subtasks.length > 0 ? task.details : '',
    steps:
      subtasks.length > 0
        ? inOrder(task, subtasks).map(asStep)
        : [asStep({ ...task, description: '', testStrategy: '' })],
    criteria: testStrategy.trim() === '' ? [] : [{ text: testStrategy, mark: ' ' }],
    status,
    reason: status === 'blocked' || status === 'cancelled' ? task.status : undefined,
    priority: priorityNamed(task.priority),
    needs: needs.filter((need) => need !== String(task.id)).map((need) => `${tag}/${need}`),
    papers: recordAsPaper(task),
  };
}

export const taskMaster: Adapter = ({ path, text, tag: chosen, read, readJson, remark }) => {
  const whole = path.endsWith('.json') ? parseJson(text, v.record(v.string(), v.unknown())).value : undefined;
  const isUntagged = v.is(anyList, whole);
  const tags = isUntagged ? ['master'] : Object.keys(whole ?? {}).filter((name) => v.is(anyList, whole?.[name]));
  const state = parseJson(read(join(dirname(path), '..', 'state.json')) ?? '', v.object({ currentTag: v.string() }));
  const tag = chosen ?? [state.value?.currentTag, 'master'].find((name) => name && tags.includes(name)) ?? tags[0];
  if (tag === undefined || tags.length === 0) return undefined;
  if (!tags.includes(tag)) throw new Refusal(t('There is no tag "{0}". The tags are: {1}.', tag, tags.join(', ')));
  if (tags.length > 1)
    remark(
      t(
        'This is the tag "{0}". To import another, name it with --tag: {1}.',
        tag,
        tags.filter((name) => name !== tag).join(', '),
      ),
    );
  const list = isUntagged ? readJson(path, listSchema) : readJson(path, v.object({ [tag]: listSchema }))[tag];
  return { from: 'Task Master', tasks: (list?.tasks ?? []).map((task) => asTask(path, tag, task)) };
};
