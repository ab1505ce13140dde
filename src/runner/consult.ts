import { t } from '@vscode/l10n';
import type { Request, Work } from '../model/work';
import { describeRequest } from '../operations/task-view';
import { Ending } from './endings';
import type { Workbench } from './workbench';

/** Returns once a person has answered. A run that must not wait parks the task, and meets the answer when resumed. */
export async function awaitAnswer(bench: Workbench, request: Request): Promise<void> {
  const { equipment, held } = bench;
  await bench.setWork({ request, answer: null });
  equipment.onRequest(held.session.root, held.task, request);
  if (!equipment.manners.waits) throw new Ending('paused', describeRequest(request));
  bench.report({ phase: 'asking' });
  bench.transcript.note(t('Waiting for you: {0}', describeRequest(request)));
  const from = Date.now();
  // The next task would only ask to start too.
  if (request.kind !== 'start') bench.permit.release();
  await bench.until(() => bench.read().work.request === null);
  await bench.permit.acquire(bench.stop);
  bench.addToTimeline('waited', from, describeRequest(request));
  bench.report({ phase: 'working' });
}

/** For the requests whose answer the runner itself acts on. */
export async function consult(bench: Workbench, request: Request): Promise<NonNullable<Work['answer']>> {
  if (bench.read().work.answer?.kind !== request.kind) await awaitAnswer(bench, request);
  const { answer } = bench.read().work;
  await bench.setWork({ answer: null });
  return answer ?? { kind: request.kind, yes: false, text: '' };
}
