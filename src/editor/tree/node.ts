import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { shownFrom } from '../../model/paths';
import type { Problem } from '../../model/problem';
import type { Target } from '../commands/targets';
import { tooltipOf } from '../plain-text';
import type { RootView } from '../root-view';
import { uriOf } from '../uris';
import { icon } from './icons';

/** A row of the tree. It is also the argument that its menu's commands get. */
export interface Node extends Target {
  treeItem(): Pick<vscode.TreeItem, keyof vscode.TreeItem>;
  children(): Node[];
}

/** VS Code remembers by id whether a row is folded, so a row that should now unfold takes a new one. */
export function idOf(root: RootView, ...parts: (string | number | boolean)[]): string {
  return JSON.stringify([root.dir, ...parts]);
}

export function openAt(file: string, line?: number): vscode.Command {
  const options = line === undefined ? [] : [{ selection: new vscode.Range(line - 1, 0, line - 1, 0) }];
  return { title: t('Open'), command: 'vscode.open', arguments: [uriOf(file), ...options] };
}

export function problemNode(root: RootView, { file, line, message, severity }: Problem): Node {
  const place = `${shownFrom(root.dir, file)}:${line}`;
  return {
    root: root.dir,
    treeItem: () => ({
      label: message,
      description: place,
      tooltip: tooltipOf(place, message),
      iconPath: icon(
        severity,
        severity === 'error' ? 'problemsErrorIcon.foreground' : 'problemsWarningIcon.foreground',
      ),
      accessibilityInformation: { label: `${place}: ${message}` },
      command: openAt(file, line),
    }),
    children: () => [],
  };
}

export function folding(hasChildren: boolean, startsUnfolded: boolean): vscode.TreeItemCollapsibleState {
  const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
  if (!hasChildren) return None;
  return startsUnfolded ? Expanded : Collapsed;
}
