import { fillPlanning } from './roots.mjs';
import { median, printColumns, scratch } from './scratch.mjs';

const SHAPES = [1, 100, 1_000].map((count) => ({ name: count.toLocaleString('en'), count, perProject: count }));
const PLAN = '.planning/plan-1/task_plan.md';
const COMMANDS = {
  'planning list': () => ['planning', 'list'],
  'planning show': () => ['planning', 'show'],
  'planning phase': (at) => ['planning', 'phase', '1', at % 2 ? 'pending' : 'complete', '--apply'],
  'plan inspect': () => ['plan', 'inspect', PLAN],
  'plan import, as a preview': () => ['plan', 'import', PLAN],
};

function measure(shape) {
  const world = scratch();
  fillPlanning(world, shape);
  world.write('.project', 'name: bench\n');
  const figures = Object.entries(COMMANDS).map(([name, args]) => [name, median(9, (at) => world.cli(...args(at)))]);
  world.remove();
  return figures;
}

export function benchPlanning() {
  printColumns('Median ms, by plans', SHAPES, SHAPES.map(measure));
}
