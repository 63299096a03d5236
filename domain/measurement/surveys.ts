import { evidenceOf } from './evidence.ts';
import { bySource, deepestOf, type Metric } from './metrics.ts';
import type { MetricChange, MetricSummary } from './results.ts';
import { type Plan, type Sample, take, takePair } from './samples.ts';
import { changeOf, summaryOf } from './summaries.ts';

/** Measurements that decide nothing: a commit by itself, and a run's whole gain. */

/** Two full samples show whether the categories that follow from the content vary. */
const FULL_SAMPLES = 2;

/** Where nothing has varied after this many samples or pairs, more would say the same. */
const ENOUGH_IF_STEADY = { samples: 5, pairs: 3 };

const allSteady = (metrics: Metric[], log: Sample[]) =>
  metrics.every((metric) => metric.nature !== 'timed' && evidenceOf(metric, log).steady);

/** The level and the noise of each metric, from up to `samples` samples a source. */
export function* survey(setup: { metrics: Metric[]; samples: number; maxPairs: number }): Plan<MetricSummary[]> {
  const { metrics: all, samples, maxPairs } = setup;
  const log: Sample[] = [];
  for (const [source, metrics] of bySource(all)) {
    for (let taken = 0; taken < samples; taken++) {
      if (taken >= ENOUGH_IF_STEADY.samples && allSteady(metrics, log)) break;
      const depth = taken < FULL_SAMPLES ? deepestOf(metrics) : 'fast';
      yield* take(log, { side: 'before', source, depth, stage: 'stored' });
    }
  }
  return all.map((metric) => summaryOf(evidenceOf(metric, log), maxPairs));
}

/** The change of each metric, from a number of pairs fixed beforehand, so that no selection inflates it. */
export function* contrast({ metrics: all, pairs }: { metrics: Metric[]; pairs: number }): Plan<MetricChange[]> {
  const log: Sample[] = [];
  for (const [source, metrics] of bySource(all)) {
    for (let taken = 0; taken < pairs; taken++) {
      if (taken >= ENOUGH_IF_STEADY.pairs && allSteady(metrics, log)) break;
      yield* takePair(log, source, taken ? 'fast' : deepestOf(metrics), taken);
    }
  }
  return all.map((metric) => changeOf(evidenceOf(metric, log)));
}
