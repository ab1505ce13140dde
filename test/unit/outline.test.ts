import fc from 'fast-check';
import assert from 'node:assert/strict';
import {
  addBox,
  addPhase,
  moveBox,
  movePhase,
  setBox,
  setNextStep,
  setPhaseStatus,
} from '../../src/formats/outline/edits';
import { parseOutline } from '../../src/formats/outline/parse';
import { completionOf, currentPhase, PHASE_STATUSES } from '../../src/model/outline';
import { Refusal } from '../../src/model/problem';
import { awkwardText, mutationsOf, PROPERTY_RUNS } from '../support/arbitraries';
import { SHAPES } from '../support/plan-shapes';

/** Each phase as the first letter of its status, and its title. */
const read = (text: string) => parseOutline(text).phases.map(({ status, title }) => `${status[0]} ${title}`);
const asSaved = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

describe('reading any Markdown plan', () => {
  for (const [name, { text, phases }] of Object.entries(SHAPES)) {
    it(`reads ${name}`, () => {
      assert.deepEqual(read(text), phases);
      assert.deepEqual(parseOutline(asSaved(text)), parseOutline(text));
    });
  }

  it('reads a status by its first word, and never takes a doubtful one for complete', () => {
    const statuses = {
      'complete (two tests pending)': 'complete',
      '`in_progress`': 'in_progress',
      '✅': 'complete',
      '⏳ In Progress': 'in_progress',
      'paused for the holidays': 'blocked',
      未完成: 'pending',
      部分完成: 'in_progress',
      'not complete': 'pending',
      'not yet complete': 'pending',
      '60% complete': 'in_progress',
      'code complete, awaiting review': 'in_progress',
      'pending | in_progress | complete': 'pending',
      'complete / in_progress / pending': 'pending',
      Concluída: 'complete',
      완료: 'complete',
    };
    for (const [words, status] of Object.entries(statuses))
      assert.equal(parseOutline(`### Phase 1: A\n- **Status:** ${words}`).phases[0]?.status, status, words);
    assert.deepEqual(read('### Phase 1: A\n- [x] b\n\nStatus: with the lawyers'), ['i A']);
  });

  it('takes no qualified, struck or denied word for complete', () => {
    const values = [
      '3/5 complete',
      '~~complete~~ in_progress',
      'complete → reopened',
      'done? no',
      '[ ] complete',
      '❌ complete',
      'complete, in_progress, pending',
      'done when tests pass',
      'complete except docs',
      '完成一半',
      '完了予定',
      '완료 예정',
      'non terminé',
      'не завершён',
    ];
    const titles = ['A — 3/5 ✅', 'A — NOT YET DONE', 'Definition of DONE', 'A — NICHT FERTIG', 'Move todo → done'];
    const plans = [
      ...values.map((value) => `### Phase 1: A\n- [x] a\n\nStatus: ${value}`),
      ...titles.map((title) => `### Phase 1: ${title}`),
      '- [ ] Done: the label of the button',
    ];
    for (const text of plans) assert.equal(completionOf(parseOutline(text)).state, 'incomplete', text);
    assert.deepEqual(read('### Phase 1: A\nStatus: 5/5 complete'), ['c A']);
  });

  it('finds a status wherever under a phase it is put', () => {
    const places = [
      '### Tasks\n- [ ] b\n\n**Status:** @',
      '#### Status\n@',
      '**Status:**\n@',
      '| Field | Value |\n|-|-|\n| Status | @ |',
      '- Status - @',
      '- **Status** @',
      '- `status: @`',
      '- 📌 **Status:** @',
      '[@]',
    ];
    for (const place of places) {
      const planOf = (status: string) => `## Phase 1: A\n- [x] a\n\n${place.replace('@', status)}\n`;
      assert.deepEqual(read(planOf('blocked')), ['b A'], place);
      assert.equal(setPhaseStatus(planOf('blocked'), 1, 'complete'), planOf('complete'));
    }
  });

  it('misses no unfinished work', () => {
    const dashboard = '## Task Status Dashboard\n| Task | Status |\n|-|-|\n| A | complete |\n';
    const cases = [
      ...['- [pending] b', '- ☐ b', '[ ] b', '- **[ ] b**', '### Step 1 [pending]', '- Legend colours\n  - [ ] b'].map(
        (part) => [`## Phase 1: A\n- [x] a\n${part}`, 'i'],
      ),
      ...['\n', '<!-- Add rows here. -->\n', '### Phase 2\n| Task | Status |\n|-|-|\n'].map((gap) => [
        `${dashboard}${gap}| B | pending |`,
        'cp',
      ]),
      ...['```', '<!-- oops'].map((opener) => [`## Phase 1: A ✅\n${opener}\n## Phase 2: B`, 'cp']),
      ...['Tasks', 'Backend ✅', '1. Backend'].map((heading) => [`## ${heading}\n- [x] a\n## Bugs\n- [ ] b`, 'cp']),
      [`${dashboard}| [T2] | pending |`, 'cp'],
      ['## Task Status Dashboard\n| Task | Status | Agent |\n|-|-|\n| A | pending | - |', 'p'],
      ['## 已完成\n- [x] 甲\n## 下一步\n- [ ] 乙', 'cp'],
      ['## Steps\n- [x] Build\n- [x] Testing\n- [ ] Review', 'ccp'],
      ['# Legend of Zelda\n- [x] a\n- [ ] b', 'cp'],
      ['## Phases\n### Phase 1: A ✅\n### Cleanup ⏳', 'cp'],
      ['## Phases\n### Research\n- [x] a\n### Implementation\n- [ ] b', 'cp'],
      ['## 阶段\n### 调研\n- 状态：完成\n### 风险评估\n- 状态：未开始', 'cp'],
      ['### Phase 1: A ✅\n### Phase 2: [Backend]\nStatus: pending', 'cp'],
      ['# One\n### Phase 1: Read ✅\n# Two\n### Phase 1: Write', 'cp'],
      ['## フェーズ１：調査 ✅\n## المرحلة ٢: ب', 'cp'],
      ['Phase 1: A\nStatus: complete\n\nPhase 2: B\nStatus: pending', 'cp'],
      ['## Phase 1: A\n- [complete] a\n## Phase 2: B\n- ✅ a\n- b', 'ci'],
      ['## Phase 1: A\n### Task 1.1 ✅\n## Phase 2: B\n| Task | Status |\n|-|-|\n| a | done |\n| b | |', 'ci'],
    ];
    for (const [text, statuses] of cases)
      assert.equal(
        read(text)
          .map(([status]) => status)
          .join(''),
        statuses,
        text,
      );
  });

  it('leaves a word in the title where it is not a status', () => {
    for (const title of [
      'Complete the form',
      'Mark orders complete',
      'Export (Complete rewrite)',
      '实现自动完成',
      'Pending payments page',
    ])
      assert.deepEqual(read(`## Phase 1: ${title}`), [`p ${title}`]);
  });

  it('counts nothing in code, comments, front matter or a legend', () => {
    const { phases, checkboxes } = parseOutline(
      [
        '---\ntodo:\n- [x] hidden\n---\n# Plan',
        'Legend:\n- [ ] not begun\n- [x] finished and merged',
        '- [ ] Pending\n- [~] In progress\n- [x] Done',
        '```md\n### Phase 8: Sample\n- [x] a\n```',
        '<!--\n### Phase 9: Hint\n\n- [x] a\n-->',
        'Sample:\n\n    - [x] indented',
        '### Phase 1: Strip <!-- markers\n- [ ] one\n- [x](a.md) is a link\n  > ```\n  > - [x] quoted\n  > ```',
        '### Phase 2: [Title]',
      ].join('\n\n'),
    );
    assert.deepEqual([phases.length, checkboxes.map(({ text }) => text)], [1, ['one']]);
  });

  it('has a state of its own for no phases, and does not call a skipped phase complete', () => {
    for (const text of [
      '',
      '# Notes\n\nAll done.',
      '## Task Status Dashboard\n| Task | Status |\n|-|-|\n| | |\n\n## Session\n### Phase 1: A ✅',
    ])
      assert.deepEqual(completionOf(parseOutline(text)), { state: 'no-phases' });
    const outline = parseOutline('- [skipped] A\n- [complete] B');
    assert.deepEqual(completionOf(outline), { state: 'incomplete', total: 2, complete: 1 });
    assert.equal(currentPhase(parseOutline('- [pending] A\n- [in_progress] B\n- [in_progress] C'))?.title, 'B');
  });

  it('reads the title, goal, next step, errors, fields and reviews', () => {
    const { phases, checkboxes, ...summary } = parseOutline(SHAPES['the template'].text);
    assert.deepEqual(summary, {
      title: 'Export',
      goal: 'Ship the export.',
      nextStep: null,
      declaredCurrentPhase: 'Phase 1',
      errors: [{ line: 32, error: 'Timeout', attempt: '2', resolution: 'Stream it' }],
      isDashboard: false,
    });
    assert.deepEqual([phases[1].line, phases[1].endLine, phases[1].fields], [18, 24, { Owner: 'backend' }]);
    assert.deepEqual(
      [checkboxes[2].text, checkboxes[2].endLine, checkboxes[3].depth],
      ['Write the rows in order', 21, 1],
    );
    const [, row] = parseOutline(SHAPES['a dashboard'].text).phases;
    assert.deepEqual(
      row.reviews.map(({ verdict }) => verdict),
      ['fail', 'none'],
    );
  });

  it('gets through very long lines, deep nesting and thousands of phases', () => {
    for (const piece of ['[', '*', '`', '> ', '- ', ' ', 'done ', '✅', '<!--', '|', '(a', '-'])
      assert.equal(
        parseOutline(`## Phase 1: a${piece.repeat(20_000)}b\n- [ ] a${piece.repeat(20_000)}b`).phases.length,
        1,
      );
    const many = Array.from({ length: 3000 }, (_, at) => `### Phase ${at}: A\n- [x] b\n`).join('');
    assert.equal(parseOutline(many).phases.length, 3000);
  });
});

