/** The phases that are called so, each with all the places that mention it. */
import { sectionsAbove, type Block } from './blocks';
import { isMarked, isWork, withFellows, holds, apartFrom } from './candidates';
import { decisive } from './markers';
import type { Mention } from './mentions';
import { kindOf, type Label } from './names';

/** The phases that are called so, as in `Phase 2`, with whatever stands among them as their equal. */
export function namedPhases(
  headings: Mention[],
  entries: Mention[],
  rank: Label['rank'],
  hasBoxes: (mention: Mention) => boolean,
): Mention[][] {
  const hasContent = (mention: Mention): boolean => isMarked(mention) || hasBoxes(mention);
  const labelled = withoutParts(headings.filter(({ label }) => label.rank === rank));
  const levels = new Set(labelled.filter(({ block }) => block.kind === 'heading').map(({ block }) => block.level));
  const sections = new Set(labelled.map(({ block }) => block.section));
  const isOutside = apartFrom(labelled);
  const isAtWork = (heading: Mention): boolean => {
    const stated = decisive(heading.markers);
    return kindOf(heading.block.section) === 'phases'
      ? isMarked(heading)
      : stated?.kind === 'word' || stated?.status === 'in_progress';
  };
  const equals = headings.filter(
    (heading) =>
      heading.label.rank !== rank &&
      levels.has(heading.block.level) &&
      (heading.field ?? (sections.has(heading.block.section) && isAtWork(heading))) &&
      (!kindOf(heading.block) || (heading.field && kindOf(heading.block.section) === 'phases')) &&
      isOutside(heading),
  );
  const headed = [...labelled, ...equals].sort((a, b) => a.block.line - b.block.line);
  const free = entries.filter(apartFrom(headed));
  const isNamedEntry = (entry: Mention): boolean =>
    entry.label.rank === rank &&
    ((isMarked(entry) && (rank === 'phase' || !!entry.block.cells || isWork(entry))) ||
      hasBoxes(entry) ||
      (headed.length === 0 && !!kindOf(entry.block.section)));
  const lists = new Set(free.filter(isNamedEntry).map(({ block }) => block.header ?? block.section));
  const chosen = free.filter(
    (entry) =>
      isNamedEntry(entry) ||
      (isMarked(entry) && kindOf(entry.block.section) === 'phases' && (lists.size > 0 || headed.length > 0)) ||
      (entry.markers.length > 0 && entry.block.kind === 'row' && lists.has(entry.block.header)),
  );
  const listed = withFellows(chosen, free);

  const phases: Mention[][] = [];
  const byNumber = new Map<string, Mention[][]>();
  for (const mention of [...listed, ...headed].sort((a, b) => a.block.line - b.block.line)) {
    const namesakes = byNumber.get(mention.label.number) ?? [];
    const same = namesakes.slice(-20).findLast((phase) => isSamePhase(phase, mention, hasContent));
    if (same) same.push(mention);
    else {
      phases.push([mention]);
      if (mention.label.number !== '')
        byNumber.set(mention.label.number, [...namesakes.slice(-20), ...phases.slice(-1)]);
    }
  }
  return phases;
}

/** `Phase 2.1` under `Phase 2` is a part of it. `### Phase 3` under `## Phase 2` is a slip, and ends it. */
function withoutParts(mentions: Mention[]): Mention[] {
  const kept: Mention[] = [];
  for (const mention of mentions) {
    const last = kept.at(-1);
    if (last && holds(last, mention)) {
      const isPart = mention.label.number.replace(/(?<=\d)\D.*|(?<=^[a-z])[\d.-].*/, '') === last.label.number;
      if (isPart || mention.block.kind === 'text') continue;
      last.end = mention.block.line;
    }
    kept.push(mention);
  }
  return kept;
}

/** A number that comes again is the same phase in another shape, or a note on it. Otherwise a new plan has begun. */
function isSamePhase(phase: Mention[], mention: Mention, hasContent: (mention: Mention) => boolean): boolean {
  const twin = phase.find(({ block }) => block.kind === mention.block.kind);
  const planOf = ({ block }: Mention): Block | undefined => sectionsAbove(block).find(({ level }) => level === 1);
  if (twin)
    return (
      hasContent(twin) &&
      !hasContent(mention) &&
      (planOf(twin) === planOf(mention) || areAlike(twin.title, mention.title))
    );
  return phase.some(({ title }) => title === '' || mention.title === '' || areAlike(title, mention.title));
}

function areAlike(one: string, other: string): boolean {
  const termsOf = (text: string): string[] =>
    [...text.toLowerCase().matchAll(/(?=(\p{sc=Han}{2}))|([^\P{L}\p{sc=Han}]{3,})/gu)].map(
      ([, pair, word]) => pair ?? word ?? '',
    );
  const terms = new Set(termsOf(one));
  return one === other || termsOf(other).some((term) => term !== 'and' && term !== 'the' && terms.has(term));
}
