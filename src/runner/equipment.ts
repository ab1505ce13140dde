import { availableParallelism } from 'node:os';
import { sandboxUnder, type Sandbox } from '../execution/means';
import type { Settings } from '../formats/config-files';
import { getOrCreate } from '../model/maps';
import { Semaphore } from '../model/semaphore';
import type { Task } from '../model/task';
import type { Request } from '../model/work';
import type { Session } from '../operations/operation';
import { Integration } from '../review/integration';
import { MergeQueue } from '../review/merge-queue';
import type { TimelineEvent } from '../store/timeline';
import { CheckPool } from '../verification/commands';
import type { Source } from '../worktrees/source';
import { AgentPool } from './agent-pool';
import { Budget } from './budget';

/** How a run treats the person who started it. */
interface Manners {
  /** It waits in place for an answer, and does not park the task. */
  waits: boolean;
  /** A person judges the prose checks. */
  personJudges: boolean;
  /** An interrupted `run:` step may be run again without asking. */
  replays: boolean;
  capFactor: number;
}

/** Where a run's news goes. */
interface Outlets {
  echo(text: string): void;
  onRequest(root: string, task: Task, request: Request): void;
  onSpan(root: string, span: Omit<Extract<TimelineEvent, { task: string }>, 'run'>): void;
}

/** What a whole run shares. */
export interface Equipment extends Outlets {
  settings: Settings;
  sandbox: Sandbox | undefined;
  budget: Budget;
  agents: AgentPool;
  manners: Manners;
  checkPool: CheckPool;
  /** Limits concurrent checkouts, so that the first task's turn starts while the other tasks' files are written. */
  checkouts: Semaphore;
  /** The real paths of the unignored files that the profiles' commands have created. */
  generatedPaths: Set<string>;
  getMergeQueue(session: Session, source: Source): MergeQueue;
  waitForMergeQueues(): Promise<unknown>;
}

const ALONE: Manners = { waits: false, personJudges: false, replays: false, capFactor: 1 };
const UNHEARD: Outlets = { echo: () => undefined, onRequest: () => undefined, onSpan: () => undefined };

export function equip(settings: Settings, manners = ALONE, outlets = UNHEARD, until?: Date): Equipment {
  const { sandbox } = sandboxUnder(settings);
  const checkPool = new CheckPool(settings);
  const mergeQueues = new Map<string, MergeQueue>();
  return {
    ...outlets,
    checkPool,
    checkouts: new Semaphore(Math.max(1, availableParallelism() >> 1)),
    generatedPaths: new Set(),
    getMergeQueue: (session, source) =>
      getOrCreate(
        mergeQueues,
        session.root + source.key,
        () => new MergeQueue(new Integration(source), session, checkPool),
      ),
    waitForMergeQueues: () => Promise.all([...mergeQueues.values()].map((queue) => queue.waitUntilIdle())),
    settings,
    sandbox,
    budget: new Budget(settings.caps, until),
    agents: new AgentPool(settings),
    manners,
  };
}
