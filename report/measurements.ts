import { describeAmount, metricLabel } from '../domain/measurement/describe.ts';
import type { MetricChange, MetricSummary } from '../domain/measurement/results.ts';
import { table } from './text.ts';

const amount = (metric: MetricChange | MetricSummary, value: number | null) =>
  value === null ? '' : describeAmount(metric, value);

export const summaryTable = (metrics: MetricSummary[]) =>
  table(
    ['Metric', 'Median', 'Spread', 'Samples', 'Gain that can be seen', 'Guard margin'],
    metrics.map((metric) => [
      metricLabel(metric),
      amount(metric, metric.median),
      `${amount(metric, metric.min)} to ${amount(metric, metric.max)}`,
      String(metric.samples),
      amount(metric, metric.margin === null ? null : metric.detectable),
      amount(metric, metric.margin),
    ]),
  );

export const changeTable = (metrics: MetricChange[]) =>
  table(
    ['Metric', 'Before', 'After', 'Change', '95% interval', 'Guard margin', 'Status'],
    metrics.map((metric) => [
      metricLabel(metric),
      ...[metric.before, metric.after, metric.change].map((value) => amount(metric, value)),
      metric.interval?.map((bound) => amount(metric, bound)).join(' to ') ?? '',
      amount(metric, metric.margin),
      metric.status,
    ]),
  );
