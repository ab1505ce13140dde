/**
 * The record of an acceptance under way. Until a ref has moved, a failure or a kill takes its writes back. After that,
 * the next command finishes it.
 */
import { t } from '@vscode/l10n';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { identitySchema } from '../execution/lease';
import { identify, isAlive } from '../execution/process-identity';
import { formatRecord, formatVersion } from '../formats/json-file';
import { Refusal } from '../model/problem';
import type { Project } from '../model/project';
import { aFew } from '../model/text';
import type { Branch } from '../model/work';
import { change, type Session } from '../operations/operation';
import { noteBranches } from '../operations/work-edits';
import type { ObjectStore } from '../platform/object-store';
import { Catalog } from '../store/catalog';
import { exists, ifDiskAllows, replaceFile } from '../store/disk';
import { Files } from '../store/files';
import { DirectStore } from '../worktrees/direct-store';
import { findSourceRoot } from '../worktrees/isolation';
import { getSnapshotStoreDirectory, Source } from '../worktrees/source';
import { CheckoutWriter } from './checkout-writer';
import { closeAcceptedReview } from './close-review';
import { updateIndex } from './commit-builder';
import { DirectConflictError, planDirectTransition } from './direct-undo';

const range = v.object({ base: v.string(), head: v.string() });

const journalSchema = v.object({
  version: formatVersion(),
  owner: identitySchema,
  root: v.string(),
  /** The directories of the tasks whose review it closes. */
  tasks: v.array(v.string()),
  subtreeNames: v.array(v.string()),
  /** What it has written, or is about to write, to the checkouts. */
  writes: v.array(range),
  /** Set once every commit is made. */
  refs: v.nullable(
    v.array(v.object({ subtreeName: v.string(), ref: v.string(), from: v.string(), to: v.string(), trees: range })),
  ),
  /** What the task's direct changes become, after some have moved to a branch. */
  remainingDirect: v.optional(v.nullable(range)),
});

export type AcceptanceJournal = Omit<v.InferOutput<typeof journalSchema>, 'version'>;

const getJournalFile = (sourceRoot: string): string => join(getSnapshotStoreDirectory(sourceRoot), 'acceptance.json');

function readJournal(sourceRoot: string): AcceptanceJournal | undefined {
  const file = getJournalFile(sourceRoot);
  return exists(file) ? new Files().readJson(file, journalSchema) : undefined;
}

/** Creates the journal, which also keeps other acceptances out of the source. */
export function beginJournal(session: Session, source: Source, journal: AcceptanceJournal): Promise<void> {
  return change(session, ({ changes }) => {
    const other = readJournal(source.root);
    if (other)
      throw new Refusal(
        t('Process {0} is accepting changes in {1}. Try again when it is done.', other.owner.pid, source.root),
      );
    changes.write(getJournalFile(source.root), formatRecord(journal));
  });
}

export function saveJournal(source: Source, journal: AcceptanceJournal): void {
  replaceFile(getJournalFile(source.root), formatRecord(journal));
}

async function openStore(source: Source, { subtreeNames }: AcceptanceJournal): Promise<ObjectStore> {
  return source.addAlternates(await source.openStore(), subtreeNames);
}

/** `onConflict` says what becomes of a file that has changed again in the same lines: `ours` leaves it as it is. */
export async function rollBack(
  source: Source,
  journal: AcceptanceJournal,
  onConflict: 'ours' | 'theirs',
): Promise<string[]> {
  const writer = new CheckoutWriter(source, await openStore(source, journal));
  for (const { base, head } of journal.writes.toReversed()) await writer.apply({ base: head, head: base }, onConflict);
  rmSync(getJournalFile(source.root));
  return writer.describeBackups();
}

/** Whether the acceptance is past the point at which it can be taken back. */
export async function hasCommitted(source: Source, { refs }: AcceptanceJournal): Promise<boolean> {
  if (refs === null) return false;
  const moved = await Promise.all(refs.map((update) => hasMoved(source, update)));
  return refs.length === 0 || moved.includes(true);
}

