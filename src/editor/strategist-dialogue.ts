/** The strategist's side of the editor: its progress, its words as they come, and its questions. */
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import type { Question } from '../formats/replies';
import type { Session } from '../operations/operation';
import type { Dialogue } from '../strategist/conversation';
import { sessionFor, withRemedies } from './commands/act';
import { answered, Dismissed } from './commands/targets';
import { notify } from './notify';
import { withoutIcons, withoutLinks } from './plain-text';

export class StrategistLog implements vscode.Disposable {
  private channel: vscode.OutputChannel | undefined;
  private readonly closing = new AbortController();

  /** With its progress shown, and the way past a missing agent or the wrong role offered. */
  consult<Result>(
    root: string,
    title: string,
    work: (session: Session, dialogue: Dialogue) => Promise<Result>,
  ): Promise<Result> {
    return withRemedies(root, () => this.during(title, (dialogue) => work(sessionFor(root), dialogue)));
  }

  dispose(): void {
    this.closing.abort();
    this.channel?.dispose();
  }

  private async during<Result>(title: string, work: (dialogue: Dialogue) => Promise<Result>): Promise<Result> {
    const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    return vscode.window.withProgress(options, async (_progress, token) => {
      const cancelled = new AbortController();
      token.onCancellationRequested(() => cancelled.abort());
      let isShown = false;
      const onOutput = (text: string): void => {
        this.channel ??= vscode.window.createOutputChannel(t('Plan Manager: Strategist'));
        if (!isShown) this.channel.show(true);
        isShown = true;
        this.channel.append(text);
      };
      const stop = AbortSignal.any([cancelled.signal, this.closing.signal]);
      try {
        return await work({
          stop,
          onOutput,
          onWarning: (text) => notify('warning', text),
          ask: (question) => ask(question, token),
        });
      } catch (error) {
        throw stop.aborted ? new Dismissed() : error;
      }
    });
  }
}

/** An input box wraps a long question, which a quick pick cannot, so the options are numbered in it. */
async function ask({ question, options }: Question, token: vscode.CancellationToken): Promise<string> {
  return answered(
    await vscode.window.showInputBox(
      {
        title: t('The agent asks'),
        prompt: withoutLinks(
          withoutIcons([question, ...options.map((option, at) => `(${at + 1}) ${option}`)].join(' ')),
        ),
        placeHolder: t('Your answer (leave it empty to let the agent decide):'),
        ignoreFocusOut: true,
      },
      token,
    ),
  ).trim();
}
