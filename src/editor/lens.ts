import * as vscode from 'vscode';

/** With no command, it is only a label. */
export function lens(line: number, title: string, command = '', argument?: object): vscode.CodeLens {
  const range = new vscode.Range(line - 1, 0, line - 1, 0);
  return new vscode.CodeLens(range, { title, command: command && `planManager.${command}`, arguments: [argument] });
}
