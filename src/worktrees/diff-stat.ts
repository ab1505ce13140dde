import { relative, sep } from 'node:path';
import type { Task } from '../model/task';
import { isNonEmpty } from '../model/work';
import type { Catalog } from '../store/catalog';
import { Source } from './source';
import { readSubtrees, resolveTreePath } from './tree-paths';

/** Returns `git diff --stat` of the changes that `task` made in a worktree, by repository. Empty if it has none. */
export async function readWorktreeDiffStat(catalog: Catalog, task: Task, maxLineCount: number): Promise<string> {
  const range = catalog.workOf(task).changes.worktree;
  if (!isNonEmpty(range)) return '';
  const source = Source.forTask(catalog, task);
  const store = await source.openStore();
  const [before, after] = await Promise.all([readSubtrees(store, range.base), readSubtrees(store, range.head)]);
  const sections: string[] = [];
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const trees = [before, after].map((subtrees) => subtrees.get(name) ?? store.emptyTree);
    const stat = await store.git.query('diff-tree', '-r', `--stat=100,80,${maxLineCount}`, ...trees);
    const directory = relative(source.root, resolveTreePath(source.root, name)).replaceAll(sep, '/');
    if (stat !== '') sections.push(directory === '' ? stat : `${directory}:\n ${stat}`);
  }
  return sections.join('\n');
}
