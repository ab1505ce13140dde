/** The entry point of a detached run. */
import { messageOf, Refusal } from '../model/problem';
import { useLanguage } from '../store/language';
import { actorOfThisProcess } from '../operations/operation';
import { interruptSignal } from './interrupt';
import type { LaunchOrder, LaunchReply } from './launch';
import { run } from './run';

function reply(message: LaunchReply): void {
  // Whoever launched the run may be gone by now, and the run does not need them.
  if (process.connected) process.send?.(message, undefined, undefined, () => undefined);
}

process.once('message', ({ root, request, language }: LaunchOrder) => {
  useLanguage(language);
  run({ root, actor: actorOfThisProcess() }, request, {
    interrupt: interruptSignal(),
    onUnderWay: (task) => {
      reply({ taskId: task.id, taskDir: task.dir, pid: process.pid });
    },
    echo: () => undefined,
  }).catch((error: unknown) => {
    console.error(error);
    process.exitCode = 1;
    reply({ refusal: messageOf(error), remedy: error instanceof Refusal ? error.remedy : undefined });
  });
});
