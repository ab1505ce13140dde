import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { require } from 'tsx/cjs/api';
import { fill, HUGE, SAMPLE, SHAPES } from './roots.mjs';
import { CLI, median, printColumns, scratch } from './scratch.mjs';

const RUNS = 9;
const YARDSTICK = resolve('../shared/tools/floor.cjs');
/** The least that any tool could do: start Node and read every task file. */
const JUST_READING = `const fs = require('fs');
for (const p of fs.readdirSync('project')) for (const t of fs.readdirSync('project/' + p + '/tasks')) fs.readFileSync('project/' + p + '/tasks/' + t + '/.task', 'utf8').split('\\n');`;

export const COMMANDS = {
  'task list': () => ['task', 'list'],
  'task list --json': () => ['task', 'list', '--json'],
  queue: () => ['queue'],
  'task read': () => ['task', 'read', SAMPLE.id],
  'task update': (at) => ['task', 'update', SAMPLE.id, '--notes', `Note ${at}`, '--apply'],
  'task create': (at) => ['task', 'create', `New ${at}`, '--project', 'p0', '--apply'],
  'project list': () => ['project', 'list'],
  'plan read': () => ['plan', 'read', SAMPLE.id],
  'plan lint': () => ['plan', 'lint', SAMPLE.id],
  'catch-up': () => ['catch-up', SAMPLE.id],
  search: () => ['search', 'nowhere'],
  'panel overview': () => ['panel', 'overview'],
  doctor: () => ['doctor'],
};

const HOOK_EVENTS = {
  'hook, at the start': { hook_event_name: 'SessionStart' },
  'hook, before a write': { hook_event_name: 'PreToolUse', tool_name: 'Write', tool_input: { file_path: 'stray' } },
};

function timeHooks(world, selector) {
  const hook = [join(CLI, '../hook.js'), 'claude'];
  const time = (event) => world.time(hook, JSON.stringify({ session_id: 'bench', ...event }));
  Object.assign(world.env, selector);
  if (!selector.PLAN_TASK) time({ hook_event_name: 'UserPromptSubmit', prompt: `plan-manager bind ${SAMPLE.id}` });
  const by = selector.PLAN_TASK ? 'by PLAN_TASK' : 'bound';
  return Object.entries(HOOK_EVENTS).map(([name, event]) => [`${name}, ${by}`, median(RUNS, () => time(event))]);
}

/** Records an approval of each plan that says it has one, in the form that `plan approve` gives the first. */
function approveAll(world) {
  const { digestOf } = require('../../src/store/approvals.ts', import.meta.url);
  const { recordNameOf } = require('../../src/store/home.ts', import.meta.url);
  const recordOf = (dir) => join(world.env.HOME, '.claude/plan-manager/approvals', `${recordNameOf(dir)}.json`);
  world.cli('plan', 'approve', SAMPLE.id, '--apply');
  const sample = JSON.parse(readFileSync(recordOf(join(world.root, SAMPLE.dir)), 'utf8'));
  for (const { id, dir, status } of world.json('task', 'list')) {
    if (status === 'pending' || status === 'planned') continue;
    const text = readFileSync(join(dir, 'plan.md'), 'utf8');
    world.write(recordOf(dir), JSON.stringify({ ...sample, dir, taskId: id, digest: digestOf(text), text }, null, 2));
  }
}

function measure(shape) {
  const world = scratch();
  fill(world, shape);
  const runs = shape === HUGE ? 3 : RUNS;
  const reading = existsSync(YARDSTICK) ? [YARDSTICK, world.root] : ['-e', JUST_READING];
  const timers = [
    ['Node, doing nothing', () => world.time(['-e', '0'])],
    ['Node, only reading the task files', () => world.time(reading)],
    ...Object.entries(COMMANDS).map(([name, args]) => [name, (at) => world.cli(...args(at))]),
  ];
  // In turns, so that the machine's slow spells fall on all alike.
  const rounds = Array.from({ length: runs }, (_, at) => timers.map(([, time]) => time(at)));
  const figures = [
    ...timers.map(([name], column) => [name, median(runs, (at) => rounds[at][column])]),
    ...timeHooks(world, {}),
    ...timeHooks(world, { PLAN_TASK: SAMPLE.id }),
    ...['task list', 'queue', 'doctor'].map((name) => [`MB at most, in ${name}`, world.peak(...COMMANDS[name]())]),
  ];
  approveAll(world);
  for (const name of ['queue', 'doctor'])
    figures.push([`${name}, with approvals on record`, median(runs, () => world.cli(...COMMANDS[name]()))]);
  world.remove();
  return figures;
}

export function benchCommands() {
  const shapes = [...SHAPES, HUGE];
  printColumns('Median ms, by tasks', shapes, shapes.map(measure));
}
