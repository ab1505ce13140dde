import * as vscode from 'vscode';
import { messageOf } from '../model/problem';
import { withoutLinks } from './plain-text';

export type Offers = Record<string, () => unknown>;

const SHOW = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Shows a notification with a button for each offer, without waiting for an answer. */
export function notify(level: keyof typeof SHOW, message: string, offers: Offers = {}): void {
  Promise.resolve(SHOW[level](withoutLinks(message), ...Object.keys(offers)))
    .then((chosen) => (chosen === undefined ? undefined : offers[chosen]?.()))
    .catch(notifyError);
}

export function notifyError(error: unknown): void {
  notify('error', messageOf(error));
}

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  return (await showDialog(question, detail, [yes])) === yes;
}

/** Returns the button that was clicked, or undefined if the modal dialog was cancelled. */
export function showDialog(question: string, detail: string, buttons: string[]): Thenable<string | undefined> {
  const options = { modal: true, detail: withoutLinks(detail) };
  return vscode.window.showWarningMessage(withoutLinks(question), options, ...buttons);
}
