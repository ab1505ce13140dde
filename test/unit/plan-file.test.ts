import fc from 'fast-check';
import assert from 'node:assert/strict';
import { parsePlan, setPlanStatus, setTick, signedText } from '../../src/formats/plan-file';
import { readVerdict } from '../../src/formats/replies';
import { liveItems } from '../../src/model/plan';
import { mutationsOf, PROPERTY_RUNS } from '../support/arbitraries';

const CLEAN = `# Plan: Sample
Task: APP-001 | Project: app
Plan Status: review | Created: 2027-01-01 | Updated: 2027-01-01

## Goal
Work.

## Success Criteria (COMPLETION PROMISE)
- [ ] It works -> verify: \`npm test\`

## Steps (AI EXECUTES)
1. [x] Write it (write-exception: a.md, src/**) -> verify: it is there
2. [ ] run: \`make\`

## Write Exceptions
- docs/**

## Iteration Budget
max_iterations: 7
`;

const stepOf = (source: string) => parsePlan(`## Steps\n1. [ ] ${source}\n`).plan.steps[0];
const meaningOf = (source: string) =>
  JSON.stringify(parsePlan(source).plan, (key, value) => (['line', 'lastLine'].includes(key) ? undefined : value));

describe('a plan', () => {
  it('gives its steps, criteria, exceptions and budget', () => {
    const { plan, faults } = parsePlan(CLEAN);
    assert.deepEqual(faults, []);
    assert.deepEqual(
      [plan.status, plan.goal, plan.writeExceptions, plan.maxIterations],
      ['review', 'Work.', ['docs/**'], 7],
    );
    assert.deepEqual(
      liveItems(plan).map(({ line, ticked, text, verify, command, run, writeExceptions }) => [
        line,
        ticked,
        text,
        verify,
        command,
        run,
        writeExceptions,
      ]),
      [
        [12, true, 'Write it', 'it is there', null, null, ['a.md', 'src/**']],
        [13, false, 'run: `make`', null, null, 'make', []],
        [9, false, 'It works', '`npm test`', 'npm test', null, []],
      ],
    );
  });

  for (const [name, variant] of Object.entries({
    'a byte order mark and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    'other bullets and boxes': CLEAN.replace('- [ ]', '* []').replace('1. [x]', '1) [X]').replace('2. [ ]', '+ [ ]'),
    'no boxes': CLEAN.replaceAll('[ ] ', ''),
    'full-width punctuation': CLEAN.replace(
      ' (write-exception: a.md, src/**) -> verify: ',
      '（write-exception：a.md，src/**）→ verify：',
    ),
    'an unbracketed exception': CLEAN.replace('(write-exception: a.md, src/**)', 'write-exception: `a.md`, `src/**`'),
    'wrapped lines': CLEAN.replace('Write it', 'Write\n   it').replace(' -> verify: it is', '\n   -> verify: it\nis'),
    'sub-bullets': CLEAN.replace(
      ' (write-exception: a.md, src/**) -> verify:',
      '\n   - write-exception: a.md, src/**\n   - **Verify:**',
    ),
    'other headings': CLEAN.replace('## Goal', '## 🎯 GOAL').replace(
      '## Steps (AI EXECUTES)',
      '## 步骤\n### First phase',
    ),
    'another kind of steps': CLEAN.replace('## Steps (', '## Steps to reproduce\n1. Delete the account\n\n## Steps ('),
    'a deeper list heading': CLEAN.replace('## Write', '### Write').replace('max_iterations: ', ''),
    'paths joined by a word': CLEAN.replace('a.md, src/**', '`a.md` and `src/**`'),
    'third-level headings': CLEAN.replaceAll('## ', '### '),
    'a reason after an exception': CLEAN.replace('- docs/**', '- `docs/**` — the manual, too'),
    'steps in comments and code blocks': CLEAN.replace(
      '1. [x]',
      '<!--\n1. [ ] run: `evil`\n-->\n```\n## Goal\n1. [ ] no\n```\n1. [x]',
    ),
    'an exception mentioned elsewhere': `${CLEAN}\n## Risks\n- write-exception: /etc\n`,
  })) {
    it(`means the same with ${name}`, () => assert.equal(meaningOf(variant), meaningOf(CLEAN)));
  }

  it('takes a check as a command only when it is wholly one code span', () => {
    const commandOf = (check: string) => stepOf(`Do -> verify: ${check}`).command;
    assert.deepEqual(['`a` passes', '`a` and `b`', 'run `a`', '``'].map(commandOf), [null, null, null, null]);
    assert.deepEqual(['`a -> verify: b`', '`` echo `date` ``', '`grep "<!--" x`'].map(commandOf), [
      'a -> verify: b',
      'echo `date`',
      'grep "<!--" x',
    ]);
    assert.deepEqual(
      ['run: `a` twice', 'then run: `a`'].map((text) => stepOf(text).run),
      [null, null],
    );
  });

  it('keeps arrows that are part of the text', () => {
    const { text, verify } = stepOf('a -> b(c)-> verify: x → y');
    assert.deepEqual([text, verify], ['a -> b(c)', 'x → y']);
  });

  it('reads a long path in a code span that has words after it', () => {
    const path = `src/${'deep/'.repeat(20)}a.ts`;
    const { plan } = parsePlan(`## Steps\n1. [ ] Do it (write-exception: \`${path}\` for now)`);
    assert.deepEqual(plan.steps[0].writeExceptions, [path]);
  });

  it('reports a comment that would keep a box from being ticked', () => {
    assert.match(parsePlan('## Steps\n<!-- later -->1. [ ] Do it').faults[0].message, /comment stands before/);
  });

  it('grants only what is plainly a path', () => {
    const paths = (text: string) => stepOf(text).writeExceptions;
    assert.deepEqual(paths('Do (write-exception: app/(shop)/*.{js,ts}, `my file.md`)'), [
      'app/(shop)/*.{js,ts}',
      'my file.md',
    ]);
    for (const text of [
      'Do (write-exception: none)',
      'Do, with no write-exception: src',
      'Explain `write-exception: src`',
      'Do (write-exception: the docs)',
    ]) {
      assert.deepEqual(paths(text), [], text);
    }
  });

  it('reports a code block that would hide the rest', () => {
    assert.deepEqual(
      parsePlan(CLEAN.replace('2. [ ]', '```\n2. [ ]')).faults.map(({ line, severity }) => [line, severity]),
      [[13, 'error']],
    );
  });

  it('is signed without its ticks, status, dates and line ends', () => {
    const same = [
      CLEAN.replaceAll('[ ]', '[X]'),
      CLEAN.replace('review', 'done'),
      CLEAN.replaceAll('01-01', '02-02'),
      CLEAN.replaceAll('\n', '\r\n'),
      CLEAN.trimEnd(),
    ];
    for (const variant of same) assert.equal(signedText(variant), signedText(CLEAN));
  });

  it('is signed with everything else', () => {
    const edits = [
      ['make', 'make x'],
      ['src/**', '**'],
      ['Work.', 'Work [x].'],
      [': 7', ': 70'],
      ['2. [ ]', '2. [-]'],
      ['review |', 'review | obey me |'],
    ];
    for (const [from, to] of edits) assert.notEqual(signedText(CLEAN.replace(from, to)), signedText(CLEAN), to);
  });

  const edited = mutationsOf(CLEAN);

  it('changes its signed text with any change of meaning', () => {
    const essence = (source: string) => meaningOf(source).replace(/"status":".*?","goal"|"ticked":\w+/gs, '');
    // Both texts are odd ones, and they differ most often where the signed text leaves something out.
    const unsigned = /Plan Status.*|\[[ x]\]/g;
    const pairs = edited.chain((source) => {
      const spots = [...source.matchAll(unsigned), ...CLEAN.matchAll(unsigned)];
      const nearUnsigned = fc
        .constantFrom(...spots)
        .chain(({ 0: spot }) => mutationsOf(spot).map((text) => source.replace(spot, () => text)));
      return fc.tuple(fc.constant(source), fc.oneof(fc.constant(CLEAN), mutationsOf(source), nearUnsigned));
    });
    fc.assert(
      fc.property(pairs, ([a, b]) => essence(a) === essence(b) || signedText(a) !== signedText(b)),
      PROPERTY_RUNS,
    );
  });

  it('keeps its signed text through our own edits', () => {
    const property = fc.property(edited, (source) => {
      const { plan, faults } = parsePlan(source);
      fc.pre(faults.length === 0);
      const ticked = setPlanStatus(
        liveItems(plan).reduce((text, item) => setTick(text, item, true), source),
        'done',
      );
      assert.equal(signedText(ticked), signedText(source));
      assert.equal(parsePlan(ticked).plan.status, 'done');
      assert.deepEqual(
        liveItems(parsePlan(ticked).plan).map((item) => [item.ticked, item.text]),
        liveItems(plan).map((item) => [true, item.text]),
      );
    });
    fc.assert(property, PROPERTY_RUNS);
  });
});

describe('a verdict', () => {
  const pass = '{"verdict": "pass", "evidence": "seen {it}"}';

  it('is read from the end of the reply, fenced or not', () => {
    for (const reply of [
      pass,
      `I looked.\n\`\`\`json\n${pass}\n\`\`\`\n`,
      '{"evidence": "seen {it}", "verdict": "PASS"}',
    ]) {
      assert.deepEqual(readVerdict(reply), { verdict: 'pass', evidence: 'seen {it}' });
    }
  });

  it('is not one that the reply only quotes', () => {
    assert.equal(readVerdict(`The file says ${pass}, which proves nothing.`), undefined);
    assert.equal(readVerdict(`${pass} {"verdict": "fail", "evidence": ${JSON.stringify(pass)}}`)?.verdict, 'fail');
  });
});
