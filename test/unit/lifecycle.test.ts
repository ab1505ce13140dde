/** Random operations on a scratch root, against the lifecycle's rules as the manual states them. */
import fc from 'fast-check';
import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../src/model/problem';
import { TASK_STATUSES, type Task, type TaskStatus } from '../../src/model/task';
import { nextStep, pauseTask } from '../../src/operations/by-hand';
import { perform, type Operation } from '../../src/operations/operation';
import { approvePlan, draftPlan } from '../../src/operations/plans';
import { switchRole } from '../../src/operations/run-control';
import { addStep } from '../../src/operations/steps';
import { editDependencies } from '../../src/operations/task-dependencies';
import { moveTask } from '../../src/operations/task-placement';
import { blockTask, cancelTask, completeTask, reopenTask, startTask } from '../../src/operations/task-status';
import { createTask, deleteTask, updateTask } from '../../src/operations/tasks';
import { restoreTrashed } from '../../src/operations/trash';
import { rewindTask } from '../../src/review/undo';
import { attestItem } from '../../src/operations/verify-by-person';
import { Catalog } from '../../src/store/catalog';
import { listTrash } from '../../src/store/trash';
import { PROPERTY_RUNS } from '../support/arbitraries';
import { planOf, World } from '../support/world';

const IDS = ['APP-001', 'APP-002', 'WEB-001', 'APP-003'];
const OPEN: TaskStatus[] = ['pending', 'planned', 'ready', 'in_progress'];
const ENDED: TaskStatus[] = ['blocked', 'cancelled', 'completed'];
const SOURCES: Record<TaskStatus, TaskStatus[]> = {
  pending: ENDED,
  planned: ['pending', ...ENDED],
  ready: ['pending', 'planned', ...ENDED],
  in_progress: ['ready'],
  completed: ['in_progress'],
  blocked: OPEN,
  cancelled: [...OPEN, 'blocked'],
};

const operations: Record<string, Operation> = {
  ...{ approvePlan, draftPlan, addStep, startTask, nextStep, pauseTask, attestItem, completeTask, blockTask },
  ...{ cancelTask, reopenTask, rewindTask, updateTask, createTask, deleteTask, restoreTrashed, moveTask },
  ...{ editDependencies, switchRole },
};

const id = fc.constantFrom(IDS[0], IDS[0], ...IDS);
const project = fc.constantFrom('app', 'web');
const [reason, step, force] = [fc.constant('Why'), fc.constant(1), fc.boolean()];
const call = (weight: number, name: string, input: Record<string, fc.Arbitrary<unknown>>) => ({
  weight,
  arbitrary: fc.record({
    name: fc.constant(name),
    actor: fc.constantFrom('person', 'person', 'person', 'chat'),
    input: fc.record(input),
  }),
});
const action = fc.oneof(
  ...['approvePlan', 'startTask'].map((name) => call(5, name, { id })),
  call(3, 'reopenTask', { id }),
  ...['draftPlan', 'nextStep', 'rewordByHand', 'tickByHand'].map((name) => call(1, name, { id })),
  ...['blockTask', 'cancelTask', 'pauseTask'].map((name) => call(1, name, { id, reason })),
  call(4, 'attestItem', { id, step, evidence: reason }),
  call(4, 'completeTask', { id, force }),
  call(4, 'updateTask', { id, status: fc.constantFrom(...TASK_STATUSES), reason, force }),
  call(1, 'rewindTask', { id, step }),
  call(1, 'addStep', { id, text: reason }),
  call(1, 'createTask', { project, title: reason }),
  call(1, 'deleteTask', { id, force }),
  call(2, 'restoreTrashed', {}),
  call(1, 'moveTask', { id, project }),
  call(2, 'editDependencies', { id, add: fc.array(id, { minLength: 1, maxLength: 2 }) }),
  call(1, 'setProjectByHand', { name: project, status: fc.constantFrom('active', 'active', 'idle') }),
  call(1, 'switchRole', { role: fc.constantFrom('executor', 'executor', 'strategist') }),
);
type Action = typeof action extends fc.Arbitrary<infer Value> ? Value : never;

/** What the test itself knows to be so, from the actions alone. */
class Model {
  private readonly approved = new Map<string, string>();
  private readonly passed = new Map<string, Set<string>>();
  private readonly issued = new Set(IDS.slice(0, 3));
  readonly moves = new Set<string>();

  /** A plan's steps by their words, which is all that the actions change of its meaning. */
  private stepsOf = (catalog: Catalog, task: Task) => catalog.planOf(task).plan.steps.map(({ text }) => text);
  private isApproved = (catalog: Catalog, task: Task) =>
    this.approved.get(task.dir) === String(this.stepsOf(catalog, task));

