import { t } from '@vscode/l10n';

export type Velocity = 'progressing' | 'slow' | 'stalling' | 'stalled' | 'paused';

/** What one try at a step did, as seen on disk and in its check. */
export interface Effort {
  passed: boolean;
  /** The files whose content changed, in order. */
  files: string[];
  checkOutput: string;
}

/** Durations and clock times differ from run to run with nothing gained. */
function essenceOf(output: string): string {
  return output.replace(/\d+(\.\d+)?\s?(ms|s|sec|seconds)\b|\d+:\d\d(:\d\d)?(\.\d+)?|\d+\.\d{3,}/g, '');
}

function isRepeat(effort: Effort, previous: Effort): boolean {
  const earlier = new Set(previous.files);
  const isSameWork = effort.files.every((file) => earlier.has(file));
  return isSameWork && essenceOf(effort.checkOutput) === essenceOf(previous.checkOutput);
}

/** Rates the latest try at a step by how many tries in a row did the same to the same files, with the same result. */
export function rateVelocity(efforts: readonly Effort[]): Velocity {
  const last = efforts.at(-1);
  if (!last || last.passed) return 'progressing';
  const alike =
    efforts.length - efforts.findLastIndex((effort, at) => at === 0 || !isRepeat(effort, efforts[at - 1] ?? effort));
  if (alike >= 3) return 'stalled';
  if (alike === 2) return 'stalling';
  return efforts.length >= 3 || last.files.length === 0 ? 'slow' : 'progressing';
}

/** For a value from `STATE.json`, which may be anything. */
export function velocityLabel(velocity: string): string {
  const labels: Record<Velocity, string> = {
    progressing: t('progressing'),
    slow: t('slow'),
    stalling: t('stalling'),
    stalled: t('stalled'),
    paused: t('paused'),
  };
  return new Map(Object.entries(labels)).get(velocity) ?? velocity;
}
