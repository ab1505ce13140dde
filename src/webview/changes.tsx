import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { ChangesPage, PageCommand } from '../editor/panels/messages';
import type { FileChange } from '../review/change-review';
import { sendCommand } from './host';
import { Button, CheckList, Diff, Icon, Section } from './parts';
import { NextAction, TaskHeading } from './task-row';

/** With more files than this, they start folded. */
const MAX_UNFOLDED = 12;

export function Changes({ page }: { page: ChangesPage }): JSX.Element {
  const { task, files, checks, flags, usd, tokens, canOpenResult, canRunAgain, isStale } = page;
  const action = (
    label: string,
    command: PageCommand['command'],
    more: { primary?: boolean; harmless?: boolean } = {},
  ): JSX.Element => (
    <Button
      label={label}
      {...more}
      disabled={!more.harmless && task.run !== null}
      onClick={() => sendCommand(command, { task: task.dir })}
    />
  );
  const {
    own = [],
    stray = [],
    reverted = [],
  } = Object.groupBy(files, (file) => (file.reverted ? 'reverted' : file.stray ? 'stray' : 'own'));
  return (
    <div class="narrow">
      <TaskHeading
        task={task}
        more={[`${usd.toFixed(2)} USD`, ...(tokens > 0 ? [`${t('Unpriced tokens')}: ${tokens}`] : [])]}
      >
        {action(t('Transcript'), 'showTranscript', { harmless: true })}
        {files.length > 0 && action(t('Open in Diff Editor'), 'showDiff', { harmless: true })}
        {canOpenResult && action(t('Open Result'), 'openResult')}
      </TaskHeading>
      {task.status === 'blocked' && <p class="notice">{task.need}</p>}
      <div class="actions spaced">
        {task.to_review && (
          <>
            {action(t('Accept'), 'accept', { primary: task.status === 'completed' && !isStale })}
            {canRunAgain && action(t('Run Again'), 'run', { primary: isStale })}
            {action(t('Keep Uncommitted'), 'keepChanges')}
            {action(t('Open Pull Request'), 'openPullRequest')}
            {action(t('Request Changes'), 'requestChanges')}
            {action(t('Rewind'), 'rewind')}
            {action(t('Discard'), 'discard')}
          </>
        )}
        {task.restorable && action(t('Restore'), 'restoreChanges')}
        {task.status === 'blocked'
          ? action(t('Retry with a Hint'), 'retryWithHint')
          : task.status !== 'completed' && <NextAction task={task} />}
      </div>
      {flags.length > 0 && (
        <Section title={t('Look twice at')} count={flags.length}>
          {flags.map((flag) => (
            <div role="note" class="note warning">
              <Icon icon="warning" tone="caution" /> {flag}
            </div>
          ))}
        </Section>
      )}
      {stray.length > 0 && (
        <Section title={t('Outside the write scope')} count={stray.length}>
          <p class="actions">
            <span class="grow">
              {t('These may be your own edits, so they are neither committed nor undone unless you ask.')}
            </span>
            {action(t('Undo These'), 'undoStray')}
          </p>
          <Files files={stray} />
        </Section>
      )}
      <CheckList checks={checks} />
      <Section title={t('Files')} count={own.length}>
        {own.length === 0 && <p class="empty">{t('{0} has no changes to review.', task.id)}</p>}
        <Files files={own} />
      </Section>
      {reverted.length > 0 && (
        <Section title={t('Reverted')} count={reverted.length}>
          <p class="muted">{t('These were outside the write scope. They are not part of the result.')}</p>
          <Files files={reverted} />
        </Section>
      )}
    </div>
  );
}

function Files({ files }: { files: FileChange[] }): JSX.Element {
  const labels = { added: t('added'), changed: t('changed'), removed: t('removed') };
  return (
    <>
      {files.map(({ name, change, diff }) => (
        <details key={name} class="file" open={files.length <= MAX_UNFOLDED}>
          <summary>
            <strong>{name}</strong> <span class="muted">{labels[change]}</span>
          </summary>
          {diff ? <Diff lines={diff} /> : <p class="empty">{t('(not shown: binary, or too large)')}</p>}
        </details>
      ))}
    </>
  );
}
