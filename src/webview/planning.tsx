import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { OverviewPage, PlanRow } from '../editor/panels/messages';
import { sendCommand } from './host';
import { Button, Icon, LinkButton, Progress, Section } from './parts';

/** The overview of a root that has only planning files. */
export function PlanningOverview({ page }: { page: OverviewPage }): JSX.Element {
  return (
    <div class="narrow">
      <header>
        <div class="grow">
          <h1>{page.name}</h1>
          <div class="muted">{page.root}</div>
        </div>
        <div class="actions">
          <Button label={t('Set Up This Folder')} onClick={() => sendCommand('setUp')} />
          <Button label={t('New Plan')} primary onClick={() => sendCommand('createInPlace')} />
        </div>
      </header>
      <Plans plans={page.plans} />
    </div>
  );
}

export function Plans({ plans }: { plans: PlanRow[] }): JSX.Element {
  return (
    <Section title={t('Planning files')} count={plans.length}>
      <p class="empty">
        {plans.length === 0 ? t('There are no plans.') : t('Progress is agent-reported: nothing here was checked.')}
      </p>
      <ul class="rows">
        {plans.map(({ id, title, look, standing, remarks, completion }) => (
          <li key={id} class="row">
            <Icon {...look} />
            <div class="grow">
              <LinkButton text={title} onClick={() => sendCommand('showDetails', { plan: id })} />
              <span class="muted">{` ${standing}`}</span>
              {remarks.map((remark) => (
                <div class="remark">{remark}</div>
              ))}
            </div>
            {completion.state === 'no-phases' ? (
              <span class="muted">{t('No phases found')}</span>
            ) : (
              <Progress done={completion.complete} total={completion.total} label={t('Phases')} />
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
