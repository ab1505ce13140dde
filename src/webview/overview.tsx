import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { OverviewPage, OverviewView } from '../editor/panels/messages';
import { Board } from './board';
import { DependencyGraph } from './graph';
import { send, sendCommand } from './host';
import { Now } from './now';
import { Button } from './parts';
import { PlanningOverview, Plans } from './planning';

export function Overview({ page }: { page: OverviewPage }): JSX.Element {
  if (page.isPlanningOnly) return <PlanningOverview page={page} />;
  const { view, content } = page;
  const show = (change: Partial<OverviewView>): void => send({ type: 'view', view: { ...view, ...change } });
  const showMore = (): void => show({ limit: view.limit * 2 });
  return (
    <div class={content.tab === 'now' ? 'narrow' : ''}>
      <header>
        <div class="grow">
          <h1>{page.name}</h1>
          <div class="muted">{`${page.role} · ${page.root}`}</div>
        </div>
        <div class="actions">
          <Button label={t('Switch Role')} onClick={() => sendCommand('switchRole')} />
          <Button
            label={t('New Task')}
            onClick={() => sendCommand('createTask', { project: view.project || undefined })}
          />
          <Button label={t('Run Queue')} primary onClick={() => sendCommand('runQueue')} />
        </div>
      </header>
      <div class="toolbar">
        <Tabs current={view.tab} onChoose={(tab) => show({ tab })} />
        {page.projects.length > 1 && (
          <select
            aria-label={t('Project')}
            value={view.project}
            onChange={({ currentTarget }) => show({ project: currentTarget.value })}
          >
            <option value="">{t('All projects')}</option>
            {page.projects.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </div>
      <div role="tabpanel" id="tab-content" aria-labelledby={`tab-${view.tab}`}>
        {content.tab === 'now' && <Now now={content.now} onMore={showMore} />}
        {content.tab === 'now' && page.plans.length > 0 && <Plans plans={page.plans} />}
        {content.tab === 'board' && <Board columns={content.columns} onMore={showMore} />}
        {content.tab === 'graph' && <DependencyGraph graph={content.graph} />}
      </div>
    </div>
  );
}

function Tabs({
  current,
  onChoose,
}: {
  current: OverviewView['tab'];
  onChoose: (tab: OverviewView['tab']) => void;
}): JSX.Element {
  const tabs = [
    ['now', t('Now')],
    ['board', t('Board')],
    ['graph', t('Dependencies')],
  ] as const;
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const [next] = (step && tabs.at((tabs.findIndex(([tab]) => tab === current) + step) % tabs.length)) || [];
    if (!next) return;
    document.getElementById(`tab-${next}`)?.focus();
    onChoose(next);
  };
  return (
    <div role="tablist" class="grow" onKeyDown={onKeyDown}>
      {tabs.map(([tab, label]) => (
        <button
          key={tab}
          id={`tab-${tab}`}
          type="button"
          role="tab"
          aria-selected={tab === current}
          aria-controls="tab-content"
          tabIndex={tab === current ? 0 : -1}
          onClick={() => onChoose(tab)}
        >
          {label}
        </button>
      ))}
    </div>
  );
}
