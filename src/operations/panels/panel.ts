/** A panel is data. The webview, Markdown and JSON are three renderings of it. */
import type { RemoteLookup } from '../../execution/remotes';
import type { Task, TaskStatus } from '../../model/task';
import type { Catalog } from '../../store/catalog';
import type { Look } from '../looks';

/** Where a cell leads in the editor. In Markdown it is only its text. */
export type Link =
  | { panel: PanelRequest }
  | { file: string; line: number }
  | { command: 'restoreTrashed' | 'purgeTrashed' | 'renumberTasks' | 'changeSetting' | 'removePanel'; name?: string };

/** Always plain text, whoever wrote it. */
export type Cell = string | { text: string; link?: Link; look?: Look };

export type Block = { title: string } & (
  | { kind: 'text'; text: string }
  | { kind: 'facts'; facts: [label: string, value: Cell][] }
  | { kind: 'list'; items: Cell[]; empty: string }
  | { kind: 'table'; columns: string[]; rows: Cell[][]; empty: string; actions?: Cell[][] }
);

export interface Panel {
  title: string;
  blocks: Block[];
}

export interface PanelRequest {
  name: string;
  /** The project, task or item that it is about. */
  target?: string;
  project?: string;
  status?: TaskStatus;
  limit?: number;
  owner?: string;
}

export interface PanelContext {
  catalog: Catalog;
  request: PanelRequest;
  /** Absent where nothing may be run, as in an untrusted workspace. */
  remotes: RemoteLookup | undefined;
}

export function textOf(cell: Cell): string {
  return typeof cell === 'string' ? cell : cell.text;
}

export function table(title: string, columns: string[], rows: Cell[][], empty = ''): Block {
  return { kind: 'table', title, columns, rows, empty };
}

export function list(title: string, items: Cell[], empty = ''): Block {
  return { kind: 'list', title, items, empty };
}

export function hasContent(block: Block): boolean {
  return block.kind === 'list' ? block.items.length > 0 : block.kind !== 'table' || block.rows.length > 0;
}

/** Empty values are left out. */
export function facts(title: string, entries: [string, Cell | number | null][]): Block {
  const given = entries.flatMap(([label, value]): [string, Cell][] =>
    value === null || value === '' ? [] : [[label, typeof value === 'number' ? String(value) : value]],
  );
  return { kind: 'facts', title, facts: given };
}

/** No block at all for empty text. */
export function prose(title: string, text: string): Block[] {
  return text === '' ? [] : [{ kind: 'text', title, text }];
}

export function taskCell(task: Task, text = task.id): Cell {
  return { text, link: { panel: { name: 'task', target: task.dir } } };
}

export function projectCell(name: string): Cell {
  return { text: name, link: { panel: { name: 'project', target: name } } };
}

/** The tasks that a request asks for. */
export function tasksFor({ catalog, request }: PanelContext): Task[] {
  const tasks = request.project === undefined ? catalog.tasks : catalog.tasksOf(catalog.findProject(request.project));
  return tasks.filter((task) => request.status === undefined || task.status === request.status);
}
