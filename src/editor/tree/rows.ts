import * as vscode from 'vscode';
import type { Node } from './node';

type Item = ReturnType<Node['treeItem']>;

interface Shown {
  item: Item;
  /** All of the item, for comparing. */
  look: string;
  /** Once VS Code has asked for them. */
  children?: Node[];
}

function describe(node: Node): Shown {
  const item = node.treeItem();
  const tooltip = item.tooltip instanceof vscode.MarkdownString ? item.tooltip.value : item.tooltip;
  return { item, look: JSON.stringify({ ...item, tooltip }) };
}

/**
 * Has VS Code redraw only the rows that changed. While it redraws a row it forgets those below, and a click on one of
 * them reaches its command with no row at all.
 */
export class Rows implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly emitter = new vscode.EventEmitter<Node[] | undefined>();
  readonly onDidChangeTreeData = this.emitter.event;
  private readonly shown = new WeakMap<Node, Shown>();
  private top: Node[] | undefined;
  /** VS Code's requests that came before the first reading. Answering them spares it a second round. */
  private readonly waiting: ((top: Node[]) => void)[] = [];

  /** VS Code parses every tooltip that it is given, so it gets one only when it is about to show it. */
  getTreeItem(node: Node): Item {
    return { ...this.shownOf(node).item, tooltip: undefined };
  }

  resolveTreeItem(_item: vscode.TreeItem, node: Node): Item {
    return this.shownOf(node).item;
  }

  getChildren(node?: Node): Node[] | Promise<Node[]> {
    if (node) return (this.shownOf(node).children ??= node.children());
    return this.top ?? new Promise((answer) => this.waiting.push(answer));
  }

  show(top: Node[]): void {
    const stale: Node[] = [];
    const before = this.top;
    this.top = this.reconcile(before ?? [], top, stale);
    if (!before) for (const answer of this.waiting.splice(0)) answer(this.top);
    else if (!areSame(before, this.top)) this.emitter.fire(undefined);
    else if (stale.length > 0) this.redraw(stale);
  }

  redraw(nodes: Node[]): void {
    this.emitter.fire(nodes);
  }

  dispose(): void {
    this.emitter.dispose();
  }

  /** The fresh rows, in the objects that VS Code already knows them by. */
  private reconcile(known: Node[], fresh: Node[], stale: Node[]): Node[] {
    const keyOf = ({ item, look }: Shown): string => item.id ?? look;
    const byKey = new Map(known.map((node) => [keyOf(this.shownOf(node)), node]));
    return fresh.map((node) => {
      const now = this.shownOf(node);
      const same = byKey.get(keyOf(now));
      if (!same) return node;
      byKey.delete(keyOf(now));
      const before = this.shownOf(same);
      if (before.children) now.children = this.reconcile(before.children, node.children(), stale);
      if (now.look !== before.look || !areSame(before.children ?? [], now.children ?? [])) stale.push(same);
      this.shown.set(same, now);
      return Object.assign(same, node);
    });
  }

  private shownOf(node: Node): Shown {
    let shown = this.shown.get(node);
    if (!shown) this.shown.set(node, (shown = describe(node)));
    return shown;
  }
}

function areSame(some: Node[], others: Node[]): boolean {
  return some.length === others.length && some.every((node, at) => node === others[at]);
}
