/** Backlog.md: one Markdown file with front matter for each task, in `backlog/tasks/`. */
import { t } from '@vscode/l10n';
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { parseDocument, Scalar, visit } from 'yaml';
import { splitLines } from '../lines';
import { sectionText } from '../memory-files';
import { meaningOf } from '../outline/status-words';
import { readChecklist, withAStep } from './checklist';
import { dateFrom, priorityNamed, type Adapter, type ImportedTask, type Source } from './source';

const ENDINGS = new Map<string | undefined, ImportedTask['status']>([
  ['skipped', 'cancelled'],
  ['blocked', 'blocked'],
]);

const words = v.fallback(v.string(), '');
const frontMatterSchema = v.object({
  id: v.pipe(v.string(), v.regex(/\d$/)),
  title: v.string(),
  status: v.string(),
  priority: words,
  created_date: words,
  updated_date: words,
  dependencies: v.fallback(v.array(v.string()), []),
});

/** `task-7.01` and `BACK-7.1` are one task: a project may have changed its prefix or its padding. */
function numberOf(id: string): string {
  return id.replace(/^(?!draft)[a-z]+-/i, '').replace(/(?<!\d)0+(?=\d)/g, '');
}

/** Backlog.md allows `assignee: @name`, which YAML does not, so errors in other fields are passed over. */
function fieldsIn(frontMatter: string): unknown {
  const document = parseDocument(frontMatter, { schema: 'failsafe', logLevel: 'error' });
  visit(document, { Alias: (_key, { source }) => new Scalar(`*${source}`) });
  return document.toJS();
}

function readTask(path: string, text: string): ImportedTask | undefined {
  const lines = splitLines(text);
  const end = lines[0]?.trimEnd() === '---' ? lines.findIndex((line, at) => at > 0 && line.trimEnd() === '---') : -1;
  if (end < 0) return undefined;
  const parsed = v.safeParse(frontMatterSchema, fieldsIn(lines.slice(1, end).join('\n')));
  if (!parsed.success) return undefined;
  const { id, title, status, priority, created_date: created, updated_date: updated, dependencies } = parsed.output;
  const body = lines.slice(end + 1).join('\n');
  const section = (name: string): string => sectionText(body, new RegExp(`^${name}`, 'i'));
  const listIn = (name: string, as: string): ImportedTask => readChecklist(path, `## ${as}\n${section(name)}`);
  const criteria = ['acceptance criteria', 'definition of done'].flatMap(
    (name) => listIn(name, 'Acceptance Criteria').criteria ?? [],
  );
  const plan = listIn('implementation plan', 'Steps');
  const meaning = meaningOf(status.trim())?.status;
  const isDone = meaning === 'complete';
  return withAStep({
    id: numberOf(id),
    home: dirname(dirname(path)),
    title,
    goal: section('description').split(/\n\s*\n/)[0],
    background: [
      section('description'),
      plan.background?.replace('## Steps', ''),
      section('implementation notes'),
    ].join('\n\n'),
    steps: plan.steps.map((step) => (isDone ? { ...step, mark: 'x' } : step)),
    criteria: criteria.map((criterion) => ({ ...criterion, text: criterion.text.replace(/^#\d+ /, '') })),
    status: isDone ? 'completed' : ENDINGS.get(meaning),
    reason: meaning === 'skipped' || meaning === 'blocked' ? status : undefined,
    priority: priorityNamed(priority),
    created: dateFrom(created),
    ended: dateFrom(updated),
    needs: dependencies.map(numberOf),
    papers: readChecklist(path, text).papers,
  });
}

function readFolder({ read, markdownIn, remark }: Source, dir: string): ImportedTask[] {
  return markdownIn(dir, 1).flatMap((name) => {
    const task = readTask(join(dir, name), read(join(dir, name)) ?? '');
    if (!task && !/^readme\.md$/i.test(name)) remark(t('Skipped {0}: it has no id, title and status.', name));
    return task ?? [];
  });
}

/** One task's file stands for that task, and the `tasks` folder for all. */
export const backlog: Adapter = (source) => {
  const { path, text } = source;
  const isFolder =
    basename(path) === 'tasks' && source.markdownIn(path, 1).some((name) => /^[a-z]+-[\d.]+ - /i.test(name));
  const tasks = isFolder ? readFolder(source, path) : [readTask(path, text) ?? []].flat();
  if (tasks[0]?.home === undefined) return undefined;
  // A task that was tidied away into `completed/` holds nothing up.
  const finished = new Set(
    source.markdownIn(join(tasks[0].home, 'completed'), 1).map((name) => numberOf(name.split(' ')[0] ?? '')),
  );
  return {
    from: 'Backlog.md',
    tasks: tasks.map((task) => ({ ...task, needs: task.needs?.filter((id) => !finished.has(id)) })),
  };
};
