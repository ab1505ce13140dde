/** What the runs of a task have done and are waiting for. It is kept beside the approval, out of an agent's reach. */
import type { Pass } from './approval';
import type { PlanItem } from './plan';
import type { RepoScope } from './repos';
import type { TaskStatus } from './task';

/** Which step or criterion some work was for. `key` is its pass key. */
export interface ItemRef extends Pick<PlanItem, 'kind' | 'number'> {
  key: string;
}

/** Two git trees, whose difference is a task's own change. */
export interface TreeRange {
  base: string;
  head: string;
}

export interface WorktreeRange extends TreeRange {
  /** Write exceptions whose own paths git ignores, as tree paths. They are in the snapshots, and never committed. */
  ignoredPaths: string[];
}

/** The changes from before the first work on `item`. A rewind goes back to them. */
export interface Checkpoint {
  item: ItemRef;
  worktree: WorktreeRange | null;
  direct: TreeRange | null;
}

export interface TaskChanges {
  /** Made in a worktree. The trees hold whole repositories, as git would commit them. */
  worktree: WorktreeRange | null;
  /** Made in the worktree outside the write scope, and reverted. */
  reverted: TreeRange | null;
  /** Made to the user's own files: in place, or in the task's directory. The trees hold the changed files' bytes. */
  direct: TreeRange | null;
  /** Like `direct`, but outside the write scope. They may be the user's own edits. */
  outOfScope: TreeRange | null;
  checkpoints: Checkpoint[];
}

export const NO_CHANGES: TaskChanges = {
  worktree: null,
  reverted: null,
  direct: null,
  outOfScope: null,
  checkpoints: [],
};

/** How a completed task stands in the integration commit. */
export interface MergeState {
  mergedAt: number;
  /** A tree that holds the task's changes, and on which its checks and those of the tasks before it passed. */
  verifiedTree: string | null;
  /** Why the task no longer applies or passes, since a task that it was built on was undone. */
  staleReason: string | null;
}

/** A check of the task `taskId` that merges and acceptance do not run. */
export interface SkippedCheck {
  taskId: string;
  command: string;
  /** `superseded`: a declared dependent made it fail. `local`: it fails on the task's own result in a clean worktree. */
  reason: 'superseded' | 'local';
}

/** What `review restore` puts back. */
export interface RestorePoint extends Pick<Work, 'changes' | 'merge' | 'isolation' | 'baseline' | 'results'> {
  action: 'discard' | 'rewind' | 'undo-stray' | 'restore';
  createdAt: number;
  /** Identifies the changes that the action left, by which a restore tells whether the task has worked since. */
  resultDigest: string;
  status: TaskStatus;
  passes: Record<string, Pass>;
}

/** A file's content in version 1 of the record: `<sha256>.<kind>`, `unkept`, or null for no file. */
type Version1FileState = string | null;

/** The changes in a record of version 1, until the migration has moved them into git. */
export interface Version1Changes {
  deltas: { item: ItemRef; stray: boolean; files: Record<string, [Version1FileState, Version1FileState]> }[];
  worktree: { top: string; dir: string } | null;
}

/** What a run needs a person for. */
export interface Request {
  kind: 'question' | 'path' | 'replay' | 'start' | 'verdict';
  item: ItemRef | null;
  /** The question, the reason for the path, the command or the claim. */
  text: string;
  path?: string;
}

/** A branch of the repository at `top`. */
export interface Branch {
  top: string;
  name: string;
  /** What it began from, if it is a worktree's. */
  base?: string;
  hasPullRequest?: boolean;
}

/** One for each repository: the latest. */
export function withBranches(earlier: Branch[], added: Branch[]): Branch[] {
  const twinOf = ({ top, name }: Branch): Branch | undefined =>
    earlier.find((other) => other.top === top && other.name === name);
  return [
    ...earlier.filter(({ top }) => !added.some((branch) => branch.top === top)),
    ...added.map((branch) => ({ ...twinOf(branch), ...branch })),
  ];
}

