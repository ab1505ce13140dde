/** Fits a plan that a model wrote into our file. The header is never the model's, and neither are the ticks. */
import { diffArrays } from 'diff';
import { oneLine, spliceLines, splitLines } from './lines';
import { parsePlan, withMarksOf } from './plan-file';
import { sectionsOf } from './plan-sections';

function headerLength(text: string): number {
  return sectionsOf(text).sections[0]?.end ?? 0;
}

export function titleOfDraft(draft: string): string | undefined {
  return (
    oneLine(
      /^#[ \t]+(?:(?:plan|计划)\s*[:：])?(.*)/im.exec(
        splitLines(draft).slice(0, headerLength(draft)).join('\n'),
      )?.[1] ?? '',
    ) || undefined
  );
}

/** Gives `current` the sections of `draft`. A line that is the same in both keeps its bytes. */
export function withSectionsOf(current: string, draft: string): string {
  const sectionsOf = (text: string): string[] => splitLines(text.trimEnd()).slice(headerLength(text));
  const header = splitLines(current).slice(0, headerLength(current));
  const whole = [...header, ...sectionsOf(draft)].join('\n');
  const wanted = splitLines(withMarksOf(whole, parsePlan(current).plan));
  let text = current;
  let at = 0;
  for (const { added, removed, value } of diffArrays(splitLines(current.trimEnd()), wanted)) {
    if (added || removed) text = spliceLines(text, at, removed ? value.length : 0, added ? value : []);
    if (!removed) at += value.length;
  }
  return text;
}
