/** The tasks that every benchmark works on, written as our root and as a Backlog.md project. */
const STATUSES = ['pending', 'planned', 'ready', 'ready', 'completed', 'completed', 'completed', 'blocked'];
const PLAN_STATUS = { planned: 'review', ready: 'approved', completed: 'done', blocked: 'approved' };
const WORDS = 'order refund invoice cart search session export import webhook ledger 订单 发票 缓存'.split(' ');

/** Each is a column of a table. */
export const SHAPES = [
  { name: '100', count: 100, perProject: 100 },
  { name: '1,000', count: 1_000, perProject: 100 },
  { name: '10,000', count: 10_000, perProject: 100 },
  { name: '10,000 in one project', count: 10_000, perProject: 10_000 },
];
export const HUGE = { name: '100,000', count: 100_000, perProject: 100 };

/** It is ready, and depends on another. */
export const SAMPLE = { id: 'P0-6', dir: 'project/p0/tasks/task-6', backlogId: 'TASK-6' };

/** In mixed states, a third of them with a dependency. `BENCH_SEED` gives others. */
function* tasksOf({ count, perProject }) {
  let seed = Number(process.env.BENCH_SEED ?? 1);
  const below = (limit) => (seed = (seed * 16_807) % 0x7fffffff) % limit;
  const prose = (length) => Array.from({ length }, () => WORDS[below(WORDS.length)]).join(' ');
  for (let at = 0; at < count; at++) {
    const number = (at % perProject) + 1;
    yield {
      serial: at + 1,
      project: `p${Math.floor(at / perProject)}`,
      number,
      needs: number % 3 === 0 ? 1 + below(number - 1) : undefined,
      status: number === 6 ? 'ready' : STATUSES[below(STATUSES.length)],
      priority: below(4),
      title: prose(4),
      description: prose(60),
      goal: prose(10),
      steps: [1, 2, 3, 4].map(() => prose(8)),
    };
  }
}

export function fill({ write }, shape) {
  for (const { project, number, needs, status, priority, title, description, goal, steps } of tasksOf(shape)) {
    const idOf = (other) => `${project.toUpperCase()}-${other}`;
    const dir = `project/${project}/tasks/task-${number}`;
    if (number === 1) write(`project/${project}/.project`, `name: ${project}\nstatus: active\ngoal: |\n  ${goal}\n`);
    write(
      `${dir}/.task`,
      `id: ${idOf(number)}\ntitle: ${title}\nproject: ${project}\nstatus: ${status}\npriority: P${priority}
order: ${number}\ncreated: 2027-01-02\ndeadline: \ncompleted: \ndepends_on: [${needs ? idOf(needs) : ''}]
depends_on_cross: []\ndescription: |\n  ${description}\nnotes: |\nplan_file: plan.md\nmax_iterations: 0\n`,
    );
    if (status === 'pending') continue;
    const box = status === 'completed' ? '[x]' : '[ ]';
    const list = steps.map((text, at) => `${at + 1}. ${box} ${text} -> verify: \`test -f ${at}\`\n`).join('');
    write(
      `${dir}/plan.md`,
      `# Plan: ${title}\nPlan Status: ${PLAN_STATUS[status]} | Created: 2027-01-02\n\n## Goal\n${goal}\n
## Success Criteria\n- ${box} ${title}\n\n## Steps\n${list}\n## Iteration Budget\nmax_iterations: default\n`,
    );
  }
}

/** With its git and remote checks off, which is its quickest. */
export function fillBacklog({ write }, shape) {
  write(
    'backlog/config.yml',
    `project_name: "Bench"\ndefault_status: "To Do"\nstatuses: ["To Do", "In Progress", "Done"]\ntask_prefix: "task"
remote_operations: false\ncheck_active_branches: false\nfilesystem_only: true\n`,
  );
  for (const { serial, number, needs, status, priority, title, description, steps } of tasksOf(shape)) {
    write(
      `backlog/tasks/task-${serial} - Task.md`,
      `---\nid: TASK-${serial}\ntitle: ${title}\nstatus: ${status === 'completed' ? 'Done' : 'To Do'}\nassignee: []
created_date: '2027-01-02'\nlabels: []\ndependencies: [${needs ? `TASK-${serial - number + needs}` : ''}]
priority: ${['high', 'high', 'medium', 'low'][priority]}\n---\n\n## Description\n\n${description}\n
## Implementation Plan\n\n${steps.map((text, at) => `${at + 1}. ${text}\n`).join('')}`,
    );
  }
}

/** As named plans of planning-with-files, of which the first is active. */
export function fillPlanning({ write }, shape) {
  for (const { serial, title, goal, steps } of tasksOf(shape)) {
    const phases = steps.map((text, at) => `### Phase ${at + 1}: ${title}\n- [ ] ${text}\n- **Status:** pending\n`);
    write(
      `.planning/plan-${serial}/task_plan.md`,
      `# ${title}\n\n## Goal\n${goal}\n\n## Phases\n\n${phases.join('\n')}`,
    );
  }
  write('.planning/.active_plan', 'plan-1\n');
}
