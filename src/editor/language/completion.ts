import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { LIST_ENTRY } from '../../formats/plan-sections';
import { PROJECT_KEYS } from '../../formats/project-file';
import { TASK_KEYS } from '../../formats/task-file';
import { isWithin, TASK_FILE } from '../../model/paths';
import { PLAN_STATUSES } from '../../model/plan';
import { PROJECT_STATUSES } from '../../model/project';
import { PRIORITIES, TASK_STATUSES, type Task } from '../../model/task';
import { holdsAll, wordsOf } from '../../model/words';
import { pathOf } from '../buffers';
import type { Workspace } from '../workspace';
import { RECORD_LANGUAGE } from './selectors';

const MAX_IDS = 200;
const { EnumMember, Property, Reference, Snippet } = vscode.CompletionItemKind;

export function completionsAt(
  workspace: Workspace,
  document: vscode.TextDocument,
  at: vscode.Position,
): vscode.CompletionList {
  const path = pathOf(document) ?? '';
  const before = document.lineAt(at).text.slice(0, at.character);
  const word = /[\w-]*$/.exec(before)?.[0] ?? '';
  const list = new vscode.CompletionList();
  const others = (): Task[] => {
    const tasks = workspace.rootHolding(path)?.catalog.tasks.filter((task) => task.dir !== dirname(path)) ?? [];
    // VS Code filters a short list itself, and asks for a long one again at each key.
    list.isIncomplete = tasks.length > MAX_IDS;
    return list.isIncomplete ? firstMatches(tasks, word, path) : tasks;
  };
  if (document.languageId === RECORD_LANGUAGE) list.items = inRecord(before, basename(path) === TASK_FILE, others);
  else if (workspace.taskOfPlan(document)) list.items = inPlan(before, word, others);
  for (const item of list.items) item.range = new vscode.Range(at.translate(0, -word.length), at);
  return list;
}

/** Those that lie beside the task of `file` come first. */
function firstMatches(tasks: Task[], word: string, file: string): Task[] {
  const typed = wordsOf(word);
  const matches = tasks.filter(({ id, title }) => holdsAll(`${id} ${title}`, typed));
  const tasksDir = dirname(dirname(file));
  return [...new Set([...matches.filter(({ dir }) => isWithin(tasksDir, dir)), ...matches])].slice(0, MAX_IDS);
}

function words(values: readonly string[]): vscode.CompletionItem[] {
  return values.map((value, at) =>
    Object.assign(new vscode.CompletionItem(value, EnumMember), { sortText: String(at) }),
  );
}

function ids(tasks: Task[]): vscode.CompletionItem[] {
  return tasks.map(({ id, title }) =>
    Object.assign(new vscode.CompletionItem({ label: id, description: title }, Reference), {
      filterText: `${id} ${title}`,
    }),
  );
}

function inRecord(before: string, isTask: boolean, others: () => Task[]): vscode.CompletionItem[] {
  if (/^status: /.test(before)) return words(isTask ? TASK_STATUSES : PROJECT_STATUSES);
  if (/^priority: /.test(before)) return words(PRIORITIES);
  if (/^depends_on(_cross)?: /.test(before)) return ids(others());
  if (!/^\w*$/.test(before)) return [];
  return (isTask ? TASK_KEYS : PROJECT_KEYS).map((key) =>
    Object.assign(new vscode.CompletionItem(key, Property), { insertText: `${key}: ` }),
  );
}

function inPlan(before: string, word: string, others: () => Task[]): vscode.CompletionItem[] {
  if (/^Plan Status: \w*$/.test(before)) return words(PLAN_STATUSES);
  if (/^[A-Z0-9]+-\d*$/.test(word)) return ids(others());
  if (!LIST_ENTRY.test(before) || word === '') return [];
  const snippet = (label: string, text: string): vscode.CompletionItem =>
    Object.assign(new vscode.CompletionItem(label, Snippet), { insertText: new vscode.SnippetString(text) });
  return [
    snippet('-> verify:', '-> verify: `$1`'),
    snippet('write-exception:', '(write-exception: $1)'),
    snippet('run:', 'run: `$1`'),
  ];
}
