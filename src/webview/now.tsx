import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { NowContent } from '../editor/panels/messages';
import type { TaskView } from '../operations/task-view';
import { send, sendCommand } from './host';
import { Button, Icon, LinkButton, Progress, Section } from './parts';
import { TaskRow } from './task-row';
import { RunTimeline } from './timeline';

export function Now({ now, onMore }: { now: NowContent; onMore: () => void }): JSX.Element {
  const working = now.active.filter((task) => task.need === null);
  const tasks = (title: string, shown: TaskView[], total: number, empty: string): JSX.Element => (
    <Section title={title} count={total}>
      {total === 0 && <p class="empty">{empty}</p>}
      <ul class="rows">
        {shown.map((task) => (
          <TaskRow key={task.dir} task={task} />
        ))}
      </ul>
      {total > shown.length && <Button label={t('Show More')} harmless onClick={onMore} />}
    </Section>
  );
  return (
    <>
      {now.problems.length > 0 && <Problems now={now} />}
      {tasks(t('Needs you'), now.needs, now.totals.needs, t('Nothing needs you.'))}
      {now.totals.acceptable > 1 && (
        <p class="actions">
          <Button
            label={t('Accept All {0} Completed Tasks', now.totals.acceptable)}
            onClick={() => sendCommand('acceptAll')}
          />
        </p>
      )}
      {tasks(t('In progress'), working, working.length, t('Nothing is running.'))}
      {now.timeline && <RunTimeline timeline={now.timeline} />}
      {tasks(t('Ready queue'), now.queue, now.totals.queue, t('The queue is empty.'))}
      <Projects projects={now.projects} />
    </>
  );
}

function Problems({ now }: { now: NowContent }): JSX.Element {
  return (
    <Section title={t('Problems')} count={now.totals.problems}>
      <ul class="rows">
        {now.problems.map(({ file, line, shown, message, severity }) => (
          <li class="row">
            <Icon icon={severity} tone={severity === 'error' ? 'bad' : 'caution'} />
            <div class="grow">
              <LinkButton text={`${shown}:${line}`} onClick={() => send({ type: 'open', file, line })} />
              <div class="remark">{message}</div>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Projects({ projects }: Pick<NowContent, 'projects'>): JSX.Element {
  return (
    <Section title={t('Projects')} count={projects.length}>
      {projects.length === 0 && (
        <Button label={t('New Project')} primary onClick={() => sendCommand('createProject')} />
      )}
      <ul class="rows">
        {projects.map(({ dir, name, status, ...project }) => (
          <li key={dir} class="row">
            <Icon icon="project" tone={status === 'active' ? 'plain' : 'quiet'} />
            <div class="grow">
              <LinkButton text={name} onClick={() => sendCommand('showDetails', { project: name })} />
              <span class="muted">{` ${status === 'unregistered' ? '' : `${project.priority} · `}${project.statusLabel}`}</span>
              <div class="remark">{project.goal}</div>
            </div>
            {status === 'unregistered' ? (
              <Button label={t('Adopt')} onClick={() => sendCommand('createProject', { project: name })} />
            ) : (
              <Progress done={project.completed_tasks} total={project.tasks} label={t('Done')} />
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
