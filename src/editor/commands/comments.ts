import * as vscode from 'vscode';
import { commentOnPlan, removeComment } from '../../operations/comments';
import type { ShownComment } from '../plan-comments';
import type { Workspace } from '../workspace';
import { act } from './act';
import type { Commands } from './register';

export function commentCommands(workspace: Workspace): Commands {
  return {
    async addComment(argument) {
      const { thread, text } = argument as vscode.CommentReply;
      const document = await vscode.workspace.openTextDocument(thread.uri);
      const found = workspace.taskOfPlan(document);
      if (!found) return;
      await act(commentOnPlan, found.root.dir, { id: found.task.dir, line: (thread.range?.start.line ?? 0) + 1, text });
      // VS Code made this one for the typing; the stored comment gets a thread of ours.
      if (thread.comments.length === 0) thread.dispose();
    },
    async removeComment(argument) {
      const { ref, id } = argument as ShownComment;
      await act(removeComment, ref.root, { id: ref.task, comment: id });
    },
  };
}
