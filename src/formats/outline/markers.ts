/** Finds the places where a line states a status. */
import type { PhaseStatus } from '../../model/outline';
import type { Span } from './blocks';
import { AMBIGUOUS_EMOJI, meaningOf, STATUS_EMOJI, STATUS_WORD, statusOfEmoji, statusOfMark } from './status-words';

export interface Marker extends Span {
  /** `unread` is a place for a status that is empty, unfilled, or in words that we do not know. */
  kind: 'word' | 'emoji' | 'box' | 'unread';
  status: PhaseStatus | undefined;
}

export const STATUS_NAME =
  'status|state|状态|狀態|状態|ステータス|상태|estado|statut|état|stato|статус|состояние|durum|trạng thái|الحالة';
const NAMED_FIELD = String.raw`(?:(?:phase|task|current) |当前|阶段|任务|完成)?(?:${STATUS_NAME})[*_]{0,2}\s?[:：](?:\*\*|__|[*_](?=\s))?\s*`;
const STATUS_FIELD = new RegExp(
  String.raw`^(?:\p{Extended_Pictographic}\uFE0F?\s?)?[*_\x60]{0,2}${NAMED_FIELD}|[|·｜]\s?\*\*${NAMED_FIELD}` +
    String.raw`|^(?:\*\*(?:${STATUS_NAME})\*\*(?:\s[-—–])?|(?:${STATUS_NAME})\s[-—–])\s+`,
  'iu',
);
const DENIAL = "not|n't|never|nicht|não|non|no|pas|не";
const HEDGE = `${DENIAL}|yet|almost|nearly|partly|half|fully|casi|quase|presque|fast|почти`;
const DENIED = new RegExp(String.raw`(?:(?<!\p{L})(?:${DENIAL})|n't|[未没不])(?: yet)?\s?$`, 'iu');
const QUALIFIED_BEFORE = new RegExp(
  String.raw`(?:(?<!\d)\d\d?\s?%\W*|(?:\[ \]|[❌☐⬜])[\s*]*|(?<!\p{L})(?:${HEDGE}|of|as|until|when|be|(?:todo|pending) (?:→|->))\s+)$`,
  'iu',
);
const QUALIFIED_AFTER =
  /^(?:[度率中后後前时時]|一半|一部分|部分|[しで]てい?な|\s?(?:予定|예정|되지|전)|\s?\d\d?\s?%|[\s*`]*(?:[?？→]|->)|,?\s(?:when|if|once|except|unless|until)\b)/i;
const ENDS_WITH_FIELD = new RegExp(`[*_]{0,2}${NAMED_FIELD}$`, 'iu');

export function boxMarker(box: Span): Marker {
  return { ...box, kind: 'box', status: statusOfMark(box.text) };
}

function candidatesIn({ line, column, text }: Span): Marker[] {
  const standing = text.includes('~~') ? text.replace(/~~.+?~~/g, (struck) => ' '.repeat(struck.length)) : text;
  const markers: Marker[] = [];
  // `matchAll` would copy these large patterns for each line.
  const find = (kind: Marker['kind'], pattern: RegExp, read: (text: string) => PhaseStatus | undefined): void => {
    for (let match = pattern.exec(standing); match; match = pattern.exec(standing))
      markers.push({ kind, line, column: column + match.index, text: match[0], status: read(match[0]) });
  };
  find('word', STATUS_WORD, (word) => meaningOf(word)?.status);
  find('emoji', STATUS_EMOJI, statusOfEmoji);
  return markers.sort((a, b) => a.column - b.column);
}

/** The value of a `**Status:** value` line. */
export function statusFieldIn({ line, column, text }: Span): Span | undefined {
  const match = STATUS_FIELD.exec(text);
  if (!match) return undefined;
  const from = match.index + match[0].length;
  return { line, column: column + from, text: text.slice(from) };
}

/** Reads a place where a status is expected. Its first word decides; what follows is a remark. */
export function markersOfValue(value: Span): Marker[] {
  const candidates = candidatesIn(value);
  const before = (marker: Marker): string =>
    value.text.slice(0, marker.column - value.column).replace(/~~.+?~~/g, (struck) => ' '.repeat(struck.length));
  const after = (marker: Marker): string => value.text.slice(marker.column - value.column + marker.text.length);
  const [word, second, third] = candidates.filter(({ kind }) => kind === 'word');
  const isMenu =
    word &&
    second &&
    word.status !== second.status &&
    (/^[\s`*\]]*(?:[/|｜、]|\\\||or\b)[^\p{L}\d]*$/u.test(
      before(second).slice(before(word).length + word.text.length),
    ) ||
      (third !== undefined && !/[→>[]/.test(value.text) && !saysMoreThanStatus(value.text)));
  if (isMenu) return [{ ...value, kind: 'unread', status: undefined }];
  const box = /^`?\[([^\d\]])\]/u.exec(value.text);
  const isSure = (marker: Marker): boolean =>
    marker.status !== 'complete' || !isQualified(before(marker), after(marker));
  const markers = (word && !isSure(word) ? [] : candidates)
    .filter(isSure)
    .filter((marker) =>
      marker.kind === 'emoji'
        ? !/\p{L}/u.test(before(marker)) || (!!word && !/[\p{L}\d]/u.test(before(marker).replace(word.text, '')))
        : marker === word && !/\p{L}/u.test(before(marker).replace(/^`?\[.\]/, '')),
    );
  if (box?.[1] && !statusOfEmoji(box[1]))
    markers.push(boxMarker({ ...value, column: value.column + box[0].indexOf('[') + 1, text: box[1] }));
  // "Code complete, awaiting review" and "60%" have at least begun.
  const hasBegun = word?.status === 'complete' || word?.status === 'in_progress' || /^\W*[1-9]\d?\s?%/.test(value.text);
  const isDenied = word && DENIED.test(before(word));
  return markers.length > 0
    ? markers
    : [{ ...value, kind: 'unread', status: hasBegun && !isDenied ? 'in_progress' : undefined }];
}

