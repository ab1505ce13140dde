/** The `plans.json` of chat.nvim's plan tool. */
import * as v from 'valibot';
import { withoutBom } from '../lines';
import { boxMark } from '../plan-edits';
import { recordAsPaper, type Adapter, type ImportedTask } from './source';

/** Lua writes an empty list as an empty object. */
function listOf<Item extends v.GenericSchema>(item: Item): v.GenericSchema<unknown, v.InferOutput<Item>[]> {
  const isEmptyTable = (value: unknown): boolean => JSON.stringify(value ?? {}) === '{}';
  return v.pipe(
    v.unknown(),
    v.transform((value) => (isEmptyTable(value) ? [] : value)),
    v.array(item),
  );
}

const LAST_SECOND = Date.UTC(9999, 0) / 1000;
const words = v.nullish(v.string(), '');

const planSchema = v.looseObject({
  id: v.string(),
  title: v.string(),
  status: v.picklist(['pending', 'in_progress', 'paused', 'completed', 'abandoned']),
  created_at: v.nullish(v.number()),
  updated_at: v.nullish(v.number()),
  pause_reason: words,
  steps: v.optional(listOf(v.looseObject({ content: v.string(), status: v.string(), notes: words })), []),
  context: v.nullish(v.looseObject({ working_dir: words }), {}),
  review: v.nullish(
    v.looseObject({
      summary: words,
      lessons_learned: v.optional(listOf(v.string()), []),
      issues_encountered: v.optional(listOf(v.string()), []),
      completed_at: v.nullish(v.number()),
    }),
    {},
  ),
});

function asTask(plan: v.InferOutput<typeof planSchema>): ImportedTask {
  const timeOf = (seconds: number | null | undefined): Date | undefined =>
    seconds && seconds > 0 && seconds < LAST_SECOND ? new Date(seconds * 1000) : undefined;
  const { summary, lessons_learned: lessons, issues_encountered: issues } = plan.review;
  return {
    id: plan.id,
    title: plan.title,
    steps: plan.steps.map(({ content, status, notes }) => ({
      text: content,
      mark: boxMark(status === 'completed', status === 'cancelled'),
      comment: notes,
    })),
    status: plan.status === 'completed' ? 'completed' : plan.status === 'abandoned' ? 'cancelled' : undefined,
    reason: plan.pause_reason,
    created: timeOf(plan.created_at),
    ended: timeOf(plan.review.completed_at ?? plan.updated_at),
    folder: plan.context.working_dir,
    papers: recordAsPaper(plan),
    retrospective: summary !== '' || lessons.length + issues.length > 0 ? { summary, lessons, issues } : undefined,
  };
}

export const chatNvim: Adapter = ({ path, text, readJson }) =>
  path.endsWith('.json') && /^\s*(?:\[|\{\s*\}\s*$)/.test(withoutBom(text))
    ? { from: 'chat.nvim', tasks: readJson(path, listOf(planSchema)).map(asTask) }
    : undefined;
