import fc from 'fast-check';
import assert from 'node:assert/strict';
import { commentsSchema, placeComments } from '../../src/formats/comments-file';
import { configSchema, panelsSchema, settingsSchema } from '../../src/formats/config-files';
import { delegateSchema, promotionOf } from '../../src/formats/delegate-files';
import { readChecklist } from '../../src/formats/importing/checklist';
import { valueAt } from '../../src/formats/json-entries';
import { parseJson } from '../../src/formats/json-file';
import { findMirror } from '../../src/formats/layouts/ctp-mirrors';
import { taskStateSchema } from '../../src/formats/layouts/ctp-state';
import { isPass, latestResult } from '../../src/formats/layouts/ctp-verification';
import { markedStatus } from '../../src/formats/layouts/pwf-files';
import { criticalItems, entriesIn, rowsOf, VERIFICATION_LOG } from '../../src/formats/memory-files';
import { errorsLoggedIn } from '../../src/formats/outline/summary';
import { titleOfDraft } from '../../src/formats/plan-draft';
import { parsePlan, signedText } from '../../src/formats/plan-file';
import { isEclipseProject, parseProject } from '../../src/formats/project-file';
import { readAdvice } from '../../src/formats/proposals';
import { complaintIn, errorInLog, errorInThought, resetTimeIn } from '../../src/formats/provider-messages';
import { readAsk, readDraft, readQuestions, readVerdict } from '../../src/formats/replies';
import { parseRetrospective } from '../../src/formats/retrospective-file';
import { stateSchema } from '../../src/formats/state-file';
import { parseTask } from '../../src/formats/task-file';
import { clashingLine, removeBlock } from '../../src/formats/toml-block';
import { awkwardText, mutationsOf, PROPERTY_RUNS } from '../support/arbitraries';
import { planOf } from '../support/world';

const SCHEMAS = [
  commentsSchema,
  configSchema,
  panelsSchema,
  settingsSchema,
  delegateSchema,
  stateSchema,
  taskStateSchema,
];

/** A sound sample of each format, and all that reads it. */
const FORMATS: Record<string, [sample: string, read: (text: string) => unknown[]]> = {
  'a task or project': [
    'id: A-1\nname: "a"\nstatus: ready\ncreated: 2027-01-01\ndepends_on:\n  - B-1\nnotes: >\n  one\n',
    (text) => [parseTask(text), parseProject(text), isEclipseProject(text)],
  ],
  'a plan': [
    planOf(['Do (write-exception: a/**) -> verify: `x`', 'run: `y`'], { more: '## Iteration Budget\n7\n' }),
    (text) => [
      parsePlan(text).faults.length > 0 || signedText(text),
      titleOfDraft(text),
      placeComments(text, [{ id: 1, line: 9, quote: 'Do', text: '', at: '' }]),
    ],
  ],
  JSON: [
    '{"version": 1, "role": "Executor", "caps": {"run_usd": 1}, "comments": [], "task_states": {"A": {}}} // x',
    (text) => [
      SCHEMAS.map((schema) => parseJson<unknown>(text, schema)).some(({ fault }) => fault) || valueAt(text, []),
    ],
  ],
  'a memory file': [
    '## Verification Log\n| a | b |\n|-|-|\n| c | d |\n## Summary\n> **Critical for Orchestrator:** x\n## Lessons\n- y\n',
    (text) => [
      entriesIn(text),
      rowsOf(text, VERIFICATION_LOG),
      criticalItems(text),
      promotionOf(text),
      parseRetrospective(text),
    ],
  ],
  "another tool's plan": [
    '# Plan\n## Hot Context\n- Goal: a\n## Phases\n### plan\n- **Status:** done\n## Errors\n| a | b |\n|-|-|\n| c | d |\n## Validation Commands\n- [ ] `a`',
    (text) => [
      readChecklist('a.md', text),
      errorsLoggedIn(text),
      markedStatus(text),
      isPass(text),
      latestResult(text, 'a'),
      findMirror(text, { heading: 'Hot Context', label: 'Goal' }),
    ],
  ],
  "Codex's config": ['a = 1\n[mcp_servers.x]\nb = "c"\n', (text) => [clashingLine(text), removeBlock(text)]],
  "an agent's reply": [
    '<plan>\nx\n</plan>\n{"proposals": [{"kind": "goal", "text": "x"}], "verdict": "pass", "evidence": "y"}',
    (text) => [readVerdict(text), readAsk(text), readQuestions(text), readDraft(text), readAdvice(text)],
  ],
  "a provider's message": [
    'Usage limit: resets Jan 5, 9:30am (Europe/Paris), or retry in 1.5s',
    (text) => {
      const time = resetTimeIn(text, new Date(0));
      assert.ok(time === undefined || Number.isFinite(time));
      return [complaintIn(text), errorInLog(text), errorInThought(text)];
    },
  ],
};

/** Of this much text, what takes time by the square of its length takes longer than a test may. */
const HUGE = 1_000_000;
const REPEATED = ['\n', ' ', '[', '{"a":', '> ', '- ', '`a`<!---->', '`', '|', '1'];

describe('the reading of', () => {
  for (const [name, [sample, read]] of Object.entries(FORMATS)) {
    it(`${name} never throws`, () => {
      const texts = fc.oneof(awkwardText, mutationsOf(sample), mutationsOf(sample).chain(mutationsOf));
      fc.assert(
        fc.property(texts, (text) => void read(text)),
        PROPERTY_RUNS,
      );
    });

    it(`${name} ends, given one huge line or deep nesting`, () => {
      for (const piece of REPEATED) read(`${sample}${piece.repeat(HUGE / piece.length / (piece === '\n' ? 5 : 1))}x`);
    });
  }
});

describe('a plan past a limit', () => {
  for (const [name, steps, report] of [
    ['a long line', `1. ${'x'.repeat(20_000)}`, /^2: This line is longer than 20000/],
    [
      'a long paragraph',
      `1. x\n${'write-exception: a '.repeat(500).replace(/^/, 'and ').concat('\n').repeat(3)}`,
      /^2: .*paragraph/,
    ],
    ['many lines', '\n'.repeat(50_000), /^50001: .*more than 50000 lines/],
    ['many steps', '- [ ] x\n'.repeat(10_000), /^2002: .*more than 2000 list entries/],
  ] as const) {
    it(`is refused for ${name}`, () => {
      const { plan, faults } = parsePlan(`## Steps\n${steps}`);
      assert.deepEqual([plan.steps, faults.map(({ severity }) => severity)], [[], ['error']]);
      assert.match(`${faults[0].line}: ${faults[0].message}`, report);
    });
  }

  it('is not one whose lists are merely deep', () => {
    const nested = Array.from({ length: 1_000 }, (_, depth) => `${' '.repeat(depth + 1)}- more`);
    assert.equal(
      parsePlan(['## Steps', '1. [ ] Do', ...nested].join('\n')).plan.steps[0].detail.split('\n').length,
      1_000,
    );
  });
});

it('reads a retrospective the same with trailing spaces, other bullets and wrapped lines', () => {
  assert.deepEqual(parseRetrospective('\uFEFF## lessons \r\n* One  \r\n  more \r\n2) Two \r\n').lessons, [
    'One more',
    'Two',
  ]);
});
