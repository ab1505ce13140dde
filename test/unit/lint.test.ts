import assert from 'node:assert/strict';
import { applyEdit } from '../../src/formats/plan-edits';
import { cannotFail, isVague } from '../../src/model/lint';
import { lintPlan } from '../../src/operations/lint';

const GOOD =
  '# Plan\n\n## Goal\nShip.\n\n## Success Criteria\n- [ ] Green -> verify: `make test`\n\n## Steps\n1. [ ] Build -> verify: `make`\n';

describe('plan lint', () => {
  it('knows a check that cannot fail', () => {
    const hopeless = [
      'true',
      'echo done',
      'make || true',
      'make; exit 0',
      'make && echo ok || echo bad',
      'make 2>&1 | tail -5',
      'ls -la',
      'make; echo "a; b"',
    ];
    const sound = [
      'make',
      'make && echo ok',
      'echo a | grep b',
      'ls dist',
      'make || exit 1',
      'grep "|| true" x',
      'set -o pipefail; make | tail',
      'test "$(a || true)" = b',
    ];
    assert.deepEqual([...hopeless, ...sound].filter(cannotFail), hopeless);
  });

  it('knows a vague criterion, in English and Chinese', () => {
    const vague = ['It works correctly', 'The code is cleaner', '功能正常', '体验更好'];
    const sound = [
      'Works for 100 users',
      'README.md lists the flag',
      '接口正常返回 200',
      '输出包含版本号',
      'Every user sees a greeting',
    ];
    assert.deepEqual([...vague, ...sound].filter(isVague), vague);
  });

  it('finds nothing in a good plan', () => assert.deepEqual(lintPlan(GOOD), []));

  for (const [rule, from, to, fixed] of [
    ['cannot-fail', '`make`', '`make || true`', GOOD],
    ['almost-command', '`make`', '`make` passes.', GOOD],
    ['almost-command', '`make`', '`make` 通过', GOOD],
    ['missing-check', ' -> verify: `make`', '', GOOD.replace('`make`', '')],
    ['missing-goal', '## Goal\nShip.\n\n', '', GOOD.replace('Ship.', '')],
    ['vague', 'Green -> verify: `make test`', '功能正常', GOOD.replace('Green', '功能正常').replace('`make test`', '')],
    ['broad-exception', 'Build', 'Build (write-exception: **)', GOOD],
    [
      'broad-exception',
      '`make`\n',
      '`make`\n## Write Exceptions\n- <root>/**, a\n',
      `${GOOD}## Write Exceptions\n- a\n`,
    ],
    [
      'misplaced-exception',
      'Ship.',
      'Ship（write-exception: a.md）。',
      `${GOOD.replace('Ship.', 'Ship（write-exception: a.md）。')}\n## Write Exceptions\n- a.md\n`,
    ],
  ]) {
    it(`finds and fixes ${rule} in ${JSON.stringify(to)}`, () => {
      const text = GOOD.replace(from, to);
      const findings = lintPlan(text);
      assert.deepEqual(
        findings.map((finding) => finding.rule),
        [rule],
      );
      assert.equal(applyEdit(text, findings[0].fix!.edit), fixed);
    });
  }

  it('drops no criterion, check or step in silence', () => {
    const levels = (from: string, to: string) =>
      lintPlan(GOOD.replace(from, to))
        .filter(({ rule }) => rule === 'format')
        .map(({ level }) => level);
    assert.deepEqual(levels('- [ ] Green', 'Green'), ['error']);
    assert.deepEqual(levels('-> verify: `make`', '(verify: `make`)'), ['warning']);
    assert.deepEqual(levels('Build', 'run: `make`.'), ['warning']);
    assert.deepEqual(levels('`make`\n', '`make`\n\n### Notes\n- a remark\n'), ['warning']);
  });
});
