/** The schema of a task's run record. Version 1 is read into the same shape, with its changes under `version1`. */
import { t } from '@vscode/l10n';
import * as v from 'valibot';
import { CHECKERS } from '../model/approval';
import { TASK_STATUSES } from '../model/task';
import { newWork, type Work } from '../model/work';

export const WORK_RECORD_VERSION = 2;

const objectId = v.pipe(v.string(), v.regex(/^[0-9a-f]{40,64}$/));
const strings = v.array(v.string());
const itemRef = v.object({ kind: v.picklist(['step', 'criterion']), number: v.number(), key: v.string() });
const requestKind = v.picklist(['question', 'path', 'replay', 'start', 'verdict']);
const range = v.nullable(v.object({ base: objectId, head: objectId }));
const worktreeRange = v.nullable(v.object({ base: objectId, head: objectId, ignoredPaths: strings }));
const version1State = v.nullable(v.string());
const version1Changes = {
  deltas: v.array(
    v.object({
      item: itemRef,
      stray: v.boolean(),
      files: v.record(v.string(), v.tuple([version1State, version1State])),
    }),
  ),
  worktree: v.nullable(v.object({ top: v.string(), dir: v.string() })),
};

const commonFields = {
  taskId: v.string(),
  began: v.nullable(v.number()),
  accepted: strings,
  inFlight: v.nullable(v.object({ item: itemRef, since: v.number(), exceptions: strings })),
  unfinished: v.nullable(v.string()),
  request: v.nullable(
    v.object({ kind: requestKind, item: v.nullable(itemRef), text: v.string(), path: v.optional(v.string()) }),
  ),
  answer: v.nullable(v.object({ kind: requestKind, yes: v.boolean(), text: v.string() })),
  notes: strings,
  waitingUntil: v.nullable(v.number()),
  baseline: v.nullable(v.record(v.string(), v.boolean())),
  tooling: strings,
  tracked: strings,
  results: v.record(
    v.string(),
    v.object({ name: v.string(), passed: v.boolean(), by: v.string(), evidence: v.string() }),
  ),
  branches: v.array(
    v.object({
      top: v.string(),
      name: v.string(),
      base: v.optional(v.string()),
      hasPullRequest: v.optional(v.boolean()),
    }),
  ),
  repos: v.object({ repo_scope: strings, primary_repo: v.string() }),
  usd: v.number(),
  tokens: v.number(),
};

const restoredFields = {
  isolation: v.nullable(v.picklist(['worktree', 'in-place'])),
  changes: v.object({
    worktree: worktreeRange,
    reverted: range,
    direct: range,
    outOfScope: range,
    checkpoints: v.array(v.object({ item: itemRef, worktree: worktreeRange, direct: range })),
  }),
  merge: v.nullable(
    v.object({ mergedAt: v.number(), verifiedTree: v.nullable(objectId), staleReason: v.nullable(v.string()) }),
  ),
};

const version1Schema = v.object({ version: v.literal(1), ...commonFields, ...version1Changes });

const version2Schema = v.object({
  version: v.literal(WORK_RECORD_VERSION),
  ...commonFields,
  ...restoredFields,
  taskDirectory: v.string(),
  startCommits: v.record(v.string(), objectId),
  lastCommit: v.nullable(objectId),
  skippedChecks: v.array(
    v.object({ taskId: v.string(), command: v.string(), reason: v.picklist(['superseded', 'local']) }),
  ),
  restorePoints: v.array(
    v.object({
      ...restoredFields,
      baseline: commonFields.baseline,
      results: commonFields.results,
      action: v.picklist(['discard', 'rewind', 'undo-stray', 'restore']),
      createdAt: v.number(),
      resultDigest: v.string(),
      status: v.picklist(TASK_STATUSES),
      passes: v.record(v.string(), v.object({ by: v.picklist(CHECKERS), at: v.string(), evidence: v.string() })),
    }),
  ),
  acceptedAt: v.nullable(v.number()),
  version1: v.nullable(v.object(version1Changes)),
  guidance: strings,
  worktree: v.nullable(v.object({ slotDirectory: v.string(), directory: v.string(), isOpened: v.boolean() })),
});

export const workRecordSchema: v.GenericSchema<unknown, Work> = v.pipe(
  v.variant('version', [version1Schema, version2Schema], () =>
    t('This file is from a later version of Plan Manager. Please update.'),
  ),
  v.transform((record): Work => {
    if (record.version === WORK_RECORD_VERSION) return record;
    const { deltas, worktree, ...common } = record;
    const hasChanges = deltas.length > 0 || worktree !== null || common.inFlight !== null;
    return { ...newWork(record.taskId), ...common, version1: hasChanges ? { deltas, worktree } : null };
  }),
);
