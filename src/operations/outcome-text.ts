import { t } from '@vscode/l10n';
import { changedLines } from '../formats/diff';
import { isWithin, shownFrom } from '../model/paths';
import { configHome, homeFile } from '../store/home';
import { WORK_DIR } from '../store/work-records';
import { commandLinesOf, type Outcome } from './operation';

/** A preview, or a write that was made, as lines of plain text. */
export function describeOutcome(outcome: Outcome<unknown>, root: string): string[] {
  return [outcome.summary, ...(outcome.details ?? []), ...describeChanges(outcome, root), ...commandLinesOf(outcome)];
}

function describeChanges({ changes, isPrivate }: Outcome<unknown>, root: string): string[] {
  // Our own records say nothing to a reader.
  return changes
    .filter(({ path }) => !isWithin(homeFile(WORK_DIR), path))
    .flatMap((change) => {
      const path = shownFrom(root, change.path);
      switch (change.kind) {
        case 'write':
          if (change.after === null || isPrivate || isWithin(configHome(), change.path))
            return [describeWrite(change, path)];
          return [describeWrite(change, path), ...changedLines(change.before ?? '', change.after)];
        case 'append':
          return [t('change {0}', path), ...changedLines('', change.text)];
        case 'folder':
          return [t('create {0}', `${path}/`)];
        case 'move':
          return [t('move {0} to {1}', path, shownFrom(root, change.to))];
        case 'erase':
          return [t('remove {0}', `${path}/`)];
      }
    });
}

function describeWrite({ before, after }: { before: string | null; after: string | null }, path: string): string {
  if (after === null) return t('remove {0}', path);
  return before === null ? t('create {0}', path) : t('change {0}', path);
}
