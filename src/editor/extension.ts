import * as vscode from 'vscode';
import { refreshLauncher } from '../store/launcher';
import { registerApprovedText } from './approved-text';
import { registerChatParticipant } from './chat-participant';
import { registerCodeLens } from './code-lens';
import { registerCommands } from './commands/register';
import { registerDiagnostics } from './diagnostics';
import { registerIsolationWarnings } from './isolation-warnings';
import { registerLanguage } from './language/register';
import { registerMcpServers } from './mcp-servers';
import { notifyError } from './notify';
import { PlanComments } from './plan-comments';
import { registerAttestationOffers } from './planning/attestation-offers';
import { registerRecordUpdates } from './record-updates';
import { RunFollower } from './run-follower';
import { registerShownTexts } from './shown-texts';
import { registerSnapshotFiles } from './snapshot-files';
import { registerStaleEditorReload } from './stale-editors';
import { registerStatusBar } from './status-bar';
import { registerTree } from './tree/register';
import { ViewOptions } from './tree/view-options';
import { registerUserSaves } from './user-saves';
import { Workspace } from './workspace';

export function activate(context: vscode.ExtensionContext): void {
  const workspace = new Workspace();
  const follower = new RunFollower(workspace);
  const viewOptions = new ViewOptions(context.workspaceState);
  context.subscriptions.push(
    workspace,
    follower,
    viewOptions,
    registerCommands(context, workspace, async () =>
      (await import('./commands/table')).commandTable(context, workspace, follower, viewOptions),
    ),
    new PlanComments(workspace),
    registerTree(workspace, viewOptions),
    registerLanguage(workspace),
    registerCodeLens(workspace),
    registerStatusBar(workspace),
    registerDiagnostics(workspace),
    registerApprovedText(workspace),
    registerSnapshotFiles(),
    registerRecordUpdates(workspace),
    registerShownTexts(),
    registerChatParticipant(workspace),
    registerMcpServers(context, workspace),
    registerIsolationWarnings(workspace),
    registerUserSaves(workspace),
    registerAttestationOffers(workspace),
    registerStaleEditorReload(workspace),
  );
  void workspace.refresh();
  keepAgentsConnected();
}

function keepAgentsConnected(): void {
  try {
    refreshLauncher();
  } catch (error) {
    notifyError(error);
  }
}
