import fc from 'fast-check';
import assert from 'node:assert/strict';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { readChecklist } from '../../src/formats/importing/checklist';
import { neededFirst } from '../../src/formats/importing/order';
import { formatImportedPlan } from '../../src/formats/importing/plan-text';
import { parsePlan } from '../../src/formats/plan-file';
import { parseTask } from '../../src/formats/task-file';
import { awkwardText, PROPERTY_RUNS } from '../support/arbitraries';
import { SHAPES } from '../support/plan-shapes';
import { CORPUS } from '../support/planning';
import { World } from '../support/world';

describe('plan inspect', () => {
  it('needs no root, and says so when a file has no phases', () => {
    const world = new World();
    world.write('a.md', SHAPES['the template'].text);
    world.write('b.md', '# Notes\n');
    const { phases, checkboxes } = world.json('plan', 'inspect', 'a.md');
    assert.deepEqual(phases, {
      total: 3,
      complete: 1,
      current: { position: 2, title: 'Build', status: 'in_progress' },
    });
    assert.deepEqual(checkboxes, { total: 5, done: 2 });
    assert.equal(world.json('plan', 'inspect', 'b.md').state, 'no-phases');
    assert.match(world.ok('plan', 'inspect', 'b.md'), /No phases found/);
    world.refuses(/does not exist/, 'plan', 'inspect', 'c.md');
    world.write('c.md', '- [x] a\n<<<<<<< HEAD\n');
    world.refuses(/merge conflict/, 'plan', 'inspect', 'c.md');
  });

  it('gives the expected counts for real files', function () {
    if (!CORPUS) this.skip();
    const world = new World();
    cpSync(CORPUS, world.root, { recursive: true });
    for (const name of readdirSync(world.root).filter((entry) => world.has(`${entry}/expected.json`))) {
      const expected = JSON.parse(world.read(`${name}/expected.json`));
      if (expected.planFile) {
        const found = world.json('plan', 'inspect', join(name, expected.planFile));
        for (const key of ['phases', 'checkboxes', 'declaredCurrentPhase'])
          assert.deepEqual(found[key], expected[key], name);
      }
      for (const slug of Object.keys(expected.tasks ?? {})) {
        const { phases, checkboxes } = world.json('plan', 'inspect', join(name, '.planning', slug, 'task_plan.md'));
        const task = expected.tasks[slug];
        assert.deepEqual(
          [phases.total, phases.complete, checkboxes],
          [task.phases.total, task.phases.complete, task.checkboxes],
        );
      }
    }
  });
});

