import * as vscode from 'vscode';
import { delegateStatusLabel } from '../../formats/delegate-files';
import { oneLine } from '../../formats/lines';
import { shownFrom } from '../../model/paths';
import { delegatesIn, memoryFilesIn, resultFileOf } from '../../store/memory';
import type { RootView } from '../root-view';
import { idOf, openAt, type Node } from './node';

/** A task or a plan of another layout. */
interface Owner {
  dir: string;
  /** The `id` by which operations find it. */
  reference: string;
  /** What makes its own row's id. */
  key: (string | boolean)[];
  /** More files to show among its memory. */
  papers?: string[];
}

export function memoryNodes(root: RootView, { dir, reference, key, papers = [] }: Owner): Node[] {
  const node = (file: string, label: string, icon: string, description = '', contextValue = ''): Node => ({
    treeItem: () => ({
      id: idOf(root, ...key, file),
      label: oneLine(label),
      description,
      contextValue,
      iconPath: new vscode.ThemeIcon(icon),
      command: openAt(file),
    }),
    children: () => [],
  });
  return [
    ...[...papers, ...memoryFilesIn(dir)].map((file) => node(file, shownFrom(dir, file), 'notebook')),
    ...delegatesIn(root.catalog.files, dir).map((lane) => ({
      ...node(
        resultFileOf(lane.dir),
        lane.title,
        'type-hierarchy-sub',
        `${delegateStatusLabel(lane.status)} · ${lane.id}`,
        `delegate_${lane.status}${lane.promoted_findings.length > 0 ? '_promoted' : ''}`,
      ),
      root: root.dir,
      lane: { id: reference, name: lane.id },
    })),
  ];
}
