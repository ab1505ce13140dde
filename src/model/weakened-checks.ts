/** Signs that a task made its own checks easier to pass. They flag a pass for review, and prove nothing. */
import { t } from '@vscode/l10n';

export interface ChangedText {
  /** From the project folder, with forward slashes. */
  path: string;
  before: string | null;
  after: string | null;
}

const TEST_FILE = /(^|\/)(tests?|specs?|__tests__)\/|[._-](test|spec)\.\w+$|(^|\/)test_[^/]+$/i;
const TEST_CASE = /\b(it|test)(\.\w+)?\s*\(|\bdef test_|#\[(\w+::)?test\]|\bfunc Test|@Test\b/g;
const ASSERTION = /\bassert\w*|\bexpect\s*\(|\bt\.(Error|Fatal)/g;
const SKIP =
  /\.(skip|only|todo)\b|\bx(it|describe)\s*\(|\bskip\s*:\s*true|mark\.(skip|xfail)|#\[ignore|\bt\.Skip|@(Disabled|Ignore)/g;
const TEST_CONFIG = /(^|\/)(\.mocharc\.\w+|(jest|vitest|playwright)\.config\.\w+|pytest\.ini|tox\.ini|conftest\.py)$/;
/** What may stand before a file that a command runs, as opposed to one that it only reads. */
const RUNS_FILE =
  /(?<=^|[;&|(]\s*|\b(?:node|tsx|deno|bun|python3?|sh|bash|ruby|perl|pytest|mocha|jest|vitest|source)\s+(?:(?!--check|-c\b|-n\b)-\S+\s+)*)["']?(?:\.\/)?([^\s;&|()"']+)/g;

function countIn(text: string | null, pattern: RegExp): number {
  return text?.match(pattern)?.length ?? 0;
}

function scriptsOf(manifest: string | null): string {
  return [...(manifest ?? '').matchAll(/"((?:pre|post)?(?:test|lint|type-?check)[^"]*)"\s*:\s*("(?:[^"\\]|\\.)*")/g)]
    .map(([script]) => script)
    .join();
}

/** Whether `weakenedChecks` looks at a file's text, and not only at its path. */
export function mayHoldChecks(path: string): boolean {
  return TEST_FILE.test(path) || /\.rs$|(^|\/)package\.json$/.test(path);
}

export function weakenedChecks(changes: ChangedText[], checkCommands: string[]): string[] {
  const executed = new Set(
    checkCommands.flatMap((command) => [...command.matchAll(RUNS_FILE)].map((match) => match[1])),
  );
  const usesMake = checkCommands.some((command) => /\bmake\b/.test(command));
  return changes.flatMap(({ path, before, after }) => {
    const fewer = (pattern: RegExp): boolean => countIn(after, pattern) < countIn(before, pattern);
    const holdsTests = TEST_FILE.test(path) || /#\[test\]/.test(before ?? '');
    const changesCommand =
      before !== null &&
      (TEST_CONFIG.test(path) ||
        (usesMake && path === 'Makefile') ||
        (/(^|\/)package\.json$/.test(path) && scriptsOf(before) !== scriptsOf(after)));
    return [
      executed.has(path) && t('A check runs {0}, which the task wrote or changed.', path),
      changesCommand && t('The task changed how tests are run, in {0}.', path),
      holdsTests &&
        (after === null || fewer(TEST_CASE) || fewer(ASSERTION)) &&
        t('The task removed tests or assertions from {0}.', path),
      holdsTests && countIn(after, SKIP) > countIn(before, SKIP) && t('The task made tests be skipped in {0}.', path),
    ].filter((flag) => flag !== false);
  });
}
