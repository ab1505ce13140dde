/** The commands that an agent's shell is denied. A shell can do anything, so this only stops the plain attempt. */
import { wordsIn } from '../formats/command-words';
import { callsIn } from '../formats/shell-words';
import { unpassedItems } from '../model/approval';
import { checkOf } from '../model/plan';
import type { Task } from '../model/task';
import { hasOutOfScopeChanges } from '../model/work';
import type { Catalog } from '../store/catalog';

const PROGRAM = /(^|[\\/])plan-manager(@[\w.-]+|\.cmd)?$|plan-manager.*[\\/]cli\.js$/;

/** Each command, with those of its subcommands that stand for a person's yes. None means all of it. */
const FOR_A_PERSON: Record<string, string[]> = {
  init: [],
  agent: [],
  connect: [],
  disconnect: [],
  // It would take a made-up prompt for the user's.
  hook: [],
  bind: [],
  unbind: [],
  answer: [],
  'take-over': [],
  config: ['set'],
  project: ['set-profile'],
  task: ['renumber'],
  doctor: ['renumber'],
  plan: ['approve', 'attest'],
  planning: ['attest', 'unattest', 'mode', 'attach', 'detach'],
  repo: ['register', 'unregister', 'scope', 'worktree'],
  review: ['accept', 'pull-request', 'request-changes', 'rewind', 'discard', 'undo-stray', 'restore'],
  trash: ['purge', 'empty'],
  github: ['add-origin', 'set-origin', 'create-repo', 'push'],
};
const FLAGS_FOR_A_PERSON = ['--force', '--allow-unsandboxed', '--steal', '--allow-dirty', '--keep-running'];

interface Call {
  command: string;
  subcommand: string;
  flags: string[];
}

/** Undefined for one that only asks for help. */
function callOf(args: string[]): Call | undefined {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const flags = args.slice(0, end).filter((arg) => arg.startsWith('-'));
  if (flags.length === 1 && (flags[0] === '--help' || flags[0] === '-h')) return undefined;
  const [command = '', subcommand = ''] = wordsIn(args);
  return { command, subcommand, flags };
}

function isForAPerson({ command, subcommand, flags }: Call): boolean {
  const kept = Object.hasOwn(FOR_A_PERSON, command) ? FOR_A_PERSON[command] : undefined;
  return (
    (kept !== undefined && (kept.length === 0 || kept.includes(subcommand))) ||
    flags.some((flag) => FLAGS_FOR_A_PERSON.includes(flag) || (flag === '--replay' && command !== 'history'))
  );
}

export function whyDenied(catalog: Catalog, task: Task | undefined, script: string): string | undefined {
  if (!script.includes('plan-manager')) return undefined;
  // `npm exec NAME -- ARGS` keeps the dashes for itself.
  const calls = callsIn(script, PROGRAM).flatMap((args) => callOf(args[0] === '--' ? args.slice(1) : args) ?? []);
  const has = (group: string, ...names: string[]): boolean =>
    calls.some(({ command, subcommand }) => command === group && names.includes(subcommand));
  // To go on is to put up with what the task wrote outside its scope.
  const excuses = task && has('task', 'reopen', 'retry') && hasOutOfScopeChanges(catalog.workOf(task));
  if (excuses || calls.some(isForAPerson)) return 'Only a person does this. Ask the user to.';
  if (!task || !has('step', 'done')) return undefined;
  const { plan, approval } = catalog.planOf(task);
  return unpassedItems(plan, approval).some((item) => item.kind === 'step' && checkOf(item).by === 'judgement')
    ? `That would pass a prose check in the user's name. Run: plan-manager plan verify ${task.id} --step N`
    : undefined;
}
