/** The structured endings that an agent's reply may have. */
import * as v from 'valibot';
import { parseJson } from './json-file';
import { splitLines } from './lines';

const words = v.pipe(v.string(), v.trim(), v.nonEmpty());
// The prompt's own examples have their placeholders in angle brackets.
const ownWords = v.pipe(
  words,
  v.check((text) => !/^<.*>$/.test(text)),
);

const verdictSchema = v.object({
  verdict: v.pipe(v.string(), v.toLowerCase(), v.picklist(['pass', 'fail'])),
  evidence: words,
});
const askSchema = v.union([
  v.object({ request_path: v.pipe(ownWords, v.regex(/^[^`\p{Cc}]+$/u)), reason: ownWords }),
  v.object({ question: ownWords }),
]);

const questionsSchema = v.object({
  questions: v.pipe(
    v.array(v.object({ question: ownWords, options: v.optional(v.array(ownWords), []) })),
    v.nonEmpty(),
  ),
});
export type Question = v.InferOutput<typeof questionsSchema>['questions'][number];

/** The object must end the reply, so that one quoted from a file or from the prompt never counts. */
export function splitEnding(reply: string, opening: RegExp): [before: string, ending: string] | undefined {
  const text = reply.trimEnd().replace(/(?<!`)`+$/, '');
  const last = [...text.matchAll(opening)].at(-1);
  return (
    last && [
      text
        .slice(0, last.index)
        .replace(/(?<!`)`{3,}\w*\s*$/, '')
        .trim(),
      text.slice(last.index),
    ]
  );
}

function readEnding<Value>(reply: string, opening: RegExp, schema: v.GenericSchema<unknown, Value>): Value | undefined {
  const [, ending] = splitEnding(reply, opening) ?? [];
  return ending === undefined ? undefined : parseJson(ending, schema).value;
}

export function readVerdict(reply: string): v.InferOutput<typeof verdictSchema> | undefined {
  return readEnding(reply, /\{\s*"(?:verdict|evidence)"/g, verdictSchema);
}

/** A question for the user, or a request for one more path. */
export function readAsk(reply: string): v.InferOutput<typeof askSchema> | undefined {
  return readEnding(reply, /\{\s*"(?:question|request_path|reason)"/g, askSchema);
}

export function readQuestions(reply: string): Question[] | undefined {
  return readEnding(reply, /\{\s*"questions"/g, questionsSchema)?.questions;
}

/** The last plan between tags that end their lines, without a code fence that a model put around all of it. */
export function readDraft(reply: string): string | undefined {
  const lines = splitLines(reply.trim());
  const end = lines.findLastIndex((line) => line.trim() === '</plan>');
  // A model may put the first tag after other words.
  const start = lines.findLastIndex((line, at) => at < end && line.trimEnd().endsWith('<plan>'));
  const text =
    start < 0
      ? ''
      : lines
          .slice(start + 1, end)
          .join('\n')
          .trim();
  return (/^(`{3,})\w*\n(.*)\n\1$/s.exec(text)?.[2] ?? text) || undefined;
}
