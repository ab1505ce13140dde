/** Long work that pauses often, so that the editor can share its thread. */
export type Pausing<Result = void> = Generator<void, Result, void>;

export type MaybePausing<Result extends object> = Result | Pausing<Result>;

export function* asPausing<Result extends object>(work: MaybePausing<Result>): Pausing<Result> {
  return 'next' in work ? yield* work : work;
}

export function atOnce<Result>(work: Pausing<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export function* mapInSteps<Item, Result>(items: Iterable<Item>, map: (item: Item) => Result): Pausing<Result[]> {
  const results: Result[] = [];
  for (const item of items) {
    yield;
    results.push(map(item));
  }
  return results;
}