/** "60% complete", "3/5 ✅", "[ ] complete", "done when it builds" and "完成一半" are not complete. */
function isQualified(before: string, after: string): boolean {
  const [, part, all] = /(\d+) ?\/ ?(\d+)[\s*)]*$/.exec(before.slice(-30)) ?? [];
  return Number(part) < Number(all) || QUALIFIED_BEFORE.test(before.slice(-30)) || QUALIFIED_AFTER.test(after);
}

/** A value that we could not read, without its words of status. What is left is a remark. */
export function saysMoreThanStatus(text: string): boolean {
  return /\p{L}/u.test(
    text
      .replace(STATUS_WORD, '')
      .replace(new RegExp(`\\b(?:or|${HEDGE})\\b`, 'gi'), '')
      .replace(/^\[.*\]$/, ''),
  );
}

const ENDS_WITH_EMOJI = new RegExp(String.raw`${STATUS_EMOJI.source}[\s*]*$`, 'u');
const CLOSERS: Record<string, string> = { '[': ']', '(': ')', '（': '）', '【': '】', '`': '`' };
const ONLY_REMARK = /^[\s*_`]*(?:$|[(（]|[-—–,，]?\s?(?:on )?\d{4}[-/.]|[.。]$|\p{Extended_Pictographic}|[✓←])/u;

/** The statuses in a heading or list item, and its text without them. A word counts only if it is set off. */
export function markersOfTitle(span: Span & { box?: Span }): { markers: Marker[]; rest: string } {
  const { text } = span;
  const markers: Marker[] = [];
  let rest = text;
  const cut = (from: number, to: number): void => {
    rest = rest.slice(0, from) + '\0'.repeat(to - from) + rest.slice(to);
  };
  const candidates = candidatesIn(span).filter(({ status, column, text: own }) => {
    const start = column - span.column;
    // Beside an open box, "done" is part of what is to be done.
    return (
      status !== 'complete' ||
      (span.box?.text !== ' ' && !isQualified(text.slice(0, start), text.slice(start + own.length)))
    );
  });
  for (const marker of candidates) {
    const start = marker.column - span.column;
    const end = start + marker.text.length;
    if (marker.kind === 'emoji' || rest[start] === '\0') continue;
    const extent = extentOfWord(text, start, end);
    if (!extent || markers.length > 0) continue;
    markers.push(marker);
    cut(...extent);
  }
  for (const marker of candidates.filter(({ kind }) => kind === 'emoji')) {
    const start = marker.column - span.column;
    const [before, after] = [rest.slice(0, start), rest.slice(start + marker.text.length)];
    const isByWord = /\0[\s*]*$/.test(before) || /^[\s*]*\0/.test(after);
    const isAtEdge = !/\p{L}/u.test(before) || ONLY_REMARK.test(after) || /^[\s*]*[-—–:：]|^\S*\s?\d/.test(after);
    const isAfterLabel = /^[\s*]*\p{L}+\s?[\d.]+[\s:：*—–-]*$/u.test(before);
    if (!isByWord && (AMBIGUOUS_EMOJI.test(marker.text) || !(isAtEdge || isAfterLabel))) continue;
    markers.push(marker);
    cut(start, start + marker.text.length);
  }
  const box = /\s`?\[([ xX~/!-])\]`?\s*$/.exec(text);
  if (box?.[1]) {
    markers.push(boxMarker({ ...span, column: span.column + box.index + box[0].indexOf('[') + 1, text: box[1] }));
    cut(box.index, text.length);
  }
  return { markers, rest: rest.replace(/(\*\*|[[(（])[\0\s]*\0(?:\*\*|[\])）])|\0+/g, ' ') };
}

/** What to take out of the title along with the word, if the word is a status there. */
function extentOfWord(text: string, start: number, end: number): [number, number] | undefined {
  const word = text.slice(start, end);
  const [before, after] = [text.slice(Math.max(0, start - 200), start), text.slice(end)];
  const isEveryday = meaningOf(word)?.isEveryday ?? true;
  const field = ENDS_WITH_FIELD.exec(before)?.[0] ?? '';
  const lead = before.slice(0, before.length - field.length);
  const [opening = '', opener = ''] = /([[(（【`])[^\p{L}\d[\](（【`)）】]{0,6}$/u.exec(lead) ?? [];
  const isOpen =
    opener !== '' &&
    !lead.endsWith(`\\${opening}`) &&
    (opener !== '`' || text.slice(0, start).split('`').length % 2 === 0);
  const close = isOpen ? after.indexOf(CLOSERS[opener] ?? '') : -1;
  if (close >= 0) {
    const remark = after.slice(0, close);
    const isAtEdge = !/\p{L}/u.test(lead) || !/^[\s*]*\p{L}/u.test(after.slice(close + 1)) || /[\d:：]\s?.$/.test(lead);
    const isWhole = /^[\s*]*$/.test(remark);
    const isRemarked = !isEveryday && /^[\s*]*(?:[^\p{L}\s/|_.]|(?:on|in|at|for|by|with)\b|于)/u.test(remark);
    const isStatus = isWhole
      ? (isAtEdge || opener === '[') &&
        (!isEveryday || /^(?:current|active|当前)$/i.test(word)) &&
        after[close + 1] !== '('
      : isAtEdge && isRemarked && opener !== '`';
    return isStatus ? [start - field.length - opening.length, end + close + 1] : undefined;
  }
  if (field !== '') return /\p{L} ?$/u.test(lead) && !field.startsWith('*') ? undefined : [start - field.length, end];
  const isLoud = /_/.test(word) || (word === word.toUpperCase() && word !== word.toLowerCase());
  const isByEmoji = ENDS_WITH_EMOJI.test(before);
  if (!/\p{L}/u.test(before) && !isEveryday && /^\*{0,2}(?:\s?[:：]|\s[-—–]\s)/.test(after)) return [start, end];
  if (!ONLY_REMARK.test(after) && !(isByEmoji && /^[\s*]*[-—–:：,，]/.test(after))) return undefined;
  if (isByEmoji && (!isEveryday || isLoud)) return [start, end];
  if (isEveryday) return undefined;
  const isSetOff = /(?:\s-{1,2}|[—–|→]|->)[\s*_]*$|\s(?:\*\*|_|\*)$/.test(before) || /[:：].*[:：][\s*]*$/.test(before);
  const followsLabel = /^[\s*]*(?:\p{L}+\s?[\d.]+|第.{1,4}阶段)\s?$/u.test(before);
  return isSetOff ||
    followsLabel ||
    (isLoud && /[\s*]$/.test(before) && (/_/.test(word) || /\p{Ll}|\p{Lo}/u.test(before)))
    ? [start, end]
    : undefined;
}

/** A word outweighs a box, and a box an emoji. An empty box says nothing that the boxes under it could not. */
export function decisive(markers: readonly Marker[]): Marker | undefined {
  return (
    markers.find(({ kind }) => kind === 'word') ??
    markers.find(({ kind, status }) => kind === 'box' && status !== 'pending') ??
    markers.find(({ kind }) => kind === 'emoji')
  );
}
