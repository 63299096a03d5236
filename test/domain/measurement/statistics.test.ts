import { expect, test } from 'vitest';
import { chanceOfSteadyGap, exceeds, noiseOf, shift, shiftInterval } from '../../../domain/measurement/statistics.ts';
import { normal, seeded } from '../../support/simulation.ts';

/** Every way to deal the ranks 0 … m+n−1 to two sides. */
function* deals(m, n, before = [], after = []) {
  const rank = before.length + after.length;
  if (rank === m + n) yield { before, after };
  if (before.length < m) yield* deals(m, n, [...before, rank], after);
  if (after.length < n) yield* deals(m, n, before, [...after, rank]);
}

// The counts are those of the published tables of Mann and Whitney's U.
test.each([
  { m: 4, n: 4, risk: 0.0143, wrong: 1, of: 70 },
  { m: 5, n: 5, risk: 0.004, wrong: 1, of: 252 },
  { m: 5, n: 5, risk: 0.025, wrong: 4, of: 252 },
  { m: 7, n: 7, risk: 0.0012, wrong: 4, of: 3432 },
  { m: 3, n: 6, risk: 0.05, wrong: 4, of: 84 },
])('with $m and $n samples of one distribution, a bound at $risk is wrong in $wrong orderings of $of', (row) => {
  const bounds = [...deals(row.m, row.n)].map(({ before, after }) => shiftInterval(before, after, row.risk));
  expect(bounds).toHaveLength(row.of);
  expect(bounds.filter(([low]) => low > 0)).toHaveLength(row.wrong);
  expect(bounds.filter(([, high]) => high < 0)).toHaveLength(row.wrong);
});

test('the interval keeps its coverage at the largest cap', () => {
  const random = seeded(1);
  const draw = (mean) => Array.from({ length: 40 }, () => mean + normal(random));
  const bounds = Array.from({ length: 1000 }, () => shiftInterval(draw(0), draw(3), 0.025));
  expect(bounds.filter(([low, high]) => low < 3 && high > 3).length / 1000).toBeCloseTo(0.95, 1.4);
});

test('too few samples give no interval, however far apart they are', () => {
  expect(shiftInterval([1, 2, 3], [101, 102, 103], 0.025)).toBeUndefined();
  expect(shiftInterval([], [], 0.025)).toBeUndefined();
});

test('an outlier moves neither the estimate nor the noise, and drift is not noise', () => {
  expect(shift([10, 10, 10, 10, 10], [12, 12, 12, 12, 9000])).toBe(2);
  expect(noiseOf([5, 6, 5, 6, 5, 9000, 5, 6, 5, 6])).toBe(1);
  expect(noiseOf([10, 11, 12, 13, 14, 15, 16, 17])).toBe(1);
});

test('a steady gap is as likely as a fair coin makes it, at worst', () => {
  expect(chanceOfSteadyGap(4, 4)).toBe(1 / 256);
});

test('a rounding error exceeds nothing', () => {
  expect(exceeds(1.1 - 1, 0.1)).toBe(false);
  expect(exceeds(1e-15, 0)).toBe(true);
});
