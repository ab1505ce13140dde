/** In their own order, except that each comes after those it needs. Where that is a cycle, the last need gives way. */
export function neededFirst<Item>(items: Item[], needsOf: (item: Item) => Item[]): Item[] {
  const [seen, ordered] = [new Set<Item>(), [] as Item[]];
  // A chain may be deeper than the call stack.
  const stack = items.toReversed().map((item) => ({ item, isReady: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { item, isReady } = top;
    if (isReady) ordered.push(item);
    else if (!seen.has(item)) {
      seen.add(item);
      stack.push({ item, isReady: true });
      for (const need of needsOf(item).toReversed()) stack.push({ item: need, isReady: false });
    }
  }
  return ordered;
}
