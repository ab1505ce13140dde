/** Finds out which tool a file or folder is from, and reads its plans. */
import { t } from '@vscode/l10n';
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { ADAPTERS, ENTRIES } from '../formats/importing/adapters';
import type { Import, Source } from '../formats/importing/source';
import { assertNoConflict } from '../formats/lines';
import { PLANNING_DIR, PROGRESS_FILE, TASK_FILE } from '../model/paths';
import { Refusal } from '../model/problem';
import { exists, isFolder, listFolder, realPath } from './disk';
import type { Files } from './files';
import { RESERVED_NAMES } from './layouts/discovery';

const byName = new Intl.Collator('en', { numeric: true }).compare;

function markdownIn(dir: string, depth: number): string[] {
  if (depth === 0 || realPath(dir) !== dir) return [];
  return listFolder(dir)
    .flatMap((entry) => {
      if (entry.name.startsWith('.') || entry.name === 'node_modules') return [];
      if (!entry.isDirectory()) return entry.name.endsWith('.md') ? [entry.name] : [];
      return markdownIn(join(dir, entry.name), depth - 1).map((name) => `${entry.name}/${name}`);
    })
    .sort(byName);
}

export function readImports(
  files: Files,
  named: string,
  tag: string | undefined,
): { imports: Import[]; remarks: string[] } {
  const path = realPath(named);
  if (!exists(path)) throw new Refusal(t('The file {0} does not exist.', named));
  const remarks = new Set<string>();
  const tools: Omit<Source, 'path' | 'text'> = {
    tag,
    markdownIn,
    remark: (message) => remarks.add(message),
    readJson: (file, schema) => files.readJson(file, schema),
    // A cloned repository could link `findings.md` to a secret, and have it copied into a task and its prompts.
    read(file) {
      if (realPath(file) === file) return files.read(file);
      remarks.add(t('Left out {0}: it is a link.', file));
      return undefined;
    },
  };

  function recognise(file: string): Import | undefined {
    const source = { ...tools, path: file, text: tools.read(file) ?? '' };
    assertNoConflict(file, source.text);
    for (const adapter of ADAPTERS) {
      const found = adapter(source);
      if (found) return found.tasks.some(({ steps }) => steps.length > 0) || file.endsWith('.json') ? found : undefined;
    }
    return undefined;
  }

  function inFolder(dir: string): Import[] {
    if (exists(join(dir, TASK_FILE))) return [];
    const entries = [
      ...ENTRIES.map((name) => join(dir, name)).filter(exists),
      ...(basename(dir) === 'tasks' ? [dir] : []),
    ];
    for (const entry of entries) {
      const found = recognise(entry);
      if (found && (found.from !== 'Markdown' || basename(entry) !== PROGRESS_FILE)) return [found];
    }
    return [];
  }

  function inSubfolders(dir: string): Import[] {
    const names = listFolder(dir).flatMap((entry) => (entry.isDirectory() ? [entry.name] : []));
    return names
      .filter((name) => !name.startsWith('.') && !RESERVED_NAMES.includes(name))
      .sort(byName)
      .flatMap((name) => inFolder(join(dir, name)));
  }

  const own = isFolder(path) ? inFolder(path) : [recognise(path) ?? []].flat();
  // In `.planning/`, a plan at the top and named ones lie side by side.
  const looksBelow = isFolder(path) && (own.length === 0 || basename(path) === PLANNING_DIR);
  const imports = looksBelow ? [...own, ...inSubfolders(path)] : own;
  if (imports.length === 0) {
    // Where the JSON is broken, that is the thing to say.
    if (path.endsWith('.json')) files.readJson(path, v.unknown());
    throw new Refusal(
      t('Found no plan in {0}: no phases, steps or checkboxes, and no file of a tool that can be imported.', named),
    );
  }
  return { imports, remarks: [...remarks] };
}