describe('editing any Markdown plan', () => {
  it('writes a status as the file does', () => {
    const cases = [
      ['### 阶段1：甲\n-**状态：**进行中', '### 阶段1：甲\n-**状态：**已完成'],
      ['### Phase 1: A 🔴 IN PROGRESS', '### Phase 1: A ✅ COMPLETE'],
      ['### Phase 1: A `pending` <!-- pending -->', '### Phase 1: A `complete` <!-- pending -->'],
      ['## Fase 1: A\nEstado: Pendiente (lunes)', '## Fase 1: A\nEstado: Completado (lunes)'],
      ['* [ ] A\n* [X] B', '* [X] A\n* [X] B'],
      ['## Phase 1: A\n## Phase 2: B — Done', '## Phase 1: A — Done\n## Phase 2: B — Done'],
      ['### Phase 1: A\n- [ ] b\n', '### Phase 1: A\n- [ ] b\n- **Status:** complete\n'],
      ['### Phase 1: A\n- **Status:** pending | complete', '### Phase 1: A\n- **Status:** complete'],
      ['## Phase 1: A\nStatus: with the lawyers', '## Phase 1: A\nStatus: complete (with the lawyers)'],
      ['|Phase|Status|\n|-|-|\n|a \\| b|  |', '|Phase|Status|\n|-|-|\n|a \\| b| complete |'],
    ];
    for (const [before, after] of cases) assert.equal(setPhaseStatus(asSaved(before), 1, 'complete'), asSaved(after));
  });

  it('adds a phase or a box in the shape of the last', () => {
    const added = (text: string) => addPhase(text, 'New').slice(text.length);
    assert.equal(added('### 第九阶段：甲\n- **状态：** complete\n'), '\n### 第十阶段：New\n- **状态：** pending\n');
    assert.equal(added('## Phase 0.5 — A [DONE]\n'), '\n## Phase 1 — New [PENDING]\n');
    assert.equal(added('## Phases\n- [complete] 1. A\n'), '- [pending] 2. New\n');
    assert.equal(added('## Task Status Dashboard\n| Task | Status | Agent |\n|-|-|-|\n'), '| New | pending | - |\n');
    assert.equal(added('# Plan\n'), '\n## Phases\n\n### Phase 1: New\n- **Status:** pending\n');
    assert.equal(
      addBox('## Phase 1: A\n1. [x] a\n**Status:** done', 1, 'b'),
      '## Phase 1: A\n1. [x] a\n2. [ ] b\n**Status:** done',
    );
  });

  it('keeps a comment with what it follows, and text as text', () => {
    const [a, b] = ['### Phase 1: A\n- [ ] a <!-- one\ntwo -->\n', '### Phase 2: B\n<!-- On B. -->\n'];
    assert.equal(movePhase(`${a}\n${b}`, 1, 2), `${b}\n${a}`);
    assert.equal(addBox(a, 1, 'b'), `${a}- [ ] b\n`);
    assert.equal(addPhase(b, 'Mark [complete]'), `${b}\n### Phase 3: Mark \\[complete\\]\n`);
    assert.deepEqual(read(addPhase('| Phase | Status |\n|-|-|\n| A | done |', 'a\\| b')), ['c A', 'p a\\| b']);
  });

  it('sets the next step where it is read, and overwrites no box or later step', () => {
    const cases = [
      ['## Próximo paso\nviejo\ny más\n\nNota', '## Próximo paso\nNew\n\nNota'],
      ['# A\n**Next step:** old <!-- c -->\n', '# A\n**Next step:** New <!-- c -->\n'],
      ['## Next Steps\n- [ ] a\n', '## Next Steps\n\nNew\n\n- [ ] a\n'],
      ['## Next Steps\n1. a\n2. b\n', '## Next Steps\n\nNew\n\n1. a\n2. b\n'],
      ['## Phase 1: A\n### Next steps\n- a\n', '## Next Step\n\nNew\n\n## Phase 1: A\n### Next steps\n- a\n'],
    ];
    for (const [before, after] of cases) assert.equal(setNextStep(asSaved(before), 'New'), asSaved(after));
    assert.equal(parseOutline(setNextStep('# A\n', '- [x] Phase 9: B')).nextStep, '- [x] Phase 9: B');
  });

  it('moves a phase with what parts it from the next', () => {
    const text = '## Phase 1: A\n- [x] a\n\n---\n\n## Phase 2: B\n\n## Notes';
    assert.equal(movePhase(text, 2, 1), '## Phase 2: B\n\n---\n\n## Phase 1: A\n- [x] a\n\n## Notes');
    assert.equal(moveBox('- [ ] a\n  - [x] b\n- [ ] c', 1, 3), '- [ ] c\n- [ ] a\n  - [x] b');
    assert.throws(() => moveBox('- [ ] a\n  - [x] b', 1, 2), /own depth/);
    assert.throws(() => setPhaseStatus(text, 3, 'complete'), /no phase 3/);
  });

  for (const [name, shape] of Object.entries(SHAPES)) {
    it(`makes every edit of ${name}`, () => {
      const text = asSaved(shape.text);
      const { phases, checkboxes } = parseOutline(text);
      assert.deepEqual(read(addPhase(text, 'One more')).slice(0, -1), shape.phases);
      assert.match(read(addPhase(text, 'One more')).at(-1) ?? '', /^p .*One more$/);
      for (const { position, title, shape: kind } of phases) {
        for (const status of PHASE_STATUSES) {
          const edited = setPhaseStatus(text, position, status);
          assert.deepEqual(read(edited), shape.phases.with(position - 1, `${status[0]} ${title}`));
          assert.ok(edited.startsWith('\uFEFF') && !/[^\r]\n/.test(edited));
        }
        if (kind !== 'row')
          assert.ok(
            parseOutline(addBox(text, position, 'Extra')).phases[position - 1].boxes.some(
              (box) => box.text === 'Extra',
            ),
          );
      }
      assert.deepEqual(read(movePhase(text, 1, 2)), [shape.phases[1], shape.phases[0], ...shape.phases.slice(2)]);
      for (const { position, done } of checkboxes)
        assert.equal(parseOutline(setBox(text, position, !done)).checkboxes[position - 1].done, !done);
    });
  }

  it('either refuses, or changes only its own lines and reads back as asked', () => {
    const damaged = fc.oneof(awkwardText, ...Object.values(SHAPES).map(({ text }) => mutationsOf(text)));
    const linesOf = (text: string) =>
      text
        .replace(/^\uFEFF/, '')
        .split(/\r\n|\r|\n/)
        .filter((line) => line !== '');
    const lostFrom = (before: string, after: string) => {
      const left = linesOf(after);
      return linesOf(before).filter((line) => !left.includes(line) || !left.splice(left.indexOf(line), 1));
    };
    const attempt = (edit: () => string, check: (edited: string) => void) => {
      try {
        check(edit());
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    };
    const property = fc.property(
      damaged,
      fc.nat(3),
      fc.nat(3),
      fc.constantFrom(...PHASE_STATUSES),
      awkwardText,
      (text, a, b, status, words) => {
        const { phases, checkboxes } = parseOutline(text);
        const keepsAll = (edited: string) => assert.deepEqual(lostFrom(text, edited), []);
        attempt(
          () => setPhaseStatus(text, a + 1, status),
          (edited) => {
            assert.deepEqual(
              parseOutline(edited).phases.map((phase) => phase.status),
              phases.map((phase) => phase.status).with(a, status),
            );
            assert.ok(lostFrom(text, edited).length <= 3);
          },
        );
        attempt(
          () => setBox(text, a + 1, b % 2 === 0),
          (edited) => {
            assert.deepEqual(
              parseOutline(edited).checkboxes.map(({ done }) => done),
              checkboxes.map(({ done }) => done).with(a, b % 2 === 0),
            );
            assert.ok(lostFrom(text, edited).length <= 1);
          },
        );
        for (const edit of [
          () => addPhase(text, words),
          () => addBox(text, a || undefined, words),
          () => movePhase(text, a + 1, b + 1),
          () => moveBox(text, a + 1, b + 1),
        ])
          attempt(edit, keepsAll);
      },
    );
    fc.assert(property, PROPERTY_RUNS);
  });
});
