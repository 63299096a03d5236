import type { Box, Difference, Originals } from './observation.ts';

const NAMED = 4;
const LONGEST_QUOTE = 80;

/** Cut between words, because the first half of a secret would escape masking. */
export const quote = (text: string) =>
  JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE).replace(/[^\s'"(),;]*$/, '')}…` : text);

export const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

export function tally(keys: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** The multiset difference: each of `others` cancels one equal value. */
export function without<Value>(values: Value[], others: Value[], key: (value: Value) => string = String): Value[] {
  const left = tally(others.map(key));
  return values.filter((value) => {
    const count = left.get(key(value)) ?? 0;
    left.set(key(value), count - 1);
    return count <= 0;
  });
}

/** What every visit of the original had. */
export const always = <Seen, Value>(
  [first, ...rest]: Originals<Seen>,
  pick: (seen: Seen) => Value[],
  key?: (value: Value) => string,
): Value[] => rest.reduce((kept, seen) => without(kept, without(kept, pick(seen), key), key), pick(first));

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

export function listed(names: string[]): string {
  const distinct = [...new Set(names)];
  const more = distinct.length - NAMED;
  return distinct.slice(0, NAMED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** One difference that names its subjects, or none if there are none. */
export const report = (
  severity: Difference['severity'],
  kind: string,
  lead: string,
  subjects: string[],
  boxes?: Box[],
): Difference[] => (subjects.length > 0 ? [{ severity, kind, message: `${lead}: ${listed(subjects)}`, boxes }] : []);

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

export const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

export const distance = (a: Box, b: Box) =>
  Math.abs(a.x - b.x) + Math.abs(a.y - b.y) + Math.abs(a.width - b.width) + Math.abs(a.height - b.height);
