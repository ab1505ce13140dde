import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { ReviewPage } from '../editor/panels/messages';
import type { PathTerm, PlanTerms } from '../operations/plan-terms';
import { sendCommand } from './host';
import { Button, Diff, CheckList, Section } from './parts';
import { NextAction, TaskHeading } from './task-row';

export function Review({ page }: { page: ReviewPage }): JSX.Element {
  const { task, terms } = page;
  const [allow, setAllow] = useState<string[]>([]);
  const about = { task: task.dir };
  return (
    <div class="narrow">
      <TaskHeading task={task}>
        {task.approval === 'changed' && (
          <Button label={t('Changed Since Approval')} harmless onClick={() => sendCommand('showChanges', about)} />
        )}
        <Button label={t('Edit Plan')} harmless onClick={() => sendCommand('openTask', about)} />
      </TaskHeading>
      {task.need && <p class="notice">{task.need}</p>}
      <div class="columns">
        <div>
          {page.changes.length > 0 && (
            <Section title={t('Changed Since Approval')}>
              <Diff lines={page.changes.map((line) => line.trimStart())} />
            </Section>
          )}
          {page.checks.some((check) => check.evidence !== null) && <CheckList checks={page.checks} />}
          {/* The host rendered this with raw HTML off. */}
          <article class="plan" aria-label={t('Plan')} dangerouslySetInnerHTML={{ __html: page.html }} />
        </div>
        <div class="terms">
          <Commands terms={terms} />
          {terms.judged.length > 0 && <Judged terms={terms} />}
          <Paths terms={terms} allow={allow} onAllow={setAllow} />
          <p class="muted">{`${t('At most {0} iterations.', terms.iterationCap)} ${page.confinement}`}</p>
          <p>{t('Plan quality: {0}/100', page.score)}</p>
          <Decision page={page} allow={allow} />
        </div>
      </div>
    </div>
  );
}

function Commands({ terms }: { terms: PlanTerms }): JSX.Element {
  return (
    <Section title={t('Commands that will run')} count={terms.commands.length}>
      {terms.commands.length === 0 && <p class="empty">{t('The plan runs no command of its own.')}</p>}
      <ul class="terms-list">
        {terms.commands.map(({ command, usedBy }) => (
          <li>
            <code>{command}</code>
            <span class="muted">{usedBy}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function lacksYes(path: PathTerm): boolean {
  return path.sensitive !== '' && !path.guarded && !path.allowed;
}

function Paths({
  terms,
  allow,
  onAllow,
}: {
  terms: PlanTerms;
  allow: string[];
  onAllow: (paths: string[]) => void;
}): JSX.Element {
  const toggle = (written: string): void => {
    onAllow(allow.includes(written) ? allow.filter((other) => other !== written) : [...allow, written]);
  };
  return (
    <Section title={t('Paths that may be written')}>
      <ul class="terms-list">
        <li>
          <code>{terms.taskFolder}</code>
          <span class="muted">{t('Every step')}</span>
        </li>
        {terms.paths.map((path) => (
          <li key={path.written} class={path.sensitive ? 'sensitive' : ''}>
            <code>{path.leadsTo === undefined ? path.written : `${path.written} → ${path.leadsTo}`}</code>
            <span class="muted">{path.guarded ? t('never writable') : path.usedBy}</span>
            {path.sensitive && !path.guarded && (
              <label>
                <input
                  type="checkbox"
                  checked={path.allowed || allow.includes(path.written)}
                  disabled={path.allowed}
                  onChange={() => toggle(path.written)}
                />
                {t('Let the task write {0} ({1})?', path.written, path.sensitive)}
              </label>
            )}
          </li>
        ))}
      </ul>
      {terms.copy.length > 0 && (
        <p class="muted">{t('Ignored files copied into the worktree: {0}', terms.copy.join(', '))}</p>
      )}
      <p class="muted">{t('Scratch folders of ordinary tools: {0}', terms.scratch.join(', '))}</p>
      {terms.closedRepos.length > 0 && <p>{t('Repositories that stay closed: {0}', terms.closedRepos.join(', '))}</p>}
    </Section>
  );
}

function Judged({ terms }: { terms: PlanTerms }): JSX.Element {
  return (
    <Section title={t('Checks that are judged, not run')} count={terms.judged.length}>
      <ul class="terms-list">
        {terms.judged.map(({ claim, usedBy }) => (
          <li>
            <span class="grow">{claim}</span>
            <span class="muted">{usedBy}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Decision({ page, allow }: { page: ReviewPage; allow: string[] }): JSX.Element {
  const { task, digest, terms } = page;
  if (task.approval === 'approved' || task.status === 'completed' || task.status === 'cancelled') {
    return (
      <div class="actions">
        <NextAction task={task} primary />
        {task.approval === 'approved' && <span class="muted">{t('Its plan is approved.')}</span>}
      </div>
    );
  }
  const disabled = !page.canApprove || terms.paths.some((path) => lacksYes(path) && !allow.includes(path.written));
  const seen = { task: task.dir, digest, allow };
  return (
    <div class="actions">
      <Button label={t('Approve')} primary disabled={disabled} onClick={() => sendCommand('approve', seen)} />
      <Button label={t('Approve and Run')} disabled={disabled} onClick={() => sendCommand('approveAndRun', seen)} />
      <Button label={t('Request Changes')} onClick={() => sendCommand('revisePlan', { task: task.dir })} />
    </div>
  );
}
