/** VS Code reads markup in several places that look like plain text. Users' text passes through here first. */
import * as vscode from 'vscode';
import { oneLine } from '../formats/lines';
import { visible } from '../model/text';

/** For quick picks, the status bar and CodeLens, where `$(name)` is an icon. */
export function withoutIcons(text: string): string {
  return oneLine(visible(text)).replace(/\$\((?=[\w~-]+\))/g, '\\$(');
}

/** For notifications, where `[text](command:…)` is a link that runs a command. */
export function withoutLinks(text: string): string {
  return visible(text).replaceAll('](', ']\u200B(');
}

export function tooltipOf(title: string, ...paragraphs: (string | null | undefined)[]): vscode.MarkdownString {
  const escaped = (text: string): string =>
    visible(text)
      .replace(/[!-/:-@[-`{-~]/g, '\\$&')
      .replace(/\n\s*/g, '  \n');
  const body = paragraphs.flatMap((text) => (text?.trim() ? [escaped(text.trim())] : []));
  return new vscode.MarkdownString([`**${escaped(oneLine(title))}**`, ...body].join('\n\n'));
}