describe('plan import', () => {
  let world: World;
  beforeEach(() => {
    world = new World();
    world.project('app');
  });

  const write = (files: Record<string, string | object>) => {
    for (const [name, content] of Object.entries(files))
      world.write(`project/app/${name}`, typeof content === 'string' ? content : JSON.stringify(content));
  };
  const bring = (path: string, ...more: string[]) =>
    world.json('plan', 'import', `project/app/${path}`, '--apply', ...more);
  const planOf = (task: { dir: string }) => parsePlan(world.read(join(task.dir, 'plan.md'))).plan;
  const stepsOf = (task: { dir: string }) =>
    planOf(task).steps.map((step) => `${step.ticked ? 'x' : step.cancelled ? '-' : 'o'} ${step.text}`);
  const commandsOf = (task: { dir: string }) => planOf(task).criteria.flatMap(({ command }) => command ?? []);

  it('previews, keeps all the text and the memory, leaves the source alone, and imports once', () => {
    const { text } = SHAPES['the template'];
    write({
      '.planning/export/task_plan.md': `Plan Status: approved\n${text}`,
      '.planning/export/findings.md': 'Dates are UTC.',
      '.planning/stash/task_plan.md': text,
    });
    symlinkSync(
      world.write(join(world.home, 'private.md'), 'Private'),
      world.path('project/app/.planning/export/design.md'),
    );
    const before = world.files();
    assert.match(
      world.ok('plan', 'import', 'project/app/.planning'),
      /design\.md: it is a link[^]*APP-001 Export \(planned; steps: 5, ticked but unchecked: 1/,
    );
    assert.deepEqual(world.files(), before);

    const { tasks } = bring('.planning');
    assert.equal(tasks.length, 1);
    assert.deepEqual(stepsOf(tasks[0]), [
      'x List the columns',
      'o Ask about dates',
      'o Write the rows in order',
      'o Add the button',
      'o Ship',
    ]);
    const files = world.files(tasks[0].dir);
    assert.deepEqual(Object.keys(files).sort(), ['.task', 'findings.md', 'plan.md', 'source/task_plan.md']);
    for (const words of ['Quote them', 'backend', 'Stream it']) assert.ok(files['plan.md'].includes(words), words);
    const plan = world.json('plan', 'read', 'APP-001');
    assert.deepEqual([plan.status, plan.approved, plan.steps[0].state], ['review', false, 'claimed']);
    assert.deepEqual(world.files(), { ...world.files(), ...before });
    assert.match(bring('.planning/export/task_plan.md').remarks.join(), /already imported as APP-001/);
  });

  it("takes a dashboard's rows, and a task's state over its Markdown", () => {
    write({
      '.planning/progress.md': SHAPES['a dashboard'].text,
      '.planning/design.md': '# Reports\n',
      '.planning/login/task_plan.md': SHAPES['phases by id'].text,
      '.planning/login/state.json': {
        slug: 'login',
        title: 'Login',
        acceptance_criteria: ['`rm -r x`'],
        verify_commands: ['test "`echo a`" = a', 'cd a\nmake'],
        phases: [{ id: 'clarify', title: 'Clarify', status: 'pending', verification: ['`make`'] }],
      },
    });
    const [reports, login] = bring('.planning').tasks;
    assert.deepEqual(
      [reports.title, ...stepsOf(reports)],
      ['Reports', 'x Task 1: Model', 'o Task 2: View', '- Task 3: Print'],
    );
    assert.deepEqual([stepsOf(login), planOf(login).steps[0].command], [['o Clarify'], null]);
    assert.deepEqual(commandsOf(login), ['test "`echo a`" = a']);
  });

  it('recognises Kiro, Spec Kit, OpenSpec, ralphex, plan mode and a plain checklist', () => {
    write({
      '.kiro/specs/cart/tasks.md':
        '# Implementation Plan\n\n- [-] 1. Store\n  - [x] 1.1 Schema\n    - _Requirements: 1.2_\n  - [ ]* 1.2 Tests\n\n- [-] 2. Page\n',
      'specs/001-tags/tasks.md': '# Tasks: Tags\n\n## Phase 1: Setup\n\n- [X] T001 [P] Add a table\n',
      'specs/001-tags/spec.md': 'Tags',
      'openspec/changes/add-sso/proposal.md': '## Why\nOne login.\n\n## What Changes\nMuch.',
      'openspec/changes/add-sso/tasks.md': '## 1. Server\n- [ ] 1.1 Add the route\n',
      'openspec/changes/add-sso/specs/auth/spec.md': 'Auth',
      'docs/auth.md':
        '# Plan: Auth\n## Validation Commands\n- `make test`\n- Look at `rm x`\n\n### Task 1: Guard\n- [ ] Add it\n- [ ] Mark completed\n',
      '.claude/plans/calm-otter.md':
        '# Cache\n## Context\nSlow.\n## Changes\n### 1. Add a map\nIn a.ts.\n### 2. Use it\n## Verification\n1. `npm test`\n',
      'TODO.md': '- [x] Milk\n- [-] Eggs\n',
    });
    const summary = (path: string) => {
      const { sources, tasks } = bring(path);
      return [...sources, tasks[0].title, ...stepsOf(tasks[0]), ...commandsOf(tasks[0])];
    };
    assert.deepEqual(summary('.kiro/specs'), ['Kiro', 'cart', 'x 1.1 Schema', 'o 1.2 Tests (optional)', 'o 2. Page']);
    assert.deepEqual(summary('specs/001-tags/tasks.md'), ['Spec Kit', 'Tags', 'x T001 [P] Add a table']);
    assert.deepEqual(summary('openspec/changes'), ['OpenSpec', 'add-sso', 'o 1.1 Add the route']);
    assert.equal(world.read('project/app/tasks/add-sso/source/specs/auth/spec.md'), 'Auth');
    assert.deepEqual(summary('docs/auth.md'), ['ralphex', 'Auth', 'o Add it', 'make test']);
    assert.deepEqual(summary('.claude/plans/calm-otter.md'), ['Claude Code', 'Cache', 'o Add a map', 'o Use it']);
    assert.deepEqual(summary('TODO.md'), ['Markdown', 'TODO', 'x Milk', '- Eggs']);
  });

  it("keeps Backlog.md's dependencies, priorities and statuses, also across imports", () => {
    const task = (id: string, fields: string, body = '') =>
      `---\nid: ${id}\ntitle: 'Do: ${id}'\nassignee: @me\nmilestone: *next\n${fields}\n---\n${body}`;
    write({
      'backlog/completed/task-9 - Old.md': task('task-9', 'status: Done'),
      'backlog/tasks/task-1 - A.md': task(
        'task-1',
        'status: In Progress\npriority: low\ndependencies:\n  - TASK-02\n  - task-9',
        '## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 It loads\n<!-- AC:END -->\n\n## Implementation Plan\n1. Read\n2. Write\n',
      ),
      'backlog/tasks/task-2 - B.md': task('task-2', "status: Done\npriority: high\ncreated_date: '2026-03-04 10:00'"),
    });
    const [done] = bring('backlog/tasks/task-2 - B.md').tasks;
    assert.deepEqual([done.status, done.priority, done.created], ['completed', 'P1', '2026-03-04']);
    const { tasks, remarks } = bring('backlog');
    assert.deepEqual([tasks.length, remarks.length], [1, 1]);
    assert.deepEqual(
      [tasks[0].title, tasks[0].status, tasks[0].priority, tasks[0].depends_on],
      ['Do: task-1', 'planned', 'P3', [done.id]],
    );
    assert.deepEqual([...stepsOf(tasks[0]), planOf(tasks[0]).criteria[0].text], ['o Read', 'o Write', 'It loads']);
  });

  it("takes Task Master's current tag, and breaks a cycle openly", () => {
    const subtasks = [
      { id: 1, title: 'Second', dependencies: [2], testStrategy: '`make`' },
      { id: 2, title: 'First', status: 'Done ' },
    ];
    write({
      '.taskmaster/state.json': { currentTag: 'next' },
      '.taskmaster/tasks/tasks.json': {
        master: { tasks: [{ id: 1, title: 'Old', status: 'cancelled' }] },
        next: {
          tasks: [
            { id: 1, title: 'A', priority: 'critical', dependencies: ['2'], subtasks },
            { id: '2', title: 'B', status: 'deferred', dependencies: [1] },
          ],
        },
      },
    });
    const { tasks, remarks } = bring('.taskmaster');
    const [b, a] = tasks;
    assert.deepEqual([a.priority, a.depends_on, b.status, b.depends_on], ['P0', [b.id], 'blocked', []]);
    assert.deepEqual([...stepsOf(a), planOf(a).steps[1].command], ['x First', 'o Second', null]);
    assert.match(remarks.join('\n'), /--tag: master[^]*"B" will not depend on next\/1/);
    assert.equal(bring('.taskmaster', '--tag', 'master').tasks[0].status, 'cancelled');
    world.refuses(/no tag "nxt"/, 'plan', 'import', 'project/app/.taskmaster', '--tag', 'nxt');
  });

  it('runs nothing before approval, and then holds a tick to its check', () => {
    write({
      'a.md': '# Plan: A\n## Validation Commands\n- `test -f built`\n\n### Task 1: B\n- [x] run: `touch built`\n',
    });
    bring('a.md');
    world.ok('role', 'executor');
    world.refuses(/approv/i, 'plan', 'verify', 'APP-001', '--criterion', '1');
    world.ok('plan', 'approve', 'APP-001', '--apply');
    world.ok('task', 'start', 'APP-001', '--apply');
    world.refuses(/Not passed yet: Step 1/, 'task', 'complete', 'APP-001', '--apply');
    assert.equal(world.cli('plan', 'verify', 'APP-001', '--criterion', '1').status, 1);
    write({ built: '' });
    world.ok('plan', 'verify', 'APP-001', '--criterion', '1');
  });

  it('takes every plan of a .planning folder, and none with a merge conflict', () => {
    write({
      '.planning/task_plan.md': '# A\n- [ ] a',
      '.planning/b/task_plan.md': '# B\n- [ ] b',
      'c.md': '- [ ] c\n<<<<<<< HEAD\n',
    });
    assert.deepEqual(bring('.planning').tasks.map(stepsOf), [['o a'], ['o b']]);
    world.refuses(/c\.md:2.*merge conflict/, 'plan', 'import', 'project/app/c.md');
  });

  it('leaves a step open for an unfinished phase whose boxes are ticked, and says that it was blocked', () => {
    write({ 'a.md': '### Phase 1: Pay\n- [x] Ask\n- **Status:** blocked\n' });
    const [task] = bring('a.md').tasks;
    assert.deepEqual(stepsOf(task), ['x Ask', 'o Pay']);
    assert.match(world.read(join(task.dir, 'plan.md')), /Status:\*\* blocked/);
  });

  it('orders a chain of any length, and takes no impossible date', () => {
    const chain = Array.from({ length: 50_000 }, (_, at) => at);
    assert.deepEqual(
      neededFirst(chain, (at) => chain.slice(at + 1, at + 2)),
      chain.toReversed(),
    );
    write({ 'plans.json': [{ id: 'a', title: 'A', status: 'pending', created_at: 1e18 }] });
    assert.match(bring('plans.json', '--project', 'app').tasks[0].created, /^\d{4}-\d\d-\d\d$/);
  });

  it('names what is wrong with a source', () => {
    write({ 'README.md': '# App\nHello.\n', 'tasks.json': '{\n"tasks": [', 'odd.json': { tasks: [{ id: 1 }] } });
    world.refuses(/Found no plan/, 'plan', 'import', 'project/app/README.md');
    world.refuses(/tasks\.json:2: This is not valid JSON/, 'plan', 'import', 'project/app/tasks.json');
    world.refuses(/tasks\.0\.title/, 'plan', 'import', 'project/app/odd.json');
    world.refuses(/does not exist/, 'plan', 'import', 'nowhere');
  });

  it('never reads imported text as a check, a command or a grant', () => {
    const markers = [
      'run: `a`',
      ' -> verify: `a`',
      '→ **验证**：`a`',
      '\n- verify: `a`',
      '(write-exception: **)',
      '\n## Write Exceptions\n- **\n',
      '`',
      '\n```\n',
      '<!--',
    ];
    const words = fc
      .array(fc.oneof(fc.constantFrom(...markers), awkwardText), { maxLength: 4 })
      .map((pieces) => pieces.join(''));
    const task = { ...parseTask('').fields, title: 'T', dir: '' };
    const property = fc.property(words, words, words, (a, b, c) => {
      const item = { text: a, mark: ' ' as const, detail: b, claim: c, opens: { number: '1', title: b, detail: c } };
      const direct = { id: '', title: 'T', goal: a, background: b, steps: [item, item], criteria: [item], papers: {} };
      const written = readChecklist('a.md', `## Phase 1: ${a}\n- [ ] ${b}\n  ${c}`);
      for (const imported of [direct, written]) {
        const { plan, faults } = parsePlan(formatImportedPlan(task, { ...imported, commands: ['make'] }));
        const items = [...plan.steps, ...plan.criteria];
        assert.deepEqual(
          items.flatMap((one) => [one.run ?? [], one.command ?? [], one.writeExceptions].flat()),
          ['make'],
        );
        assert.deepEqual([plan.writeExceptions, plan.steps.length], [[], imported.steps.length]);
        assert.deepEqual(
          faults.filter(({ severity }) => severity === 'error'),
          [],
        );
      }
    });
    fc.assert(property, PROPERTY_RUNS);
  });
});
