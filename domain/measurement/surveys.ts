import { type Evidence, evidenceOf, isAside, isCalm, leastGainOf } from './evidence.ts';
import { bySeries, deepestOf, isOnlyForWinners, type Metric } from './metrics.ts';
import type { MetricChange, MetricSummary } from './results.ts';
import { type Plan, type Sample, take, takePair } from './samples.ts';
import { exceeds, range } from './statistics.ts';
import { changeOf, summaryOf } from './summaries.ts';

/** Measurements that decide nothing: a commit by itself, and a run's whole gain. */

/** Two full samples show whether the categories that follow from the content vary. */
const FULL_SAMPLES = 2;

/** Where nothing has varied after this many samples or pairs, more would say the same. A timing's interval takes four. */
const ENOUGH = { samples: 5, pairs: 3, timedPairs: 4 };

const isTimed = ({ metric }: Evidence) => metric.nature === 'timed';

const staysPut = (evidence: Evidence) =>
  isTimed(evidence) ? evidence.metric.role === 'report' || isCalm(evidence) : evidence.steady || isAside(evidence);

/** The level and the noise of each metric, from up to `samples` samples a series. */
export function* survey(setup: { metrics: Metric[]; samples: number; maxPairs: number }): Plan<MetricSummary[]> {
  const { samples, maxPairs } = setup;
  const surveyed = bySeries(setup.metrics).filter((series) => !isOnlyForWinners(series));
  const log: Sample[] = [];
  for (const { source, metrics, depth: cheapest } of surveyed) {
    for (let taken = 0; taken < samples; taken++) {
      if (taken >= ENOUGH.samples && metrics.every((metric) => staysPut(evidenceOf(metric, log)))) break;
      const depth = taken < FULL_SAMPLES ? deepestOf(metrics) : cheapest;
      yield* take(log, { side: 'before', source, depth, stage: 'stored' });
    }
  }
  return surveyed.flatMap(({ metrics }) => metrics.map((metric) => summaryOf(evidenceOf(metric, log), maxPairs)));
}

function isSettled(evidence: Evidence, pairs: number): boolean {
  const { metric, after, tolerance, allowed } = evidence;
  if (metric.depth === 'input' && metric.role !== 'goal') return pairs > 0 && !exceeds(-leastGainOf(evidence), allowed);
  if (!isTimed(evidence)) return pairs >= ENOUGH.pairs && staysPut(evidence);
  return pairs >= ENOUGH.timedPairs && staysPut(evidence) && !exceeds(range(after), tolerance);
}

/** The change of each metric. When it ends does not depend on how large a gain is, so no selection inflates that. */
export function* contrast({ metrics: all, pairs }: { metrics: Metric[]; pairs: number }): Plan<MetricChange[]> {
  const log: Sample[] = [];
  for (const { source, metrics, depth } of bySeries(all)) {
    for (let taken = 0; taken < pairs; taken++) {
      if (metrics.every((metric) => isSettled(evidenceOf(metric, log), taken))) break;
      yield* takePair(log, source, taken ? depth : deepestOf(metrics), taken);
    }
  }
  return all.map((metric) => changeOf(evidenceOf(metric, log)));
}
