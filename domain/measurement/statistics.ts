/**
 * Rank statistics: they hold for clustered and heavy-tailed noise as they do for normal noise. The test, the estimate
 * and the interval are those of Wilcoxon, Mann and Whitney, of Hodges and Lehmann, and of Moses.
 */

export type Interval = [low: number, high: number];

const ascending = (values: number[]) => Float64Array.from(values).sort();

/** Interpolates between the two nearest values. NaN if there are none. */
function quantile(values: number[], share: number): number {
  const sorted = ascending(values);
  const position = (sorted.length - 1) * share;
  const [below = Number.NaN, above = below] = sorted.subarray(Math.floor(position));
  return below + (above - below) * (position % 1);
}

export const median = (values: number[]) => quantile(values, 0.5);

export const range = (values: number[]) => Math.max(...values) - Math.min(...values);

/** `value > limit`, but not by a rounding error: 1.1 − 1 does not exceed 0.1. */
export const exceeds = (value: number, limit: number) => value - limit > 1e-9 * Math.abs(limit);

/**
 * The step from one sample to the next that is exceeded one time in four: 1.63 σ for normal noise. Steps ignore slow
 * drift, and a quartile ignores the odd outlier.
 */
export const noiseOf = (values: number[]) =>
  values.length < 2
    ? 0
    : quantile(
        values.slice(1).map((value, index) => Math.abs(value - (values[index] ?? value))),
        0.75,
      );

function differences(before: number[], after: number[]): number[] {
  const all = [];
  for (const later of after) for (const earlier of before) all.push(later - earlier);
  return all;
}

/** The Hodges–Lehmann estimate: the median of all differences between a value after and a value before. */
export const shift = (before: number[], after: number[]) => median(differences(before, after));

/** The share of those differences that exceed an amount: the Mann–Whitney U / mn, with ties counted against. */
export const shareAbove = (before: number[], after: number[], amount: number) =>
  differences(before, after).filter((difference) => exceeds(difference, amount)).length /
  (before.length * after.length);

/**
 * The largest u with P(U ≤ u) ≤ risk for m and n samples of one distribution, or −1. The orderings with U = u are
 * counted by the coefficient of q^u in the Gaussian binomial ∏ (1 − q^(n+i)) / (1 − q^i), i = 1…m.
 */
function criticalU(m: number, n: number, risk: number): number {
  const counts = new Float64Array(Math.ceil((m * n) / 2) + 1).fill(1, 0, 1);
  const at = (u: number) => counts[u] ?? 0;
  let orderings = 1;
  for (let i = 1; i <= m; i++) {
    for (let u = counts.length - 1; u >= n + i; u--) counts[u] = at(u) - at(u - n - i);
    for (let u = i; u < counts.length; u++) counts[u] = at(u) + at(u - i);
    orderings *= (n + i) / i;
  }
  let tail = 0;
  return (
    counts.findIndex((count) => {
      tail += count;
      return exceeds(tail / orderings, risk);
    }) - 1
  );
}

/**
 * Bounds on the true shift, each wrong with at most this probability: the (u+1)th smallest and largest difference.
 * Exact for any distribution; ties only make it safer. Undefined where so few samples cannot bound anything.
 */
export function shiftInterval(before: number[], after: number[], risk: number): Interval | undefined {
  const u = criticalU(before.length, after.length, risk);
  const sorted = ascending(differences(before, after));
  const [low, high] = [sorted[u], sorted.at(-1 - u)];
  return low === undefined || high === undefined ? undefined : [low, high];
}

/**
 * The most often that noise can give m samples of one value and then n of another: p^m (1 − p)^n, which is largest at
 * p = m / (m + n).
 */
export const chanceOfSteadyGap = (m: number, n: number) => (m / (m + n)) ** m * (n / (m + n)) ** n;

/** How often n samples all beat m others of the same distribution: 1 / C(m + n, n). */
export const chanceOfSeparation = (m: number, n: number) =>
  Array.from({ length: n }, (_, i) => (i + 1) / (m + i + 1)).reduce((product, factor) => product * factor, 1);
