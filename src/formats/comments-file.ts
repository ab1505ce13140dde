/** `comments.json`: review comments and step notes. They live beside the plan, so adding one keeps its approval. */
import * as v from 'valibot';
import { formatVersion } from './json-file';
import { splitLines } from './lines';
import { LIST_ENTRY } from './plan-sections';

const commentSchema = v.object({
  id: v.number(),
  line: v.number(),
  quote: v.string(),
  text: v.string(),
  at: v.string(),
});
export const commentsSchema = v.object({ version: formatVersion(), comments: v.optional(v.array(commentSchema), []) });
export type StoredComment = v.InferOutput<typeof commentSchema>;

export interface PlanComment extends StoredComment {
  /** The line that it was written on is gone; `line` is then only where it used to be. */
  outdated: boolean;
}

/** What a comment holds on to: the line's words, whatever becomes of its number and box. */
export function quoteOf(line: string): string {
  return line.replace(LIST_ENTRY, '').trim();
}

/** Finds each comment's line in the plan as it is now: the nearest one with the same words. */
export function placeComments(planText: string, comments: StoredComment[]): PlanComment[] {
  const quotes = comments.length > 0 ? splitLines(planText).map(quoteOf) : [];
  return comments.map((comment) => {
    const [nearest] = quotes
      .flatMap((quote, at) => (quote === comment.quote ? [at + 1] : []))
      .sort((a, b) => Math.abs(a - comment.line) - Math.abs(b - comment.line));
    return {
      ...comment,
      line: nearest ?? Math.max(Math.min(comment.line, quotes.length), 1),
      outdated: nearest === undefined,
    };
  });
}
