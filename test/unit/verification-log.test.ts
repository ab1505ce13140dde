import assert from 'node:assert/strict';
import { isPass, latestResult } from '../../src/formats/layouts/ctp-verification';

describe('a verification log', () => {
  it('has a pass only where the result plainly says so', () => {
    const passes = [
      'pass',
      '**PASSED**',
      'ok',
      '0',
      'exit 0',
      'Exit code: 0',
      '✅',
      '通过',
      '12 passed, 0 failed',
      '0 failed',
      'no errors',
      'passed: 3, failed: 0',
      '5/5 passed',
      '100% passed',
      'pass, 85% coverage',
      '10 passed, 2 skipped',
      'pass, no warnings',
      '全部通过，0 个失败',
    ];
    const others = [
      '',
      '-',
      'not ok',
      "didn't pass",
      'FAIL',
      '10 failed',
      '3 passed, 1 failed',
      '0 passed',
      'exit 10',
      'done, exit code 1',
      '3/5 passed',
      '0/0 passed',
      '0 passed, 0 failed',
      'skipped',
      '2 skipped',
      'not run',
      'should pass',
      'broken',
      'bypassed',
      '未通过',
      '不通过',
      '❌ ok',
      'no tests ran',
      'ok?',
      'done, crashed',
      'ok except lint',
      'will pass',
      'to be done',
      'assumed pass',
      '~~pass~~',
      '80% passed',
      '通过率 80%',
      'pass if fixed',
      '10',
    ];
    assert.deepEqual([...passes, ...others].filter(isPass), passes);
  });

  it('goes by the latest row of a command, and by none in a comment', () => {
    const logOf = (...rows: string[]) =>
      ['## Verification Log', '| Timestamp | Command | Result | Notes |', '|-|-|-|-|', ...rows].join('\n');
    const row = (time: string, result: string) => `| ${time} | \`npm  test\` | ${result} | |`;
    const [early, late] = ['2027-01-01T10:00:00Z', '2027-01-01T11:00:00Z'];
    assert.equal(latestResult(logOf(row(late, 'fail'), row(early, 'pass')), 'npm test'), 'fail');
    assert.equal(latestResult(logOf(row(late, 'pass'), row('2027-01-01', 'fail')), 'npm test'), 'fail');
    assert.equal(latestResult(logOf('<!--', row(late, 'pass'), '-->'), 'npm test'), undefined);
    assert.equal(latestResult(logOf(row(late, 'pass')), 'npm test -- auth'), undefined);
    assert.equal(latestResult(logOf(row(late, 'pass')), 'npm TEST'), undefined);
  });
});
