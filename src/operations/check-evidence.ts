/** The latest result of each of a task's checks. */
import { checkerLabel, itemName, passKey, type Checker } from '../model/approval';
import { liveItems } from '../model/plan';
import type { Task } from '../model/task';
import type { Catalog } from '../store/catalog';
import { itemLook, type Look } from './looks';
import { itemViews, remarkOn } from './task-view';

export interface CheckEvidence {
  name: string;
  text: string;
  passed: boolean;
  look: Look;
  /** Who judged it, in words. */
  checker: string;
  evidence: string | null;
}

export function checksOf(catalog: Catalog, task: Task): CheckEvidence[] {
  const found = catalog.planOf(task);
  const { results } = catalog.workOf(task);
  const items = liveItems(found.plan);
  const keys = items.map((item) => passKey(found.plan, item));
  const fromResult = ({ name, passed, by, evidence }: (typeof results)[string], text: string): CheckEvidence => ({
    name,
    text,
    passed,
    look: passed ? { icon: 'check', tone: 'good' } : { icon: 'error', tone: 'bad' },
    checker: checkerLabel(by as Checker),
    evidence,
  });
  return [
    ...itemViews(found, items).map((item, at) => {
      const failure = item.state === 'passed' ? undefined : results[keys[at] ?? ''];
      if (failure) return fromResult({ ...failure, name: itemName(item) }, item.text);
      return {
        name: itemName(item),
        text: item.text,
        passed: item.state === 'passed',
        look: itemLook(item, false),
        checker: remarkOn(item),
        evidence: item.evidence,
      };
    }),
    ...Object.entries(results).flatMap(([key, result]) =>
      key.startsWith(EXTRA_CHECK) ? [fromResult(result, '')] : [],
    ),
  ];
}

/** Starts the key of a check that is not in the plan: one of the project's commands, or the review turn. */
export const EXTRA_CHECK = 'extra:';

export const MERGE_KEY = `${EXTRA_CHECK}merge`;
