/** What the strategist proposes, as it ends a reply and as it is kept until the user picks from it. */
import * as v from 'valibot';
import { PRIORITIES } from '../model/task';
import { visible } from '../model/text';
import { formatVersion, parseJson } from './json-file';
import { oneLine } from './lines';
import { splitEnding } from './replies';

export const MAX_PROPOSALS = 50;

const words = v.pipe(
  v.string(),
  v.transform((text) => oneLine(visible(text))),
);
const someWords = v.pipe(
  words,
  v.check((text) => text !== '' && !/^<.*>$/.test(text), 'It needs words of your own'),
);
/** Set once it was picked: for a task, to the task's id. */
const taken = v.optional(v.string());

const proposalSchema = v.variant('kind', [
  v.object({
    kind: v.literal('task'),
    title: someWords,
    description: v.optional(words, ''),
    priority: v.optional(v.picklist(PRIORITIES)),
    /** An earlier proposal's number, from 1, or an existing task's id. */
    after: v.optional(v.array(v.union([v.number(), someWords])), []),
    taken,
  }),
  v.object({ kind: v.literal('goal'), text: someWords, taken }),
  v.object({ kind: v.literal('comment'), task: someWords, text: someWords, step: v.optional(v.number()), taken }),
]);
export type Proposed = v.InferOutput<typeof proposalSchema>;

const listSchema = v.pipe(v.array(proposalSchema), v.maxLength(MAX_PROPOSALS));
export const adviceSchema = v.object({
  version: formatVersion(),
  report: v.optional(v.string(), ''),
  proposals: v.optional(listSchema, []),
});

export interface Advice {
  report: string;
  proposals: Proposed[];
}

/** Gives what is wrong with the reply, for the model to mend, where it cannot be read. */
export function readAdvice(reply: string): Advice | string {
  const [report, ending] = splitEnding(reply, /\{\s*"proposals"/g) ?? [];
  if (report === undefined || ending === undefined) return 'The reply does not end with the "proposals" object.';
  const { value, fault } = parseJson(ending, v.object({ proposals: listSchema }));
  return fault ? fault.message : { report, proposals: value.proposals.map((one) => ({ ...one, taken: undefined })) };
}
