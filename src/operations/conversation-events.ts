/** What a hook answers, for any agent. It acts only in a conversation that is bound to a task. */
import { homedir, tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { bindOrderIn, type BindOrder } from '../formats/bind-prompt';
import { oneLine } from '../formats/lines';
import { DELEGATES_DIR, FINDINGS_FILE, isWithin, PROGRESS_FILE, readingsOf, ROLES_DIR } from '../model/paths';
import { errorCode, messageOf, Refusal } from '../model/problem';
import { isOffLimits } from '../model/repos';
import { visible } from '../model/text';
import { bindingOf, editTally } from '../store/bindings';
import { Catalog } from '../store/catalog';
import { realPath, statOf } from '../store/disk';
import { planEntriesOf } from '../store/layouts/discovery';
import { scopeOf } from '../store/place';
import { configuredRoot, existingFolder, rootAbove } from '../store/roots';
import { planFileOf } from '../store/task-plan';
import { bindConversation, pinned, resumeWriting, sessionKey, suspendWriting, unbindConversation } from './binding';
import { currentScope } from './isolation';
import { whyDenied } from './shell-guard';
import { driftFrom, hotContext, taskFinder, type Finder, type Subject } from './subject';

export interface Conversation {
  cwd: string;
  agent: string;
  sessionId: string | undefined;
}

export type ConversationEvent =
  /** Also after compaction. */
  | { kind: 'start' }
  | { kind: 'prompt'; text: string }
  | { kind: 'before-write'; paths: string[] }
  | { kind: 'before-shell'; command: string }
  /** A read, a search or a fetch. */
  | { kind: 'after-look' }
  | { kind: 'stop' }
  /** The session is over, though it may be resumed. */
  | { kind: 'end' };

export interface Answer {
  context?: string;
  deny?: string;
  keepGoing?: string;
}

interface Focus {
  catalog: Catalog;
  subject: Subject;
  key: string;
  isObserver: boolean;
}

const LOOKS_BEFORE_SAVING = 2;
/** An agent that ignores the reminder hears it again only after this many more. */
const LOOKS_BETWEEN_REMINDERS = 10;

function keyOf({ agent, sessionId }: Conversation): string | undefined {
  return sessionKey() ?? (sessionId === undefined ? undefined : `${agent}:${sessionId}`);
}

function catalogAt(cwd: string): Catalog | undefined {
  const named = process.env.PWF_PLAN_ROOT;
  // Other planning tools read the same variables, so a folder that is not ours is no error.
  const root = rootAbove(named ? existingFolder(named) : cwd);
  return root && new Catalog(root.dir);
}

function focusOf(find: Finder, conversation: Conversation): Focus | undefined {
  const key = keyOf(conversation);
  const pin = pinned();
  const binding = key === undefined ? undefined : bindingOf(key);
  const catalog = (pin && catalogAt(conversation.cwd)) ?? (binding && new Catalog(binding.root));
  if (!catalog) return undefined;
  // Beside another layout's plans, a selector is for that layout's hooks, unless we bound the conversation to one.
  const isTheirs =
    pin && !binding?.layout && planEntriesOf(catalog).length > 0 && catalog.matchingTasks(pin.reference).length === 0;
  if (isTheirs) return undefined;
  const subject = pin ? find.named(catalog, pin.reference) : binding && find.bound(catalog, binding);
  return subject?.isOpen
    ? { catalog, subject, key: key ?? subject.dir, isObserver: subject.isObserver(key) }
    : undefined;
}

/** Whether the conversation is bound to a plan of another layout, which `taskFinder` cannot find, or is being bound. */
export function mayConcernPlan(conversation: Conversation, events: ConversationEvent[]): boolean {
  const key = keyOf(conversation);
  return events.some(orderIn) || (key !== undefined && bindingOf(key)?.layout !== undefined);
}

function orderIn(event: ConversationEvent): BindOrder | undefined {
  return event.kind === 'prompt' ? bindOrderIn(event.text) : undefined;
}

/** Inside a run, the runner does all of this itself. */
function isSilenced(): boolean {
  const { PLAN_MANAGER_HOOKS, PLANNING_DISABLED, PLAN_MANAGER_TASK_DIR } = process.env;
  return PLAN_MANAGER_HOOKS === 'off' || PLANNING_DISABLED === '1' || Boolean(PLAN_MANAGER_TASK_DIR);
}

export async function answerEvent(
  conversation: Conversation,
  event: ConversationEvent,
  find = taskFinder,
): Promise<Answer> {
  if (isSilenced()) return {};
  try {
    const order = orderIn(event);
    if (order) return { context: await obey(find, conversation, order) };
    const found = focusOf(find, conversation);
    const isBack =
      event.kind !== 'end' && event.kind !== 'stop' && found?.isObserver && resumeWriting(found.subject, found.key);
    const focus = isBack ? focusOf(find, conversation) : found;
    return focus ? answerIn(focus, conversation.cwd, event) : {};
  } catch (error) {
    if (!(error instanceof Refusal) && errorCode(error) === undefined) throw error;
    const isSpeaking = event.kind === 'start' || event.kind === 'prompt';
    return isSpeaking ? { context: `Tell the user this, from Plan Manager: ${messageOf(error)}` } : {};
  }
}

export function statusLine(conversation: Conversation, find = taskFinder): string {
  const focus = isSilenced() ? undefined : focusOf(find, conversation);
  if (!focus) return '';
  const { subject, isObserver } = focus;
  return visible(oneLine(`${subject.id}${isObserver ? ' (observer)' : ''} · ${subject.brief().place}`)).slice(0, 100);
}

/** The user types it as a prompt, so that the agent can neither bind nor free itself. */
async function obey(find: Finder, conversation: Conversation, order: BindOrder): Promise<string> {
  if (order.verb === 'unclear') throw new Refusal(`No binding was changed: ${order.why}.`);
  const key = keyOf(conversation);
  if (key === undefined) throw new Refusal('This agent gives no session id. Set PLAN_SESSION_KEY or PLAN_TASK.');
  const done = 'Plan Manager has already done what the user typed on the first line, so do not run it.';
  const pin = pinned();
  const held = `${pin?.by ?? ''} holds this conversation to ${pin?.reference ?? ''}. Start the agent without it.`;
  if (order.verb === 'unbind') {
    const outcome = unbindConversation(find, key);
    if (focusOf(taskFinder, conversation)) throw new Refusal(held);
    return `${done} ${outcome}`;
  }
  const configured = configuredRoot();
  const catalog = catalogAt(conversation.cwd) ?? (configured && new Catalog(configured.dir));
  if (!catalog) throw new Refusal('There is no root here.');
  // The variable outranks a binding, so the conversation would be given the other task's context.
  if (pin && find.named(catalog, pin.reference).dir !== find.named(catalog, order.id).dir) throw new Refusal(held);
  const outcome = await bindConversation(find, catalog, key, order);
  const focus = focusOf(find, conversation);
  return `${done} ${outcome}\n${focus ? introduce(focus) : ''}`;
}

function introduce({ subject, isObserver }: Focus): string {
  const id = /^[\w./-]+$/.test(subject.id) ? subject.id : 'ID';
  const upkeep = subject.task
    ? `Have a step checked with: plan-manager plan verify ${id} --step N`
    : `Mark a phase with: plan-manager planning phase N STATUS --id ${id} --apply`;
  const duty = isObserver
    ? `You only observe it: write only in its ${DELEGATES_DIR}/ and ${ROLES_DIR}/ folders.`
    : `Keep what you learn in its ${FINDINGS_FILE}. ${upkeep}`;
  const what = subject.plan ? `a plan of ${subject.plan.layout}` : 'a Plan Manager task';
  return `This conversation is bound to ${what}. ${duty} For more, run: plan-manager catch-up ${id}\n${hotContext(subject)}`;
}

function answerIn(focus: Focus, cwd: string, event: ConversationEvent): Answer {
  switch (event.kind) {
    case 'start':
      return { context: introduce(focus) };
    case 'prompt':
      return warnOfDrift(focus, event.text);
    case 'before-write':
      return guardWrite(focus, cwd, event.paths);
    case 'before-shell':
      return guardShell(focus, event.command);
    case 'after-look':
      return remindToSave(focus);
    case 'stop':
      return gateStop(focus);
    case 'end':
      // A key that the user chose outlives the session.
      if (sessionKey() === undefined) suspendWriting(focus.subject, focus.key);
      return {};
  }
}

function warnOfDrift({ subject }: Focus, request: string): Answer {
  const { drift } = driftFrom(subject, request);
  if (drift === 'related') return {};
  return {
    context:
      drift === 'unclear'
        ? `If this request is not part of ${subject.id}, confirm with the user before you mix it in.`
        : `This request seems unrelated to ${subject.id}. Ask the user whether to go on with it, switch tasks, or create a new one.`,
  };
}

/** What a writer may write, and why not more. A plan of another layout sets no scope, but only a person attests it. */
function limitsOf(
  catalog: Catalog,
  { task }: Subject,
): { allows(path: string): boolean; isGuarded(path: string): boolean; why(path: string): string } {
  if (!task) {
    const isGuarded = (path: string): boolean => /^\.((plan-)?attestation|mode)$/i.test(basename(path));
    return {
      isGuarded,
      allows: (path) => !isGuarded(path),
      why: () => 'only a person attests a plan, or sets its modes',
    };
  }
  const isStarted = task.status === 'in_progress';
  const scope = isStarted ? currentScope(catalog, task, Infinity) : scopeOf(catalog, task, []);
  return {
    isGuarded: (path) => scope.isGuarded(path),
    // Until the work starts, the plan is what there is to write. An edit ends its approval.
    allows: (path) => scope.allows(path) || (!isStarted && path === planFileOf(task)),
    why(path) {
      if (!isStarted) return 'the task is not started';
      const twin = scope.toWritablePath(path);
      if (twin === path && !isOffLimits(scope.place, path)) return 'the step in hand does not name it';
      return twin === path
        ? "that checkout is not one of the task's"
        : `the task has that file in a worktree, as ${twin}`;
    },
  };
}

function guardWrite({ catalog, subject, isObserver }: Focus, cwd: string, paths: string[]): Answer {
  const limits = limitsOf(catalog, subject);
  const worktree = subject.task && catalog.workOf(subject.task).worktree?.directory;
  const kept = [catalog.root, subject.workDir, worktree ?? subject.workDir, homedir()];
  const allows = (path: string): boolean => {
    if (isWithin(realPath(tmpdir()), path) && !kept.some((dir) => isWithin(dir, path))) return !limits.isGuarded(path);
    if (isObserver) return [DELEGATES_DIR, ROLES_DIR].some((name) => isWithin(join(subject.dir, name), path));
    return limits.allows(path);
  };
  const stray = paths.filter((path) => !readingsOf(cwd, path).every((reading) => allows(realPath(reading))));
  if (stray[0] === undefined) return {};
  const why = isObserver ? 'this conversation only observes it' : limits.why(realPath(resolve(cwd, stray[0])));
  return {
    deny: `${stray.join(', ')} is outside the write scope of ${subject.id}: ${why}. Do not work around this; tell the user.`,
  };
}

function guardShell({ catalog, subject }: Focus, command: string): Answer {
  const deny = whyDenied(catalog, subject.task, command);
  return deny === undefined ? {} : { deny };
}

function remindToSave({ subject, key, isObserver }: Focus): Answer {
  if (isObserver) return {};
  const memory = [FINDINGS_FILE, PROGRESS_FILE].map((name) => statOf(join(subject.dir, name))?.ctimeMs).join();
  const { looks } = editTally(key, (tally) => ({ memory, looks: tally.memory === memory ? tally.looks + 1 : 1 }));
  return looks % LOOKS_BETWEEN_REMINDERS === LOOKS_BEFORE_SAVING
    ? { context: `If those looks taught you anything, add it now to ${join(subject.dir, FINDINGS_FILE)}.` }
    : {};
}

/** The count starts again only when something passes, so it ends whatever the agent does. */
function gateStop({ catalog, subject, key, isObserver }: Focus): Answer {
  const cap = catalog.user.settings.stop_gate;
  if (cap === 0 || isObserver) return {};
  const { ahead, isUnderWay } = subject.brief();
  const left = ahead.length;
  if (!isUnderWay || left === 0) return {};
  const { stops } = editTally(key, (tally) =>
    tally.stops === 0 || left < tally.left ? { stops: 1, left } : { stops: tally.stops + 1 },
  );
  return stops > cap
    ? {}
    : { keepGoing: `${subject.id} is not finished. Go on, or say what blocks you.\n${hotContext(subject)}` };
}
