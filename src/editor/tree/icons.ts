import * as vscode from 'vscode';
import type { Look, Tone } from '../../operations/looks';

const COLOURS: Record<Tone, string | undefined> = {
  plain: undefined,
  quiet: 'disabledForeground',
  active: 'charts.blue',
  good: 'testing.iconPassed',
  caution: 'problemsWarningIcon.foreground',
  bad: 'problemsErrorIcon.foreground',
};

export function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}

export function iconOf({ icon: name, tone }: Look): vscode.ThemeIcon {
  return icon(name, COLOURS[tone]);
}
