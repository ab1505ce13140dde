import * as vscode from 'vscode';
import { version } from '../../package.json';
import type { Workspace } from './workspace';

/** Offers the editor's chat one MCP server for each root. It can start runs, so an untrusted workspace gets none. */
export function registerMcpServers(context: vscode.ExtensionContext, workspace: Workspace): vscode.Disposable {
  const definitions = (): vscode.McpStdioServerDefinition[] =>
    (vscode.workspace.isTrusted ? workspace.roots : []).map(
      ({ dir }, _, roots) =>
        new vscode.McpStdioServerDefinition(
          // The editor tells servers apart by label, and two roots may have the same name.
          roots.length === 1 ? 'Plan Manager' : `Plan Manager (${dir})`,
          // On desktop VS Code, `execPath` is Electron.
          process.execPath,
          [context.asAbsolutePath('dist/cli.js'), 'mcp', '--root', dir, '--locale', workspace.language],
          { ELECTRON_RUN_AS_NODE: '1' },
          version,
        ),
    );
  const changed = new vscode.EventEmitter<void>();
  let offered = '';
  return vscode.Disposable.from(
    changed,
    workspace.onDidChange(() => {
      const current = JSON.stringify(definitions());
      if (current === offered) return;
      offered = current;
      changed.fire();
    }),
    vscode.lm.registerMcpServerDefinitionProvider('planManager', {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions: () => workspace.settled().then(definitions),
    }),
  );
}
