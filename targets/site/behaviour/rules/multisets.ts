import type { Originals } from './observation.ts';

export function tally(keys: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

type Key<Value> = (value: Value) => string;

/** The multiset difference: each of `others` cancels one equal value. */
export function without<Value>(values: Value[], others: Value[], key: Key<Value> = String): Value[] {
  const left = tally(others.map(key));
  return values.filter((value) => {
    const count = left.get(key(value)) ?? 0;
    left.set(key(value), count - 1);
    return count <= 0;
  });
}

/** What every visit of the original had. */
export function always<Seen, Value>(originals: Originals<Seen>, pick: (seen: Seen) => Value[], key?: Key<Value>) {
  return originals.map(pick).reduce((kept, seen) => without(kept, without(kept, seen, key), key));
}

/** What the original always had and the candidate has nowhere. */
export function gone<Seen>(originals: Originals<Seen>, candidate: Seen, pick: (seen: Seen) => string[]): string[] {
  const kept = new Set(pick(candidate));
  return always(originals, pick).filter((value) => !kept.has(value));
}

/** What the candidate has and the original never had. */
export function fresh<Seen>(originals: Originals<Seen>, candidate: Seen, pick: (seen: Seen) => string[]): string[] {
  const known = new Set(originals.flatMap(pick));
  return pick(candidate).filter((value) => !known.has(value));
}
