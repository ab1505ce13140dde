import type { FromPage, PageCommand } from '../editor/panels/messages';

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage): void;
  getState(): Record<string, unknown> | undefined;
  setState(state: Record<string, unknown>): void;
};

const api = acquireVsCodeApi();

export function send(message: FromPage): void {
  api.postMessage(message);
}

export function sendCommand(command: PageCommand['command'], about: Omit<PageCommand, 'type' | 'command'> = {}): void {
  send({ type: 'command', command, ...about });
}

/** A hidden webview is torn down; what is remembered here comes back with it. */
export function remember(key: string, value: unknown): void {
  api.setState({ ...api.getState(), [key]: value });
}

export function recall(key: string): unknown {
  return api.getState()?.[key];
}
