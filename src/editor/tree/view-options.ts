import * as vscode from 'vscode';

export type Grouping = 'project' | 'status';
const GROUPING_KEY = 'grouping';

/** How the tree is grouped and filtered. The grouping is remembered for the workspace. */
export class ViewOptions implements vscode.Disposable {
  filter = '';
  private readonly emitter = new vscode.EventEmitter<void>();
  readonly onDidChange = this.emitter.event;

  constructor(private readonly memory: vscode.Memento) {
    this.announce();
  }

  get grouping(): Grouping {
    return this.memory.get<Grouping>(GROUPING_KEY, 'project');
  }

  async groupBy(grouping: Grouping): Promise<void> {
    await this.memory.update(GROUPING_KEY, grouping);
    this.announce();
  }

  filterBy(text: string): void {
    this.filter = text.trim();
    this.announce();
  }

  dispose(): void {
    this.emitter.dispose();
  }

  private announce(): void {
    void vscode.commands.executeCommand('setContext', 'planManager.grouping', this.grouping);
    void vscode.commands.executeCommand('setContext', 'planManager.filtered', this.filter !== '');
    this.emitter.fire();
  }
}
