/** Starts a run as a process of its own, which outlives the window or terminal that asked for it. */
import { t } from '@vscode/l10n';
import { spawn } from 'node:child_process';
import { closeSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { prepareRunDir } from '../execution/lease';
import { Refusal, type Remedy } from '../model/problem';
import type { Session } from '../operations/operation';
import type { RunRequest } from './request';

export interface LaunchOrder {
  root: string;
  request: RunRequest;
  language: string;
}

export interface Launched {
  taskId: string;
  taskDir: string;
  pid: number;
}

export type LaunchReply = Launched | { refusal: string; remedy: Remedy | undefined };

/** Resolves once the run holds its first task, and rejects with the reason if it cannot. */
export function launch(session: Session, request: RunRequest, language: string): Promise<Launched> {
  const crashLog = join(prepareRunDir(session.root), 'runner.log');
  rmSync(crashLog, { force: true });
  const stderr = openSync(crashLog, 'wx');
  // The build puts every entry point in one folder. On desktop VS Code, `execPath` is Electron.
  const child = spawn(process.execPath, [join(__dirname, 'runner.js')], {
    cwd: session.root,
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', stderr, 'ipc'],
  });
  closeSync(stderr);
  child.send({ root: session.root, request, language } satisfies LaunchOrder);
  return new Promise((resolve, reject) => {
    child.once('error', reject);
    child.once('close', () => {
      reject(new Refusal(t('The run ended before it began. See {0}.', crashLog)));
    });
    child.once('message', (message) => {
      const reply = message as LaunchReply;
      if (child.connected) child.disconnect();
      child.unref();
      if ('refusal' in reply) reject(new Refusal(reply.refusal, reply.remedy));
      else resolve(reply);
    });
  });
}
