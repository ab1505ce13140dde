import * as vscode from 'vscode';
import type { Target } from '../commands/targets';
import type { Node } from './node';

const MIME_TYPE = 'application/vnd.code.tree.planmanager.tasks';

export interface Drop extends Target {
  dragged: Target[];
}

function targetOf({ root, project, task, item, status, plan, part }: Node): Target {
  return { root, project, task, item, status, plan, part };
}

/** A drop is a command like any other, so it gets the same checks and the same error reports. */
export const dragAndDrop: vscode.TreeDragAndDropController<Node> = {
  dragMimeTypes: [MIME_TYPE],
  dropMimeTypes: [MIME_TYPE],

  handleDrag(nodes, transfer) {
    transfer.set(
      MIME_TYPE,
      new vscode.DataTransferItem(nodes.filter((node) => node.task !== undefined || node.part).map(targetOf)),
    );
  },

  async handleDrop(onto, transfer) {
    const dragged: unknown = transfer.get(MIME_TYPE)?.value;
    if (!onto || !Array.isArray(dragged)) return;
    const arePlanParts = (dragged as Target[]).some(({ part }) => part);
    if (!arePlanParts && onto.plan !== undefined) return;
    await vscode.commands.executeCommand(arePlanParts ? 'planManager.dropPart' : 'planManager.drop', {
      ...targetOf(onto),
      dragged: dragged as Target[],
    } satisfies Drop);
  },
};
