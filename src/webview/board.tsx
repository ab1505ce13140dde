import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { TaskStatus } from '../model/task';
import type { Card, Column } from '../operations/board';
import { sendCommand } from './host';
import { Button, Icon, LinkButton, Progress, Trusted } from './parts';
import { Deadline } from './task-row';

/** A drop only asks for the move. The card goes there when the files say that it has. */
export function Board({ columns, onMore }: { columns: Column[]; onMore: () => void }): JSX.Element {
  const [dragged, setDragged] = useState<Card>();
  const lastMoved = useRef<string>(undefined);
  const move = (card: Card, status: TaskStatus): void => {
    lastMoved.current = card.dir;
    sendCommand('setStatus', { task: card.dir, status });
  };
  // A card that changes column is a new element, and the focus should follow it.
  useEffect(() => {
    if (lastMoved.current === undefined || document.activeElement !== document.body || !document.hasFocus()) return;
    document.querySelector<HTMLElement>(`[data-task="${CSS.escape(lastMoved.current)}"] .link`)?.focus();
  });

  return (
    <div class="board">
      {columns.map(({ status, label, total, cards }) => {
        const accepts = dragged?.targets.includes(status) ?? false;
        const state = !dragged || dragged.status === status ? '' : accepts ? 'accepts' : 'refuses';
        return (
          <section
            key={status}
            aria-label={label}
            class={`lane ${state} ${total === 0 ? 'vacant' : ''}`}
            onDragOver={(event) => accepts && event.preventDefault()}
            onDrop={(event) => {
              event.preventDefault();
              if (dragged && accepts) move(dragged, status);
            }}
          >
            <h2>
              {label}
              {total > 0 && <span class="count">{total}</span>}
            </h2>
            <ul class="rows">
              {cards.map((card) => (
                <TaskCard key={card.dir} card={card} columns={columns} onDrag={setDragged} onMove={move} />
              ))}
            </ul>
            {total > cards.length && <Button label={t('Show More')} harmless onClick={onMore} />}
          </section>
        );
      })}
    </div>
  );
}

interface CardProps {
  card: Card;
  columns: Column[];
  onDrag: (card: Card | undefined) => void;
  onMove: (card: Card, status: TaskStatus) => void;
}

function TaskCard({ card, columns, onDrag, onMove }: CardProps): JSX.Element {
  const isTrusted = useContext(Trusted);
  const [isChoosing, setChoosing] = useState(false);
  const remark = card.run || card.unchecked ? card.headline : (card.need ?? card.holds[0]);
  return (
    <li
      class="card"
      data-task={card.dir}
      draggable={isTrusted}
      onDragStart={() => onDrag(card)}
      onDragEnd={() => onDrag(undefined)}
    >
      <div class="card-title">
        <Icon {...card.look} />
        <LinkButton text={card.title} onClick={() => sendCommand('openTask', { task: card.dir })} />
      </div>
      <div class="muted">
        {[card.id, card.project, card.priority].join(' · ')} <Deadline task={card} />
      </div>
      {remark && <div class="muted clamped">{remark}</div>}
      <div class="card-foot">
        {card.progress.total > 0 && <Progress {...card.progress} label={t('Steps')} />}
        <button
          type="button"
          class="icon-button"
          aria-label={t('Move {0}', card.id)}
          title={t('Move')}
          aria-expanded={isChoosing}
          disabled={!isTrusted}
          onClick={() => setChoosing(!isChoosing)}
        >
          <Icon icon="arrow-swap" tone="plain" />
        </button>
      </div>
      {isChoosing && (
        <div class="actions">
          {columns
            .filter(({ status }) => card.targets.includes(status))
            .map(({ status, label }) => (
              <Button key={status} label={label} onClick={() => onMove(card, status)} />
            ))}
        </div>
      )}
    </li>
  );
}