export interface Work {
  taskId: string;
  /** Where the task was when this was last written, so that the record can follow it. Empty in version 1. */
  taskDirectory: string;
  /** When its first run began. */
  began: number | null;
  /** Decided when a run first takes the task, and kept until its review is closed. */
  isolation: 'worktree' | 'in-place' | null;
  changes: TaskChanges;
  /** The latest of one commit for each attempt in the worktree. */
  lastCommit: string | null;
  /** The user's HEAD in each repository when the worktree's base was taken, by subtree name. */
  startCommits: Record<string, string>;
  merge: MergeState | null;
  skippedChecks: SkippedCheck[];
  restorePoints: RestorePoint[];
  /** When its review was last closed by acceptance. */
  acceptedAt: number | null;
  version1: Version1Changes | null;
  /** The keys of the items whose changes were accepted, and so can no longer be undone from here. */
  accepted: string[];
  /** The work under way, so that a later run can audit what a crash cut short. */
  inFlight: { item: ItemRef; since: number; exceptions: string[] } | null;
  /** The key of a `run:` step that was begun and not seen through. */
  unfinished: string | null;
  request: Request | null;
  /** The answer to a request that the runner has yet to act on. */
  answer: { kind: Request['kind']; yes: boolean; text: string } | null;
  /** For the next turn only. */
  notes: string[];
  /** The user's answers and hints, for every later turn. */
  guidance: string[];
  /** When a provider's limit ends. */
  waitingUntil: number | null;
  /** Whether each of the profile's commands passed before the task began. Null until they have been run. */
  baseline: Record<string, boolean> | null;
  /** Paths that ordinary tooling created, relative to the project. They are scratch for this task. */
  tooling: string[];
  /** Paths that are named like scratch, but that git tracks. */
  tracked: string[];
  /** The latest result of each check that has no recorded pass. */
  results: Record<string, { name: string; passed: boolean; by: string; evidence: string }>;
  /** The pooled worktree that is reserved for the task. `isOpened`: a person was given its path. */
  worktree: { slotDirectory: string; directory: string; isOpened: boolean } | null;
  /** The branches that its changes left the checkouts for. */
  branches: Branch[];
  /** The registered repositories that a person limited it to. */
  repos: RepoScope;
  usd: number;
  tokens: number;
}

export function newWork(taskId: string): Work {
  return {
    taskId,
    taskDirectory: '',
    began: null,
    isolation: null,
    changes: NO_CHANGES,
    lastCommit: null,
    startCommits: {},
    merge: null,
    skippedChecks: [],
    restorePoints: [],
    acceptedAt: null,
    version1: null,
    accepted: [],
    inFlight: null,
    unfinished: null,
    request: null,
    answer: null,
    notes: [],
    guidance: [],
    waitingUntil: null,
    baseline: null,
    tooling: [],
    tracked: [],
    results: {},
    worktree: null,
    branches: [],
    repos: { repo_scope: [], primary_repo: '' },
    usd: 0,
    tokens: 0,
  };
}

export function isNonEmpty<Range extends TreeRange>(range: Range | null): range is Range {
  return range !== null && range.base !== range.head;
}

/** Whether the task has changes that nobody has accepted or discarded. */
export function hasPendingChanges({ changes, version1 }: Work): boolean {
  return [changes.worktree, changes.direct, changes.outOfScope].some(isNonEmpty) || Boolean(version1?.deltas.length);
}

export function hasOutOfScopeChanges({ changes, version1 }: Work): boolean {
  return isNonEmpty(changes.outOfScope) || Boolean(version1?.deltas.some(({ stray }) => stray));
}

/** Call before recording a change for `item`. Only the first of consecutive attempts adds a checkpoint. */
export function addCheckpoint(changes: TaskChanges, item: ItemRef): TaskChanges {
  const { checkpoints, worktree, direct } = changes;
  return checkpoints.at(-1)?.item.key === item.key
    ? changes
    : { ...changes, checkpoints: [...checkpoints, { item, worktree, direct }] };
}

export const RESTORE_DAYS = 30;

export function isRestorable({ createdAt }: RestorePoint): boolean {
  return Date.now() - createdAt < RESTORE_DAYS * 24 * 3_600_000;
}

export function findRestorePoint({ restorePoints }: Work): RestorePoint | undefined {
  return restorePoints.findLast(isRestorable);
}
