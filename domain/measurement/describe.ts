import { PROCESS } from './command.ts';
import type { MetricChange, MetricSummary, Throttling } from './results.ts';

type Named = Pick<MetricSummary, 'source' | 'metric' | 'unit'>;

/** The source of a `command` fitness. Every other source is a page. */
export const COMMAND = 'command';

const RAW_METRICS = new Map<string, { label: string; unit?: string; scale?: number }>([
  ['fcpMs', { label: 'FCP', unit: ' ms' }],
  ['lcpMs', { label: 'LCP', unit: ' ms' }],
  ['tbtMs', { label: 'TBT', unit: ' ms' }],
  ['speedIndexMs', { label: 'speed index', unit: ' ms' }],
  ['inpMs', { label: 'INP', unit: ' ms' }],
  ['cls', { label: 'CLS' }],
  ['bytes', { label: 'size', unit: ' kB', scale: 1000 }],
]);

const PROCESS_LABELS = new Map<string, string>([
  [PROCESS.wallMs, 'wall time'],
  [PROCESS.cpuMs, 'CPU time'],
  [PROCESS.peakMemoryMb, 'peak memory'],
]);

const rawMetric = ({ source, metric, unit }: Named) =>
  source === COMMAND
    ? { label: PROCESS_LABELS.get(metric) ?? metric, unit: unit && ` ${unit}`, scale: 1 }
    : RAW_METRICS.get(metric);

/** `LCP of /pricing.html`. The home page and a command go without saying. */
export function metricLabel(named: Named): string {
  const label = rawMetric(named)?.label ?? named.metric;
  return named.source === COMMAND || named.source === '/' ? label : `${label} of ${named.source}`;
}

/** Three significant digits, but every digit before the point. */
function digits(named: Named, value: number): string {
  const scaled = value / (rawMetric(named)?.scale ?? 1);
  return String(Math.abs(scaled) >= 100 ? Math.round(scaled) : Number(scaled.toPrecision(3)));
}

const signed = (named: Named, value: number) => (value > 0 ? '+' : '') + digits(named, value);

/** `2400 ms` */
export const describeAmount = (named: Named, value: number) => digits(named, value) + (rawMetric(named)?.unit ?? '');

/** `performance 94 (79 to 95 in 8 samples; noise 5, finds gains over 4.9, guards within 5)` */
export function describeSummary(summary: MetricSummary): string {
  const { median, min, max, samples, noise, detectable, margin } = summary;
  const show = (value: number) => digits(summary, value);
  const head = `${metricLabel(summary)} ${describeAmount(summary, median)}`;
  if (samples === 1) return `${head} (1 sample)`;
  const spread = `${min === max ? 'the same' : `${show(min)} to ${show(max)}`} in ${samples} samples`;
  if (margin === null) return `${head} (${spread})`;
  const reach = `finds gains over ${show(detectable)}, guards within ${show(margin)}`;
  return `${head} (${spread}; noise ${show(noise)}, ${reach})`;
}

/** `LCP 2850 → 2400 ms (-450, 95% interval -455 to -441)` */
export function describeChange(metric: MetricChange): string {
  const { before, after, change, interval } = metric;
  const [low, high] = (interval ?? []).map((bound) => signed(metric, bound));
  const doubt = low === high ? '' : `, 95% interval ${low} to ${high}`;
  const move = `${digits(metric, before)} → ${describeAmount(metric, after)}`;
  return `${metricLabel(metric)} ${move} (${signed(metric, change)}${doubt})`;
}

/** `Applied throttling for /app; simulated throttling for /, /about`. Empty where no page was measured. */
export function describeThrottling(byPage: Record<string, Throttling> = {}): string {
  const groups = Map.groupBy(Object.keys(byPage), (page) => byPage[page]);
  const text = [...groups].map(([method, pages]) => `${method} throttling for ${pages.join(', ')}`).join('; ');
  return text.charAt(0).toUpperCase() + text.slice(1);
}
