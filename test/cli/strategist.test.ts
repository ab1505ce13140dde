import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLI, planOf, sandboxWorks, World } from '../support/world';

const SECTIONS = `## Goal
Visitors can log in.

## Success Criteria
- [ ] The form exists -> verify: \`test -f src/login.js\`

## Steps
1. [ ] Add the form (write-exception: src/**) -> verify: \`node --check src/login.js\`
`;
const tagged = (plan: string) => `Here it is.\n<plan>\n${plan}</plan>\n`;
const DRAFT = tagged(`# Plan: Login\n\n${SECTIONS}`);
const proposing = (...proposals: object[]) => `My report.\n\`\`\`json\n${JSON.stringify({ proposals })}\n\`\`\``;

/** An agent that gives these replies in turn. It keeps its prompts in a package cache, which the sandbox leaves open. */
function scripted(world: World, replies: string[], before = '') {
  const dir = join(world.home, '.cache/turns');
  replies.forEach((reply, at) => world.write(join(dir, `reply-${at}`), reply));
  world.agent(`n=$(ls ${dir} | grep -c prompt); cat > ${dir}/prompt-$n; ${before}\ncat ${dir}/reply-$n`);
  return () =>
    readdirSync(dir)
      .filter((name) => name.startsWith('prompt'))
      .map((name) => world.read(join(dir, name)));
}

