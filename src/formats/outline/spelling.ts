/** Writes a status, a label or a status line the way that the file already does. */
import type { PhaseStatus } from '../../model/outline';
import { saysMoreThanStatus, statusFieldIn, type Marker } from './markers';
import type { Mention } from './mentions';
import { HAN_DIGITS } from './names';
import { replaceSpans } from './rewriting';
import { EMOJI, MARKS, meaningOf, wordFor } from './status-words';

export function markersOf({ markers, field }: Mention): Marker[] {
  return [...markers, ...(field?.markers ?? [])];
}

/** Words that we could not read as a status may be all that says why, so they stay as a remark. */
export function restate(marker: Marker, status: PhaseStatus, used: Marker[]): string {
  const isKept = marker.kind === 'unread' && saysMoreThanStatus(marker.text);
  return respell(marker, status, used) + (isKept ? ` (${marker.text})` : '');
}

/** What to put in the marker's place. `used` is every marker of the file. */
export function respell(marker: Marker, status: PhaseStatus, used: Marker[]): string {
  if (marker.status === status && marker.kind !== 'unread') return marker.text;
  const known = used.filter((other) => other.status === status && other.kind === marker.kind);
  if (marker.kind === 'box') return known[0]?.text ?? MARKS[status][0] ?? ' ';
  if (marker.kind === 'emoji') return known[0]?.text ?? EMOJI[status][0] ?? '';
  const model = marker.kind === 'word' ? marker : used.find(({ kind }) => kind === 'word');
  if (!model) return status;
  const language = meaningOf(model.text)?.language ?? 'en';
  const kin = used.filter(
    ({ kind, text }) => kind === 'word' && meaningOf(text)?.language.slice(0, 2) === language.slice(0, 2),
  );
  const isTraditional = kin.some(({ text }) => meaningOf(text)?.language === 'zh-Hant');
  // The scripts that read these files know only the template's words, so a synonym is kept only in place of those.
  const usesTemplate = language === 'en' && /^(?:pending|in_progress|complete)$/.test(model.text);
  const usual = kin.filter((other) => other.status === status && !meaningOf(other.text)?.isEveryday);
  const isTemplateWord =
    usesTemplate && (status === 'pending' || usual.length === 0 || usual.some(({ text }) => text === status));
  const word = isTemplateWord ? undefined : usual[0]?.text;
  const isSpaced = kin.some(({ text }) => text.includes(' ')) || /^\p{Lu}\p{Ll}/u.test(model.text);
  const joint = language !== 'en' || (isSpaced && !model.text.includes('_')) ? ' ' : '_';
  return inCaseOf(model.text, word ?? wordFor(status, isTraditional ? 'zh-Hant' : language).replaceAll(' ', joint));
}

function inCaseOf(model: string, word: string): string {
  if (model === model.toLowerCase()) return word.toLowerCase();
  if (model === model.toUpperCase()) return word.toUpperCase();
  return word === word.toLowerCase() || word === word.toUpperCase()
    ? word.charAt(0).toUpperCase() + word.slice(1).toLowerCase()
    : word;
}

/** The label after the highest of these, in the wording of the last. */
export function nextLabel(last: string, numbers: string[]): string {
  const next = Math.floor(Math.max(0, ...numbers.map((number) => Number(/\d+/.exec(number)?.[0] ?? 0)))) + 1;
  if (/\d/.test(last)) {
    return last.replace(/(\d+)(?:[.-]\d+)*[a-z]?/i, (_all, digits: string) =>
      String(next).padStart(digits.startsWith('0') ? digits.length : 0, '0'),
    );
  }
  const han = `${next >= 20 ? HAN_DIGITS.charAt(next / 10) : ''}${next >= 10 ? '十' : ''}${next % 10 ? HAN_DIGITS.charAt(next % 10) : ''}`;
  return last
    .replace(/[零〇一二三四五六七八九十百]+/, next < 100 ? han : String(next))
    .replace(/(?<=\s)[a-z]+$/i, (letters) =>
      /^[A-HJ-Y]$/i.test(letters) ? String.fromCharCode(letters.charCodeAt(0) + 1) : String(numbers.length + 1),
    );
}

/** The status that ends a title, such as ` ✅ DONE`, respelled. */
export function suffixOf({ block, markers }: Mention, status: PhaseStatus, used: Marker[]): string {
  const first = Math.min(...markers.map(({ column }) => column)) - block.column;
  if (markers.length === 0 || first < 2) return '';
  const from = block.text.slice(0, first).search(/\s?(?:[-—–]\s)?[[(（【`*]{0,3}$/);
  const last = Math.max(...markers.map(({ column, text }) => column + text.length)) - block.column;
  const closers = block.text.slice(last);
  if (!/^[\])）】`*]*$/.test(closers)) return '';
  const shifted = markers.map((marker) => ({ ...marker, line: 0, column: marker.column - block.column - from }));
  return replaceSpans(block.text.slice(from), shifted, (marker) => respell(marker, status, used));
}

export function statusLineLike({ field }: Mention, lines: string[], status: PhaseStatus, used: Marker[]): string {
  const value = field && statusFieldIn(field.block);
  if (!value) return '';
  const words = field.markers
    .toSorted((a, b) => a.column - b.column)
    .map((marker) => {
      const spelled = respell(marker, status, used);
      return marker.kind === 'box' ? `[${spelled}]` : spelled;
    });
  const lead = (lines[value.line] ?? '').slice(0, value.column);
  const quote = value.text.startsWith('`') ? '`' : '';
  return lead + quote + words.join(' ') + quote + (lead.split('**').length % 2 === 0 ? '**' : '');
}
