import fc from 'fast-check';
import assert from 'node:assert/strict';
import { scanMarkdown } from '../../src/formats/markdown-lines';
import { addLogEntry, addRow, ERROR_LOG, rowsOf } from '../../src/formats/memory-files';
import { applyEdit, insertStep, removeStep, reorderSteps, rewriteItem } from '../../src/formats/plan-edits';
import { parsePlan, setMark } from '../../src/formats/plan-file';
import { editProject, parseProject } from '../../src/formats/project-file';
import { editTask, parseTask } from '../../src/formats/task-file';
import { addBlock, removeBlock } from '../../src/formats/toml-block';
import type { PlanItem } from '../../src/model/plan';
import { gapsIn } from '../../src/model/approval';
import { mutationsOf, PROPERTY_RUNS } from '../support/arbitraries';

/** A sample as someone may have saved it and typed in it. */
function savedFormsOf(sample: string) {
  const forms = [sample, `\uFEFF${sample.replaceAll('\n', '\r\n')}`, sample.trimEnd()];
  return fc.constantFrom(...forms).chain((form) => fc.oneof(fc.constant(form), mutationsOf(form), mutationsOf(form)));
}

function linesOf(text: string) {
  const body = text.replace(/^\uFEFF/, '');
  return body.match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
}

/** Every line but those that `isOwn` is still there, in order and byte for byte. A last line may gain or lose its end. */
function assertKeeps(before: string, after: string, isOwn: (line: string, number: number) => boolean = () => false) {
  const left = linesOf(after);
  const isSame = (a: string, b: string) => a === b || a === b.replace(/\r?\n$|\r$/, '');
  const kept = linesOf(before).filter((line, at) => !isOwn(line, at + 1));
  // An empty line at the end may become the last line's end.
  for (const line of kept.slice(0, kept.findLastIndex((one) => one.trim() !== '') + 1)) {
    const found = left.findIndex((other) => isSame(line, other) || isSame(other, line));
    assert.ok(found >= 0, `${JSON.stringify(line)} is not in ${JSON.stringify(after)}`);
    left.splice(0, found + 1);
  }
  assert.equal(after.startsWith('\uFEFF'), before.startsWith('\uFEFF'));
}

const TASK =
  'id: A-1\n# mine\ntitle: Fix\nstatus: ready\npriority: P1\nowner: me\nnotes: |\n  one\n\n  two\norder: 3\n';
const PLAN = `# Plan
Plan Status: review

## Success Criteria
- [ ] It works

## Steps
1. [x] First -> verify: \`a\`
   - a detail
   - another (write-exception: d)

### Later
2. [ ] Second (write-exception: b)
   -> verify: it is there
3. [ ] run: \`c\`

## Notes
Mine.
`;
const NEW_STEP = { text: 'New', verify: '`n`', writeExceptions: ['n m'] };

