/** Returns the value of `key`, after storing the result of `create` if the map has none. */
export function getOrCreate<Key, Value>(
  map: { has(key: Key): boolean; get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  create: () => Value,
): Value {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as Value;
}
