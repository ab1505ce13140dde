/** The bindings that context-task-planning keeps in `.planning/.sessions/`. A writer's file is its lease. */
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as v from 'valibot';
import { parseJson } from '../../formats/json-file';
import { formatStamped } from '../../formats/repo-files';
import { PLANNING_DIR } from '../../model/paths';
import { compareText } from '../../model/readiness';
import type { BindMode } from '../bindings';
import { listFolder } from '../disk';
import type { Files } from '../files';
import { readMemory } from '../memory';
import { orProblem } from '../scan';

/** Stands for every session that has no key. */
export const DEFAULT_SESSION = 'workspace:default';
const MAX_NAME = 48;

const sessionSchema = v.object({ session_key: v.string(), task_slug: v.string(), role: v.nullish(v.string(), '') });

export interface SessionRecord {
  file: string;
  key: string;
  slug: string;
  isWriter: boolean;
}

const dirOf = (workspace: string): string => join(workspace, PLANNING_DIR, '.sessions');

function fileOf(workspace: string, key: string): string {
  const clean = key.replace(/[^\w.-]+/g, '-').replace(/^[-.]+|[-.]+$/g, '') || 'session';
  const hash = createHash('sha1').update(key).digest('hex').slice(0, 12);
  return join(dirOf(workspace), `${clean.slice(0, MAX_NAME)}-${hash}.json`);
}

const sessions = new WeakMap<Files, Map<string, SessionRecord[]>>();

/** As for its own scripts, a file that cannot be read binds nothing. */
export function sessionsIn(files: Files, workspace: string): SessionRecord[] {
  const known = sessions.get(files) ?? new Map<string, SessionRecord[]>();
  const found =
    known.get(workspace) ??
    (orProblem([], () => listFolder(dirOf(workspace))) ?? [])
      .filter(({ name }) => name.endsWith('.json'))
      .flatMap(({ name }) => {
        const file = join(dirOf(workspace), name);
        const { value } = parseJson(readMemory(files, file), sessionSchema);
        return value
          ? [
              {
                file,
                key: value.session_key,
                slug: value.task_slug,
                isWriter: !/^\s*observer/i.test(value.role.normalize('NFKC')),
              },
            ]
          : [];
      })
      .sort((a, b) => compareText(a.key, b.key));
  sessions.set(files, known.set(workspace, found));
  return found;
}

export function writerIn(files: Files, workspace: string, slug: string): string | undefined {
  return sessionsIn(files, workspace).find((session) => session.slug === slug && session.isWriter)?.key;
}

/** The files to write, in order. Undefined if the task has another writer and `mode` is `write`. */
export function bindingFiles(
  files: Files,
  { workspace, name: slug }: { workspace: string; name: string },
  key: string,
  mode: BindMode,
  now: Date,
): [file: string, text: string][] | undefined {
  const all = sessionsIn(files, workspace);
  const rivals =
    mode === 'observe' ? [] : all.filter((other) => other.slug === slug && other.isWriter && other.key !== key);
  if (rivals.length > 0 && mode === 'write') return undefined;
  const textOf = (session_key: string, isWriter: boolean): string =>
    formatStamped({ session_key, task_slug: slug, role: isWriter ? 'writer' : 'observer' }, now);
  const own = all.find((session) => session.key === key);
  const isBound = own?.slug === slug && own.isWriter === (mode !== 'observe');
  return [
    ...rivals.map((rival): [string, string] => [rival.file, textOf(rival.key, false)]),
    ...(isBound ? [] : [[own?.file ?? fileOf(workspace, key), textOf(key, mode !== 'observe')] as [string, string]]),
  ];
}
