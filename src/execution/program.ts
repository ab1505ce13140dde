import { t } from '@vscode/l10n';
import type { Child } from './child';
import { OutputTail } from './output-tail';
import { Watchdog, type TimeLimits } from './watchdog';

const KEPT_OUTPUT = 6_000;
const KEPT_REPLY = 100_000;

export interface ProgramRun {
  start(): Child;
  input: string;
  limits: TimeLimits;
  stop: AbortSignal;
  onOutput?(text: string): void;
}

export interface ProgramResult {
  /** Why it did not succeed; undefined after exit code 0. */
  failure: string | undefined;
  stdout: string;
  /** The end of both streams together. */
  output: string;
}

/** Runs a check, a `run:` step or a command agent to its end. */
export async function runProgram(run: ProgramRun): Promise<ProgramResult> {
  const watchdog = new Watchdog(run.limits, run.stop);
  const stdout = new OutputTail(KEPT_REPLY);
  const output = new OutputTail(KEPT_OUTPUT);
  try {
    const child = run.start();
    watchdog.signal.addEventListener('abort', () => child.kill());
    for (const stream of [child.process.stdout, child.process.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        watchdog.heard();
        output.add(text);
        if (stream === child.process.stdout) stdout.add(text);
        run.onOutput?.(text);
      });
    }
    child.process.stdin.end(run.input);
    const code = await child.ended;
    return { failure: expiryOf(watchdog, run.limits) ?? describeExit(code), stdout: stdout.text, output: output.text };
  } finally {
    watchdog.dispose();
  }
}

function describeExit(code: number | null): string | undefined {
  if (code === 0) return undefined;
  return code === null ? t('ended by a signal') : t('exit code {0}', code);
}

export function expiryOf(watchdog: Watchdog, limits: TimeLimits): string | undefined {
  if (watchdog.expired === 'time') return t('stopped at the cap of {0} minutes', limits.minutes);
  if (watchdog.expired === 'idle') return t('stopped after {0} minutes without output', limits.idleMinutes ?? 0);
  return undefined;
}
