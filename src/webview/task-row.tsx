import { t } from '@vscode/l10n';
import type { ComponentChildren, JSX } from 'preact';
import type { TaskView } from '../operations/task-view';
import { sendCommand } from './host';
import { Button, Icon, LinkButton, Progress } from './parts';

/** The one thing to do next with a task. */
export function NextAction({ task, primary }: { task: TaskView; primary?: boolean }): JSX.Element | null {
  const button = (label: string, command: Parameters<typeof sendCommand>[0], harmless = false): JSX.Element => (
    <Button
      label={label}
      primary={primary}
      harmless={harmless}
      onClick={() => sendCommand(command, { task: task.dir })}
    />
  );
  const { request } = task;
  if (request) {
    const reply = (label: string, no: boolean): JSX.Element => (
      <Button
        label={label}
        primary={!no}
        onClick={() => sendCommand('answer', { task: task.dir, no, asked: request.shown })}
      />
    );
    if (request.kind === 'question') return reply(t('Answer'), false);
    return (
      <>
        {reply(request.kind === 'path' ? t('Allow') : t('Yes'), false)}
        {reply(t('No'), true)}
      </>
    );
  }
  if (task.to_review && (task.status === 'completed' || task.status === 'cancelled' || task.status === 'blocked'))
    return button(t('Review Changes'), 'reviewChanges', true);
  if (task.status === 'completed' || task.status === 'cancelled') return null;
  if (task.run) return button(t('Stop'), 'stop');
  if (task.approval === 'missing') return button(t('Write Plan'), 'draftPlan');
  if (task.approval !== 'approved') return button(t('Review'), 'reviewPlan', true);
  if (task.status === 'blocked') return button(t('Retry'), 'run');
  return button(task.status === 'in_progress' ? t('Resume') : t('Run'), 'run');
}

export function Deadline({ task }: { task: TaskView }): JSX.Element | null {
  if (!task.overdue) return null;
  return (
    <span class="overdue">
      <Icon icon="calendar" tone="bad" /> {t('{0}, overdue', task.deadline)}
    </span>
  );
}

function describeRun({ run }: TaskView): string | null {
  if (!run) return null;
  const since = new Date(run.since).toLocaleTimeString(document.documentElement.lang, {
    timeStyle: 'short',
    hourCycle: 'h23',
  });
  return [
    t('since {0}', since),
    run.sandboxed ? t('sandboxed') : t('no sandbox'),
    ...(run.usd > 0 ? [`${run.usd.toFixed(2)} USD`] : []),
  ].join(' · ');
}

export function TaskRow({ task }: { task: TaskView }): JSX.Element {
  const remark = task.need ?? describeRun(task);
  return (
    <li class="row">
      <Icon {...task.look} />
      <div class="grow">
        <LinkButton text={task.title} onClick={() => sendCommand('openTask', { task: task.dir })} />
        <div class="muted">
          {[task.id, task.project, task.priority, task.headline].join(' · ')} <Deadline task={task} />
        </div>
        {remark && <div class="remark">{remark}</div>}
      </div>
      {task.progress.total > 0 && <Progress {...task.progress} label={t('Steps')} />}
      {task.run && (
        <Button label={t('Transcript')} harmless onClick={() => sendCommand('showTranscript', { task: task.dir })} />
      )}
      {task.run && <Button label={t('Note')} onClick={() => sendCommand('leaveNote', { task: task.dir })} />}
      {task.run && <Button label={t('Take Over')} onClick={() => sendCommand('takeOver', { task: task.dir })} />}
      <NextAction task={task} />
    </li>
  );
}

export function TaskHeading({
  task,
  more = [],
  children,
}: {
  task: TaskView;
  more?: string[];
  children: ComponentChildren;
}): JSX.Element {
  return (
    <header>
      <div class="grow">
        <h1>{task.title}</h1>
        <div class="muted">
          <Icon {...task.look} /> {[task.id, task.project, task.priority, task.headline, ...more].join(' · ')}
        </div>
      </div>
      <div class="actions">{children}</div>
    </header>
  );
}
