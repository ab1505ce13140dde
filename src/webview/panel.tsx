import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import type { PanelPage, ShownBlock } from '../editor/panels/messages';
import type { Block, Cell } from '../operations/panels/panel';
import { send, sendCommand } from './host';
import { Button, Icon, LinkButton, Section } from './parts';

/** A cell longer than this is prose, and may wrap. */
const SHORT_CELL = 24;

export function PanelView({ page }: { page: PanelPage }): JSX.Element {
  const { title, blocks, request, canGoBack } = page;
  return (
    <div class="narrow">
      <header>
        <h1 class="grow">{title}</h1>
        <div class="actions">
          {canGoBack && <Button label={t('Back')} harmless onClick={() => send({ type: 'back' })} />}
          <Button label={t('Copy as Markdown')} harmless onClick={() => sendCommand('copyPanel', { request })} />
          <Button label={t('Save Panel')} onClick={() => sendCommand('savePanel', { request })} />
        </div>
      </header>
      {blocks.map((block) =>
        block.title === '' ? (
          <div class="spaced">
            <BlockView block={block} />
          </div>
        ) : (
          <Section title={block.title}>
            <BlockView block={block} />
          </Section>
        ),
      )}
    </div>
  );
}

function BlockView({ block }: { block: ShownBlock }): JSX.Element {
  if (block.kind === 'text') return <p class="remark empty">{block.text}</p>;
  if (block.kind === 'facts') {
    return (
      <dl>
        {block.facts.map(([label, value]) => (
          <>
            <dt class="muted">{label}</dt>
            <dd class="remark">
              <CellView cell={value} />
            </dd>
          </>
        ))}
      </dl>
    );
  }
  if ((block.kind === 'list' ? block.items : block.rows).length === 0) return <p class="empty">{block.empty}</p>;
  return (
    <>
      {block.kind === 'list' ? (
        <ul class="bullets">
          {block.items.map((item) => (
            <li>
              <CellView cell={item} />
            </li>
          ))}
        </ul>
      ) : (
        <Table block={block} />
      )}
      {block.hasMore && <Button label={t('Show More')} harmless onClick={() => send({ type: 'more' })} />}
    </>
  );
}

function Table({
  block: { title, columns, rows, actions },
}: {
  block: Extract<Block, { kind: 'table' }>;
}): JSX.Element {
  const textOf = (cell: Cell | undefined): string => (typeof cell === 'object' ? cell.text : (cell ?? ''));
  // A column with nothing in it only takes room.
  const kept = columns.flatMap((_column, at) => (rows.some((row) => textOf(row[at]) !== '') ? [at] : []));
  return (
    <div class="scroller" tabIndex={0} role="group" aria-label={title || columns.join(', ')}>
      <table>
        <thead>
          <tr>
            {kept.map((at) => (
              <th scope="col">{columns[at]}</th>
            ))}
            {actions && <td />}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr>
              {kept.map((at) => (
                <td class={textOf(row[at]).length > SHORT_CELL ? 'long' : ''}>
                  <CellView cell={row[at] ?? ''} />
                </td>
              ))}
              {actions && (
                <td class="end">
                  {actions[index]?.map((action) => (
                    <CellView cell={action} />
                  ))}
                </td>
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function CellView({ cell }: { cell: Cell }): JSX.Element {
  if (typeof cell === 'string') return <>{cell}</>;
  const { text, link, look } = cell;
  if (link && 'command' in link)
    return <Button label={text} onClick={() => sendCommand(link.command, { name: link.name })} />;
  return (
    <>
      {look && (
        <>
          <Icon {...look} />{' '}
        </>
      )}
      {link ? (
        <LinkButton
          text={text}
          onClick={() => send('panel' in link ? { type: 'panel', request: link.panel } : { type: 'open', ...link })}
        />
      ) : (
        text
      )}
    </>
  );
}