  follow({ name, actor, input }: Action, before: Task[], catalog: Catalog) {
    const subject = catalog.tasks.find((task) => task.id === input.id)!;
    if (name === 'approvePlan' || name === 'attestItem') assert.equal(actor, 'person');
    if (name === 'approvePlan') this.approved.set(subject.dir, String(this.stepsOf(catalog, subject)));
    if (name === 'attestItem')
      this.passed.set(subject.id, new Set(this.passed.get(subject.id)).add(this.stepsOf(catalog, subject)[0]));
    if (name === 'rewindTask') this.passed.delete(subject.id);

    for (const task of catalog.tasks) {
      const from = before.find((earlier) => earlier.id === task.id)?.status;
      if (from === undefined && name === 'createTask') {
        assert.ok(!this.issued.has(task.id), 'an id is never issued twice');
        this.issued.add(task.id);
      }
      if (from !== undefined && from !== task.status)
        this.checkMove(catalog, task, from, actor === 'person' && input.force === true);
    }
    for (const each of catalog.projects)
      assert.ok(
        catalog.tasksOf(each).filter(({ status }) => status === 'in_progress').length <= 1,
        'one task at a time',
      );
    assert.deepEqual(catalog.problems(), []);
  }

  private checkMove(catalog: Catalog, task: Task, from: TaskStatus, isForced: boolean) {
    const { status } = task;
    this.moves.add(status);
    assert.ok(SOURCES[status].includes(from), `${from} → ${status}`);
    if (from === 'completed') this.passed.delete(task.id);
    if (status === 'planned') assert.ok(existsSync(join(task.dir, 'plan.md')), 'it has a plan');
    if (status === 'ready' || status === 'in_progress') assert.ok(this.isApproved(catalog, task), 'it is approved');
    if (status === 'blocked' || status === 'cancelled') assert.match(task.notes, /\S/);
    if (status === 'in_progress') {
      assert.deepEqual([catalog.role, catalog.projectOf(task).status], ['executor', 'active']);
      for (const needed of task.depends_on) assert.equal(catalog.findTask(needed).status, 'completed');
    }
    if (status === 'completed' && !isForced) {
      this.moves.add('checked');
      assert.ok(this.isApproved(catalog, task), 'it is approved');
      assert.ok(
        this.stepsOf(catalog, task).every((text) => this.passed.get(task.id)?.has(text)),
        'every step has passed',
      );
    }
  }
}

async function act(world: World, { name, actor, input }: Action) {
  const catalog = new Catalog(world.root);
  if (name in operations) {
    const given = name === 'restoreTrashed' ? { name: listTrash(catalog)[0]?.name } : input;
    await perform(operations[name], { root: world.root, actor }, given);
    return;
  }
  if (name === 'setProjectByHand') return void world.project(String(input.name), String(input.status));
  const { file, text } = catalog.planOf(catalog.findTask(String(input.id)));
  if (text !== '')
    world.write(file, name === 'tickByHand' ? text.replaceAll('[ ]', '[x]') : text.replace('Do', 'Do more'));
}

describe('the lifecycle', () => {
  it('holds through any sequence of operations, and a refused one changes nothing', async () => {
    const world = new World();
    world.useConfigHome();
    // Operations load the store's writing half with `import()`.
    world.cleanups.push((await import('tsx/esm/api')).register());
    const seen = new Set<string>();
    const property = fc.asyncProperty(fc.array(action, { maxLength: 60, size: 'max' }), async (actions) => {
      for (const dir of [world.root, world.configHome]) rmSync(dir, { recursive: true, force: true });
      for (const each of IDS.slice(0, 3))
        world.task(each, { project: each.slice(0, 3).toLowerCase() }, planOf(['Do it -> verify: it is done']));
      world.write(join(world.configHome, 'config.json'), '{"role": "executor"}');
      const model = new Model();
      for (const next of actions) {
        const [tasks, files] = [new Catalog(world.root).tasks, world.files()];
        try {
          await act(world, next);
        } catch (error) {
          if (!(error instanceof Refusal)) throw error;
          assert.deepEqual(world.files(), files);
          continue;
        }
        model.follow(next, tasks, new Catalog(world.root));
      }
      for (const move of model.moves) seen.add(move);
    });
    await fc.assert(property, { ...PROPERTY_RUNS, numRuns: Math.ceil(PROPERTY_RUNS.numRuns / 10) });
    for (const move of ['ready', 'in_progress', 'checked', 'blocked', 'cancelled', 'planned'])
      assert.ok(seen.has(move), `no sequence got as far as ${move}`);
  });
});
