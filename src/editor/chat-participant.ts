import * as vscode from 'vscode';
import type { Workspace } from './workspace';

export function registerChatParticipant(workspace: Workspace): vscode.ChatParticipant {
  return vscode.chat.createChatParticipant('planManager.plan', async (request, _context, stream) =>
    (await import('./chat-answer')).answerInChat(workspace, request, stream),
  );
}
