import { clip, count } from '../text.ts';
import type { TestResults } from './runners.ts';

const MOST_NAMED = 8;

/** A name may hold a size, a line number or a bundle's hash, which an honest change moves. */
const gist = (name: string) =>
  name.replace(/[-.][\w-]{8}(?=\.(?:js|css)\b)/g, '').replace(/\w+/g, (word) => (/\d/.test(word) ? '#' : word));

/** Splits `names` by whether `others` has one to match each. */
function match(names: string[], others: string[]) {
  // Equal names are paired first, so that of `case 1` and `case 2` the right one is reported.
  let missing = names;
  let spare = others;
  const found: string[] = [];
  for (const keyOf of [String, gist]) {
    const left = Map.groupBy(spare, (name) => keyOf(name));
    const unpaired: string[] = [];
    for (const name of missing) (left.get(keyOf(name))?.pop() === undefined ? unpaired : found).push(name);
    missing = unpaired;
    spare = [...left.values()].flat();
  }
  return { found, missing };
}

/** What passed in both runs. A test whose name differs from run to run is then only counted. */
export const passedInBoth = (one: TestResults, other: TestResults): TestResults => ({
  ...one,
  passed: match(one.passed, other.passed).found,
  total: Math.min(one.total, other.total),
});

/** Says which tests passed at the start and did not now, if any. */
export function describeLoss(start: TestResults, now: TestResults): string | undefined {
  const missing = [...Map.groupBy(match(start.passed, now.passed).missing, String)];
  if (missing.length === 0)
    return now.total < start.total
      ? `${count(start.total, 'test')} passed at the start, and only ${now.total} now.`
      : undefined;
  const named = missing
    .slice(0, MOST_NAMED)
    .map(([name, { length }]) => `${JSON.stringify(clip(name, 200))}${length > 1 ? ` (${length} tests)` : ''}`);
  const more = missing.length > MOST_NAMED ? `, and ${missing.length - MOST_NAMED} more` : '';
  return `These passed at the start, and no longer run or pass: ${named.join(', ')}${more}.`;
}