async function hasMoved(
  source: Source,
  { subtreeName, ref, to }: NonNullable<AcceptanceJournal['refs']>[number],
): Promise<boolean> {
  const repository = await source.findRepository(subtreeName);
  return (await repository?.git.tryRun(['merge-base', '--is-ancestor', to, ref]))?.ok ?? false;
}

/** Moves the refs, unless someone else has moved them, and closes the reviews. Each part can be repeated. */
export async function rollForward(session: Session, source: Source, journal: AcceptanceJournal): Promise<void> {
  const store = await openStore(source, journal);
  const catalog = new Catalog(session.root);
  const tasks = journal.tasks.flatMap((directory) => catalog.matchingTasks(directory));
  const branches: Branch[] = [];
  for (const update of journal.refs ?? []) {
    const { subtreeName, ref, from, to, trees } = update;
    const repository = await source.findRepository(subtreeName);
    if (!repository) continue;
    if (!(await hasMoved(source, update)))
      await repository.git.run([
        'update-ref',
        '-m',
        `plan-manager: accept ${aFew(tasks.map(({ id }) => id))}`,
        ref,
        to,
        from,
      ]);
    if (ref !== 'HEAD') branches.push({ top: repository.rootDirectory, name: ref.replace('refs/heads/', '') });
    // After a later commit of the user's, the index is theirs again.
    else if ((await repository.resolveRevision('HEAD')) === to)
      await updateIndex(repository, store, trees.base, trees.head);
  }
  for (const task of journal.remainingDirect === undefined ? [] : tasks) {
    const directStore = DirectStore.forTask(catalog, task);
    const { changes, began } = catalog.workOf(task);
    if (!changes.direct) continue;
    try {
      const { writes } = await planDirectTransition(directStore, changes.direct, journal.remainingDirect ?? null);
      await directStore.writeFiles(writes, began ?? Infinity);
    } catch (error) {
      // The same lines were edited after the plan was made. The branch exists, so the files stay and the review closes.
      if (!(error instanceof DirectConflictError)) throw error;
    }
  }
  await change(session, (context) => {
    for (const task of tasks) {
      closeAcceptedReview(context, task);
      noteBranches(context, task, branches);
    }
    context.changes.write(getJournalFile(source.root), null);
  });
}

/** Lets the next command recover an acceptance that this process, which lives on, could not finish. */
export function abandonJournal(source: Source, journal: AcceptanceJournal): void {
  if (exists(getJournalFile(source.root)))
    ifDiskAllows(() => saveJournal(source, { ...journal, owner: { ...journal.owner, started: 'abandoned' } }));
}

/** Finishes or takes back each acceptance of this root that a kill cut short. */
export async function recoverAcceptances(session: Session): Promise<void> {
  const catalog = new Catalog(session.root);
  for (const sourceRoot of new Set(catalog.projects.map(({ dir }) => findSourceRoot(dir)))) {
    const isAbandoned = (found: AcceptanceJournal | undefined): found is AcceptanceJournal =>
      found?.root === session.root && !isAlive(found.owner);
    if (!isAbandoned(readJournal(sourceRoot))) continue;
    const journal = await change(session, ({ changes }) => {
      const found = readJournal(sourceRoot);
      if (!isAbandoned(found)) return undefined;
      changes.write(getJournalFile(sourceRoot), formatRecord({ ...found, owner: identify(process.pid) }));
      return found;
    });
    if (!journal) continue;
    const [task] = journal.tasks.flatMap((directory) => catalog.matchingTasks(directory));
    const project = catalog.projects.find(({ dir }) => findSourceRoot(dir) === sourceRoot) as Project;
    const source = task ? Source.forTask(catalog, task) : Source.forProject(catalog, project);
    try {
      if (await hasCommitted(source, journal)) await rollForward(session, source, journal);
      else await rollBack(source, journal, 'ours');
    } finally {
      abandonJournal(source, journal);
    }
  }
}