describe('the strategist', () => {
  let world: World;
  beforeEach(() => {
    world = new World();
    world.project();
  });

  describe('drafting', () => {
    it('makes a task of a sentence, which is neither approved nor ticked whatever the agent wrote', () => {
      scripted(world, [tagged(`# Plan: Login\nPlan Status: approved\n\n${SECTIONS.replaceAll('[ ]', '[x]')}`)]);
      const task = world.json('plan', 'draft', '--from', 'Let people log in', '--apply');
      assert.deepEqual([task.title, task.description, task.status], ['Login', 'Let people log in', 'planned']);
      assert.equal(
        world.read(task.file).replace(/\d{4}-\d\d-\d\d/g, 'DAY'),
        `# Plan: Login\nTask: APP-001 | Project: app\nPlan Status: review | Created: DAY | Updated: DAY\n\n${SECTIONS}`,
      );
    });

    it('writes nothing in a preview', () => {
      scripted(world, [DRAFT]);
      const before = world.files();
      assert.match(world.ok('plan', 'draft', '--from', 'Log in'), /\+.*Add the form[^]*This was a preview/);
      assert.deepEqual(world.files(), before);
    });

    it('sends lint findings back, with the lessons of earlier tasks', () => {
      world.task('APP-001', { status: 'completed' });
      world.ok('plan', 'retro', 'APP-001', '--lesson', 'The tests need TZ=UTC', '--apply');
      world.task('APP-002', { title: 'Log in' });
      const prompts = scripted(world, [DRAFT.replace('node --check src/login.js', 'echo ok'), DRAFT]);
      world.ok('plan', 'draft', 'APP-002', '--apply');
      const [first, second] = prompts();
      assert.match(first, /Lessons from earlier tasks[^]*The tests need TZ=UTC/);
      assert.match(first, /You cannot ask now/);
      assert.match(second, /What is wrong with it[^]*The check of Step 1 cannot fail/);
      assert.equal(world.json('plan', 'lint', 'APP-002').score, 100);
      assert.equal(world.statusOf('APP-002'), 'planned');
    });

    it('keeps the best draft when repairs fail, and shows its flaws', () => {
      const prompts = scripted(world, [DRAFT.replace('src/**', '**'), 'Sorry.', 'Sorry.']);
      assert.match(world.ok('plan', 'draft', '--from', 'Log in', '--apply'), /"\*\*" opens everything/);
      assert.equal(prompts().length, 3);
    });

    it('creates nothing when the agent gives no plan, fails, or is at a limit', () => {
      const refuses = (reason: RegExp) => world.refuses(reason, 'plan', 'draft', '--from', 'Log in', '--apply');
      world.agent('cat');
      refuses(/nothing usable in 3 tries/);
      world.agent('echo broken; exit 3');
      refuses(/The agent failed[^]*broken/);
      world.agent('echo Usage limit reached; exit 1');
      refuses(/at a limit.*Usage limit reached/);
      assert.deepEqual(world.json('task', 'list'), []);
    });

    it('spends no turn for the executor, or on a task that has a plan or has ended', () => {
      const prompts = scripted(world, [DRAFT]);
      world.task('APP-001', {}, planOf(['Mine']));
      world.refuses(/already exists/, 'plan', 'draft', 'APP-001', '--apply');
      world.task('APP-002', { status: 'cancelled' });
      world.refuses(/cancelled/, 'plan', 'draft', 'APP-002', '--apply');
      world.ok('role', 'executor');
      world.refuses(/Switch to strategist/, 'plan', 'draft', '--from', 'Log in', '--apply');
      assert.deepEqual(prompts(), []);
    });

    it('gives the template when asked to, and when no agent is chosen', () => {
      world.task('APP-001');
      world.task('APP-002');
      assert.match(world.cli('plan', 'draft', 'APP-001', '--apply').stderr, /No agent is chosen/);
      const prompts = scripted(world, [DRAFT]);
      assert.match(world.read(world.json('plan', 'draft', 'APP-002', '--template', '--apply').file), /<!-- What to do/);
      assert.deepEqual(prompts(), []);
    });

    it('keeps the agent from writing or approving', function () {
      if (!sandboxWorks) this.skip();
      world.task('APP-001', {}, planOf(['Mine -> verify: `test -f a`']));
      scripted(world, [DRAFT], `touch stray; node ${CLI} plan approve APP-001 --apply`);
      world.ok('plan', 'draft', '--from', 'Log in', '--apply');
      assert.deepEqual([world.has('project/app/stray'), world.statusOf('APP-001')], [false, 'planned']);
    });

    it('without a sandbox, names what changed, and still refuses an approval', () => {
      world.task('APP-001', {}, planOf(['Mine -> verify: `test -f a`']));
      scripted(world, [DRAFT], `touch stray; node ${CLI} plan approve APP-001 --apply`);
      world.settings({ sandbox: 'off' });
      assert.match(world.cli('plan', 'draft', '--from', 'Log in', '--apply').stderr, /only to look \(1\).*: stray/);
      assert.equal(world.statusOf('APP-001'), 'planned');
    });
  });

  describe('revising', () => {
    const MINE = `\uFEFF# Plan: Mine\nOwner: me\n\n${SECTIONS.replace('1. [ ]', '1. [x]')}`.replaceAll('\n', '\r\n');
    const ADDED = '2. [ ] Style it -> verify: `test -f src/login.css`\n';

    it('takes comments and a request, changes only those lines, keeps the old text, and ends the approval', () => {
      const dir = world.task('APP-001', {}, MINE);
      world.ok('plan', 'approve', 'APP-001', '--apply');
      const approved = world.read(`${dir}/plan.md`);
      world.ok('plan', 'comment', 'APP-001', 'It needs a style', '--step', '1', '--apply');
      const prompts = scripted(world, [tagged(`# Plan: Theirs\n\n${SECTIONS}${ADDED}`)]);
      const { file, earlier } = world.json('plan', 'revise', 'APP-001', 'Keep it small', '--apply');
      assert.match(prompts()[0], /On "Add the form.*: It needs a style[^]*Keep it small/);
      assert.equal(world.read(file), approved + ADDED.replace('\n', '\r\n'));
      assert.equal(world.read(earlier), approved);
      assert.equal(world.json('plan', 'read', 'APP-001').approval, 'changed');
    });

    it('needs something to go on, and does not overwrite an edit made meanwhile', () => {
      const dir = world.task('APP-001', {}, MINE);
      scripted(world, [DRAFT], `echo 'My own edit' >> ${world.path(dir)}/plan.md`);
      world.settings({ sandbox: 'off' });
      world.refuses(/Say what to change/, 'plan', 'revise', 'APP-001', '--apply');
      world.refuses(/changed while the agent revised it/, 'plan', 'revise', 'APP-001', 'Shorter', '--apply');
      assert.equal(world.read(`${dir}/plan.md`), `${MINE}My own edit\n`);
    });
  });

  describe('advice', () => {
    const task = (title: string, ...after: unknown[]) => ({ kind: 'task', title, after });
    const needs = () =>
      world
        .json('task', 'list')
        .map(({ id, title, depends_on }) => [id, title, ...depends_on])
        .sort();

    it('splits a document, creates only what is picked, once, and keeps the order through a skipped task', () => {
      world.task('APP-001');
      world.write('spec.md', 'Orders must be refundable.');
      const prompts = scripted(world, [proposing(task('Store', 'APP-001'), task('API', 1), task('Page', 2))]);
      const before = world.files();
      assert.match(world.ok('advise', 'split', '--file', 'spec.md'), /^My report\.\n\n1\. \[ \] New task: Store/);
      assert.match(prompts()[0], /Orders must be refundable/);
      assert.deepEqual(
        Object.entries(world.files()).filter(([name]) => !name.startsWith('.plan-manager')),
        Object.entries(before),
      );
      world.refuses(/There are 3 proposals/, 'advise', 'pick', '4', '--apply');
      world.ok('advise', 'pick', '３，１', '--apply');
      world.ok('advise', 'pick', '--all', '--apply');
      assert.deepEqual(needs(), [
        ['APP-001', 'Task APP-001'],
        ['APP-002', 'Store', 'APP-001'],
        ['APP-003', 'Page', 'APP-002'],
        ['APP-004', 'API', 'APP-002'],
      ]);
    });

    it('sends back a cycle, an unknown task and broken JSON', () => {
      const prompts = scripted(world, [
        proposing(task('One', 2), task('Two', 1, 'APP-009')),
        '{"proposals": [{"kind": "task"}]}',
        proposing(task('One')),
      ]);
      assert.equal(world.json('advise', 'analyse').proposals.length, 1);
      assert.match(prompts()[1], /Proposal 1: 2 is not the number of an earlier task[^]*Proposal 2: .*APP-009/);
      assert.match(prompts()[2], /What is wrong with it[^]*proposals\.0\.title/);
    });

    it('keeps the report and the sound proposals when one is never mended', () => {
      scripted(world, Array(3).fill(proposing(task('One'), task('Two', 'APP-009'), task('Three', 2))));
      const { stdout, stderr } = world.cli('advise', 'analyse');
      assert.match(stdout, /^My report\.\n\n1\. \[ \] New task: One\n\nTry/);
      assert.match(stderr, /Proposals left out.*: 2/);
    });

    it('has no task wait for a proposed one that was since deleted', () => {
      scripted(world, [proposing(task('One'), task('Two', 1))]);
      world.ok('advise', 'analyse');
      world.ok('advise', 'pick', '1', '--apply');
      world.ok('task', 'delete', 'APP-001', '--apply');
      world.ok('advise', 'pick', '2', '--apply');
      assert.deepEqual(needs(), [['APP-002', 'Two']]);
    });

    it('proposes comments on plans and a new goal', () => {
      world.refuses(/no open plan/, 'advise', 'review');
      world.task('APP-001', {}, planOf(['First -> verify: `true`', 'Second -> verify: `test -f a`']));
      const prompts = scripted(world, [
        proposing({ kind: 'comment', task: 'APP-001', step: 2, text: 'Too large' }),
        proposing({ kind: 'goal', text: 'Sell more.' }),
      ]);
      world.ok('advise', 'review');
      assert.match(prompts()[0], /APP-001: .*plan.md[^]*The check of Step 1 cannot fail/);
      world.ok('advise', 'pick', '1', '--apply');
      assert.match(world.json('plan', 'read', 'APP-001').comments[0].quote, /^Second/);
      world.ok('advise', 'discuss', 'Where next?');
      assert.equal(world.json('project', 'read', 'app').goal, 'Be useful.');
      world.ok('advise', 'pick', '1', '--apply');
      assert.equal(world.json('project', 'read', 'app').goal, 'Sell more.');
    });
  });
});
