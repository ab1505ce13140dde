import { t } from '@vscode/l10n';
import { sep } from 'node:path';
import * as v from 'valibot';
import { splitLines } from '../formats/lines';
import type { Layout, InPlaceStatus } from '../model/layouts';
import { FINDINGS_FILE, RETROSPECTIVE_FILE, TASK_FILE } from '../model/paths';
import { atOnce, type Pausing } from '../model/pausing';
import { byOpenFirst } from '../model/readiness';
import { type Task, type TaskStatus } from '../model/task';
import { fold, holdsAll, wordsOf } from '../model/words';
import type { Catalog } from '../store/catalog';
import { plansOf } from '../store/layouts/plans';
import { shelvedOf } from '../store/layouts/shelves';
import { isPlainPath, memoryFilesIn } from '../store/memory';
import { orProblem } from '../store/scan';
import { count, line, projectReference } from './inputs';
import { defineQuery } from './operation';

const DEFAULT_LIMIT = 50;
const EXCERPT_LENGTH = 160;

type Found = { id: string; title: string; dir: string } & (
  { project: string; status: TaskStatus; layout?: undefined } | { layout: Layout; status: InPlaceStatus }
);

/** Its line is the one that holds most of the words. */
export type Hit = Found & { file: string; line: number; excerpt: string };

function filesOf(task: Task): string[] {
  return [TASK_FILE, task.plan_file, FINDINGS_FILE, RETROSPECTIVE_FILE].map((name) => task.dir + sep + name);
}

const textOf = ({ files }: Catalog, file: string): string => orProblem([], () => files.readRare(file)) ?? '';

/** The keys of `.task` are in every task, so only its values are searched. */
function searchableText(catalog: Catalog, task: Task): string {
  const [, ...others] = filesOf(task);
  return [task.id, task.title, task.description, task.notes, ...others.map((file) => textOf(catalog, file))].join('\n');
}

/** Plans of other layouts, with their stashes and archives. */
function inPlaceHits(catalog: Catalog, words: string[], workspace: string | undefined): Hit[] {
  const plans = plansOf(catalog).map(({ id, title, layout, status, dir, file, workspace: home }) => ({
    found: { id, title, layout, status, dir },
    files: [...new Set([file, ...memoryFilesIn(dir)])],
    home,
  }));
  const shelved = (['stash', 'archive'] as const).flatMap((shelf) =>
    shelvedOf(catalog, shelf).map(({ name, path, files, workspace: home }) => ({
      found: {
        id: `${shelf}/${name}`,
        title: name,
        layout: 'superpower-planning' as const,
        status: shelf === 'stash' ? ('paused' as const) : ('archived' as const),
        dir: path,
      },
      files,
      home,
    })),
  );
  return [...plans, ...shelved]
    .filter(({ home }) => workspace === undefined || home === workspace)
    .map((one) => ({ ...one, files: one.files.filter(isPlainPath) }))
    .filter(({ found, files }) =>
      holdsAll([found.id, found.title, ...files.map((file) => textOf(catalog, file))].join('\n'), words),
    )
    .map(({ found, files }) => hitIn(catalog, found, files, words));
}

function hitIn(catalog: Catalog, found: Found, files: string[], words: string[]): Hit {
  let best = { file: files[0] ?? found.dir, line: 1, text: found.title, matched: 0 };
  for (const file of files) {
    splitLines(textOf(catalog, file)).forEach((candidate, at) => {
      const matched = words.filter((word) => holdsAll(candidate, [word])).length;
      if (matched > best.matched) best = { file, line: at + 1, text: candidate.trim(), matched };
    });
  }
  const firstMatch = Math.max(...words.map((word) => fold(best.text).indexOf(word)));
  const from = Math.max(Math.min(firstMatch - EXCERPT_LENGTH / 4, best.text.length - EXCERPT_LENGTH), 0);
  return { ...found, file: best.file, line: best.line, excerpt: best.text.slice(from, from + EXCERPT_LENGTH) };
}

export const search = defineQuery({
  describe: () => t('Search tasks, plans, findings and retrospectives'),
  input: () =>
    v.object({
      text: line(t('Words that must all appear')),
      project: v.optional(projectReference()),
      limit: v.optional(count(t('Show at most this many'), 1), DEFAULT_LIMIT),
    }),
  read: (catalog, { text, project, limit }) => atOnce(searchFor(catalog, text, project, limit)),
});

export function* searchFor(catalog: Catalog, text: string, project?: string, limit = DEFAULT_LIMIT): Pausing<Hit[]> {
  const words = wordsOf(text);
  const tasks = (project === undefined ? catalog.tasks : catalog.tasksOf(catalog.findProject(project))).toSorted(
    byOpenFirst,
  );
  const found = new Set<Task>();
  // A match in the id or title comes first. Other files are read only until the list is full.
  for (const textOfTask of [({ id, title }: Task) => `${id} ${title}`, (task: Task) => searchableText(catalog, task)]) {
    for (const task of tasks) {
      if (found.size >= limit) break;
      if (!found.has(task) && holdsAll(textOfTask(task), words)) found.add(task);
      yield;
    }
  }
  const hits = [...found].map((task) => {
    const { id, title, status, dir } = task;
    return hitIn(catalog, { id, title, project: task.project, status, dir }, filesOf(task), words);
  });
  const workspace = project === undefined ? undefined : catalog.findProject(project).dir;
  return [...hits, ...inPlaceHits(catalog, words, workspace)].slice(0, limit);
}
