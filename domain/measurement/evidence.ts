import { COMMAND } from './describe.ts';
import { amountOf, type Metric } from './metrics.ts';
import type { Sample, SideName } from './samples.ts';
import { exceeds, median, noiseOf, range, shift } from './statistics.ts';

/** All that a verdict depends on, besides the samples that it asks for. */
export interface Contest {
  metrics: Metric[];
  /** The most pairs that one source is given. */
  maxPairs: number;
  /** Earlier samples of the incumbent on this machine. */
  stored: Sample[];
}

/** What a log of samples says about one metric. Values are signed so that more is better. */
export interface Evidence extends Record<SideName, number[]> {
  metric: Metric;
  paired: Record<SideName, number[]>;
  /** The estimate, from the paired samples if there are any. */
  gain: number;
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

/** How much more of `name` the candidate's samples have than the incumbent's. */
function growthOf(name: string, log: Sample[]): number {
  const most = (side: SideName) => Math.max(0, ...log.map((each) => (each.side === side && each.values[name]) || 0));
  return Math.max(0, most('after') - most('before'));
}

export function evidenceOf(metric: Metric, log: Sample[]): Evidence {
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
  const tolerance = amountOf(metric.tolerance, level);
  return {
    ...all,
    metric,
    paired,
    gain: shift(basis.before, basis.after),
    tolerance,
    allowed: amountOf(metric.margin, level) + (metric.excusedBy ? growthOf(metric.excusedBy, log) : 0),
    noise: noiseOf(all.before),
    steady: Math.max(range(all.before), range(all.after)) <= STEADY_SHARE * tolerance,
  };
}

/**
 * The loss that a guard must be shown to stay within. It follows the noise, or no noisy guard could ever hold. It is
 * half as wide again, so that it spans the step between two clusters, and so that many guards can all hold at once.
 */
export function marginOf({ metric, allowed, noise }: Evidence, lastLook = false): number {
  const widest = lastLook ? undefined : metric.widestMargin;
  return Math.max(allowed, Math.min(1.5 * noise, widest ?? Number.POSITIVE_INFINITY));
}

export const levelOf = (evidence: Evidence, side: SideName) =>
  median((evidence.paired.after.length ? evidence.paired : evidence)[side]);

/** A number that follows from the content and has never varied is settled by one sample. */
export const isExact = ({ metric, steady, before, after }: Evidence) =>
  metric.nature === 'content' && steady && before.length > 0 && after.length > 0;

/** What a command only reports decides nothing, and so is never a reason for one more sample. */
export const isAside = ({ metric }: Evidence) => metric.source === COMMAND && metric.role === 'report';

/** Fewer samples say nothing of the spread. */
const FEWEST_CALM = 3;

/** The incumbent's samples all lie within the least gain that counts. */
export const isCalm = ({ before, tolerance }: Evidence) =>
  before.length >= FEWEST_CALM && !exceeds(range(before), tolerance);

/** The candidate's worst sample against the incumbent's best. */
export const leastGainOf = ({ before, after }: Evidence) => Math.min(...after) - Math.max(...before);

/** The candidate's best sample against the incumbent's worst. */
export const mostGainOf = ({ before, after }: Evidence) => Math.max(...after) - Math.min(...before);

/** The two sides are clusters, with a gap between them that is wider than either. */
export const isApart = (evidence: Evidence) =>
  Math.max(leastGainOf(evidence), -mostGainOf(evidence)) > Math.max(range(evidence.before), range(evidence.after));
