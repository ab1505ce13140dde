import { t } from '@vscode/l10n';

/** Something wrong in a file. An error keeps the file from being used or changed; a warning does not. */
export interface Fault {
  /** Counted from 1. */
  line: number;
  message: string;
  severity: 'error' | 'warning';
}

export interface Problem extends Fault {
  file: string;
}

/** What a front end can offer to get past a refusal. */
export type Remedy =
  | 'switch-to-executor'
  | 'switch-to-strategist'
  | 'approve'
  | 'choose-agent'
  | 'consent'
  | 'force'
  | 'set-owner'
  | 'set-up';

/** An expected failure, with a message written for the user. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly remedy?: Remedy,
  ) {
    super(message);
  }
}

export class MissingInput extends Refusal {
  constructor(readonly field: string) {
    super(t('{0} is required.', `--${field.replaceAll('_', '-')}`));
  }
}

export class UnusableFile extends Refusal {
  constructor(readonly problem: Problem) {
    super(describeProblem(problem));
  }
}

export function describeProblem({ file, line, message }: Problem): string {
  return `${file}:${line}: ${message}`;
}

export function errorAt(line: number, message: string): Fault {
  return { line, message, severity: 'error' };
}

export function warningAt(line: number, message: string): Fault {
  return { line, message, severity: 'warning' };
}

export function firstError<T extends Fault>(faults: readonly T[]): T | undefined {
  return faults.find((fault) => fault.severity === 'error');
}

export function messageOf(error: unknown): string {
  const path = plainCauseOf(error) && (error as NodeJS.ErrnoException).path;
  return path ? `${path}: ${causeOf(error)}` : causeOf(error);
}

/** Like `messageOf`, for a sentence that already names the file. */
export function causeOf(error: unknown): string {
  return plainCauseOf(error) ?? (error instanceof Error ? error.message : String(error));
}

function plainCauseOf(error: unknown): string | undefined {
  switch (errorCode(error)) {
    case 'ENOSPC':
    case 'EDQUOT':
      return t('The disk is full.');
    case 'EROFS':
      return t('The disk is read-only.');
    case 'EACCES':
    case 'EPERM':
      return t('Permission is denied.');
    case 'EBUSY':
      return t('Another program is using it.');
    case 'ELOOP':
      return t('Its links form a loop.');
    case 'EXDEV':
      return t('It would have to move to another disk. Move it by hand.');
    case 'ESPIPE':
    case 'ENXIO':
      return t('It is a pipe or a device.');
    default:
      return undefined;
  }
}

export function errorCode(error: unknown): unknown {
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}
