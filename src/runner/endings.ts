import { Refusal } from '../model/problem';

/** Thrown to end the work on a task. A paused task stays in progress; a blocked one needs the user. */
export class Ending extends Refusal {
  constructor(
    readonly outcome: 'paused' | 'blocked',
    reason: string,
  ) {
    super(reason);
  }
}

/** The task's files were taken from under the run. What stands in their place is not the run's to change. */
export class Displaced extends Ending {
  constructor(reason: string) {
    super('paused', reason);
  }
}