describe('an edit', () => {
  it('of a task or project changes one field, and no line of another', () => {
    const property = fc.property(savedFormsOf(TASK), (before) => {
      const { fields, faults } = parseTask(before);
      fc.pre(faults.length === 0);
      for (const change of [{ priority: 'P0' }, { deadline: '2027-01-31' }, { description: 'a\n\nstatus: b' }]) {
        const after = editTask(before, change);
        assert.deepEqual(parseTask(after), { fields: { ...fields, ...change }, faults });
        assertKeeps(
          before,
          after,
          (line) => 'priority' in change && /^\s|^priority|^- /i.test(line.replace('\uFEFF', '')),
        );
      }
      const after = editProject(before, { goal: 'New' });
      assert.deepEqual(parseProject(after).fields, { ...parseProject(before).fields, goal: 'New' });
      assertKeeps(before, after);
    });
    fc.assert(property, PROPERTY_RUNS);
  });

  describe('of a plan', () => {
    const meaningOf = ({ text, detail, verify, writeExceptions, ticked, cancelled }: PlanItem) => ({
      text,
      detail,
      verify,
      writeExceptions,
      ticked,
      cancelled,
    });
    const added = { ...NEW_STEP, detail: '', ticked: false, cancelled: false };
    type Step = ReturnType<typeof meaningOf>;
    const EDITS: Record<string, (text: string, steps: PlanItem[], at: number) => [string, (all: Step[]) => Step[]]> = {
      'adds a step': (text, _, at) => [insertStep(text, NEW_STEP, at + 1), (all) => all.toSpliced(at, 0, added)],
      'appends a step': (text) => [insertStep(text, NEW_STEP, Infinity), (all) => [...all, added]],
      'removes a step': (text, steps, at) => [removeStep(text, steps[at]), (all) => all.toSpliced(at, 1)],
      'cancels a step': (text, steps, at) => [
        setMark(text, steps[at], '-'),
        (all) => all.with(at, { ...all[at], ticked: false, cancelled: true }),
      ],
      'rewrites a step': (text, steps, at) => [
        applyEdit(text, rewriteItem(text, steps[at], NEW_STEP, ' ')),
        (all) => all.with(at, { ...added, detail: all[at].detail }),
      ],
      'reorders the steps': (text, steps) => [reorderSteps(text, steps, steps.toReversed()), (all) => all.toReversed()],
    };
    for (const [name, edit] of Object.entries(EDITS)) {
      it(`${name}, and changes nothing else`, () => {
        const property = fc.property(savedFormsOf(PLAN), fc.nat(), (before, choice) => {
          const { plan, faults } = parsePlan(before);
          fc.pre(faults.length === 0 && gapsIn(plan).length === 0 && plan.steps.length > 1);
          fc.pre(!scanMarkdown(before).lines.some((line) => line.endsInComment));
          const [after, expected] = edit(before, plan.steps, choice % plan.steps.length);
          const edited = parsePlan(after).plan;
          assert.deepEqual(edited.steps.map(meaningOf), expected(plan.steps.map(meaningOf)));
          assert.deepEqual(edited.criteria.map(meaningOf), plan.criteria.map(meaningOf));
          assertKeeps(before, after, (_, number) =>
            plan.steps.some((step) => number >= step.line && number <= step.lastLine),
          );
        });
        fc.assert(property, PROPERTY_RUNS);
      });
    }
  });

  it('is refused where it would cut a comment in two', () => {
    const text = '## Steps\n1. [ ] Do <!-- not yet:\n2. [ ] run: `deploy`\n-->\n';
    const { steps } = parsePlan(text).plan;
    for (const edit of [
      () => removeStep(text, steps[0]),
      () => insertStep(text, NEW_STEP, 2),
      () => rewriteItem(text, steps[0], NEW_STEP, ' '),
      () => reorderSteps(text, steps, steps),
    ])
      assert.throws(edit, /Step 1 has a comment of several lines/);
  });

  it('of a memory file only adds lines', () => {
    const sample = '# Progress\n\n## Errors Encountered\n| a | b | c |\n|-|-|-|\n| d | e | f |\n\n## Log\n- one\n';
    const property = fc.property(savedFormsOf(sample), mutationsOf('x'), (before, words) => {
      assertKeeps(before, addLogEntry(before, words));
      assertKeeps(before, addRow(before, ERROR_LOG, [words, '1', '']));
      assert.equal(rowsOf(addRow(sample, ERROR_LOG, [words, '2', '']), ERROR_LOG).at(-1)?.[1], '2');
    });
    fc.assert(property, PROPERTY_RUNS);
  });

  it("of Codex's config is undone to the byte", () => {
    const property = fc.property(savedFormsOf('a = 1\n\n[mcp_servers.x]\nb = "c"\n'), (before) => {
      assert.equal(removeBlock(addBlock(before, ['command = "x"'])), before);
    });
    fc.assert(property, PROPERTY_RUNS);
  });
});
