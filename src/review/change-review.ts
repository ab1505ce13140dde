/** What a task changed and how that was checked: all that a person sees before accepting it. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { transcriptFile } from '../execution/transcript';
import { liveItems } from '../model/plan';
import { commandsIn } from '../model/profile';
import { byQueueOrder } from '../model/readiness';
import type { Task } from '../model/task';
import { aFew } from '../model/text';
import { mayHoldChecks, weakenedChecks, type ChangedText } from '../model/weakened-checks';
import { hasPendingChanges, isNonEmpty } from '../model/work';
import { checksOf, MERGE_KEY, type CheckEvidence } from '../operations/check-evidence';
import { taskReference } from '../operations/inputs';
import { defineQuery } from '../operations/operation';
import { viewTask, type TaskView } from '../operations/task-view';
import { describeStaleReason } from '../operations/whereabouts';
import { FILE_MODES, getEntryMode, getObjectId, ObjectStore, type TreeEntry } from '../platform/object-store';
import type { Catalog } from '../store/catalog';
import { readProfile } from '../store/profiles';
import { DirectStore, PLACEHOLDER_ENTRY } from '../worktrees/direct-store';
import { Source } from '../worktrees/source';
import { prepareReview } from './pending-changes';
import { getDisplayPath } from './pending-paths';

export interface FileChange {
  /** Its real path in the user's checkout. */
  path: string;
  /** From the project's directory. */
  name: string;
  change: 'added' | 'changed' | 'removed';
  /** It was outside the scope, and accepting leaves it out. */
  stray: boolean;
  /** It was outside the scope in a worktree, and so has been undone already. */
  reverted: boolean;
  /** The snapshot store that holds `before` and `after`. */
  store: string;
  /** Blob ids. */
  before: string | null;
  after: string | null;
  /** Unified hunks; null for a file that is binary or too large to show. */
  diff: string[] | null;
}

export interface ChangeReview {
  task: TaskView;
  files: FileChange[];
  checks: CheckEvidence[];
  /** Signs of weakened checks, and what else deserves a second look. */
  flags: string[];
  usd: number;
  tokens: number;
  transcript: string;
  /** The numbers of the steps. */
  steps: number[];
}

/** Without `withHunks`, each `diff` is null. */
export async function listFileChanges(catalog: Catalog, task: Task, withHunks = true): Promise<FileChange[]> {
  const { changes } = catalog.workOf(task);
  const source = Source.forTask(catalog, task);
  const directStore = DirectStore.forTask(catalog, task);
  const lists = (['worktree', 'direct', 'reverted', 'outOfScope'] as const).map(async (kind): Promise<FileChange[]> => {
    const range = changes[kind];
    if (!isNonEmpty(range)) return [];
    const isDirect = kind === 'direct' || kind === 'outOfScope';
    const store = isDirect ? directStore.objects : await source.openStore();
    const [files, hunks] = await Promise.all([
      store.diff(range.base, range.head),
      withHunks ? store.readHunks(range.base, range.head) : [],
    ]);
    return files.map(({ path, before, after }, index) => ({
      path: isDirect ? directStore.resolveTreePath(path) : source.resolveCheckoutPath(path),
      name: isDirect ? directStore.getDisplayPath(path) : getDisplayPath(source, catalog.projectOf(task), path),
      change: before === null ? 'added' : after === null ? 'removed' : 'changed',
      stray: kind === 'reverted' || kind === 'outOfScope',
      reverted: kind === 'reverted',
      store: store.directory,
      before: getBlobId(before),
      after: getBlobId(after),
      diff: before === PLACEHOLDER_ENTRY || after === PLACEHOLDER_ENTRY ? null : (hunks[index] ?? null),
    }));
  });
  return (await Promise.all(lists)).flat();
}

function getBlobId(entry: TreeEntry | null): string | null {
  return entry === null || getEntryMode(entry) === FILE_MODES.gitlink ? null : getObjectId(entry);
}

export function diffText(files: FileChange[]): string {
  return files
    .flatMap(({ name, diff }) => [`--- ${name}`, `+++ ${name}`, ...(diff ?? [t('(not shown: binary, or too large)')])])
    .join('\n');
}

export async function listReviewFlags(catalog: Catalog, task: Task, files: FileChange[]): Promise<string[]> {
  const texts: ChangedText[] = [];
  for (const [directory, group] of Map.groupBy(
    files.filter(({ reverted }) => !reverted),
    ({ store }) => store,
  )) {
    const ids = group
      .filter(({ name }) => mayHoldChecks(name))
      .flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
    const blobs = await ObjectStore.open(directory).readBlobs(ids);
    const getText = (id: string | null): string | null => id && (blobs.get(id)?.toString() ?? '');
    for (const { name, before, after } of group)
      texts.push({ path: name, before: getText(before), after: getText(after) });
  }
  const commands = liveItems(catalog.planOf(task).plan).flatMap((item) => item.command ?? []);
  const { skippedChecks, results, merge } = catalog.workOf(task);
  const reverted = files.filter((file) => file.reverted).map(({ name }) => name);
  return [
    ...(merge?.staleReason ? [describeStaleReason(merge.staleReason)] : []),
    ...weakenedChecks(texts, [...commands, ...commandsIn(readProfile(catalog.files, catalog.projectOf(task).dir))]),
    ...(reverted.length > 0 ? [t('Reverted, as outside the write scope: {0}', aFew(reverted))] : []),
    ...(results[MERGE_KEY] ? [results[MERGE_KEY].evidence] : []),
    ...skippedChecks.map(({ taskId, command, reason }) =>
      reason === 'superseded'
        ? t('It supersedes a check of its dependency {0}, which no longer passes: {1}', taskId, command)
        : t('This check passed during the task, but fails on its result in a clean checkout: {0}', command),
    ),
  ];
}

export async function changeReviewOf(catalog: Catalog, task: Task): Promise<ChangeReview> {
  const files = await listFileChanges(catalog, task);
  const { usd, tokens } = catalog.workOf(task);
  return {
    task: viewTask(catalog, task),
    files,
    checks: checksOf(catalog, task),
    flags: await listReviewFlags(catalog, task, files),
    usd,
    tokens,
    transcript: transcriptFile(catalog.projectOf(task).dir, task.dir),
    steps: catalog
      .planOf(task)
      .plan.steps.filter((step) => !step.cancelled)
      .map((step) => step.number),
  };
}

export const readChanges = defineQuery({
  describe: () => t("Show a task's changes, with the evidence of each check"),
  input: () => v.object({ id: taskReference() }),
  prepare: prepareReview,
  read: (catalog, { id }) => changeReviewOf(catalog, catalog.findTask(id)),
});

export const listChanges = defineQuery({
  describe: () => t('List the tasks whose changes await your review'),
  input: () => v.object({}),
  prepare: prepareReview,
  read: (catalog): TaskView[] =>
    catalog.tasks
      .filter((task) => hasPendingChanges(catalog.workOf(task)))
      .sort(byQueueOrder)
      .map((task) => viewTask(catalog, task)),
});
