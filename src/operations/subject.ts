/** What working memory, delegates and bindings are about: one of our tasks, or a plan of another layout. */
import { t } from '@vscode/l10n';
import { oneLine } from '../formats/lines';
import { unpassedItems } from '../model/approval';
import { driftOf } from '../model/drift';
import type { InPlacePlan } from '../model/layouts';
import { checkOf, itemsOfKind, liveItems } from '../model/plan';
import { Refusal } from '../model/problem';
import type { PlanStanding } from '../model/readiness';
import { assertOpen, isOpen, stopReason, type Task } from '../model/task';
import { visible } from '../model/text';
import { bind, bindingOf, release, writerOf, type Binding, type BindMode } from '../store/bindings';
import type { Catalog } from '../store/catalog';
import type { Delegate } from '../store/memory';
import { exceptionsFor } from '../store/place';
import type { Context } from './operation';
import { ownRepoTask, type RepoTask } from './repos/holders';
import { isRunning } from './task-edits';

const MAX_FIELD_BYTES = 200;
const PLAN_BLOCKERS: Record<PlanStanding, string> = {
  missing: 'there is no plan yet',
  broken: 'the plan cannot be read; "plan-manager plan lint" says why',
  none: "the plan needs a person's approval",
  unconfirmed: "the plan says approved, but still needs a person's approval here",
  changed: "the plan has changed, and needs a person's approval again",
  approved: '',
};

/** It is addressed to a model, so it is in English. */
export interface Brief {
  title: string;
  goal: string;
  phase: string;
  nextAction: string;
  check: string;
  mayWrite: string;
  blockers: string[];
  /** Where it stands, for a status line. */
  place: string;
  /** What is left to do, in order. */
  ahead: string[];
  /** Error, attempt and resolution, where they are not only those of `progress.md`. */
  errors?: string[][];
  /** Whether work on it has begun, and may go on. */
  isUnderWay: boolean;
  /** All else that it says of itself, to compare a request with. */
  vocabulary: string[];
}

export interface Subject {
  id: string;
  /** What finds it again, and nothing else. */
  reference: string;
  /** The folder of its working memory. */
  dir: string;
  /** The folder where its work is done, and the one that its delegates' paths are written from. */
  workDir: string;
  baseDir: string;
  /** Exactly one of these is set. */
  task?: Task;
  plan?: InPlacePlan;
  isOpen: boolean;
  assertOpen(): void;
  brief(): Brief;
  repoTask(): RepoTask;
  writer(): string | undefined;
  isObserver(key: string | undefined): boolean;
  /** False, with nothing changed, if it has another writer and `mode` is `write`. */
  bind(key: string, mode: BindMode): boolean;
  release(key: string): void;
  afterDelegateChange?(context: Context, lane: Pick<Delegate, 'id' | 'status'>): void;
}

/** How subjects are looked up. Hooks know only our tasks until they need more, since a plan needs a Markdown parser. */
export interface Finder {
  named(catalog: Catalog, reference: string): Subject;
  bound(catalog: Catalog, binding: Binding): Subject | undefined;
  /** What a layout's own scripts have bound the conversation to. */
  boundByLayout?(catalog: Catalog, key: string): Subject | undefined;
}

export const taskFinder: Finder = {
  named: (catalog, reference) => taskSubject(catalog, catalog.findTask(reference)),
  bound(catalog, binding) {
    const task = catalog.findTask(binding.task);
    // A folder that now holds another task is no longer what was bound.
    if (task.id !== binding.taskId) throw new Refusal(t('There is no task "{0}".', binding.taskId));
    return taskSubject(catalog, task);
  },
};

/** The bindings that we keep ourselves, in the config folder. */
export function ownBindings(target: Omit<Binding, 'key'>): Pick<Subject, 'writer' | 'isObserver' | 'bind' | 'release'> {
  return {
    writer: () => writerOf(target.task),
    isObserver(key) {
      const writer = writerOf(target.task);
      return writer === undefined ? key !== undefined && bindingOf(key)?.task === target.task : writer !== key;
    },
    bind: (key, mode) => bind({ key, ...target }, mode),
    release: (key) => release({ key, ...target }),
  };
}

export function taskSubject(catalog: Catalog, task: Task): Subject {
  const bindings = ownBindings({ root: catalog.root, task: task.dir, taskId: task.id });
  return {
    ...bindings,
    id: task.id,
    reference: task.dir,
    dir: task.dir,
    workDir: catalog.projectOf(task).dir,
    baseDir: catalog.root,
    task,
    isOpen: isOpen(task),
    assertOpen: () => assertOpen(task),
    brief: () => briefOf(catalog, task),
    repoTask: () => ownRepoTask(catalog, task),
    isObserver: (key) => isRunning(catalog, task) || bindings.isObserver(key),
  };
}

function briefOf(catalog: Catalog, task: Task): Brief {
  const { plan, approval, standing } = catalog.planOf(task);
  const left = unpassedItems(plan, approval);
  const [next] = isOpen(task) ? left : [];
  const check = next && checkOf(next);
  const isApproved = standing === 'approved';
  return {
    title: task.title,
    goal: plan.goal || task.description,
    phase: next ? `${task.status}, ${next.kind} ${next.number} of ${itemsOfKind(plan, next.kind).length}` : task.status,
    nextAction: next?.text ?? (standing === 'missing' ? 'Draft a plan.' : ''),
    check: check ? (check.by === 'command' ? check.command : check.claim) : '',
    mayWrite: next && isApproved ? ['its folder', ...exceptionsFor(plan, [next])].join(', ') : '',
    blockers: [stopReason(task), isOpen(task) ? PLAN_BLOCKERS[standing] : ''].flatMap((blocker) => blocker || []),
    place: next?.kind === 'step' ? `${next.number}/${plan.steps.length} ${next.text}` : task.title,
    ahead: left.map((item) => `${item.kind} ${item.number}: ${item.text}`),
    isUnderWay: task.status === 'in_progress' && isApproved,
    vocabulary: [
      task.description,
      ...plan.writeExceptions,
      ...liveItems(plan).flatMap((item) => [item.text, item.verify ?? '', ...item.writeExceptions]),
    ],
  };
}

export function cut(text: string): string {
  const line = oneLine(visible(text));
  const { read } = new TextEncoder().encodeInto(line, new Uint8Array(MAX_FIELD_BYTES));
  return read < line.length ? `${line.slice(0, read)}…` : line;
}

/** Eight fields of bounded length, so always under 2 KB. It holds no findings, which are not to be trusted. */
export function hotContext(subject: Subject): string {
  const brief = subject.brief();
  const fields = {
    Task: [...new Set([subject.id, brief.title])].join(' '),
    Folder: subject.dir,
    Goal: brief.goal,
    Phase: brief.phase,
    'Next action': brief.nextAction,
    Check: brief.check,
    'May write': brief.mayWrite,
    Blockers: brief.blockers.join('; '),
  };
  return Object.entries(fields)
    .flatMap(([label, value]) => (value === '' ? [] : [`${label}: ${cut(value)}`]))
    .join('\n');
}

export function driftFrom(subject: Subject, request: string): ReturnType<typeof driftOf> {
  const { title, goal, vocabulary } = subject.brief();
  return driftOf(request, [subject.id, title, goal, ...vocabulary].join('\n'));
}
