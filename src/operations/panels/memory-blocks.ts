import { t } from '@vscode/l10n';
import { join } from 'node:path';
import { delegateStatusLabel } from '../../formats/delegate-files';
import { entriesIn, ERROR_LOG, rowsOf, VERIFICATION_LOG } from '../../formats/memory-files';
import { FINDINGS_FILE, PROGRESS_FILE, shownFrom } from '../../model/paths';
import type { Catalog } from '../../store/catalog';
import { delegatesIn, ledgerEntriesIn, memoryFilesIn, shownMemory, resultFileOf } from '../../store/memory';
import { hasContent, list, table, type Block } from './panel';

const RECENT = 10;

/** The latest of a folder's working memory. What is empty is left out. `errors` replaces those of `progress.md`. */
export function memoryBlocks({ files }: Catalog, dir: string, errors?: string[][]): Block[] {
  const progress = shownMemory(files, join(dir, PROGRESS_FILE));
  const blocks = [
    list(
      t('Working memory'),
      memoryFilesIn(dir).map((file) => ({ text: shownFrom(dir, file), link: { file, line: 1 } })),
    ),
    list(t('Latest findings'), entriesIn(shownMemory(files, join(dir, FINDINGS_FILE))).slice(-RECENT)),
    list(t('Latest progress'), entriesIn(progress).slice(-RECENT)),
    table(
      t('Verification log'),
      [t('Time'), t('Check'), t('Result'), t('Notes')],
      rowsOf(progress, VERIFICATION_LOG).slice(-RECENT),
    ),
    table(
      t('Errors and attempts'),
      [t('Error'), t('Attempt'), t('What resolved it')],
      (errors ?? rowsOf(progress, ERROR_LOG)).slice(-RECENT),
    ),
    table(
      t('Ledgers'),
      [t('Time'), t('Worker'), t('Event'), t('Summary')],
      ledgerEntriesIn(files, dir)
        .slice(-RECENT)
        .map(({ ts, agent, event, summary }) => [ts, agent, event, summary]),
    ),
    table(
      t('Delegates'),
      [t('Id'), t('Status'), t('Title')],
      delegatesIn(files, dir).map((lane) => [
        { text: lane.id, link: { file: resultFileOf(lane.dir), line: 1 } },
        delegateStatusLabel(lane.status),
        lane.title,
      ]),
    ),
  ];
  return blocks.filter(hasContent);
}
