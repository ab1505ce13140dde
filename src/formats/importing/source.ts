/** What an adapter is given, and what it gives back. Every string in a task is someone else's text. */
import type * as v from 'valibot';
import type { Retrospective } from '../retrospective-file';

export interface Source {
  /** The file that was named, or one that an adapter looks for in the folder that was named. */
  path: string;
  text: string;
  /** Task Master's name for one of several lists in its file. */
  tag: string | undefined;
  /** Undefined for a file that is missing, or a link. */
  read: (path: string) => string | undefined;
  readJson: <Value>(path: string, schema: v.GenericSchema<unknown, Value>) => Value;
  /** The Markdown files in a folder, by their paths from it. */
  markdownIn: (dir: string, depth: number) => string[];
  /** Tells the user something in the preview. */
  remark: (message: string) => void;
}

/** Gives nothing for a file of another kind. */
export type Adapter = (source: Source) => Import | undefined;

export interface Import {
  /** The tool's own name. It goes into each task's notes, where it marks the task as imported. */
  from: string;
  tasks: ImportedTask[];
}

export interface ImportedItem {
  text: string;
  mark: ' ' | 'x' | '-';
  /** Markdown that goes under it. */
  detail?: string;
  /** A check in words. */
  claim?: string;
  /** The phase that starts with this step, and what the source says of it. */
  opens?: { number: string; title: string; detail: string };
  comment?: string;
}

export interface ImportedTask {
  /** Tells it from the others of its `home`. */
  id: string;
  /** The file or folder within which its id, and those in `needs`, hold. */
  home?: string;
  title: string;
  goal?: string;
  /** Markdown: all that belongs to no step. */
  background?: string;
  steps: ImportedItem[];
  criteria?: ImportedItem[];
  /** Only what the source itself would have run. */
  commands?: string[];
  status?: 'blocked' | 'completed' | 'cancelled';
  reason?: string;
  priority?: string;
  created?: Date;
  ended?: Date;
  needs?: string[];
  /** Where it was worked on, if the source holds the plans of many projects. */
  folder?: string;
  /** Files for the task's folder, by their paths in it. */
  papers: Record<string, string>;
  retrospective?: Retrospective;
}

/** The folder of a task that keeps a copy of what it was imported from. */
export const SOURCE_DIR = 'source';

const PRIORITY_OF = new Map([
  ['critical', 'P0'],
  ['high', 'P1'],
  ['medium', 'P2'],
  ['low', 'P3'],
]);

export function priorityNamed(name: string): string | undefined {
  return PRIORITY_OF.get(name.trim().toLowerCase());
}

export function dateFrom(text: string): Date | undefined {
  const [day] = /^\d{4}-\d\d-\d\d/.exec(text) ?? [];
  const date = new Date(`${day ?? ''}T12:00`);
  return day && !Number.isNaN(date.getTime()) ? date : undefined;
}

/** For a source that is one record among many in a JSON file. */
export function recordAsPaper(record: unknown): Record<string, string> {
  return { [`${SOURCE_DIR}/task.json`]: `${JSON.stringify(record, null, 2)}\n` };
}
