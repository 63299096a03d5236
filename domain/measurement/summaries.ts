import { detectableGain } from './confirm.ts';
import { type Evidence, isApart, isExact, leastGainOf, levelOf, marginOf, signOf } from './evidence.ts';
import type { MetricChange, MetricSummary } from './results.ts';
import { chanceOfSeparation, exceeds, type Interval, median, shiftInterval } from './statistics.ts';

/** Without rounding noise or a negative zero, which a record would show. */
const tidy = (value: number) => Number(value.toPrecision(12)) + 0;

const inUnitOf = ({ metric }: Evidence, signed: number) => tidy(signOf(metric) * signed);

function basicsOf(evidence: Evidence) {
  const { source, metric, goal, role, unit } = evidence.metric;
  return { source, metric, goal, ...(unit && { unit }), margin: role === 'report' ? null : tidy(marginOf(evidence)) };
}

/** The incumbent's side of the evidence. */
export function summaryOf(evidence: Evidence, maxPairs: number): MetricSummary {
  const values = evidence.before.map((value) => inUnitOf(evidence, value));
  return {
    ...basicsOf(evidence),
    median: tidy(median(values)),
    min: Math.min(...values),
    max: Math.max(...values),
    samples: values.length,
    noise: tidy(evidence.noise),
    detectable: tidy(detectableGain(evidence, maxPairs)),
  };
}

function intervalOf(evidence: Evidence): Interval | undefined {
  const { paired, steady, gain, metric, after } = evidence;
  const ranked = shiftInterval(paired.before, paired.after, 0.025);
  const settled = isExact(evidence) || (steady && metric.nature !== 'timed' && after.length > 1);
  return ranked ?? (settled ? [gain, gain] : undefined);
}

/** Too few pairs for an interval. What every sample says, with the stored ones, still stands. */
function statusOfFew(evidence: Evidence): MetricChange['status'] {
  const { metric, before, after, gain, tolerance, allowed } = evidence;
  const isRare = chanceOfSeparation(before.length, after.length) <= 0.025;
  if (metric.nature !== 'timed' || !(isRare || metric.depth === 'input')) return 'undecided';
  if (isRare && isApart(evidence) && exceeds(gain, tolerance)) return 'improved';
  return exceeds(-leastGainOf(evidence), allowed) ? 'undecided' : 'held';
}

/** Of many cases, one would pass the usual test by chance. */
function standsOut(evidence: Evidence): boolean {
  const { metric, paired } = evidence;
  if (!metric.peers || isApart(evidence)) return true;
  const [, high = 0] = shiftInterval(paired.before, paired.after, 0.025 / metric.peers) ?? [];
  return high < 0;
}

function statusOf(evidence: Evidence, interval?: Interval): MetricChange['status'] {
  if (!interval) return statusOfFew(evidence);
  const [low, high] = interval;
  if (low > 0 && exceeds(evidence.gain, evidence.tolerance)) return 'improved';
  if (!exceeds(-low, marginOf(evidence))) return 'held';
  return high < 0 && exceeds(-evidence.gain, evidence.allowed) && standsOut(evidence) ? 'regressed' : 'undecided';
}

/** The status is read from the 95% interval, unless a test has decided it. */
export function changeOf(evidence: Evidence, decided?: MetricChange['status']): MetricChange {
  const interval = intervalOf(evidence);
  const bounds = interval?.map((bound) => inUnitOf(evidence, bound));
  return {
    ...basicsOf(evidence),
    before: inUnitOf(evidence, levelOf(evidence, 'before')),
    after: inUnitOf(evidence, levelOf(evidence, 'after')),
    change: inUnitOf(evidence, evidence.gain),
    interval: bounds ? [Math.min(...bounds), Math.max(...bounds)] : null,
    status: decided ?? statusOf(evidence, interval),
  };
}
