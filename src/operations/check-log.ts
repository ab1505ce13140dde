import { join } from 'node:path';
import { oneLine } from '../formats/lines';
import { addRow, ERROR_LOG, VERIFICATION_LOG } from '../formats/memory-files';
import { PROGRESS_FILE } from '../model/paths';
import { checkOf, type PlanItem } from '../model/plan';
import { timestampOf } from '../model/time';
import { isPlainPath } from '../store/memory';
import { orProblem } from '../store/scan';
import type { CheckResult } from './checkpoints';
import type { Context } from './operation';

const ERROR_LENGTH = 200;

/** Copies a result to `progress.md`, for readers. Nothing relies on it, so a file that cannot be used is left alone. */
export function logCheck(
  { changes, now }: Context,
  dir: string,
  item: PlanItem,
  result: CheckResult,
  isAttempt: boolean,
): void {
  const file = join(dir, PROGRESS_FILE);
  const before = isPlainPath(file) ? orProblem([], () => changes.textOf(file) ?? '') : undefined;
  if (before === undefined) return;
  const check = checkOf(item);
  const name = `${item.kind} ${item.number}`;
  const what = check.by === 'command' ? check.command : check.claim;
  let text = addRow(before, VERIFICATION_LOG, [
    timestampOf(now),
    what,
    result.passed ? 'pass' : 'fail',
    `${name}, by ${result.by}`,
  ]);
  if (!result.passed && isAttempt) {
    // A search for the start of our own rows, where reading the table would parse the whole file again.
    const attempt = (before.match(new RegExp(`^\\| *${name}:`, 'gm'))?.length ?? 0) + 1;
    text = addRow(text, ERROR_LOG, [`${name}: ${oneLine(result.evidence).slice(-ERROR_LENGTH)}`, String(attempt), '']);
  }
  changes.write(file, text);
}
