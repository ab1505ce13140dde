import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { Timeline } from '../operations/night';
import { sendCommand } from './host';
import { Button, Section } from './parts';

function clock(time: number): string {
  return new Date(time).toLocaleTimeString(document.documentElement.lang, {
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  });
}

export function RunTimeline({ timeline: { from, to, overnight, ending, rows } }: { timeline: Timeline }): JSX.Element {
  const percent = (milliseconds: number): string => `${(100 * milliseconds) / (to - from)}%`;
  const legend = [
    ['passed', t('passed')],
    ['failed', t('failed')],
    ['waited', t('waited')],
  ];
  return (
    <Section title={overnight ? t('The night') : t('Latest run')}>
      <div class="timeline">
        {rows.map(({ task, spans }) => (
          <>
            <div class="timeline-name" title={task}>
              {task}
            </div>
            <div
              class="track"
              role="img"
              aria-label={spans
                .slice(-10)
                .map((span) => `${clock(span.from)} ${span.label}`)
                .join(' ')}
            >
              {spans.map((span) => (
                <span
                  class={`span ${span.kind}`}
                  title={`${clock(span.from)}–${clock(span.to)} ${span.label}`}
                  style={{ left: percent(span.from - from), width: percent(span.to - span.from) }}
                />
              ))}
            </div>
          </>
        ))}
        <div class="axis muted">
          <span>{clock(from)}</span>
          <span>{clock(to)}</span>
        </div>
      </div>
      <div class="actions muted">
        {legend.map(([kind, label]) => (
          <span>
            <span class={`span key ${kind ?? ''}`} /> {label}
          </span>
        ))}
        <span class="grow">{ending && `· ${ending.usd.toFixed(2)} USD ${ending.stopped}`}</span>
        {overnight && ending && (
          <Button label={t('Overnight report')} harmless onClick={() => sendCommand('showReport')} />
        )}
      </div>
    </Section>
  );
}
