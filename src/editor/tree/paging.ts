import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { RootView } from '../root-view';
import { icon } from './icons';
import { idOf, type Node } from './node';

/** VS Code asks for every row of an unfolded list at once, at each change. */
const PAGE = 200;

/** The first rows of a long list, then one that unfolds to the next. `list` names it among the root's lists. */
export function paged<Item>(
  root: RootView,
  list: string,
  items: Item[],
  nodeOf: (item: Item) => Node,
  from = 0,
): Node[] {
  const rows = items.slice(from, from + PAGE).map((item) => nodeOf(item));
  const left = items.length - from - PAGE;
  const more: Node = {
    root: root.dir,
    treeItem: () => ({
      id: idOf(root, 'more', list, from),
      label: t('{0} more', left),
      iconPath: icon('ellipsis'),
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    }),
    children: () => paged(root, list, items, nodeOf, from + PAGE),
  };
  return left > 0 ? [...rows, more] : rows;
}
