import { amountOf, keyOf, type Metric } from './metrics.ts';
import type { Sample, SideName } from './samples.ts';
import { median, noiseOf, range, shift } from './statistics.ts';

/** All that a verdict depends on, besides the samples that it asks for. */
export interface Trial {
  metrics: Metric[];
  /** The most pairs that one source is given. */
  maxPairs: number;
  /** Earlier samples of the incumbent on this machine. */
  stored: Sample[];
  /** How far the incumbent is behind the best value confirmed so far, by `keyOf` a metric. */
  behind: Record<string, number>;
}

/** What a log of samples says about one metric. Values are signed so that more is better. */
export interface Evidence extends Record<SideName, number[]> {
  metric: Metric;
  paired: Record<SideName, number[]>;
  /** The estimate, from the paired samples if there are any. */
  gain: number;
  behind: number;
  tolerance: number;
  /** The loss that is accepted even without noise. */
  allowed: number;
  /** The incumbent's alone: a candidate must not widen its own margin by being erratic. */
  noise: number;
  /** Neither side has moved by more than a sliver of the tolerance. */
  steady: boolean;
}

const STEADY_SHARE = 1 / 4;

export const signOf = ({ goal }: Metric) => (goal === 'max' ? 1 : -1);

export function evidenceOf(metric: Metric, log: Sample[], trial: Pick<Trial, 'behind'>): Evidence {
  const all: Evidence['paired'] = { before: [], after: [] };
  const paired: Evidence['paired'] = { before: [], after: [] };
  for (const { source, side, stage, values } of log) {
    const value = values[metric.metric];
    if (source !== metric.source || value === undefined) continue;
    all[side].push(signOf(metric) * value);
    if (stage === 'paired') paired[side].push(signOf(metric) * value);
  }
  const basis = paired.after.length ? paired : all;
  const level = median(basis.before);
  const behind = trial.behind[keyOf(metric)] ?? 0;
  const tolerance = amountOf(metric.tolerance, level);
  return {
    ...all,
    metric,
    paired,
    gain: shift(basis.before, basis.after),
    behind,
    tolerance,
    allowed: amountOf(metric.margin, level + behind),
    noise: noiseOf(all.before),
    steady: Math.max(range(all.before), range(all.after)) <= STEADY_SHARE * tolerance,
  };
}

/** The loss that a guard must be shown to stay within. It follows the noise, or no noisy guard could ever hold. */
export const marginOf = ({ metric, allowed, noise }: Evidence, lastLook = false) =>
  Math.max(allowed, lastLook ? noise : Math.min(noise, metric.widestMargin ?? noise));

/** A number that follows from the content and has never varied is settled by one sample. */
export const isExact = ({ metric, steady, before, after }: Evidence) =>
  metric.nature === 'content' && steady && before.length > 0 && after.length > 0;
