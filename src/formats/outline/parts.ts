/** How far a phase is that states no status: as far as the work under it. */
import type { PhaseStatus } from '../../model/outline';
import type { Block, Document } from './blocks';
import { decisive, type Marker } from './markers';
import { columnOf, readMention } from './mentions';
import { statusOfMark } from './status-words';

/** What was meant for an open box, though it has no bullet, or is bold, quoted or escaped. */
const NEARLY_A_BOX = /^[–—\s*`\\]*\[ \\?\]/;

/** Only of what has a place for a status: an item that starts with one, a row, or a numbered heading. */
function statedBy(document: Document, block: Block): PhaseStatus | undefined {
  if (block.box) return statusOfMark(block.box.text);
  if (NEARLY_A_BOX.test(block.text)) return 'pending';
  if (block.kind === 'text' || (block.kind === 'item' && /^[\p{L}\d*`]/u.test(block.text))) return undefined;
  if (block.kind === 'row' && Math.min(columnOf(block, 'status'), columnOf(block, 'phase')) < 0) return undefined;
  const { markers, field, label } = readMention(document, block);
  if (block.kind === 'heading' && label.rank === 'none') return undefined;
  return decisive([...(field?.markers ?? []), ...markers])?.status ?? (block.kind === 'row' ? 'pending' : undefined);
}

/** Its parts cannot complete a phase whose own box is open, or whose status is in words that we do not know. */
export function statusOfParts(document: Document, inside: Block[], own: Marker[]): PhaseStatus {
  if (own.some(({ kind, status }) => kind === 'unread' && status)) return 'in_progress';
  const stated = inside.map((block) => statedBy(document, block));
  const statuses = stated.filter((status) => status !== undefined && status !== 'skipped');
  if (statuses.every((status) => status === 'pending')) return 'pending';
  // Without boxes, a tick on one line says nothing of the unmarked ones beside it.
  const kinds = new Set(inside.filter((_block, at) => stated[at]).map(({ kind }) => kind));
  const hasUnmarked =
    !inside.some(({ box }) => box) && inside.some(({ kind, holder }, at) => kinds.has(kind) && !holder && !stated[at]);
  const isHeldOpen = own.some(({ kind, text }) => kind === 'box' || (text !== '' && !/[/|]/.test(text)));
  return isHeldOpen || hasUnmarked || statuses.some((status) => status !== 'complete') ? 'in_progress' : 'complete';
}
