import { splitLines } from './lines';

/** A line of Markdown, told apart just far enough that comments and code blocks never count as plan content. */
export interface MarkdownLine {
  index: number;
  raw: string;
  /** The line without its HTML comments; empty inside a code block. */
  text: string;
  fenced: boolean;
  /** A comment goes on in the next line. */
  endsInComment: boolean;
}

const HIDING_MARK = /```|~~~|<!--/;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const CODE_SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/gs;
const SPAN_OR_COMMENT = new RegExp(String.raw`${CODE_SPAN.source}|\\[\\<]|<!--`, 'gs');

/** Blanks out code spans, keeping every offset, so that markers inside them are not found. */
export function maskCode(text: string): string {
  return text.includes('`') ? text.replace(CODE_SPAN, (span) => '`'.repeat(span.length)) : text;
}

export function codeSpansIn(text: string): string[] {
  return [...text.matchAll(CODE_SPAN)].map((match) => (match[2] ?? '').trim());
}

/** The code, when the text is one code span and nothing else. */
export function wholeCodeSpan(text: string): string | null {
  const [match] = text.startsWith('`') ? text.matchAll(CODE_SPAN) : [];
  return (match?.[0] === text && match[2]?.trim()) || null;
}

/** Of the next `<!--` that is neither escaped nor in a code span, or -1. */
function commentStartIn(line: string, from: number): number {
  if (!line.includes('<!--', from)) return -1;
  SPAN_OR_COMMENT.lastIndex = from;
  let match = SPAN_OR_COMMENT.exec(line);
  while (match && match[0] !== '<!--') match = SPAN_OR_COMMENT.exec(line);
  return match?.index ?? -1;
}

/** `unclosed` is the index of a fence or comment that never ends, and so hides the rest of the file. */
export function scanMarkdown(text: string): { lines: MarkdownLine[]; unclosed: number | undefined } {
  if (!HIDING_MARK.test(text)) {
    const lines = splitLines(text).map((raw, index) => ({
      index,
      raw,
      text: raw,
      fenced: false,
      endsInComment: false,
    }));
    return { lines, unclosed: undefined };
  }
  let fence: string | undefined;
  let inComment = false as boolean;
  let openedAt = 0;

  function withoutComments(raw: string, index: number): string {
    let kept = '';
    for (let from = 0; ;) {
      if (inComment) {
        const end = raw.indexOf('-->', from);
        if (end < 0) return kept;
        from = end + 3;
      }
      const start = commentStartIn(raw, from);
      inComment = start >= 0;
      if (!inComment) return kept + raw.slice(from);
      openedAt = index;
      kept += raw.slice(from, start);
      from = start + 4;
    }
  }

  const lines = splitLines(text).map((raw, index): MarkdownLine => {
    const marker = inComment ? undefined : FENCE.exec(raw)?.[1];
    if (fence !== undefined) {
      if (marker?.startsWith(fence) && raw.trim() === marker) fence = undefined;
    } else if (marker === undefined) {
      return { index, raw, text: withoutComments(raw, index), fenced: false, endsInComment: inComment };
    } else {
      fence = marker;
      openedAt = index;
    }
    return { index, raw, text: '', fenced: true, endsInComment: false };
  });
  return { lines, unclosed: fence !== undefined || inComment ? openedAt : undefined };
}
