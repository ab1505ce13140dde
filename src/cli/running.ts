/** The commands that start a run, look ahead at one, or follow one. The runner is loaded only when they act. */
import { t } from '@vscode/l10n';
import type { Command } from 'commander';
import { setTimeout as sleep } from 'node:timers/promises';
import * as v from 'valibot';
import { TranscriptReader, transcriptFile } from '../execution/transcript';
import type { Task } from '../model/task';
import { visible } from '../model/text';
import type { Request } from '../model/work';
import { flag, taskReference } from '../operations/inputs';
import { parseInput, perform, type Session } from '../operations/operation';
import { runInput } from '../operations/run-input';
import { allowUnsandboxed } from '../operations/setup';
import { answerRequest } from '../operations/steering';
import { isRunning } from '../operations/task-edits';
import { describeRequest } from '../operations/task-view';
import { interruptSignal } from '../runner/interrupt';
import type { RunRequest } from '../runner/request';
import { Catalog } from '../store/catalog';
import { languageFor } from '../store/language';
import { addInput } from './options';
import { globalsOf, sessionOf } from './session';
import {
  answerTo,
  confirm,
  isInteractive,
  localeOfTerminal,
  print,
  printAside,
  printError,
  printJson,
} from './terminal';

const FOLLOW_MS = 200;

function echo(text: string): void {
  process.stdout.write(visible(text.replaceAll('\r', '')));
}

export function bindRun(command: Command, onlyResume: boolean): void {
  const schema = runInput();
  const collect = addInput(command, onlyResume ? v.object(v.omit(schema, ['projects', 'auto']).entries) : schema, [
    'id',
  ]);
  command.option('--allow-unsandboxed', allowUnsandboxed.describe());
  command.action(async () => {
    const request = { ...parseInput(schema, collect()), onlyResume };
    if (command.getOptionValue('allowUnsandboxed')) await perform(allowUnsandboxed, sessionOf(command), {});
    // A run that is left alone for long must not find out at its first turn that it cannot work.
    if (!onlyResume && (request.auto || request.overnight)) {
      const { assertFit, describePreflight, preflight } = await import('../runner/preflight');
      const lines = await preflight(sessionOf(command), request, false);
      if (!globalsOf(command).json) print(describePreflight(lines));
      assertFit(lines);
    }
    await (request.detach ? runDetached : runHere)(command, request);
  });
}

export function bindPreflight(command: Command): void {
  const schema = runInput();
  const collect = addInput(command, v.object(v.omit(schema, ['detach', 'replay']).entries), ['id']);
  command.action(async () => {
    const { describePreflight, preflight } = await import('../runner/preflight');
    const lines = await preflight(sessionOf(command), { ...parseInput(schema, collect()), onlyResume: false }, true);
    if (globalsOf(command).json) printJson(lines);
    else print(describePreflight(lines));
    process.exitCode = lines.some(({ level }) => level === 'problem') ? 1 : 0;
  });
}

export function bindTranscript(command: Command): void {
  const schema = v.object({ id: taskReference(), follow: flag(t('Keep printing while it runs')) });
  const collect = addInput(command.description(t('Print what the runner and the agent said on a task')), schema, [
    'id',
  ]);
  command.action(async () => {
    const { id, follow } = parseInput(schema, collect());
    const catalog = new Catalog(sessionOf(command).root);
    const task = catalog.findTask(id);
    const reader = new TranscriptReader(transcriptFile(catalog.projectOf(task).dir, task.dir));
    if (globalsOf(command).json) {
      printJson({ task: task.id, text: reader.readNew() });
      return;
    }
    while (follow && isRunning(catalog, task)) {
      echo(reader.readNew());
      await sleep(FOLLOW_MS);
    }
    echo(reader.readNew());
  });
}

async function runDetached(command: Command, request: RunRequest): Promise<void> {
  const { launch } = await import('../runner/launch');
  const started = await launch(sessionOf(command), request, languageFor(localeOfTerminal()));
  if (globalsOf(command).json) printJson(started);
  else print(t('{0} is running in the background (process {1}).', started.taskId, started.pid));
}

export async function runHere(command: Command, request: RunRequest): Promise<void> {
  const [{ run }, { describeReport }] = await Promise.all([import('../runner/run'), import('../runner/task-run')]);
  const { json } = globalsOf(command);
  const session = sessionOf(command);
  let questions = Promise.resolve();
  const report = await run(session, request, {
    interrupt: interruptSignal(),
    onUnderWay: () => undefined,
    onWaiting(root, task, asked) {
      if (json || !isInteractive()) printAside(t('Try: {0}', `plan-manager answer ${task.id}`));
      else questions = questions.then(() => askHere({ ...session, root }, task, asked)).catch(printError);
    },
    echo: json ? () => undefined : echo,
  });
  if (json) printJson(report);
  else for (const { id, reason } of report.skipped) print(t('Not run: {0}. {1}', id, reason));
  const unfinished = report.tasks.filter((task) => task.outcome !== 'completed');
  const isExplained = unfinished.some((task) => task.reason === report.stopped);
  const troubles = [...unfinished.map(describeReport), ...(report.stopped && !isExplained ? [report.stopped] : [])];
  if (troubles.length > 0) printAside(troubles.join('\n'));
  process.exitCode = troubles.length > 0 ? 1 : 0;
  // A question that was answered elsewhere would keep the terminal open.
  if (isInteractive()) process.stdin.destroy();
}

async function askHere(session: Session, task: Task, request: Request): Promise<void> {
  const asked = describeRequest(request);
  const text = request.kind === 'question' ? await answerTo(asked) : '';
  const no = request.kind === 'question' ? text === '' : !(await confirm(asked));
  await perform(answerRequest, session, { id: task.dir, asked, text, no });
}
