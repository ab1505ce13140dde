/**
 * The records of the worktree pools. Slot `N` of a pool is the directory `N`, which holds the worktree, and the
 * directory `N.state`, which holds its record and indexes where no agent can write.
 */
import { basename, join } from 'node:path';
import * as v from 'valibot';
import { identitySchema } from '../execution/lease';
import { isAlive } from '../execution/process-identity';
import { formatRecord, formatVersion, parseJson } from '../formats/json-file';
import { isWithin, shownFrom } from '../model/paths';
import { ALWAYS_SCRATCH_PATTERNS } from '../model/scratch';
import { toAnchoredPattern } from '../platform/working-tree';
import { namesIn, readText, replaceFile } from '../store/disk';
import { getSlotFile, getWorktreePoolsDirectory, recordNameOf, SLOT_STATE_SUFFIX } from '../store/home';
import { orProblem } from '../store/scan';
import { resolveTreePath, selectSubtreePaths } from './tree-paths';

const slotSchema = v.object({
  version: formatVersion(),
  /** The management root, which a command run inside the worktree acts on. */
  root: v.string(),
  /** The name of the worktree's directory. */
  name: v.string(),
  /** No agent turn ever runs in a slot for verification. */
  purpose: v.picklist(['task', 'verification']),
  owner: v.nullable(identitySchema),
  /** The id of the task that used it last. */
  taskId: v.nullable(v.string()),
  /** It may hold work that no snapshot has: a turn was under way, or a person was given its path. */
  isReserved: v.boolean(),
  /** A person has its path, so the branches and stashes in it may be theirs. */
  isOpened: v.boolean(),
  /** The commit that each repository's HEAD started at, and its tree, by subtree name. */
  startPoints: v.record(v.string(), v.object({ commit: v.string(), tree: v.string() })),
  /** The snapshot that the task's record has of it. Null until its first checkout is complete. */
  snapshot: v.nullable(v.string()),
  storeDirectory: v.string(),
  /** By subtree name. */
  repositories: v.record(v.string(), v.object({ gitDirectory: v.string(), filterOverrides: v.array(v.string()) })),
  /** Tree paths that snapshots leave out. */
  excludedPaths: v.array(v.string()),
  /** Tree paths that `setup` created and git does not ignore. They stay from task to task. */
  setupPaths: v.array(v.string()),
  hasCopiedDependencies: v.boolean(),
  /** The digest of the inputs of the last successful `setup`, by project. */
  setupDigests: v.record(v.string(), v.string()),
  usedAt: v.number(),
  size: v.nullable(v.object({ bytes: v.number(), measuredAt: v.number() })),
});

export type SlotRecord = Omit<v.InferOutput<typeof slotSchema>, 'version'>;

export class Slot {
  constructor(
    readonly directory: string,
    public record: SlotRecord,
  ) {}

  static read(directory: string): Slot | undefined {
    const text = orProblem([], () => readText(getSlotFile(directory)));
    const record = text === undefined ? undefined : parseJson(text, slotSchema).value;
    return record && new Slot(directory, record);
  }

  static listInPool(poolDirectory: string): Slot[] {
    return namesIn(poolDirectory).flatMap((name) =>
      name.endsWith(SLOT_STATE_SUFFIX) ? (Slot.read(join(poolDirectory, basename(name, SLOT_STATE_SUFFIX))) ?? []) : [],
    );
  }

  static listAll(): Slot[] {
    return namesIn(getWorktreePoolsDirectory()).flatMap((name) =>
      Slot.listInPool(join(getWorktreePoolsDirectory(), name)),
    );
  }

  get worktreeDirectory(): string {
    return join(this.directory, this.record.name);
  }

  get stateDirectory(): string {
    return this.directory + SLOT_STATE_SUFFIX;
  }

  get isInUse(): boolean {
    return this.record.owner !== null && isAlive(this.record.owner);
  }

  getIndexFile(subtreeName: string): string {
    return join(this.stateDirectory, `index-${recordNameOf(subtreeName).slice(0, 16)}`);
  }

  /** Returns the gitignore patterns for the untracked files of a repository that snapshots leave out. */
  listExcludes(subtreeName: string): string[] {
    const paths = selectSubtreePaths(subtreeName, [...this.record.excludedPaths, ...this.record.setupPaths]);
    return [...ALWAYS_SCRATCH_PATTERNS, ...paths.map(toAnchoredPattern), ...this.listNestedPatterns(subtreeName)];
  }

  /** Returns a gitignore pattern for each repository that lies inside another. */
  listNestedPatterns(subtreeName: string): string[] {
    const outer = resolveTreePath(this.worktreeDirectory, subtreeName);
    return Object.keys(this.record.repositories)
      .map((name) => resolveTreePath(this.worktreeDirectory, name))
      .filter((directory) => directory !== outer && isWithin(outer, directory))
      .map((directory) => toAnchoredPattern(shownFrom(outer, directory)));
  }

  update(fields: Partial<SlotRecord>): void {
    this.record = { ...this.record, ...fields };
    replaceFile(getSlotFile(this.directory), formatRecord(this.record));
  }
}
